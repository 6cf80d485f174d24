"""Lowers calls. A library function becomes an operation, a loop, or a call of the prelude.

`_LIBRARY` maps each library function to the function here that lowers it. That one has the same
signature as the original, after the builder, and receives syntax nodes as its arguments.
"""

import ast
import inspect
from collections.abc import Callable

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import Expr, Op, constant, variable
from sushisweep.heuristics.language.lowering import loops
from sushisweep.heuristics.language.lowering.builder import Builder, Definition, call_prelude
from sushisweep.heuristics.language.lowering.library import METHODS
from sushisweep.heuristics.language.mistakes import not_among, unsupported
from sushisweep.heuristics.language.signatures import argument_names, positional_names
from sushisweep.heuristics.language.types import FIELDS

Node = ast.expr


def lower_call(builder: Builder, call: ast.Call) -> Expr:
    named = {keyword.arg or "**": keyword.value for keyword in call.keywords}
    if len(named) < len(call.keywords):
        raise InputError("this call names an argument twice; remove one")
    callee = builder.names.get(call.func.id) if isinstance(call.func, ast.Name) else None
    if isinstance(callee, Definition):
        return _call_own_function(builder, callee, call.args, named)
    name = builder.library_callee(call)
    if name in loops.FUSED_CALLS:
        return loops.lower_fused_call(builder, call)
    if name not in _LIBRARY:
        return _report_not_callable(builder, call)
    positional = call.args
    if name in METHODS and isinstance(call.func, ast.Attribute):
        positional = [call.func.value, *positional]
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
        if method == "startswith":
            raise unsupported("`startswith`", 'write `card in ("maki1", "maki2", "maki3")`')
        if not any(method in fields for fields in FIELDS.values()):
            builder.value(call.func.value)
            raise InputError(not_among("a heuristic file cannot use the method", method, METHODS))
    if builder.value(call.func).op == "error":
        return Expr("error")
    raise InputError(f"`{ast.unparse(call.func)[:60]}` is not a function; remove the parentheses")


# Numbers


def _nullary(op: Op) -> Callable[..., Expr]:
    def lower(builder: Builder, /) -> Expr:
        return Expr(op)

    return lower


def _unary(op: Op) -> Callable[..., Expr]:
    def lower(builder: Builder, x: Node, /) -> Expr:
        return Expr(op, (builder.value(x),))

    return lower


def _binary(op: Op) -> Callable[..., Expr]:
    def lower(builder: Builder, x: Node, y: Node, /) -> Expr:
        return Expr(op, tuple(builder.values([x, y])))

    return lower


def _bool(builder: Builder, x: Node, /) -> Expr:
    return builder.condition(x)


def _float(builder: Builder, x: Node, /) -> Expr:
    match x:
        case ast.Constant(str(text)) if text.lower() in _INFINITIES:
            return constant(float(text))
    return Expr("float", (builder.value(x),))


def _round(builder: Builder, /, number: Node, ndigits: Node | None = None) -> Expr:
    return Expr("round", tuple(builder.values([number, ndigits] if ndigits else [number])))


def _pow(builder: Builder, /, base: Node, exp: Node) -> Expr:
    return Expr("**", tuple(builder.values([base, exp])))


def _divmod(builder: Builder, x: Node, y: Node, /) -> Expr:
    operands = tuple(builder.evaluated_once(value) for value in builder.values([x, y]))
    return Expr("list", (Expr("//", operands), Expr("%", operands)), "tuple")


def _log(builder: Builder, x: Node, base: Node | None = None, /) -> Expr:
    if base is None:
        return Expr("log", (builder.value(x),))
    return Expr("/", tuple(Expr("log", (value,)) for value in builder.values([x, base])))


def _uniform(builder: Builder, /, a: Node, b: Node) -> Expr:
    return call_prelude("uniform", *builder.values([a, b]))


def _gauss(builder: Builder, /, mu: Node | None = None, sigma: Node | None = None) -> Expr:
    mean, deviation = builder.values([mu or ast.Constant(0.0), sigma or ast.Constant(1.0)])
    return Expr("+", (mean, Expr("*", (deviation, Expr("gauss")))))


def _betavariate(builder: Builder, /, alpha: Node, beta: Node) -> Expr:
    return Expr("betavariate", tuple(builder.values([alpha, beta])))


def _gammavariate(builder: Builder, /, alpha: Node, beta: Node) -> Expr:
    return call_prelude("gammavariate", *builder.values([alpha, beta]))


def _randint(builder: Builder, /, a: Node, b: Node) -> Expr:
    ends = (Expr("require_int", (end,), "each end of randint()") for end in builder.values([a, b]))
    return call_prelude("randint", *ends)


def _choice(builder: Builder, /, seq: Node) -> Expr:
    return call_prelude("choice", Expr("require_sequence", (builder.value(seq),), "choice()"))


# Reductions


def _sum(builder: Builder, iterable: Node, /, start: Node | None = None) -> Expr:
    if start:
        iterable, start = builder.in_written_order([iterable, start])
    total = builder.temporary("total", builder.value(start) if start else constant(0))

    def emit_addition(item: Expr) -> None:
        builder.emit("assign", Expr("+", (total, item)), total)

    loops.for_each(builder, iterable, emit_addition, needs_order=False)
    return total


def _any(builder: Builder, iterable: Node, /) -> Expr:
    return _search_for(True, builder, iterable)


def _all(builder: Builder, iterable: Node, /) -> Expr:
    return _search_for(False, builder, iterable)


def _search_for(wanted: bool, builder: Builder, iterable: Node) -> Expr:
    """Gives `wanted` as soon as an item's truth equals it, and reads no further."""
    answer = builder.temporary("found" if wanted else "holds", constant(not wanted))

    def equals_wanted(test: Expr) -> Expr:
        return test if wanted else Expr("not", (test,))

    def emit_exit_if(test: Expr) -> None:
        with builder.emit_if(equals_wanted(test)):
            builder.emit("assign", constant(wanted), answer)
            builder.emit("break")

    if isinstance(iterable, ast.GeneratorExp):
        loops.emit_comprehension(
            builder,
            iterable,
            lambda: emit_exit_if(builder.condition(iterable.elt)),
            stop_when=equals_wanted(answer),
        )
    else:
        with loops.loop_over(builder, iterable, needs_order=False) as item:
            emit_exit_if(Expr("bool", (item,)))
    return answer


def _extreme(op: Op, prelude_function: str) -> Callable[..., Expr]:
    """For `max` or `min`."""

    def lower(
        builder: Builder,
        first: Node,
        /,
        *rest: Node,
        key: Node | None = None,
        default: Node | None = None,
    ) -> Expr:
        if rest and default:
            raise InputError(f"{op}() takes a `default` only with one list")
        if rest and not key:
            return Expr(op, tuple(builder.values([first, *rest])))
        if default:
            first, default = builder.in_written_order([first, default])
        iterable = ast.Tuple([first, *rest]) if rest else first
        items = loops.as_sequence(builder, iterable, needs_order=bool(key), is_lazy=bool(key))
        if key or default:
            items = builder.evaluated_once(items, "items")
        fallback = builder.evaluated_once(builder.value(default), "fallback") if default else None
        if key:
            extreme = call_prelude(f"{prelude_function}_by", items, _sort_keys(builder, items, key))
        else:
            extreme = call_prelude(prelude_function, items)
        if fallback:
            return Expr("conditional", (Expr("bool", (items,)), extreme, fallback))
        return extreme

    return lower


# Sorting


def _sorted(
    builder: Builder, iterable: Node, /, *, key: Node | None = None, reverse: Node | None = None
) -> Expr:
    if reverse:
        iterable, reverse = builder.in_written_order([iterable, reverse])
    items = loops.as_sequence(builder, iterable, needs_order=bool(key))
    return _sorted_copy(builder, builder.evaluated_once(items, "items"), key, reverse)


def _sort(
    builder: Builder, owner: Node, /, *, key: Node | None = None, reverse: Node | None = None
) -> Expr:
    items = builder.evaluated_once(builder.value(owner), "items")
    return call_prelude("overwrite", items, _sorted_copy(builder, items, key, reverse))


def _sorted_copy(builder: Builder, items: Expr, key: Node | None, reverse: Node | None) -> Expr:
    is_reversed = builder.condition(reverse) if reverse else constant(False)
    if reverse and not isinstance(reverse, ast.Constant):
        is_reversed = builder.evaluated_now(is_reversed)
    keys = _sort_keys(builder, items, key) if key else items
    return call_prelude("sorted_by", items, keys, is_reversed)


def _sort_keys(builder: Builder, items: Expr, key: Node) -> Expr:
    """A list with the key of each item. A lambda is inlined."""
    keys = builder.temporary("keys", Expr("list", (), "list"))
    if isinstance(key, ast.Lambda):
        parameters, body = argument_names(key.args), key.body
    else:  # such as `abs`, or a dictionary's `get`
        parameters = [builder.unique_name("item")]
        body = ast.Call(key, [ast.Name(parameters[0], ast.Load())], [])
    if len(parameters) != 1:
        raise InputError("a key takes one argument, as in `lambda seat: seat.score`")
    with builder.scope(parameters):
        item = variable(str(builder.names[parameters[0]]))
        with builder.emit_for(item, Expr("iterable", (items,), True)):
            builder.emit("do", Expr("append", (keys, builder.value(body))))
    return keys


# Containers


def _list(builder: Builder, iterable: Node | None = None, /) -> Expr:
    if iterable is None:
        return Expr("list", (), "list")
    return Expr("copy", (loops.as_sequence(builder, iterable),), "list")


def _tuple(builder: Builder, iterable: Node, /) -> Expr:
    return Expr("copy", (loops.as_sequence(builder, iterable),), "tuple")


def _set(builder: Builder, iterable: Node, /) -> Expr:
    return loops.as_set(loops.as_sequence(builder, iterable, needs_order=False))


def _reversed(builder: Builder, sequence: Node, /) -> Expr:
    return call_prelude("in_reverse", loops.as_sequence(builder, sequence, is_lazy=True))


def _getattr(builder: Builder, owner: Node, name: Node, /) -> Expr:
    return Expr("index", tuple(builder.values([owner, name])), "getattr")


def _get(builder: Builder, owner: Node, key: Node, default: Node | None = None, /) -> Expr:
    if default is None:  # a missing key would give None, which nothing here can use
        return Expr("index", tuple(builder.values([owner, key])))
    return Expr("get", tuple(builder.values([owner, key, default])))


def _list_method(name: str) -> Callable[..., Expr]:
    """For `count` or `index`."""

    def lower(builder: Builder, owner: Node, item: Node, /) -> Expr:
        items, wanted = builder.values([owner, item])
        return call_prelude(name, Expr("require_sequence", (items,), f"`{name}`"), wanted)

    return lower


def _extend(builder: Builder, owner: Node, iterable: Node, /) -> Expr:
    items = builder.evaluated_once(builder.value(owner), "items")
    if not isinstance(iterable, ast.GeneratorExp):
        return Expr("extend", (items, builder.value(iterable)))
    # Each item is appended before the next is computed, which may depend on it.
    loops.append_each(builder, items, iterable)
    return constant(None)


# Printing


def _print(builder: Builder, /, *arguments: Node, sep: Node | None = None) -> Expr:
    pieces: list[Node] = []
    for index, argument in enumerate(arguments):
        if index:
            pieces.append(sep or ast.Constant(" "))
        pieces += argument.values if isinstance(argument, ast.JoinedStr) else [argument]
    nodes = [piece.value if isinstance(piece, ast.FormattedValue) else piece for piece in pieces]
    formatted = [
        Expr("format", (value,), _format_specification(piece))
        for value, piece in zip(builder.values(nodes), pieces, strict=True)
    ]
    return Expr("print", tuple(formatted))


def _format_specification(piece: Node) -> str:
    match piece:
        case ast.FormattedValue(format_spec=ast.JoinedStr([ast.Constant(str(specification))])):
            return specification
    return ""


_INFINITIES = ("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity")
_LIBRARY: dict[str, Callable[..., Expr]] = {
    "abs": _unary("abs"),
    "all": _all,
    "any": _any,
    "bool": _bool,
    "divmod": _divmod,
    "float": _float,
    "getattr": _getattr,
    "int": _unary("int"),
    "len": _unary("len"),
    "list": _list,
    "max": _extreme("max", "largest"),
    "min": _extreme("min", "smallest"),
    "pow": _pow,
    "print": _print,
    "reversed": _reversed,
    "round": _round,
    "set": _set,
    "sorted": _sorted,
    "sum": _sum,
    "tuple": _tuple,
    "math.ceil": _unary("ceil"),
    "math.comb": _binary("comb"),
    "math.exp": _unary("exp"),
    "math.floor": _unary("floor"),
    "math.log": _log,
    "math.sqrt": _unary("sqrt"),
    "math.tanh": _unary("tanh"),
    "random.betavariate": _betavariate,
    "random.choice": _choice,
    "random.gammavariate": _gammavariate,
    "random.randint": _randint,
    "#standard_gamma": _unary("gammavariate"),
    "random.gauss": _gauss,
    "random.random": _nullary("random"),
    "random.uniform": _uniform,
    # Methods, whose first argument is their owner.
    "after": _binary("after"),
    "append": _binary("append"),
    "count": _list_method("count"),
    "extend": _extend,
    "get": _get,
    "index": _list_method("index"),
    "sort": _sort,
}
