"""A heuristic's expressions in Java. Every number is a double, and comprehensions are streams."""

import ast
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sushisweep.heuristics.syntax import DICT_METHODS, FIELDS, MATH_NUMBERS, Module
from sushisweep.java import kinds
from sushisweep.java.functions import as_list, built_in, written_out
from sushisweep.java.kinds import (
    ANY,
    CARDS,
    GAME,
    HAND,
    NUMBER,
    SEAT,
    TABLE,
    TEXT,
    TRUTH,
    Code,
    Kind,
    called,
    common,
    either,
    list_of,
    literal,
    map_of,
    stored,
)
from sushisweep.java.names import free_name

_OWNERS = {"game": GAME, "seat": SEAT, "table": TABLE, "hand": HAND}
_FIELD_KINDS = {
    **dict.fromkeys(("over", "hand_known", "won", "lost"), TRUTH),
    **dict.fromkeys(("seats", "rivals"), list_of(SEAT)),
    **dict.fromkeys(("passes_to", "receives_from"), SEAT),
    "table": TABLE,
    "hand": HAND,
}
_MATH = {"e": "Math.E", "pi": "Math.PI", "inf": "Double.POSITIVE_INFINITY"}
_SIGNS = {
    ast.Add: ("+", kinds.SUM), ast.Sub: ("-", kinds.SUM),
    ast.Mult: ("*", kinds.PRODUCT), ast.Div: ("/", kinds.PRODUCT),
}  # fmt: skip
_HELPERS = {ast.FloorDiv: "Py.floorDivide", ast.Mod: "Py.modulo", ast.Pow: "Math.pow"}
_ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


@dataclass
class Scope:
    """Of one method."""

    variables: dict[str, Code] = field(default_factory=dict)  # by their Python names
    changing: set[str] = field(default_factory=set)  # of those, the ones that no lambda may capture
    taken: set[str] = field(default_factory=set)
    copies: dict[str, Code] = field(default_factory=dict)  # final ones, due before this statement
    in_lambdas: set[str] = field(
        default_factory=set
    )  # of this statement, which may not declare them
    lambdas: int = 0

    def fresh(self, name: str) -> str:
        self.taken.add(
            name := free_name(name, self.taken if self.lambdas else self.taken | self.in_lambdas)
        )
        return name


class Expressions:
    def __init__(self, module: Module) -> None:
        self.module, self.scope = module, Scope()

    def call(self, function: ast.FunctionDef, given: list[Code], named: dict[str, Code]) -> Code:
        raise NotImplementedError

    def constant(self, name: str) -> Code:
        raise NotImplementedError

    def test(self, node: ast.expr) -> Code:
        if not isinstance(node, ast.BoolOp):
            return self.value(node).to(TRUTH)
        return _joined(isinstance(node.op, ast.And), [*map(self.test, node.values)])

    def value(self, node: ast.expr) -> Code:
        match node:
            case ast.Constant():
                return literal(node.value)
            case ast.Name(id=name):
                return self._variable(name)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript():
                return self._item(self.value(node.value), node.slice)
            case ast.BinOp():
                return arithmetic(node.op, self.value(node.left), self.value(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return _negated(self.test(node.operand))
            case ast.UnaryOp():
                number, sign = self.value(node.operand).to(NUMBER), isinstance(node.op, ast.USub)
                return Code("-" * sign + number.within(kinds.ATOM), NUMBER, kinds.PREFIX)
            case ast.BoolOp():
                return _short_circuit(isinstance(node.op, ast.And), [*map(self.value, node.values)])
            case ast.Compare():
                sides = [*map(self.value, [node.left, *node.comparators])]
                return _joined(True, [*map(_comparison, node.ops, sides, sides[1:])])
            case ast.IfExp():
                return _choice(self.test(node.test), self.value(node.body), self.value(node.orelse))
            case ast.List() | ast.Tuple():
                return written_out([*map(self.value, node.elts)])
            case ast.Set():
                return written_out([*dict.fromkeys(map(self.value, node.elts))])
            case ast.Dict():
                keys = written_out([self.value(key) for key in node.keys if key])
                values = written_out([*map(self.value, node.values)])
                return called("Py.table", map_of(keys.kind.item, values.kind.item), keys, values)
            case ast.ListComp() | ast.GeneratorExp():
                return _collected(self._stream(node.generators, node.elt))
            case ast.DictComp():
                parts = (self._stream(node.generators, one) for one in (node.key, node.value))
                keys, values = map(_collected, parts)
                return called("Py.table", map_of(keys.kind.item, values.kind.item), keys, values)
        assert isinstance(node, ast.Call)
        return self._call(node)

    def _variable(self, name: str) -> Code:
        scope = self.scope
        if name not in scope.variables:
            if self.module.imported.get(name) in MATH_NUMBERS:
                return Code(_MATH[self.module.imported[name]], NUMBER)
            return self.constant(name)
        code = scope.variables[name]
        if scope.lambdas and name in scope.changing:
            copy = next((one for one, held in scope.copies.items() if held == code), None)
            scope.copies[copy := copy or scope.fresh(f"{name}_now")] = code
            return Code(copy, code.kind)
        return code

    def _is_math(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and self.module.imported.get(node.id) == "math"

    def _attribute(self, node: ast.Attribute) -> Code:
        name = node.attr
        if self._is_math(node.value):
            return Code(_MATH[name], NUMBER)
        owner = self.value(node.value)
        if owner.kind not in _OWNERS.values():
            kind, *others = (_OWNERS[one] for one, fields in FIELDS.items() if name in fields)
            if others:
                return called(f"{owner.to(CARDS).text}.get", NUMBER, literal(name))
            owner = owner.to(kind)
        brackets = "()" * (name == "base_value")
        return Code(f"{owner.within(kinds.ATOM)}.{name}{brackets}", _FIELD_KINDS.get(name, NUMBER))

    def _item(self, container: Code, index: ast.expr) -> Code:
        key = self.value(index)
        if not container.kind.parts:
            return called("Py.lookUp", ANY, container, key.to(stored(key.kind)))
        if container.kind.name == "Map":
            return called("Py.at", container.kind.parts[1], container, key.to(stored(key.kind)))
        item = called("Py.at", container.kind.item, container, key.to(NUMBER))
        places = dict(enumerate(container.kind.places))
        return item.to(places.get(getattr(index, "value", -1), item.kind))

    def parts_of(self, whole: Code, target: ast.expr) -> list[tuple[str, Code]]:
        """What each name of an assignment's target gets."""
        if isinstance(target, ast.Name):
            return [(target.id, whole)]
        parts = enumerate(getattr(target, "elts", []))
        items = ((self._item(as_list(whole), ast.Constant(place)), part) for place, part in parts)
        return [pair for item, part in items for pair in self.parts_of(item, part)]

    @contextmanager
    def _inside_lambda(self) -> Iterator[None]:
        scope = self.scope
        outer = dict(scope.variables), set(scope.changing), set(scope.taken)
        scope.lambdas += 1
        yield
        scope.in_lambdas |= scope.taken - outer[2]
        scope.variables, scope.changing, scope.taken = outer
        scope.taken.update(scope.copies)
        scope.lambdas -= 1

    def _lambda(self, target: ast.expr, item: Kind, body: Callable[[], Code]) -> Code:
        """It has the kind of its body."""
        scope, lines = self.scope, []
        with self._inside_lambda():
            parameter = scope.fresh(getattr(target, "id", "items"))
            for name, part in self.parts_of(Code(parameter, item), target):
                if not isinstance(target, ast.Name):
                    lines.append(f"{part.kind.java} {(java := scope.fresh(name))} = {part.text};")
                    part = Code(java, part.kind)
                scope.variables[name] = part
                scope.changing.discard(name)
            result = body()
        text = f"{{ {' '.join(lines)} return {result.text}; }}" if lines else result.text
        return Code(f"{parameter} -> {text}", result.kind)

    def _stream(self, loops: list[ast.comprehension], element: ast.expr) -> Code:
        """It has the kind of its items."""
        loop, items = loops[0], as_list(self.value(loops[0].iter))
        text, item = f"{items.within(kinds.ATOM)}.stream()", items.kind.item

        def made() -> Code:
            if loops[1:]:
                return self._stream(loops[1:], element)
            value = self.value(element)
            return value.to(stored(value.kind))

        for test in loop.ifs:
            passes = self._lambda(loop.target, item, functools.partial(self.test, test))
            text += f".filter({passes.text})"
        if not loops[1:] and ast.unparse(element) == ast.unparse(loop.target):
            return Code(text, item)
        each = self._lambda(loop.target, item, made)
        witness = "" if each.kind == NUMBER else f"<{each.kind.boxed}>"
        return Code(f"{text}.{witness}{'flatMap' if loops[1:] else 'map'}({each.text})", each.kind)

    def _call(self, node: ast.Call) -> Code:
        callee, given = node.func, []
        if isinstance(callee, ast.Attribute):
            name = callee.attr
            given += [self.value(callee.value)] if name in DICT_METHODS else []
        else:
            name = getattr(callee, "id", "")
            name = name if name in self.module.functions else self.module.imported.get(name, name)
        function = self.module.functions.get(name) if isinstance(callee, ast.Name) else None
        match node.args:
            case [ast.GeneratorExp() as lazy] if name in ("any", "all") and not function:
                stream = self._stream(lazy.generators, lazy.elt)  # it may stop early
                return called(f"{stream.text}.{name}Match", TRUTH, "Py::isTrue")
        given += map(self.value, node.args)
        named = {}
        for one in node.keywords:
            if isinstance(key := one.value, ast.Lambda):
                items = as_list(given[0]) if len(given) == 1 else written_out(given)
                rank = functools.partial(lambda body: self.value(body).to(NUMBER), key.body)
                named["key"] = self._lambda(ast.Name(key.args.args[0].arg), items.kind.item, rank)
            else:
                named[str(one.arg)] = self.value(one.value)
        return self.call(function, given, named) if function else built_in(name, given, named)


def arithmetic(op: ast.operator, left: Code, right: Code) -> Code:
    if "List" in (left.kind.name, right.kind.name):
        left, right = as_list(left), as_list(right)
        item = either(left.kind.item, right.kind.item)
        return called(f"Py.<{item.boxed}>joined", list_of(item), left, right)
    left, right = left.to(NUMBER), right.to(NUMBER)
    if type(op) in _HELPERS:
        return called(_HELPERS[type(op)], NUMBER, left, right)
    sign, binds = _SIGNS[type(op)]
    return Code(f"{left.within(binds)} {sign} {right.within(binds + 1)}", NUMBER, binds)


def _collected(stream: Code) -> Code:
    return Code(f"{stream.text}.toList()", list_of(stream.kind))


def _negated(truth: Code) -> Code:
    return Code(f"!{truth.within(kinds.PREFIX)}", TRUTH, kinds.PREFIX)


def _joined(is_and: bool, truths: list[Code]) -> Code:
    sign, binds = (" && ", kinds.AND) if is_and else (" || ", kinds.OR)
    text = sign.join(one.within(binds) for one in truths)
    return truths[0] if len(truths) == 1 else Code(text, TRUTH, binds)


def _choice(truth: Code, yes: Code, no: Code) -> Code:
    kind = either(yes.kind, no.kind)
    text = f"{truth.within(kinds.OR)} ? {yes.to(kind).within(kinds.OR)} : {no.to(kind).text}"
    return Code(text, kind, kinds.CHOICE)


def _short_circuit(is_and: bool, values: list[Code]) -> Code:
    """Python's `and` and `or` give one of their operands."""
    if common(one.kind for one in values) == TRUTH:
        return _joined(is_and, values)
    first, rest = values[0], values[1] if len(values) == 2 else _short_circuit(is_and, values[1:])
    return _choice(first.to(TRUTH), *((rest, first) if is_and else (first, rest)))


def _comparison(op: ast.cmpop, left: Code, right: Code) -> Code:
    is_negated = isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn)
    left, right = (one.to(stored(one.kind)) for one in (left, right))
    if isinstance(op, ast.In | ast.NotIn):
        holds = called("Py.isIn", TRUTH, left, as_list(right))
    elif type(op) in _ORDERS or NUMBER in (left.kind, right.kind):
        # The plus unboxes, or Java would compare two Doubles as objects.
        sign = _ORDERS.get(type(op), "!=" if is_negated else "==")
        a, b = (one.to(NUMBER).within(kinds.SUM) for one in (left, right))
        unbox = "+" * (type(op) not in _ORDERS and not b[0].isdigit())
        return Code(f"{a} {sign} {unbox}{b}", TRUTH, kinds.COMPARISON)
    elif TEXT in (left.kind, right.kind) or SEAT in (left.kind, right.kind):
        holds = called(f"{left.within(kinds.ATOM)}.equals", TRUTH, right)
    else:
        holds = called("Py.same", TRUTH, left, right)
    return _negated(holds) if is_negated else holds
