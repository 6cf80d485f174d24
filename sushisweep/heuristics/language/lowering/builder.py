"""The IR builder: it holds the block that statements go into, and the names that are in scope."""

import ast
import itertools
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import (
    Expr,
    Function,
    Statement,
    StatementOp,
    constant,
    expressions_in,
    falls_through,
    variable,
)
from sushisweep.heuristics.language.lowering.library import (
    BUILT_INS,
    METHODS,
    MODULES,
    MUTATING_WITH_RESULT,
)
from sushisweep.heuristics.language.mistakes import Mistakes


@dataclass
class Definition:
    """A function of the file, as its callers see it.

    A nested function is lambda-lifted: the variables that it captures become extra parameters.
    """

    function: Function
    signature: ast.arguments
    defaults: dict[str, Expr] = field(default_factory=dict)
    captured: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LibraryName:
    name: str  # such as "max", "math" or "math.exp"


Binding = str | Definition | LibraryName  # a str is the unique name of a variable


class Builder(ABC):
    def __init__(
        self, has_side_effects: bool, is_prelude: bool = False, own_fields: tuple[str, ...] = ()
    ) -> None:
        self.has_side_effects = has_side_effects
        self._own_fields = own_fields
        self.names: ChainMap[str, Binding] = ChainMap(
            {name: LibraryName(name) for name in BUILT_INS}
        )
        self.mistakes = Mistakes()
        self.line = 0
        self.block: list[Statement] = []
        self.assigned_in_loop: set[str] = set()  # by the latest `for` statement
        self._is_prelude = is_prelude
        self._temporaries: set[str] = set()
        self._serial_numbers = itertools.count(1)

    @abstractmethod
    def value(self, node: ast.expr) -> Expr:
        """Lowers an expression. Any statements that it needs go into the current block."""

    @abstractmethod
    def condition(self, node: ast.expr) -> Expr:
        """The same for an expression of which only the truth matters."""

    # Statements

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        """Gives the node's line to what is emitted inside, and records any mistake there."""
        outer_line = self.line
        if not self._is_prelude:
            self.line = getattr(node, "lineno", outer_line)
        with self.mistakes.caught(self.line):
            yield
        self.line = outer_line

    def emit(
        self, op: StatementOp, value: Expr | None = None, target: Expr | None = None
    ) -> Statement:
        """Unreachable statements are dropped, because Java would refuse them."""
        statement = Statement(op, self.line, value or constant(None), target)
        if falls_through(self.block):
            self.block.append(statement)
        return statement

    @contextmanager
    def new_block(self) -> Iterator[list[Statement]]:
        """Collects the statements that are emitted inside."""
        outer_block = self.block
        self.block = []
        try:
            yield self.block
        finally:
            self.block = outer_block

    @contextmanager
    def emit_if(self, test: Expr) -> Iterator[Statement]:
        """What is emitted inside becomes its body."""
        statement = self.emit("if", test)
        with self.new_block() as statement.body:
            yield statement

    @contextmanager
    def emit_for(self, target: Expr, items: Expr) -> Iterator[Statement]:
        """What is emitted inside becomes its body."""
        statement = self.emit("for", items, target)
        with self.new_block() as statement.body:
            yield statement

    # Names

    def unique_name(self, name: str) -> str:
        return f"{name}#{next(self._serial_numbers)}"

    @contextmanager
    def scope(self, local_names: Iterable[str]) -> Iterator[None]:
        self.names = self.names.new_child({name: self.unique_name(name) for name in local_names})
        try:
            yield
        finally:
            self.names = self.names.parents

    def library_name(self, node: ast.expr) -> str:
        """Such as "max" or "math.exp", if the node names a part of the library. Otherwise ""."""
        match node:
            case ast.Name(name) if isinstance(binding := self.names.get(name), LibraryName):
                return binding.name
            case ast.Attribute(ast.Name() as owner, member) if self.library_name(owner) in MODULES:
                return f"{self.library_name(owner)}.{member}"
            case ast.Attribute(ast.Name() as owner, "fromkeys") if (
                self.library_name(owner) == "dict"
            ):
                return "dict.fromkeys"
        return ""

    def library_callee(self, node: ast.expr) -> str:
        """The name of the library function or method that the node calls. Otherwise ""."""
        if not isinstance(node, ast.Call):
            return ""
        if name := self.library_name(node.func):
            return name
        if isinstance(node.func, ast.Attribute) and node.func.attr in METHODS:
            return node.func.attr
        return ""

    # Temporaries

    def temporary(self, name: str, value: Expr | None = None) -> Expr:
        """A new variable. `name` shows in exported Java."""
        temporary = variable(self.unique_name(name))
        self._temporaries.add(temporary.detail)
        if value:
            self.emit("assign", value, temporary)
        return temporary

    def evaluated_once(self, value: Expr, name: str = "value") -> Expr:
        """An expression for this value that can be used twice, or later, with the same result."""
        return value if all(map(self._is_steady, value.walk())) else self.temporary(name, value)

    def _is_steady(self, part: Expr) -> bool:
        if part.op == "variable":
            return part.detail not in self.assigned_in_loop
        if part.op == "field":
            return part.detail not in self._own_fields
        return part.op in ("constant", "null")

    def evaluated_now(self, value: Expr) -> Expr:
        """For a value that Python computes before something that the IR would compute first."""
        return self.evaluated_once(value) if self.has_side_effects else value

    def node_for(self, value: Expr, name: str) -> ast.Name:
        """A syntax node that lowers to this value, which is computed now."""
        if value.op != "variable":
            stored = variable(self.unique_name(name))
            self.emit("assign", value, stored)
            value = stored
        alias = self.unique_name(name)
        self.names[alias] = value.detail
        return ast.Name(alias, ast.Load())

    def coalesce(self, temporary: Expr, target: ast.expr, since: int | None = None) -> bool:
        """Renames a temporary to the variable that it is about to be assigned to, if that is safe.

        This saves the assignment, and exported Java keeps the user's name. `since` is the index of
        the first statement that computes the temporary; without it, that is a loop's variable.
        """
        if not isinstance(target, ast.Name) or temporary.op != "variable":
            return False
        name = self.names[target.id]
        if temporary.detail not in self._temporaries or not isinstance(name, str):
            return False
        if since is not None:
            used = [part for part in expressions_in(self.block[since:]) if part.op == "variable"]
            if temporary not in used or any(part.detail == name for part in used):
                return False
        temporary.detail = name  # every use of a temporary shares this one object
        return True

    # Expressions

    def values(self, nodes: Iterable[ast.expr], before: Iterable[Expr] = ()) -> list[Expr]:
        """Lowers operands from left to right, after those in `before`, and returns them all."""
        operands = list(before)
        for node in nodes:
            with self.new_block() as statements:
                operand = self.value(node)
            if statements:  # they must not overtake the earlier operands
                operands = [self.evaluated_now(earlier) for earlier in operands]
            self.block += statements
            operands.append(operand)
        return operands

    def in_written_order(self, nodes: list[ast.expr]) -> list[ast.expr]:
        """For the arguments of a built-in function whose lowering takes them in another order."""
        if not self.has_side_effects or all(isinstance(node, ast.Constant) for node in nodes[1:]):
            return nodes
        if not any(self._may_have_effect(part) for node in nodes for part in ast.walk(node)):
            return nodes
        return [self.node_for(self.value(node), "value") for node in nodes]

    def _may_have_effect(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute):
            return node.attr in MUTATING_WITH_RESULT
        return isinstance(node, ast.Name) and isinstance(self.names.get(node.id), Definition)

    def conditional(
        self, test: Expr, lower_then: Callable[[], Expr], lower_else: Callable[[], Expr]
    ) -> Expr:
        """`then if test else other`. It becomes an `if` statement if a side needs statements."""
        with self.new_block() as then_block:
            then_value = lower_then()
        with self.new_block() as else_block:
            else_value = lower_else()
        if not then_block and not else_block:
            return Expr("conditional", (test, then_value, else_value))
        result = self.temporary("result")
        branch = self.emit("if", test)
        branch.body = [*then_block, Statement("assign", self.line, then_value, result)]
        branch.otherwise = [*else_block, Statement("assign", self.line, else_value, result)]
        return result

    # Assignment

    def assign(self, target: ast.expr, value: Expr) -> None:
        match target:
            case ast.Name(name) if isinstance(binding := self.names[name], str):
                self.emit("assign", value, variable(binding))
            case ast.Subscript(slice=ast.Slice()) | ast.Starred():
                raise InputError("assign to one name or one item at a time")
            case ast.Subscript():
                check_can_change(target.value)
                value = self.evaluated_now(value)
                container, key = self.values([target.value, target.slice])
                self.emit("do", Expr("store", (container, key, value)))
            case ast.Attribute():
                value = self.evaluated_now(value)
                self.emit("do", Expr("set_field", (self.value(target.value), value), target.attr))
            case ast.Tuple(targets) | ast.List(targets):
                for part, part_value in zip(targets, self._unpack(targets, value), strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, part_value)
            case _:
                raise InputError("only a variable or an item of a container can be assigned to")

    def _unpack(self, targets: list[ast.expr], value: Expr) -> list[Expr]:
        if has_star(targets):
            return self._unpack_with_star(targets, value)
        if value.op != "list" or value.detail != "tuple":
            parts = self.temporary("parts", Expr("unpack", (value,), len(targets)))
            return [Expr("index", (parts, constant(index))) for index in range(len(targets))]
        if len(value.args) != len(targets):
            raise InputError(f"{len(value.args)} values do not fit {len(targets)} names")
        if self.are_independent(targets, value):
            return list(value.args)
        return [self.temporary("value", part) for part in value.args]  # as in `a, b = b, a`

    def _unpack_with_star(self, targets: list[ast.expr], value: Expr) -> list[Expr]:
        stars = [place for place, part in enumerate(targets) if isinstance(part, ast.Starred)]
        if len(stars) > 1:
            raise InputError("an assignment can have only one `*`")
        before, after = stars[0], len(targets) - 1 - stars[0]
        parts = self.temporary("parts", Expr("copy", (Expr("indexable", (value,), True),), "list"))
        length = Expr("len", (parts,))
        with self.emit_if(Expr("<", (length, constant(before + after)))):
            self.emit("raise", constant(f"the values are too few for {before + after} names"))
        rest = call_prelude("part", parts, constant(before), Expr("-", (length, constant(after))))
        return [
            *(Expr("index", (parts, constant(index))) for index in range(before)),
            rest,
            *(Expr("index", (parts, constant(index))) for index in range(-after, 0)),
        ]

    def are_independent(self, targets: list[ast.expr], value: Expr) -> bool:
        """Whether all the targets are variables that the value does not read."""
        read = [part.detail for part in value.walk() if part.op == "variable"]
        return all(
            isinstance(target, ast.Name) and self.names.get(target.id) not in read
            for target in targets
        )


def call_prelude(name: str, *arguments: Expr) -> Expr:
    return Expr("prelude", arguments, name)


def has_star(nodes: Iterable[ast.expr]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


def check_can_change(container: ast.expr) -> None:
    if isinstance(container, ast.Attribute) and container.attr == "cards":
        raise InputError(
            "`cards` gives a new list each time, so this change would be lost; "
            "write `cards = me.cards` first"
        )


def assigned_names(nodes: Iterable[ast.AST]) -> list[str]:
    """The variables that these nodes assign in their own scope."""
    names = []
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif not isinstance(node, ast.comprehension | ast.FunctionDef | ast.Lambda):
            names += assigned_names(ast.iter_child_nodes(node))
    return names
