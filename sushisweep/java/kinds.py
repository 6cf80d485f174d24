"""The Java types of a heuristic's values, and Java code that knows its type."""

import functools
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Kind:
    name: str
    parts: tuple["Kind", ...] = ()  # a list's item; a map's key and value
    places: tuple["Kind", ...] = ()  # of a list that was written out, each item's own kind

    @property
    def java(self) -> str:
        inner = ", ".join(part.boxed for part in self.parts)
        return f"{self.name}<{inner}>" if inner else self.name or "Object"

    @property
    def boxed(self) -> str:
        return "Double" if self == NUMBER else self.java

    @property
    def item(self) -> "Kind":
        return self.parts[0] if self.parts else ANY


NUMBER, TRUTH, TEXT, ANY = map(Kind, ("double", "boolean", "String", "Object"))
GAME, SEAT, TABLE, HAND, CARDS = map(Kind, ("Game", "Seat", "Table", "Hand", "Cards"))
NOTHING = Kind("")  # the item of an empty list


def stored(kind: Kind) -> Kind:
    """In a list or a map, a truth is 1 or 0."""
    return NUMBER if kind == TRUTH else kind


def list_of(item: Kind, places: Iterable[Kind] = ()) -> Kind:
    return Kind("List", (stored(item),), tuple(map(stored, places)))


def map_of(key: Kind, value: Kind) -> Kind:
    return Kind("Map", (stored(key), stored(value)))


def either(one: Kind, other: Kind) -> Kind:
    if one == other or NOTHING in (one, other):
        return other if one == NOTHING else one
    if {one, other} == {NUMBER, TRUTH}:
        return NUMBER
    if one.name != other.name:
        return ANY
    places = map(either, one.places, other.places) if len(one.places) == len(other.places) else ()
    return Kind(one.name, tuple(map(either, one.parts, other.parts)), tuple(places))


def common(kinds: Iterable[Kind]) -> Kind:
    return functools.reduce(either, kinds, NOTHING)


# How tightly Java's operators bind.
CHOICE, OR, AND, COMPARISON, SUM, PRODUCT, PREFIX, ATOM = range(8)


class Code(NamedTuple):
    text: str
    kind: Kind
    binds: int = ATOM

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"

    def to(self, kind: Kind) -> "Code":
        if self.kind.java == kind.java or (kind.java == "Object" and self.kind != TRUTH):
            return self._replace(kind=kind)
        if self.kind == TRUTH:
            return Code(f"Py.number({self.text})", NUMBER).to(kind)
        if kind == TRUTH and self.kind == NUMBER:
            return Code(f"{self.within(SUM)} != 0", TRUTH, COMPARISON)
        if kind == TRUTH:
            return Code(f"Py.isTrue({self.text})", TRUTH)
        return Code(f"Py.<{kind.boxed}>as({self.text})", kind)


def literal(value: object) -> Code:
    if isinstance(value, bool | str):
        return Code(json.dumps(value), TRUTH if isinstance(value, bool) else TEXT)
    assert isinstance(value, int | float)
    text = repr(float(value)) if math.isfinite(value) else "Double.POSITIVE_INFINITY"
    return Code(text, NUMBER, PREFIX if value < 0 else ATOM)


def called(function: str, kind: Kind, *arguments: Code | str) -> Code:
    listed = ", ".join(one if isinstance(one, str) else one.text for one in arguments)
    return Code(f"{function}({listed})", kind)
