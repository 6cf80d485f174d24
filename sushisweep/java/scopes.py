"""Where Java declares each variable of a function.

A Python variable belongs to its whole function, and a Java variable to a block. Each is declared in
the innermost block that holds all its uses. If Java cannot prove that it is assigned before it is
read (definite assignment), it is declared in the outermost block, with a first value.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sushisweep.heuristics.language.ir import (
    Expr,
    Statement,
    expressions_in,
    falls_through,
    is_global,
)
from sushisweep.heuristics.language.types import Type


class Variable(NamedTuple):
    """Two assignments to a name are to different variables, unless some read may see either."""

    name: str
    type: Type

    @property
    def is_constant(self) -> bool:
        """Whether it is assigned at the top level of the file."""
        return is_global(self.name)


class Declaration(NamedTuple):
    variable: Variable
    needs_value: bool


def variable_of(expr: Expr) -> Variable:
    return Variable(expr.detail, expr.type.root)


def variables_in(expressions: Iterable[Expr]) -> list[Variable]:
    """Each once, in their order."""
    return list(dict.fromkeys(variable_of(expr) for expr in expressions if expr.op == "variable"))


class Scopes:
    def __init__(self, body: list[Statement], already_declared: Collection[Variable]) -> None:
        self.declaring: set[Statement] = set()  # assignments and loops that declare their target
        self.before: dict[Statement, list[Declaration]] = defaultdict(list)
        self._mentions: dict[Statement, set[Variable]] = {}
        for variable in variables_in(expressions_in(body)):
            if variable not in already_declared and not self._declare_in(body, variable):
                self.before[self._users(body, variable)[0]].append(Declaration(variable, True))

    def _users(self, block: list[Statement], variable: Variable) -> list[Statement]:
        for statement in block:
            if statement not in self._mentions:
                self._mentions[statement] = set(variables_in(expressions_in([statement])))
        return [statement for statement in block if variable in self._mentions[statement]]

    def _declare_in(self, block: list[Statement], variable: Variable) -> bool:
        """In this block or a deeper one. Fails if it may be read before it is assigned."""
        first, *others = self._users(block, variable)
        if _reads(first, variable):
            return False
        is_target = first.target is not None and variable_of(first.target) == variable
        if is_target and (first.op == "assign" or not others):
            self.declaring.add(first)
            return True
        branches = [side for side in (first.body, first.otherwise) if self._users(side, variable)]
        if not others and len(branches) == 1:
            return self._declare_in(branches[0], variable)
        if self._always_assigns([first], variable):
            self.before[first].append(Declaration(variable, False))
            return True
        return False

    def _always_assigns(self, block: list[Statement], variable: Variable) -> bool:
        """On every way to the block's end, and before any read."""
        users = self._users(block, variable)
        if not users:
            return not falls_through(block)
        first = users[0]
        if _reads(first, variable):
            return False
        if first.op == "if":
            branches = first.body, first.otherwise
            return all(self._always_assigns(branch, variable) for branch in branches)
        return first.op == "assign"


def _reads(statement: Statement, variable: Variable) -> bool:
    return variable in variables_in(statement.value.walk())
