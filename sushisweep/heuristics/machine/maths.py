"""Python's other arithmetic, from exactly rounded steps, so every processor gives the same bits."""

import functools
import math
from collections.abc import Callable, Sequence

from sushisweep.heuristics.machine.graph import INFINITY, Node, Op
from sushisweep.io import limits

Check = Callable[[Node, str], None]  # a fault wherever the truth holds

_LN2_HIGH = math.ldexp(round(math.ldexp(0.6931471805599453, 32)), -32)  # exact in any product
_LN2_LOW = 0.6931471805599453 - _LN2_HIGH + 2.3190468138462996e-17  # with what a double loses
_LARGEST_LOG = 709.782712893384
_NORMAL = 2.0**-1022
_SQUARINGS = 6  # larger powers go by logarithms
_MOST_DIGITS = 22  # a double holds every power of ten up to there
_LONGEST_COMB = 29  # with more items both chosen and left, no result is below 2**53


def divide(check: Check, a: Node, b: Node) -> Node:
    check(b.equals(0), "division by zero")
    return a / b


def _product_error(a: Node, b: Node) -> Node:
    """What rounding took from a * b, by Dekker's splitting into halves."""

    def halves(x: Node) -> tuple[Node, Node]:
        scaled = x * (2**27 + 1)
        upper = scaled - (scaled - x)
        return upper, x - upper

    (a_high, a_low), (b_high, b_low) = halves(a), halves(b)
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low


def divide_whole(check: Check, a: Node, b: Node) -> tuple[Node, Node]:
    """`divmod`."""
    check(b.equals(0), "division by zero")
    if a.is_whole and b.is_whole and max(-a.low, a.high, -b.low, b.high) < limits.EXACT_WHOLE / 2:
        is_plain = a.low >= 0 and b.is_constant and b.low > 0
        quotient = a.graph.make(Op.QUOTIENT, a, b) if is_plain else (a / b).floor()
        return quotient, (a - quotient * b).within(min(b.low + 1, 0), max(b.high - 1, 0))
    size, step = abs(a), abs(b)
    times = (size / step).floor()
    check(~((times < limits.EXACT_WHOLE / 4) & (size < 1e290)), "`//` or `%` of too large a number")
    left = size - times * step - _product_error(times, step)
    is_over = left < 0  # the division rounded up to a whole number
    left = (size < step).where(size, is_over.where(left + step, left))
    times -= is_over
    rest, differ = (a < 0).where(-left, left), ~(a < 0).equals(b < 0)
    borrows = differ & left.truth()
    return differ.where(-times, times) - borrows, borrows.where(rest + b, rest)


def finite(check: Check, x: Node) -> Node:
    check(~(abs(x) < INFINITY), "a whole number cannot be made of infinity")
    return x


def ceiling(x: Node) -> Node:
    return x if x.is_whole else -(-x).floor()


def truncate(x: Node) -> Node:
    return x if x.is_whole else (x < 0).where(ceiling(x), x.floor())


def _is_odd(x: Node) -> Node:
    return (x * 0.5).floor() * 2 < x


def nearest(x: Node, error: Node | None = None) -> Node:
    """A half goes to the even neighbour, unless `error` says that it is only one by rounding."""
    below = x.floor()
    middle, rises = below + 0.5, _is_odd(below)
    if error is not None:
        rises = error.equals(0).where(rises, error > 0)
    return x if x.is_whole else below + ((x > below) & x.equals(middle).where(rises, x > middle))


def round_to(check: Check, x: Node, digits: Node) -> Node:
    """As in Python, by the number's exact value."""
    check(abs(digits) > _MOST_DIGITS, f"round() takes at most {_MOST_DIGITS} digits")
    scale = abs(digits).look_up([float(10**n) for n in range(_MOST_DIGITS + 1)])
    up, down, is_coarse = x * scale, x / scale, digits < 0
    finer = nearest(up, _product_error(x, scale)) / scale
    coarser = nearest(down, x - down * scale - _product_error(down, scale)) * scale
    has_digits = abs(is_coarse.where(down, up)) < limits.EXACT_WHOLE
    return has_digits.where(is_coarse.where(coarser, finer), x)


def sqrt(check: Check, x: Node) -> Node:
    check(x < 0, "the square root of a negative number")
    return x.apply(Op.SQRT)


def _polynomial(x: Node, coefficients: Sequence[float]) -> Node:
    """From the constant term up. Pairing the terms shortens the chain that each lane waits for."""
    terms = [*map(x.graph.node, coefficients)]
    while len(terms) > 1:
        pairs = zip(terms[::2], terms[1::2], strict=False)
        terms = [low + high * x for low, high in pairs] + terms[len(terms) // 2 * 2 :]
        x = x * x
    return terms[0]


def _exp(x: Node) -> Node:
    held = x.maximum(-746).minimum(710)
    doublings = (held * (1 / 0.6931471805599453) + 0.5).floor()
    rest = (held - doublings * _LN2_HIGH - doublings * _LN2_LOW).within(-0.35, 0.35)
    series = _polynomial(rest, [1 / math.factorial(n) for n in range(2, 13)])
    value = (1 + (rest + rest * rest * series)).within(0.7, 1.5)
    first = (doublings * 0.5).floor() if max(-doublings.low, doublings.high) > 1000 else doublings
    value = value * first.apply(Op.POWER_OF_TWO) * (doublings - first).apply(Op.POWER_OF_TWO)
    return value.within(0, 2.0 ** (doublings.high + 1) if doublings.high < 1000 else INFINITY)


def exp(check: Check, x: Node) -> Node:
    check((x > _LARGEST_LOG) & (x < INFINITY), "exp() overflows; take the largest value off first")
    return _exp(x)


def _log(x: Node) -> Node:
    is_tiny = x < _NORMAL if not x.is_whole else x.graph.zero
    scaled = is_tiny.where(x * 2.0**64, x)
    mantissa = scaled.apply(Op.MANTISSA)
    is_high = mantissa > math.sqrt(2)
    doublings = scaled.apply(Op.EXPONENT) + is_high - is_tiny * 64
    above_one = is_high.where(mantissa * 0.5, mantissa) - 1
    ratio = above_one / (2 + above_one)
    series = ratio * ratio * _polynomial(ratio * ratio, [2 / n for n in range(3, 22, 2)])
    small = above_one - ratio * (above_one - series) + doublings * _LN2_LOW
    value = (doublings * _LN2_HIGH + small).within(0 if x.low >= 1 or x.is_whole else -746, 710)
    return (x < INFINITY).where(value, x)


def log(check: Check, x: Node) -> Node:
    check(x <= 0, "the logarithm of zero or less")
    return _log(x)


def tanh(_: Check, x: Node) -> Node:
    far = 1 - 2 / (_exp(x.maximum(-20).minimum(20) * 2) + 1)
    near = x * _polynomial(x * x, [1, -1 / 3, 2 / 15, -17 / 315])  # there `far` loses its digits
    return (abs(x) < 0.02).where(near, far).within(-1, 1)


def power(check: Check, base: Node, exponent: Node) -> Node:
    size, is_inverse = abs(exponent), exponent < 0
    check(base.equals(0) & is_inverse, "zero to a negative power")
    check((base < 0) & (size.floor() < size), "a negative number to a fractional power")
    times = (size < 2**_SQUARINGS).where(size.floor(), 0).within(0, 2**_SQUARINGS - 1)
    rest, result, square = size - times, base.graph.one, base
    for _ in range(int(times.high).bit_length()):  # by squaring, which is exact for whole numbers
        result *= _is_odd(times).where(square, 1)
        square, times = (square * square).within(0, INFINITY), (times * 0.5).floor()
    if not rest.is_(0):
        part = base.equals(0).where(0, _exp(rest * _log(abs(base))))
        part = ((base < 0) & _is_odd(rest.floor())).where(-part, part)
        result *= rest.equals(0).where(1, rest.equals(0.5).where(abs(base).apply(Op.SQRT), part))
    result = is_inverse.where(result.equals(0).where(INFINITY, 1 / result), result)
    check(
        abs(result).equals(INFINITY) & (abs(base) < INFINITY) & (size < INFINITY), "`**` overflows"
    )
    return result


@functools.cache
def _pascal(rows: int, columns: int) -> tuple[float, ...]:
    entries = (math.comb(n, k) for n in range(rows) for k in range(columns))
    return tuple(float(min(one, limits.EXACT_WHOLE)) for one in entries)


def comb(check: Check, n: Node, k: Node) -> Node:
    check((n < 0) | (k < 0), "comb() of a negative number")
    check(n > limits.COMB, f"comb() takes an n of at most {limits.COMB:,}")
    n, k = n.floor().within(0, limits.COMB), k.floor().within(0, INFINITY)
    fewer = k.minimum(n - k).maximum(0).minimum(_LONGEST_COMB)
    rows, columns = int(n.high) + 1, int(fewer.high) + 1
    return (k > n).where(0, (n * columns + fewer).look_up(_pascal(rows, columns)))


def gauss(first: Node, second: Node) -> Node:
    """From two uniform draws, by Box and Muller's method."""
    angle = (second - 0.5) * math.pi
    series = _polynomial(angle * angle, [(-1) ** n / math.factorial(2 * n + 1) for n in range(9)])
    return (-2 * _log(1 - first)).within(0, 50).apply(Op.SQRT) * (angle * series)
