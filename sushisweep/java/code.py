"""A piece of Java with its type, and the conversions between types."""

from enum import IntEnum
from typing import NamedTuple

from sushisweep.heuristics.language.types import SEQUENCES, Type

_TYPES = {
    "bool": "boolean", "int": "int", "float": "double", "str": "String", "none": "void",
    "cardvalues": "CardValues", "unknown": "int",
}  # fmt: skip
_BOXES = {"boolean": "Boolean", "int": "Integer", "double": "Double"}


class Binds(IntEnum):
    """How tightly an operator does."""

    CHOICE = 0
    OR = 1
    AND = 2
    EQUALITY = 3
    ORDER = 4
    SUM = 5
    PRODUCT = 6
    PREFIX = 7
    ATOM = 8


def java_type(kind: Type) -> str:
    if kind.kind == "dict":
        return f"Map<{boxed(java_type(kind.key))}, {boxed(item_type(kind))}>"
    if kind.kind in SEQUENCES:
        return f"List<{boxed(item_type(kind))}>"
    return _TYPES.get(kind.kind, kind.kind.capitalize())


def item_type(kind: Type) -> str:
    types = {*map(java_type, (kind.slots or {}).values())} or {java_type(kind.item)}
    return types.pop() if len(types) == 1 else "Object"


def boxed(name: str) -> str:
    return _BOXES.get(name, name)


class Code(NamedTuple):
    text: str
    type: str
    binds: Binds = Binds.ATOM
    is_boxed: bool = False  # `==` would compare two of these by identity

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"

    def dot(self, member: str, type: str, is_boxed: bool = False) -> "Code":
        return Code(f"{self.within(Binds.ATOM)}.{member}", type, is_boxed=is_boxed)

    def cast(self, type: str) -> "Code":
        return Code(f"({type}) {self.within(Binds.PREFIX)}", type, Binds.PREFIX)

    def to(self, type: str) -> "Code":
        """Where Java widens an int by itself."""
        if self.type == "boolean" and type in ("int", "double"):
            if self.text in ("true", "false"):
                return Code(str(int(self.text == "true")), "int")
            return Code(f"{self.within(Binds.OR)} ? 1 : 0", "int", Binds.CHOICE)
        if self.type == "double" and type == "int":
            return self.dot("intValue()", "int") if self.is_boxed else self.cast("int")
        return self

    def exactly(self, type: str) -> "Code":
        own = self.to(type)
        if own.type != "int" or type != "double":
            return own
        is_literal = own.text.lstrip("-").isdigit()
        return own._replace(text=f"{own.text}.0", type=type) if is_literal else own.cast(type)


def binary(left: Code, symbol: str, right: Code, type: str, binds: Binds) -> Code:
    return Code(f"{left.within(binds)} {symbol} {right.within(binds + 1)}", type, binds)


def call(name: str, type: str, *arguments: Code) -> Code:
    return Code(f"{name}({', '.join(one.text for one in arguments)})", type)
