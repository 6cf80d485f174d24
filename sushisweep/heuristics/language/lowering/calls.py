"""Lowers calls. A library function becomes an operation, a loop, or a call of the prelude.

`_LIBRARY` maps each library function to the function that lowers it. That one has the same
signature as the original, after the builder, and receives syntax nodes as its arguments.
"""

import ast
import inspect

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import Expr, constant, variable
from sushisweep.heuristics.language.lowering import built_ins, loops, methods, modules
from sushisweep.heuristics.language.lowering.builder import Builder, Definition, has_star
from sushisweep.heuristics.language.lowering.library import METHODS
from sushisweep.heuristics.language.mistakes import not_among, unsupported
from sushisweep.heuristics.language.signatures import argument_names, positional_names
from sushisweep.heuristics.language.types import FIELDS

Node = ast.expr

_LIBRARY = built_ins.LOWERINGS | modules.LOWERINGS | methods.LOWERINGS
_VARIADIC = ("math.gcd", "math.hypot", "math.lcm")  # their lowerings take `*` as it is written
_MOST_LIBRARY_ARGUMENTS = 2  # that `*` can pass to any other function of the library


def lower_call(builder: Builder, call: ast.Call) -> Expr:
    if any(keyword.arg is None for keyword in call.keywords):
        raise unsupported("`**` in a call", "name each argument")
    named = {str(keyword.arg): keyword.value for keyword in call.keywords}
    if len(named) < len(call.keywords):
        raise InputError("this call names an argument twice; remove one")
    callee = builder.names.get(call.func.id) if isinstance(call.func, ast.Name) else None
    name = builder.library_callee(call)
    if not isinstance(callee, Definition) and name not in (*_LIBRARY, *loops.FUSED_CALLS):
        return _report_not_callable(builder, call)
    if has_star(call.args) and name not in _VARIADIC:
        return _call_with_star(builder, call)
    if isinstance(callee, Definition):
        return _call_own_function(builder, callee, call.args, named)
    if name in loops.FUSED_CALLS:
        return loops.lower_fused_call(builder, call)
    positional = call.args
    if name in METHODS and isinstance(call.func, ast.Attribute):
        positional = [call.func.value, *positional]
        methods.check_owner(name, call.func.value)
    try:
        inspect.signature(_LIBRARY[name]).bind(builder, *positional, **named)
    except TypeError as error:
        raise InputError(f"{name}() does not take these arguments: {error}") from None
    return _LIBRARY[name](builder, *positional, **named)


def _call_own_function(
    builder: Builder, callee: Definition, positional: list[Node], named: dict[str, Node]
) -> Expr:
    values = builder.values([*positional, *named.values()])
    if named:  # the call lists them in the order of the parameters
        values = [builder.evaluated_now(value) for value in values]
    parameters = argument_names(callee.signature)
    passed = dict(zip([*parameters[: len(positional)], *named], values, strict=False))
    arguments = callee.defaults | passed
    has_too_many = len(positional) > len(positional_names(callee.signature))
    if has_too_many or len(passed) < len(values) or arguments.keys() != set(parameters):
        signature = f"{callee.function.name}({', '.join(parameters)})"
        raise InputError(f"this call does not fit `{signature}`")
    captured = [variable(name) for name in callee.captured]
    return Expr("call", (*(arguments[name] for name in parameters), *captured), callee.function)


def _report_not_callable(builder: Builder, call: ast.Call) -> Expr:
    builder.values(call.args)  # for the mistakes in them
    if isinstance(call.func, ast.Attribute) and not builder.library_name(call.func):
        method = call.func.attr
        if not any(method in fields for fields in FIELDS.values()):
            if builder.value(call.func.value).op == "error":
                return Expr("error")
            raise InputError(not_among("a heuristic file cannot use the method", method, METHODS))
    if builder.value(call.func).op == "error":
        return Expr("error")
    raise InputError(f"`{ast.unparse(call.func)[:60]}` is not a function; remove the parentheses")


# `*` in a call


def _call_with_star(builder: Builder, call: ast.Call) -> Expr:
    name = builder.library_callee(call)
    if name in ("max", "min"):
        return lower_call(builder, ast.Call(call.func, [ast.List(call.args)], call.keywords))
    match call.args:
        case [ast.Starred(rows)] if name == "zip" and not call.keywords:
            return Expr("columns", (loops.as_sequence(builder, rows),))
    stars = [argument for argument in call.args if isinstance(argument, ast.Starred)]
    if len(stars) > 1 or name in ("print", "zip"):
        raise unsupported("`*` here", "name each item")
    counts = _counts_that_fit(builder, call)
    if not counts:
        raise InputError(
            f"with `*`, this call has too many arguments for `{ast.unparse(call.func)}`"
        )
    place = call.args.index(stars[0])
    before = [
        builder.node_for(builder.value(node), "value") if builder.has_side_effects else node
        for node in call.args[:place]
    ]
    items = builder.node_for(Expr("spread", (builder.value(stars[0].value),)), "parts")
    length = Expr("len", (builder.value(items),))
    too_few = Expr("<", (length, constant(counts[0])))
    with builder.emit_if(Expr("or", (too_few, Expr(">", (length, constant(counts[-1])))))):
        builder.emit("raise", constant("`*` gives this call the wrong number of arguments"))

    def call_with(count: int) -> Expr:
        spread = [ast.Subscript(items, ast.Constant(index)) for index in range(count)]
        arguments = [*before, *spread, *call.args[place + 1 :]]
        return lower_call(builder, ast.Call(call.func, arguments, call.keywords))

    def call_with_at_least(count: int) -> Expr:
        if count == counts[-1]:
            return call_with(count)
        return builder.conditional(
            Expr("has_length", (builder.value(items),), count),
            lambda: call_with(count),
            lambda: call_with_at_least(count + 1),
        )

    return call_with_at_least(counts[0])


def _counts_that_fit(builder: Builder, call: ast.Call) -> list[int]:
    """How many arguments the call's one `*` may stand for."""
    written = len(call.args) - 1
    named = {str(keyword.arg): keyword.value for keyword in call.keywords}
    callee = builder.names.get(call.func.id) if isinstance(call.func, ast.Name) else None
    if isinstance(callee, Definition):
        unnamed = [name for name in positional_names(callee.signature) if name not in named]
        required = [name for name in unnamed if name not in callee.defaults]
        return list(range(max(len(required) - written, 0), len(unnamed) - written + 1))
    name = builder.library_callee(call)
    if name in loops.FUSED_CALLS:
        return list(range(1, _MOST_LIBRARY_ARGUMENTS - written + 1))

    def fits(count: int) -> bool:
        positional = [None] * ((name in METHODS) + written + count)
        try:
            inspect.signature(_LIBRARY[name]).bind(builder, *positional, **named)
        except TypeError:
            return False
        return True

    return list(filter(fits, range(1, _MOST_LIBRARY_ARGUMENTS + 1)))
