"""The paper's heuristic (section III-A), in points, as read in docs/findings/paper.md."""

import numpy as np

from sushisweep.cards import (
    CARDS,
    CHOPSTICKS,
    DUMPLING,
    EGG,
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
    sashimi_points,
    table_points,
    tempura_points,
)
from sushisweep.engine.game.state import Game, Rules, Table, last_hand, turns_per_round
from sushisweep.engine.settings import Settings
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Lanes, any_of, floats, int8s, maximum, minimum, where


class Prospect(Struct):
    """What the paper's heuristic reads of one seat."""

    table = field(Table)
    hand = lanes(np.int8, CARDS)
    hand_size = lanes(np.int8)
    round = lanes(np.int8)
    best_rival_maki = lanes(np.int8)
    next_rival_maki = lanes(np.int8)


@kernel
def size_up(prospect: Prospect, game: Game, rules: Rules, seat: int) -> None:
    """Describe a seat as of the last turn that each lane revealed."""
    prospect.table = game.seats[seat].table
    prospect.round = game.lane_round
    prospect.hand_size = turns_per_round(rules) - game.lane_turn
    held = last_hand(game, rules, seat)
    best, following = int8s(0), int8s(0)
    for other in range(rules.players):
        holds = held == other
        if any_of(holds):
            for card in range(CARDS):
                prospect.hand[card] = where(holds, game.hands[other][card], prospect.hand[card])
        if other != seat:
            maki = game.seats[other].table.maki
            best, following = maximum(best, maki), maximum(following, minimum(best, maki))
    prospect.best_rival_maki, prospect.next_rival_maki = best, following


@inline
def _by_round(prospect: Prospect, is_on: int, first: float, second: float, third: float) -> Lanes:
    """A row of Table I."""
    if not is_on:
        return floats(1.0)
    return where(prospect.round == 0, first, where(prospect.round == 1, second, third))


@inline
def _set_multiplier(prospect: Prospect, s: Settings) -> Lanes:
    return _by_round(prospect, s.round_weighting, s.sets_round_1, s.sets_round_2, s.sets_round_3)


@inline
def _wasabi_multiplier(prospect: Prospect, s: Settings) -> Lanes:
    is_on = s.round_weighting
    return _by_round(prospect, is_on, s.wasabi_round_1, s.wasabi_round_2, s.wasabi_round_3)


@kernel
def played_value(prospect: Prospect, rules: Rules, s: Settings) -> Lanes:
    """Component 2: current and potential points on the table."""
    table = prospect.table
    sashimi = table.sashimi % SASHIMI_SET
    sets = where(table.tempura % TEMPURA_SET == 1, TEMPURA_POINTS * s.single_tempura, 0.0)
    sets += where(sashimi == 1, SASHIMI_POINTS * s.single_sashimi, 0.0)
    sets += where(sashimi == 2, SASHIMI_POINTS * s.double_sashimi, 0.0)
    if s.recount_sets:
        sets += floats(table_points(table, rules))

    maki = floats(table.maki)
    if s.weight_adjustments:
        lower = where(table.maki >= prospect.next_rival_maki, s.maki_second, s.maki_other)
        maki *= where(table.maki >= prospect.best_rival_maki, s.maki_first, lower)
    maki *= _by_round(prospect, s.round_weighting, s.maki_round_1, s.maki_round_2, s.maki_round_3)

    puddings = floats(table.puddings) * s.pudding_points
    puddings *= _by_round(
        prospect, s.late_pudding, s.pudding_round_1, s.pudding_round_2, s.pudding_round_3
    )
    wasabi = floats(table.wasabi) * s.free_wasabi * _wasabi_multiplier(prospect, s)
    return sets * _set_multiplier(prospect, s) + maki + puddings + wasabi


@kernel
def hand_value(prospect: Prospect, rules: Rules, s: Settings) -> Lanes:
    """Component 3: shares of what the cards in the hand would add to the table."""
    table, hand = prospect.table, prospect.hand
    tempura = tempura_points(table.tempura % TEMPURA_SET + hand[TEMPURA])
    sashimi = sashimi_points(table.sashimi % SASHIMI_SET + hand[SASHIMI])
    dumplings = dumpling_points(table.dumplings + hand[DUMPLING], rules)
    dumplings -= dumpling_points(table.dumplings, rules)
    sets = floats(tempura) * s.hand_tempura + floats(sashimi) * s.hand_sashimi
    sets += floats(dumplings) * s.hand_dumpling

    best_nigiri = where(hand[SQUID] > 0, 3, where(hand[SALMON] > 0, 2, minimum(hand[EGG], 1)))
    share = where(table.wasabi > 0, s.combo_played, where(hand[WASABI] > 0, s.combo_hand, 0.0))
    combo = floats(best_nigiri * WASABI_FACTOR) * share * _wasabi_multiplier(prospect, s)

    is_early = (prospect.hand_size > s.chopsticks_hand_size) & (s.weight_adjustments != 0)
    chopsticks = floats(hand[CHOPSTICKS]) * where(is_early, s.chopsticks_early, s.chopsticks_late)
    chopsticks *= _by_round(
        prospect, s.round_weighting,
        s.chopsticks_round_1, s.chopsticks_round_2, s.chopsticks_round_3,
    )  # fmt: skip
    return sets * _set_multiplier(prospect, s) + combo + chopsticks


@inline
def own_components(prospect: Prospect, rules: Rules, s: Settings) -> Lanes:
    played = played_value(prospect, rules, s) * s.played_weight
    return played + hand_value(prospect, rules, s) * s.hand_weight
