"""Calling the routines that an agent's heuristic files are compiled to."""

import numpy as np

from sushisweep.cards import CARDS, HAND_PLUS_PLAYERS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.game.scoring import outcome
from sushisweep.engine.game.state import Game, Rules
from sushisweep.engine.search.tree import CHOICES, MAX_PAGES, SLOTS, Extras, Page, locate
from sushisweep.engine.settings import Player
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, SHORT_ROW, Struct, field, lanes, pointer
from sushisweep.engine.simd.random_stream import RandomStream, luck_of
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, call, floats, int32s, lowest, where
from sushisweep.heuristics.purposes import QUAD, Purpose

MOST_QUADS = LANES * CHOICES // QUAD
AMAF_FLOATS = 2 * SHORT_ROW  # of one seat in one lane
_PURPOSES = len(Purpose)


class Quad(Struct):
    """A few children of a lane's node, which lie side by side."""

    edge = field(np.int32)  # of the first
    lane = field(np.int32)
    first = field(np.int32)  # its number among the node's children
    amaf = field(np.int32)  # the floats that come before its mover's in RAVE's table


class NodeFacts(Struct):
    visits = lanes(np.int32)
    legal_visits = lanes(np.int32)  # of a choice without chopsticks
    pair_visits = lanes(np.int32)  # of one with
    offered = lanes(np.int32)
    iteration = lanes(np.int32)
    value = lanes(np.float32)
    low = lanes(np.float32)
    high = lanes(np.float32)
    depth = lanes(np.int8)
    choices = lanes(np.int8)
    mine = lanes(np.int8)
    singles = field(np.int32)
    progress = field(np.float64)


class Scene(Struct):
    """What a routine reads beside the game, and what it writes. See heuristics/machine/."""

    watched = lanes(np.int8)  # 1 in the lanes that are asked about
    viewer = lanes(np.int8)  # the searching seat
    me = lanes(np.int8)
    mover = field(np.int32)  # in place of `me`, where it is the same in all lanes
    is_stale = field(np.int32)  # this playout has not yet asked about that seat
    card = lanes(np.int8)
    bits = lanes(np.int32)  # random ones, for a pick or to break ties
    luck = lanes(np.int32)  # the key of the file's own draws
    won = lanes(np.int8, MAX_PLAYERS)
    lost = lanes(np.int8, MAX_PLAYERS)
    amaf_visits = lanes(np.float32, MAX_PLAYERS, CARDS)
    amaf_total = lanes(np.float32, MAX_PLAYERS, CARDS)
    node = field(NodeFacts)
    page = pointer(Page)
    extras = pointer(Extras)
    amaf = pointer(np.float32)
    quad_count = field(np.int64)
    quads = field(Quad, MOST_QUADS + QUAD)
    # The answers.
    failed = lanes(np.int8)
    best = lanes(np.int8)
    value = lanes(np.float64)
    values = lanes(np.float64, CARDS)
    tops = field(np.float64, LANES, QUAD)  # the best score of each place in a lane's quads
    scores = field(np.float64, MOST_QUADS, QUAD)


class Fault(Struct):
    """The first one, with all that is needed to work it out again."""

    has_happened = field(np.int32)
    purpose = field(np.int32)
    lane = field(np.int32)
    game = field(Game)
    scene = field(Scene)
    pages = field(Page, MAX_PAGES)  # of the lane's node
    extras = field(Extras, MAX_PAGES)
    amaf = field(np.float32, AMAF_FLOATS)


class Evaluator(Struct):
    scene = field(Scene)
    fault = field(Fault)
    asked = field(np.int32, len(Purpose))  # the seats that this playout has asked about


@kernel
def _note_fault(evaluator: Evaluator, purpose: int, game: Game, lane: int) -> None:
    fault, scene = evaluator.fault, evaluator.scene
    if fault.has_happened:
        return
    fault.has_happened, fault.purpose, fault.lane, fault.game = 1, purpose, lane, game
    fault.scene = scene
    if purpose != Purpose.SELECT and purpose != Purpose.FINAL:
        return
    for index in range(scene.quad_count):
        quad = scene.quads[index]
        if quad.lane == lane:
            page, _ = locate(quad.edge)
            fault.pages[quad.first // SLOTS] = scene.page[page]
            fault.extras[quad.first // SLOTS] = scene.extras[page]
            for place in range(AMAF_FLOATS):
                fault.amaf[place] = scene.amaf[quad.amaf + place]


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
    scene, routine = evaluator.scene, player.routines[purpose]
    scene.watched = watched
    if routine.draws:
        turn = int32s(game.lane_round) * HAND_PLUS_PLAYERS + int32s(game.lane_turn)
        scene.luck = luck_of(
            stream, (turn * 2 * MAX_PLAYERS + int32s(scene.me)) * _PURPOSES + purpose
        )
    call(routine.code, (game, scene, routine.data))
    if any_of(watched & (scene.failed != 0)):
        _note_fault(evaluator, purpose, game, lowest(watched & (scene.failed != 0)))


@inline
def run_for_seat(
    evaluator: Evaluator, player: Player, purpose: int, game: Game, stream: RandomStream, seat: int,
    watched: Mask,
) -> None:  # fmt: skip
    """In lanes that all stand at the game's own turn."""
    scene = evaluator.scene
    scene.me, scene.mover, scene.is_stale = seat, seat, ~evaluator.asked[purpose] >> seat & 1
    evaluator.asked[purpose] |= 1 << seat
    run(evaluator, player, purpose, game, stream, watched)


@kernel
def evaluate(
    evaluator: Evaluator, player: Player, game: Game, rules: Rules, stream: RandomStream,
    seats: Lanes, watched: Mask,
) -> Lanes:  # fmt: skip
    """What the game is worth to a seat in each lane."""
    scene = evaluator.scene
    scene.me = seats
    if any_of(game.lane_round == ROUNDS):
        for seat in range(rules.players):
            scene.won[seat], scene.lost[seat] = outcome(game, rules, seat)
    run(evaluator, player, Purpose.VALUE.value, game, stream, watched)
    return where(watched, floats(scene.value), 0.0)
