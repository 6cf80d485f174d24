"""Typing rules for lists, tuples, sets and dictionaries, and for hands and the like."""

from collections.abc import Sequence

from sushisweep.errors import InputError
from sushisweep.heuristics.language.inference.basic_rules import (
    Context,
    Rule,
    field,
    number_kind,
    typed_constant,
    typed_text_call,
    value_type,
    with_kind,
)
from sushisweep.heuristics.language.inference.optional_rules import may_be_null, not_null
from sushisweep.heuristics.language.ir import IN_SET, KNOWN_KEY, Expr, Op
from sushisweep.heuristics.language.types import (
    BY_NAME,
    CARD_COUNTS,
    INDEXABLE,
    NUMBERS,
    SEQUENCES,
    TABLE_ALIASES,
    WITH_IDENTITY,
    Kind,
    Type,
    widest,
)

# Construction


def sequence(context: Context, expr: Expr) -> Expr:
    indices = tuple(range(len(expr.args)))
    return expr.with_type(_literal_type(context, expr.site, expr.detail, indices, expr.args))


def _dict(context: Context, expr: Expr) -> Expr:
    keys, values = expr.args[::2], expr.args[1::2]
    constant_keys = tuple(key.detail for key in keys if key.op == "constant")
    has_fixed_shape = len(set(constant_keys)) == len(keys)
    slots = constant_keys if has_fixed_shape else ()
    dictionary = _literal_type(context, expr.site, "dict", slots, values)
    dictionary.missing = expr.detail
    for key in keys:
        _check_key(context, dictionary, key)
        context.flow(key.type, dictionary.key)
    return expr.with_type(dictionary)


def _literal_type(
    context: Context, site: object, kind: Kind, keys: tuple[object, ...], values: Sequence[Expr]
) -> Type:
    container = context.type_at(site, kind, keys)
    for index, value in enumerate(values):
        slot = container.slots[keys[index]] if container.slots else container.item
        context.flow(value_type(value), slot)
    kinds = {value.type.kind for value in values}
    if kinds.issubset(NUMBERS) or (len(kinds) == 1 and kinds.issubset(("str", *WITH_IDENTITY))):
        context.item_type(container)  # items that are alike share one type
    return container


def _copy(context: Context, expr: Expr) -> Expr:
    return _copy_as(expr.detail, context, expr)


def _copy_as(kind: Kind, context: Context, copy: Expr) -> Expr:
    result = context.type_at((copy.site, kind), kind)
    context.unify(result.item, context.item_type(copy.args[0].type))
    return copy.with_type(result)


def _view(context: Context, expr: Expr) -> Expr:
    items, mapping = expr.args
    kind: Kind = "card_view" if mapping.type.kind in CARD_COUNTS else "tuple"
    return _copy_as(kind, context, expr.rewritten("copy", items, detail="view"))


def same_kind_as(context: Context, expr: Expr) -> Expr:
    """The prelude gives a list, where Python's slice of a tuple is a tuple."""
    new_list, original = expr.args
    if original.type.kind in ("list", "str") or new_list.type.kind == "unknown":
        return new_list
    return _copy(context, expr.rewritten("copy", new_list, detail=original.type.kind))


def _slice(context: Context, expr: Expr) -> Expr:
    source = expr.args[0]
    if source.type.kind == "str":
        return typed_text_call(context, expr, "[:]", *expr.args)
    require_sequence(source, "a slice")
    return context.typed_prelude_call("part", expr.site, *expr.args)


def _backwards(context: Context, expr: Expr) -> Expr:
    [source] = expr.args
    if source.type.kind == "str":
        return typed_text_call(context, expr, "[::-1]", source)
    return context.typed_prelude_call("backwards", expr.site, require_sequence(source, "a slice"))


def _range(context: Context, expr: Expr) -> Expr:
    result = context.type_at(expr.site, "tuple")
    context.flow(Type("int"), result.item)
    for bound in expr.args:
        number_kind(bound)
    return expr.with_type(result)


# Iteration


def _keys(context: Context, expr: Expr) -> Expr:
    mapping = expr.args[0]
    keys = context.type_at((expr.site, "keys"), "tuple")
    if mapping.type.kind == "dict":
        context.unify(keys.item, mapping.type.key)
    elif mapping.type.kind in BY_NAME:
        context.flow(Type("str"), keys.item)
    else:
        raise InputError(f"a {mapping.type} has no keys; use a dictionary")
    return expr.rewritten("keys", mapping).with_type(keys)


def _iterable(context: Context, expr: Expr) -> Expr:
    [source], needs_order = expr.args, expr.detail
    kind = value_type(source).kind
    if kind in CARD_COUNTS:
        name = "me.table" if kind == "table" else "me.hand"
        raise InputError(
            f"a loop over a {source.type} could mean each kind of card or each copy; write "
            f"`for card, copies in {name}.items()`, which includes the cards with 0 copies"
            + (", or `for card in me.cards` for each copy" if kind == "hand" else "")
        )
    if kind == "dict" or kind in BY_NAME:
        return _keys(context, expr)
    if kind == "str":
        return typed_text_call(context, expr, "list", source)
    if kind not in SEQUENCES:
        raise InputError(
            f"a {source.type} has no items to count or loop over; "
            "use a list, such as `game.seats` or `me.rivals`"
        )
    item = context.item_type(source.type)
    # Python's order of texts and seats changes from run to run, so for them any order is right.
    if kind == "set" and needs_order and item.kind not in ("str", *WITH_IDENTITY, "unknown"):
        raise InputError("a set has no fixed order; put `sorted(...)` around it")
    return source


def _indexable(context: Context, expr: Expr) -> Expr:
    items = _iterable(context, expr)
    if items.type.kind in INDEXABLE and items.op != "keys":
        return items
    return _copy_as("tuple", context, expr.rewritten("copy", items, detail="view"))


def _as_indexable(context: Context, user: Expr, source: Expr, needs_order: bool) -> Expr:
    return _indexable(context, user.rewritten("indexable", source, detail=needs_order))


def require_sequence(source: Expr, user: str) -> Expr:
    if source.type.kind not in INDEXABLE:
        raise InputError(f"{user} needs a list, but this is a {source.type}")
    return source


def _spread(context: Context, expr: Expr) -> Expr:
    """Unlike a loop, it lets a tuple's items keep their own types."""
    [source] = expr.args
    if source.type.slots and source.type.kind in INDEXABLE:
        return source
    return _as_indexable(context, expr, source, needs_order=True)


def _has_length(context: Context, expr: Expr) -> Expr:
    length = _len(context, expr)
    test = expr.rewritten("==", length, typed_constant(expr.detail), detail="has_length")
    return with_kind("bool", test)


def _columns(context: Context, expr: Expr) -> Expr:
    """The columns of pairs and triples keep their own types."""
    [rows] = expr.args
    width = len(context.item_type(rows.type).slots or ())
    if rows.type.item.kind == "unknown":
        return Expr("error")
    function = {2: "columns_of_pairs", 3: "columns_of_triples"}.get(width, "columns")
    return context.typed_prelude_call(function, expr.site, rows)


def _unpack(context: Context, expr: Expr) -> Expr:
    source, length = _spread(context, expr), expr.detail
    if source.type.slots and len(source.type.slots) != length:
        raise InputError(f"{len(source.type.slots)} values do not fit {length} names")
    return expr.rewritten("unpack", source, detail=length).with_type(source.type)


def _len(context: Context, expr: Expr) -> Expr:
    [source] = expr.args
    if source.type.kind == "generator":
        raise InputError("a generator has no length; put `list(...)` around it")
    if source.type.kind in (*CARD_COUNTS, "card_view"):
        raise InputError(
            "the length of a hand or table could mean its cards or its kinds of card; write "
            "`me.hand_size` for the cards, or `sum(n > 0 for n in me.hand.values())` for the kinds"
        )
    if source.type.kind == "str":
        return typed_text_call(context, expr, "len", source)
    if not source.type.is_container:
        source = _iterable(context, expr)
    return with_kind("int", expr.rewritten("len", source))


# Look-ups


def index(context: Context, expr: Expr) -> Expr:
    source, key = expr.args
    container = source.type
    if container.kind in BY_NAME:
        count_kind = _kind_by_name(container, key)
        if key.op != "constant" or container.kind == "counts":
            return with_kind(count_kind, expr)
        aliases = TABLE_ALIASES if container.kind == "table" else {}
        name = aliases.get(key.detail, key.detail)
        return field(context, expr.rewritten("field", source, detail=name))
    if expr.detail == "getattr":
        raise InputError(f"getattr() needs a hand or a table, but this is a {container}")
    if container.kind == "str":
        return typed_text_call(context, expr, "[]", source, key)
    if container.missing and expr.detail != KNOWN_KEY:
        return _index_with_missing(context, expr)
    _check_key(context, container, key)
    if key.op == "constant" and container.slots:
        is_from_end = container.kind != "dict" and key.detail < 0
        slot = key.detail + len(container.slots) if is_from_end else key.detail
        if slot in container.slots:
            return expr.with_type(container.slots[slot])
    return expr.with_type(context.item_type(container))


def _index_with_missing(context: Context, expr: Expr) -> Expr:
    """A Counter gives 0 for a missing key. A defaultdict also stores what it gives."""
    source, key = expr.args
    if source.type.missing == "Counter":
        return _get(context, expr.rewritten("get", source, key, typed_constant(0)))
    if source.type.missing == "list":
        first_value = sequence(context, expr.rewritten("list", detail="list"))
    else:
        first_value = typed_constant(0.0 if source.type.missing == "float" else 0)
    return context.typed_prelude_call("set_default", expr.site, source, key, first_value)


def _kind_by_name(counts: Type, name: Expr) -> Kind:
    """Of `counts[name]`."""
    if name.type.kind != "str":
        raise InputError(
            f'a {counts} is read by name, such as "tempura", but this is a {name.type}'
        )
    return "float" if counts.kind == "cardvalues" else "int"


def _check_key(context: Context, container: Type, key: Expr) -> None:
    if container.kind in INDEXABLE:
        number_kind(key)
    elif container.kind != "dict":
        raise InputError(f"a {container} cannot be indexed; use a list or a dictionary")
    elif key.type.kind == "tuple":
        _check_hashable(key.type)
        context.unify(container.key, key.type)
    elif key.type.kind in (*NUMBERS, "str", *WITH_IDENTITY, "unknown"):
        # Only its kind flows: a text that is looked up does not become one of the keys.
        context.flow(Type(key.type.kind), container.key)
    else:
        raise _not_a_key(key.type)


def _check_hashable(key: Type) -> None:
    if key.kind == "tuple":
        for part in (key.slots or {0: key.item}).values():
            _check_hashable(part)
    elif key.kind not in (*NUMBERS, "str", *WITH_IDENTITY, "null", "unknown"):
        raise _not_a_key(key)


def _not_a_key(key: Type) -> InputError:
    return InputError(f"a key must be a number, a text, a seat or a tuple, but this is a {key}")


def _get(context: Context, expr: Expr) -> Expr:
    source, key, default = expr.args
    if may_be_null(key):
        return context.typed_prelude_call("value_or", expr.site, source, key, default)
    if source.type.kind in BY_NAME:
        if default.type.kind == "null":  # every name has a count
            return index(context, expr.rewritten("index", source, key))
        default = not_null(context, default)
        kind = widest(_kind_by_name(source.type, key), number_kind(default))
        return with_kind(kind, expr.rewritten("get", source, key, default))
    if source.type.kind != "dict":
        raise InputError(f"a {source.type} has no `get`; use a dictionary")
    found = index(context, expr.rewritten("index", source, key, detail=KNOWN_KEY))
    if default.type.kind != "null":
        return expr.with_type(context.flow(value_type(default), found.type))
    result = context.flow(default.type, context.type_at((expr.site, "get")))
    return expr.with_type(context.flow(found.type, result))


def _has(context: Context, expr: Expr) -> Expr:
    """`item in source`. With the detail "keys", the file wrote `item in source.keys()`."""
    source, item = expr.args
    kind = source.type.kind
    if may_be_null(item) and kind in ("dict", *BY_NAME):
        return context.typed_prelude_call("has_key", expr.site, source, item)
    if kind in CARD_COUNTS:
        zero = typed_constant(0)
        count = _get(context, expr.rewritten("get", source, item, zero))
        return with_kind("bool", expr.rewritten(">", count, zero))
    if kind == "card_view" and item.type.kind == "str":
        raise InputError("these keys include the cards with 0 copies; write `card in me.hand`")
    if kind == "str":
        return typed_text_call(context, expr, "in", source, not_null(context, item))
    if kind == "cardvalues":
        raise InputError("every card has an AMAF value; write `card in me.amaf_visits`")
    if kind == "dict":
        _check_key(context, source.type, item)
        return with_kind("bool", expr)
    if expr.detail == "keys":
        source = _keys(context, expr)
    items = _as_indexable(context, expr, source, needs_order=False)
    return context.typed_prelude_call("contains", expr.site, items, item)


# Changes


def _store_or_append(context: Context, expr: Expr) -> Expr:
    container, value = expr.args[0].type, expr.args[-1]
    if container.kind == "unknown":
        return Expr("error")
    if container.kind == "dict" and expr.op == "append":
        raise InputError("a dictionary has no `append`; write `table[key] = value`")
    _check_changeable(container, expr)
    if expr.op == "store":
        _check_key(context, container, expr.args[1])
    if container.kind == "dict":
        context.flow(expr.args[1].type, container.key)
    context.flow(value_type(value), context.drop_slots(container))
    return with_kind("none", expr)


def _delete(context: Context, expr: Expr) -> Expr:
    source, key = expr.args
    _check_changeable(source.type, expr)
    if expr.detail != IN_SET:
        _check_key(context, source.type, key)
    context.drop_slots(source.type)
    return with_kind("none", expr)


def _check_changeable(container: Type, change: Expr) -> None:
    if container.kind == "set" and change.detail != IN_SET:
        raise InputError("a set has no order; change it with `add` or `discard`")
    if container.kind not in ("list", "dict", "set"):
        copy = "dict" if container.kind in BY_NAME else "list"
        raise InputError(f"this {container} cannot be changed; make a copy with `{copy}(...)`")


def extend(context: Context, expr: Expr) -> Expr:
    items, more = expr.args
    may_be_same_list = more.type.kind in ("list", "sequence")
    function = "extend" if may_be_same_list else "append_all"
    more = _as_indexable(context, expr, more, needs_order=True)
    return context.typed_prelude_call(function, expr.site, items, more)


RULES: dict[Op, Rule] = {
    "list": sequence,
    "dict": _dict,
    "copy": _copy,
    "view": _view,
    "same_kind_as": same_kind_as,
    "range": _range,
    "keys": _keys,
    "iterable": _iterable,
    "indexable": _indexable,
    "require_sequence": lambda context, expr: require_sequence(expr.args[0], expr.detail),
    "slice": _slice,
    "backwards": _backwards,
    "spread": _spread,
    "has_length": _has_length,
    "columns": _columns,
    "unpack": _unpack,
    "len": _len,
    "index": index,
    "get": _get,
    "has": _has,
    "store": _store_or_append,
    "append": _store_or_append,
    "delete": _delete,
    "extend": extend,
}
