"""The child list: a copy of each lane's `node.children`, with a row for each fact and place.

The tree has only the children that were tried, in the order of their first visits. A file's
`allow` and `backup` see all the legal ones, in the order of their choices. Only the facts that the
routine reads are copied. heuristics/symbolic/child_facts.py is the routine's side of this.
"""

from sushisweep.agents.variants import Choices
from sushisweep.engine.call_frame import NO_PLACE, ChildList, Visit
from sushisweep.engine.calls import call_for_seat
from sushisweep.engine.game.state import Game
from sushisweep.engine.plan import (
    CARDS_OF_CHILDREN,
    IN_EXTRAS,
    LEGAL_COUNTS,
    LISTED_FIELDS,
    LISTED_SUMS,
    OWN_TOTALS,
    PRIORS,
    SQUARES,
)
from sushisweep.engine.search.options.tree_picks import TreePick
from sushisweep.engine.search.tree import (
    LINK_RANGE,
    NO_CHOICE,
    PAGE_WORDS,
    SLOTS,
    OwnFields,
    Tree,
    locate,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import STRIP
from sushisweep.engine.simd.vectors import (
    Mask,
    Rows,
    any_of,
    by_strip,
    each,
    int8s,
    int32s,
    int64s,
    put,
    strip_at,
    transpose,
    where,
)
from sushisweep.heuristics.purposes import Purpose

_BEYOND_SUMS = IN_EXTRAS | CARDS_OF_CHILDREN  # what a tried child has beside its visits and total


@kernel
def list_all_children(search: Search, reads: int, game: Game, cards: Rows, here: Mask) -> None:
    """`reads` has the routine's statistics, and `cards` the card that each choice lays."""
    tree, visit, children = search.tree, search.caller.frame.visit, search.caller.frame.children
    if search.player.expansion.choices == Choices.POSITIONS:
        _place_positions(children, visit, cards, here)
    else:
        _place_kinds(children, visit, cards, here)
    if reads & LISTED_SUMS:
        _list_as_untried(children, reads)
        if reads & PRIORS:
            _list_untried_priors(search, game, here)
        if reads & _BEYOND_SUMS:  # passed as a constant, so that the loop has no branch
            _list_tried_children(children, visit, tree, True, here)
        else:
            _list_tried_children(children, visit, tree, False, here)
    _list_by_choice(search, reads, here)
    if reads & LISTED_FIELDS:
        _copy_all_fields(search, False, here)


@kernel
def list_chosen_child(search: Search, reads: int, pick: TreePick) -> None:
    """For a `backup` that reads no other, the list has just this one."""
    children, here = search.caller.frame.children, pick.here != 0
    children.count = 1
    children.choice[0] = pick.choice
    children.card[0] = pick.card
    if reads & LISTED_SUMS:
        for lane in each(here):
            edge = pick.edge[lane]
            children.visits[0][lane] = search.tree.visits[edge]
            children.total[0][lane] = search.tree.totals[edge]
            if reads & _BEYOND_SUMS:
                _list_extras(children, search.tree, lane, 0, edge)
    _list_by_choice(search, reads, here)
    children.first_field = pick.visit.page * SLOTS + int32s(pick.choice)
    if reads & LISTED_FIELDS:
        _copy_chosen_fields(search, False, here)


@inline
def _place_positions(children: ChildList, visit: Visit, cards: Rows, here: Mask) -> None:
    """Every position of the hand is legal, so a choice is its own place."""
    has_pairs = visit.listed >> visit.singles != 0
    children.count = where(has_pairs, int8s(2 * visit.singles), int8s(visit.singles))
    children.most = 2 * visit.singles if any_of(here & has_pairs) else visit.singles
    children.place[NO_CHOICE] = NO_PLACE
    for choice in range(2 * visit.singles):
        children.place[choice] = choice
    for choice in range(children.most):
        children.choice[choice] = choice
        children.card[choice] = cards[choice]


@inline
def _place_kinds(children: ChildList, visit: Visit, cards: Rows, here: Mask) -> None:
    for choice in range(LINK_RANGE):
        children.place[choice] = NO_PLACE
    children.most = 0
    for lane in each(here):
        place = 0
        for choice in each(visit.listed[lane]):
            children.place[choice][lane] = place
            children.choice[place][lane] = choice
            children.card[place][lane] = cards[choice][lane]
            place += 1
        children.count[lane] = place
        children.most = max(children.most, place)


@inline
def _list_as_untried(children: ChildList, reads: int) -> None:
    for place in range(children.most):
        children.visits[place] = 0.0
        children.total[place] = 0.0
        if reads & SQUARES:
            children.squares[place] = 0.0
        if reads & OWN_TOTALS:
            children.own_total[place] = 0.0
        if reads & CARDS_OF_CHILDREN:
            children.amaf_card[place] = children.card[place]


@kernel
def _list_untried_priors(search: Search, game: Game, here: Mask) -> None:
    """The tree has no slot for them yet, so they are worked out at each visit."""
    tree, caller = search.tree, search.caller
    visit, children = caller.frame.visit, caller.frame.children
    for lane in each(here):
        children.has_untried[lane] = visit.listed[lane] & ~tree.pages[visit.page[lane]].tried != 0
    for seat in range(search.rules.players):
        moving = here & (visit.mover == seat) & (children.has_untried != 0)
        if any_of(moving):
            stream = search.playout.stream
            call_for_seat(caller, search.player, Purpose.PRIORS.value, game, stream, seat, moving)
            for lane in each(moving):
                for place in range(children.count[lane]):
                    card = children.card[place][lane]
                    children.prior[place][lane] = caller.frame.values[card][lane]


@inline
def _list_tried_children(
    children: ChildList, visit: Visit, tree: Tree, reads_extras: bool, here: Mask
) -> None:
    """It copies whole pages, since a loop of each node's own length is hard to predict."""
    pages, links, visits, totals = tree.pages, tree.links, tree.visits, tree.totals
    for lane in each(here):
        node, page = visit.page[lane], 0
        while page == 0 or page * SLOTS < pages[node].children:
            for slot in range(SLOTS):
                edge = (node + page) * PAGE_WORDS + slot
                place = children.place[links[edge] % LINK_RANGE][lane]
                children.visits[place][lane] = visits[edge]
                children.total[place][lane] = totals[edge]
                if reads_extras:
                    _list_extras(children, tree, lane, place, edge)
            page += 1


@inline
def _list_extras(children: ChildList, tree: Tree, lane: int, place: int, edge: int) -> None:
    page, slot = locate(edge)
    extras = tree.extras[page]
    children.squares[place][lane] = extras.squares[slot]
    children.own_total[place][lane] = extras.own_total[slot]
    children.prior[place][lane] = extras.prior[slot]
    children.amaf_card[place][lane] = tree.pages[page].card[slot]


@inline
def _list_by_choice(search: Search, reads: int, here: Mask) -> None:
    """The facts that tried and untried children keep in the same way."""
    tree, frame = search.tree, search.caller.frame
    visit, children = frame.visit, frame.children
    if reads & LISTED_SUMS and reads & CARDS_OF_CHILDREN:
        for lane in each(here):
            for place in range(children.count[lane]):
                mover, card = visit.mover[lane], children.amaf_card[place][lane]
                children.amaf_visits[place][lane] = frame.amaf_visits[mover][card][lane]
                children.amaf_value[place][lane] = frame.amaf_value[mover][card][lane]
    if reads & LEGAL_COUNTS:
        for lane in each(here):
            counts = tree.counts[visit.page[lane]].by_choice
            for place in range(children.count[lane]):
                count = counts[children.choice[place][lane]]
                children.legal_visits[place][lane] = count - visit.is_ongoing


@kernel
def store_own_fields(search: Search, lists_all: bool, here: Mask) -> None:
    """Copy the results of `backup` into the tree."""
    if lists_all:
        _copy_all_fields(search, True, here)
    else:
        _copy_chosen_fields(search, True, here)


@inline
def _copy_chosen_fields(search: Search, into_tree: bool, here: Mask) -> None:
    fields, children = search.caller.frame.own_fields, search.caller.frame.children
    for number in range(search.player.plan.own_fields):
        values, start = fields.values, number * fields.stride
        rows = children.new_fields[number] if into_tree else children.own_fields[number]
        for lane in each(here):
            _copy_field(values, start + children.first_field[lane], rows[0], lane, into_tree)


@inline
def _copy_all_fields(search: Search, into_tree: bool, here: Mask) -> None:
    frame = search.caller.frame
    fields, visit, children = frame.own_fields, frame.visit, frame.children
    for number in range(search.player.plan.own_fields):
        values, start = fields.values, number * fields.stride
        if search.player.expansion.choices == Choices.POSITIONS:
            for page in range((children.most + SLOTS - 1) // SLOTS):
                has_page = here & (children.count > page * SLOTS)
                # The other lanes of a strip use page 0, which belongs to no node.
                children.first_field = where(has_page, (visit.page + page) * SLOTS, 0)
                for strip in each(by_strip(has_page)):
                    _copy_tile(children, fields, number, page * SLOTS, strip * STRIP, into_tree)
            continue
        rows = children.new_fields[number] if into_tree else children.own_fields[number]
        for lane in each(here):
            first = start + visit.page[lane] * SLOTS
            for place in range(children.count[lane]):
                index = first + children.choice[place][lane]
                _copy_field(values, index, rows[place], lane, into_tree)


@inline
def _copy_tile(
    children: ChildList, fields: OwnFields, number: int, place: int, lane: int, into_tree: bool
) -> None:
    """A page of one field for a strip of lanes, from that place and lane on."""
    tile, values, start = children.tile, fields.values, number * fields.stride
    old, new = children.own_fields[number], children.new_fields[number]
    if into_tree:
        count = int64s(strip_at(children.count, lane))
        for slot in range(SLOTS):
            changed, kept = strip_at(new[place + slot], lane), strip_at(old[place + slot], lane)
            tile[slot] = where(count > place + slot, changed, kept)
        transpose(tile)
        for row in range(STRIP):
            put(values, start + children.first_field[lane + row], tile[row])
    else:
        for row in range(STRIP):
            tile[row] = strip_at(values, start + children.first_field[lane + row])
        transpose(tile)
        for slot in range(SLOTS):
            put(old[place + slot], lane, tile[slot])


@inline
def _copy_field(values: Rows, index: int, row: Rows, lane: int, into_tree: bool) -> None:
    if into_tree:
        values[index] = row[lane]
    else:
        row[lane] = values[index]
