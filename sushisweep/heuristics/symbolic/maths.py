"""Python's arithmetic and `math` functions, built from the graph's exactly rounded operations.

A C library's `exp` and `log` differ between systems in their last bits. These are the same on
every processor, and they work on vectors. Where Python would raise, they call `check`.
"""

import functools
import math
from collections.abc import Callable, Sequence

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.io import limits

Check = Callable[[Node, str], None]  # records a fault wherever the predicate is true

# ln 2 in two parts. The high one has 32 bits, so its product with any exponent is exact.
_LN2 = 0.6931471805599453
_LN2_HIGH = math.ldexp(round(math.ldexp(_LN2, 32)), -32)
_LN2_LOW = _LN2 - _LN2_HIGH + 2.3190468138462996e-17  # with the part that `_LN2` lacks
_LOG_OF_LARGEST_FLOAT = 709.782712893384
SMALLEST_NORMAL_FLOAT = 2.0**-1022
_LARGEST_SQUARED_EXPONENT = 63  # a larger power is computed from a logarithm
_MOST_DIGITS = 22  # a double holds every power of ten up to 10**22
_COMB_COLUMNS = 29  # if both k and n - k are larger, comb(n, k) is past 2**53


# Division


def divide(check: Check, a: Node, b: Node) -> Node:
    check(b.equals(0), "division by zero")
    return a / b


def floor_divide(check: Check, a: Node, b: Node) -> tuple[Node, Node]:
    """Python's `divmod(a, b)`: the quotient is rounded down, and the remainder has b's sign."""
    check(b.equals(0), "division by zero")
    magnitude = max(-a.low, a.high, -b.low, b.high)
    if a.is_integer and b.is_integer and magnitude < limits.EXACT_WHOLE / 2:
        is_unsigned = a.low >= 0 and b.is_constant and b.low > 0
        quotient = a.quotient(b) if is_unsigned else (a / b).floor()
        return quotient, (a - quotient * b).assume_range(min(b.low + 1, 0), max(b.high - 1, 0))
    # First for the magnitudes, with an exact remainder as from C's fmod.
    dividend, divisor = abs(a), abs(b)
    quotient = (dividend / divisor).floor()
    is_exact = (quotient < limits.EXACT_WHOLE / 4) & (dividend < 1e290)
    check(~is_exact, "this number is too large for `//` or `%`")
    remainder = dividend - quotient * divisor - _product_error(quotient, divisor)
    was_rounded_up = remainder < 0
    remainder = (dividend < divisor).select(
        dividend, was_rounded_up.select(remainder + divisor, remainder)
    )
    quotient -= was_rounded_up
    # Then the signs.
    signed_remainder = (a < 0).select(-remainder, remainder)
    signs_differ = ~(a < 0).equals(b < 0)
    rounds_down = signs_differ & remainder.is_nonzero()
    return (
        signs_differ.select(-quotient, quotient) - rounds_down,
        rounds_down.select(signed_remainder + b, signed_remainder),
    )


def _product_error(a: Node, b: Node) -> Node:
    """The exact product less the rounded one, by Dekker's method (1971)."""

    def halves(x: Node) -> tuple[Node, Node]:
        scaled = x * (2**27 + 1)
        high = scaled - (scaled - x)
        return high, x - high

    a_high, a_low = halves(a)
    b_high, b_low = halves(b)
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low


# Rounding


def require_finite(check: Check, x: Node) -> Node:
    check(~(abs(x) < math.inf), "infinity cannot be rounded to a whole number")
    return x


def ceiling(x: Node) -> Node:
    return x if x.is_integer else -(-x).floor()


def truncate(x: Node) -> Node:
    return x if x.is_integer else (x < 0).select(ceiling(x), x.floor())


def is_odd(x: Node) -> Node:
    return (x * 0.5).floor() * 2 < x


def round_half_even(x: Node, error: Node | None = None) -> Node:
    """If `x` was itself rounded, `error` is its exact value less `x`. That decides a tie."""
    below = x.floor()
    middle = below + 0.5
    tie_goes_up = is_odd(below)
    if error is not None:
        tie_goes_up = error.equals(0).select(tie_goes_up, error > 0)
    if x.is_integer:
        return x
    return below + ((x > below) & x.equals(middle).select(tie_goes_up, x > middle))


def round_to_digits(check: Check, x: Node, digits: Node) -> Node:
    """As in Python, it goes by the number's exact value: `round(2.675, 2)` is 2.67."""
    check(abs(digits) > _MOST_DIGITS, f"round() takes at most {_MOST_DIGITS} digits")
    scale = abs(digits).look_up([float(10**power) for power in range(_MOST_DIGITS + 1)])
    scaled_up, scaled_down = x * scale, x / scale
    is_before_point = digits < 0
    after_point = round_half_even(scaled_up, _product_error(x, scale)) / scale
    division_error = x - scaled_down * scale - _product_error(scaled_down, scale)
    before_point = round_half_even(scaled_down, division_error) * scale
    has_such_digits = abs(is_before_point.select(scaled_down, scaled_up)) < limits.EXACT_WHOLE
    return has_such_digits.select(is_before_point.select(before_point, after_point), x)


# Roots, powers and logarithms


def sqrt(check: Check, x: Node) -> Node:
    check(x < 0, "the square root of a negative number")
    return x.apply(Op.SQRT)


def polynomial(x: Node, coefficients: Sequence[float]) -> Node:
    """From the constant term up, by Estrin's scheme, which has a shorter chain than Horner's."""
    terms = [x.graph.node(coefficient) for coefficient in coefficients]
    while len(terms) > 1:
        unpaired = terms[-1:] if len(terms) % 2 else []
        pairs = zip(terms[::2], terms[1::2], strict=False)
        terms = [low + high * x for low, high in pairs] + unpaired
        x = x * x
    return terms[0]


def exp(check: Check, x: Node) -> Node:
    check(exp_overflows(x), "exp() overflows; subtract the largest value first")
    return unchecked_exp(x)


def exp_overflows(x: Node) -> Node:
    return (x > _LOG_OF_LARGEST_FLOAT) & (x < math.inf)


def unchecked_exp(x: Node) -> Node:
    """exp(x) = 2**n * exp(r), where r = x - n ln 2 is small enough for a Taylor series.

    The reduction with ln 2 in two parts is Cody and Waite's (1980).
    """
    clamped = x.maximum(-746).minimum(710)
    n = (clamped * (1 / _LN2) + 0.5).floor()
    r = (clamped - n * _LN2_HIGH - n * _LN2_LOW).assume_range(-0.35, 0.35)
    series = polynomial(r, [1 / math.factorial(power) for power in range(2, 13)])
    exp_r = (1 + (r + r * r * series)).assume_range(0.7, 1.5)
    result = x.graph.make(Op.SCALE, exp_r, n)
    return result.assume_range(0, 2.0 ** (n.high + 1) if n.high < 1000 else math.inf)


def log(check: Check, x: Node) -> Node:
    check(x <= 0, "the logarithm of zero or less")
    return unchecked_log(x)


def unchecked_log(x: Node) -> Node:
    """log(x) = n ln 2 + log(1 + f), where 1 + f = x / 2**n is between sqrt(1/2) and sqrt(2).

    With s = f / (2 + f), log(1 + f) = 2s + 2s**3/3 + 2s**5/5 + ... = f - s (f - series).
    """
    is_subnormal = x.graph.false if x.is_integer else x < SMALLEST_NORMAL_FLOAT
    normal = is_subnormal.select(x * 2.0**64, x)
    mantissa = normal.apply(Op.MANTISSA)
    is_halved = mantissa > math.sqrt(2)
    n = normal.apply(Op.EXPONENT) + is_halved - is_subnormal * 64
    f = is_halved.select(mantissa * 0.5, mantissa) - 1
    s = f / (2 + f)
    series = s * s * polynomial(s * s, [2 / power for power in range(3, 22, 2)])
    small_part = f - s * (f - series) + n * _LN2_LOW
    lowest = 0 if x.low >= 1 or x.is_integer else -746
    result = (n * _LN2_HIGH + small_part).assume_range(lowest, 710)
    return (x < math.inf).select(result, x)


def expm1(check: Check, x: Node) -> Node:
    """Near 0, the subtraction loses its digits, so a Taylor series takes over."""
    series = x * polynomial(x, [1 / math.factorial(power) for power in range(1, 11)])
    return (abs(x) < 0.1).select(series, exp(check, x) - 1)


def log1p(check: Check, x: Node) -> Node:
    """The second term makes up for the rounding of 1 + x."""
    rounded = 1 + x
    return log(check, rounded) + (abs(x) < 1).select((x - (rounded - 1)) / rounded, 0)


def log2(check: Check, x: Node) -> Node:
    """It is exact for a power of 2, so that `int(math.log2(8))` is 3."""
    result = log(check, x) / _LN2
    return x.apply(Op.MANTISSA).equals(1).select((result + 0.5).floor(), result)


def log10(check: Check, x: Node) -> Node:
    """It is exact for a power of 10."""
    result = log(check, x) / 2.302585092994046
    nearest = (result + 0.5).floor().maximum(-_MOST_DIGITS).minimum(_MOST_DIGITS)
    powers = [float(f"1e{power}") for power in range(-_MOST_DIGITS, _MOST_DIGITS + 1)]
    return x.equals((nearest + _MOST_DIGITS).look_up(powers)).select(nearest, result)


def tanh(check: Check, x: Node) -> Node:
    """Near 0, the formula with `exp` loses its digits, so a Taylor series takes over."""
    from_exp = 1 - 2 / (unchecked_exp(x.maximum(-20).minimum(20) * 2) + 1)
    from_series = x * polynomial(x * x, [1, -1 / 3, 2 / 15, -17 / 315])
    return (abs(x) < 0.02).select(from_series, from_exp).assume_range(-1, 1)


def power(check: Check, base: Node, exponent: Node) -> Node:
    """The exponent's whole part is applied by repeated squaring, which is exact for integers.

    The rest is applied as exp(rest * log(base)), or as a square root.
    """
    magnitude = abs(exponent)
    is_reciprocal = exponent < 0
    check(base.equals(0) & is_reciprocal, "zero to a negative power")
    check((base < 0) & (magnitude.floor() < magnitude), "a negative number to a fractional power")
    whole_part = (magnitude < _LARGEST_SQUARED_EXPONENT + 1).select(magnitude.floor(), 0)
    whole_part = whole_part.assume_range(0, _LARGEST_SQUARED_EXPONENT)
    rest = magnitude - whole_part
    result, square = base.graph.node(1), base
    for _ in range(int(whole_part.high).bit_length()):
        result *= is_odd(whole_part).select(square, 1)
        square = (square * square).assume_range(0, math.inf)
        whole_part = (whole_part * 0.5).floor()
    if not rest.is_always(0):
        factor = base.equals(0).select(0, unchecked_exp(rest * unchecked_log(abs(base))))
        factor = ((base < 0) & is_odd(rest.floor())).select(-factor, factor)
        result *= rest.equals(0).select(
            1, rest.equals(0.5).select(abs(base).apply(Op.SQRT), factor)
        )
    result = is_reciprocal.select(result.equals(0).select(math.inf, 1 / result), result)
    overflows = abs(result).equals(math.inf) & (abs(base) < math.inf) & (magnitude < math.inf)
    check(overflows, "`**` overflows")
    return result


# The rest


@functools.cache
def _pascals_triangle(rows: int, columns: int) -> tuple[float, ...]:
    entries = (math.comb(n, k) for n in range(rows) for k in range(columns))
    return tuple(float(min(entry, limits.EXACT_WHOLE)) for entry in entries)


def comb(check: Check, n: Node, k: Node) -> Node:
    """It is looked up in as much of Pascal's triangle as the intervals of `n` and `k` reach."""
    check((n < 0) | (k < 0), "comb() of a negative number")
    check(n > limits.COMB, f"comb() takes an n of at most {limits.COMB:,}")
    n = n.floor().assume_range(0, limits.COMB)
    k = k.floor().assume_range(0, math.inf)
    column = k.minimum(n - k).maximum(0).minimum(_COMB_COLUMNS)
    rows = int(min(max(n.high, 0), limits.COMB)) + 1
    columns = int(column.high) + 1
    return (k > n).select(0, (n * columns + column).look_up(_pascals_triangle(rows, columns)))
