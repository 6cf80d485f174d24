"""Symbolic values: what the expressions of a file evaluate to during symbolic execution."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from sushisweep.heuristics.symbolic.graph import Node

# A conjunction of predicates. The path condition says in which games execution reaches this point.
Path: TypeAlias = tuple[Node, ...]

now = itertools.count().__next__  # a logical clock, which orders the events of an execution


class Number(NamedTuple):
    node: Node
    is_int: Node  # whether Python would have an int, which is all that it takes as an index


class Text(NamedTuple):
    node: Node  # its index in `State.texts`


class Nullable(NamedTuple):
    """A value that is None in some games."""

    is_null: Node
    value: Value  # in the other games. If there are none, it is None.


class LaidCard(NamedTuple):
    """From `seat.after(card)`."""

    seat: Node
    card: Node
    is_from_hand: Node


class GameObject(NamedTuple):
    """The game, a seat, one of their parts such as a hand, or a node or child of the tree."""

    kind: str  # "game", "seat", "node", "child", or an attribute such as "hand" or "unseen"
    seat: Node  # of a child, its place in `node.children`
    laid: tuple[LaidCard, ...] = ()


@dataclass(eq=False)
class ChangeLog:
    """The times at which a variable or a container was changed, with their path conditions."""

    changes: list[tuple[int, Path]] = field(default_factory=list)


@dataclass(slots=True)
class Entry:
    """An item of a container."""

    guard: Path  # it is present in the games where this holds
    value: Value
    key: Value = None  # in a dictionary
    removed_on: tuple[Path, ...] = ()  # paths on which the guard is false, though it may not show


@dataclass(eq=False)
class Container:
    """A list, tuple, set, generator or dictionary.

    All paths share the one object, so aliases need no special care. A change on one path is
    guarded by that path's condition.
    """

    created_on: Path
    entries: list[Entry] = field(default_factory=list)
    by_constant_key: dict[object, Entry] | None = (
        None  # a dictionary's, while all keys are constants
    )
    is_tuple: bool = False  # it is written out as one, so it never changes
    is_frozen: bool = False  # it is a constant of the file
    is_exhausted: Node | None = None  # of a generator: where it has been read
    # For views.py.
    created_at: int = field(default_factory=now)
    length_log: ChangeLog = field(default_factory=ChangeLog)
    value_log: ChangeLog = field(default_factory=ChangeLog)
    dependencies: dict[ChangeLog, int] = field(default_factory=dict)  # and since when


Reference: TypeAlias = Container | GameObject


class GuardedUnion(NamedTuple):
    """A value that refers to different objects in different games. One predicate holds in each."""

    options: tuple[tuple[Node, Reference], ...]


Value: TypeAlias = Number | Text | Nullable | GameObject | Container | GuardedUnion | None


def containers_in(value: Value) -> list[Container]:
    """Those that the value may be."""
    if isinstance(value, Nullable):
        value = value.value
    options = (
        [option for _, option in value.options] if isinstance(value, GuardedUnion) else [value]
    )
    return [option for option in options if isinstance(option, Container)]
