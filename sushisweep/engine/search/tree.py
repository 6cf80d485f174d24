"""All lanes' trees, and how they grow and learn, one level at a time for all lanes.

Trees hold statistics only: a playout replays its path from the root. Lanes are independent, so the
processor overlaps their cache misses and their slow divisions.
"""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS
from sushisweep.engine.dice import ROLL_BITS
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES, Struct, field, lanes, pointer
from sushisweep.engine.search.question import Effort
from sushisweep.engine.settings import Plan
from sushisweep.engine.vectors import Mask, count_of, each, prefetch

# A choice is a hand position, or a kind of card once copies are merged. Adding the hand's size,
# or CARDS, says that a second card will follow.
CHOICES = 2 * CARDS
SLOTS = 8
MAX_PAGES = CHOICES // SLOTS
GROUP = 8  # lanes whose best children are found together
LONGEST_GAME = 127  # more single choices than any game has
EMPTY = np.float32(-1e30)  # the total of a slot without a child, which then never wins

_PAGES_AHEAD = 16
_HALF = CHOICES // 2
_NTH_MEMBER = np.array(
    [([bit for bit in range(_HALF) if members >> bit & 1] + [0] * _HALF)[:_HALF]
     for members in range(1 << _HALF)],
    np.uint8,
).ravel()  # fmt: skip


class Page(Struct):
    """Up to eight children of a node, in two cache lines. A wider node has pages in a row."""

    visits = field(np.float32, SLOTS)
    total = field(np.float32, SLOTS)  # of the mover's values
    child = field(np.int32, SLOTS)  # its first page; 0 until a playout goes through it
    choice = field(np.uint8, SLOTS)
    card = field(np.uint8, SLOTS)  # only for RAVE
    # These describe the whole node, on its first page.
    node_visits = field(np.int32)
    children = field(np.int32)
    tried = field(np.int32)  # a set of choices, one bit each
    offered = field(np.int32)  # TAG's MCTS counts here the visits that offered no chopsticks


class Extras(Struct):
    """What UCB1-Tuned and the progressive bias add to a page; apart, so UCB1 never loads it."""

    squares = field(np.float32, SLOTS)
    bias = field(np.float32, SLOTS)


class Step(Struct):
    edge = field(np.int32)  # page * SLOTS + slot
    payee = field(np.int32)  # the mover's seat * LANES + lane


class Tree(Struct):
    pages = pointer(Page)
    extras = pointer(Extras)
    root_logs = pointer(np.float32)  # sqrt(ln(n + 1))
    used = field(np.int32)
    steps = field(np.int32)
    k = field(np.float32)
    root = lanes(np.int32)
    node = lanes(np.int32)  # where each lane's playout stands; 0 if that node has no pages yet
    edge = lanes(np.int32)  # and how it got there; 0 at a root
    # What the mover may choose from there, and what it chose.
    mover = lanes(np.int8)
    offered = lanes(np.int32)
    untried = lanes(np.int32)
    pages_needed = lanes(np.int8)
    rolled = lanes(np.uint16)
    choice = lanes(np.int8)
    slot_tags = field(np.int32, MAX_PAGES, SLOTS)
    scores = field(np.float32, LANES // GROUP, GROUP, SLOTS)  # of the lanes selecting, packed
    best = field(np.int32, LANES // GROUP, GROUP)
    payout = lanes(np.float32, MAX_PLAYERS)  # the playout's value to each seat
    trail = field(Step, LONGEST_GAME * LANES)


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


@inline
def clear(tree: Tree) -> None:
    tree.used, tree.root = 1, 0  # page 0 stands for "no node"


@kernel
def open_nodes(tree: Tree, plan: Plan, effort: Effort, fresh: Mask) -> None:
    """Give pages to the nodes that playouts go through for the first time; leaves need none."""
    pages, extras, used = tree.pages, tree.extras, tree.used
    has_extras, is_tag = not plan.is_plain, plan.is_tag
    for lane in each(fresh):
        node, edge, offered = pages[used], tree.edge[lane], tree.offered[lane]
        prefetch(pages[used + _PAGES_AHEAD].visits)
        prefetch(pages[used + _PAGES_AHEAD].child)
        node.node_visits, node.children, node.tried = edge != 0, 0, 0
        node.offered = offered
        if is_tag:
            node.node_visits, node.offered = 0, 0
        effort.branches[lane] += count_of(offered)
        tree.node[lane] = used
        if edge:
            index, slot = locate(edge)
            pages[index].child[slot] = used
        else:
            tree.root[lane] = used
        end = used + tree.pages_needed[lane]
        while used < end:
            pages[used].visits, pages[used].total = 1.0, EMPTY
            if has_extras:
                pages[used].choice, pages[used].card = 0, 0
                extras[used].squares, extras[used].bias = 0.0, 0.0
            used += 1
    tree.used = used
    effort.nodes += fresh


@inline
def follow(tree: Tree, lane: int, edge: int, step: int) -> None:
    tree.edge[lane] = edge
    tree.trail[step].edge = edge
    tree.trail[step].payee = tree.mover[lane] * LANES + lane


@kernel
def expand(tree: Tree, here: Mask) -> Mask:
    """Add a leaf in the lanes whose node offers an untried choice, and return those lanes.

    Children take slots in the order tried, so ties fall as they do in TAG: at random.
    """
    pages, step = tree.pages, tree.steps
    for lane in each(here):
        tree.untried[lane] = pages[tree.node[lane]].tried
    tree.untried = tree.offered & ~tree.untried
    growing = here & (tree.untried != 0)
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
        follow(tree, lane, edge, step)
        step += 1
    tree.steps = step
    return growing


@kernel
def back_up(tree: Tree, plan: Plan) -> None:
    """Add to every edge that the playout took its value to the seat that moved there."""
    pages, extras, payouts = tree.pages, tree.extras, tree.payout[0]  # a payee indexes all rows
    for step in range(tree.steps):
        index, slot = locate(tree.trail[step].edge)
        pages[index].visits[slot] += np.float32(1)
        pages[index].total[slot] += payouts[tree.trail[step].payee]
    if plan.uses_squares:
        for step in range(tree.steps):
            index, slot = locate(tree.trail[step].edge)
            payout = payouts[tree.trail[step].payee]
            extras[index].squares[slot] += payout * payout


@inline
def most_visited(tree: Tree, lane: int) -> int:
    """The set of the root's choices that share the most visits."""
    root, most, leaders = tree.root[lane], np.float32(0), 0
    for child in range(tree.pages[root].children):
        index, slot = locate(root * SLOTS + child)
        visits = tree.pages[index].visits[slot]
        if visits > most:
            most, leaders = visits, 0
        leaders |= (visits == most) << tree.pages[index].choice[slot]
    return leaders
