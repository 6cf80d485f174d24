"""Splitting code that is too long for one Java method, whose bytecode is limited to 64 KB.

This is outlining, the reverse of inlining. A piece of a long expression becomes a function of the
variables that it reads. A run of statements becomes a part: a method without parameters, in a class
that holds all the variables as fields. A part cannot return from its caller or leave its loop, so
it notes the jump in a field, and the caller makes it.

Sizes count the nodes of the IR. A node takes 30 bytes at most, and usually about 5.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from sushisweep.heuristics.language.ir import (
    Expr,
    Function,
    Statement,
    StatementOp,
    constant,
    expressions_in,
    falls_through,
    statements_in,
)
from sushisweep.heuristics.language.types import Type
from sushisweep.java.scopes import variables_in

LARGEST_BLOCK = 1_500
_LARGEST_EXPRESSION = 500
_MOST_VARIABLES = 100  # that a piece of an expression is passed
_JUMPS = {"return": 1, "break": 2, "continue": 3}

Item = TypeVar("Item")


class Piece(Function):
    """It returns a piece of a long expression, and cannot be made shorter."""


class Chunk(Expr):
    """A run of a long list's items. `detail` is the place of the first."""


class Join(Expr):
    """A long list or dictionary, whose operands are its chunks."""


class Part(Function):
    """The name of a run of statements. `Parts.bodies` has them."""


def size_of(block: Iterable[Statement]) -> int:
    return sum(2 + _expression_size(statement.value) for statement in statements_in(block))


def _expression_size(expr: Expr) -> int:
    return sum(1 for _ in expr.walk())


def _runs(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    run: list[Item] = []
    total = 0
    for item in items:
        if run and total + size(item) > limit:
            yield run
            run = []
            total = 0
        run.append(item)
        total += size(item)
    yield run


# Expressions


def with_short_expressions(statements: list[Statement]) -> list[Statement]:
    return [
        replace(
            statement,
            value=_shortened(statement.value),
            body=with_short_expressions(statement.body),
            otherwise=with_short_expressions(statement.otherwise),
        )
        for statement in statements
    ]


def _shortened(expr: Expr) -> Expr:
    if _expression_size(expr) <= _LARGEST_EXPRESSION:
        return expr
    expr = replace(expr, args=tuple(map(_shortened, expr.args)))
    if _expression_size(expr) <= _LARGEST_EXPRESSION:
        return expr
    if expr.op in ("list", "dict", "max", "min"):
        return _in_chunks(expr)
    return replace(expr, args=tuple(map(_outlined, expr.args)))


def _in_chunks(expr: Expr) -> Expr:
    width = 2 if expr.op == "dict" else 1
    entries = [expr.args[start : start + width] for start in range(0, len(expr.args), width)]

    def entry_size(entry: tuple[Expr, ...]) -> int:
        """A variable counts for more, so that a chunk does not read too many."""
        weight = _LARGEST_EXPRESSION // _MOST_VARIABLES
        nodes = (node for part in entry for node in part.walk())
        return sum(weight if node.op == "variable" else 1 for node in nodes)

    chunks = []
    first_place = 0
    for run in _runs(entries, entry_size, _LARGEST_EXPRESSION):
        chunk = replace(expr, args=tuple(part for entry in run for part in entry))
        if expr.op == "list":
            chunk = Chunk("list", chunk.args, first_place, type=expr.type)
        chunks.append(_outlined(chunk))
        first_place += len(run)
    if expr.op in ("max", "min"):
        return replace(expr, args=tuple(chunks))
    return Join(expr.op, tuple(chunks), type=expr.type)


def _outlined(expr: Expr) -> Expr:
    """A call of a new function that returns it, if that is shorter."""
    read = [variable for variable in variables_in(expr.walk()) if not variable.is_constant]
    is_shorter = len(read) <= _MOST_VARIABLES and len(read) + 10 < _expression_size(expr)
    if not is_shorter or expr.op == "keys":  # which Java gives as a Set, and not as a List
        return expr
    parameters = [Expr("variable", (), name, type=type) for name, type in read]
    function = Piece("piece", parameters, [Statement("return", 0, expr)], expr.type)
    return Expr("call", tuple(parameters), function, type=expr.type)


# Statements


class Parts:
    """Splits one function's statements. A `$` keeps its names apart from any in Python."""

    def __init__(self, result: Type | None) -> None:
        """`result` is None for statements that return no value."""
        self.bodies: dict[str, list[Statement]] = {}
        self._jump = Expr("variable", (), "jump$", type=Type("int"))
        self._result = Expr("variable", (), "result$", type=result) if result else None

    def split(self, block: list[Statement]) -> list[Statement]:
        block = [self._shortened(statement) for statement in block]
        while size_of(block) > LARGEST_BLOCK:
            runs = _runs(block, lambda statement: size_of([statement]), LARGEST_BLOCK)
            block = [statement for run in runs for statement in self._outlined(run)]
        return block

    def expressions(self) -> Iterator[Expr]:
        for body in self.bodies.values():
            yield from expressions_in(body)

    def _shortened(self, statement: Statement) -> Statement:
        body = self.split(statement.body)
        otherwise = self.split(statement.otherwise)
        statement = replace(statement, body=body, otherwise=otherwise)
        if size_of([statement]) <= LARGEST_BLOCK:
            return statement
        return replace(statement, body=self._outlined(body), otherwise=self._outlined(otherwise))

    def _outlined(self, run: list[Statement]) -> list[Statement]:
        """A call of a new part, and then the jump that it may have noted."""
        if not run:
            return run
        name = f"part${len(self.bodies) + 1}"
        jumps: dict[StatementOp, None] = {}
        self.bodies[name] = self._noting_jumps(run, jumps, is_in_loop=False)
        part = Part(name, [], result=Type("none"))
        statements = [Statement("do", 0, Expr("call", (), part, type=part.result))]
        for jump in jumps:
            value = self._result if jump == "return" and self._result else constant(None)
            make_jump = [self._note(0), Statement(jump, 0, value)]
            is_noted = Expr("==", (self._jump, _integer(_JUMPS[jump])), type=Type("bool"))
            statements.append(Statement("if", 0, is_noted, body=make_jump))
        if not falls_through(run):
            statements.append(Statement("raise", 0, constant("this line is never reached")))
        return statements

    def _noting_jumps(
        self, block: list[Statement], jumps: dict[StatementOp, None], is_in_loop: bool
    ) -> list[Statement]:
        """Adds to `jumps` those that leave the part."""
        statements = []
        for statement in block:
            if statement.op == "return" or (statement.op in _JUMPS and not is_in_loop):
                jumps[statement.op] = None
                if statement.op == "return" and self._result:
                    statements.append(replace(statement, op="assign", target=self._result))
                statements.append(self._note(_JUMPS[statement.op]))
                statements.append(Statement("return", 0, constant(None)))
            else:
                body = self._noting_jumps(
                    statement.body, jumps, is_in_loop or statement.op == "for"
                )
                otherwise = self._noting_jumps(statement.otherwise, jumps, is_in_loop)
                statements.append(replace(statement, body=body, otherwise=otherwise))
        return statements

    def _note(self, jump: int) -> Statement:
        return Statement("assign", 0, _integer(jump), self._jump)


def _integer(value: int) -> Expr:
    return Expr("constant", (), value, type=Type("int"))
