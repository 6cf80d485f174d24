"""The call frame: the memory through which kernels pass arguments to a routine, and get results.

The compiler of heuristic files refers to its fields by name, as in `("frame", "me")`.
"""

import functools
import random

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, MAX_PLAYERS
from sushisweep.engine.search.tree import (
    CHOICES,
    PAGE_WORDS,
    SLOTS,
    Counts,
    Extras,
    Page,
)
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import GROUP, LANES, Struct, dtype_of, field, lanes, pointer
from sushisweep.heuristics.purposes import CHOICE_RANGE, QUAD

MOST_QUADS = (LANES + 1) * CHOICES // QUAD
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


class NodeFacts(Struct):
    """What `select`, `widen` and `final` can read about each lane's node."""

    visits = lanes(np.int32)
    legal_visits = lanes(np.int32)  # those at which a single card could be chosen
    pair_visits = lanes(np.int32)  # those at which a pair could be, with chopsticks
    offered = lanes(np.int32)
    pairs = lanes(np.int32)  # the choices that use chopsticks
    iteration = lanes(np.int32)
    value = lanes(np.float32)
    low = lanes(np.float32)
    high = lanes(np.float32)
    amaf_start = lanes(np.int32)  # of the mover's rows in those tables
    depth = lanes(np.int8)
    choices = lanes(np.int8)
    mine = lanes(np.int8)
    progress = field(np.float64)


class CallFrame(Struct):
    """A routine's arguments, apart from the game, and its results."""

    active = lanes(np.int8)  # 1 in the lanes whose results are wanted
    viewer = lanes(np.int8)  # the searching seat
    me = lanes(np.int8)  # the seat that the file sees as `me`
    mover = field(np.int32)  # in place of `me`, where it is the same in all lanes
    is_stale = field(np.int32)  # this is the playout's first call for that seat
    card = lanes(np.int8)
    bits = lanes(np.int32)  # random bits, for a weighted pick
    random_key = lanes(np.int32)  # the seed of the file's own random numbers
    won = lanes(np.int8, MAX_PLAYERS)
    lost = lanes(np.int8, MAX_PLAYERS)
    amaf_visits = lanes(np.float32, MAX_PLAYERS, CARDS)
    amaf_value = lanes(np.float32, MAX_PLAYERS, CARDS)
    node = field(NodeFacts)
    page = pointer(Page)
    extras = pointer(Extras)
    counts = pointer(Counts)
    quad_count = field(np.int64)
    quads = field(np.int64, MOST_QUADS)
    next_quads = field(np.int64, CHOICES // QUAD)  # offsets from a node's first quad to each
    ties = field(np.uint16, TIE_ROWS, CHOICES)  # random bits, and then the child's number
    # The results.
    failed = lanes(np.int8)
    failed_quads = field(np.int8, MOST_QUADS)
    best = lanes(np.int8)
    value = lanes(np.float64)
    values = lanes(np.float64, CARDS)
    # Of `final`, a row for each quad. Of `select`, one for each place, with the best of its quads.
    scores = field(np.float64, MOST_QUADS // GROUP + 1, GROUP, QUAD)


def set_up_frame(frame: CallFrame) -> None:
    firsts = np.arange(0, CHOICES, QUAD)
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
