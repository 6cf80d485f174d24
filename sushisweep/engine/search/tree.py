"""Walking, growing and updating the trees, one level at a time for all lanes.

Lanes are independent, so the processor overlaps their cache misses and their slow divisions.
"""

import numpy as np

from sushisweep.engine.dice import ROLL_BITS
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES
from sushisweep.engine.search.selection import EMPTY, full_scores, is_plain, plain_scores
from sushisweep.engine.search.settings import UCB1_TUNED
from sushisweep.engine.search.workspace import CHOICES, GROUP, SLOTS, Search, Tree
from sushisweep.engine.vectors import (
    Lanes,
    Mask,
    bits_of,
    count_of,
    each,
    from_bits,
    maximum,
    prefetch,
    row_maxima,
)

_TAG_BITS = 0b11111  # costs a score four millionths of its size; TAG adds noise of that order
_NOT_ZERO = 1e-30  # a tagged 0 is subnormal, and some libraries make the processor drop those
_PAGES_AHEAD = 16
_HALF = CHOICES // 2
_NTH_MEMBER = np.array(
    [([bit for bit in range(_HALF) if members >> bit & 1] + [0] * _HALF)[:_HALF]
     for members in range(1 << _HALF)],
    np.uint8,
).ravel()  # fmt: skip


@inline
def random_member(members: int, rolled: int) -> int:
    """One of a set of choices, each equally likely."""
    index = (rolled * count_of(members)) >> ROLL_BITS
    low_half = members & ((1 << _HALF) - 1)
    is_high = index >= count_of(low_half)
    half = members >> _HALF if is_high else low_half
    index -= count_of(low_half) if is_high else 0
    return _NTH_MEMBER[np.uint64(half * _HALF + index)] + is_high * _HALF


@inline
def locate(edge: int) -> tuple[int, int]:
    """The page and slot of an edge."""
    return edge // SLOTS, edge % SLOTS


@kernel
def open_nodes(search: Search, fresh: Mask) -> None:
    """Give pages to the nodes that playouts go through for the first time; leaves need none."""
    tree = search.tree
    pages, extras, used = tree.pages, tree.extras, tree.used
    is_root, has_extras, branches = search.depth == 0, not is_plain(search), 0
    for lane in each(fresh):
        node = pages[used]
        prefetch(pages[used + _PAGES_AHEAD].visits)
        prefetch(pages[used + _PAGES_AHEAD].child)
        node.node_visits, node.children, node.tried = 0 if is_root else 1, 0, 0
        node.offered = tree.offered[lane]
        branches += count_of(node.offered)
        tree.node[lane] = used
        if is_root:
            tree.root[lane] = used
        else:
            index, slot = locate(tree.edge[lane])
            pages[index].child[slot] = used
        end = used + tree.pages_needed[lane]
        while used < end:
            pages[used].visits, pages[used].total = 1.0, EMPTY
            if has_extras:
                pages[used].choice, pages[used].card = 0, 0
                extras[used].squares, extras[used].bias = 0.0, 0.0
            used += 1
    tree.used = used
    search.effort.nodes += count_of(fresh)
    search.effort.branches += branches


@inline
def _follow(tree: Tree, lane: int, edge: int, step: int, side: int) -> None:
    tree.edge[lane] = edge
    tree.trail[step].edge = edge
    tree.trail[step].payee = lane + side


@kernel
def _expand(tree: Tree, growing: Mask, side: int) -> None:
    """Children take slots in the order tried, so ties fall as they do in TAG: at random."""
    pages, step = tree.pages, tree.steps
    for lane in each(growing):
        node = pages[tree.node[lane]]
        choice = random_member(tree.untried[lane], tree.rolled[lane])
        edge = tree.node[lane] * SLOTS + node.children
        node.node_visits += 1
        node.children += 1
        node.tried |= 1 << choice
        index, slot = locate(edge)
        page = pages[index]
        page.visits[slot], page.total[slot] = 0.0, 0.0
        page.child[slot], page.choice[slot] = 0, choice
        tree.choice[lane] = choice
        _follow(tree, lane, edge, step, side)
        step += 1
    tree.steps = step


@inline
def _tagged_scores(
    search: Search, first: int, page: int, lane: int, seat: int, plain: bool
) -> Lanes:
    """Scores whose last bits name their slots, so that the largest one names the best child."""
    tree = search.tree
    visits = tree.pages[first].node_visits
    if plain:
        scores = plain_scores(tree.pages[first + page], search.k * tree.root_logs[visits])
    else:
        scores = full_scores(search, first + page, lane, seat, visits)
    return from_bits((bits_of(scores + _NOT_ZERO) | _TAG_BITS) ^ tree.slot_tags[page])


@inline
def _select(search: Search, choosing: Mask, seat: int, side: int, plain: bool) -> None:
    """Three short loops, as the processor overlaps few rounds of one long one."""
    tree = search.tree
    pages, scores, best = tree.pages, tree.scores[0], tree.best[0]
    count = 0
    for lane in each(choosing):
        first = tree.node[lane]
        top = _tagged_scores(search, first, 0, lane, seat, plain)
        if pages[first].children > SLOTS:
            top = maximum(top, _tagged_scores(search, first, 1, lane, seat, plain))
            if pages[first].children > 2 * SLOTS:
                top = maximum(top, _tagged_scores(search, first, 2, lane, seat, plain))
        pages[first].node_visits += 1
        scores[count] = top
        count += 1
    for group in range((count + GROUP - 1) // GROUP):
        tree.best[group] = ~bits_of(row_maxima(tree.scores[group])) & _TAG_BITS
    count, step = 0, tree.steps
    for lane in each(choosing):
        edge = tree.node[lane] * SLOTS + best[count]
        index, slot = locate(edge)
        child = pages[index].child[slot]
        prefetch(pages[child].visits)
        prefetch(pages[child].child)
        tree.node[lane] = child
        tree.choice[lane] = pages[index].choice[slot]
        _follow(tree, lane, edge, step + count, side)
        count += 1
    tree.steps = step + count


@kernel
def _select_plain(search: Search, choosing: Mask, seat: int, side: int) -> None:
    _select(search, choosing, seat, side, True)


@kernel
def _select_full(search: Search, choosing: Mask, seat: int, side: int) -> None:
    _select(search, choosing, seat, side, False)


@kernel
def descend(search: Search, here: Mask, seat: int) -> Mask:
    """Set `tree.choice` from `tree.offered`. Returns the lanes that added a leaf."""
    tree = search.tree
    pages = tree.pages
    for lane in each(here):
        tree.untried[lane] = pages[tree.node[lane]].tried
    tree.untried = tree.offered & ~tree.untried
    growing = here & (tree.untried != 0)
    side = 0 if seat == search.seat else LANES
    _expand(tree, growing, side)
    if is_plain(search):
        _select_plain(search, here & ~growing, seat, side)
    else:
        _select_full(search, here & ~growing, seat, side)
    return growing


@kernel
def back_up(search: Search, value: Lanes) -> None:
    """Add a playout's value to every edge that it took. Opponents count it negated."""
    tree = search.tree
    tree.payout, tree.opponent_payout = value, -value
    pages, extras, payouts = tree.pages, tree.extras, tree.payout
    for step in range(tree.steps):
        index, slot = locate(tree.trail[step].edge)
        pages[index].visits[slot] += np.float32(1)
        pages[index].total[slot] += payouts[tree.trail[step].payee]
    if search.player.settings.selection == UCB1_TUNED:
        for step in range(tree.steps):
            index, slot = locate(tree.trail[step].edge)
            payout = payouts[tree.trail[step].payee]
            extras[index].squares[slot] += payout * payout
    search.effort.depth += tree.steps
