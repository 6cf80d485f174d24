"""What simplifying needs everywhere: a place for statements, names in scope, and new variables."""

import ast
import itertools
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sushisweep.errors import InputError
from sushisweep.heuristics.language.form import (
    Expr,
    Function,
    Statement,
    constant,
    falls_through,
    variable,
)
from sushisweep.heuristics.language.mistakes import Mistakes


@dataclass
class Definition:
    """A function as its callers see it. One inside another gets what it reads as more arguments."""

    function: Function
    written: ast.arguments
    defaults: dict[str, Expr] = field(default_factory=dict)
    captured: list[str] = field(default_factory=list)


_PLAIN = ("constant", "field", "sequence")
Meaning = str | Definition  # a variable's name, or with `@` in front a module or a built-in


class Writer:
    def __init__(self, names: dict[str, Meaning], has_effects: bool, has_lines: bool) -> None:
        """With effects, an expression may change a list or draw a number, so order matters."""
        self.names, self.has_effects, self._has_lines = ChainMap(names), has_effects, has_lines
        self.mistakes, self.line = Mistakes(), 0
        self.statements: list[Statement] = []
        self.temporaries: set[str] = set()
        self.changing: set[str] = set()  # the variables that the latest loop assigns
        self._numbers = itertools.count(1)

    def value(self, node: ast.expr) -> Expr:
        raise NotImplementedError

    def test(self, node: ast.expr) -> Expr:
        raise NotImplementedError

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        outer, self.line = self.line, getattr(node, "lineno", self.line) * self._has_lines
        with self.mistakes.noted(self.line):
            yield
        self.line = outer

    @contextmanager
    def apart(self) -> Iterator[list[Statement]]:
        """Collects the statements that are written meanwhile."""
        outer, self.statements = self.statements, []
        try:
            yield self.statements
        finally:
            self.statements = outer

    @contextmanager
    def scope(self, names: Iterable[str]) -> Iterator[None]:
        self.names = self.names.new_child({name: self.unique(name) for name in names})
        try:
            yield
        finally:
            self.names = self.names.parents

    def write(self, op: str, value: Expr | None = None, target: Expr | None = None) -> Statement:
        """What follows a `return` or the like is left out, as Java would refuse it."""
        statement = Statement(op, self.line, value or constant(None), target)
        if falls_through(self.statements):
            self.statements.append(statement)
        return statement

    @contextmanager
    def inside(self, op: str, value: Expr, target: Expr | None = None) -> Iterator[Statement]:
        """Writes an `if` or a `for`, and then its body."""
        statement = self.write(op, value, target)
        with self.apart() as statement.body:
            yield statement

    def unique(self, name: str) -> str:
        return f"{name}#{next(self._numbers)}"

    def temporary(self, name: str, value: Expr | None = None) -> Expr:
        made = variable(self.unique(name))
        self.temporaries.add(made.detail)
        if value:
            self.write("assign", value, made)
        return made

    def held(self, value: Expr, name: str = "value") -> Expr:
        """For a value that is used twice."""
        is_plain = all(
            part.op in _PLAIN or (part.op == "variable" and part.detail not in self.changing)
            for part in value.walk()
        )
        return value if is_plain else self.temporary(name, value)

    def values(self, nodes: Iterable[ast.expr]) -> list[Expr]:
        """In Python's order: statements that a later one needs must not overtake an earlier one."""
        found: list[Expr] = []
        for node in nodes:
            with self.apart() as needed:
                latest = self.value(node)
            if needed and self.has_effects:
                found = [self.held(one) for one in found]
            self.statements += needed
            found.append(latest)
        return found

    def choose(self, test: Expr, yes: Callable[[], Expr], no: Callable[[], Expr]) -> Expr:
        """`yes() if test else no()`, which becomes a statement if either side needs any."""
        with self.apart() as body:
            first = yes()
        with self.apart() as otherwise:
            second = no()
        if not body and not otherwise:
            return Expr("choose", (test, first, second))
        result, branch = self.temporary("result"), self.write("if", test)
        branch.body = [*body, Statement("assign", self.line, first, result)]
        branch.otherwise = [*otherwise, Statement("assign", self.line, second, result)]
        return result

    def call(self, name: str, *arguments: Expr) -> Expr:
        """Of the prelude."""
        return Expr("prelude", arguments, name)

    def assign(self, target: ast.expr, value: Expr) -> None:
        match target:
            case ast.Name(id=name) if isinstance(known := self.names[name], str):
                self.write("assign", value, variable(known))
            case ast.Subscript(slice=ast.Slice()) | ast.Starred():
                raise InputError("assign one name or one item at a time")
            case ast.Subscript():
                value = self.held(value) if self.has_effects else value
                self.write("do", Expr("store", (*self.values([target.value, target.slice]), value)))
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                self._unpack(parts, value)
            case _:
                raise InputError("only a variable, or an item of a list, can be assigned")

    def _unpack(self, targets: list[ast.expr], value: Expr) -> None:
        if value.op != "list" or value.detail != "tuple":
            whole = self.temporary("parts", Expr("unpack", (value,), len(targets)))
            parts = [Expr("index", (whole, constant(at))) for at in range(len(targets))]
        elif len(value.args) != len(targets):
            raise InputError(f"{len(value.args)} values do not fit {len(targets)} names")
        else:
            parts = list(value.args)
            changed = [
                self.names.get(one.id) if isinstance(one, ast.Name) else 0 for one in targets
            ]
            reads = (one.detail for part in parts for one in part.walk() if one.op == "variable")
            if 0 in changed or any(name in changed for name in reads):
                parts = [self.temporary("value", part) for part in parts]
        for target, part in zip(targets, parts, strict=True):
            self.assign(target, part)


def assigned_names(nodes: Iterable[ast.AST]) -> list[str]:
    """Those of one scope."""
    names = []
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif not isinstance(node, ast.comprehension | ast.FunctionDef | ast.Lambda):
            names += assigned_names(ast.iter_child_nodes(node))
    return names
