"""The call frame: the memory through which kernels pass arguments to a routine, and get results.

The compiler of heuristic files refers to its fields by name, as in `("frame", "me")`.
"""

import functools
import random

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, MAX_PLAYERS, MIN_PLAYERS, NO_CARD, dealt_size
from sushisweep.engine.search.tree import (
    CHOICES,
    PAGE_WORDS,
    SLOTS,
    Counts,
    Extras,
    OwnFields,
    Page,
)
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import (
    GROUP,
    LANES,
    STRIP,
    Struct,
    dtype_of,
    field,
    lanes,
    pointer,
)
from sushisweep.heuristics.purposes import CHOICE_RANGE, QUAD
from sushisweep.io import limits

MOST_QUADS = (LANES + 1) * CHOICES // QUAD
MOST_CHILDREN = 2 * dealt_size(MIN_PLAYERS)
NO_PLACE = MOST_CHILDREN  # a spare row of the child list, for a child that is not listed
TIE_ROWS = 512


class Quad(Struct):
    """Four children of one lane's node, which a routine scores together in one vector.

    Kernels write it as one number: `edge * EDGE + ties * TIES + lane * LANE + place * PLACE`.
    """

    edge = field(np.uint32)  # of the first child
    ties = field(np.uint16)  # where their tie-breaks start, in `CallFrame.ties`
    lane = field(np.uint8)
    place = field(np.uint8)  # the lane's number among the active lanes


EDGE, TIES, LANE, PLACE = (1 << 8 * offset for _, offset in dtype_of(Quad).fields.values())  # type: ignore[union-attr, misc]


class Worklist(Struct):
    """The children that a routine is to score. Each entry is a `Quad`."""

    count = field(np.int64)
    entries = field(np.int64, (LANES + 1) * CHOICES)


class Visit(Struct):
    """Where each lane's playout stands, as it passes through a node."""

    page = lanes(np.int32)  # the node's first
    listed = lanes(np.int32)  # the set of its choices
    mover = lanes(np.int8)
    depth = lanes(np.int8)
    tree_picks = lanes(np.int8)
    rollout_picks = lanes(np.int8)
    was_leaf = lanes(np.int8)  # 1 unless the node is a root
    first_card = lanes(np.int8)  # that the mover has picked with chopsticks, or NO_CARD
    singles = field(np.int32)  # the choices below this use no chopsticks
    is_second = field(np.int32)
    is_ongoing = field(np.int32)  # 1 while the child is still to be chosen


class NodeFacts(Struct):
    """What else a file's functions can read about each lane's node."""

    visits = lanes(np.int32)
    legal_visits = lanes(np.int32)  # those at which a single card could be chosen
    pair_visits = lanes(np.int32)  # those at which a pair could be, with chopsticks
    offered = lanes(np.int32)  # of the listed choices, those that may be taken
    pairs = lanes(np.int32)  # the choices that use chopsticks
    iteration = lanes(np.int32)
    value = lanes(np.float32)
    low = lanes(np.float32)
    high = lanes(np.float32)
    amaf_start = lanes(np.int32)  # the lane's entry for the mover's first card, in those tables
    choices = lanes(np.int8)
    mine = lanes(np.int8)
    cards = lanes(np.int8, CHOICES)  # that each choice lays


class ChildList(Struct):
    """`node.children`, with a row for each place in that list. search/child_list.py fills it."""

    count = lanes(np.int8)
    most = field(np.int64)  # no active lane's count is higher
    chosen = lanes(np.int8)  # its place, for `backup`
    first_field = lanes(np.int32)  # of those being copied, in `OwnFields`
    has_untried = lanes(np.int8)
    place = lanes(np.int8, CHOICE_RANGE)  # by choice, or NO_PLACE
    is_allowed = lanes(np.int8, MOST_CHILDREN)  # from `allow`
    choice = lanes(np.int8, MOST_CHILDREN)
    card = lanes(np.int8, MOST_CHILDREN)
    amaf_card = lanes(np.int8, NO_PLACE + 1)  # the one that it laid when it was added
    visits = lanes(np.float32, NO_PLACE + 1)
    total = lanes(np.float32, NO_PLACE + 1)
    squares = lanes(np.float32, NO_PLACE + 1)
    own_total = lanes(np.float32, NO_PLACE + 1)
    prior = lanes(np.float32, NO_PLACE + 1)
    amaf_visits = lanes(np.float32, MOST_CHILDREN)
    amaf_value = lanes(np.float32, MOST_CHILDREN)
    legal_visits = lanes(np.int32, MOST_CHILDREN)
    own_fields = lanes(np.float64, limits.HEURISTIC_FIELDS, CHOICES)
    new_fields = lanes(np.float64, limits.HEURISTIC_FIELDS, CHOICES)  # from `backup`
    tile = field(np.float64, STRIP, SLOTS)  # of those, on their way to or from the tree


class PlayoutFacts(Struct):
    """What `backup` can read about the playout that has ended."""

    reward = lanes(np.float32)
    my_reward = lanes(np.float32)
    tree_picks = lanes(np.int8)
    rollout_picks = lanes(np.int8)
    laid = lanes(np.int8, CARDS)


class CallFrame(Struct):
    """A routine's arguments, apart from the game, and its results."""

    active = lanes(np.int8)  # 1 in the lanes whose results are wanted
    viewer = lanes(np.int8)  # the searching seat
    root_round = field(np.int32)  # of the real game
    root_turn = field(np.int32)
    me = lanes(np.int8)  # the seat that the file sees as `me`
    mover = field(np.int32)  # in place of `me`, where it is the same in all lanes
    is_stale = field(np.int32)  # this is the playout's first call for that seat
    card = lanes(np.int8)
    random_key = lanes(np.int32)  # the seed of the file's own random numbers
    won = lanes(np.int8, MAX_PLAYERS)
    lost = lanes(np.int8, MAX_PLAYERS)
    amaf_visits = lanes(np.float32, MAX_PLAYERS, CARDS)
    amaf_value = lanes(np.float32, MAX_PLAYERS, CARDS)
    visit = field(Visit)
    node = field(NodeFacts)
    playout = field(PlayoutFacts)
    page = pointer(Page)
    extras = pointer(Extras)
    counts = pointer(Counts)
    own_fields = field(OwnFields)
    quads = field(Worklist)
    put_off = field(Worklist)  # single children, which the routine lists for its own second pass
    first_quads = lanes(np.int64)  # of each lane's node, without the place
    next_quads = field(np.int64, STRIP)  # offsets from there to each quad, and some to spare
    ties = field(np.uint16, TIE_ROWS, CHOICES)  # random bits, and then the child's number
    # The results.
    failed = lanes(np.int8)
    best = lanes(np.int8)
    value = lanes(np.float64)
    values = lanes(np.float64, NO_CARD + 1)  # by card, with a spare row
    weights = lanes(np.float64, MAX_PLAYERS, CARDS)
    logits = lanes(np.float32, MAX_PLAYERS, CARDS)  # or else the weights' logarithms to base 2
    # Of `final`, a row for each quad. Of `select`, one for each place, with the best of its quads.
    scores = field(np.float64, MOST_QUADS // GROUP + 1, GROUP, QUAD)
    children = field(ChildList)


def set_up_frame(frame: CallFrame) -> None:
    firsts = np.arange(STRIP) * QUAD
    frame.next_quads = (firsts // SLOTS * PAGE_WORDS + firsts % SLOTS) * EDGE + firsts * TIES
    frame.ties = tie_marks()


@functools.cache
def tie_marks() -> NDArray[np.uint16]:
    """Each row ranks the children in a random order, and has their numbers in its last bits.

    So few random rows would favour some children. Each new child therefore takes every rank in
    turn among the rows that have the same leader, and each of the first n leads as often.
    """
    draws = random.Random(0)
    orders = [[0] for _ in range(TIE_ROWS)]
    for child in range(1, CHOICES):
        orders.sort(key=lambda order: (order[-1], draws.random()))
        for row, order in enumerate(orders):
            order.insert(row % (child + 1), child)
    ranks = np.argsort(orders)
    return (ranks * CHOICE_RANGE + np.arange(CHOICES)).astype(np.uint16)


@inline
def lane_of(quad: int) -> int:
    return quad % PLACE // LANE


@inline
def first_child_of(quad: int) -> int:
    return quad % LANE // TIES % CHOICES
