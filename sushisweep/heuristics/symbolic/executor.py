"""Symbolic execution of a typed program: its statements, branches, loops and calls.

At a branch, both sides run, each under its own path condition and with its own copy of the
variables. Where they join, each variable that differs becomes a `select` of its two values, like
a phi node in SSA form. `break`, `continue` and `return` set their path aside until the point where
it joins the others.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import (
    DRAWS,
    Expr,
    Function,
    Program,
    Statement,
    is_global,
    written_message,
    written_name,
)
from sushisweep.heuristics.language.types import Type
from sushisweep.heuristics.symbolic.containers import Item
from sushisweep.heuristics.symbolic.cost import BRANCH_CHANCE, ITERATION_CHANCE, Cost
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.operations import Operations
from sushisweep.heuristics.symbolic.state import Unreachable
from sushisweep.heuristics.symbolic.values import (
    Container,
    Nullable,
    Number,
    Path,
    Text,
    Value,
    containers_in,
    now,
)
from sushisweep.io import limits


class _Variable(NamedTuple):
    is_assigned: Node
    value: Value


_Variables = dict[str, _Variable]


class _Snapshot(NamedTuple):
    """A path that waits to be joined with others."""

    path: Path
    variables: _Variables


@dataclass
class _Frame:
    """One call of a function, or the top level."""

    variables: _Variables | None  # None while no game reaches the current statement
    returns: list[tuple[Path, Value]] = field(default_factory=list)
    breaks: list[_Snapshot] = field(default_factory=list)  # from the innermost loop
    continues: list[_Snapshot] = field(default_factory=list)


class Executor:
    """It raises InputError for a mistake that every game would meet. `line` then says where."""

    def __init__(
        self,
        program: Program,
        operations: Operations,
        keywords: Mapping[str, Value],
        printer: Callable[[str], object] | None = None,
    ) -> None:
        """A printer can be given only if every input is a constant."""
        self.line = 1
        self.return_line = 1  # of the latest `return`
        self.cost = Cost()
        self._program = program
        self._operations = operations
        self._state = operations.state
        self._graph = operations.state.graph
        self._containers = operations.containers
        self._views = operations.containers.views
        self._keywords = keywords
        self._printer = printer
        self._top_level = self._frame = _Frame({})
        self._arguments: Mapping[str, Value] | None = None  # None at the top level
        self._steps = 0
        self._first_node = self._graph.size

    def run_top_level(self) -> None:
        """Computes the file's constants. No function can change them afterwards."""
        self._run(self._program.constants)
        pending = [variable.value for variable in (self._top_level.variables or {}).values()]
        while pending:
            for container in containers_in(pending.pop()):
                if not container.is_frozen:
                    container.is_frozen = True
                    pending += [entry.value for entry in container.entries]

    def call_entry(self, name: str, cost: Cost, **arguments: Value) -> Value:
        """Calls one of the search functions, and adds its work to `cost`."""
        self.cost = cost
        self._arguments = arguments
        self._steps = 0
        self._first_node = self._graph.size
        return self._evaluate(self._program.entries[name])

    # Expressions

    def _count_step(self) -> None:
        self._steps += 1
        self.cost.count_step()
        if self._steps > limits.HEURISTIC_STEPS:
            raise InputError(
                f"this passes the limit of {limits.HEURISTIC_STEPS:,} steps; shorten its loops"
            )

    def _evaluate(self, expr: Expr) -> Value:
        if expr.op != "not_null":  # which is no work in Java
            self._count_step()
        outer_line = self.line
        self.line = expr.line or outer_line
        match expr.op:
            case "variable":
                value = self.read_variable(expr.detail)
            case "keyword":
                value = self._keywords[expr.detail]
            case "argument":
                assert self._arguments
                value = self._arguments[expr.detail]
            case "conditional" | "and" | "or":
                value = self._conditional(expr)
            case "call":
                value = self._call(expr.detail, [self._evaluate(part) for part in expr.args])
            case op if op in DRAWS and self._arguments is None:
                raise InputError("a constant of the file cannot be random; draw inside a function")
            case _:
                self.cost.count_operation(expr, self._operations.players)
                value = self._operations.apply(expr, [self._evaluate(part) for part in expr.args])
        self.line = outer_line
        return value

    def read_variable(self, name: str) -> Value:
        variables = (self._top_level if is_global(name) else self._frame).variables or {}
        is_assigned, value = variables.get(name, (self._graph.false, None))
        if is_assigned is not self._graph.true:
            self._state.check(~is_assigned, f"`{written_name(name)}` has no value yet")
        return value

    def _predicate(self, test: Expr) -> Node:
        return self._state.simplify(self._state.node_of(self._evaluate(test)))

    def _conditional(self, expr: Expr) -> Value:
        """`a and b` is `b if a else False`, and `a or b` is `True if a else b`."""
        test = self._predicate(expr.args[0])

        def if_true() -> Value:
            return self._state.int_value(1) if expr.op == "or" else self._evaluate(expr.args[1])

        def if_false() -> Value:
            return self._state.int_value(0) if expr.op == "and" else self._evaluate(expr.args[-1])

        if test.is_constant:
            return if_true() if test.low else if_false()
        outer_chance = self.cost.chance
        self.cost.chance *= BRANCH_CHANCE
        try:
            return self._state.evaluate_cases([(test, if_true), (~test, if_false)])
        finally:
            self.cost.chance = outer_chance

    def _call(self, function: Function, arguments: list[Value]) -> Value:
        state = self._state
        caller, caller_path = self._frame, state.path
        parameters = {
            parameter.detail: _Variable(self._graph.true, argument)
            for parameter, argument in zip(function.parameters, arguments, strict=True)
        }
        self._frame = frame = _Frame(parameters)
        with self._views.calling(caller.variables or ()):
            self._run(function.body)
        if frame.variables is not None:  # it reaches its end without a `return`
            frame.returns.append((state.path, None))
        self._frame, state.path = caller, caller_path
        if not frame.returns:
            raise Unreachable
        cases, known = [], caller_path
        for path, value in frame.returns:
            returns_here = state.conjunction(path, known)
            cases.append((returns_here, value))
            known = (*known, ~returns_here)  # a later case is selected only if this one is not
        return state.select_first(cases)

    # Statements

    def _run(self, block: list[Statement]) -> None:
        frame = self._frame
        for statement in block:
            if frame.variables is None:
                return
            self.line = statement.line or self.line
            try:
                self._statement(statement)
            except Unreachable:
                frame.variables = None
            if self._graph.size - self._first_node > limits.HEURISTIC_NODES:
                raise InputError(
                    f"this passes the limit of {limits.HEURISTIC_NODES:,} operations; "
                    "shorten its loops"
                )

    def _statement(self, statement: Statement) -> None:
        frame = self._frame
        match statement.op:
            case "assign":
                assert statement.target
                self._assign(statement.target.detail, self._evaluate(statement.value))
            case "do":
                self._evaluate(statement.value)
            case "if":
                self._branch(
                    self._predicate(statement.value),
                    lambda: self._run(statement.body),
                    lambda: self._run(statement.otherwise),
                    BRANCH_CHANCE,
                )
            case "for":
                self._for(statement)
            case "return":
                frame.returns.append((self._state.path, self._evaluate(statement.value)))
                frame.variables = None
                self.return_line = self.line
            case "break" | "continue":
                waiting = frame.breaks if statement.op == "break" else frame.continues
                waiting += self._current_path()
                frame.variables = None
            case "raise":
                self._state.check(self._graph.true, self._message(statement.value))
            case "print":
                self._print(statement.value)

    def _assign(self, name: str, value: Value) -> None:
        assert self._frame.variables is not None
        self._frame.variables[name] = _Variable(self._graph.true, value)
        self._views.note_assignment(name)

    # Branches

    def _branch(
        self, test: Node, if_true: Callable[[], None], if_false: Callable[[], None], chance: float
    ) -> None:
        if test.is_constant:
            (if_true if test.low else if_false)()
            return
        path, variables = self._state.path, self._frame.variables or {}
        outer_chance = self.cost.chance
        ends = []
        for predicate, run_side in ((test, if_true), (~test, if_false)):
            self._state.path = path
            outcome = self._state.decide(predicate)
            self.cost.chance = outer_chance * (outcome.low if outcome.is_constant else chance)
            self._state.path = (*path, predicate)
            self._frame.variables = dict(variables)
            run_side()
            ends += self._current_path()
        self.cost.chance = outer_chance
        self._join(ends)

    def _current_path(self) -> list[_Snapshot]:
        """It is empty if no game gets here."""
        variables = self._frame.variables
        return [] if variables is None else [_Snapshot(self._state.path, variables)]

    def _join(self, ends: list[_Snapshot]) -> None:
        """Goes on from the union of these paths, of which no two share a game."""
        if not ends:
            self._frame.variables = None
            return
        *others, (path, variables) = ends
        for other in reversed(others):
            common = tuple(predicate for predicate in path if predicate in other.path)
            on_other = self._state.conjunction(other.path, known=common)
            on_this = self._state.conjunction(path, known=common)
            # One predicate is enough to tell them apart, if the other path has its negation.
            opposed = (predicate for predicate in other.path if ~predicate in path)
            variables = self._merged(next(opposed, on_other), other.variables, variables)
            on_either = on_other | on_this
            path = common if on_either.is_constant else (*common, on_either)
        self._state.path = path
        self._frame.variables = variables

    def _merged(self, test: Node, if_true: _Variables, if_false: _Variables) -> _Variables:
        merged = if_true | if_false
        for name, either in merged.items():
            a, b = if_true.get(name), if_false.get(name)
            if a is not b:
                is_assigned = test.select(a.is_assigned if a else 0, b.is_assigned if b else 0)
                value = self._state.select(test, a.value, b.value) if a and b else either.value
                merged[name] = _Variable(is_assigned, value)
        return merged

    # Loops

    def _for(self, loop: Statement) -> None:
        # For a loop over keys, the dictionary is the source, as it is what must not change.
        source = self._evaluate(loop.value.args[0] if loop.value.op == "keys" else loop.value)
        if loop.view is None:
            self._unroll(loop, source)
            return
        [view_items] = containers_in(self.read_variable(loop.view.items.detail))
        with self._views.computing(view_items, loop.view.late_bound):
            self._unroll(loop, source)

    def _unroll(self, loop: Statement, source: Value) -> None:
        state, frame, line = self._state, self._frame, self.line
        path, return_count = state.path, len(frame.returns)
        items = self._items_of(loop, source)
        sources = containers_in(source)
        for variable in loop.zipped:
            for container in containers_in(self.read_variable(variable.detail)):
                self._views.note_read(container)
                sources.append(container)
        started_at, stores = now(), _store_count(sources)
        outer_exits = frame.breaks, frame.continues
        outer_chance = self.cost.chance
        frame.breaks = []
        for position in range(len(items)):
            earlier_path = state.path
            self._iteration(loop, items[position])
            if loop.is_while and state.path != earlier_path:  # some games have left it
                self.cost.chance *= ITERATION_CHANCE
            if frame.variables is None:
                break
            self._check_unchanged(sources, started_at, line)
            if _store_count(sources) > stores and not loop.zipped and loop.value.op != "keys":
                # The body has replaced an item, which a later iteration must see.
                stores, current_path = _store_count(sources), state.path
                state.path = path
                items = self._items_of(loop, source)
                state.path = current_path
        self._join(frame.breaks + self._current_path())
        frame.breaks, frame.continues = outer_exits
        self.cost.chance = outer_chance
        if len(frame.returns) == return_count:  # so every game that entered the loop has left it
            state.path = path

    def _items_of(self, loop: Statement, source: Value) -> list[Item]:
        if loop.value.op == "keys":
            source = self._operations.keys(loop.value, source)
        return self._containers.items(source)

    def _iteration(self, loop: Statement, item: Item) -> None:
        frame, path = self._frame, self._state.path
        exit_count = len(frame.breaks) + len(frame.returns)

        def run_body() -> None:
            assert loop.target
            self._assign(loop.target.detail, item.value)
            frame.continues = []
            self._count_step()
            self._run(loop.body)
            self._join(frame.continues + self._current_path())

        is_present = self._state.simplify(item.is_present)
        self._branch(is_present, run_body, lambda: None, ITERATION_CHANCE)
        if len(frame.breaks) + len(frame.returns) == exit_count:  # so the same games go on
            self._state.path = path

    def _check_unchanged(self, sources: list[Container], since: int, line: int) -> None:
        latest_line, self.line = self.line, line
        if any(self._views.has_changed(source.length_log, since) for source in sources):
            raise InputError("this loop changes the length of what it reads; loop over `list(...)`")
        for container in sources:
            self._views.check_up_to_date(container)
        self.line = latest_line

    # Printing

    def _print(self, call: Expr) -> None:
        values = [self._evaluate(part.args[0]) for part in call.args]
        if not self._printer:
            return
        try:
            texts = [
                format(self.python_value(value, part.args[0].type), part.detail)
                for part, value in zip(call.args, values, strict=True)
            ]
        except (TypeError, ValueError) as error:
            raise InputError(f"this cannot be printed: {error}") from None
        self._printer("".join(texts))

    def _message(self, message: Expr) -> str:
        if message.op != "print":
            return written_message(message)
        return "".join(map(self._message_part, message.args, message.detail))

    def _message_part(self, part: Expr, written: str) -> str:
        """Its value, if that is known by now and can be worked out."""
        if part.op != "format":
            return written
        [shown], inputs = part.args, self._operations.inputs
        outer = self._frame, self._state.path, self.line, self.cost
        self.cost = Cost()  # Java does not work it out
        try:
            value = self._evaluate(shown)
            if inputs.are_constant or (isinstance(value, Number | Text) and value.node.is_constant):
                return format(self.python_value(value, shown.type), part.detail)
        except (InputError, Unreachable, TypeError, ValueError):
            pass
        finally:
            self._frame, self._state.path, self.line, self.cost = outer
        inputs.are_shown = True
        return written

    def python_value(self, value: Value, type: Type) -> Any:
        """For a value that is a constant. A part of the game becomes a description."""
        match value:
            case None | Nullable():
                return None
            case Number(node, is_int):
                if type.kind == "bool":
                    return bool(node.low)
                return int(node.low) if is_int.low else node.low
            case Text():
                return self._state.constant_text(value)
            case Container(entries=entries):
                types = list((type.slots or {}).values()) or [type.item] * len(entries)
                pairs = zip(entries, types, strict=True)
                items = [self.python_value(entry.value, item_type) for entry, item_type in pairs]
                if type.kind == "dict":
                    keys = [self.python_value(entry.key, type.key) for entry in entries]
                    return dict(zip(keys, items, strict=True))
                return tuple(items) if type.kind == "tuple" else items
        if type.kind in ("game", "node", "child", "playout", "playoutsofar"):
            return f"the {type}"
        seat = f"seat {int(self._state.node_of(value).low)}"
        return seat if type.kind == "seat" else f"the {type} of {seat}"


def _store_count(containers: list[Container]) -> int:
    return sum(len(container.value_log.changes) for container in containers)
