"""Calling the routines that an agent's heuristic files are compiled to."""

import numpy as np

from sushisweep.cards import MAX_PLAYERS, ROUNDS
from sushisweep.engine.game.scoring import outcome
from sushisweep.engine.game.state import Game, Rules
from sushisweep.engine.settings import Player
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, call, floats, lowest, where
from sushisweep.heuristics.purposes import Purpose


class Scene(Struct):
    """What a routine reads beside the game, and what it writes. See heuristics/machine/."""

    watched = lanes(np.int8)  # 1 in the lanes that are asked about
    viewer = lanes(np.int8)  # the searching seat
    me = lanes(np.int8)
    mover = field(np.int32)  # in place of `me`, where it is the same in all lanes
    card = lanes(np.int8)
    won = lanes(np.int8, MAX_PLAYERS)
    lost = lanes(np.int8, MAX_PLAYERS)
    failed = lanes(np.int8)
    value = lanes(np.float64)
    best = lanes(np.int8)
    second = lanes(np.int8)  # of another kind
    is_best_worth = lanes(np.int8)  # the chopsticks, as a second card
    is_second_worth = lanes(np.int8)


class Fault(Struct):
    """The first one, with all that is needed to work it out again."""

    has_happened = field(np.int32)
    purpose = field(np.int32)
    lane = field(np.int32)
    game = field(Game)
    scene = field(Scene)


class Evaluator(Struct):
    scene = field(Scene)
    fault = field(Fault)


@kernel
def _note_fault(evaluator: Evaluator, purpose: int, game: Game, failed: Mask) -> None:
    fault = evaluator.fault
    if not fault.has_happened:
        fault.has_happened, fault.purpose, fault.lane = 1, purpose, lowest(failed)
        fault.game, fault.scene = game, evaluator.scene


@inline
def run(evaluator: Evaluator, player: Player, purpose: int, game: Game, watched: Mask) -> None:
    scene, routine = evaluator.scene, player.routines[purpose]
    scene.watched = watched
    call(routine.code, (game, scene, routine.data))
    if any_of(watched & (scene.failed != 0)):
        _note_fault(evaluator, purpose, game, watched & (scene.failed != 0))


@kernel
def evaluate(
    evaluator: Evaluator, player: Player, game: Game, rules: Rules, seats: Lanes, watched: Mask
) -> Lanes:
    """What the game is worth to a seat in each lane."""
    scene = evaluator.scene
    scene.me = seats
    if any_of(game.lane_round == ROUNDS):
        for seat in range(rules.players):
            scene.won[seat], scene.lost[seat] = outcome(game, rules, seat)
    run(evaluator, player, Purpose.VALUE.value, game, watched)
    return where(watched, floats(scene.value), 0.0)
