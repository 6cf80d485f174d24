"""Lowers every kind of loop and comprehension to `for` statements over a sequence or a range.

Loops are fused where the syntax shows what they read: `for i, x in enumerate(xs)` is one loop with
a counter, and builds no list of pairs. Elsewhere, `as_sequence` collects the items in a list.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import KNOWN_KEY, Expr, View, constant
from sushisweep.heuristics.language.lowering.builder import (
    Builder,
    Definition,
    assigned_names,
    call_prelude,
    has_star,
)
from sushisweep.heuristics.language.lowering.library import VIEW_METHODS
from sushisweep.heuristics.language.mistakes import unsupported

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
# The functions and methods whose items a loop can compute as it goes.
FUSED_CALLS = ("range", "enumerate", "zip", *VIEW_METHODS)


def is_fused_call(builder: Builder, node: ast.expr) -> bool:
    is_plain_call = isinstance(node, ast.Call) and not has_star(node.args)
    return is_plain_call and builder.library_callee(node) in FUSED_CALLS


@contextmanager
def loop_over(builder: Builder, iterable: ast.expr, needs_order: bool = True) -> Iterator[Expr]:
    """Emits a loop and yields its item. What is emitted inside becomes the loop's body.

    A set is refused if the body's result depends on the order of the items.
    """
    if isinstance(iterable, ast.Call) and is_fused_call(builder, iterable):
        with _fused_loop(builder, iterable) as item:
            yield item
        return
    if isinstance(iterable, ast.GeneratorExp):
        source = as_sequence(builder, iterable, is_lazy=True)
    else:
        source = builder.value(iterable)
    item = builder.temporary("item")
    with builder.emit_for(item, Expr("iterable", (source,), needs_order)):
        yield item


def _fused_loop(builder: Builder, call: ast.Call) -> AbstractContextManager[Expr]:
    name = builder.library_callee(call)
    named = {keyword.arg or "**": keyword.value for keyword in call.keywords}
    loops: dict[str, Callable[..., AbstractContextManager[Expr]]] = {
        "range": _loop_over_range,
        "enumerate": _loop_over_enumerate,
        "zip": _loop_over_zip,
    }
    try:
        if isinstance(call.func, ast.Attribute):
            return _loop_over_view(builder, call.func, *call.args, **named)
        return loops[name](builder, *call.args, **named)
    except TypeError:  # nothing has run yet but the binding of the arguments
        raise InputError(f"{name}() does not take these arguments") from None


@contextmanager
def _loop_over_range(builder: Builder, first: ast.expr, /, *rest: ast.expr) -> Iterator[Expr]:
    match builder.values([first, *rest]):
        case [stop]:
            start, step = constant(0), 1
        case [start, stop]:
            step = 1
        case [start, stop, Expr(op="constant", detail=int(step))] if step != 0:
            pass
        case _:
            raise InputError("the step of a range must be a fixed whole number other than 0")
    item = builder.temporary("item")
    bounds = builder.evaluated_now(start), builder.evaluated_once(stop, "end")
    with builder.emit_for(item, Expr("range", bounds, step)):
        yield item


@contextmanager
def _loop_over_enumerate(
    builder: Builder, /, iterable: ast.expr, start: ast.expr | None = None
) -> Iterator[Expr]:
    first_index = constant(0)
    if start:
        iterable, start = builder.in_written_order([iterable, start])
        first_index = Expr("require_int", (builder.value(start),))
    counter = builder.temporary("counter", first_index)
    with loop_over(builder, iterable) as item:
        index = builder.temporary("index", counter)
        builder.emit("assign", Expr("+", (counter, constant(1))), counter)
        yield Expr("list", (index, item), "tuple")


@contextmanager
def _loop_over_zip(
    builder: Builder, first: ast.expr, /, *rest: ast.expr, strict: ast.expr | None = None
) -> Iterator[Expr]:
    sequences = [
        builder.evaluated_once(as_sequence(builder, iterable, is_lazy=True), "items")
        for iterable in (first, *rest)
    ]
    lengths = tuple(Expr("len", (sequence,)) for sequence in sequences)
    shortest = Expr("min", lengths)
    if strict:
        lengths_differ = Expr("<", (shortest, Expr("max", lengths)))
        with builder.emit_if(Expr("and", (builder.condition(strict), lengths_differ))):
            builder.emit("raise", constant("the lists of a strict zip() differ in length"))
    index = builder.temporary("index")
    indices = Expr("range", (constant(0), builder.evaluated_once(shortest, "end")), 1)
    with builder.emit_for(index, indices) as loop:
        loop.zipped = tuple(sequences)
        items = tuple(Expr("index", (sequence, index)) for sequence in sequences)
        yield Expr("list", items, "tuple")


@contextmanager
def _loop_over_view(builder: Builder, method: ast.Attribute, /) -> Iterator[Expr]:
    """Over the keys, values or items of a dictionary, a hand or the like."""
    mapping = builder.evaluated_once(builder.value(method.value), "table")
    key = builder.temporary("item" if method.attr == "keys" else "key")
    with builder.emit_for(key, Expr("keys", (mapping,))):
        value = Expr("index", (mapping, key), KNOWN_KEY)
        items = {"keys": key, "values": value, "items": Expr("list", (key, value), "tuple")}
        yield items[method.attr]


def bind_item(builder: Builder, target: ast.expr, item: Expr) -> None:
    """Assigns a loop's item to its target. A pair from `zip` or the like is never built."""
    if isinstance(target, ast.Tuple) and item.op == "list" and len(target.elts) == len(item.args):
        leaves = _leaves(target)
        are_distinct = len(set(map(ast.dump, leaves))) == len(leaves)
        if are_distinct and builder.are_independent(leaves, item):
            for part, part_item in zip(target.elts, item.args, strict=True):
                bind_item(builder, part, part_item)
            return
    if not builder.coalesce(item, target):
        builder.assign(target, item)


def _leaves(target: ast.expr) -> list[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        return [leaf for part in target.elts for leaf in _leaves(part)]
    return [target]


def emit_comprehension(
    builder: Builder,
    node: Comprehension,
    emit_body: Callable[[], object],
    stop_when: Expr | None = None,
) -> None:
    """Emits its loops and tests around the body. `stop_when` carries a `break` out of them all."""
    first, *later = node.generators
    if any(clause.is_async for clause in node.generators):
        raise unsupported("`async`", "remove the word")
    with ExitStack() as nesting:
        # As in Python, the first iterable is evaluated outside the comprehension's scope.
        item = nesting.enter_context(loop_over(builder, first.iter))
        own_names = assigned_names(clause.target for clause in node.generators)
        nesting.enter_context(builder.scope(own_names))
        for clause in (first, *later):
            if clause is not first:
                if stop_when:
                    nesting.callback(_emit_break_if, builder, stop_when)
                item = nesting.enter_context(loop_over(builder, clause.iter))
            bind_item(builder, clause.target, item)
            for test in clause.ifs:
                nesting.enter_context(builder.emit_if(builder.condition(test)))
        emit_body()


def _emit_break_if(builder: Builder, test: Expr) -> None:
    with builder.emit_if(test):
        builder.emit("break")


def for_each(
    builder: Builder,
    iterable: ast.expr,
    emit_body: Callable[[Expr], object],
    needs_order: bool = True,
) -> None:
    """Like `loop_over`, for a body that has no `break`. So a comprehension can be fused too."""
    if isinstance(iterable, ast.GeneratorExp | ast.ListComp):
        emit_comprehension(builder, iterable, lambda: emit_body(builder.value(iterable.elt)))
    else:
        with loop_over(builder, iterable, needs_order) as item:
            emit_body(item)


def append_each(builder: Builder, items: Expr, iterable: ast.expr) -> None:
    for_each(builder, iterable, lambda item: builder.emit("do", Expr("append", (items, item))))


def as_sequence(
    builder: Builder, iterable: ast.expr, needs_order: bool = True, is_lazy: bool = False
) -> Expr:
    """The items as something that can be indexed and read twice. A list is not copied.

    `is_lazy` says that other code may run before Python would have read all the items.
    """
    is_comprehension = isinstance(iterable, ast.GeneratorExp | ast.ListComp)
    if not is_comprehension and not is_fused_call(builder, iterable):
        return Expr("indexable", (builder.value(iterable),), needs_order)
    items = builder.temporary("items", Expr("list", (), "list"))
    append_each(builder, items, iterable)
    if is_lazy and not isinstance(iterable, ast.ListComp):
        builder.block[-1].view = View(items, _late_bound_variables(builder, iterable))
    return items


def _late_bound_variables(builder: Builder, iterable: ast.expr) -> tuple[str, ...]:
    """A generator expression evaluates its first iterable at once, and the rest with each item."""
    if not isinstance(iterable, ast.GeneratorExp):
        return ()
    first, *later = iterable.generators
    own_names = assigned_names(clause.target for clause in iterable.generators)
    variables: list[str] = []
    for part in (iterable.elt, *first.ifs, *later):
        for node in ast.walk(part):
            if isinstance(node, ast.Name) and node.id not in own_names:
                binding = builder.names.get(node.id)
                if isinstance(binding, Definition):
                    variables += binding.captured
                elif isinstance(binding, str):
                    variables.append(binding)
    return tuple(variables)


def lower_comprehension(builder: Builder, node: Comprehension) -> Expr:
    if isinstance(node, ast.GeneratorExp):
        return Expr("copy", (as_sequence(builder, node, is_lazy=True),), "generator")
    if isinstance(node, ast.DictComp):
        table = builder.temporary("table", Expr("dict"))

        def emit_store() -> None:
            key, value = builder.values([node.key, node.value])
            builder.emit("do", Expr("store", (table, key, value)))

        emit_comprehension(builder, node, emit_store)
        return table
    items = as_sequence(builder, ast.ListComp(node.elt, node.generators))
    return as_set(items) if isinstance(node, ast.SetComp) else items


def lower_fused_call(builder: Builder, call: ast.Call) -> Expr:
    """The value of `range(...)`, `zip(...)` or the like, where no loop reads it directly."""
    name = builder.library_callee(call)
    items = as_sequence(builder, call, is_lazy=True)
    loop = builder.block[-1]
    if name in VIEW_METHODS and loop.op == "for":  # unless it was dropped as unreachable
        return Expr("view", (items, *loop.value.args))
    return Expr("copy", (items,), "tuple" if name == "range" else "generator")


def as_set(items: Expr) -> Expr:
    return Expr("copy", (call_prelude("distinct", items),), "set")
