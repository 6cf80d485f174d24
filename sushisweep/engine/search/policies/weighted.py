"""The rollout policy of a file's `rollout_weight`: each card in hand is drawn in proportion to it.

Whether chopsticks are used is decided as under the uniform policy, and a pair's cards share their
weights.

The routine gives the weights as doubles, or else their logits (see heuristics/symbolic/logits.py).
A draw has 16 random bits, so it works on copies in single precision. Where a hand's weights are too
large or too small for that, they are divided by the largest, and the draw is made again.

An invalid weight counts as too large. So only that slow path has to look for faults.
"""

import math

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS
from sushisweep.engine.calls import Caller, call_for_seat, is_first_call, note_fault
from sushisweep.engine.game.rules import copy_without
from sushisweep.engine.game.state import Rules, hand_of
from sushisweep.engine.player import Player
from sushisweep.engine.search.policies.roulette import (
    Draw,
    draw_cards,
    in_single_precision,
    is_out_of_range,
    power_of_two,
)
from sushisweep.engine.search.policies.uniform import Pick
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES, Struct, field, lanes
from sushisweep.engine.simd.vectors import (
    FLOATS_AT_ONCE,
    Lanes,
    Mask,
    Rows,
    any_of,
    end_of,
    floats,
    group_at,
    int8s,
    lowest,
    maximum,
    part_at,
    put,
    where,
)
from sushisweep.heuristics.purposes import LARGEST_WEIGHT, Purpose

_PURPOSE = Purpose.WEIGHTED_PICK.value
_LARGEST_LOGIT = math.log2(LARGEST_WEIGHT) + 0.001  # with room for rounding
_LEAST_LOGIT = -1075.0  # below it, Python's exp() gives 0


class Weighted(Struct):
    weights = lanes(np.float32, MAX_PLAYERS, CARDS)
    rescaled = lanes(np.float32, CARDS)  # one hand's weights, over the largest of them
    is_invalid = lanes(np.int8)  # some weight of that hand
    rest_of_hand = lanes(np.int8, CARDS)  # once the first card of a pair is gone
    draw = field(Draw)


@inline
def propose_by_weight(
    playout: Playout,
    weighted: Weighted,
    caller: Caller,
    player: Player,
    rules: Rules,
    seat: int,
    needed: Mask,
) -> None:
    """Where all weights are 0, the uniform pick stands."""
    game, draw = playout.game, weighted.draw
    if is_first_call(caller, _PURPOSE, seat) or not player.routines[_PURPOSE].lasts_for_playout:
        call_for_seat(caller, player, _PURPOSE, game, playout.stream, seat, needed)
        _copy_weights(weighted, caller, player, seat, end_of(playout.in_turn != 0))
    hand, pick = hand_of(game, rules, seat), playout.proposals[seat].picks[0]
    if draw_cards(draw, weighted.weights[seat], hand, pick, needed):
        _draw_again(playout, weighted, caller, player, seat, hand, pick, needed)


@inline
def propose_second_by_weight(
    playout: Playout,
    weighted: Weighted,
    caller: Caller,
    player: Player,
    rules: Rules,
    seat: int,
    needed: Mask,
) -> None:
    """Once the first card is down."""
    game, pick, hand = playout.game, playout.proposals[seat].picks[1], weighted.rest_of_hand
    copy_without(hand, hand_of(game, rules, seat), int8s(game.seats[seat].first))
    if draw_cards(weighted.draw, weighted.weights[seat], hand, pick, needed):
        _draw_again(playout, weighted, caller, player, seat, hand, pick, needed)


@kernel
def _copy_weights(weighted: Weighted, caller: Caller, player: Player, seat: int, end: int) -> None:
    """For the lanes before `end`."""
    weights, frame = weighted.weights[seat], caller.frame
    for start in range(0, end, FLOATS_AT_ONCE):
        if player.routines[_PURPOSE].gives_logits:
            for card in range(CARDS):
                put(weights[card], start, power_of_two(part_at(frame.logits[seat][card], start)))
        else:
            for card in range(CARDS):
                weight = part_at(frame.weights[seat][card], start)
                put(weights[card], start, in_single_precision(weight))


@kernel
def _draw_again(
    playout: Playout,
    weighted: Weighted,
    caller: Caller,
    player: Player,
    seat: int,
    hand: Rows,
    pick: Pick,
    needed: Mask,
) -> None:
    """Only in the lanes whose total is out of range, so that no game depends on another."""
    frame, draw = caller.frame, weighted.draw
    if player.routines[_PURPOSE].gives_logits:
        _rescale_logits(weighted, frame.logits[seat], hand)
    else:
        _rescale_weights(weighted, frame.weights[seat], hand)
    again = needed & is_out_of_range(floats(draw.totals))
    draw_cards(draw, weighted.rescaled, hand, pick, again)
    failed = again & (weighted.is_invalid != 0)
    if any_of(failed):
        frame.me = seat  # other routines may have been called since this one
        frame.mover = seat
        note_fault(caller, player, _PURPOSE, playout.game, lowest(failed))


@inline
def _rescale_logits(weighted: Weighted, logits: Rows, hand: Rows) -> None:
    for start in range(0, LANES, GROUP):
        largest = _largest_held(weighted, logits, hand, start, -math.inf, _LARGEST_LOGIT)
        for card in range(CARDS):
            logit = group_at(logits[card], start)
            weight = where(logit < _LEAST_LOGIT, 0.0, power_of_two(logit - largest))
            put(weighted.rescaled[card], start, weight)


@inline
def _rescale_weights(weighted: Weighted, weights: Rows, hand: Rows) -> None:
    for start in range(0, LANES, GROUP):
        largest = _largest_held(weighted, weights, hand, start, 0.0, LARGEST_WEIGHT)
        for card in range(CARDS):
            weight = in_single_precision(group_at(weights[card], start) / largest)
            put(weighted.rescaled[card], start, weight)


@inline
def _largest_held(
    weighted: Weighted, values: Rows, hand: Rows, start: int, least: float, most: float
) -> Lanes:
    """For a group of lanes. A held card's value outside those bounds is invalid."""
    largest = where(group_at(hand[0], start) > 0, group_at(values[0], start), least)
    is_valid = (largest >= least) & (largest <= most)
    for card in range(1, CARDS):
        value = where(group_at(hand[card], start) > 0, group_at(values[card], start), least)
        is_valid &= (value >= least) & (value <= most)
        largest = maximum(value, largest)
    put(weighted.is_invalid, start, int8s(~is_valid))
    return largest
