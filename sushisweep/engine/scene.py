"""Calling the routines that an agent's heuristic files are compiled to."""

import functools
import random

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, HAND_PLUS_PLAYERS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.game.scoring import outcome
from sushisweep.engine.game.state import Game, Rules
from sushisweep.engine.player import Player
from sushisweep.engine.search.tree import (
    CHOICES,
    MAX_PAGES,
    PAGE_WORDS,
    SLOTS,
    Extras,
    Page,
    locate,
)
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES, Struct, dtype_of, field, lanes, pointer
from sushisweep.engine.simd.random_stream import RandomStream, luck_of
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, call, floats, int32s, lowest, where
from sushisweep.heuristics.purposes import CHOICE_RANGE, QUAD, Purpose

MOST_QUADS = (LANES + 1) * CHOICES // QUAD
TIE_ROWS = 512
_PURPOSES = len(Purpose)


class Quad(Struct):
    """A few children of a lane's node, which lie side by side. It is written as one number."""

    edge = field(np.uint32)  # of the first
    ties = field(np.uint16)  # where their marks start
    lane = field(np.uint8)
    place = field(np.uint8)  # of the lane, among those that are asked about


EDGE, TIES, LANE, PLACE = (1 << 8 * offset for _, offset in dtype_of(Quad).fields.values())  # type: ignore[union-attr, misc]


class NodeFacts(Struct):
    visits = lanes(np.int32)
    legal_visits = lanes(np.int32)  # of a choice without chopsticks
    pair_visits = lanes(np.int32)  # of one with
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


class Scene(Struct):
    """What a routine reads beside the game, and what it writes. See heuristics/machine/."""

    watched = lanes(np.int8)  # 1 in the lanes that are asked about
    viewer = lanes(np.int8)  # the searching seat
    me = lanes(np.int8)
    mover = field(np.int32)  # in place of `me`, where it is the same in all lanes
    is_stale = field(np.int32)  # this playout has not yet asked about that seat
    card = lanes(np.int8)
    bits = lanes(np.int32)  # random ones, for a pick
    luck = lanes(np.int32)  # the key of the file's own draws
    won = lanes(np.int8, MAX_PLAYERS)
    lost = lanes(np.int8, MAX_PLAYERS)
    amaf_visits = lanes(np.float32, MAX_PLAYERS, CARDS)
    amaf_value = lanes(np.float32, MAX_PLAYERS, CARDS)
    node = field(NodeFacts)
    page = pointer(Page)
    extras = pointer(Extras)
    quad_count = field(np.int64)
    quads = field(np.int64, MOST_QUADS)
    next_quads = field(np.int64, CHOICES // QUAD)  # what turns a node's first into each
    ties = field(np.uint16, TIE_ROWS, CHOICES)  # random bits, and then the child's number
    # The answers.
    failed = lanes(np.int8)
    failed_quads = field(np.int8, MOST_QUADS)
    best = lanes(np.int8)
    value = lanes(np.float64)
    values = lanes(np.float64, CARDS)
    # Of `final`, a row for each quad. Of `select`, one for each place, with the best of its quads.
    scores = field(np.float64, MOST_QUADS // GROUP + 1, GROUP, QUAD)


class Fault(Struct):
    """The first one, with all that is needed to work it out again."""

    has_happened = field(np.int32)
    purpose = field(np.int32)
    lane = field(np.int32)
    game = field(Game)
    scene = field(Scene)
    pages = field(Page, MAX_PAGES)  # of the lane's node
    extras = field(Extras, MAX_PAGES)


class Evaluator(Struct):
    scene = field(Scene)
    fault = field(Fault)
    asked = field(np.int32, len(Purpose))  # the seats that this playout has asked about


def set_up(scene: Scene) -> None:
    firsts = np.arange(0, CHOICES, QUAD)
    scene.next_quads = (firsts // SLOTS * PAGE_WORDS + firsts % SLOTS) * EDGE + firsts * TIES
    scene.ties = tie_marks()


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


@kernel
def note_fault(evaluator: Evaluator, purpose: int, game: Game, lane: int) -> None:
    fault, scene = evaluator.fault, evaluator.scene
    if fault.has_happened:
        return
    fault.has_happened = 1
    fault.purpose = purpose
    fault.lane = lane
    fault.game = game
    fault.scene = scene
    if purpose != Purpose.SELECT and purpose != Purpose.FINAL:
        return
    for index in range(scene.quad_count):
        quad = scene.quads[index]
        if lane_of(quad) == lane:
            page = locate(quad % TIES)[0]
            own = quad % LANE // TIES % CHOICES // SLOTS
            fault.pages[own] = scene.page[page]
            fault.extras[own] = scene.extras[page]


@kernel
def run(
    evaluator: Evaluator,
    player: Player,
    purpose: int,
    game: Game,
    stream: RandomStream,
    watched: Mask,
) -> None:
    """For `scene.me`. A file's draws follow from the stream, the turn, the seat and the purpose."""
    scene = evaluator.scene
    routine = player.routines[purpose]
    scene.watched = watched
    if routine.draws:
        turn = int32s(game.lane_round) * HAND_PLUS_PLAYERS + int32s(game.lane_turn)
        scene.luck = luck_of(
            stream, (turn * 2 * MAX_PLAYERS + int32s(scene.me)) * _PURPOSES + purpose
        )
    call(routine.code, (game, scene, routine.data))
    if any_of(watched & (scene.failed != 0)):
        note_fault(evaluator, purpose, game, lowest(watched & (scene.failed != 0)))


@inline
def run_for_seat(
    evaluator: Evaluator,
    player: Player,
    purpose: int,
    game: Game,
    stream: RandomStream,
    seat: int,
    watched: Mask,
) -> None:
    """In lanes that all stand at the game's own turn."""
    scene = evaluator.scene
    scene.me = seat
    scene.mover = seat
    scene.is_stale = ~evaluator.asked[purpose] >> seat & 1
    evaluator.asked[purpose] |= 1 << seat
    run(evaluator, player, purpose, game, stream, watched)


@kernel
def evaluate(
    evaluator: Evaluator,
    player: Player,
    game: Game,
    rules: Rules,
    stream: RandomStream,
    seats: Lanes,
    watched: Mask,
) -> Lanes:
    """What the game is worth to a seat in each lane."""
    scene = evaluator.scene
    scene.me = seats
    if any_of(game.lane_round == ROUNDS):
        for seat in range(rules.players):
            scene.won[seat], scene.lost[seat] = outcome(game, rules, seat)
    run(evaluator, player, Purpose.VALUE.value, game, stream, watched)
    return where(watched, floats(scene.value), 0.0)
