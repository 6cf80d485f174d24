"""Typing rules for arithmetic and comparisons."""

from typing import get_args

from sushisweep.errors import InputError
from sushisweep.heuristics.language.inference import container_rules
from sushisweep.heuristics.language.inference.basic_rules import (
    Context,
    Rule,
    number_kind,
    typed_constant,
    value_type,
    with_kind,
)
from sushisweep.heuristics.language.ir import DRAWS, IN_PLACE, Comparison, Expr, Op
from sushisweep.heuristics.language.types import INDEXABLE, NUMBERS, Kind, widest


def _widest_operand(context: Context, expr: Expr) -> Expr:
    """As in Python, arithmetic on bools gives an int."""
    return with_kind(widest("int", *map(number_kind, expr.args)), expr)


def _numbers_to(kind: Kind) -> Rule:
    def rule(context: Context, expr: Expr) -> Expr:
        for operand in expr.args:
            number_kind(operand)
        return with_kind(kind, expr)

    return rule


def _round(context: Context, expr: Expr) -> Expr:
    number, *digits = map(number_kind, expr.args)
    return with_kind(widest("int", number) if digits else "int", expr)


def _power(context: Context, expr: Expr) -> Expr:
    """A power of ints is an int only if the exponent is not negative."""
    power, exponent = _widest_operand(context, expr), expr.args[1]
    may_be_negative = exponent.op != "constant" or exponent.detail < 0
    return with_kind("float", expr) if may_be_negative else power


def _add_or_multiply(context: Context, expr: Expr) -> Expr:
    left, right = expr.args
    if left.type.kind in INDEXABLE:
        return _concatenate_or_repeat(context, expr, left, right)
    if right.type.kind in INDEXABLE:
        return _concatenate_or_repeat(context, expr, right, left)
    return _widest_operand(context, expr)


def _concatenate_or_repeat(context: Context, expr: Expr, items: Expr, other: Expr) -> Expr:
    is_of_seats = items.type.kind == "sequence" and items.type.item.kind == "seat"
    if expr.detail == IN_PLACE and items.type.kind != "tuple" and not is_of_seats:
        if expr.op == "+" and items.op == "variable" and items.type.kind == "list":
            return container_rules.extend(context, expr.rewritten("extend", items, other))
        raise InputError(f"Python would change this list in place; write `a = a {expr.op} b`")
    if expr.op == "*":
        number_kind(other)
    elif other.type.kind not in INDEXABLE or {items.type.kind, other.type.kind} == {
        "list",
        "tuple",
    }:
        raise InputError(f"a {items.type} and a {other.type} cannot be added")
    function = "joined" if expr.op == "+" else "repeated"
    result = context.typed_prelude_call(function, expr.site, items, other)
    return container_rules.same_kind_as(context, expr.rewritten("same_kind_as", result, items))


def _comparison(context: Context, expr: Expr) -> Expr:
    left, right = map(value_type, expr.args)
    kinds = {left.kind, right.kind}
    if left.slots and right.slots and kinds in ({"tuple"}, {"list"}):
        return _lexicographic_comparison(context, expr)
    is_same_seat = kinds == {"seat"} and expr.op in ("==", "!=")
    if kinds.issubset(NUMBERS) or kinds == {"str"} or is_same_seat:
        return with_kind("bool", expr)
    raise InputError(
        f"a {left} cannot be compared with a {right} here; compare numbers, such as two scores"
    )


def _lexicographic_comparison(context: Context, expr: Expr) -> Expr:
    """`(a, b) < (c, d)` becomes `b < d if a == c else a < c`, so each side is read repeatedly."""
    left, right = expr.args
    length = len(left.type.slots or ())
    if length != len(right.type.slots or ()):
        raise InputError("tuples can be compared only if they have the same length")
    if any(part.op in ("call", *DRAWS) for part in expr.walk()):
        raise InputError("before you compare these tuples, assign each to a variable")

    def compare_at(index: int, op: Op) -> Expr:
        key = typed_constant(index)
        items = [container_rules.index(context, Expr("index", (side, key))) for side in expr.args]
        if any(item.type.kind == "unknown" for item in items):
            return Expr("error")
        return _comparison(context, Expr(op, tuple(items)))

    result = compare_at(length - 1, expr.op)
    for index in reversed(range(length - 1)):
        operands = compare_at(index, "=="), result, compare_at(index, expr.op)
        result = with_kind("bool", Expr("conditional", operands))
    return result


def _identity(context: Context, expr: Expr) -> Expr:
    """`is` is allowed where it agrees with `==`. It does not for `1 is True`, or `[1] is [1]`."""
    equality: Op = "==" if expr.op == "is" else "!="
    if {operand.type.kind for operand in expr.args} not in ({"bool"}, {"seat"}, {"str"}):
        raise InputError(f"`{expr.op}` does not compare values; write `{equality}`")
    return with_kind("bool", expr.rewritten(equality, *expr.args))


RULES: dict[Op, Rule] = {
    "+": _add_or_multiply,
    "*": _add_or_multiply,
    "**": _power,
    "round": _round,
    "is": _identity,
    "is not": _identity,
}
RULES.update(dict.fromkeys(("-", "//", "%", "negative", "abs", "min", "max"), _widest_operand))
RULES.update(dict.fromkeys(("int", "floor", "ceil", "comb", "require_int"), _numbers_to("int")))
RULES.update(dict.fromkeys(("/", "float", *DRAWS), _numbers_to("float")))
RULES.update(dict.fromkeys(("sqrt", "exp", "log", "tanh"), _numbers_to("float")))
RULES.update(dict.fromkeys(get_args(Comparison), _comparison))
