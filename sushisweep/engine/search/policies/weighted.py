"""The rollout policy of a file's `rollout_weight`: each card in hand is drawn in proportion to it.

This is roulette-wheel selection among the copies in the hand. Whether chopsticks are used is
decided as under the uniform policy, and a pair's cards share their weights.
"""

import numpy as np

from sushisweep.cards import CARDS
from sushisweep.engine.calls import Caller
from sushisweep.engine.game.counters import POLICY_DRAW, counter
from sushisweep.engine.game.rules import copy_without
from sushisweep.engine.game.state import Rules, hand_of
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import STRIP, Struct, field, lanes
from sushisweep.engine.simd.random_stream import RANDOM_RANGE, random_bits
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    Rows,
    by_strip,
    doubles,
    each,
    int8s,
    maximum,
    put,
    strip_at,
    where,
)


class Roulette(Struct):
    bits = lanes(np.uint16)
    rest_of_hand = lanes(np.int8, CARDS)  # once the first card of a pair is gone
    picking = lanes(np.int8)
    running_totals = field(np.float64, CARDS, STRIP)


@kernel
def propose_by_weight(
    playout: Playout,
    roulette: Roulette,
    caller: Caller,
    rules: Rules,
    seat: int,
    is_second: int,
    picking: Mask,
) -> None:
    """Once the routine has weighed the seat's cards. Where all are 0, the uniform pick stands."""
    if caller.fault.has_happened:  # the weights may then draw a card that is not held
        return
    game, pick = playout.game, playout.proposals[seat].picks[is_second]
    hand = hand_of(game, rules, seat)
    if is_second:
        copy_without(roulette.rest_of_hand, hand, int8s(game.seats[seat].first))
        hand = roulette.rest_of_hand
    draw = counter(POLICY_DRAW, game.round, game.turn, seat, is_second)
    roulette.bits = random_bits(playout.stream, draw)
    roulette.picking = picking
    for strip in each(by_strip(picking)):
        start = strip * STRIP
        drawn = _draw_in_strip(roulette, caller.frame.weights[seat], hand, start)
        is_picking = strip_at(roulette.picking, start) != 0
        put(pick.card, start, where(is_picking, drawn, strip_at(pick.card, start)))


@inline
def _draw_in_strip(roulette: Roulette, weights: Rows, hand: Rows, start: int) -> Lanes:
    """With a total of 0, it passes every card, and so comes to NO_CARD."""
    share = (doubles(strip_at(roulette.bits, start)) + 0.5) / RANDOM_RANGE
    total = drawn = share * 0.0  # a strip of zeros
    for card in range(CARDS):
        weight = strip_at(weights[card], start) * doubles(strip_at(hand[card], start))
        total += maximum(weight, 0.0)  # the weight of a card that is not held may be NaN
        roulette.running_totals[card] = total
    for card in range(CARDS):
        drawn = where(roulette.running_totals[card] <= share * total, card + 1.0, drawn)
    return int8s(drawn)
