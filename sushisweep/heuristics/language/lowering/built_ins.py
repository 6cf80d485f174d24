"""Lowers calls of Python's built-in functions."""

import ast
from collections.abc import Callable

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import Expr, Op, constant, variable
from sushisweep.heuristics.language.lowering import loops
from sushisweep.heuristics.language.lowering.builder import Builder, call_prelude
from sushisweep.heuristics.language.mistakes import unsupported
from sushisweep.heuristics.language.signatures import argument_names

Node = ast.expr
Lowering = Callable[..., Expr]

# Numbers


def unary(op: Op) -> Lowering:
    def lower(builder: Builder, x: Node, /) -> Expr:
        return Expr(op, (builder.value(x),))

    return lower


def binary(op: Op) -> Lowering:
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


def _extreme(op: Op, prelude_function: str) -> Lowering:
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


def _next(builder: Builder, iterator: Node, default: Node | None = None, /) -> Expr:
    generator = _as_generator(builder, iterator)
    if default:
        first, *later = generator.generators
        source, default = builder.in_written_order([first.iter, default])
        first = ast.comprehension(first.target, source, first.ifs, first.is_async)
        generator = ast.GeneratorExp(generator.elt, [first, *later])
    result = builder.temporary("first", builder.value(default) if default else None)
    needs_flag = not default or len(generator.generators) > 1
    is_found = builder.temporary("found", constant(False)) if needs_flag else None

    def emit_exit() -> None:
        builder.emit("assign", builder.value(generator.elt), result)
        if is_found:
            builder.emit("assign", constant(True), is_found)
        builder.emit("break")

    loops.emit_comprehension(builder, generator, emit_exit, stop_when=is_found)
    if is_found and not default:
        with builder.emit_if(Expr("not", (is_found,))):
            builder.emit("raise", constant("next() finds no item; give it a default"))
    return result


def _as_generator(builder: Builder, iterator: Node) -> ast.GeneratorExp:
    """The iterator must be made in place, as nothing keeps count of the items that were read."""
    if isinstance(iterator, ast.GeneratorExp):
        return iterator
    name = builder.library_callee(iterator)
    match iterator:
        case ast.Call(args=[function, items], keywords=[]) if name in ("filter", "map"):
            return _generator_for(name, builder, function, items)
        case ast.Call(args=[items], keywords=[]) if name == "iter":
            return _each_of(builder.unique_name("item"), items)
        case ast.Call() if name in ("enumerate", "reversed", "zip"):
            return _each_of(builder.unique_name("item"), iterator)
    raise unsupported(
        "`next` on this value", "write the generator in the call, as in `next(x for x in items)`"
    )


def _iter(builder: Builder, iterable: Node, /) -> Expr:
    return builder.value(_each_of(builder.unique_name("item"), iterable))


def _map(builder: Builder, function: Node, iterable: Node, /) -> Expr:
    return builder.value(_generator_for("map", builder, function, iterable))


def _filter(builder: Builder, function: Node, iterable: Node, /) -> Expr:
    return builder.value(_generator_for("filter", builder, function, iterable))


def _generator_for(name: str, builder: Builder, function: Node, items: Node) -> ast.GeneratorExp:
    """The one that means the same as `map` or `filter`."""
    parameter, body = _as_lambda(builder, function)
    generator = _each_of(parameter, items)
    if name == "map":
        generator.elt = body
    else:
        generator.generators[0].ifs.append(body)
    return generator


def _each_of(name: str, iterable: Node) -> ast.GeneratorExp:
    clause = ast.comprehension(ast.Name(name, ast.Store()), iterable, [], 0)
    return ast.GeneratorExp(ast.Name(name, ast.Load()), [clause])


def _as_lambda(builder: Builder, function: Node) -> tuple[str, Node]:
    """The parameter and the body. It may also be a name such as `abs`, or None for the identity."""
    if isinstance(function, ast.Lambda):
        parameters = argument_names(function.args)
        if len(parameters) != 1:
            raise InputError("this lambda must take one argument, as in `lambda seat: seat.score`")
        return parameters[0], function.body
    item = ast.Name(builder.unique_name("item"), ast.Load())
    if isinstance(function, ast.Constant) and function.value is None:
        return item.id, item
    return item.id, ast.Call(function, [item], [])


# Sorting


def _sorted(
    builder: Builder, iterable: Node, /, *, key: Node | None = None, reverse: Node | None = None
) -> Expr:
    if reverse:
        iterable, reverse = builder.in_written_order([iterable, reverse])
    items = loops.as_sequence(builder, iterable, needs_order=bool(key))
    return sorted_copy(builder, builder.evaluated_once(items, "items"), key, reverse)


def sorted_copy(builder: Builder, items: Expr, key: Node | None, reverse: Node | None) -> Expr:
    is_reversed = builder.condition(reverse) if reverse else constant(False)
    if reverse and not isinstance(reverse, ast.Constant):
        is_reversed = builder.evaluated_now(is_reversed)
    keys = _sort_keys(builder, items, key) if key else items
    return call_prelude("sorted_by", items, keys, is_reversed)


def _sort_keys(builder: Builder, items: Expr, key: Node) -> Expr:
    """A list with the key of each item. A lambda is inlined."""
    keys = builder.temporary("keys", Expr("list", (), "list"))
    parameter, body = _as_lambda(builder, key)
    with builder.scope([parameter]):
        item = variable(str(builder.names[parameter]))
        with builder.emit_for(item, Expr("iterable", (items,), True)):
            builder.emit("do", Expr("append", (keys, builder.value(body))))
    return keys


# Containers


def _list(builder: Builder, iterable: Node | None = None, /) -> Expr:
    if iterable is None:
        return Expr("list", (), "list")
    return Expr("copy", (loops.as_sequence(builder, iterable),), "list")


def _tuple(builder: Builder, iterable: Node | None = None, /) -> Expr:
    if iterable is None:
        return Expr("list", (), "tuple")
    return Expr("copy", (loops.as_sequence(builder, iterable),), "tuple")


def _set(builder: Builder, iterable: Node | None = None, /) -> Expr:
    if iterable is None:
        return Expr("copy", (Expr("list", (), "list"),), "set")
    return loops.as_set(loops.as_sequence(builder, iterable, needs_order=False))


def _dict(builder: Builder, source: Node | None = None, /, **entries: Node) -> Expr:
    written = ast.Dict([ast.Constant(key) for key in entries], list(entries.values()))
    if source is None:
        return builder.value(written)
    return filled(builder, Expr("dict"), [source, written] if entries else [source])


def _from_keys(builder: Builder, iterable: Node, value: Node | None = None, /) -> Expr:
    keys = builder.evaluated_now(loops.as_sequence(builder, iterable))
    return call_prelude("from_keys", keys, builder.value(value or ast.Constant(None)))


def filled(builder: Builder, empty: Expr, sources: list[Node]) -> Expr:
    """A new dictionary, which is updated from each source in turn."""
    table = builder.temporary("table", empty)
    for source in sources:
        builder.emit("do", Expr("method", (table, builder.value(source)), "update"))
    return table


def _reversed(builder: Builder, sequence: Node, /) -> Expr:
    return call_prelude("in_reverse", loops.as_sequence(builder, sequence, is_lazy=True))


def _getattr(builder: Builder, owner: Node, name: Node, /) -> Expr:
    return Expr("index", tuple(builder.values([owner, name])), "getattr")


# Printing


def _print(builder: Builder, /, *arguments: Node, sep: Node | None = None) -> Expr:
    pieces: list[Node] = []
    for index, argument in enumerate(arguments):
        if index:
            pieces.append(sep or ast.Constant(" "))
        pieces += argument.values if isinstance(argument, ast.JoinedStr) else [argument]
    nodes = [piece.value if isinstance(piece, ast.FormattedValue) else piece for piece in pieces]
    formatted = [
        Expr("format", (value,), format_specification(piece))
        for value, piece in zip(builder.values(nodes), pieces, strict=True)
    ]
    return Expr("print", tuple(formatted))


def format_specification(piece: Node) -> str:
    match piece:
        case ast.FormattedValue(format_spec=ast.JoinedStr([ast.Constant(str(specification))])):
            return specification
    return ""


_INFINITIES = ("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity")
LOWERINGS: dict[str, Lowering] = {
    "abs": unary("abs"),
    "all": _all,
    "any": _any,
    "bool": _bool,
    "dict": _dict,
    "dict.fromkeys": _from_keys,
    "divmod": _divmod,
    "filter": _filter,
    "float": _float,
    "getattr": _getattr,
    "int": unary("int"),
    "iter": _iter,
    "len": unary("len"),
    "list": _list,
    "map": _map,
    "max": _extreme("max", "largest"),
    "min": _extreme("min", "smallest"),
    "next": _next,
    "pow": _pow,
    "print": _print,
    "reversed": _reversed,
    "round": _round,
    "set": _set,
    "sorted": _sorted,
    "str": unary("str"),
    "sum": _sum,
    "tuple": _tuple,
}
