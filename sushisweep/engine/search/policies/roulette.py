"""Roulette-wheel selection among the copies in a hand, in single precision.

Weights are clamped to a range in which sums and products stay normal floats. A draw is right as
long as the hand's total is well inside that range, and it says when that is not so.
"""

from collections.abc import Callable

import numpy as np

from sushisweep.cards import NO_CARD
from sushisweep.engine.search.policies.uniform import Pick
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import STRIP, Struct, lanes
from sushisweep.engine.simd.random_stream import RANDOM_BITS, RANDOM_RANGE
from sushisweep.engine.simd.vectors import (
    FLOATS_AT_ONCE,
    Lanes,
    Mask,
    Rows,
    any_of,
    bits_of,
    by_strip,
    count_of,
    each,
    end_of,
    floats,
    from_bits,
    int8s,
    int32s,
    maximum,
    minimum,
    part_of_row,
    put,
    where,
)

_MOST_POWER = 120  # of 2, either way
_SMALLEST, _LARGEST = 2.0**-_MOST_POWER, 2.0**_MOST_POWER
_LEAST_TOTAL = 2.0**-70  # beside it, a weight that was raised to the smallest is never drawn
_MANTISSA_BITS = 23
_SIGN_BIT = 31
_ROUNDER = 1.5 * 2**_MANTISSA_BITS  # adding it rounds to a whole number, left in the low bits
# The minimax polynomial for 2**x from -1/2 to 1/2, from the constant term up.
_TERMS = (0.999999261, 0.693121815, 0.240247448, 0.0559178608, 0.00957010197)
_FEW_STRIPS = 3  # up to here, skipping the others saves more than wide vectors do
_NO_WEIGHT = -0.0  # unlike 0.0, it never changes a sum, so the compiler leaves it out
_RunningTotals = tuple[Lanes, Lanes, Lanes, Lanes]  # of four kinds of card in a row


class Draw(Struct):
    picking = lanes(np.int8)
    totals = lanes(np.float32)  # of each hand's weights


@inline
def in_single_precision(weights: Lanes) -> Lanes:
    """Clamped, but 0 stays 0. A negative weight or NaN gives the largest result."""
    single = minimum(maximum(floats(weights), _SMALLEST), _LARGEST)
    return where(weights > 0.0, single, where(weights == 0.0, 0.0, _LARGEST))


@inline
def power_of_two(powers: Lanes) -> Lanes:
    """Clamped, and within three millionths. NaN gives the largest result.

    It is 2**n * 2**r, where n is the nearest whole number.
    """
    power = maximum(minimum(powers, _MOST_POWER), -_MOST_POWER)
    rounded = power + _ROUNDER
    r = power - (rounded - _ROUNDER)
    two_to_r = _TERMS[0] + r * (_TERMS[1] + r * (_TERMS[2] + r * (_TERMS[3] + r * _TERMS[4])))
    return from_bits(bits_of(two_to_r) + (bits_of(rounded) << _MANTISSA_BITS))


@inline
def is_out_of_range(totals: Lanes) -> Mask:
    return (totals >= _LARGEST / 2) | ((totals < _LEAST_TOTAL) & (totals > 0.0))


@inline
def _share_of(bits: Lanes) -> Lanes:
    """Between 0 and 1. The highest bit has decided about chopsticks, so here it counts least."""
    return (floats(bits << 1 | bits >> RANDOM_BITS - 1) + 0.5) / RANDOM_RANGE


@inline
def _minus_one_if_less(left: Lanes, right: Lanes) -> Lanes:
    """Else 0. Positive floats are in the order of their bits, and a shift beats a comparison."""
    return (bits_of(left) - bits_of(right)) >> _SIGN_BIT


def _drawing(width: int) -> Callable[[Draw, Rows, Rows, Pick, int], bool]:
    """A kernel that does `draw_cards` for so many neighbouring lanes."""
    at = part_of_row(width)

    @inline
    def weight_of(card: int, weights: Rows, hand: Rows, start: int) -> Lanes:
        return at(weights[card], start) * floats(at(hand[card], start))

    @inline
    def add_four(total: Lanes, card: int, weights: Rows, hand: Rows, start: int) -> _RunningTotals:
        first = total + weight_of(card, weights, hand, start)
        second = first + weight_of(card + 1, weights, hand, start)
        third = second + weight_of(card + 2, weights, hand, start)
        return first, second, third, third + weight_of(card + 3, weights, hand, start)

    @inline
    def draw_from(draw: Draw, weights: Rows, hand: Rows, pick: Pick, start: int) -> bool:
        """The card is the first whose running total passes a threshold.

        The twelve kinds make three sets of four. Finding its set first takes five comparisons in
        place of eleven.
        """
        low = add_four(_NO_WEIGHT, 0, weights, hand, start)
        middle = add_four(low[-1], 4, weights, hand, start)
        high = add_four(middle[-1], 8, weights, hand, start)
        threshold = _share_of(at(pick.bits, start)) * high[-1]
        in_low = bits_of(threshold) < bits_of(low[-1])
        before_high = bits_of(threshold) < bits_of(middle[-1])
        card = int32s(where(in_low, 3, where(before_high, 7, 11)))  # the last of its set
        for place in range(3):
            total = where(in_low, low[place], where(before_high, middle[place], high[place]))
            card += _minus_one_if_less(threshold, total)
        drawn = int8s(where(bits_of(threshold) == 0, NO_CARD, card))
        picking = at(draw.picking, start) != 0
        put(pick.card, start, where(picking, drawn, at(pick.card, start)))
        put(draw.totals, start, high[-1])
        return bool(any_of(picking & is_out_of_range(high[-1])))

    return draw_from


_draw_in_strip, _draw_wide = _drawing(STRIP), _drawing(FLOATS_AT_ONCE)


@inline
def draw_cards(draw: Draw, weights: Rows, hand: Rows, pick: Pick, picking: Mask) -> bool:
    """Sets `pick.card`, to NO_CARD for a total of 0. Returns whether any total is out of range."""
    draw.picking = picking
    strips = by_strip(picking)
    any_out_of_range = False
    if FLOATS_AT_ONCE == STRIP or count_of(strips) <= _FEW_STRIPS:
        for strip in each(strips):
            any_out_of_range |= _draw_in_strip(draw, weights, hand, pick, strip * STRIP)
    else:
        for start in range(0, end_of(picking), FLOATS_AT_ONCE):
            any_out_of_range |= _draw_wide(draw, weights, hand, pick, start)
    return any_out_of_range
