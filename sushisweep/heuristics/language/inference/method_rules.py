"""The typing rule for a method: its owner's type says which function of the prelude it is."""

from sushisweep.errors import InputError
from sushisweep.heuristics.language.inference.basic_rules import Context, Rule, typed_text_call
from sushisweep.heuristics.language.inference.optional_rules import not_null
from sushisweep.heuristics.language.ir import Expr, Op
from sushisweep.heuristics.language.mistakes import not_among
from sushisweep.heuristics.language.texts import TEXT_METHODS
from sushisweep.heuristics.language.types import BY_NAME, INDEXABLE

# The prelude's function for a method, by the method's name and its number of arguments.
_Methods = dict[tuple[str, int], str]
_OF_TUPLE: _Methods = {("count", 1): "count", ("index", 1): "index"}
_OF_ANY_DICTIONARY: _Methods = {
    ("clear", 0): "clear_dict",
    ("pop", 2): "pop_or",
    ("setdefault", 2): "set_default",
    ("update", 1): "update_from_pairs",
}
_METHODS: dict[str, _Methods] = {
    "tuple": _OF_TUPLE,
    "sequence": _OF_TUPLE,
    "list": {
        **_OF_TUPLE,
        ("clear", 0): "clear_list",
        ("copy", 0): "copy_of_list",
        ("insert", 2): "insert",
        ("pop", 0): "pop_last",
        ("pop", 1): "pop",
        ("remove", 1): "remove",
        ("reverse", 0): "reverse",
    },
    "set": {
        ("add", 1): "add",
        ("copy", 0): "copy_of_set",
        ("difference", 1): "difference",
        ("discard", 1): "discard",
        ("intersection", 1): "intersection",
        ("issubset", 1): "is_subset",
        ("remove", 1): "remove_from_set",
        ("union", 1): "union",
        ("update", 1): "add_each",
    },
    "dict": {**_OF_ANY_DICTIONARY, ("copy", 0): "copy_of_dict", ("pop", 1): "pop"},
    "defaultdict": _OF_ANY_DICTIONARY,
    "Counter": {
        **_OF_ANY_DICTIONARY,
        ("most_common", 0): "most_common",
        ("most_common", 1): "most_common_first",
        ("total", 0): "total",
        ("update", 1): "count_each",
    },
}
# What `update` becomes when its argument has keys.
_FROM_MAPPING = {"update_from_pairs": "update", "count_each": "add_counts"}
_WITH_TUPLE = {"startswith": "starts_with_any", "endswith": "ends_with_any"}


def _method(context: Context, expr: Expr) -> Expr:
    name = expr.detail
    owner, *arguments = expr.args
    kind: str = owner.type.kind
    if kind == "str":
        return _text_method(context, expr)
    if kind in BY_NAME:
        raise InputError(
            f"a {owner.type} has no `{name}`; use `me.cards` for a list of the hand's cards, "
            "or `dict(...)` for a copy of the counts"
        )
    if owner.type.missing:
        kind = "Counter" if owner.type.missing == "Counter" else "defaultdict"
    methods = _METHODS.get(kind, {})
    names = [known for known, _ in methods]
    if not names:
        raise InputError(f"`{name}` needs a list, but this is a {owner.type}")
    if name not in names:
        raise InputError(not_among(f"this {owner.type} has no", name, names))
    function = methods.get((name, len(arguments)))
    if function is None:
        raise InputError(f"{name}() does not take these arguments")
    if function in _FROM_MAPPING and arguments[0].type.kind in ("dict", *BY_NAME):
        function = _FROM_MAPPING[function]
    return context.typed_prelude_call(function, expr.site, *expr.args)


def _text_method(context: Context, expr: Expr) -> Expr:
    name = expr.detail
    operands = [not_null(context, operand) for operand in expr.args]
    if len(operands) == 2 and name == "join":
        return context.typed_prelude_call("join", expr.site, *operands)
    if len(operands) == 2 and name in _WITH_TUPLE and operands[1].type.kind in INDEXABLE:
        if operands[1].type.kind == "list":
            raise InputError(f"{name}() takes a text or a tuple; put `tuple(...)` around the list")
        return context.typed_prelude_call(_WITH_TUPLE[name], expr.site, *operands)
    if name not in TEXT_METHODS:
        raise InputError(not_among("a text has no", name, TEXT_METHODS))
    return typed_text_call(context, expr, name, *operands)


RULES: dict[Op, Rule] = {"method": _method}
