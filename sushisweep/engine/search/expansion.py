"""Expansion: find a node's legal choices, and add a child for one that has not been tried.

A node selects only once all the choices that it offers have children. A file's `allow` narrows that
offer anew at each visit. A leaf gets its pages of memory when a later playout first passes it.
"""

from sushisweep.agents.variants import Choices, RootPolicy
from sushisweep.cards import CARDS, NO_CARD
from sushisweep.engine.game.state import hand_size
from sushisweep.engine.plan import LEGAL_COUNTS
from sushisweep.engine.player import Player
from sushisweep.engine.search.decision import Effort
from sushisweep.engine.search.nodes import describe_nodes, keep_allowed_choices
from sushisweep.engine.search.options.action_graph import describe_position, offer_kinds
from sushisweep.engine.search.options.widening import expand_by_file
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.search.tree import (
    LINK_RANGE,
    SLOTS,
    Tree,
    add_leaves,
    clear_own_fields,
    clear_page,
    count_legal_choices,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.vectors import (
    Mask,
    any_of,
    count_of,
    each,
    int8s,
    int32s,
    prefetch,
    uint16s,
    where,
)

_NODES_AHEAD = 12


@inline
def expand(search: Search, is_second: int, here: Mask) -> Mask:
    """Offer the mover's choices. Add a leaf where one is untried, and return those lanes."""
    tree, player = search.tree, search.player
    fresh = here & (tree.node == 0)
    is_scheduled = is_halving_at_root(search)
    needs_offer = not is_scheduled or bool(player.backup.heuristic)
    may_pair = offer_choices(search, is_second, here if needs_offer else fresh)
    if any_of(fresh):
        _open_nodes(tree, search.answer.effort, fresh)
        if player.plan.own_fields:
            clear_own_fields(search.caller.frame.own_fields, player.plan.own_fields, tree, fresh)
    if player.plan.calls_at_nodes:
        describe_nodes(search, is_second)
    if is_scheduled:
        tree.offered = 1 << int32s(search.schedule.choice)
    if _pairs_vary(player, is_second):
        for lane in each(here & may_pair):
            tree.pages[tree.node[lane]].visits_with_pairs += 1
    if player.plan.statistics & LEGAL_COUNTS:
        count_legal_choices(tree, here, fresh)
    if player.expansion.pruning and hand_size(search.playout.game, search.rules) - is_second > 1:
        keep_allowed_choices(search, here)
    growing = _find_untried(tree, here)
    if player.expansion.widening or player.plan.labels_at_once:
        return expand_by_file(search, bool(player.expansion.widening) and not is_scheduled, growing)
    add_leaves(tree, growing)
    return growing


@inline
def is_halving_at_root(search: Search) -> bool:
    return (
        search.player.selection.root_policy == RootPolicy.HALVING and search.playout.is_at_root != 0
    )


@inline
def _pairs_vary(player: Player, is_second: int) -> bool:
    """A path of positions lays chopsticks in some determinisations, and not in others."""
    return (
        player.expansion.choices_vary != 0
        and player.expansion.choices == Choices.POSITIONS
        and is_second == 0
    )


@inline
def _load_movers(tree: Tree, playout: Playout, is_second: int) -> Mask:
    """Give the tree each lane's mover and random bits. Returns where it may ask for a pair."""
    may_pair = int8s(0)
    tree.reward_index = uint16s(playout.mover) * LANES + tree.lane_numbers
    for seat in each(playout.movers):
        proposal = playout.proposals[seat]
        moving = playout.mover == seat
        may_pair = where(moving, proposal.may_pair, may_pair)
        tree.bits = where(moving, proposal.picks[is_second].bits, tree.bits)
    return (may_pair != 0) & (is_second == 0)


@inline
def _pages_for(children: int) -> int:
    return (children + SLOTS - 1) // SLOTS


@inline
def offer_choices(search: Search, is_second: int, here: Mask) -> Mask:
    """Set `tree.offered`, and the pages that a new node needs. Returns where pairs are legal."""
    playout, tree, player = search.playout, search.tree, search.player
    size = hand_size(playout.game, search.rules) - is_second
    may_pair = _load_movers(tree, playout, is_second)
    if player.expansion.choices == Choices.KINDS:
        tree.singles = CARDS
        for seat in each(playout.movers):
            moving = here & (playout.mover == seat)
            if any_of(moving):
                first = (
                    int8s(playout.proposals[seat].picks[0].card) if is_second else int8s(NO_CARD)
                )
                describe_position(search.offer, playout.game, search.rules, seat, first)
                offer_kinds(tree, search.offer, search.player, playout.is_at_root, moving)
    else:
        tree.singles = size
        tree.offered = where(may_pair, int32s((1 << 2 * size) - 1), (1 << size) - 1)
    needs_every_choice = player.expansion.choices_vary or player.plan.own_fields
    most = tree.singles if needs_every_choice else size
    room_for_pairs = may_pair | _pairs_vary(player, is_second)
    tree.pages_needed = where(room_for_pairs, _pages_for(2 * most), _pages_for(most))
    return may_pair


@inline
def _open_nodes(tree: Tree, effort: Effort, fresh: Mask) -> None:
    """Give pages to the nodes that playouts go through for the first time; leaves need none."""
    pages = tree.pages
    extras = tree.extras
    links = tree.links
    used = tree.used
    for lane in each(fresh):
        ahead = _NODES_AHEAD * tree.pages_needed[lane]
        node = pages[used]
        edge = tree.edge[lane]
        offered = tree.offered[lane]
        prefetch(pages[used + ahead].visits)
        prefetch(pages[used + ahead].link)
        if tree.has_extras:
            prefetch(extras[used + ahead].squares)
        node.node_visits = edge != 0
        node.node_total = 0.0
        node.children = 0
        node.tried = 0
        node.offered = offered
        node.visits_with_pairs = 0
        effort.branches[lane] += count_of(offered)
        tree.node[lane] = used
        if edge:
            links[edge] += used * LINK_RANGE
        else:
            tree.root[lane] = used
        clear_page(tree, used, 0)
        used += tree.pages_needed[lane]
    tree.used = used
    effort.nodes += fresh


@inline
def _find_untried(tree: Tree, here: Mask) -> Mask:
    """Set `tree.untried`, and return the lanes that have any."""
    pages = tree.pages
    for lane in each(here):
        tree.untried[lane] = pages[tree.node[lane]].tried
    tree.untried = tree.offered & ~tree.untried
    return here & (tree.untried != 0)
