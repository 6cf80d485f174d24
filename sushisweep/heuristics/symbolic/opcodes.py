"""The operations of the dataflow graph, and their values on constants (constant folding).

Every operation is exact or exactly rounded, so Python and the machine code give the same bits.
"""

import ctypes
import math
import operator
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any


class Op(Enum):
    CONSTANT = auto()
    INPUT = auto()  # `detail` is its place in memory. An operand is the index for ANY there.
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    QUOTIENT = auto()  # of an integer that is not negative, by a positive constant
    MINIMUM = auto()  # as in Python: the first operand, unless the second is less
    MAXIMUM = auto()
    LESS = auto()
    LESS_EQUAL = auto()
    EQUAL = auto()
    AND = auto()
    OR = auto()
    NOT = auto()
    SELECT = auto()  # the second operand where the first is true, and otherwise the third
    ABSOLUTE = auto()
    FLOOR = auto()
    SQRT = auto()
    SCALE = auto()  # x * 2**n, for an x near 1 and a whole n of at most 2,000 either way
    EXPONENT = auto()  # of a positive, normal number, which is MANTISSA * 2**EXPONENT
    MANTISSA = auto()  # from 1 to 2
    LOOK_UP = auto()  # `detail` is a table, and the operand an index into it
    RANDOM = auto()  # a whole number: a hash of a seed and a counter, to which `detail` is added
    ASSUME_RANGE = auto()  # its operand, which is known to lie in the range in `detail`


# Hints in the `detail` of a SELECT whose second operand is expensive.
RARELY = "rarely"  # its test is seldom true, and at random
IN_SOME_FILES = "in some files"  # its test is never true for most files, and often for the others
PREDICATES = (Op.LESS, Op.LESS_EQUAL, Op.EQUAL, Op.AND, Op.OR, Op.NOT)

# With this `detail`, an operation rounds its operands and its result to single precision. A vector
# holds twice as many such numbers. It serves only to draw at random, never for a value that a file
# can read.
SINGLE = "single"
MAY_BE_SINGLE = (
    Op.ADD,
    Op.SUBTRACT,
    Op.MULTIPLY,
    Op.DIVIDE,
    Op.MINIMUM,
    Op.MAXIMUM,
    Op.LESS,
    Op.LESS_EQUAL,
    Op.SQRT,
    Op.EXPONENT,
    Op.MANTISSA,
)

# RANDOM is Chris Wellons's hash "lowbias32" of `seed + counter * HASH_STRIDE`. Each round is an
# xor with a right shift, and then a multiplication.
RANDOM_BITS = 31  # the hash's highest
HASH_ROUNDS = ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1))
HASH_STRIDE = 0x9E3779B9  # 2**32 divided by the golden ratio


def floor(x: float) -> float:
    return float(math.floor(x)) if math.isfinite(x) else x


def to_single(x: float) -> float:
    return ctypes.c_float(x).value


def _scaled(x: float, exponent: float) -> float:
    """Unlike `math.ldexp`, it overflows to infinity, and passes NaN on."""
    if math.isnan(exponent):
        return math.nan
    half = int(exponent) // 2
    return math.ldexp(x, half) * math.ldexp(1, int(exponent) - half)


def _random(seed: float, counter: float) -> float:
    bits = (int(seed) + int(counter) * HASH_STRIDE) % 2**32
    for shift, factor in HASH_ROUNDS:
        bits = (bits ^ (bits >> shift)) * factor % 2**32
    return float(bits >> (32 - RANDOM_BITS))


FUNCTIONS: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.truediv,
    Op.QUOTIENT: operator.floordiv,
    Op.MINIMUM: min,
    Op.MAXIMUM: max,
    Op.LESS: operator.lt,
    Op.LESS_EQUAL: operator.le,
    Op.EQUAL: operator.eq,
    Op.AND: min,
    Op.OR: max,
    Op.NOT: operator.not_,
    Op.ABSOLUTE: abs,
    Op.FLOOR: floor,
    Op.SQRT: math.sqrt,
    Op.SCALE: _scaled,
    Op.EXPONENT: lambda x: math.frexp(x)[1] - 1,
    Op.MANTISSA: lambda x: 2 * math.frexp(x)[0],
    Op.ASSUME_RANGE: float,
}


def fold(op: Op, operands: Sequence[Any], detail: Any) -> float | None:
    """None stands for an undefined value, such as 1 / 0, both as an operand and as the result."""
    if op is Op.SELECT:
        test, then, otherwise = operands
        if test is None:
            return None
        chosen: float | None = then if test else otherwise
        return chosen
    if op is Op.AND and 0 in operands:
        return 0.0
    if op is Op.OR and 1 in operands:
        return 1.0
    try:
        if op is Op.LOOK_UP:
            return float(detail[int(operands[0])]) if operands[0] >= 0 else None
        if op is Op.RANDOM:
            return _random(operands[0], operands[1] + detail)
        if detail == SINGLE:  # for these operations, rounding twice is the same as rounding once
            return to_single(FUNCTIONS[op](*map(to_single, operands)))
        return float(FUNCTIONS[op](*operands))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None
