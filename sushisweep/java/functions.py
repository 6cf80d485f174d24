"""The language's built-in functions, as calls of Java's `Math` and of our `Py`."""

import functools

from sushisweep.java.kinds import (
    ANY,
    CARDS,
    NUMBER,
    TEXT,
    TRUTH,
    Code,
    Kind,
    called,
    common,
    either,
    list_of,
    literal,
    stored,
)

_OF_ONE_NUMBER = {
    **{name: f"Math.{name}" for name in ("abs", "ceil", "exp", "floor", "sqrt", "tanh")},
    "int": "Py.truncate",
}


def as_list(code: Code) -> Code:
    if code.kind.name == "Map":
        return called("List.copyOf", list_of(code.kind.item), f"{code.text}.keySet()")
    return code if code.kind.name == "List" else called("Py.items", list_of(ANY), code)


def written_out(items: list[Code]) -> Code:
    item = stored(common(one.kind for one in items))
    function = "List.of" if item in (NUMBER, TEXT) else f"List.<{item.boxed}>of"
    kind = list_of(item, (one.kind for one in items))
    return called(function, kind, *(one.to(item) for one in items))


def _pairs(first: Kind, second: Kind) -> Kind:
    return list_of(list_of(either(first, second), (first, second)))


def _shaped(function: str, kind: Kind, *arguments: Code) -> Code:
    """For the helpers that return lists of mixed items, whose type the caller names."""
    return called(f"Py.<{kind.item.item.boxed}>{function}", kind, *arguments)


def built_in(name: str, given: list[Code], named: dict[str, Code]) -> Code:
    """A `key` among the named is a lambda. The engine has checked the arguments already."""
    if name in ("max", "min"):
        return _extreme(name, given, named)
    first, *rest = given + [code for key, code in named.items() if key != "strict"]
    numbers = [one.to(NUMBER) for one in (first, *rest)]
    if name in _OF_ONE_NUMBER:
        return called(_OF_ONE_NUMBER[name], NUMBER, *numbers)
    match name:
        case "bool":
            return first.to(TRUTH)
        case "float":
            return called("Py.parse", NUMBER, first) if first.kind == TEXT else numbers[0]
        case "log" | "round":
            return called(f"Py.{name}", NUMBER, *numbers)
        case "range":
            return called("Py.range", list_of(NUMBER), *numbers)
        case "getattr":
            return called(f"{first.to(CARDS).text}.get", NUMBER, rest[0].to(TEXT))
        case "get":
            kind = stored(either(first.kind.parts[1], rest[1].kind))
            key = rest[0].to(stored(rest[0].kind))
            return called(f"Py.<{kind.boxed}>get", kind, first, key, rest[1].to(kind))
        case "values":
            return called("List.copyOf", list_of(first.kind.parts[1]), f"{first.text}.values()")
        case "items":
            return _shaped("entries", _pairs(*first.kind.parts), first)
    items = as_list(first)
    match name:
        case "len":
            return called("Py.len", NUMBER, items)
        case "any" | "all":
            return called(f"Py.{name}", TRUTH, items)
        case "sum":
            return called("Py.sum", NUMBER, items.to(list_of(NUMBER)), *numbers[1:])
        case "sorted":
            reverse = (rest[0] if rest else literal(False)).to(TRUTH)
            return called("Py.sorted", list_of(NUMBER), items.to(list_of(NUMBER)), reverse)
        case "enumerate":
            start = numbers[1] if rest else literal(0)
            return _shaped("enumerate", _pairs(NUMBER, items.kind.item), items, start)
        case "zip":
            lists = [items, *map(as_list, rest)]
            kinds = [one.kind.item for one in lists]
            return _shaped("zip", list_of(list_of(common(kinds), kinds)), *lists)
    return items  # list, tuple and keys


def _extreme(name: str, given: list[Code], named: dict[str, Code]) -> Code:
    if len(given) > 1 and "key" not in named:
        numbers = (one.to(NUMBER) for one in given)
        return functools.reduce(lambda a, b: called(f"Math.{name}", NUMBER, a, b), numbers)
    items = as_list(given[0]) if len(given) == 1 else written_out(given)
    kind = stored(common([items.kind.item, *(named[key].kind for key in named if key != "key")]))
    arguments = [items.to(list_of(kind if "key" in named else NUMBER))]
    arguments += [named["key"]] if "key" in named else []
    arguments += [named["default"].to(kind)] if "default" in named else []
    return called(f"Py.{name}{'By' * ('key' in named)}", kind, *arguments)
