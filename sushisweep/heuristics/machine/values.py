"""What a file's expressions stand for while it is unrolled, and which games have come this way."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from sushisweep.cards import CARD_NAMES
from sushisweep.errors import InputError
from sushisweep.heuristics.machine.graph import Graph, Node

Guard: TypeAlias = tuple[Node, ...]  # it holds where all of these do


class Number(NamedTuple):
    node: Node
    is_int: Node  # to Python, which takes only those as an index


class Text(NamedTuple):
    node: Node  # its place among the texts, of which the cards come first


class Thing(NamedTuple):
    """The game, a seat, or a part of either, with some cards laid by `after`."""

    kind: str
    seat: Node
    laid: tuple[tuple[Node, Node, Node], ...] = ()  # by whom, which, and whether from the hand


@dataclass(slots=True)
class Entry:
    guard: Guard  # where it is there
    value: Value
    key: Value | None = None


now = itertools.count().__next__  # orders the events of an execution


@dataclass(eq=False)
class ChangeLog:
    """When a variable or a container was changed, and under which path condition."""

    changes: list[tuple[int, Guard]] = field(default_factory=list)


Dependencies: TypeAlias = dict[ChangeLog, int]  # each with the time from which it must not change


@dataclass(eq=False)
class Container:
    """A list or a dictionary. A change is guarded, so all branches share the one object."""

    born: Guard
    entries: list[Entry] = field(default_factory=list)
    places: dict[Node, Entry] | None = None  # by key, while all are constants
    is_constant: bool = False
    spent: Node | None = None  # of a generator, where it has been read
    created_at: int = field(default_factory=now)
    length_log: ChangeLog = field(default_factory=ChangeLog)
    value_log: ChangeLog = field(default_factory=ChangeLog)
    dependencies: Dependencies = field(default_factory=dict)  # of a view or generator


class ViewInProgress(NamedTuple):
    items: Container
    started_at: int


class Choice(NamedTuple):
    """One of some containers or things, each where its truth holds."""

    options: tuple[tuple[Node, Container | Thing], ...]


Value: TypeAlias = Number | Text | Thing | Container | Choice | None


class Unreachable(Exception):
    """Every game that comes this way has a fault."""


class Flow:
    """Both sides of a branch are worked out, and a fault counts only where its side is taken."""

    def __init__(self) -> None:
        self.graph = Graph()
        self.live: Guard = ()
        self.faults: dict[Guard, dict[Node, str]] = {}  # the tests on each way, with their causes
        self.texts = list(CARD_NAMES)
        self.views_in_progress: list[ViewInProgress] = []
        self.compared: dict[Node, dict[str, None]] = {}  # what each text has been compared with

    def whole(self, value: Node | float) -> Number:
        return Number(self.graph.node(value), self.graph.one)

    def real(self, value: Node | float) -> Number:
        return Number(self.graph.node(value), self.graph.zero)

    def text(self, text: str) -> Text:
        self.texts += [text] * (text not in self.texts)
        return Text(self.graph.node(self.texts.index(text)))

    def spelling(self, text: Text) -> str | None:
        return self.texts[int(text.node.low)] if text.node.is_constant else None

    def given(self, truth: Node) -> Node:
        """As far as the way here decides it."""
        if truth.is_constant or not self.live:
            return truth
        return (
            self.graph.one
            if truth in self.live
            else self.graph.zero
            if ~truth in self.live
            else truth
        )

    def beyond(self, guard: Guard, known: Guard) -> Node:
        return self.graph.all_of(one for one in guard if one not in known)

    def check(self, truth: Node, cause: str) -> None:
        truth = self.given(truth)
        if truth.is_(1) and not self.live:
            raise InputError(cause)
        if not truth.is_(0):
            self.faults.setdefault(self.live, {})[truth] = cause
        if truth.is_(1):
            raise Unreachable

    @contextmanager
    def only(self, truth: Node) -> Iterator[None]:
        outer = self.live
        self.live += (truth,) * (not truth.is_constant and truth not in outer)
        try:
            yield
        finally:
            self.live = outer

    def across(self, cases: Iterable[tuple[Node, Callable[[], Value]]]) -> Value:
        """The value of whichever case holds."""
        found = []
        for truth, work in cases:
            if not (truth := self.given(truth)).is_(0):
                try:
                    with self.only(truth):
                        found.append((truth, work()))
                except Unreachable:
                    pass
        if not found:
            raise Unreachable
        return self.first_of(found)

    def first_of(self, cases: Sequence[tuple[Node, Value]]) -> Value:
        """The last case is taken to hold if no other does."""
        result = cases[-1][1]
        for truth, value in cases[-2::-1]:
            result = self.merge(truth, value, result)
        return result

    def merge(self, truth: Node, yes: Value, no: Value) -> Value:
        """Values of two kinds give None, which the types show is never read."""
        if truth.is_constant or yes is no:
            return yes if truth.low else no
        if isinstance(yes, Number) and isinstance(no, Number):
            return Number(truth.where(yes.node, no.node), truth.where(yes.is_int, no.is_int))
        if isinstance(yes, Text) and isinstance(no, Text):
            return Text(truth.where(yes.node, no.node))
        if isinstance(yes, Thing) and isinstance(no, Thing) and yes[::2] == no[::2]:
            return yes._replace(seat=truth.where(yes.seat, no.seat))
        options: dict[Container | Thing, Node] = {}
        for holds, side in ((truth, yes), (~truth, no)):
            if not isinstance(side, Container | Thing | Choice):
                return None
            for own, option in self.options(side):
                options[option] = holds & own | options.get(option, self.graph.zero)
        return Choice(tuple((holds, option) for option, holds in options.items()))

    def options(self, value: Value) -> tuple[tuple[Node, Container | Thing], ...]:
        assert isinstance(value, Container | Thing | Choice)
        return value.options if isinstance(value, Choice) else ((self.graph.one, value),)

    def code(self, value: Value) -> Node:
        """What equal numbers, texts or seats have in common."""
        if isinstance(value, Number | Text):
            return value.node
        seats = [
            (truth, self.whole(one.seat))
            for truth, one in self.options(value)
            if isinstance(one, Thing)
        ]
        return self.code(self.first_of(seats))

    def same(self, a: Value, b: Value) -> Node:
        for one, other in ((a, b), (b, a)):
            if isinstance(one, Text) and isinstance(other, Text):
                name = self.spelling(other)
                if name is not None and not one.node.is_constant:
                    self.compared.setdefault(one.node, {})[name] = None
        return self.code(a).equals(self.code(b))

    def rank(self, value: Value) -> Node:
        """What puts numbers or texts in order."""
        if isinstance(value, Text):
            if value.node.high >= len(self.texts):
                raise InputError("a text keyword has no order; compare it with `==`")
            return value.node.look_up([*map(sorted(self.texts).index, self.texts)])
        return self.code(value)
