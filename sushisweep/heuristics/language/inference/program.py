"""Types a whole program: its statements, variables and calls, in passes to a fixed point.

Each assignment has a type variable of its own. A read of a variable unifies those of its reaching
definitions. So `x` may be a number in one part of a function and a list in another.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sushisweep.errors import InputError
from sushisweep.heuristics.language.inference import (
    basic_rules,
    container_rules,
    method_rules,
    operator_rules,
    optional_rules,
)
from sushisweep.heuristics.language.inference.basic_rules import (
    Context,
    number_kind,
    typed_constant,
    value_type,
)
from sushisweep.heuristics.language.inference.card_names import check_card_names
from sushisweep.heuristics.language.inference.optional_rules import known_truth, not_null
from sushisweep.heuristics.language.ir import (
    IN_PLACE,
    Expr,
    Function,
    Program,
    Statement,
    constant,
    falls_through,
    is_nothing,
    statements_in,
    written_name,
)
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.signatures import PREDICATE_FUNCTIONS
from sushisweep.heuristics.language.types import NUMBERS, Type
from sushisweep.io import limits

# For each variable, the types of the assignments that its value may have come from.
Definitions = dict[str, frozenset[Type]]

_RULES = (
    basic_rules.RULES
    | container_rules.RULES
    | operator_rules.RULES
    | method_rules.RULES
    | optional_rules.RULES
)
# These are typed even while an operand's type is unknown, as they may help to find it.
_TYPED_EARLY = (
    "call",
    "conditional",
    "list",
    "dict",
    "store",
    "append",
    "print",
    "and",
    "or",
    "not",
)
_MOST_PASSES = 100
_NESTED_IN_ITSELF = "this is nested too deeply, or a list holds itself"


def infer_types(
    program: Program,
    keyword_defaults: Mapping[str, object],
    mistakes: Mistakes,
    large_ints: Collection[object] = (),
) -> Program:
    """`large_ints` has the sites of whole numbers that need the type float to hold them."""
    inference = _Inference(large_ints, program.own_fields)
    for _ in range(_MOST_PASSES):
        typed = inference.run_pass(program)
        if not inference.has_changed and not inference.mistakes:
            inference.default_empty_containers()
        if not inference.has_changed:
            break
    else:
        inference.mistakes.add(1, _NESTED_IN_ITSELF)
    mistakes.add_all(inference.mistakes)  # those of the last pass, when the types were complete
    if not mistakes:
        check_card_names(typed, inference.text_flows, keyword_defaults, mistakes)
    return typed


class _TooLarge(Exception):
    """Ends the pass. Unlike an InputError, it is not caught at each statement."""


@dataclass
class _Frame:
    """One call of a function, or the top level."""

    site: object = None  # of the call
    functions: tuple[Function, ...] = ()  # this one, after those that led to it
    result: Type = field(default_factory=Type)
    is_entry: bool = False  # the search makes the call, and needs a number
    definitions: Definitions = field(default_factory=dict)  # that reach the current statement
    keywords: dict[str, Expr] = field(default_factory=dict)  # parameters that are plain keywords


class _Inference(Context):
    def __init__(self, large_ints: Collection[object], own_fields: tuple[str, ...]) -> None:
        super().__init__()
        self.own_fields = own_fields
        self.mistakes = Mistakes()
        self._large_ints = large_ints
        self._line = 0
        self._entry_site: object = None
        self._statement_count = 0
        self._top_level = self._frame = _Frame()

    def run_pass(self, program: Program) -> Program:
        self.mistakes = Mistakes()
        self.has_changed = False
        self.text_flows = []
        self._statement_count = 0
        self._top_level = self._frame = _Frame()
        try:
            constants = self._block(program.constants)
            entries = {name: self._entry(name, call) for name, call in program.entries.items()}
            depths: dict[Type, int] = {}
            if any(type.depth(depths) > limits.NESTING for type in self.by_site.values()):
                raise _TooLarge(_NESTED_IN_ITSELF)
            return Program(constants, entries, program.own_fields)
        except _TooLarge as error:
            self.mistakes.add(self._line, error)
        except RecursionError:
            self.mistakes.add(self._line, _NESTED_IN_ITSELF)
        self.has_changed = False
        return Program([], {})

    def default_empty_containers(self) -> None:
        """A container that nothing is put into may as well hold ints."""
        for container in list(self.by_site.values()):
            if container.is_container and not container.slots:
                for part in (container.item, container.key):
                    if part.kind == "unknown":
                        self.flow(Type("int"), part)

    def _entry(self, name: str, untyped: Expr) -> Expr:
        needs_number = name not in ("backup", *PREDICATE_FUNCTIONS)
        self._entry_site = (self._frame.site, untyped) if needs_number else None
        call = self._expression(untyped)
        if call.op == "call" and needs_number:
            with self.mistakes.caught(call.detail.line):
                number_kind(call)
        elif name == "backup" and call.type.kind not in ("none", "unknown"):
            fix = "assign it to a field, as in `node.chosen.wins += 1`"
            self.mistakes.add(call.detail.line, f"the result of `backup` would be lost; {fix}")
        return call

    # Expressions

    def _expression(self, untyped: Expr) -> Expr:
        outer_line = self._line
        self._line = untyped.line or outer_line
        operands = self._operands(untyped)
        if untyped.op == "conditional" and len(operands) == 1:
            self._line = outer_line
            return operands[0]
        site = self._frame.site, untyped
        expr = Expr(untyped.op, operands, untyped.detail, untyped.line, untyped.type, site)
        try:
            expr = self._apply_rule(expr)
        except InputError as error:
            self.mistakes.add(self._line, error)
            expr = Expr("error")
        if site in self._large_ints and expr.type.kind == "int" and expr.op != "variable":
            expr = expr.with_type(Type("float"))
        if site in self._large_ints and expr.op == "range":
            self.flow(Type("float"), expr.type.item)
        self._line = outer_line
        return expr

    def _operands(self, untyped: Expr) -> tuple[Expr, ...]:
        """One that the types rule out is not typed. A conditional may so keep just one side."""
        if untyped.op not in ("conditional", "and", "or"):
            return tuple(map(self._expression, untyped.args))
        test = self._expression(untyped.args[0])
        truth = known_truth(test)
        if truth is not None and untyped.op == "conditional":
            return (self._expression(untyped.args[1 if truth else 2]),)
        if truth is (untyped.op == "or"):
            return test, typed_constant(False)
        return test, *map(self._expression, untyped.args[1:])

    def _apply_rule(self, expr: Expr) -> Expr:
        if expr.op == "variable":
            return self._variable(expr)
        must_wait = any(operand.type.kind == "unknown" for operand in expr.args)
        if expr.op == "error" or (must_wait and expr.op not in _TYPED_EARLY):
            return Expr("error")  # a later pass types it, unless there is a mistake
        return _RULES[expr.op](self, optional_rules.with_operands_checked(self, expr))

    def _variable(self, expr: Expr) -> Expr:
        name = expr.detail
        if name in self._frame.keywords:
            return self._frame.keywords[name]
        types = self._frame.definitions.get(name) or self._top_level.definitions.get(name)
        if not types:
            raise InputError(f"`{written_name(name)}` has no value yet; assign it first")
        first, *others = sorted(types, key=str)
        for other in others:
            self.unify(first, other)
        return expr.with_type(first)

    # Calls

    def typed_call(self, function: Function, arguments: Sequence[Expr], site: object) -> Expr:
        statements = list(statements_in(function.body))
        self._check_call(function, len(statements))
        assigned = {statement.target.detail for statement in statements if statement.target}
        returns = [statement.value for statement in statements if statement.op == "return"]
        has_result = not all(map(is_nothing, returns))
        result = self.type_at((site, "result"), "unknown" if has_result else "none")
        frame = _Frame(site, (*self._frame.functions, function), result, site == self._entry_site)
        parameters, passed = [], []
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            name = parameter.detail
            if name not in assigned and _is_keyword(argument, written_name(name)):
                frame.keywords[name] = argument  # in Java it is a field, and need not be passed
                continue
            parameter_type = self.flow(value_type(argument), self.type_at((site, name)))
            frame.definitions[name] = frozenset([parameter_type])
            parameters.append(parameter.with_type(parameter_type))
            passed.append(argument)
        caller, caller_line = self._frame, self._line
        self._frame = frame
        body = self._block(function.body)
        self._frame, self._line = caller, caller_line
        if has_result and falls_through(function.body) and falls_through(body):
            last_line = function.body[-1].line
            if frame.is_entry:
                message = constant(f"`{function.name}` ends without a value; add a `return`")
                body.append(Statement("raise", last_line, message))
            else:
                body.append(Statement("return", last_line, self._null_result(frame)))
        typed = replace(function, parameters=parameters, body=body, result=result)
        return Expr("call", tuple(passed), typed, type=result)

    def _null_result(self, frame: _Frame) -> Expr:
        """For a function that ends without a value, where it has one in other cases."""
        null = Expr("null", type=Type("null"))
        self.flow(null.type, frame.result)
        return null

    def _check_call(self, function: Function, statement_count: int) -> None:
        callers = self._frame.functions
        if function in callers:
            cycle = [*callers[callers.index(function) :], function]
            chain = " calls ".join(member.name for member in cycle)
            raise InputError(f"recursion does not work ({chain}); write a `for` loop")
        self._statement_count += statement_count
        if self._statement_count > limits.HEURISTIC_CALLS:
            raise _TooLarge(
                f"with its calls written out, the file passes the limit of "
                f"{limits.HEURISTIC_CALLS:,} statements; call fewer functions"
            )

    # Statements

    def _block(self, block: list[Statement]) -> list[Statement]:
        typed = []
        for statement in block:
            self._line = statement.line or self._line
            try:
                typed.append(self._statement(statement))
            except InputError as error:
                self.mistakes.add(self._line, error)
            if not falls_through(typed):
                break
        return typed

    def _statement(self, untyped: Statement) -> Statement:
        if untyped.op == "raise" and untyped.value.op == "print":
            return replace(untyped, value=self._message(untyped.value))
        value = self._expression(untyped.value)
        typed = replace(untyped, value=value)
        match untyped.op:
            case "assign" if untyped.value.detail == IN_PLACE and value.type.kind == "none":
                return replace(typed, op="do", target=None)  # `+=` extends a list
            case "assign":
                typed.target = self._define(untyped, value_type(value))
                if untyped.value.detail == IN_PLACE and value.type.kind in NUMBERS:
                    self.unify(
                        typed.target.type, _old_value(value).type
                    )  # one variable in Java too
            case "return":
                typed.value = self._returned(value)
            case "do" if value.op not in ("call", "error") and value.type.kind != "none":
                raise InputError("this value is not used; assign it or return it")
            case "if":
                self._type_branches(untyped, typed)
            case "for":
                self._type_loop(untyped, typed)
        return typed

    def _message(self, untyped: Expr) -> Expr:
        """A part that has a mistake stays as it is written."""
        of_file, parts = self.mistakes, []
        try:
            for part, written in zip(untyped.args, untyped.detail, strict=True):
                self.mistakes = Mistakes()
                typed = self._expression(part)
                is_typed = not self.mistakes and typed.op != "error"
                parts.append(typed if is_typed else typed_constant(written))
        finally:
            self.mistakes = of_file
        return replace(untyped, args=tuple(parts), type=Type("none"))

    def _returned(self, value: Expr) -> Expr:
        frame = self._frame
        if not is_nothing(value):
            value = not_null(self, value) if frame.is_entry else value
            self.flow(value_type(value), frame.result)
        elif frame.result.kind != "none":
            if frame.is_entry:
                raise InputError("this `return` needs a value; write `return 0`")
            value = self._null_result(frame)
        return value

    def _define(self, assignment: Statement, value: Type) -> Expr:
        """The typed target of an assignment or a loop."""
        assert assignment.target
        name = assignment.target.detail
        variable_type = self.type_at((self._frame.site, assignment))
        self._frame.definitions[name] = frozenset([variable_type])
        return Expr("variable", (), name, type=self.flow(value, variable_type))

    def _type_branches(self, untyped: Statement, typed: Statement) -> None:
        frame = self._frame
        if (truth := known_truth(typed.value)) is not None:
            never = [Statement("raise", untyped.line, constant("this line is never reached"))]
            untyped = replace(untyped, otherwise=never) if truth else replace(untyped, body=never)
        before = dict(frame.definitions)
        typed.body = self._block(untyped.body)
        after_body, frame.definitions = frame.definitions, before
        typed.otherwise = self._block(untyped.otherwise)
        ends = [(untyped.body, after_body), (untyped.otherwise, frame.definitions)]
        frame.definitions = _union(*(end for block, end in ends if falls_through(block)))

    def _type_loop(self, untyped: Statement, typed: Statement) -> None:
        """Any assignment in a loop may reach its start. The previous pass made their types."""
        frame = self._frame
        from_inside = [
            {statement.target.detail: frozenset([self.by_site[frame.site, statement]])}
            for statement in untyped.walk()
            if statement.target and (frame.site, statement) in self.by_site
        ]
        at_start = _union(frame.definitions, *from_inside)
        frame.definitions = dict(at_start)
        typed.target = self._define(untyped, typed.value.type.item)
        typed.body = self._block(untyped.body)
        frame.definitions = at_start


def _old_value(change: Expr) -> Expr:
    """The variable that a `+=` or the like reads."""
    old = change.args[0]
    return old.args[0] if old.op == "not_null" else old


def _union(*all_definitions: Definitions) -> Definitions:
    union: Definitions = {}
    for definitions in all_definitions:
        for name, types in definitions.items():
            union[name] = union.get(name, types) | types
    return union


def _is_keyword(argument: Expr, name: str) -> bool:
    """Whether the argument is the keyword `name`, or the tuple of `name_0`, `name_1` and so on."""
    if argument.op == "list" and argument.detail == "tuple" and argument.args:
        items = enumerate(argument.args)
        return all(_is_keyword(item, f"{name}_{index}") for index, item in items)
    return argument.op == "keyword" and argument.detail == name
