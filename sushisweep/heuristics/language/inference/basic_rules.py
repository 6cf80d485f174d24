"""Typing rules for constants, logic and attributes, and what all the rules share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import get_args

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import Expr, Function, Op, constant
from sushisweep.heuristics.language.lowering.library import METHODS
from sushisweep.heuristics.language.lowering.statements import prelude_functions
from sushisweep.heuristics.language.mistakes import not_among
from sushisweep.heuristics.language.texts import TEXT_FUNCTIONS
from sushisweep.heuristics.language.types import (
    CARD_COUNTS,
    FIELDS,
    INT_LIMIT,
    NUMBERS,
    WITH_IDENTITY,
    Constraints,
    Kind,
    Type,
    kind_of,
)


class Context(Constraints, ABC):
    """What a rule can use."""

    own_fields: tuple[str, ...]

    @abstractmethod
    def typed_call(self, function: Function, arguments: Sequence[Expr], site: object) -> Expr:
        """A call of a copy of the function that is typed for these arguments."""

    def typed_prelude_call(self, name: str, site: object, *arguments: Expr) -> Expr:
        return self.typed_call(prelude_functions()[name], arguments, (site, name))


Rule = Callable[[Context, Expr], Expr]


def with_kind(kind: Kind, expr: Expr) -> Expr:
    return expr.with_type(Type(kind))


def value_type(expr: Expr) -> Type:
    """The type of an expression whose value is used."""
    if expr.type.kind == "none":
        raise InputError("this gives no value; a function needs a `return` for that")
    return expr.type


def number_kind(expr: Expr) -> Kind:
    """The kind of an expression that must be a number."""
    kind = value_type(expr).kind
    if kind in NUMBERS or kind == "unknown":
        return kind
    example = f", such as its `.{next(iter(FIELDS[kind]))}`" if kind in FIELDS else ""
    raise InputError(f"this is a {expr.type}, but a number is needed{example}")


def typed_constant(value: float | str) -> Expr:
    return with_kind(kind_of(type(value)), constant(value))


def typed_text_call(context: Context, expr: Expr, name: str, *operands: Expr) -> Expr:
    """In the place of `expr`, one of the functions on texts."""
    function = TEXT_FUNCTIONS[name]
    if not 0 <= len(function.operands) - len(operands) <= function.optional:
        raise InputError(f"{name}() does not take these arguments")
    for operand, kind in zip(operands, function.operands, strict=False):
        if kind == "int":
            number_kind(operand)
        elif operand.type.kind != "str":
            raise InputError(f"this is a {operand.type}, but a text is needed")
    call = expr.rewritten("text", *operands, detail=name)
    if function.result != "list":
        return with_kind(function.result, call)
    texts = context.type_at((expr.site, name), "list")
    context.flow(Type("str"), texts.item)
    return call.with_type(texts)


def _constant(context: Context, expr: Expr) -> Expr:
    if expr.detail is None:
        return with_kind("none", expr)
    is_large = isinstance(expr.detail, int) and abs(expr.detail) >= INT_LIMIT
    return with_kind("float" if is_large else kind_of(type(expr.detail)), expr)


def _already_typed(context: Context, expr: Expr) -> Expr:
    return expr


def _always(kind: Kind) -> Rule:
    return lambda context, expr: with_kind(kind, expr)


def truth_of(operand: Expr) -> Expr:
    if operand.type.kind in (*CARD_COUNTS, "card_view"):
        raise InputError(
            "a hand or table has a count for every card, so it is never empty; test "
            "`me.hand_size > 0`, or `any(me.table.values())`"
        )
    if value_type(operand).kind == "bool":
        return operand
    return with_kind("bool", Expr("bool", (operand,)))


def _conditional(context: Context, expr: Expr) -> Expr:
    test, then, otherwise = expr.args
    result = context.type_at(expr.site)
    context.flow(value_type(then), result)
    context.flow(value_type(otherwise), result)
    # Lowering wrote `a and b` as `b if a else a`. For bools, it can be written back.
    if result.kind == "bool" and not result.is_optional and test.op in ("variable", "field"):
        if otherwise.site == test.site:
            return with_kind("bool", Expr("and", (test, then)))
        if then.site == test.site:
            return with_kind("bool", Expr("or", (test, otherwise)))
    return expr.with_type(result)


def _call(context: Context, expr: Expr) -> Expr:
    if expr.op == "prelude":
        call = context.typed_prelude_call(expr.detail, expr.site, *expr.args)
    else:
        call = context.typed_call(expr.detail, expr.args, expr.site)
    call.line = expr.line
    return call


def _after(context: Context, expr: Expr) -> Expr:
    if [operand.type.kind for operand in expr.args] != ["seat", "str"]:
        raise InputError('`after` takes a seat and a card, as in `me.after("squid")`')
    return with_kind("seat", expr)


def field(context: Context, expr: Expr) -> Expr:
    """The attributes, and their types, are those that sushisweep/types.py declares."""
    [owner_expr], name = expr.args, expr.detail
    owner = value_type(owner_expr)
    if owner.kind == "child" and name not in FIELDS["child"]:
        return _own_field(context, expr)
    fields = FIELDS["hand"] | FIELDS["table"] if owner.kind == "counts" else FIELDS.get(owner.kind)
    if name in METHODS and name not in (fields or ()):
        raise InputError(f"`{name}` is a function; call it, as in `{name}(...)`")
    if fields is None:
        raise InputError(f"a {owner} has no `.{name}`; attributes belong to the game and its seats")
    if name not in fields:
        raise InputError(not_among(f"a {owner} has no", name, fields))
    if owner.kind == "counts":  # which of them it is, is known only in the game
        return with_kind("int", expr.rewritten("index", owner_expr, typed_constant(name)))
    annotation = fields[name]
    if not get_args(annotation):  # or else it is a Sequence
        return with_kind(_declared_kind(annotation), expr)
    item = _declared_kind(*get_args(annotation))
    unchangeable: Kind = "sequence" if item in WITH_IDENTITY else "tuple"
    sequence = context.type_at(expr.site, "list" if annotation == list[str] else unchangeable)
    context.flow(Type(item), sequence.item)
    return expr.with_type(sequence)


def _own_field(context: Context, expr: Expr) -> Expr:
    if expr.detail in context.own_fields:
        return with_kind("float", expr)
    message = not_among("a child has no", expr.detail, [*FIELDS["child"], *context.own_fields])
    raise InputError(f"{message} (a field of your own needs an assignment in `backup`)")


def _set_field(context: Context, expr: Expr) -> Expr:
    (owner, value), name = expr.args, expr.detail
    if value_type(owner).kind != "child":
        raise InputError(
            f"a {owner.type} cannot be changed; only a child can have fields of your own, as in "
            f"`node.chosen.{name}`"
        )
    if name in FIELDS["child"]:
        raise InputError(f"the search keeps `{name}` itself; give your own field another name")
    number_kind(value)
    return with_kind("none", expr)


def _declared_kind(annotation: object) -> Kind:
    """The only annotation that is not a class is the forward reference "Seat"."""
    return kind_of(annotation) if isinstance(annotation, type) else "seat"


RULES: dict[Op, Rule] = {
    "constant": _constant,
    "keyword": _already_typed,
    "argument": _already_typed,
    "not": _always("bool"),
    "and": _always("bool"),
    "or": _always("bool"),
    "conditional": _conditional,
    "call": _call,
    "prelude": _call,
    "after": _after,
    "field": field,
    "set_field": _set_field,
    "print": _always("none"),
    "format": _always("str"),
}
