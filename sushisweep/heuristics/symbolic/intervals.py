"""Interval analysis: bounds on an operation's result, from the bounds on its operands.

This is interval arithmetic (Moore, "Interval Analysis", 1966). It needs no outward rounding,
because the bounds are on the rounded results, and rounding is monotonic. The bounds remove checks
that cannot fail, limit the unrolling of loops, and show which integers fit in a byte.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from sushisweep.heuristics.symbolic.opcodes import (
    FUNCTIONS,
    PREDICATES,
    RANDOM_BITS,
    SINGLE,
    Op,
    floor,
    to_single,
)


class Interval(NamedTuple):
    low: float = -math.inf
    high: float = math.inf
    is_integer: bool = False  # in its value, whatever type Python gives it
    may_be_nan: bool = False

    @property
    def is_finite(self) -> bool:
        return self.low > -math.inf and self.high < math.inf and not self.may_be_nan

    @property
    def has_zero(self) -> bool:
        return self.low <= 0 <= self.high


def spanning(values: Sequence[float]) -> Interval:
    numbers = [value for value in values if not math.isnan(value)]
    return Interval(
        low=min(numbers, default=-math.inf),
        high=max(numbers, default=math.inf),
        is_integer=all(float(value).is_integer() for value in values),
        may_be_nan=len(numbers) < len(values),
    )


def interval_of(op: Op, operands: Sequence[Interval], detail: Any) -> Interval:
    """`a` and `b` are the operands that the result is made from. A unary operation has one."""
    if detail == SINGLE:
        return _rounded(interval_of(op, list(map(_rounded, operands)), None))
    a = operands[1] if op is Op.SELECT else operands[0]
    b = operands[-1]
    if op in PREDICATES:
        return _of_predicate(op, a, b)
    is_integer = a.is_integer and b.is_integer
    may_be_nan = a.may_be_nan or b.may_be_nan
    match op:
        case Op.ADD | Op.SUBTRACT | Op.MULTIPLY | Op.DIVIDE | Op.QUOTIENT:
            return _of_arithmetic(op, a, b)
        case Op.SELECT:
            return Interval(min(a.low, b.low), max(a.high, b.high), is_integer, may_be_nan)
        case Op.MINIMUM | Op.MAXIMUM:
            low, high = FUNCTIONS[op](a.low, b.low), FUNCTIONS[op](a.high, b.high)
            if b.may_be_nan:  # then the result is `a`
                low, high = min(low, a.low), max(high, a.high)
            return Interval(low, high, is_integer, a.may_be_nan)
        case Op.LOOK_UP:
            return spanning(detail)
        case Op.ASSUME_RANGE:
            ends = max(a.low, detail[0]), min(a.high, detail[1])
            return Interval(min(ends), max(ends), is_integer, may_be_nan)
        case Op.ABSOLUTE:
            return Interval(max(-a.high, 0), max(-a.low, a.high), is_integer, may_be_nan)
        case Op.FLOOR:
            return Interval(floor(a.low), floor(a.high), True, may_be_nan)
        case Op.SQRT:
            return Interval(math.sqrt(max(a.low, 0)), math.sqrt(max(a.high, 0)), False, may_be_nan)
        case Op.EXPONENT:
            return Interval(-1023, 1024, True, may_be_nan)
        case Op.MANTISSA:
            return Interval(1, 2, False, may_be_nan)
        case Op.SCALE:
            return Interval(0 if a.low >= 0 else -math.inf, math.inf, False, may_be_nan)
        case Op.RANDOM:
            return Interval(0, 2.0**RANDOM_BITS - 1, True, may_be_nan)
    raise AssertionError(op)


def _rounded(interval: Interval) -> Interval:
    return interval._replace(low=to_single(interval.low), high=to_single(interval.high))


def _of_predicate(op: Op, a: Interval, b: Interval) -> Interval:
    are_numbers = not a.may_be_nan and not b.may_be_nan
    must_hold, may_hold = False, True
    if op is Op.LESS:
        must_hold, may_hold = are_numbers and a.high < b.low, a.low < b.high
    elif op is Op.LESS_EQUAL:
        must_hold, may_hold = are_numbers and a.high <= b.low, a.low <= b.high
    elif op is Op.EQUAL:
        may_hold = a.low <= b.high and b.low <= a.high
    return Interval(float(must_hold), float(may_hold), is_integer=True)


def _of_arithmetic(op: Op, a: Interval, b: Interval) -> Interval:
    """The result is extreme at a corner: where each operand is at one of its ends."""
    ends_of_b = [b.low, b.high]
    if op is Op.DIVIDE and b.has_zero:  # a division by 0 is a fault, so split `b` there
        nearest = 1 if b.is_integer else math.ulp(0)
        candidates = b.low, -nearest, nearest, b.high
        ends_of_b = [end for end in candidates if end != 0 and b.low <= end <= b.high]
    corners = [FUNCTIONS[op](x, y) for x in (a.low, a.high) for y in ends_of_b]
    is_integer = a.is_integer and b.is_integer and op is not Op.DIVIDE
    if any(map(math.isnan, corners)):
        return Interval(is_integer=is_integer, may_be_nan=True)
    may_be_zero_times_infinity = (
        op is Op.MULTIPLY and (a.has_zero or b.has_zero) and not (a.is_finite and b.is_finite)
    )
    may_be_nan = a.may_be_nan or b.may_be_nan or may_be_zero_times_infinity
    return Interval(min(corners), max(corners), is_integer, may_be_nan)
