"""Unrolling expressions: what each operation of the typed form does to values."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sushisweep.errors import InputError
from sushisweep.heuristics.language.form import Expr, Function
from sushisweep.heuristics.machine import maths
from sushisweep.heuristics.machine.containers import Items
from sushisweep.heuristics.machine.facts import NAMES, Facts
from sushisweep.heuristics.machine.graph import Node, Op
from sushisweep.heuristics.machine.values import Container, Number, Text, Thing, Value, now
from sushisweep.io import limits

_PLAIN: dict[str, Callable[..., Node]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "negative": operator.neg, "abs": abs,
}  # fmt: skip
_REAL: dict[str, Callable[..., Node]] = {
    "/": maths.divide, "sqrt": maths.sqrt, "exp": maths.exp, "log": maths.log, "tanh": maths.tanh,
    "float": lambda _, x: x,
}  # fmt: skip
_ROUNDING: dict[str, Callable[[Node], Node]] = {
    "int": maths.truncate, "floor": Node.floor, "ceil": maths.ceiling, "round": maths.nearest,
}  # fmt: skip
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGN_MATTERS = ("//", "%", "index", "store")
_JAVA_INT = 2**31


class Ranges(NamedTuple):
    """The sites at which Java's plain operations would not do."""

    large: set[object]  # a whole number may pass an int
    signed: set[object]  # an index, or a side of a division, may be negative


class Unbounded(InputError):
    """A loop's length depends on these keywords."""

    keywords: tuple[Any, ...] = ()


class Operations:
    """A method that ends in `_` is the operation of that name."""

    def __init__(self, facts: Facts, keywords: Mapping[str, Value]) -> None:
        self.facts, self.graph, self.keywords = facts, facts.graph, keywords
        self.ranges = Ranges(set(), set())

    def value(self, expr: Expr) -> Value:
        raise NotImplementedError

    def invoke(self, function: Function, arguments: list[Value]) -> Value:
        raise NotImplementedError

    def operate(self, expr: Expr, values: list[Any]) -> Value:
        op, facts = expr.op, self.facts
        if op in _SIGN_MATTERS and any(
            isinstance(x, Number) and x.node.low < 0 for x in values[:2]
        ):
            self.ranges.signed.add(expr.site)
        if op in _PLAIN:
            return self._sized(expr, _PLAIN[op](*(one.node for one in values)), values)
        if op in _REAL:
            return facts.real(_REAL[op](facts.check, *(one.node for one in values)))
        if op in _ORDERS:
            return facts.whole(_ORDERS[op](*map(facts.rank, values)))
        if op in ("==", "!="):
            return facts.whole(facts.same(*values) if op == "==" else ~facts.same(*values))
        if op in ("//", "%"):
            pair = maths.divide_whole(facts.check, values[0].node, values[1].node)
            return self._sized(expr, pair[op == "%"], values)
        if op in _ROUNDING and len(values) == 1:
            whole = _ROUNDING[op](maths.finite(facts.check, values[0].node))
            return self._sized(expr, whole, [], may_be_rounded=False)
        return getattr(self, "power_" if op == "**" else f"{op}_")(expr, *values)  # type: ignore[no-any-return]

    def _sized(
        self, expr: Expr, result: Node, operands: list[Number], may_be_rounded: bool = True
    ) -> Number:
        """It is an int where all its operands are."""
        is_int = self.graph.all_of(one.is_int for one in operands)
        if not is_int.is_(0) and not -_JAVA_INT <= result.low <= result.high < _JAVA_INT:
            self.ranges.large.add(expr.site)
            if is_int.is_(1) and may_be_rounded:
                cause = "a whole number passes the limit of 2**53; write `float(...)` around a part"
                self.facts.check(abs(result) >= limits.EXACT_WHOLE, cause)
        return Number(result, is_int)

    def power_(self, expr: Expr, base: Number, exponent: Number) -> Value:
        result = maths.power(self.facts.check, base.node, exponent.node)
        return self._sized(
            expr, result, [base, Number(result, exponent.is_int & (exponent.node >= 0))]
        )

    def round_(self, expr: Expr, x: Number, digits: Number) -> Value:
        places = self.facts.int_of(digits, "the digits of round()")
        return self._sized(expr, maths.round_to(self.facts.check, x.node, places), [x])

    def comb_(self, expr: Expr, *given: Number) -> Value:
        n, k = (self.facts.int_of(one, "each argument of comb()") for one in given)
        return self._sized(expr, maths.comb(self.facts.check, n, k), [])

    def whole_(self, _: Expr, x: Number) -> Value:
        return self.facts.whole(self.facts.int_of(x, "a place in a list"))

    def max_(self, expr: Expr, best: Any, *others: Number) -> Value:
        for other in others:
            is_better = best.node < other.node if expr.op == "max" else other.node < best.node
            best = self.facts.merge(is_better, other, best)
        return best  # type: ignore[no-any-return]

    min_ = max_

    def random_(self, _: Expr) -> Value:
        return self.facts.real(self.facts.draw())

    def gauss_(self, _: Expr) -> Value:
        return self.facts.real(maths.gauss(self.facts.draw(), self.facts.draw()))

    def constant_(self, expr: Expr) -> Value:
        if isinstance(expr.detail, str):
            return self.facts.text(expr.detail)
        make = self.facts.whole if isinstance(expr.detail, int) else self.facts.real
        return None if expr.detail is None else make(expr.detail)

    def unknown_(self, _: Expr) -> Value:
        raise InputError("this has no value")

    def keyword_(self, expr: Expr) -> Value:
        return self.keywords[expr.detail]

    def truth_(self, _: Expr, value: Value) -> Value:
        facts = self.facts
        if isinstance(value, Number):
            return facts.whole(value.node.truth())
        if isinstance(value, Text):
            return facts.whole(~value.node.equals(facts.text("").node))

        def is_filled(one: Container | Thing) -> Value:
            is_object = isinstance(one, Thing) or one.spent is not None
            return facts.whole(
                1 if is_object else self.graph.any_of(there for there, _ in facts.items(one))
            )

        return facts.on_each(value, is_filled)

    def not_(self, _: Expr, truth: Number) -> Value:
        return self.facts.whole(~truth.node)

    def call_(self, expr: Expr, *arguments: Value) -> Value:
        return self.invoke(expr.detail, [*arguments])

    def field_(self, expr: Expr, owner: Value) -> Value:
        return self.facts.on_each(owner, lambda thing: self.facts.field(thing, expr.detail))

    def after_(self, _: Expr, seat: Value, card: Text) -> Value:
        return self.facts.on_each(seat, lambda thing: self.facts.after(thing, card))

    def list_(self, _: Expr, *values: Value) -> Value:
        return self.facts.listed(values)

    def dict_(self, _: Expr, *values: Value) -> Value:
        made = Container(self.facts.live, places={})
        for key, value in zip(values[::2], values[1::2], strict=True):
            self.facts.set_value(made, key, value)
        return made

    def containers_in(self, value: Value) -> list[Container]:
        return [one for _, one in self.facts.options(value) if isinstance(one, Container)]

    def copy_(self, expr: Expr, source: Value) -> Value:
        made = self.facts.of_items(self.facts.items(source))
        made.spent = self.graph.zero if expr.detail == "generator" else None
        if expr.detail in ("generator", "view"):
            for original in self.containers_in(source):
                made.dependencies |= original.dependencies
        return made

    def keys_(self, expr: Expr, owner: Value) -> Value:
        facts = self.facts
        if expr.args[0].type.kind == "dict":
            keys = facts.of_items(facts.items(owner, "key"))
            keys.dependencies = {one.length_log: now() for one in self.containers_in(owner)}
            return keys
        return facts.on_each(owner, lambda thing: facts.listed(map(facts.text, NAMES[thing.kind])))

    def len_(self, _: Expr, owner: Value) -> Value:
        return self.facts.whole(self.facts.length(self.facts.items(owner)))

    def unpack_(self, expr: Expr, owner: Value) -> Value:
        length = self.facts.length(self.facts.items(owner))
        self.facts.check(~length.equals(expr.detail), f"the values do not fit {expr.detail} names")
        return owner

    def index_(self, expr: Expr, owner: Value, key: Any, default: Value = None) -> Value:
        facts, is_dict = self.facts, expr.args[0].type.kind == "dict"

        def item(one: Container | Thing) -> Value:
            if isinstance(one, Thing):
                return facts.named(one, key, default)
            return facts.value_at(one, key, default) if is_dict else facts.item_at(one, key)

        return facts.on_each(owner, item)

    get_ = index_

    def has_(self, _: Expr, owner: Value, key: Value) -> Value:
        return self.facts.on_each(owner, lambda one: self.facts.whole(self.facts.has(one, key)))

    def append_(self, _: Expr, owner: Value, value: Value) -> Value:
        return self.facts.on_each(owner, lambda one: self.facts.append(one, value))

    def store_(self, expr: Expr, owner: Value, key: Value, value: Value) -> Value:
        store = self.facts.set_value if expr.args[0].type.kind == "dict" else self.facts.set_item
        return self.facts.on_each(owner, lambda one: store(one, key, value))

    def range_(self, expr: Expr, *ends: Value) -> Value:
        start, stop = (self.facts.int_of(one, "an end of a range") for one in ends)
        span, step = stop - start, expr.detail
        longest = max(span.low / step, span.high / step, 0)
        if not longest <= limits.HEURISTIC_LOOP:
            error = Unbounded(
                f"this range may pass the limit of {limits.HEURISTIC_LOOP:,} steps; cap its end "
                "with `min`"
            )
            error.keywords = tuple(one.detail for one in inputs_of([span]))
            raise error
        places = [start + index * step for index in range(-int(-longest // 1))]
        items: Items = [
            (at < stop if step > 0 else stop < at, self.facts.whole(at)) for at in places
        ]
        return self.facts.of_items([item for item in items if not item[0].is_(0)])


def reachable(roots: list[Node]) -> list[Node]:
    """Each node after its operands."""
    found, waiting = set(), roots[:]
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += node.operands
    return sorted(found, key=lambda node: node.number)


def inputs_of(roots: list[Node]) -> list[Node]:
    return [node for node in reachable(roots) if node.op is Op.INPUT]
