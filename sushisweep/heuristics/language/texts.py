"""The functions on texts: their types, and their values as Python computes them.

Each text of a file is one of a few that are known at compile time. So the compiler calls these
functions itself, for every possible operand, and the routine looks the result up.
"""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from sushisweep.heuristics.language.types import Kind


class TextFunction(NamedTuple):
    compute: Callable[..., Any]
    operands: tuple[Kind, ...]
    result: Kind  # a list holds texts
    optional: int = 0  # how many of the last operands may be left out


def _whole_number(text: str) -> int:
    if not re.fullmatch(r" *[+-]?\d{1,9} *", text):
        raise ValueError(f"int() needs a whole number of up to 9 digits, but this is {text!r}")
    return int(text)


def _real_number(text: str) -> float:
    if not re.fullmatch(r" *[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)? *", text):
        raise ValueError(f"float() needs a number in digits, but this is {text!r}")
    return float(text)


_ONE: tuple[Kind, ...] = ("str",)
_TWO: tuple[Kind, ...] = ("str", "str")
TEXT_METHODS = {
    "capitalize": TextFunction(str.capitalize, _ONE, "str"),
    "count": TextFunction(str.count, _TWO, "int"),
    "endswith": TextFunction(str.endswith, _TWO, "bool"),
    "find": TextFunction(str.find, _TWO, "int"),
    "index": TextFunction(str.index, _TWO, "int"),
    "isalpha": TextFunction(str.isalpha, _ONE, "bool"),
    "isdigit": TextFunction(str.isdigit, _ONE, "bool"),
    "islower": TextFunction(str.islower, _ONE, "bool"),
    "isupper": TextFunction(str.isupper, _ONE, "bool"),
    "isnumeric": TextFunction(str.isnumeric, _ONE, "bool"),
    "lower": TextFunction(str.lower, _ONE, "str"),
    "lstrip": TextFunction(str.lstrip, _TWO, "str", optional=1),
    "removeprefix": TextFunction(str.removeprefix, _TWO, "str"),
    "removesuffix": TextFunction(str.removesuffix, _TWO, "str"),
    "replace": TextFunction(str.replace, ("str", "str", "str"), "str"),
    "rfind": TextFunction(str.rfind, _TWO, "int"),
    "rstrip": TextFunction(str.rstrip, _TWO, "str", optional=1),
    "split": TextFunction(str.split, _TWO, "list", optional=1),
    "startswith": TextFunction(str.startswith, _TWO, "bool"),
    "strip": TextFunction(str.strip, _TWO, "str", optional=1),
    "title": TextFunction(str.title, _ONE, "str"),
    "upper": TextFunction(str.upper, _ONE, "str"),
}
TEXT_FUNCTIONS = TEXT_METHODS | {
    "+": TextFunction(operator.add, _TWO, "str"),
    "[::-1]": TextFunction(lambda text: text[::-1], _ONE, "str"),
    "in": TextFunction(operator.contains, _TWO, "bool"),
    "[]": TextFunction(operator.getitem, ("str", "int"), "str"),
    "[:]": TextFunction(lambda text, start, stop: text[start:stop], ("str", "int", "int"), "str"),
    "float": TextFunction(_real_number, _ONE, "float"),
    "int": TextFunction(_whole_number, _ONE, "int"),
    "len": TextFunction(len, _ONE, "int"),
    "list": TextFunction(list, _ONE, "list"),
    "str": TextFunction(str, ("int",), "str"),
}
