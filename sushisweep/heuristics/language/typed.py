"""Giving a simplified file its types: statements, variables and calls."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from sushisweep.errors import InputError
from sushisweep.heuristics.language.card_names import check_card_names
from sushisweep.heuristics.language.form import (
    Expr,
    Function,
    Statement,
    constant,
    falls_through,
    written_name,
)
from sushisweep.heuristics.language.kinds import NUMBERS, Type
from sushisweep.heuristics.language.mistakes import Mistakes, PastLimit
from sushisweep.heuristics.language.module import Module
from sushisweep.heuristics.language.operations import Operations
from sushisweep.io import limits

Reaching = dict[str, frozenset[Type]]  # by variable, the assignments that it may have come from
_MOST_PASSES = 100


@dataclass(frozen=True)
class Program:
    """The typed form of a file."""

    constants: list[Statement]
    entries: dict[str, Expr]  # a call of each function that the search uses


def typed(
    module: Module,
    entries: Mapping[str, Expr],
    mistakes: Mistakes,
    large: Collection[object] = (),
    keyword_defaults: Mapping[str, object] | None = None,
) -> Program:
    """`large` has the sites of whole numbers that are to be held in doubles."""
    typing = _Typing(large)
    for _ in range(_MOST_PASSES):
        program = typing.one_pass(module, entries)
        if typing.is_settled():
            break
    else:
        typing.mistakes.add(1, "a list or a tuple is nested in itself")
    mistakes.found |= typing.mistakes.found
    if keyword_defaults is not None and not mistakes.found:
        calls = [Statement("do", 0, call) for call in program.entries.values()]
        check_card_names(program.constants + calls, typing.text_flows, keyword_defaults, mistakes)
    return program


class _Typing(Operations):
    def one_pass(self, module: Module, entries: Mapping[str, Expr]) -> Program:
        self.mistakes, self.has_changed, self._steps = Mistakes(), False, 0
        self.text_flows = []
        self._reaching: Reaching = {}
        self._aliases: dict[str, Expr] = {}
        self._result, self._constants = Type(), self._reaching
        try:
            constants, self._constants = self._block(module.constants), self._reaching
            self._reaching = {}
            calls = {name: self.value(call) for name, call in entries.items()}
            for call in filter(lambda call: call.op == "call", calls.values()):
                with self.mistakes.noted(call.detail.line):
                    self.number(call)
            depths: dict[Type, int] = {}
            for one in self.types.values():
                if one.depth(depths) > limits.NESTING:  # without end where a list holds itself
                    raise RecursionError
        except (PastLimit, RecursionError) as error:
            is_deep = isinstance(error, RecursionError)
            self.mistakes.add(
                self.line, "this is nested too deeply, or in itself" if is_deep else error
            )
            self.has_changed, self.types = False, {}
            return Program([], {})
        return Program(constants, calls)

    def is_settled(self) -> bool:
        """A list that nothing is put into may as well be of whole numbers."""
        if not self.has_changed and not self.mistakes.found:
            for one in [*self.types.values()]:
                for part in (one.item, one.key) if one.is_container and not one.slots else ():
                    if part.kind == "unknown":
                        self.flow(Type("whole"), part)
        return not self.has_changed

    def _block(self, statements: list[Statement]) -> list[Statement]:
        found = []
        for statement in statements:
            self.line = statement.line or self.line
            try:
                found.append(self._statement(statement))
            except PastLimit:
                raise
            except InputError as error:
                self.mistakes.add(self.line, error)
        return found

    def _statement(self, given: Statement) -> Statement:
        if given.op == "return":
            return self._return(given)
        made = replace(given, value=self.value(given.value), body=[], otherwise=[])
        if (
            given.op == "assign"
            and made.value.type.kind == "nothing"
            and given.value.detail == "in place"
        ):
            return replace(made, op="do", target=None)  # a list that is extended
        if given.op == "assign":
            made.target = self._assigned(given, made.value)
            if given.value.detail == "in place" and made.value.type.kind in NUMBERS:
                self.unite(made.target.type, made.value.args[0].type)  # one variable in Java too
        elif (
            given.op == "do"
            and made.value.op not in ("call", "unknown")
            and made.value.type.kind != "nothing"
        ):
            raise InputError("this value is not used; assign it or return it")
        elif given.op == "if":
            before = dict(self._reaching)
            made.body, ends, self._reaching = self._block(given.body), [self._reaching], before
            made.otherwise = self._block(given.otherwise)
            sides = zip((*ends, self._reaching), (given.body, given.otherwise), strict=True)
            self._reaching = _joined(*(end for end, side in sides if falls_through(side)))
        elif given.op == "for":
            inside = [one for one in given.walk() if one.target and (self.path, one) in self.types]
            carried = (
                {one.target.detail: frozenset([self.types[self.path, one]])}
                for one in inside
                if one.target
            )
            self._reaching = around = _joined(self._reaching, *carried)
            self._reaching = dict(around)
            made.target = self._assigned(given, Expr("item", type=made.value.type.item))
            made.body, self._reaching = self._block(given.body), around
        return made

    def _assigned(self, statement: Statement, value: Expr) -> Expr:
        assert statement.target
        name, own = statement.target.detail, self.at((self.path, statement))
        self._reaching[name] = frozenset([own])
        return Expr("variable", (), name, type=self.flow(self.used(value), own))

    def _return(self, given: Statement) -> Statement:
        if given.value.op != "constant" or given.value.detail is not None:
            value = self.value(given.value)
            self.flow(self.used(value), self._result)
            return replace(given, value=value)
        if self._result.kind == "nothing":
            return replace(given)
        raise InputError("`return` needs a value; write `return 0`")

    def variable_(self, given: Expr) -> Expr:
        name = given.detail
        if name in self._aliases:
            return self._aliases[name]
        if not (sources := self._reaching.get(name) or self._constants.get(name)):
            raise InputError(f"`{written_name(name)}` has no value yet; assign it first")
        first, *others = sorted(sources, key=str)
        for other in others:
            self.unite(first, other)
        return replace(given, type=first)

    def invoke(self, function: Function, arguments: list[Expr], site: object) -> Expr:
        """A keyword that is only handed on stays a keyword, and needs no parameter."""
        callers = self.callers
        if function in callers:
            circle = " calls ".join(
                one.name for one in (*callers[callers.index(function) :], function)
            )
            raise InputError(f"recursion does not work ({circle}); write a `for` loop")
        self._steps += sum(1 for outer in function.body for _ in outer.walk())
        if self._steps > limits.HEURISTIC_CALLS:
            raise PastLimit("this calls too many functions, counting every call")
        inside = [one for outer in function.body for one in outer.walk()]
        changed = {one.target.detail for one in inside if one.target}
        gives = any(
            (one.op == "return" and one.value.detail is not None)
            or (one.op == "return" and one.value.op != "constant")
            for one in inside
        )
        made = replace(
            function,
            parameters=[],
            result=self.at((site, "result"), "unknown" if gives else "nothing"),
        )
        aliases, reaching, passed = {}, {}, []
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            name = parameter.detail
            if name not in changed and _is_keyword(argument, written_name(name)):
                aliases[name] = argument
                continue
            own = self.flow(self.used(argument), self.at((site, name)))
            reaching[name] = frozenset([own])
            made.parameters.append(Expr("variable", (), name, type=own))
            passed.append(argument)
        outer = self.path, self.line, self._aliases, self._reaching, self._result
        self.path, self._aliases, self._reaching, self._result = (
            site,
            aliases,
            reaching,
            made.result,
        )
        self.callers = (*callers, function)
        made.body = self._block(function.body)
        self.path, self.line, self._aliases, self._reaching, self._result = outer
        self.callers = callers
        if gives and falls_through(function.body):
            cause = constant(f"`{function.name}` ends without a value; add a `return`")
            made.body.append(Statement("raise", function.body[-1].line, cause))
        return Expr("call", tuple(passed), made, type=made.result)


def _joined(*sides: Reaching) -> Reaching:
    joined: Reaching = {}
    for side in sides:
        for name, sources in side.items():
            joined[name] = joined.get(name, sources) | sources
    return joined


def _is_keyword(argument: Expr, name: str) -> bool:
    """Or a tuple of keywords that are numbered after it."""
    if argument.op == "list" and argument.args and argument.type.item.kind in NUMBERS:
        return all(_is_keyword(one, f"{name}_{at}") for at, one in enumerate(argument.args))
    return argument.op == "keyword" and argument.detail == name
