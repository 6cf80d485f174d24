"""Unrolling a file's statements and functions into one graph, without loops or branches."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sushisweep.errors import InputError
from sushisweep.heuristics.language.form import Expr, Function, Statement, written_name
from sushisweep.heuristics.language.kinds import Type
from sushisweep.heuristics.language.typed import Program
from sushisweep.heuristics.machine.facts import Facts
from sushisweep.heuristics.machine.graph import Node
from sushisweep.heuristics.machine.operations import Operations
from sushisweep.heuristics.machine.values import (
    ChangeLog,
    Choice,
    Container,
    Guard,
    Number,
    Text,
    Unreachable,
    Value,
    ViewInProgress,
    now,
)
from sushisweep.io import limits

Variables = dict[str, tuple[Node, Value]]  # where each has been assigned, and its value


@dataclass
class Work:
    """For `budget_ms`: the steps and lists of a usual call, where a branch counts half."""

    steps: float = 0
    lists: float = 0
    chance: float = 1


class _Exit(NamedTuple):
    """The games that left a block by one way, and their variables."""

    live: Guard
    variables: Variables


@dataclass
class _Frame:
    exits: dict[str, list[_Exit]] = field(default_factory=dict)  # of the innermost loop
    returns: list[tuple[Guard, Value]] = field(default_factory=list)


class Unroller(Operations):
    def __init__(
        self, program: Program, facts: Facts, keywords: Mapping[str, Value], work: Work
    ) -> None:
        super().__init__(facts, keywords)
        self.line, self.returned_at, self.work, self._program = 1, 1, work, program
        self.printer: Callable[[str], object] | None = None  # only where all facts are known
        self._steps, self._start, self._frame = 0, self.graph.size, _Frame()
        self._variables: Variables | None = {}  # None where no game is left
        self._constants: Variables = {}
        self._given: Mapping[str, Value] = {}
        self._variable_logs: dict[str, ChangeLog] = {}  # of those that a generator reads late
        self._is_loaded = False

    def load(self) -> Variables:
        """Works out the file's constants."""
        self._variables, work, self.work = self._constants, self.work, Work()
        self._run(self._program.constants)
        self._constants, self.work = self._variables or {}, work
        waiting = [value for _, value in self._constants.values()]
        while waiting:
            if isinstance(one := waiting.pop(), Choice):
                waiting += self.containers_in(one)
            elif isinstance(one, Container) and not one.is_constant:
                one.is_constant = True
                waiting += [entry.value for entry in one.entries]
        self._is_loaded = True
        return self._constants

    def enter(self, name: str, **given: Value) -> Value:
        """Calls one of the functions that the search uses."""
        self._steps, self._start, self._given = 0, self.graph.size, given
        return self.value(self._program.entries[name])

    def _step(self) -> None:
        self._steps += 1
        self.work.steps += self.work.chance
        if self._steps > limits.HEURISTIC_STEPS:
            raise InputError(
                f"this passes the limit of {limits.HEURISTIC_STEPS:,} steps; shorten its loops"
            )

    def value(self, expr: Expr) -> Value:
        self._step()
        op, outer = expr.op, self.line
        self.line = expr.line or outer
        if op in ("random", "gauss") and not self._is_loaded:
            raise InputError("a constant of the file cannot be random; draw inside a function")
        if op == "variable":
            found = self._variable(expr.detail)
        elif op == "given":
            found = self._given[expr.detail]
        elif op in ("choose", "and", "or"):
            found = self._either(expr)
        else:
            self.work.lists += self.work.chance * (op in ("list", "dict", "copy", "after"))
            found = self.operate(expr, [self.value(one) for one in expr.args])
        self.line = outer
        return found

    def _variable(self, name: str) -> Value:
        scope = self._variables if self._variables and name in self._variables else self._constants
        is_set, value = scope.get(name, (self.graph.zero, None))
        if is_set is not self.graph.one:
            self.facts.check(~is_set, f"`{written_name(name)}` has no value yet")
        return value

    def _test(self, expr: Expr) -> Node:
        return self.facts.given(self.facts.code(self.value(expr)))

    def _either(self, expr: Expr) -> Value:
        truth, first, last = self._test(expr.args[0]), expr.args[1], expr.args[-1]

        def yes() -> Value:
            return self.facts.whole(1) if expr.op == "or" else self.value(first)

        def no() -> Value:
            return self.facts.whole(0) if expr.op == "and" else self.value(last)

        if truth.is_constant:
            return yes() if truth.low else no()
        chance, self.work.chance = self.work.chance, self.work.chance / 2
        try:
            return self.facts.across(((truth, yes), (~truth, no)))
        finally:
            self.work.chance = chance

    def invoke(self, function: Function, arguments: list[Value]) -> Value:
        facts, outer = self.facts, (self._variables, self._frame, self.facts.live)
        pairs = zip(function.parameters, arguments, strict=True)
        self._variables = {one.detail: (self.graph.one, value) for one, value in pairs}
        self._frame = frame = _Frame()
        logged = {*self._variable_logs}
        self._run(function.body)
        frame.returns += [(facts.live, None)] * (self._variables is not None)
        self._variables, self._frame, facts.live = outer
        for name in self._variable_logs.keys() - logged - {*(self._variables or ())}:
            if name[0] != ".":  # the next call has variables of its own
                del self._variable_logs[name]
        if not frame.returns:
            raise Unreachable
        cases, known = [], facts.live
        for live, value in frame.returns:
            cases.append((truth := facts.beyond(live, known), value))
            known += (~truth,)
        return facts.first_of(cases)

    def _run(self, statements: list[Statement]) -> None:
        for statement in statements:
            if self._variables is None:
                return
            self.line = statement.line or self.line
            try:
                self._statement(statement, self._variables)
            except Unreachable:
                self._variables = None
            if self.graph.size - self._start > limits.HEURISTIC_NODES:
                raise InputError(
                    f"this passes the limit of {limits.HEURISTIC_NODES:,} operations; "
                    "shorten its loops"
                )

    def _statement(self, statement: Statement, variables: Variables) -> None:
        match statement.op:
            case "assign":
                assert statement.target
                self._assign(statement.target.detail, self.value(statement.value))
            case "if":
                truth = self._test(statement.value)
                self._branch(
                    truth, lambda: self._run(statement.body), lambda: self._run(statement.otherwise)
                )
            case "for":
                self._loop(statement)
            case "return":
                self._frame.returns.append((self.facts.live, self.value(statement.value)))
                self._variables, self.returned_at = None, self.line
            case "break" | "continue":
                self._frame.exits[statement.op].append(_Exit(self.facts.live, variables))
                self._variables = None
            case "raise":
                self.facts.check(self.graph.one, statement.value.detail)
            case "print":
                parts = [
                    (one.detail, one.args[0].type, self.value(one.args[0]))
                    for one in statement.value.args
                ]
                if self.printer:
                    self.printer("".join(self._printed(*part) for part in parts))
            case _:
                self.value(statement.value)

    def _assign(self, name: str, value: Value) -> None:
        assert self._variables is not None
        self._variables[name] = self.graph.one, value
        if name in self._variable_logs:
            self._variable_logs[name].changes.append((now(), self.facts.live))

    def _branch(
        self, truth: Node, yes: Callable[[], None], no: Callable[[], None], share: float = 0.5
    ) -> None:
        if truth.is_constant:
            return yes() if truth.low else no()
        entered, before, sides, chance = (
            self.facts.live,
            self._variables or {},
            [],
            self.work.chance,
        )
        self.work.chance *= share
        for holds, work in ((truth, yes), (~truth, no)):
            self.facts.live, self._variables = (*entered, holds), dict(before)
            work()
            sides += self._here()
        self.work.chance = chance
        return self._join(sides)

    def _here(self) -> list[_Exit]:
        return [] if self._variables is None else [_Exit(self.facts.live, self._variables)]

    def _join(self, exits: list[_Exit]) -> None:
        """No game has left by two of them."""
        facts, self._variables = self.facts, None
        if not exits:
            return
        live, variables = exits[-1]
        for other in exits[-2::-1]:
            shared = tuple(one for one in live if one in other.live)
            is_other, is_own = (facts.beyond(one, shared) for one in (other.live, live))
            # One opposed pair of truths tells the two apart.
            tells = next((one for one in other.live if ~one in live), is_other)
            variables = self._merged(tells, other.variables, variables)
            live = shared + ((either := is_other | is_own),) * (not either.is_constant)
        facts.live, self._variables = live, variables

    def _merged(self, truth: Node, yes: Variables, no: Variables) -> Variables:
        merged = yes | no
        for name in merged:
            one, other = yes.get(name), no.get(name)
            if one is not other:
                is_set = truth.where(one[0] if one else 0, other[0] if other else 0)
                value = (
                    self.facts.merge(truth, one[1], other[1]) if one and other else merged[name][1]
                )
                merged[name] = is_set, value
        return merged

    def _loop(self, loop: Statement) -> None:
        facts = self.facts
        source = loop.value.args[0] if loop.value.op == "keys" else loop.value
        owner = self.value(source)
        if loop.view:
            [view] = self.containers_in(self._variable(loop.view.items.detail))
            facts.views_in_progress.append(ViewInProgress(view, now()))
            for variable in loop.view.late_bound:
                view.dependencies[self._variable_logs.setdefault(variable, ChangeLog())] = now()
        try:
            self._iterate(loop, owner, source is not loop.value)
        finally:
            if loop.view:
                facts.views_in_progress.pop()
        if loop.view:
            facts.check_up_to_date(view)

    def _iterate(self, loop: Statement, owner: Value, is_over_keys: bool) -> None:
        assert loop.target
        facts, frame, name, line = self.facts, self._frame, loop.target.detail, self.line
        items = facts.items(self.keys_(loop.value, owner) if is_over_keys else owner)
        watched = self.containers_in(owner)
        for zipped in loop.zipped:
            for container in self.containers_in(self._variable(zipped.detail)):
                facts.note_read(container)
                watched.append(container)
        sizes, entered, returns = (
            [len(one.entries) for one in watched],
            facts.live,
            len(frame.returns),
        )
        stores = sum(len(one.value_log.changes) for one in watched)
        outer, frame.exits = frame.exits, {"break": []}
        for place in range(len(items)):
            if self._variables is None:
                break
            stores, earlier_stores = sum(len(one.value_log.changes) for one in watched), stores
            if stores > earlier_stores and not is_over_keys and not loop.zipped:
                live, facts.live = facts.live, entered
                items, facts.live = facts.items(owner), live  # the body has replaced an item
            there, item = items[place]
            before, leavers = facts.live, len(frame.exits["break"]) + len(frame.returns)

            def body(item: Value = item) -> None:
                self._assign(name, item)
                frame.exits["continue"] = []
                self._step()
                self._run(loop.body)
                self._join(frame.exits["continue"] + self._here())

            self._branch(facts.given(there), body, lambda: None, share=0.75)
            if leavers == len(frame.exits["break"]) + len(frame.returns):
                facts.live = before
            if self._variables is not None and sizes != [len(one.entries) for one in watched]:
                self.line = line
                raise InputError(
                    "this loop changes the length of what it reads; loop over `list(...)`"
                )
            self.line, last_line = line, self.line
            for container in watched if self._variables is not None else ():
                facts.check_up_to_date(container)
            self.line = last_line
        self._join(frame.exits["break"] + self._here())
        frame.exits = outer
        if returns == len(frame.returns):
            facts.live = entered

    def _printed(self, form: str, kind: Type, value: Value) -> str:
        try:
            return format(self.plain(value, kind), form)
        except (TypeError, ValueError) as error:
            raise InputError(f"this cannot be printed: {error}") from None

    def plain(self, value: Value, kind: Type) -> Any:
        """As Python has it, where all facts are known."""
        if isinstance(value, Number):
            make = bool if kind.kind == "truth" else int if value.is_int.low else float
            return make(value.node.low)
        if isinstance(value, Text):
            return self.facts.spelling(value)
        if not isinstance(value, Container):
            seat = int(self.facts.code(value).low) if value else None
            return (
                seat
                if seat is None
                else {"game": "the game", "seat": f"seat {seat}"}.get(
                    kind.kind, f"the {kind} of seat {seat}"
                )
            )
        kinds = [*(kind.slots or {}).values()] or [kind.item] * len(value.entries)
        items = [
            self.plain(entry.value, own) for entry, own in zip(value.entries, kinds, strict=True)
        ]
        if kind.kind == "dict":
            return dict(
                zip(
                    (self.plain(entry.key, kind.key) for entry in value.entries), items, strict=True
                )
            )
        return tuple(items) if kind.kind == "tuple" else items
