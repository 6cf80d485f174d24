"""Lowers calls of methods. The first argument of each lowering is the method's owner.

Most of them depend on their owner's type, so inference/method_rules.py finishes the work.
"""

import ast

from sushisweep.heuristics.language.ir import Expr, constant
from sushisweep.heuristics.language.lowering import loops
from sushisweep.heuristics.language.lowering.builder import Builder, call_prelude, check_can_change
from sushisweep.heuristics.language.lowering.built_ins import Lowering, Node, binary, sorted_copy
from sushisweep.heuristics.language.lowering.library import METHODS, MUTATING_METHODS, VIEW_METHODS


def check_owner(method: str, owner: Node) -> None:
    if method in MUTATING_METHODS:
        check_can_change(owner)


def _by_type(name: str) -> Lowering:
    def lower(builder: Builder, owner: Node, /, *arguments: Node) -> Expr:
        return Expr("method", tuple(builder.values([owner, *arguments])), name)

    return lower


def _sort(
    builder: Builder, owner: Node, /, *, key: Node | None = None, reverse: Node | None = None
) -> Expr:
    items = builder.evaluated_once(builder.value(owner), "items")
    return call_prelude("overwrite", items, sorted_copy(builder, items, key, reverse))


def _get(builder: Builder, owner: Node, key: Node, default: Node | None = None, /) -> Expr:
    return Expr("get", tuple(builder.values([owner, key, default or ast.Constant(None)])))


def _extend(builder: Builder, owner: Node, iterable: Node, /) -> Expr:
    items = builder.evaluated_once(builder.value(owner), "items")
    if not isinstance(iterable, ast.GeneratorExp):
        return Expr("extend", (items, builder.value(iterable)))
    # Each item is appended before the next is computed, which may depend on it.
    loops.append_each(builder, items, iterable)
    return constant(None)


LOWERINGS: dict[str, Lowering] = {
    name: _by_type(name) for name in METHODS if name not in VIEW_METHODS
} | {
    "after": binary("after"),
    "append": binary("append"),
    "extend": _extend,
    "get": _get,
    "sort": _sort,
}
