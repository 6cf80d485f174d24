"""The typed form's expressions, in Java."""

import json
import math
from collections.abc import Collection

from sushisweep.heuristics.language.ir import Expr
from sushisweep.heuristics.language.types import BY_NAME, Type
from sushisweep.java.code import Binds, Code, binary, boxed, call, item_type, java_type

_OPERATORS = {
    "+": Binds.SUM, "-": Binds.SUM, "*": Binds.PRODUCT, "/": Binds.PRODUCT, "<": Binds.ORDER,
    "<=": Binds.ORDER, ">": Binds.ORDER, ">=": Binds.ORDER, "==": Binds.EQUALITY,
    "!=": Binds.EQUALITY,
}  # fmt: skip
_OF_MATH = {"sqrt": "sqrt", "exp": "exp", "log": "log", "tanh": "tanh", "**": "pow"}
_ROUNDING = {"floor": "floor", "ceil": "ceil", "round": "rint"}
_CONSTANTS = {
    math.inf: "Double.POSITIVE_INFINITY", -math.inf: "Double.NEGATIVE_INFINITY", math.pi: "Math.PI",
    math.e: "Math.E",
}  # fmt: skip


class Expressions:
    """A method that ends in `_` writes the operation of that name."""

    def __init__(self, signed: Collection[object]) -> None:
        self._signed = signed
        self.support: dict[str, None] = {}  # the support methods that are called
        self.facts: set[str] = set()  # the fields and methods of SushiView that are read

    def value(self, expr: Expr) -> Code:
        op, type = expr.op, java_type(expr.type)
        parts = [] if op in ("call", "dict", "list") else [*map(self.value, expr.args)]
        if op in _OPERATORS:
            return self._operator(op, type, *parts)
        if op in ("//", "%"):
            return self._whole_division(expr, type, *parts)
        if op in _OF_MATH:
            return call(f"Math.{_OF_MATH[op]}", "double", *(one.to("double") for one in parts)).to(
                type
            )
        if op in ("int", "require_int", *_ROUNDING) and parts[0].type != "double" and not parts[1:]:
            return parts[0].to("int")
        if op in _ROUNDING and not parts[1:]:
            return call(f"Math.{_ROUNDING[op]}", "double", *parts).to(type)
        found: Code = getattr(self, f"{op}_")(expr, type, *parts)
        return found

    def _supported(self, name: str, type: str, *arguments: Code) -> Code:
        self.support[name] = None
        return call(name, type, *arguments)

    def _operator(self, op: str, type: str, left: Code, right: Code) -> Code:
        binds = _OPERATORS[op]
        if left.type in ("String", "Seat"):
            if binds == Binds.ORDER:
                return binary(
                    left.dot(f"compareTo({right.text})", "int"), op, Code("0", "int"), type, binds
                )
            same = left.dot(f"equals({right.text})", type)
            return same if op == "==" else self.not_(None, type, same)
        if binds != Binds.EQUALITY or left.type != right.type:
            left, right = left.to("double"), right.to("double")
        if binds == Binds.EQUALITY and left.is_boxed and right.is_boxed:
            left = left.cast(left.type)
        if type == "double" and "double" not in (left.type, right.type):
            if right.text.isdigit():
                right = right.exactly(type)
            else:
                left = left.exactly(type)
        is_real = type == "double" or "double" in (left.type, right.type)
        return binary(left, op, right, "double" if is_real and type != "boolean" else type, binds)

    def _whole_division(self, expr: Expr, type: str, left: Code, right: Code) -> Code:
        left, right = left.to(type), right.to(type)
        name = "floorDiv" if expr.op == "//" else "floorMod"
        if expr.site not in self._signed and (type == "int" or expr.op == "%"):
            return binary(left.exactly(type), expr.op[0], right, type, Binds.PRODUCT)
        return (
            call(f"Math.{name}", type, left, right)
            if type == "int"
            else self._supported(name, type, left, right)
        )

    def constant_(self, expr: Expr, type: str) -> Code:
        value = float(expr.detail) if type == "double" else expr.detail
        text = _CONSTANTS.get(value) or json.dumps(value)
        return Code(text, type, Binds.PREFIX if text.startswith("-") else Binds.ATOM)

    def negative_(self, _: Expr, type: str, x: Code) -> Code:
        return Code(f"-{x.exactly(type).within(Binds.ATOM)}", type, Binds.PREFIX)

    def not_(self, _: Expr | None, type: str, x: Code) -> Code:
        if x.binds == Binds.PREFIX and x.text.startswith("!"):
            return Code(x.text[1:], type)
        return Code(f"!{x.within(Binds.PREFIX)}", type, Binds.PREFIX)

    def and_(self, expr: Expr, type: str, left: Code, right: Code) -> Code:
        symbol, binds = ("&&", Binds.AND) if expr.op == "and" else ("||", Binds.OR)
        return Code(f"{left.within(binds)} {symbol} {right.within(binds)}", type, binds)

    or_ = and_

    def conditional_(self, _: Expr, type: str, test: Code, yes: Code, no: Code) -> Code:
        yes, no = yes.to(type), no.to(type)
        text = f"{test.within(Binds.OR)} ? {yes.within(Binds.OR)} : {no.text}"
        own = "int" if yes.type == no.type == "int" else type
        return Code(text, own, Binds.CHOICE, yes.is_boxed and no.is_boxed)

    def bool_(self, expr: Expr, type: str, x: Code) -> Code:
        kind = expr.args[0].type
        if x.type in ("int", "double"):
            return binary(x, "!=", Code("0", "int"), type, Binds.EQUALITY)
        if x.type == "String" or (kind.is_container and kind.kind != "generator"):
            return self.not_(None, type, x.dot("isEmpty()", type))
        return Code("true", type)

    def abs_(self, _: Expr, type: str, x: Code) -> Code:
        return call("Math.abs", type, x.exactly(type))

    def max_(self, expr: Expr, type: str, best: Code, *others: Code) -> Code:
        for other in others:
            pair = best.to(type), other.to(type)
            best = call(
                f"Math.{expr.op}", "int" if pair[0].type == pair[1].type == "int" else type, *pair
            )
        return best

    min_ = max_

    def float_(self, _: Expr, type: str, x: Code) -> Code:
        return x.exactly(type)

    def int_(self, _: Expr, type: str, x: Code) -> Code:
        return x.to(type) if type == "int" else x.cast("double").cast("long").cast(type)

    require_int_ = int_

    def round_(self, _: Expr, type: str, x: Code, digits: Code) -> Code:
        return self._supported("roundTo", "double", x.to("double"), digits.to("int")).to(type)

    def comb_(self, _: Expr, type: str, n: Code, k: Code) -> Code:
        return self._supported("comb", "long", n.to("int"), k.to("int")).cast(type)

    def argument_(self, expr: Expr, type: str) -> Code:
        return Code("me.game" if expr.detail == "game" else expr.detail, type)

    def field_(self, expr: Expr, type: str, owner: Code) -> Code:
        self.facts.add(f"{expr.args[0].type.kind}.{expr.detail}")
        if expr.detail == "base_value":
            return call("base.valueOf", type, owner)
        if expr.detail == "dumpling_points" and type != "List<Integer>":
            return owner.dot("dumpling_points.stream().map(Integer::doubleValue).toList()", type)
        return owner.dot(expr.detail, type)

    def after_(self, _: Expr, type: str, seat: Code, card: Code) -> Code:
        self.facts.add("seat.after")
        return seat.dot(f"after({card.text})", type)

    def _item(self, expr: Expr, kind: Type, place: object = None) -> Code:
        """As a container holds it."""
        own = java_type((kind.slots or {}).get(place) or kind.item)
        return self.value(expr).exactly(own)

    def _key(self, key: Code, kind: Type) -> Code:
        key = key.exactly(own := java_type(kind.key))
        is_sum = own == "double" and not key.text.replace(".", "").isdigit()
        return binary(key, "+", Code("0.0", own), own, Binds.SUM) if is_sum else key  # -0.0 is 0.0

    def list_(self, expr: Expr, type: str) -> Code:
        items = [self._item(one, expr.type, place) for place, one in enumerate(expr.args)]
        item = boxed(item_type(expr.type))
        is_plain = items and all(boxed(one.type) == item for one in items)
        fixed = call("List.of" if is_plain else f"List.<{item}>of", type, *items)
        if expr.detail != "list":
            return fixed
        return (
            call("new ArrayList<>", type, fixed) if items else call(f"new ArrayList<{item}>", type)
        )

    def dict_(self, expr: Expr, type: str) -> Code:
        both = type.removeprefix("Map")
        if not expr.args:
            return call(f"new LinkedHashMap{both}", type)
        entries = []
        for key, value in zip(expr.args[::2], expr.args[1::2], strict=True):
            pair = self._key(self.value(key), expr.type), self._item(value, expr.type, key.detail)
            is_plain = boxed(pair[1].type) == boxed(item_type(expr.type))
            entries.append(call("Map.entry" if is_plain else f"Map.{both}entry", "", *pair))
        return self._supported("inOrder", type, *entries)

    def copy_(self, _: Expr, type: str, source: Code) -> Code:
        return call("new ArrayList<>", type, source)

    def keys_(self, expr: Expr, type: str, owner: Code) -> Code:
        self.facts.add(f"{expr.args[0].type.kind}.get")
        return owner.dot("keySet()" if expr.args[0].type.kind == "dict" else "names()", type)

    def len_(self, _: Expr, type: str, owner: Code) -> Code:
        return owner.dot("size()", "int")

    def unpack_(self, _: Expr, type: str, source: Code) -> Code:
        return source

    def index_(self, expr: Expr, type: str, owner: Code, key: Code) -> Code:
        kind = expr.args[0].type
        if kind.kind in BY_NAME:
            self.facts.add(f"{kind.kind}.get")
            return owner.dot(f"get({key.text})", type)
        if kind.kind == "dict":
            found = owner.dot(f"get({self._key(key, kind).text})", type)
        elif expr.site in self._signed or key.text.startswith("-"):
            found = self._supported("at", type, owner, key.to("int"))
        else:
            found = owner.dot(f"get({key.to('int').text})", type)
        return found.cast(type) if item_type(kind) == "Object" else found._replace(is_boxed=True)

    def get_(self, expr: Expr, type: str, owner: Code, key: Code, default: Code) -> Code:
        if (kind := expr.args[0].type).kind in BY_NAME:
            has = "names().contains" if kind.kind == "cardvalues" else "has"
            is_there = owner.dot(f"{has}({key.text})", "boolean")
            found = self.index_(expr, "double" if kind.kind == "cardvalues" else "int", owner, key)
            return self.conditional_(expr, type, is_there, found, default)
        found = owner.dot(
            f"getOrDefault({self._key(key, kind).text}, {default.exactly(type).text})", type
        )
        return found.cast(type) if item_type(kind) == "Object" else found._replace(is_boxed=True)

    def has_(self, expr: Expr, type: str, owner: Code, key: Code) -> Code:
        return owner.dot(f"containsKey({self._key(key, expr.args[0].type).text})", type)

    def append_(self, expr: Expr, type: str, owner: Code, item: Code) -> Code:
        return owner.dot(f"add({item.exactly(item_type(expr.args[0].type)).text})", type)

    def store_(self, expr: Expr, type: str, owner: Code, key: Code, item: Code) -> Code:
        kind = expr.args[0].type
        item = item.exactly(item_type(kind))
        if kind.kind == "dict":
            return owner.dot(f"put({self._key(key, kind).text}, {item.text})", type)
        if expr.site in self._signed:
            return self._supported("setAt", type, owner, key.to("int"), item)
        return owner.dot(f"set({key.to('int').text}, {item.text})", type)
