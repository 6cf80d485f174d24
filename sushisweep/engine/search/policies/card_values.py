"""What each card is worth to a seat, in points: the cheap guess behind guided rollouts."""

from typing import Any

import numpy as np

from sushisweep.cards import (
    CHOPSTICKS,
    DUMPLING,
    EGG,
    MAKI1,
    PUDDING,
    SALMON,
    SASHIMI,
    SQUID,
    TEMPURA,
    WASABI,
)
from sushisweep.engine.game.scoring import (
    SASHIMI_POINTS,
    SASHIMI_SET,
    TEMPURA_POINTS,
    TEMPURA_SET,
    WASABI_FACTOR,
    dumpling_points,
)
from sushisweep.engine.game.state import Game, Rules, hand_size, turns_per_round
from sushisweep.engine.settings import Settings
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, lanes
from sushisweep.engine.simd.vectors import Lanes, Rows, floats, int8s, maximum, minimum, where

_MAKI_REACH = 3  # a gap in icons beyond which a race looks settled
_PUDDING_REACH = 1


class Supply(Struct):
    """From 0 to 1: how likely the hands in circulation are to bring a seat what it hopes for."""

    tempura = lanes(np.float32)  # one more, beside the card in view
    sashimi = lanes(np.float32)
    two_sashimi = lanes(np.float32)
    dumpling = lanes(np.float32)
    good_nigiri = lanes(np.float32)
    squid = lanes(np.float32)


@inline
def _copies(game: Game, rules: Rules, card: int) -> Lanes:
    copies = int8s(0)
    for hand in range(rules.players):
        copies += game.hands[hand][card]
    return copies


@kernel
def count_supply(supply: Supply, game: Game, rules: Rules) -> None:
    later, players = hand_size(game, rules) - 1, rules.players
    sashimi, squid = _copies(game, rules, SASHIMI), _copies(game, rules, SQUID)
    supply.tempura = _plenty(_copies(game, rules, TEMPURA) - 1, 1, later, players)
    supply.sashimi = _plenty(sashimi - 1, 1, later, players)
    supply.two_sashimi = _plenty(sashimi - 1, 2, later, players)
    supply.dumpling = _plenty(_copies(game, rules, DUMPLING) - 1, 1, later, players)
    supply.good_nigiri = _plenty(squid * 2 + _copies(game, rules, SALMON), 1, later, players)
    supply.squid = _plenty(squid, 1, later, players)


@inline
def time_left(game: Game, rules: Rules) -> float:
    """1 on a round's first turn, and 0 on the last that chopsticks could still serve."""
    return np.float32(max(hand_size(game, rules) - 2, 0) / (turns_per_round(rules) - 2))  # type: ignore[return-value]


@inline
def _plenty(others: Lanes, needed: int, later_picks: int, players: int) -> Lanes:
    """From 0 to 1: how likely a seat is to get `needed` more of the `others` in circulation."""
    if later_picks < needed:
        return floats(0.0)
    enough = np.float32(needed * players)
    return minimum(floats(maximum(others - (needed - 1), 0)) / enough, 1.0)


@kernel
def guided_values(
    values: Rows, supply: Supply, game: Game, rules: Rules, s: Settings, seat: int, sight: Any
) -> None:
    """Immediate points, plus hopes that shrink with the supply and the turns left."""
    table, players = game.seats[seat].table, rules.players

    hope = supply.tempura * (s.value_first_tempura * sight)
    values[TEMPURA] = where(table.tempura % TEMPURA_SET == 1, TEMPURA_POINTS, hope)

    sashimi = table.sashimi % SASHIMI_SET
    first = supply.two_sashimi * s.value_first_sashimi
    second = supply.sashimi * s.value_second_sashimi
    values[SASHIMI] = where(
        sashimi == 2, SASHIMI_POINTS, where(sashimi == 1, second, first) * sight
    )

    step = dumpling_points(table.dumplings + 1, rules) - dumpling_points(table.dumplings, rules)
    hope = supply.dumpling * (s.value_dumpling * sight)
    values[DUMPLING] = floats(step) + hope

    has_wasabi = table.wasabi > 0
    hope = supply.good_nigiri * sight
    values[WASABI] = where(has_wasabi, 0.5, 1.0) * hope * s.value_wasabi
    waiting = supply.squid * (s.value_wasabi_kept * sight)
    for points in range(1, 4):
        tripled = points * WASABI_FACTOR - waiting * (3 - points)
        values[EGG + points - 1] = where(has_wasabi, tripled, points)

    most_maki, most_puddings, fewest_puddings = int8s(0), int8s(0), int8s(100)
    for other in range(players):
        if other != seat:
            rival = game.seats[other].table
            most_maki = maximum(most_maki, rival.maki)
            most_puddings = maximum(most_puddings, rival.puddings)
            fewest_puddings = minimum(fewest_puddings, rival.puddings)
    gap = maximum(table.maki - most_maki, most_maki - table.maki)
    icon = where(gap > _MAKI_REACH, s.value_maki_settled, 1.0) * (s.value_maki * sight)
    for icons in range(1, 4):
        values[MAKI1 + icons - 1] = icon * icons
    is_settled = table.puddings > most_puddings + _PUDDING_REACH
    is_settled |= table.puddings < fewest_puddings - _PUDDING_REACH
    values[PUDDING] = where(is_settled, s.value_pudding_settled, 1.0) * (s.value_pudding * sight)

    chopsticks = s.value_chopsticks * sight * time_left(game, rules)
    values[CHOPSTICKS] = where(table.chopsticks > 0, 0.0, chopsticks)
