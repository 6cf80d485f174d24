"""Python's other arithmetic, from exactly rounded steps, so every processor gives the same bits."""

import math
from collections.abc import Callable, Sequence

from sushisweep.heuristics.graph import Graph, Node, Number, is_whole, span
from sushisweep.heuristics.program import Op

Check = Callable[[Number, str], None]  # a fault wherever the truth holds

EXACT = 2**24  # whole numbers up to here are exact in single precision
_ROUNDER = 1.5 * 2**23  # adding it leaves no room for a fraction
_LN2_HIGH = 0.693359375
_LN2_LOW = math.log(2) - 0.693359375
_LONGEST_POWER = 1024


def divide(g: Graph, check: Check, a: Number, b: Number) -> Number:
    check(g.equal(b, 0), "division by zero")
    return g.divide(a, b)


def floor_divide(g: Graph, check: Check, a: Number, b: Number) -> Number:
    if not isinstance(a, Node) and not isinstance(b, Node) and b:
        return a // b
    if is_whole(a):
        check(g.less(EXACT, g.absolute(a)), f"`//` and `%` are exact only up to {EXACT:,}")
    return g.floor(divide(g, check, a, b))


def modulo(g: Graph, check: Check, a: Number, b: Number) -> Number:
    if not isinstance(a, Node) and not isinstance(b, Node) and b:
        return a % b
    rest = g.add(g.multiply(floor_divide(g, check, a, b), g.subtract(0, b)), a)
    return g.within(rest, 0, span(b)[1] - 1) if is_whole(rest) and span(b)[0] > 0 else rest


def truncate(g: Graph, x: Number) -> Number:
    return x if is_whole(x) else g.select(g.less(x, 0), ceiling(g, x), g.floor(x))


def ceiling(g: Graph, x: Number) -> Number:
    return x if is_whole(x) else g.subtract(0, g.floor(g.subtract(0, x)))


def nearest(g: Graph, x: Number) -> Number:
    """Halves go to the even neighbour."""
    if is_whole(x) or not isinstance(x, Node):
        return x if is_whole(x) or not math.isfinite(span(x)[0]) else round(span(x)[0])
    rounded = g.subtract(g.add(x, _ROUNDER), _ROUNDER)
    whole = g.floor(g.select(g.less(g.absolute(x), 2**22), rounded, x))
    return g.within(whole, x.low - 1, x.high + 1)


def sqrt(g: Graph, check: Check, x: Number) -> Number:
    check(g.less(x, 0), "the square root of a negative number")
    ends = tuple(math.sqrt(max(end, 0)) for end in span(x))
    return g.node(Op.SQRT, (x,), ends, False) if isinstance(x, Node) else ends[0]


def _polynomial(g: Graph, x: Number, coefficients: Sequence[float]) -> Number:
    """From the constant term up."""
    value: Number = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        value = g.add(g.multiply(value, x), coefficient)
    return value


def _power_of_two(g: Graph, exponent: Number) -> Number:
    return g.node(Op.POWER_OF_TWO, (exponent,), (0, math.inf), False)


def exp(g: Graph, _: Check, x: Number) -> Number:
    if not isinstance(x, Node):
        return math.exp(x) if x < 700 else math.inf
    held = g.minimum(g.maximum(x, -87), 88)
    doublings = nearest(g, g.multiply(held, 1 / math.log(2)))
    rest = g.add(g.multiply(doublings, -_LN2_LOW), g.add(g.multiply(doublings, -_LN2_HIGH), held))
    series = _polynomial(g, rest, [1 / math.factorial(n) for n in range(8)])
    value = g.within(g.multiply(series, _power_of_two(g, doublings)), 0, math.inf)
    return g.select(g.less(88, x), math.inf, g.select(g.less(x, -87), 0, value))


def log(g: Graph, check: Check, x: Number) -> Number:
    check(g.at_most(x, 0), "the logarithm of zero or less")
    if not isinstance(x, Node):
        return math.log(x) if x > 0 else 0
    doublings = g.node(Op.EXPONENT, (g.multiply(x, math.sqrt(2)),), (-383, 128), True)
    near_one = g.multiply(x, _power_of_two(g, g.subtract(0, doublings)))
    ratio = g.divide(g.subtract(near_one, 1), g.add(near_one, 1))
    series = _polynomial(g, g.multiply(ratio, ratio), [2 / n for n in (1, 3, 5, 7, 9)])
    return g.add(g.multiply(doublings, math.log(2)), g.multiply(series, ratio))


def tanh(g: Graph, check: Check, x: Number) -> Number:
    if not isinstance(x, Node):
        return math.tanh(x)
    far = g.subtract(1, g.divide(2, g.add(exp(g, check, g.multiply(x, 2)), 1)))
    # Near zero that difference would lose its digits.
    series = _polynomial(
        g, g.multiply(x, x), [1, -1 / 3, 2 / 15, -17 / 315, 62 / 2835, -1382 / 155925]
    )
    return g.within(g.select(g.less(g.absolute(x), 0.4), g.multiply(series, x), far), -1, 1)


def power(g: Graph, check: Check, base: Number, exponent: Number) -> Number:
    check(g.both(g.equal(base, 0), g.less(exponent, 0)), "zero to a negative power")
    is_fraction = g.opposite(g.equal(g.floor(exponent), exponent)) if not is_whole(exponent) else 0
    check(g.both(g.less(base, 0), is_fraction), "a negative number to a fractional power")
    if not isinstance(exponent, Node) and exponent == 0.5:
        return sqrt(g, check, base)
    times = g.floor(g.absolute(exponent))
    bits = int(min(span(times)[1], _LONGEST_POWER - 1)).bit_length()
    check(g.at_most(_LONGEST_POWER, times), f"a power of {_LONGEST_POWER} or more")
    result: Number = 1
    square, left = base, times
    for _ in range(bits):  # by squaring, which is exact for whole numbers
        half = g.floor(g.multiply(left, 0.5))
        result = g.multiply(result, g.select(g.less(g.multiply(half, 2), left), square, 1))
        square, left = g.multiply(square, square), half
    if not is_whole(exponent):
        fraction = g.subtract(g.absolute(exponent), times)
        logarithm = log(g, lambda *_: None, g.select(g.less(0, base), base, 1))
        part = exp(g, check, g.multiply(fraction, logarithm))
        result = g.multiply(result, g.select(g.both(g.equal(base, 0), is_fraction), 0, part))
    return g.select(g.less(exponent, 0), g.divide(1, result), result)
