"""All lanes' trees, in memory. The phases work on them one level at a time for all lanes.

Trees hold statistics only: a playout replays its path from the root. Lanes are independent, so the
processor overlaps their cache misses and their slow divisions.
"""

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, MAX_PLAYERS
from sushisweep.engine.plan import LONGEST_GAME
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES, Struct, field, lanes, pointer
from sushisweep.engine.simd.random_stream import RANDOM_BITS
from sushisweep.engine.simd.vectors import (
    HAS_QUICK_DEPOSIT,
    Lanes,
    Mask,
    Rows,
    count_of,
    deposit,
    each,
    int32s,
    lowest,
    put,
)
from sushisweep.heuristics import purposes

# A choice is a hand position, or a kind of card once copies are merged. Adding the hand's size,
# or CARDS, says that a second card will follow.
CHOICES = 2 * CARDS
SLOTS = purposes.SLOTS
MAX_PAGES = CHOICES // SLOTS
EMPTY = np.float32(-1e30)  # the total of a slot without a child, which then never wins

# A link is child * LINK_RANGE + choice, the child being its first page, or 0 while it has none.
LINK_RANGE = purposes.CHOICE_RANGE
NO_CHOICE = LINK_RANGE - 1  # the link of a slot without a child
# An edge is page * PAGE_WORDS + slot, so that it indexes the pages' memory with no arithmetic.
PAGE_WORDS = 32

_HALF = CHOICES // 2


def _nth_members() -> NDArray[np.uint8]:
    """At members * _HALF + n, the nth member of a set of _HALF bits."""
    table = np.zeros((1 << _HALF, _HALF), np.uint8)
    for members, row in enumerate(table):
        bits = [bit for bit in range(_HALF) if members >> bit & 1]
        row[: len(bits)] = bits
    return table.ravel()


_NTH_MEMBER = _nth_members()


class Page(Struct):
    """Up to eight children of a node, in two cache lines. A wider node has pages in a row."""

    visits = field(np.float32, SLOTS)
    total = field(np.float32, SLOTS)  # of the mover's values
    link = field(np.uint32, SLOTS)  # see LINK_RANGE
    card = field(np.uint8, SLOTS)  # that it laid when it was added; kept only for AMAF
    number = field(np.uint16)  # among its node's pages
    # These describe the whole node, on its first page.
    children = field(np.uint16)
    node_visits = field(np.int32)
    node_total = field(np.float32)  # of all its children; kept only for a file's `node.value`
    tried = field(np.int32)  # a set of choices, one bit each
    offered = field(np.int32)
    visits_with_pairs = field(np.int32)


class Extras(Struct):
    """More statistics for a page, and as long; apart, so that plain UCB1 never loads them."""

    squares = field(np.float32, SLOTS)
    prior = field(np.float32, SLOTS)
    own_total = field(np.float32, SLOTS)  # of the searcher's values; in the second cache line
    spare = field(np.int32, SLOTS)  # up to PAGE_WORDS


class Counts(Struct):
    """The visits to a node at which each choice was legal, where the cards on offer vary."""

    legal_visits = field(np.int32, SLOTS)  # of a page's children, written out for a routine
    by_choice = field(np.int32, CHOICES)  # on the first page; untried choices count too


class OwnFields(Struct):
    """Those of a file's `backup`. Untried choices have them too, so they are stored by choice.

    A field's value is at `number * stride + node * SLOTS + choice`, the node being its first page.
    """

    values = pointer(np.float64)
    stride = field(np.int64)
    zeros = field(np.float64, SLOTS)


class Step(Struct):
    edge = field(np.uint32)
    reward_index = field(np.uint32)  # the mover's seat * LANES + lane


class RewardRange(Struct):
    """Of the values so far in each lane's search."""

    lowest = lanes(np.float32)
    highest = lanes(np.float32)


class Tree(Struct):
    pages = pointer(Page)
    extras = pointer(Extras)
    counts = pointer(Counts)
    visits = pointer(np.float32)  # these four are fields of the pages and extras, by edge
    totals = pointer(np.float32)
    links = pointer(np.uint32)
    squares = pointer(np.float32)
    sqrt_logs = pointer(np.float32)  # sqrt(ln(n + 1))
    used = field(np.int32)
    has_extras = field(np.int32)
    has_own_totals = field(np.int32)
    steps = field(np.int32)
    k = field(np.float32)
    root = lanes(np.int32)
    node = lanes(np.int32)  # where each lane's playout stands; 0 if that node has no pages yet
    edge = lanes(np.int32)  # and how it got there; 0 at a root
    # What the mover may choose from there, and what it chose.
    reward_index = lanes(np.uint16)  # as in a Step
    lane_numbers = lanes(np.uint16)
    offered = lanes(np.int32)
    legal = lanes(np.int32)  # the same before the action graph prunes; kept only for `Counts`
    singles = field(np.int32)  # of its choices, those without chopsticks
    untried = lanes(np.int32)
    room = lanes(np.int8)  # for more children
    pages_needed = lanes(np.int8)
    bits = lanes(np.uint16)
    choice = lanes(np.int8)
    final_scores = field(np.float64, LANES, CHOICES)  # by which each root's choice was made
    criterion = lanes(np.int8)  # which says what they are
    score_sums = field(np.float64, CHOICES)  # of a file's `final`, over the voters
    score_counts = field(np.int32, CHOICES)
    slot_tags = field(np.int32, MAX_PAGES, SLOTS)
    scores = field(np.float32, LANES // GROUP, GROUP, SLOTS)  # of the lanes selecting, packed
    best = field(np.int32, LANES // GROUP, GROUP)
    reward = lanes(np.float32, MAX_PLAYERS)  # the playout's value to each seat
    own_reward = lanes(np.float32)  # and to the searcher
    reward_range = field(RewardRange)
    path = field(Step, LONGEST_GAME * LANES)


@inline
def random_member(members: int, bits: int) -> int:
    """One of a set of choices, each equally likely."""
    index = (bits * count_of(members)) >> RANDOM_BITS
    if HAS_QUICK_DEPOSIT:
        return lowest(deposit(1 << index, members))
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
    tree.used = 1
    tree.root = 0  # page 0 stands for "no node"


@inline
def follow(tree: Tree, lane: int, edge: int, step: int) -> None:
    tree.edge[lane] = edge
    tree.path[step].edge = edge
    tree.path[step].reward_index = tree.reward_index[lane]


@inline
def clear_page(tree: Tree, node: int, number: int) -> None:
    """A child's prior and card are written with it. An empty slot keeps an earlier child's."""
    index = node + number
    page = tree.pages[index]
    page.number = number
    page.visits = 1.0
    page.total = EMPTY
    page.link = NO_CHOICE
    if tree.has_extras:
        tree.extras[index].squares = 0.0
    if tree.has_own_totals:
        tree.extras[index].own_total = 0.0


@inline
def add_child(tree: Tree, lane: int, choice: int) -> int:
    node = tree.pages[tree.node[lane]]
    edge = edge_to(tree.node[lane], node.children)
    if node.children == SLOTS or node.children == 2 * SLOTS:  # few nodes use their later pages
        clear_page(tree, tree.node[lane], node.children // SLOTS)
    node.children += 1
    node.tried |= 1 << choice
    tree.visits[edge] = 0.0
    tree.totals[edge] = 0.0
    tree.links[edge] = choice
    return edge


@kernel
def clear_own_fields(fields: OwnFields, count: int, tree: Tree, fresh: Mask) -> None:
    for number in range(count):
        values, start = fields.values, number * fields.stride
        for lane in each(fresh):
            first, last_page = start + tree.node[lane] * SLOTS, tree.pages_needed[lane] - 1
            for page in range(MAX_PAGES):  # a loop of its own length would become a slow `memset`
                put(values, first + min(page, last_page) * SLOTS, fields.zeros)


@kernel
def count_legal_choices(tree: Tree, here: Mask, fresh: Mask) -> None:
    for lane in each(fresh):
        tree.counts[tree.node[lane]].by_choice = 0
    for lane in each(here):
        counts = tree.counts[tree.node[lane]]
        for choice in each(tree.legal[lane]):
            counts.by_choice[choice] += 1


@kernel
def write_legal_visits(tree: Tree, nodes: Rows, here: Mask, ongoing: int) -> None:
    """For each child, less `ongoing` visits that are counted but not yet made."""
    for lane in each(here):
        node = nodes[lane]
        for child in range(tree.pages[node].children):
            edge = edge_to(node, child)
            page, slot = locate(edge)
            if slot == 0:  # a routine reads the empty slots too, perhaps as indices of a table
                tree.counts[page].legal_visits = 0
            count = tree.counts[node].by_choice[tree.links[edge] % LINK_RANGE]
            tree.counts[page].legal_visits[slot] = count - ongoing


@inline
def add_leaves(tree: Tree, growing: Mask) -> None:
    """Children take slots in the order tried, so ties fall as they do in TAG: at random."""
    pages, step = tree.pages, tree.steps
    for lane in each(growing):
        tree.choice[lane] = choice = random_member(tree.untried[lane], tree.bits[lane])
        pages[tree.node[lane]].node_visits += 1
        follow(tree, lane, add_child(tree, lane, choice), step)
        step += 1
    tree.steps = step
