"""Typing rules for arithmetic and comparisons."""

from typing import get_args

from sushisweep.errors import InputError
from sushisweep.heuristics.language.inference import container_rules
from sushisweep.heuristics.language.inference.basic_rules import (
    Context,
    Rule,
    number_kind,
    typed_constant,
    typed_text_call,
    value_type,
    with_kind,
)
from sushisweep.heuristics.language.inference.optional_rules import (
    is_null,
    may_be_null,
    negated,
    not_null,
)
from sushisweep.heuristics.language.ir import (
    DRAWS,
    IN_PLACE,
    Comparison,
    Exponential,
    Expr,
    Op,
    Trigonometric,
)
from sushisweep.heuristics.language.mistakes import unsupported
from sushisweep.heuristics.language.types import INDEXABLE, NUMBERS, WITH_IDENTITY, Kind, widest

# These name their arguments, so that a comparison can read each of them repeatedly.
_IN_PRELUDE = {
    "<": "is_less",
    "<=": "is_at_most",
    ">": "is_greater",
    ">=": "is_at_least",
    "==": "is_equal",
    "!=": "is_unequal",
}


def _widest_operand(context: Context, expr: Expr) -> Expr:
    """As in Python, arithmetic on bools gives an int."""
    return with_kind(widest("int", *map(number_kind, expr.args)), expr)


def _numbers_to(kind: Kind) -> Rule:
    def rule(context: Context, expr: Expr) -> Expr:
        for operand in expr.args:
            number_kind(operand)
        return with_kind(kind, expr)

    return rule


def _conversion(kind: Kind) -> Rule:
    """`int` and `float` also take a text."""

    def rule(context: Context, expr: Expr) -> Expr:
        if expr.args[0].type.kind == "str":
            return typed_text_call(context, expr, kind, *expr.args)
        return _numbers_to(kind)(context, expr)

    return rule


def _str(context: Context, expr: Expr) -> Expr:
    [operand] = expr.args
    if operand.type.kind == "str":
        return operand
    if operand.type.kind not in ("int", "float"):
        raise InputError("only a whole number can become part of a text, except in `print`")
    return typed_text_call(context, expr, "str", operand)


def _extreme(context: Context, expr: Expr) -> Expr:
    """Of texts or tuples, it is that of a tuple that holds them."""
    if expr.args[0].type.kind not in ("str", *INDEXABLE):
        return _widest_operand(context, expr)
    items = container_rules.sequence(context, expr.rewritten("list", *expr.args, detail="tuple"))
    return context.typed_prelude_call(
        "largest" if expr.op == "max" else "smallest", expr.site, items
    )


def _subtract(context: Context, expr: Expr) -> Expr:
    if {operand.type.kind for operand in expr.args} == {"set"} and expr.detail != IN_PLACE:
        return context.typed_prelude_call("difference", expr.site, *expr.args)
    return _widest_operand(context, expr)


def _and_or(context: Context, expr: Expr) -> Expr:
    """`&` and `|`. On sets, `|=` would change one in place."""
    kinds = {operand.type.kind for operand in expr.args}
    is_and = expr.op == "&"
    if kinds == {"bool"}:
        return context.typed_prelude_call("both" if is_and else "either", expr.site, *expr.args)
    if kinds == {"set"} and expr.detail != IN_PLACE:
        function = "intersection" if is_and else "union"
        return context.typed_prelude_call(function, expr.site, *expr.args)
    if kinds.issubset(NUMBERS):
        raise unsupported(f"`{expr.op}` on numbers", "write `and` or `or`")
    fix = "write `a = a.intersection(b)`" if is_and else "write `a.update(b)`"
    raise unsupported(f"`{expr.op}` here", fix)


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
    if left.type.kind == "str" and expr.op == "+":
        return typed_text_call(context, expr, "+", left, right)
    if left.type.kind in INDEXABLE:
        return _concatenate_or_repeat(context, expr, left, right)
    if right.type.kind in INDEXABLE:
        return _concatenate_or_repeat(context, expr, right, left)
    return _widest_operand(context, expr)


def _concatenate_or_repeat(context: Context, expr: Expr, items: Expr, other: Expr) -> Expr:
    is_a_fact = items.type.kind == "sequence" and items.type.item.kind in WITH_IDENTITY
    if expr.detail == IN_PLACE and items.type.kind != "tuple" and not is_a_fact:
        target = items.args[0] if items.op == "not_null" else items
        if expr.op == "+" and target.op == "variable" and items.type.kind == "list":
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
    is_equality = expr.op in ("==", "!=")
    if is_equality and any(map(may_be_null, expr.args)):
        return _equality_with_none(context, expr)
    expr = expr.rewritten(expr.op, *(not_null(context, side) for side in expr.args))
    left, right = map(value_type, expr.args)
    kinds = {left.kind, right.kind}
    if kinds.issubset(NUMBERS) or kinds == {"str"} or (is_equality and _have_identity(kinds)):
        return with_kind("bool", expr)
    if kinds in ({"tuple"}, {"list"}):
        can_read_again = not any(part.op in ("call", *DRAWS) for part in expr.walk())
        if left.slots and right.slots and len(left.slots) == len(right.slots):
            if can_read_again:
                return _lexicographic_comparison(context, expr)
            return context.typed_prelude_call(_IN_PRELUDE[expr.op], expr.site, *expr.args)
        if is_equality:
            return _equality_by("same_items", context, expr)
        order = context.typed_prelude_call("compare", expr.site, *expr.args)
        return with_kind("bool", expr.rewritten(expr.op, order, typed_constant(0)))
    if kinds == {"set"} and is_equality:
        return _equality_by("same_set", context, expr)
    raise InputError(
        f"a {left} cannot be compared with a {right} here; compare numbers, such as two scores"
    )


def _have_identity(kinds: set[Kind]) -> bool:
    return len(kinds) == 1 and kinds.issubset(WITH_IDENTITY)


def _equality_by(prelude_function: str, context: Context, expr: Expr) -> Expr:
    are_equal = context.typed_prelude_call(prelude_function, expr.site, *expr.args)
    return are_equal if expr.op == "==" else negated(are_equal)


def _equality_with_none(context: Context, expr: Expr) -> Expr:
    others = [side for side in expr.args if side.op != "null"]
    if len(others) != 1:
        return _equality_by("same", context, expr)
    return is_null(others[0]) if expr.op == "==" else negated(is_null(others[0]))


def _lexicographic_comparison(context: Context, expr: Expr) -> Expr:
    """`(a, b) < (c, d)` becomes `b < d if a == c else a < c`, so each side is read repeatedly."""
    length = len(expr.args[0].type.slots or ())

    def compare_at(index: int, op: Op) -> Expr:
        key = typed_constant(index)
        items = [container_rules.index(context, Expr("index", (side, key))) for side in expr.args]
        if any(item.type.kind == "unknown" for item in items):
            return Expr("error")
        return _comparison(context, Expr(op, tuple(items), site=(expr.site, index, op)))

    result = compare_at(length - 1, expr.op)
    for index in reversed(range(length - 1)):
        operands = compare_at(index, "=="), result, compare_at(index, expr.op)
        result = with_kind("bool", Expr("conditional", operands))
    return result


def _identity(context: Context, expr: Expr) -> Expr:
    """`is` is allowed where it agrees with `==`. It does not for `1 is True`, or `[1] is [1]`."""
    equality: Op = "==" if expr.op == "is" else "!="
    kinds = {operand.type.kind for operand in expr.args}
    if "null" not in kinds and kinds not in ({"bool"}, {"str"}) and not _have_identity(kinds):
        raise InputError(f"`{expr.op}` does not compare values; write `{equality}`")
    return _comparison(context, expr.rewritten(equality, *expr.args))


RULES: dict[Op, Rule] = {
    "+": _add_or_multiply,
    "*": _add_or_multiply,
    "-": _subtract,
    "&": _and_or,
    "|": _and_or,
    "**": _power,
    "min": _extreme,
    "max": _extreme,
    "round": _round,
    "int": _conversion("int"),
    "float": _conversion("float"),
    "str": _str,
    "is": _identity,
    "is not": _identity,
}
RULES.update(dict.fromkeys(("//", "%", "negative", "abs"), _widest_operand))
RULES.update(dict.fromkeys(("floor", "ceil", "comb", "require_int"), _numbers_to("int")))
RULES.update(dict.fromkeys(("/", *DRAWS), _numbers_to("float")))
RULES.update(dict.fromkeys(get_args(Exponential) + get_args(Trigonometric), _numbers_to("float")))
RULES.update(dict.fromkeys(get_args(Comparison), _comparison))
