"""All lanes' trees, and how they grow and learn, one level at a time for all lanes.

Trees hold statistics only: a playout replays its path from the root. Lanes are independent, so the
processor overlaps their cache misses and their slow divisions.
"""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS
from sushisweep.engine.dice import ROLL_BITS
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import GROUP, LANES, Struct, field, lanes, pointer
from sushisweep.engine.search.question import Effort
from sushisweep.engine.settings import Plan
from sushisweep.engine.vectors import Lanes, Mask, count_of, each, int32s, prefetch

# A choice is a hand position, or a kind of card once copies are merged. Adding the hand's size,
# or CARDS, says that a second card will follow.
CHOICES = 2 * CARDS
SLOTS = 8
MAX_PAGES = CHOICES // SLOTS
LONGEST_GAME = 127  # more single choices than any game has
EMPTY = np.float32(-1e30)  # the total of a slot without a child, which then never wins

# A link is child * LINK_RANGE + choice, the child being its first page, or 0 while it has none.
LINK_RANGE = 32
# An edge is page * PAGE_WORDS + slot, so that it indexes the pages' memory with no arithmetic.
PAGE_WORDS = 32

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
    link = field(np.uint32, SLOTS)  # see LINK_RANGE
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
    edge = field(np.uint32)
    payee = field(np.uint32)  # the mover's seat * LANES + lane


class Tree(Struct):
    pages = pointer(Page)
    extras = pointer(Extras)
    visits = pointer(np.float32)  # these three are the pages' fields, by edge
    totals = pointer(np.float32)
    links = pointer(np.uint32)
    root_logs = pointer(np.float32)  # sqrt(ln(n + 1))
    used = field(np.int32)
    steps = field(np.int32)
    k = field(np.float32)
    root = lanes(np.int32)
    node = lanes(np.int32)  # where each lane's playout stands; 0 if that node has no pages yet
    edge = lanes(np.int32)  # and how it got there; 0 at a root
    # What the mover may choose from there, and what it chose.
    payee = lanes(np.uint16)  # as in a Step
    lane_numbers = lanes(np.uint16)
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
    return edge // PAGE_WORDS, edge % PAGE_WORDS


@inline
def edge_to(node: int, child: int) -> int:
    """The edge to a node's child of that number."""
    return (node + child // SLOTS) * PAGE_WORDS + child % SLOTS


@inline
def choices_of(page: Page) -> Lanes:
    return int32s(page.link % LINK_RANGE)


@inline
def clear(tree: Tree) -> None:
    tree.used, tree.root = 1, 0  # page 0 stands for "no node"


@kernel
def open_nodes(tree: Tree, plan: Plan, effort: Effort, fresh: Mask) -> None:
    """Give pages to the nodes that playouts go through for the first time; leaves need none."""
    pages, extras, links, used = tree.pages, tree.extras, tree.links, tree.used
    has_extras, is_tag = not plan.is_plain, plan.is_tag
    for lane in each(fresh):
        node, edge, offered = pages[used], tree.edge[lane], tree.offered[lane]
        prefetch(pages[used + _PAGES_AHEAD].visits)
        prefetch(pages[used + _PAGES_AHEAD].link)
        node.node_visits, node.children, node.tried = edge != 0, 0, 0
        node.offered = offered
        if is_tag:
            node.node_visits, node.offered = 0, 0
        effort.branches[lane] += count_of(offered)
        tree.node[lane] = used
        if edge:
            links[edge] += used * LINK_RANGE
        else:
            tree.root[lane] = used
        end = used + tree.pages_needed[lane]
        while used < end:
            pages[used].visits, pages[used].total = 1.0, EMPTY
            if has_extras:
                pages[used].link, pages[used].card = 0, 0
                extras[used].squares, extras[used].bias = 0.0, 0.0
            used += 1
    tree.used = used
    effort.nodes += fresh


@inline
def follow(tree: Tree, lane: int, edge: int, step: int) -> None:
    tree.edge[lane] = edge
    tree.trail[step].edge = edge
    tree.trail[step].payee = tree.payee[lane]


@kernel
def expand(tree: Tree, here: Mask) -> Mask:
    """Add a leaf in the lanes whose node offers an untried choice, and return those lanes.

    Children take slots in the order tried, so ties fall as they do in TAG: at random.
    """
    pages, step = tree.pages, tree.steps
    visits, totals, links = tree.visits, tree.totals, tree.links
    for lane in each(here):
        tree.untried[lane] = pages[tree.node[lane]].tried
    tree.untried = tree.offered & ~tree.untried
    growing = here & (tree.untried != 0)
    for lane in each(growing):
        node = pages[tree.node[lane]]
        choice = random_member(tree.untried[lane], tree.rolled[lane])
        edge = edge_to(tree.node[lane], node.children)
        node.node_visits += 1
        node.children += 1
        node.tried |= 1 << choice
        visits[edge], totals[edge], links[edge] = 0.0, 0.0, choice
        tree.choice[lane] = choice
        follow(tree, lane, edge, step)
        step += 1
    tree.steps = step
    return growing


@kernel
def back_up(tree: Tree, plan: Plan) -> None:
    """Add to every edge that the playout took its value to the seat that moved there."""
    visits, totals, extras = tree.visits, tree.totals, tree.extras
    payouts = tree.payout[0]  # a payee indexes all rows
    for step in range(tree.steps):
        edge, payout = tree.trail[step].edge, payouts[tree.trail[step].payee]
        visits[edge] += np.float32(1)
        totals[edge] += payout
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
        edge = edge_to(root, child)
        visits = tree.visits[edge]
        if visits > most:
            most, leaders = visits, 0
        leaders |= (visits == most) << tree.links[edge] % LINK_RANGE
    return leaders
