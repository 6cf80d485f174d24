"""The IR's expressions, in Java."""

import itertools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import get_args

from sushisweep.heuristics.language.ir import IN_PLACE, Exponential, Expr, Function, Trigonometric
from sushisweep.heuristics.language.types import BY_NAME, Type
from sushisweep.java.code import (
    Code,
    Precedence,
    binary,
    boxed,
    call,
    item_type,
    java_type,
    literal,
    negation,
)
from sushisweep.java.scopes import Variable, variable_of
from sushisweep.java.splitting import Chunk, Join

ARITHMETIC = {
    "+": Precedence.SUM,
    "-": Precedence.SUM,
    "*": Precedence.PRODUCT,
    "/": Precedence.PRODUCT,
}
_COMPARISONS = {
    "<": Precedence.ORDER,
    "<=": Precedence.ORDER,
    ">": Precedence.ORDER,
    ">=": Precedence.ORDER,
    "==": Precedence.EQUALITY,
    "!=": Precedence.EQUALITY,
}
_MATH_METHODS = {op: op for op in get_args(Exponential) + get_args(Trigonometric) if op != "log2"}
_MATH_METHODS["**"] = "pow"
# For each function on texts, the method of String or else our own.
_STRING_METHODS = {
    "endswith": "endsWith",
    "find": "indexOf",
    "in": "contains",
    "index": "indexOf",
    "len": "length",
    "replace": "replace",
    "rfind": "lastIndexOf",
    "startswith": "startsWith",
}
_TEXT_SUPPORT = {
    "[]": "characterAt",
    "[:]": "partOfText",
    "[::-1]": "reversedText",
    "capitalize": "capitalized",
    "count": "occurrences",
    "list": "characters",
    "removeprefix": "withoutPrefix",
    "removesuffix": "withoutSuffix",
    "title": "titled",
}
_TEXT_PATTERNS = {
    "isalpha": "[A-Za-z]+",
    "isdigit": "[0-9]+",
    "islower": "[^A-Z]*[a-z][^A-Z]*",
    "isnumeric": "[0-9]+",
    "isupper": "[^a-z]*[A-Z][^a-z]*",
}
_ROUNDING_METHODS = {"floor": "floor", "ceil": "ceil", "round": "rint"}
_FEW_ITEMS = 24  # with more, the type is written out, which spares the compiler a slow inference
_MOST_IN_MAP_OF = 10


@dataclass
class ClassContext:
    """What the expressions of one class share. They add to it what they need."""

    signed_sites: Collection[object]  # where an index, or a side of `//` or `%`, may be negative
    keyword_fields: dict[str, str]
    own_fields: dict[str, str]  # the Java name of each that the file gives to children
    method_for: Callable[[Function], str]  # translates the function, and returns its Java name
    only_looks_up: bool  # no dictionary is changed, or read in its order
    support: dict[str, None] = field(default_factory=dict)  # the support methods that are called
    facts: set[str] = field(default_factory=set)  # the fields and methods of SushiView in use


class Expressions:
    """A method whose name ends in `_` writes the operation of that name."""

    def __init__(self, context: ClassContext, names: dict[Variable, str]) -> None:
        self.context = context
        self.names = names  # of the variables in scope

    def value(self, expr: Expr) -> Code:
        """Its Java type is always that of the expression, whatever Java makes of the operands."""
        type = java_type(expr.type)
        if "Counts" in type:
            self.context.facts.add("counts.get")
        operands = list(map(self.value, expr.args))
        if isinstance(expr, Chunk):
            code = _list_of(expr.type, tuple(operands), first_place=expr.detail)
        elif isinstance(expr, Join):
            name = "joinMaps" if expr.op == "dict" else "joinLists"
            code = self.support_call(name, type, *operands)
        elif expr.op in ARITHMETIC:
            code = _arithmetic(expr.op, type, *operands)
        elif expr.op in _COMPARISONS:
            code = _comparison(expr.op, *operands)
        elif expr.op in ("//", "%"):
            code = self._floor_division(expr, type, *operands)
        elif expr.op in _MATH_METHODS:
            arguments = (operand.assignable_to("double") for operand in operands)
            code = call(f"Math.{_MATH_METHODS[expr.op]}", "double", *arguments)
        elif expr.op in _ROUNDING_METHODS:
            code = self._rounding(expr.op, *operands)
        else:
            code = getattr(self, f"{expr.op}_")(expr, type, *operands)
        return code.converted_to(type)

    def support_call(self, name: str, type: str, *arguments: Code) -> Code:
        self.context.support[name] = None
        return call(name, type, *arguments)

    # Names and calls

    def constant_(self, expr: Expr, type: str) -> Code:
        return literal(float(expr.detail) if type == "double" else expr.detail)

    def null_(self, expr: Expr, type: str) -> Code:
        return Code("null", type)

    def variable_(self, expr: Expr, type: str) -> Code:
        return Code(self.names[variable_of(expr)], type)

    def keyword_(self, expr: Expr, type: str) -> Code:
        return Code(self.context.keyword_fields[expr.detail], type)

    def argument_(self, expr: Expr, type: str) -> Code:
        """What the search passes."""
        return Code(expr.detail, type)

    def call_(self, expr: Expr, _: str, *arguments: Code) -> Code:
        function: Function = expr.detail
        passed = [
            argument.assignable_to(java_type(parameter.type))
            for argument, parameter in zip(arguments, function.parameters, strict=True)
        ]
        return call(self.context.method_for(function), java_type(function.result), *passed)

    # Numbers

    def _floor_division(self, expr: Expr, type: str, left: Code, right: Code) -> Code:
        """Python rounds a quotient down and Java towards zero, which differ below zero."""
        left = left.assignable_to("double")
        right = right.assignable_to("double")
        type = "int" if left.type == right.type == "int" else "double"
        if expr.site not in self.context.signed_sites and (type == "int" or expr.op == "%"):
            return binary(left, expr.op[0], right, type, Precedence.PRODUCT)
        name = "floorDiv" if expr.op == "//" else "floorMod"
        if type == "int":
            return call(f"Math.{name}", type, left, right)
        return self.support_call(name, type, left, right)

    def _rounding(self, op: str, x: Code, digits: Code | None = None) -> Code:
        if digits:
            arguments = x.assignable_to("double"), digits.assignable_to("int")
            return self.support_call("roundTo", "double", *arguments)
        return call(f"Math.{_ROUNDING_METHODS[op]}", "double", x) if x.type == "double" else x

    def negative_(self, _: Expr, type: str, x: Code) -> Code:
        operand = x.converted_to(type).as_operand(Precedence.PRIMARY)
        return Code(f"-{operand}", type, Precedence.PREFIX)

    def abs_(self, _: Expr, type: str, x: Code) -> Code:
        return call("Math.abs", type, x.converted_to(type))

    def max_(self, expr: Expr, type: str, *operands: Code) -> Code:
        """In halves, since the compiler cannot nest thousands of calls."""
        if len(operands) == 1:
            return operands[0].assignable_to("double")
        middle = (len(operands) + 1) // 2
        left = self.max_(expr, type, *operands[:middle])
        right = self.max_(expr, type, *operands[middle:])
        type = "int" if left.type == right.type == "int" else "double"
        return call(f"Math.{expr.op}", type, left, right)

    min_ = max_

    def float_(self, _: Expr, type: str, x: Code) -> Code:
        return x

    def int_(self, _: Expr, type: str, x: Code) -> Code:
        """A whole number that may pass an int stays a double."""
        return self.support_call("truncate", type, x) if x.type == type == "double" else x

    require_int_ = int_

    def log2_(self, _: Expr, type: str, x: Code) -> Code:
        return self.support_call("log2", type, x.assignable_to(type))

    def comb_(self, _: Expr, type: str, n: Code, k: Code) -> Code:
        ways = self.support_call("comb", "long", n.assignable_to("int"), k.assignable_to("int"))
        return ways.cast(type)

    def random_(self, _: Expr, type: str) -> Code:
        return call("random.nextDouble", type)

    def gauss_(self, _: Expr, type: str) -> Code:
        return call("random.nextGaussian", type)

    def gammavariate_(self, _: Expr, type: str, shape: Code) -> Code:
        return self.support_call("nextGamma", type, shape.assignable_to(type))

    def betavariate_(self, _: Expr, type: str, alpha: Code, beta: Code) -> Code:
        self.context.support["nextGamma"] = None
        shapes = alpha.assignable_to(type), beta.assignable_to(type)
        return self.support_call("nextBeta", type, *shapes)

    # Texts

    def text_(self, expr: Expr, type: str, *operands: Code) -> Code:
        name = expr.detail
        if name == "str":
            [number] = operands
            if number.type == "double":
                number = call("Math.round", "long", number)
            return call("String.valueOf", type, number)
        text, *rest = (operand.assignable_to("int") for operand in operands)
        if name in _STRING_METHODS:
            return text.method(_STRING_METHODS[name], type, *rest)
        if name in _TEXT_SUPPORT:
            return self.support_call(_TEXT_SUPPORT[name], type, text, *rest)
        if name in _TEXT_PATTERNS:
            return text.method("matches", type, literal(_TEXT_PATTERNS[name]))
        match name:
            case "+":
                return binary(text, "+", rest[0], type, Precedence.SUM)
            case "int":
                return call("Integer.parseInt", type, text.method("strip", "String"))
            case "float":
                return call("Double.parseDouble", type, text)
            case "lower" | "upper":
                return text.member(f"to{name.capitalize()}Case(Locale.ROOT)", type)
            case "split":
                return self.support_call("splitAt" if rest else "splitWords", type, text, *rest)
        ends = literal(name != "rstrip"), literal(name != "lstrip")
        return self.support_call("stripped", type, text, *(rest or [literal(" ")]), *ends)

    # Conditions

    def is_null_(self, expr: Expr, type: str, x: Code) -> Code:
        if x.type in ("boolean", "int", "double"):
            if expr.args[0].op == "variable":
                return literal(False)
            x = x.cast("Object")
        return binary(x, "==", Code("null", "Void"), type, Precedence.EQUALITY)

    def not_null_(self, _: Expr, type: str, x: Code) -> Code:
        """Java unboxes it where it is used."""
        return x._replace(type=type, is_boxed=True)

    def not_(self, _: Expr, type: str, x: Code) -> Code:
        if x.precedence == Precedence.EQUALITY and x.text.endswith(" == null"):
            return x._replace(text=x.text.removesuffix("== null") + "!= null")
        return negation(x)

    def and_(self, _: Expr, type: str, left: Code, right: Code) -> Code:
        return _logical(left, "&&", right, Precedence.AND)

    def or_(self, _: Expr, type: str, left: Code, right: Code) -> Code:
        return _logical(left, "||", right, Precedence.OR)

    def conditional_(self, _: Expr, type: str, test: Code, yes: Code, no: Code) -> Code:
        """Both sides get the same type, as Java does not always widen one to suit the other."""
        yes = yes.converted_to(type)
        no = no.converted_to(type)
        if yes.type != type or no.type != type:  # or Java would unbox a side that may be null
            yes, no = (
                side if type in (side.type, side.java_type) else side.cast(type)
                for side in (yes, no)
            )
        text = f"{test.as_operand(Precedence.OR)} ? {yes.as_operand(Precedence.OR)} : {no.text}"
        return Code(text, type, Precedence.CONDITIONAL, is_boxed=yes.is_boxed and no.is_boxed)

    def bool_(self, expr: Expr, type: str, x: Code) -> Code:
        source_type = expr.args[0].type
        if x.type in ("int", "double"):
            return _comparison("!=", x, literal(0))
        if x.type == "String" or (source_type.is_container and source_type.kind != "generator"):
            return negation(x.method("isEmpty", type))
        return literal(True)

    # The game

    def field_(self, expr: Expr, type: str, owner: Code) -> Code:
        self.context.facts.add(f"{expr.args[0].type.kind}.{expr.detail}")
        if expr.args[0].type.kind == "child":
            return owner.member(self.context.own_fields.get(expr.detail, expr.detail), type)
        if expr.detail == "base_value":
            return call("base.valueOf", type, owner)
        if expr.detail == "cards":
            return owner.method("cards", type)
        if expr.detail == "dumpling_points" and type != "List<Integer>":
            return owner.member("dumpling_points.stream().map(Integer::doubleValue).toList()", type)
        return owner.member(expr.detail, type)

    def set_field_(self, expr: Expr, type: str, owner: Code, value: Code) -> Code:
        self.context.facts.add(f"child.{expr.detail}")
        target = owner.member(self.context.own_fields[expr.detail], "double").text
        change = expr.args[1]
        is_in_place = change.op in ARITHMETIC and change.detail == IN_PLACE
        if is_in_place and self.value(change.args[0]).text == target:
            amount = self.value(change.args[1]).assignable_to("double")
            return Code(f"{target} {change.op}= {amount.text}", type)
        return Code(f"{target} = {value.assignable_to('double').text}", type)

    def after_(self, _: Expr, type: str, seat: Code, card: Code) -> Code:
        self.context.facts.add("seat.after")
        return seat.method("after", type, card)

    # Making containers

    def list_(self, expr: Expr, type: str, *items: Code) -> Code:
        if expr.detail != "list":
            return _list_of(expr.type, items)
        if not items:
            return call(f"new ArrayList<{boxed(item_type(expr.type))}>", type)
        return call("new ArrayList<>", type, _list_of(expr.type, items))

    def dict_(self, expr: Expr, type: str, *keys_and_values: Code) -> Code:
        type_arguments = type.removeprefix("Map")
        if not keys_and_values:
            return call(f"new LinkedHashMap{type_arguments}", type)
        values_type = item_type(expr.type)
        if self.context.only_looks_up and _suits_map_of(expr):
            keys, values = keys_and_values[::2], keys_and_values[1::2]
            items = (_as_item(value, expr.type) for value in values)
            return call("Map.of", type, *itertools.chain(*zip(keys, items, strict=True)))
        entries = []
        for place in range(0, len(keys_and_values), 2):
            key = _as_key(keys_and_values[place], expr.type)
            value = _as_item(keys_and_values[place + 1], expr.type, expr.args[place].detail)
            is_inferred = value.type == values_type and len(keys_and_values) <= _FEW_ITEMS
            name = "Map.entry" if is_inferred else f"Map.{type_arguments}entry"
            if _may_hold_null(expr.type):
                name = f"new AbstractMap.SimpleEntry{type_arguments}"
            entries.append(call(name, "Map.Entry", key, value))
        return self.support_call("inOrder", type, *entries)

    def copy_(self, _: Expr, type: str, source: Code) -> Code:
        return call("new ArrayList<>", type, source)

    # Reading and changing them

    def keys_(self, expr: Expr, type: str, owner: Code) -> Code:
        if expr.args[0].type.kind == "dict":
            return owner.method("keySet", type)
        self.context.facts.add(f"{expr.args[0].type.kind}.names")
        return owner.method("names", type)

    def len_(self, _: Expr, type: str, owner: Code) -> Code:
        return owner.method("size", "int")

    def unpack_(self, _: Expr, type: str, source: Code) -> Code:
        return source

    def index_(self, expr: Expr, type: str, owner: Code, key: Code) -> Code:
        container = expr.args[0].type
        if container.kind in BY_NAME:
            self.context.facts.add(f"{container.kind}.get")
            return owner.method("get", type, key)
        if container.kind == "dict":
            item = owner.method("get", type, _as_key(key, container))
        elif self._may_count_from_end(expr, key):
            item = self.support_call("at", type, owner, key.assignable_to("int"))
        else:
            item = owner.method("get", type, key.assignable_to("int"))
        return _taken_from(container, item)

    def _may_count_from_end(self, expr: Expr, index: Code) -> bool:
        return expr.site in self.context.signed_sites or index.text.startswith("-")

    def get_(self, expr: Expr, type: str, owner: Code, key: Code, default: Code) -> Code:
        container = expr.args[0].type
        if container.kind in BY_NAME:
            self.context.facts.add(f"{container.kind}.get")
        if default.type == "Void":
            stored = (container.slots or {}).get(expr.args[1].detail) or container.item
            item = owner.method("get", boxed(java_type(stored)), _as_key(key, container))
            return _taken_from(container, item)
        default = default.converted_to(type)
        if container.kind in BY_NAME:
            self.context.facts.add(f"{container.kind}.getOrDefault")
            return owner.method("getOrDefault", type, key, default)
        item = owner.method("getOrDefault", type, _as_key(key, container), default)
        return _taken_from(container, item)

    def has_(self, expr: Expr, type: str, owner: Code, key: Code) -> Code:
        return owner.method("containsKey", type, _as_key(key, expr.args[0].type))

    def append_(self, expr: Expr, type: str, owner: Code, item: Code) -> Code:
        return owner.method("add", type, _as_item(item, expr.args[0].type))

    def store_(self, expr: Expr, type: str, owner: Code, key: Code, item: Code) -> Code:
        container = expr.args[0].type
        item = _as_item(item, container)
        if container.kind == "dict":
            return owner.method("put", type, _as_key(key, container), item)
        if self._may_count_from_end(expr, key):
            return self.support_call("setAt", type, owner, key.assignable_to("int"), item)
        return owner.method("set", type, key.assignable_to("int"), item)

    def delete_(self, expr: Expr, type: str, owner: Code, key: Code) -> Code:
        container = expr.args[0].type
        if container.kind == "dict":
            return owner.method("remove", type, _as_key(key, container))
        return self.support_call("removeAt", type, owner, key.assignable_to("int"))


def _arithmetic(symbol: str, type: str, left: Code, right: Code) -> Code:
    left = left.assignable_to("double")
    right = right.assignable_to("double")
    if type == "double" and left.type == right.type == "int":
        if right.text.isdigit():  # `x / 2.0` reads better than `(double) x / 2`
            right = right.converted_to(type)
        else:
            left = left.converted_to(type)
    return binary(left, symbol, right, type, ARITHMETIC[symbol])


def _comparison(symbol: str, left: Code, right: Code) -> Code:
    precedence = _COMPARISONS[symbol]
    is_equality = precedence == Precedence.EQUALITY
    if left.type in ("String", "Seat", "Child") and is_equality:
        same = left.method("equals", "boolean", right)
        return same if symbol == "==" else negation(same)
    if left.type == "String":
        return _comparison(symbol, left.method("compareTo", "int", right), literal(0))
    if not (is_equality and left.type == right.type):
        left = left.assignable_to("double")
        right = right.assignable_to("double")
    if is_equality and left.is_boxed and right.is_boxed:
        left = left.cast(left.type)  # or Java would ask whether they are the same object
    return binary(left, symbol, right, "boolean", precedence)


def _logical(left: Code, symbol: str, right: Code, precedence: Precedence) -> Code:
    text = f"{left.as_operand(precedence)} {symbol} {right.as_operand(precedence)}"
    return Code(text, "boolean", precedence)


def _list_of(container: Type, items: tuple[Code, ...], first_place: int = 0) -> Code:
    held = [_as_item(item, container, place) for place, item in enumerate(items, first_place)]
    type = item_type(container)
    is_inferred = 0 < len(held) <= _FEW_ITEMS and all(item.type == type for item in held)
    name = "List.of" if is_inferred else f"List.<{boxed(type)}>of"
    if _may_hold_null(container):
        name = f"Arrays.<{boxed(type)}>asList"
        # A lone null would be taken for the array of the arguments.
        if len(held) == 1 and re.fullmatch(r"(.* \? null : )?null", held[0].text):
            held = [held[0].cast(boxed(type))]
    return call(name, java_type(container), *held)


def _suits_map_of(table: Expr) -> bool:
    """Java's `Map.of` takes ten different keys at most. The values must have one plain type."""
    keys = [key.detail for key in table.args[::2] if key.op == "constant"]
    are_texts = len(keys) == len(table.args) // 2 and java_type(table.type.key) == "String"
    is_plain = item_type(table.type) in ("int", "double", "String")
    return are_texts and is_plain and len(set(keys)) == len(keys) <= _MOST_IN_MAP_OF


def _may_hold_null(container: Type) -> bool:
    """Java's `List.of` and `Map.entry` refuse it."""
    return any(item.is_optional for item in (container.slots or {0: container.item}).values())


def _as_item(item: Code, container: Type, place: object = None) -> Code:
    own_type = (container.slots or {}).get(place) or container.item
    return item.converted_to(java_type(own_type))


def _as_key(key: Code, container: Type) -> Code:
    key = key.converted_to(java_type(container.key))
    if key.type == "double" and not key.text.replace(".", "").isdigit():
        # To a Map, -0.0 is another key than 0.0. Adding 0.0 makes them one.
        return _arithmetic("+", "double", key, literal(0.0))
    return key


def _taken_from(container: Type, item: Code) -> Code:
    if item_type(container) == "Object":
        return item.cast(item.type)
    return item._replace(is_boxed=True)
