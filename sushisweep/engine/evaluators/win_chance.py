"""An estimate of the chance of winning, from the leads in points and puddings."""

import numpy as np

from sushisweep.cards import ROUNDS
from sushisweep.engine.game.scoring import score_of
from sushisweep.engine.game.state import Game, Rules, turns_per_round
from sushisweep.engine.settings import Settings
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Lanes, floats, maximum, minimum, sqrt, where

_SQUARINGS = 5
_TIE_BREAK = 0.25  # points per pudding at the end: enough to order equal scores


@inline
def steady_exp(x: Lanes) -> Lanes:
    """(1 + x / 32) ** 32, mirrored below 0. Unlike a library's, it is the same everywhere."""
    power = 1.0 + minimum(maximum(x, -x), 40.0) / (1 << _SQUARINGS)
    for _ in range(_SQUARINGS):
        power *= power
    return where(x < 0.0, 1.0 / power, power)


@kernel
def _outlook(
    game: Game, rules: Rules, settings: Settings, seat: int, judge: int, rounds_left: Lanes
) -> Lanes:
    """A seat's score with the pudding points that it can expect."""
    own = game.seats[seat].table.puddings
    steepness = 1.0 / (settings.pudding_scale * sqrt(maximum(rounds_left, 0.1)))
    against_most, against_fewest = floats(1.0), floats(1.0)
    for other in range(rules.players):
        if other != seat:
            odds = steady_exp(floats(game.seats[other].table.puddings - own) * steepness)
            against_most += odds
            against_fewest += 1.0 / odds
    expected = 1.0 / against_most
    if rules.players > 2:
        expected -= 1.0 / against_fewest
    rival = game.seats[judge].table.puddings
    tie_break = floats(maximum(minimum(own - rival, 1), -1)) * _TIE_BREAK
    puddings = where(rounds_left > 0.0, expected * settings.pudding_stake, tie_break)
    return floats(score_of(game.seats[seat], rules)) + puddings


@kernel
def win_chance(game: Game, rules: Rules, settings: Settings, seat: int) -> Lanes:
    rounds_left = floats(ROUNDS - game.lane_round)
    rounds_left -= floats(game.lane_turn) / np.float32(turns_per_round(rules))
    scale = settings.lead_scale * sqrt(rounds_left)
    steepness = 1.0 / maximum(scale, settings.final_lead_scale)
    own = _outlook(game, rules, settings, seat, seat, rounds_left)
    against = floats(1.0)
    for other in range(rules.players):
        if other != seat:
            outlook = _outlook(game, rules, settings, other, seat, rounds_left)
            against += steady_exp((outlook - own) * steepness)
    return 1.0 / against
