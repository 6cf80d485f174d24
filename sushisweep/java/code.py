"""A Java expression with its type and precedence, and the conversions between types."""

import json
import math
from enum import IntEnum
from typing import NamedTuple

from sushisweep.heuristics.language.types import SEQUENCES, Type

_JAVA_TYPES = {
    "bool": "boolean",
    "int": "int",
    "float": "double",
    "str": "String",
    "null": "Void",
    "none": "void",
    "cardvalues": "CardValues",
    "playoutsofar": "Playout",
    "unknown": "int",
}
_BOXED_TYPES = {"boolean": "Boolean", "int": "Integer", "double": "Double"}
_UNBOXED_TYPES = {box: name for name, box in _BOXED_TYPES.items()}
# From one type of number that may be null to a wider one.
_WIDENINGS = {
    ("Boolean", "Integer"): "flag$ -> flag$ ? 1 : 0",
    ("Boolean", "Double"): "flag$ -> flag$ ? 1.0 : 0.0",
    ("Integer", "Double"): "Integer::doubleValue",
}
_NAMED_NUMBERS = {
    math.inf: "Double.POSITIVE_INFINITY",
    -math.inf: "Double.NEGATIVE_INFINITY",
    math.pi: "Math.PI",
    math.e: "Math.E",
}
# A class file holds a string of 65,535 bytes at most, and a character may take six of them.
_LONGEST_STRING = 10_000


class Precedence(IntEnum):
    """An operator with a higher one binds more tightly."""

    CONDITIONAL = 0
    OR = 1
    AND = 2
    EQUALITY = 3
    ORDER = 4
    SUM = 5
    PRODUCT = 6
    PREFIX = 7
    PRIMARY = 8


def java_type(source_type: Type) -> str:
    if source_type.kind == "dict":
        return f"Map<{boxed(java_type(source_type.key))}, {boxed(item_type(source_type))}>"
    if source_type.kind in SEQUENCES:
        return f"List<{boxed(item_type(source_type))}>"
    name = _JAVA_TYPES.get(source_type.kind, source_type.kind.capitalize())
    return boxed(name) if source_type.is_optional else name


def item_type(container: Type) -> str:
    """`Object` where its places have different types, as in `("tempura", 2)`."""
    if not container.slots:
        return java_type(container.item)
    first, *others = {java_type(slot) for slot in container.slots.values()}
    return "Object" if others else first


def boxed(name: str) -> str:
    return _BOXED_TYPES.get(name, name)


class Code(NamedTuple):
    text: str
    type: str
    precedence: Precedence = Precedence.PRIMARY
    is_boxed: bool = False  # it comes out of a container, so it is an Integer and not an int

    @property
    def java_type(self) -> str:
        """As the compiler sees it."""
        return boxed(self.type) if self.is_boxed else self.type

    def as_operand(self, precedence: int) -> str:
        """Its text, in brackets if it binds less tightly than this."""
        return self.text if self.precedence >= precedence else f"({self.text})"

    def member(self, member: str, type: str) -> "Code":
        return Code(f"{self.as_operand(Precedence.PRIMARY)}.{member}", type)

    def method(self, name: str, type: str, *arguments: "Code") -> "Code":
        return self.member(call(name, type, *arguments).text, type)

    def cast(self, type: str) -> "Code":
        operand = self.as_operand(Precedence.PREFIX)
        if type[0].isupper() and operand.startswith("-"):  # or it would read as a subtraction
            operand = f"({operand})"
        return Code(f"({type}) {operand}", type, Precedence.PREFIX)

    def assignable_to(self, type: str) -> "Code":
        """For a place where Java widens an int by itself, such as an argument or an operand."""
        if self.type == "Void" and type != "Void":
            return (
                Code("null", type) if self.text.isidentifier() else self.cast("Object").cast(type)
            )
        if (self.type, type) in _WIDENINGS:
            widened = f"Optional.ofNullable({self.text}).map({_WIDENINGS[self.type, type]})"
            return Code(f"{widened}.orElse(null)", type)
        if self.type in _BOXED_TYPES and type in _UNBOXED_TYPES:  # Java boxes only the exact type
            return self.converted_to(_UNBOXED_TYPES[type])
        if self.type == "boolean" and type in ("int", "double"):
            if self.text in ("true", "false"):
                return literal(int(self.text == "true"))
            return Code(f"{self.as_operand(Precedence.OR)} ? 1 : 0", "int", Precedence.CONDITIONAL)
        if self.type == "double" and type == "int":
            return self.method("intValue", "int") if self.is_boxed else self.cast("int")
        return self

    def converted_to(self, type: str) -> "Code":
        """For a place where Java does not widen, such as an item of a list."""
        code = self.assignable_to(type)
        if code.type != "int" or type != "double":
            return code
        if code.text.removeprefix("-").isdigit():
            return Code(f"{code.text}.0", type, code.precedence)
        return code.cast(type)


def literal(value: bool | int | float | str) -> Code:
    if isinstance(value, str):
        starts = range(0, len(value) or 1, _LONGEST_STRING)
        first, *others = (json.dumps(value[start : start + _LONGEST_STRING]) for start in starts)
        # The compiler would join the pieces again if they were added with `+`.
        return Code(first + "".join(f".concat({piece})" for piece in others), "String")
    if math.isnan(value):
        return Code("Double.NaN", "double")
    text = _NAMED_NUMBERS.get(value) or json.dumps(value)
    type_name = {bool: "boolean", int: "int", float: "double"}[type(value)]
    return Code(text, type_name, Precedence.PREFIX if text.startswith("-") else Precedence.PRIMARY)


def binary(left: Code, symbol: str, right: Code, type: str, precedence: Precedence) -> Code:
    text = f"{left.as_operand(precedence)} {symbol} {right.as_operand(precedence + 1)}"
    return Code(text, type, precedence)


def negation(test: Code) -> Code:
    if test.precedence == Precedence.PREFIX and test.text.startswith("!"):
        return Code(test.text[1:], "boolean", Precedence.PREFIX)
    return Code(f"!{test.as_operand(Precedence.PREFIX)}", "boolean", Precedence.PREFIX)


def call(name: str, type: str, *arguments: Code) -> Code:
    return Code(f"{name}({', '.join(argument.text for argument in arguments)})", type)
