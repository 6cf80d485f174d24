"""A heuristic file as the engine runs it: instructions over rows of 64 single-precision numbers."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sushisweep.cards import MAX_PLAYERS
from sushisweep.engine.layout import Many, Struct, field, pointer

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


class Instruction(Struct):
    op = field(np.int16)
    target = field(np.int16)
    a = field(np.int16)
    b = field(np.int16)
    c = field(np.int16)
    value = field(np.float32)


class Routine(Struct):
    start = field(np.int32)
    end = field(np.int32)


class Program(Struct):
    """An agent without a file has empty routines."""

    instructions = pointer(Instruction)
    prelude = field(Routine)  # what follows from constants and keywords alone
    evaluate = field(Routine, MAX_PLAYERS)  # by seat
    card_value = field(Routine, MAX_PLAYERS)


@dataclass(frozen=True)
class Code:
    """A heuristic file's program for one number of players, with an agent's keywords filled in."""

    instructions: Many[Instruction]
    prelude: range
    evaluate: list[range]  # by seat
    card_value: list[range]
    reads_hands: bool
