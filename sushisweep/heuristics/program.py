"""A heuristic file as the engine runs it: instructions over rows of 64 single-precision numbers."""

from enum import IntEnum
from typing import NamedTuple

REGISTERS = 2048


class Op(IntEnum):
    """Truth is 1 or 0. The operands a, b and c are registers, unless a comment says otherwise."""

    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    MULTIPLY_ADD = 3  # a * b + c, rounded twice
    DIVIDE = 4
    MINIMUM = 5
    MAXIMUM = 6
    LESS = 7
    LESS_OR_EQUAL = 8
    EQUAL = 9
    SELECT = 10  # b if a else c
    FLOOR = 11
    SQRT = 12
    POWER_OF_TWO = 13
    EXPONENT = 14  # of a's binary form
    LOOK_UP = 15  # among c registers from the one numbered b
    CHECK = 16  # a fault, numbered b, where a is true
    CONSTANT = 17  # the instruction's value
    RESULT = 18  # for the card numbered b; `evaluate` uses 0
    ROUND = 19
    TURN = 20
    OVER = 21
    SCORE = 22  # this and the rest are of the seat numbered a
    TABLE = 23  # its row b
    HAND = 24  # its copies of the card numbered b
    HAND_SIZE = 25
    HAND_KNOWN = 26
    WON = 27
    LOST = 28
    BASE_VALUE = 29


class Sizes(NamedTuple):
    """Of one call of a file's functions: its steps, and the lists that it builds."""

    evaluate: tuple[float, float] | None = None
    card_value: tuple[float, float] | None = None
    base_values: int = 0  # the seats of which it asks that
