"""The form in which both back ends get a file: a few statements, and expressions without loops."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sushisweep.heuristics.language.kinds import Type


@dataclass(eq=False, slots=True)
class Expr:
    """`op` is an operator such as "+", a function such as "sqrt", or one of these:

    constant, variable, keyword, field, call: `detail` has the value, name or function
    list: its items, and in `detail` its kind;  dict: its keys and values in turn
    copy: a new list of the kind in `detail`;  index, has, store, append: of a container
    choose: a test and two values;  format: a value to print, with its format in `detail`
    """

    op: str
    args: tuple["Expr", ...] = ()
    detail: Any = None
    line: int = 0  # none in the prelude, whose faults are its caller's
    type: Type = field(default_factory=Type)
    site: object = None  # the same whenever the file is typed

    def walk(self) -> Iterator["Expr"]:
        yield self
        for part in self.args:
            yield from part.walk()


class View(NamedTuple):
    """Python computes the items of a view or generator as they are read. The IR does so at once.

    The two agree if nothing that the items depend on changes in between. This tells the symbolic
    executor what to watch. Other back ends can ignore it.
    """

    items: Expr  # the variable whose list receives them
    late_bound: tuple[str, ...]  # the variables that Python would read with each item


@dataclass(eq=False, slots=True)
class Statement:
    op: str  # assign, do, if, for, return, break, continue, raise or print
    line: int
    value: Expr  # of `if` its test, and of `for` its items
    target: Expr | None = None
    body: list["Statement"] = field(default_factory=list)
    otherwise: list["Statement"] = field(default_factory=list)
    view: "View | None" = None  # of a `for` that computes the items of a view or generator
    zipped: tuple[Expr, ...] = ()  # of a `for` that stands for zip(): the variables with its lists

    def walk(self) -> Iterator["Statement"]:
        yield self
        for inner in (*self.body, *self.otherwise):
            yield from inner.walk()


@dataclass(eq=False)
class Function:
    """Each call gets a typed copy of its own."""

    name: str
    parameters: list[Expr]
    body: list[Statement] = field(default_factory=list)
    result: Type = field(default_factory=Type)
    line: int = 0
    docstring: str = ""


def constant(value: object) -> Expr:
    return Expr("constant", detail=value)


def variable(name: str) -> Expr:
    """A constant of the file starts with `.`, and `#` and a number keep equal names apart."""
    return Expr("variable", detail=name)


def written_name(name: str) -> str:
    return name.lstrip(".").partition("#")[0]


def expressions_in(statements: Iterable[Statement]) -> Iterator[Expr]:
    for outer in statements:
        for statement in outer.walk():
            yield from statement.value.walk()
            yield from filter(None, [statement.target])


def falls_through(statements: list[Statement]) -> bool:
    """Whether control can reach their end."""
    if not statements:
        return True
    last = statements[-1]
    if last.op == "if":
        return falls_through(last.body) or falls_through(last.otherwise)
    return last.op not in ("return", "break", "continue", "raise")
