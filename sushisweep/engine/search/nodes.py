"""Passing each lane's node and its children to a function of a file.

`describe_nodes` writes where the playout stands, once for each pick of the tree. `call_on_nodes`
adds the node's statistics as they are at the time of the call, and runs the routine.
"""

import numpy as np

from sushisweep.agents.variants import Choices, Rewards, Trees
from sushisweep.cards import CARDS, NO_CARD
from sushisweep.engine.call_frame import (
    EDGE,
    LANE,
    PLACE,
    TIE_ROWS,
    TIES,
    NodeFacts,
)
from sushisweep.engine.calls import call_routine
from sushisweep.engine.game.rules import card_at
from sushisweep.engine.game.state import Game, hand_of
from sushisweep.engine.plan import (
    CARDS_OF_CHILDREN,
    CARDS_OF_CHOICES,
    CHOICE_COUNTS,
    LEGAL_COUNTS,
    LEGAL_VISITS,
    LONGEST_GAME,
    NODE_PLACES,
    NODE_VALUES,
    NODE_VISITS,
    PLAYOUT_COUNTS,
    REWARD_RANGE,
)
from sushisweep.engine.search.child_list import list_all_children
from sushisweep.engine.search.progress import pick_number
from sushisweep.engine.search.tree import (
    CHOICES,
    PAGE_WORDS,
    Page,
    write_legal_visits,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES
from sushisweep.engine.simd.vectors import (
    Mask,
    count_of,
    doubles,
    each,
    floats,
    int8s,
    int32s,
    int64s,
    maximum,
    put,
    where,
)
from sushisweep.heuristics.purposes import QUAD, Purpose


@kernel
def describe_nodes(search: Search, is_second: int) -> None:
    """Each lane is at `tree.node`, where `playout.mover` has the choices in `tree.offered`."""
    tree, player, playout = search.tree, search.player, search.playout
    plan, visit = player.plan, search.caller.frame.visit
    visit.page = tree.node
    visit.listed = tree.offered
    visit.singles = tree.singles
    visit.mover = playout.mover
    visit.is_second = is_second
    visit.is_ongoing = 1
    if plan.statistics & (LEGAL_VISITS | NODE_VALUES):
        visit.was_leaf = tree.edge != 0
    visit.depth = playout.tree_picks  # a fault's message names it, even if no routine reads it
    if player.selection.trees == Trees.DECOUPLED:  # picks would tell of others' chopsticks
        visit.depth = search.joint.depth
    elif player.selection.trees == Trees.MULTI_TREE and not playout.is_at_root:
        deepest = min(player.selection.max_depth, LONGEST_GAME - 1) + 1  # see `start_counting`
        visit.depth = deepest - playout.depth_left
    if plan.statistics & PLAYOUT_COUNTS:
        visit.tree_picks = playout.picks - playout.rollout_picks
        visit.rollout_picks = playout.rollout_picks
    if plan.statistics & CARDS_OF_CHOICES:
        name_cards(search, is_second)


@inline
def name_cards(search: Search, is_second: int) -> None:
    """Set the card that each choice lays, and the mover's first card of this turn."""
    playout, visit, facts = search.playout, search.caller.frame.visit, search.caller.frame.node
    game, ends = playout.game, playout.ends_of_kinds
    visit.first_card = NO_CARD
    for seat in each(playout.movers):
        moving = playout.mover == seat
        own_hand = hand_of(game, search.rules, seat)
        for kind in range(CARDS):
            ends[kind] = where(moving, own_hand[kind], ends[kind])
        if is_second and playout.is_at_root:  # the searcher picked it in its last decision
            visit.first_card = where(moving, game.seats[seat].first, visit.first_card)
        elif is_second:
            pick = playout.proposals[seat].picks[0]
            card = where(pick.card == NO_CARD, card_at(own_hand, pick.position), pick.card)
            visit.first_card = where(moving, card, visit.first_card)
    end = int8s(0)
    for kind in range(CARDS):
        ends[kind] = end = end + ends[kind] - (visit.first_card == kind)
    for single in range(visit.singles):
        if search.player.expansion.choices == Choices.KINDS:
            facts.cards[single] = single
        else:
            card = int8s(CARDS - 1)
            for kind in range(CARDS - 1):
                card -= ends[kind] > single
            facts.cards[single] = card
        facts.cards[visit.singles + single] = facts.cards[single]


@inline
def _add_statistics(search: Search, reads: int, here: Mask) -> None:
    """After `_copy_sums`."""
    tree, visit, facts = search.tree, search.caller.frame.visit, search.caller.frame.node
    is_mine = visit.mover == search.decision.seat
    if reads & NODE_PLACES:
        facts.mine = is_mine
        facts.iteration = search.answer.effort.iterations
    if reads & CARDS_OF_CHILDREN:
        facts.amaf_start = int32s(visit.mover) * (CARDS * LANES) + int32s(tree.lane_numbers)
    if reads & REWARD_RANGE:
        seen = tree.reward_range
        facts.low = seen.lowest
        facts.high = seen.highest
        if search.player.backup.rewards == Rewards.PARANOID:
            facts.low = where(is_mine, seen.lowest, -seen.highest)
            facts.high = where(is_mine, seen.highest, -seen.lowest)
    if reads & NODE_VALUES:
        facts.value /= maximum(floats(facts.visits - int32s(visit.was_leaf)), 1.0)
    if reads & CHOICE_COUNTS:
        for lane in each(here):
            facts.choices[lane] = count_of(visit.listed[lane])
    if reads & LEGAL_VISITS:  # TAG leaves out a node's visit as a leaf
        facts.legal_visits = facts.visits - int32s(visit.was_leaf)
        facts.pair_visits -= visit.is_ongoing  # this visit is counted already
    if reads & LEGAL_COUNTS:
        write_legal_visits(tree, visit.page, here, visit.is_ongoing)


@inline
def _copy_sums(facts: NodeFacts, node: Page, lane: int, copies_all: bool) -> None:
    facts.visits[lane] = node.node_visits
    if copies_all:
        facts.pair_visits[lane] = node.visits_with_pairs
        facts.value[lane] = node.node_total  # until `_add_statistics` makes it a mean


@inline
def _write_quads(search: Search, counts_visit: bool, copies_all: bool, here: Mask) -> None:
    """Of the children in the tree. It copies the node's sums on the way."""
    tree, frame = search.tree, search.caller.frame
    visit, facts, pages, quads = frame.visit, frame.node, tree.pages, frame.quads.entries
    facts.offered = tree.offered
    facts.pairs = -1 << visit.singles
    ties = int32s(tree.bits % TIE_ROWS * CHOICES)
    upper_half = ties + int32s(tree.lane_numbers) * (LANE // TIES)
    frame.first_quads = int64s(visit.page * PAGE_WORDS) * EDGE + int64s(upper_half) * TIES
    for group in range((count_of(here) + GROUP - 1) // GROUP):
        put(frame.scores[group][0], 0, doubles(-np.inf))
    next_quads = int64s(frame.next_quads)
    count = 0
    for lane in each(here):
        node = pages[visit.page[lane]]
        visits, children = node.node_visits, node.children
        _copy_sums(facts, node, lane, copies_all)
        node.node_visits = visits + counts_visit
        # Room for the most children is always filled, which spares a branch.
        put(quads, count, next_quads + frame.first_quads[lane])
        next_quads += PLACE
        count += (children + QUAD - 1) // QUAD
    frame.quads.count = count


@inline
def call_on_nodes(search: Search, purpose: int, game: Game, here: Mask) -> None:
    """Run a routine at the nodes that the frame describes, in that state of the game."""
    caller, frame, routine = search.caller, search.caller.frame, search.player.routines[purpose]
    if routine.lists_children and purpose != Purpose.BACKUP:  # which has filled the list itself
        list_all_children(search, routine.statistics, game, frame.node.cards, here)
    if purpose == Purpose.SELECT or purpose == Purpose.FINAL:
        if routine.statistics & (NODE_VALUES | LEGAL_VISITS):  # a constant spares the loop a branch
            _write_quads(search, purpose == Purpose.SELECT, True, here)
        else:
            _write_quads(search, purpose == Purpose.SELECT, False, here)
    elif routine.statistics & NODE_VISITS:
        pages = search.tree.pages
        for lane in each(here):
            _copy_sums(frame.node, pages[frame.visit.page[lane]], lane, True)
    _add_statistics(search, routine.statistics, here)
    frame.me = pick_number(frame.visit.mover, frame.visit.is_second)
    call_routine(caller, search.player, purpose, game, search.playout.stream, here)


@kernel
def keep_allowed_choices(search: Search, here: Mask) -> None:
    """Pruning: narrow `tree.offered` to those that the file's `allow` takes, if there are any."""
    tree, frame = search.tree, search.caller.frame
    children = frame.children
    call_on_nodes(search, Purpose.ALLOW.value, search.playout.game, here)
    allowed = int32s(0)
    for place in range(children.most):
        is_allowed = (children.is_allowed[place] != 0) & (children.count > place)
        allowed |= int32s(is_allowed) << int32s(children.choice[place])
    tree.offered = where(here & (allowed != 0), allowed, tree.offered)
