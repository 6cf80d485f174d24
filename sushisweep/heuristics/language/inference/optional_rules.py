"""Typing rules for None.

A type is *optional* if None can flow into it. An operation that needs a real value gets a
`not_null` around each optional operand, which is a fault wherever Python would raise an error.

A variable may be None and nothing else, like an argument that its caller left out. The code that
such a variable's test rules out is not typed, as in sparse conditional constant propagation
(Wegman and Zadeck, 1991).
"""

from sushisweep.errors import InputError
from sushisweep.heuristics.language.inference.basic_rules import (
    Context,
    Rule,
    truth_of,
    value_type,
    with_kind,
)
from sushisweep.heuristics.language.ir import DRAWS, Expr, Op
from sushisweep.heuristics.language.types import Type

_TESTS: tuple[Op, ...] = ("not_null", "bool", "==", "!=", "is", "is not")
_PASS_IT_ON: tuple[Op, ...] = ("conditional", "call", "prelude", "list", "format")


def may_be_null(expr: Expr) -> bool:
    return expr.type.is_optional and expr.op != "not_null"


def _takes_none(expr: Expr, place: int) -> bool:
    match expr.op:
        case "dict":
            return place % 2 == 1
        case "append" | "store":
            return place == len(expr.args) - 1
        case "get" | "has" | "method":
            return place > 0
    return expr.op in (*_TESTS, *_PASS_IT_ON)


def with_operands_checked(context: Context, expr: Expr) -> Expr:
    expr.args = tuple(
        operand if _takes_none(expr, place) else not_null(context, operand)
        for place, operand in enumerate(expr.args)
    )
    return expr


def not_null(context: Context, expr: Expr) -> Expr:
    """The same value, for a use that needs one."""
    if not may_be_null(expr):
        return expr
    if expr.type.kind == "null":
        raise InputError("this is always None, but a value is needed")
    # A container keeps its type, which its aliases share.
    result = expr.type if expr.type.is_container else Type(expr.type.kind)
    if result.kind == "str":
        context.text_flows.append((expr.type, result))
    return Expr("not_null", (expr,), type=result, site=expr.site)


def is_null(expr: Expr) -> Expr:
    value_type(expr)
    return with_kind("bool", Expr("is_null", (expr,)))


def negated(test: Expr) -> Expr:
    return with_kind("bool", Expr("not", (test,)))


def known_truth(test: Expr) -> bool | None:
    """Its value if the types alone decide it, and if it has no side effects."""
    if any(part.op in ("call", *DRAWS) for part in test.walk()):
        return None
    return _truth(test)


def _truth(test: Expr) -> bool | None:
    match test.op:
        case "is_null" if test.args[0].type.kind == "null":
            return True
        case "==" if test.detail == "has_length":
            length, expected = test.args
            slots = length.args[0].type.slots
            return len(slots) == expected.detail if slots else None
        case "not":
            truth = _truth(test.args[0])
            return None if truth is None else not truth
        case "and" | "or":
            deciding = test.op == "or"
            truths = [_truth(operand) for operand in test.args]
            if deciding in truths:
                return deciding
            return None if None in truths else not deciding
    return None


def _bool(context: Context, expr: Expr) -> Expr:
    [operand] = expr.args
    if not may_be_null(operand):
        return truth_of(operand)
    if operand.type.kind == "null":
        return negated(is_null(operand))
    if operand.op != "variable":  # it is about to be read twice
        return context.typed_prelude_call("is_true", expr.site, operand)
    both = negated(is_null(operand)), truth_of(not_null(context, operand))
    return with_kind("bool", expr.rewritten("and", *both))


RULES: dict[Op, Rule] = {
    "null": lambda context, expr: with_kind("null", expr),
    "not_null": lambda context, expr: not_null(context, expr.args[0]),
    "bool": _bool,
}
