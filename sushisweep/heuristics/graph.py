"""Arithmetic on numbers that are known only in a game, as a graph of the engine's operations.

A plain Python number is a constant. Equal work is done once, and each node knows its range, so
that checks which cannot fail are left out.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from sushisweep.errors import InputError
from sushisweep.heuristics.program import Op
from sushisweep.io import limits


@dataclass(frozen=True, eq=False)
class Node:
    op: Op
    operands: tuple["Number", ...]
    detail: tuple[int | float | str, ...]  # such as a seat and a card, a table, or a keyword
    low: float
    high: float
    is_whole: bool
    is_fixed: bool  # the same in every game


Number = Node | float


def span(x: Number) -> tuple[float, float]:
    return (x.low, x.high) if isinstance(x, Node) else (x, x)


def is_whole(x: Number) -> bool:
    return x.is_whole if isinstance(x, Node) else float(x).is_integer()


def is_truth(x: Number) -> bool:
    low, high = span(x)
    return is_whole(x) and low >= 0 and high <= 1


def _is(x: Number, value: float) -> bool:
    return not isinstance(x, Node) and x == value


def _negated(x: Number) -> Number | None:
    """The truth that `x` is the opposite of, if it was made so."""
    if (
        isinstance(x, Node)
        and x.op == Op.SUBTRACT
        and _is(x.operands[0], 1)
        and is_truth(x.operands[1])
    ):
        return x.operands[1]
    return None


class Graph:
    def __init__(self) -> None:
        self._nodes: dict[object, Node] = {}

    def node(
        self,
        op: Op,
        operands: tuple[Number, ...],
        ends: tuple[float, ...],
        whole: bool,
        detail: tuple[int | float | str, ...] = (),
    ) -> Node:
        if (op, operands, detail) not in self._nodes:
            if len(self._nodes) >= limits.HEURISTIC_OPERATIONS:
                raise InputError(
                    f"this passes the limit of {limits.HEURISTIC_OPERATIONS:,} operations; "
                    "shorten its loops"
                )
            is_lost = any(map(math.isnan, ends))
            low, high = (-math.inf, math.inf) if is_lost else (min(ends), max(ends))
            if not whole:  # single precision may round past an end
                low, high = low - 1e-6 * abs(low), high + 1e-6 * abs(high)
            inputs = [one for one in operands if isinstance(one, Node)]
            fixed = op < Op.ROUND and all(one.is_fixed for one in inputs)
            self._nodes[op, operands, detail] = Node(op, operands, detail, low, high, whole, fixed)
        return self._nodes[op, operands, detail]

    def add(self, a: Number, b: Number) -> Number:
        if not isinstance(a, Node) and not isinstance(b, Node):
            return a + b
        if _is(a, 0) or _is(b, 0):
            return b if _is(a, 0) else a
        ends = tuple(x + y for x, y in zip(span(a), span(b), strict=True))
        return self.node(Op.ADD, (a, b), ends, is_whole(a) and is_whole(b))

    def subtract(self, a: Number, b: Number) -> Number:
        if not isinstance(b, Node):
            return self.add(a, -b)
        ends = tuple(x - y for x, y in zip(span(a), span(b)[::-1], strict=True))
        return self.node(Op.SUBTRACT, (a, b), ends, is_whole(a) and b.is_whole)

    def multiply(self, a: Number, b: Number) -> Number:
        if not isinstance(a, Node) and not isinstance(b, Node):
            return float(a) * b
        if _is(a, 1) or _is(b, 1):
            return b if _is(a, 1) else a
        ends = tuple(x * y for x in span(a) for y in span(b))
        return self.node(Op.MULTIPLY, (a, b), ends, is_whole(a) and is_whole(b))

    def divide(self, a: Number, b: Number) -> Number:
        """The caller checks for a divisor of zero."""
        if not isinstance(b, Node):
            if b == 0 or not isinstance(a, Node):
                return a / b if b and not isinstance(a, Node) else 0
            if abs(math.frexp(b)[0]) == 0.5:  # by a power of two, multiplying is as exact
                return self.multiply(a, 1 / b)
        low, high = span(b)
        ends = (
            (math.nan,) if low <= 0 <= high else tuple(x / y for x in span(a) for y in (low, high))
        )
        return self.node(Op.DIVIDE, (a, b), ends, False)

    def minimum(self, a: Number, b: Number) -> Number:
        if span(a)[1] <= span(b)[0] or span(b)[1] <= span(a)[0]:
            return a if span(a)[1] <= span(b)[0] else b
        return self.node(
            Op.MINIMUM, (a, b), tuple(map(min, span(a), span(b))), is_whole(a) and is_whole(b)
        )

    def maximum(self, a: Number, b: Number) -> Number:
        if span(a)[1] <= span(b)[0] or span(b)[1] <= span(a)[0]:
            return b if span(a)[1] <= span(b)[0] else a
        return self.node(
            Op.MAXIMUM, (a, b), tuple(map(max, span(a), span(b))), is_whole(a) and is_whole(b)
        )

    def absolute(self, x: Number) -> Number:
        return self.maximum(x, self.subtract(0, x))

    def floor(self, x: Number) -> Number:
        if is_whole(x):
            return x
        ends = tuple(float(math.floor(end)) if math.isfinite(end) else end for end in span(x))
        return self.node(Op.FLOOR, (x,), ends, True) if isinstance(x, Node) else ends[0]

    def less(self, a: Number, b: Number) -> Number:
        if span(a)[1] < span(b)[0] or span(a)[0] >= span(b)[1]:
            return span(a)[1] < span(b)[0]
        return self.node(Op.LESS, (a, b), (0, 1), True)

    def at_most(self, a: Number, b: Number) -> Number:
        if span(a)[1] <= span(b)[0] or span(a)[0] > span(b)[1]:
            return span(a)[1] <= span(b)[0]
        return self.node(Op.LESS_OR_EQUAL, (a, b), (0, 1), True)

    def equal(self, a: Number, b: Number) -> Number:
        if span(a)[1] < span(b)[0] or span(a)[0] > span(b)[1]:
            return False
        if not isinstance(a, Node) and not isinstance(b, Node):
            return a == b
        if is_truth(a) and (_is(b, 0) or _is(b, 1)):
            return a if _is(b, 1) else self.opposite(a)
        return self.node(Op.EQUAL, (a, b), (0, 1), True)

    def truth(self, x: Number) -> Number:
        if is_truth(x):
            return x
        return self.less(0, x) if span(x)[0] >= 0 else self.opposite(self.equal(x, 0))

    def opposite(self, truth: Number) -> Number:
        return _negated(truth) or self.subtract(1, truth)

    def both(self, a: Number, b: Number) -> Number:
        return a if a is b else self.minimum(a, b)

    def either(self, a: Number, b: Number) -> Number:
        return a if a is b else self.maximum(a, b)

    def any_of(self, truths: Iterable[Number]) -> Number:
        found: Number = False
        for truth in truths:
            found = self.either(found, truth)
        return found

    def select(self, truth: Number, yes: Number, no: Number) -> Number:
        if not isinstance(truth, Node) or yes == no:
            return yes if truth else no
        if plain := _negated(truth):
            return self.select(plain, no, yes)
        if _is(yes, 1) and _is(no, 0):
            return truth
        return self.node(
            Op.SELECT, (truth, yes, no), (*span(yes), *span(no)), is_whole(yes) and is_whole(no)
        )

    def within(self, x: Number, low: float, high: float) -> Number:
        """Record a range that follows from how `x` was made, and not from its parts' ranges."""
        if isinstance(x, Node):
            object.__setattr__(x, "low", max(x.low, low))
            object.__setattr__(x, "high", min(x.high, high))
        return x
