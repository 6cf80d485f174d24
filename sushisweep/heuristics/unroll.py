"""Unrolling a heuristic's statements and functions into one graph, for a number of players."""

import ast
from dataclasses import dataclass, field

from sushisweep.errors import InputError
from sushisweep.heuristics.expressions import Expressions, Variables
from sushisweep.heuristics.graph import Node, Number
from sushisweep.heuristics.syntax import Module, arguments_of, defaults_of
from sushisweep.heuristics.values import Thing, Value

LARGEST_RESULT = 1e12  # sums of them must stay far from the search's own sentinels


@dataclass
class _Exit:
    """The games that left a block by one way, and their variables."""

    live: Number
    variables: Variables


@dataclass
class _Frame:
    is_outermost: bool
    returns: list[tuple[Number, Value]] = field(default_factory=list)
    breaks: list[list[_Exit]] = field(default_factory=list)  # for each loop under way
    continues: list[list[_Exit]] = field(default_factory=list)


class Unroller(Expressions):
    def __init__(self, module: Module, players: int) -> None:
        super().__init__(module, players)
        self._frames: list[_Frame] = []
        self.variables = self.constants
        self._run(list(module.constants))
        self.variables = {}

    def default(self, node: ast.expr) -> Value:
        outer, self.variables = self.variables, {}
        value, self.variables = self.value(node), outer
        return value

    def call(
        self, function: ast.FunctionDef, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        names = [argument.arg for argument in arguments_of(function)]
        given = dict(zip(names, arguments, strict=False))
        defaults = {name: self.default(node) for name, node in defaults_of(function).items()}
        values = defaults | given | named
        if len(arguments) > len(names) or given.keys() & named or values.keys() != set(names):
            raise InputError(f"this call does not fit `{function.name}({', '.join(names)})`")
        outer = self.variables, self.live
        self.variables = {name: (True, value) for name, value in values.items()}
        self._frames.append(frame := _Frame(not self._frames))
        self._run(function.body)
        with self.at(function.body[-1]):
            self.check(True, f"`{function.name}` ends without a value; add a `return`")
            self._frames.pop()
            self.variables, self.live = outer
            return self.v.first_of(frame.returns)

    def _run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if self.live:
                with self.at(statement):
                    self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                value = self.value(node.value)
                for target in node.targets:
                    self.assign(target, value)
            case ast.AnnAssign(value=ast.expr() as given):
                self.assign(node.target, self.value(given))
            case ast.AugAssign():
                before = self.value(node.target)
                self.assign(node.target, self.arithmetic(node.op, before, self.value(node.value)))
            case ast.Return():
                self._return(node)
            case ast.If():
                self._branch(self.v.is_true(self.value(node.test)), node.body, node.orelse)
            case ast.For():
                self._loop(node)
            case ast.Break() | ast.Continue():
                frame = self._frames[-1]
                if not frame.breaks:
                    raise InputError("this works only inside a `for` loop")
                exits = frame.breaks if isinstance(node, ast.Break) else frame.continues
                exits[-1].append(self._leave())
            case ast.Expr(value=value) if not isinstance(value, ast.Constant):
                self.value(value)
                raise InputError("this value is not used; assign it or return it")

    def _return(self, node: ast.Return) -> None:
        if node.value is None:
            raise InputError("`return` needs a value; write `return 0`")
        v, frame, value = self.v, self._frames[-1], self.value(node.value)
        if frame.is_outermost:
            is_usable = v.at_most(v.absolute(v.number(value)), LARGEST_RESULT)
            self.check(
                v.opposite(is_usable), f"the result is not finite, or is beyond {LARGEST_RESULT:g}"
            )
        frame.returns.append((self._leave().live, value))

    def _leave(self) -> _Exit:
        left, self.live = _Exit(self.live, dict(self.variables)), False
        return left

    def _branch(self, truth: Number, yes: list[ast.stmt], no: list[ast.stmt]) -> None:
        if not isinstance(truth, Node):
            self._run(yes if truth else no)
            return
        before, sides, is_whole = self._leave(), [], True
        for holds, statements in ((truth, yes), (self.v.opposite(truth), no)):
            self.live = entered = self.v.both(before.live, holds)
            self.variables = dict(before.variables)
            with self.half_the_time():
                self._run(statements)
            is_whole &= self.live is entered
            sides.append(self._leave())
        self._join(sides[0], sides[1], truth)
        self.live = before.live if is_whole else self.live

    def _join(self, first: _Exit, second: _Exit, is_first: Number) -> None:
        v = self.v
        self.live = v.either(first.live, second.live)
        if not first.live or not second.live:
            self.variables = (first if first.live else second).variables
            return
        self.variables = {}
        for name in first.variables | second.variables:
            one, other = first.variables.get(name), second.variables.get(name)
            assigned = v.select(is_first, one[0] if one else 0, other[0] if other else 0)
            values = [side[1] for side in (one, other) if side]
            try:
                self.variables[name] = assigned, v.merge(is_first, values[0], values[-1])
            except InputError:  # a reused name is no mistake unless it is read like this
                self.variables[name] = assigned, Thing("mix of two kinds of value")

    def _loop(self, node: ast.For) -> None:
        frame, entered, returns = self._frames[-1], self.live, len(self._frames[-1].returns)
        frame.breaks.append([])
        for there, item in self.v.items(self.value(node.iter)):
            skipping = _Exit(self.v.both(self.live, self.v.opposite(there)), dict(self.variables))
            before, exits = self.live, len(frame.breaks[-1]) + len(frame.returns)
            frame.continues.append([skipping])
            self.live = self.v.both(self.live, there)
            self.assign(node.target, item)
            self._run(node.body)
            self._gather(frame.continues.pop())
            if exits == len(frame.breaks[-1]) + len(frame.returns):
                self.live = before
        self._gather(frame.breaks.pop())
        self.live = entered if returns == len(frame.returns) else self.live

    def _gather(self, exits: list[_Exit]) -> None:
        for earlier in exits:
            self._join(earlier, self._leave(), earlier.live)
