"""Unrolling expressions. Both sides of a branch are worked out; faults count only where live."""

import ast
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sushisweep.errors import InputError
from sushisweep.heuristics import maths
from sushisweep.heuristics.functions import Functions
from sushisweep.heuristics.graph import Node, Number
from sushisweep.heuristics.syntax import (
    BUILT_INS,
    DICT_METHODS,
    FIELDS,
    MATH_NUMBERS,
    Module,
    mistake,
    unknown,
)
from sushisweep.heuristics.values import Items, Lookup, Thing, Value, Values, kind_of, listed
from sushisweep.io import limits

Variables = dict[str, tuple[Number, Value]]  # where each has been assigned, and its value


class Expressions:
    def __init__(self, module: Module, players: int) -> None:
        self.module, self.v = module, Values(players)
        self.constants: Variables = {}
        self.variables: Variables = {}
        self.live: Number = True  # the games that have come this way
        self.checks: dict[Number, tuple[int, str]] = {}  # a fault's line and cause, by its truth
        self.line, self._steps = 1, 0
        # For `budget_ms`: the steps and lists of a usual call, where a branch counts half.
        self.steps, self.lists, self._chance = 0.0, 0.0, 1.0
        self._functions = Functions(self.v, self.check)

    def call(
        self, function: ast.FunctionDef, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        raise NotImplementedError

    def check(self, truth: Number, cause: str) -> None:
        fails = self.v.both(self.live, truth)
        if isinstance(fails, Node):
            self.checks.setdefault(fails, (self.line, cause))
        elif fails:
            raise InputError(cause)

    @contextmanager
    def only(self, truth: Number) -> Iterator[None]:
        outer, self.live = self.live, self.v.both(self.live, truth)
        yield
        self.live = outer

    @contextmanager
    def half_the_time(self) -> Iterator[None]:
        self._chance /= 2
        yield
        self._chance *= 2

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        outer, self.line = self.line, getattr(node, "lineno", self.line)
        self._steps += 1
        self.steps += self._chance
        self.lists += self._chance * isinstance(
            node, ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.Dict
        )
        try:
            if self._steps > limits.HEURISTIC_STEPS:
                raise InputError(
                    f"this passes the limit of {limits.HEURISTIC_STEPS:,} steps; shorten its loops"
                )
            yield
        except InputError as error:
            if str(error).startswith("line "):
                raise
            raise type(error)(f"line {self.line}: {error}") from None
        self.line = outer

    def value(self, node: ast.expr) -> Value:
        with self.at(node):
            return self._value(node)

    def _value(self, node: ast.expr) -> Value:
        v = self.v
        match node:
            case ast.Constant(value=str(text)):
                return v.text(text)
            case ast.Constant(value=int() | float() as number):
                if abs(number) > 1e300 and isinstance(number, int):
                    raise InputError("this number is too large; write math.inf")
                return float(number) if not isinstance(number, bool) else number
            case ast.Name(id=name):
                return self._variable(name)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript():
                return v.index(self.check, self.value(node.value), self.value(node.slice))
            case ast.BinOp():
                return self.arithmetic(node.op, self.value(node.left), self.value(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return v.opposite(v.is_true(self.value(node.operand)))
            case ast.UnaryOp():
                operand = v.number(self.value(node.operand))
                return v.subtract(0, operand) if isinstance(node.op, ast.USub) else operand
            case ast.BoolOp():
                return self._short_circuit(isinstance(node.op, ast.And), node.values)
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp():
                truth = v.is_true(self.value(node.test))
                return self._either(
                    truth, lambda: self.value(node.body), lambda: self.value(node.orelse)
                )
            case ast.List() | ast.Tuple():
                return listed(map(self.value, node.elts))
            case ast.Set():
                return listed(dict.fromkeys(map(self.value, node.elts)))
            case ast.Dict():
                keys = [self.value(key) for key in node.keys if key]
                return Lookup(
                    tuple(dict(zip(keys, map(self.value, node.values), strict=True)).items())
                )
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node.generators, lambda: self.value(node.elt))
            case ast.DictComp():
                pairs = self._comprehension(
                    node.generators, lambda: (self.value(node.key), self.value(node.value))
                )
                return Lookup(tuple(dict(v.whole_list(pairs)).items()))
            case ast.Call():
                return self._call(node)
        raise InputError("a lambda works only as the `key` of `max` or `min`")

    def _variable(self, name: str) -> Value:
        if known := self.variables.get(name) or self.constants.get(name):
            self.check(self.v.opposite(known[0]), f"`{name}` has no value yet")
            return known[1]
        if self.module.imported.get(name) in MATH_NUMBERS:
            return MATH_NUMBERS[self.module.imported[name]]
        if name in self.module.functions or name in self.module.imported or name in BUILT_INS:
            raise InputError(f"`{name}` is not a value; call it, as in `{name}(...)`")
        raise InputError(f"`{name}` has no value yet; assign it first")

    def _is_math(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and self.module.imported.get(node.id) == "math"

    def _attribute(self, node: ast.Attribute) -> Value:
        if self._is_math(node.value) and node.attr in MATH_NUMBERS:
            return MATH_NUMBERS[node.attr]
        owner = self.value(node.value)
        if not isinstance(owner, Thing) or owner.kind not in FIELDS:
            raise InputError(
                f"a {kind_of(owner)} has no `.{node.attr}`; take it from a seat or the game"
            )
        if node.attr not in FIELDS[owner.kind]:
            raise unknown(node, f"a {owner.kind} has no", node.attr, FIELDS[owner.kind])
        return self.v.field(owner, node.attr)

    def arithmetic(self, op: ast.operator, left: Value, right: Value) -> Value:
        v = self.v
        if isinstance(op, ast.Add) and isinstance(left, Items) and isinstance(right, Items):
            if len(left.entries + right.entries) > limits.HEURISTIC_OPERATIONS:
                raise InputError(
                    f"this list passes the limit of {limits.HEURISTIC_OPERATIONS:,} items"
                )
            return Items(left.entries + right.entries)
        a, b = v.number(left), v.number(right)
        if plain := {ast.Add: v.add, ast.Sub: v.subtract, ast.Mult: v.multiply}.get(type(op)):
            return plain(a, b)
        checked = {ast.Div: maths.divide, ast.FloorDiv: maths.floor_divide, ast.Mod: maths.modulo}
        return checked.get(type(op), maths.power)(v, self.check, a, b)

    def _either(self, truth: Number, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        if not isinstance(truth, Node):
            return yes() if truth else no()
        with self.only(truth), self.half_the_time():
            first = yes()
        with self.only(self.v.opposite(truth)), self.half_the_time():
            return self.v.merge(truth, first, no())

    def _short_circuit(self, is_and: bool, nodes: list[ast.expr]) -> Value:
        first = self.value(nodes[0])
        if len(nodes) == 1:
            return first
        truth = self.v.is_true(first)
        rest = functools.partial(self._short_circuit, is_and, nodes[1:])
        if is_and:  # a false number is 0, and an empty list is as false
            return self._either(truth, rest, lambda: 0.0)
        return self._either(truth, lambda: 1.0 if first is truth else first, rest)

    def _comparison(self, node: ast.Compare) -> Value:
        left = self.value(node.left)
        holds: Number = True
        for op, operand in zip(node.ops, node.comparators, strict=True):
            with self.only(holds):
                right = self.value(operand)
            holds, left = self.v.both(holds, self._compare(op, left, right)), right
        return holds

    def _compare(self, op: ast.cmpop, left: Value, right: Value) -> Number:
        v = self.v
        if isinstance(op, ast.Eq | ast.Is | ast.NotEq | ast.IsNot):
            holds = v.same(left, right)
        elif isinstance(op, ast.In | ast.NotIn):
            hits = (v.both(there, v.same(left, one)) for there, one in v.items(right))
            holds = v.any_of(hits)
        else:
            a, b = (v.number(left), v.number(right))[
                :: -1 if isinstance(op, ast.Gt | ast.GtE) else 1
            ]
            return v.less(a, b) if isinstance(op, ast.Lt | ast.Gt) else v.at_most(a, b)
        return v.opposite(holds) if isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn) else holds

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = (True, value)
            return
        names, parts = getattr(target, "elts", []), self.v.whole_list(value)
        if len(names) != len(parts):
            raise mistake(target, f"{len(parts)} values do not fit {len(names)} names")
        for name, part in zip(names, parts, strict=True):
            self.assign(name, part)

    def _comprehension(
        self, loops: list[ast.comprehension], make: Callable[[], Any], ends_at: bool | None = None
    ) -> Items:
        """`any` and `all` read a generator only until an item is `ends_at`."""
        v, entries, outer = self.v, [], self.variables
        going: Number = True

        def unroll(loops: list[ast.comprehension], there: Number) -> None:
            nonlocal going
            if not loops:
                with self.only(v.both(there, going)):
                    entries.append((there, make()))
                if ends_at is not None:
                    truth = v.is_true(entries[-1][1])
                    ends = v.both(there, truth if ends_at else v.opposite(truth))
                    going = v.both(going, v.opposite(ends))
                return
            with self.only(v.both(there, going)):
                items = v.items(self.value(loops[0].iter))
            for is_listed, item in items:
                with self.at(loops[0].target):
                    self.assign(loops[0].target, item)
                passes = v.both(there, is_listed)
                for test in loops[0].ifs:
                    with self.only(v.both(passes, going)):
                        passes = passes and v.both(passes, v.is_true(self.value(test)))
                if passes:
                    unroll(loops[1:], passes)

        self.variables = dict(outer)
        unroll(loops, True)
        self.variables = outer
        return Items(tuple(entries))

    def _key(self, node: ast.Lambda) -> Callable[[Number, Value], Value]:
        if len(node.args.args) != 1:
            raise mistake(node, "a key takes one argument, as in `lambda seat: seat.score`")

        def key(there: Number, item: Value) -> Value:
            outer = self.variables
            self.variables = outer | {node.args.args[0].arg: (True, item)}
            with self.only(there):
                rank = self.value(node.body)
            self.variables = outer
            return rank

        return key

    def _call(self, node: ast.Call) -> Value:
        name, arguments = self._callee(node.func)
        for given in node.args:
            if name in ("any", "all") and isinstance(given, ast.GeneratorExp):
                make = functools.partial(self.value, given.elt)
                arguments.append(self._comprehension(given.generators, make, name == "any"))
            else:
                arguments.append(self.value(given))
        named: dict[str, Any] = {}
        for one in node.keywords:
            if isinstance(one.value, ast.Lambda) and one.arg == "key" and name in ("max", "min"):
                named["key"] = self._key(one.value)
            else:
                named[one.arg or "**"] = self.value(one.value)
        if isinstance(name, ast.FunctionDef):
            return self.call(name, arguments, named)
        return self._functions.call(name, arguments, named)

    def _callee(self, node: ast.expr) -> tuple[ast.FunctionDef | str, list[Value]]:
        """The function or a built-in one's name, and for a method its owner."""
        match node:
            case ast.Name(id=name) if name not in self.variables and name not in self.constants:
                name = (
                    name if name in self.module.functions else self.module.imported.get(name, name)
                )
                if name in self.module.functions or hasattr(Functions, f"{name}_"):
                    return self.module.functions.get(name, name), []
            case ast.Attribute(attr=name) if self._is_math(node.value) and name not in MATH_NUMBERS:
                return name, []
            case ast.Attribute(attr=name) if name in DICT_METHODS:
                if isinstance(owner := self.value(node.value), Lookup):
                    return name, [owner]
        raise InputError(f"`{ast.unparse(node)[:60]}` is not a function; remove the brackets")
