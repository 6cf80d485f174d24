"""The dataflow graph: arithmetic on numbers that are known only during a game.

A node's value is a double, and a predicate's is 0 or 1. Nodes are made with Python's operators,
and are simplified as they are made:

- constant folding, and algebraic identities that keep every bit, such as `x * 1 = x`;
- common subexpression elimination, by hash-consing: equal operations are one node;
- interval analysis (intervals.py): a node whose interval is one number is that constant;
- tabulation: a node that depends on one small integer knows its value for each value of that
  integer. This gives exact intervals, and finds equal functions however they were written.

Each node also knows what it varies with, which lets the back end hoist loop-invariant code.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntFlag
from typing import Any, NamedTuple, TypeAlias

from sushisweep.heuristics.symbolic.intervals import Interval, interval_of, spanning
from sushisweep.heuristics.symbolic.opcodes import MAY_BE_SINGLE, SINGLE, Op, fold

SHORT_TABLE = 16  # the entries that one byte shuffle can look up

Operand: TypeAlias = "Node | float"


class Varies(IntFlag):
    """What a value changes with."""

    NEVER = 0
    KEYWORD = 1
    SEAT = 2  # the one that the routine is called for, in all lanes
    TURN = 4  # the same in all lanes
    PLAYOUT = 8  # different in each lane, but the same for a whole playout
    LANE = 16
    CHILD = 32  # the one in the tree that is being scored
    PLACE = 64  # in the child list, whose places are taken one by one in all lanes


BETWEEN_PLAYOUTS = Varies.PLAYOUT | Varies.SEAT | Varies.KEYWORD  # never during one

# A node's level: the innermost loop that it must be computed in.
UNIFORM, PER_LANE, PER_CHILD = range(3)
_BY_LANE = int(Varies.PLAYOUT | Varies.LANE)  # ints are quicker
_BY_CHILD = int(Varies.CHILD | Varies.PLACE)


class Tabulation(NamedTuple):
    """A node as a function of one integer node."""

    key: Node
    values: tuple[float | None, ...]  # from the lowest key up; None where it is undefined


class Node:
    """`a == b` compares the nodes themselves. For the predicate, write `a.equals(b)`."""

    __slots__ = (
        "depends_on_float",
        "detail",
        "graph",
        "high",
        "interval",
        "is_constant",
        "level",
        "low",
        "op",
        "operands",
        "serial",
        "tabulation",
        "varies",
    )

    def __init__(
        self,
        graph: Graph,
        op: Op,
        operands: tuple[Node, ...],
        detail: Any,
        interval: Interval,
        varies: int = 0,
    ) -> None:
        self.graph = graph
        self.op = op
        self.operands = operands
        self.detail = detail
        self.is_constant: bool = op is Op.CONSTANT
        self.serial: int = graph.size  # higher than its operands'
        graph.size += 1
        self.interval = interval
        self.low: float = interval.low  # of a constant, its value
        self.high: float = interval.high
        self.tabulation: Tabulation | None = None
        self.depends_on_float: bool = False
        for operand in operands:
            varies |= operand.varies
            self.depends_on_float |= operand.depends_on_float or not operand.is_integer
        self.varies: int = varies
        self.level: int = UNIFORM
        if varies & (_BY_LANE | _BY_CHILD):
            self.level = PER_CHILD if varies & _BY_CHILD else PER_LANE

    @property
    def is_integer(self) -> bool:
        return self.interval.is_integer

    @property
    def is_bool(self) -> bool:
        return self.interval.is_integer and self.low >= 0 and self.high <= 1

    def is_always(self, value: float) -> bool:
        return self.is_constant and self.low == value

    def __bool__(self) -> bool:
        raise TypeError("a node is true in some games and false in others")

    # Arithmetic

    def __add__(self, other: Operand) -> Node:
        a, b = self.graph.in_canonical_order(self, other)
        if a.is_always(0):
            return b
        if a.is_constant and b.op is Op.ADD and b.operands[0].is_constant and _add_exactly(a, b):
            return b.operands[1] + (a.low + b.operands[0].low)  # 1 + (2 + x) = 3 + x
        return self.graph.make(Op.ADD, a, b)

    def __sub__(self, other: Operand) -> Node:
        other = self.graph.node(other)
        if other.is_constant:
            return self + -other.low
        if self is other and self.interval.is_finite:
            return self.graph.zero
        if self.op is Op.ADD and other in self.operands and _add_exactly(self, *self.operands):
            a, b = self.operands
            return b if a is other else a  # (a + b) - a = b
        return self.graph.make(Op.SUBTRACT, self, other)

    def __mul__(self, other: Operand) -> Node:
        a, b = self.graph.in_canonical_order(self, other)
        if a.is_always(1):
            return b
        if a.is_always(0) and b.interval.is_finite:
            return a
        return self.graph.make(Op.MULTIPLY, a, b)

    def __truediv__(self, other: Operand) -> Node:
        """Where the divisor is 0, the result must not be used."""
        other = self.graph.node(other)
        is_power_of_two = other.is_constant and abs(math.frexp(other.low)[0]) == 0.5
        if is_power_of_two and abs(other.low) > 1e-300:  # so its reciprocal is exact
            return self * (1 / other.low)
        return self.graph.make(Op.DIVIDE, self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: float) -> Node:
        return self.graph.node(other) - self

    def __rtruediv__(self, other: float) -> Node:
        return self.graph.node(other) / self

    def __neg__(self) -> Node:
        return 0 - self

    def __abs__(self) -> Node:
        return self if self.low >= 0 else self.apply(Op.ABSOLUTE)

    def floor(self) -> Node:
        return self if self.is_integer else self.apply(Op.FLOOR)

    def quotient(self, divisor: Operand) -> Node:
        """`self // divisor`, for an integer that is not negative and a positive constant."""
        return self.graph.make(Op.QUOTIENT, self, self.graph.node(divisor))

    def minimum(self, other: Operand) -> Node:
        other = self.graph.node(other)
        return self._extreme(Op.MINIMUM, other, other, self)

    def maximum(self, other: Operand) -> Node:
        other = self.graph.node(other)
        return self._extreme(Op.MAXIMUM, other, self, other)

    def _extreme(self, op: Op, other: Node, left: Node, right: Node) -> Node:
        """It is `other` where `left < right`, and otherwise `self`."""
        if left.low >= right.high or self is other:
            return self
        if self.interval.may_be_nan or other.interval.may_be_nan:  # then their order matters
            return self.graph.make(op, self, other)
        if left.high <= right.low:
            return other
        return self.graph.make(op, *self.graph.in_canonical_order(self, other))

    def apply(self, op: Op, detail: Any = None) -> Node:
        return self.graph.make(op, self, detail=detail)

    def assume_range(self, low: float, high: float) -> Node:
        """Tells the interval analysis what it cannot find out itself."""
        is_known = low <= self.low and self.high <= high
        return self if is_known else self.apply(Op.ASSUME_RANGE, (low, high))

    def look_up(self, table: Sequence[float]) -> Node:
        """Where this index is outside the table, the result must not be used."""
        return self.apply(Op.LOOK_UP, tuple(table))

    # Predicates

    def __lt__(self, other: Operand) -> Node:
        other = self.graph.node(other)
        return self.graph.false if self is other else self.graph.make(Op.LESS, self, other)

    def __le__(self, other: Operand) -> Node:
        other = self.graph.node(other)
        if all(side.is_integer and side.interval.is_finite for side in (self, other)):
            return ~(other < self)  # so that `a <= b` and `a > b` share a node
        return self.graph.make(Op.LESS_EQUAL, self, other)

    def __gt__(self, other: Operand) -> Node:
        return self.graph.node(other) < self

    def __ge__(self, other: Operand) -> Node:
        return self.graph.node(other) <= self

    def equals(self, other: Operand) -> Node:
        a, b = self.graph.in_canonical_order(self, other)
        if a is b and not a.interval.may_be_nan:
            return self.graph.true
        return self.graph.make(Op.EQUAL, a, b)

    def is_nonzero(self) -> Node:
        return self if self.is_bool else ~self.equals(0)

    def __invert__(self) -> Node:
        return self.operands[0] if self.op is Op.NOT else self.apply(Op.NOT)

    def __and__(self, other: Operand) -> Node:
        return self._logical(Op.AND, other, absorbing=self.graph.false)

    def __or__(self, other: Operand) -> Node:
        return self._logical(Op.OR, other, absorbing=self.graph.true)

    def _logical(self, op: Op, other: Operand, absorbing: Node) -> Node:
        a, b = self.graph.in_canonical_order(self, other)
        if a is absorbing or (b.op is Op.NOT and b.operands[0] is a):
            return absorbing
        return b if a.is_constant or a is b else self.graph.make(op, a, b)

    def select(self, then: Operand, otherwise: Operand) -> Node:
        """`then if self else otherwise`."""
        then, otherwise = self.graph.node(then), self.graph.node(otherwise)
        if self.is_constant or then is otherwise:
            return then if self.low else otherwise
        if self.op is Op.NOT:
            return self.operands[0].select(otherwise, then)
        if then.is_bool and otherwise.is_bool:
            if then.is_constant:
                return self | otherwise if then.low else ~self & otherwise
            if otherwise.is_constant:
                return ~self | then if otherwise.low else self & then
        if self.op is Op.LESS and self.operands == (then, otherwise):
            return otherwise.minimum(then)
        if self.op is Op.LESS and self.operands == (otherwise, then):
            return otherwise.maximum(then)
        if then.op is Op.SELECT and then.operands[0] is self:  # the same test again
            then = then.operands[1]
        if otherwise.op is Op.SELECT and otherwise.operands[0] is self:
            otherwise = otherwise.operands[2]
        return self.graph.make(Op.SELECT, self, then, otherwise)

    def select_with_hint(self, then: Node, otherwise: Node, hint: str) -> Node:
        """The same, with one of the hints in opcodes.py for the back end."""
        if self.is_constant:
            return self.select(then, otherwise)
        return self.graph.make(Op.SELECT, self, then, otherwise, detail=hint)


def _add_exactly(*nodes: Node) -> bool:
    """Whether they are integers so small that their sums are associative."""
    return all(node.is_integer and max(-node.low, node.high) < 2**31 for node in nodes)


class Graph:
    def __init__(self) -> None:
        self.size = 0
        self._nodes: dict[object, Node] = {}  # by what makes two nodes equal
        self._is_single = False
        self.zero = self.false = self.node(0)
        self.true = self.node(1)

    def node(self, value: Operand) -> Node:
        """A node as it is, and a number as a constant."""
        if isinstance(value, Node):
            return value
        is_nan = math.isnan(value)
        key = "nan" if is_nan else value
        if key not in self._nodes:
            interval = Interval(float(value), float(value), float(value).is_integer(), is_nan)
            self._nodes[key] = Node(self, Op.CONSTANT, (), None, interval)
        return self._nodes[key]

    def input(self, place: object, interval: Interval, varies: int, *index: Node) -> Node:
        key = place, index
        if key not in self._nodes:
            self._nodes[key] = Node(self, Op.INPUT, index, place, interval, int(varies))
        return self._nodes[key]

    def tabulate(self, key: Node) -> None:
        """Tabulates the functions of this integer from now on, though it has many values."""
        if not key.is_constant:
            values = tuple(map(float, range(int(key.low), int(key.high) + 1)))
            key.tabulation = Tabulation(key, values)

    def alias(self, node: Node) -> Node:
        """Another node with the same value, which no simplification takes for this one."""
        return Node(self, Op.ASSUME_RANGE, (node,), (node.low, node.high), node.interval)

    def in_canonical_order(self, a: Node, b: Operand) -> tuple[Node, Node]:
        """For a commutative operation: a constant comes first, or else the older node."""
        b = self.node(b)
        if b.is_constant or (not a.is_constant and b.serial < a.serial):
            return b, a
        return a, b

    def all_of(self, predicates: Iterable[Node]) -> Node:
        result = self.true
        for predicate in predicates:
            result &= predicate
        return result

    def any_of(self, predicates: Iterable[Node]) -> Node:
        result = self.false
        for predicate in predicates:
            result |= predicate
        return result

    @contextmanager
    def single_precision(self) -> Iterator[None]:
        """For the arithmetic that is made inside."""
        was_single, self._is_single = self._is_single, True
        try:
            yield
        finally:
            self._is_single = was_single

    def make(self, op: Op, *operands: Node, detail: Any = None) -> Node:
        """Unlike a node's operators, it applies no algebraic identities."""
        if self._is_single and op in MAY_BE_SINGLE:
            detail = SINGLE
        key = op, operands, detail
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = self._simplified(op, operands, detail)
        return node

    def _simplified(self, op: Op, operands: tuple[Node, ...], detail: Any) -> Node:
        indices = {_table_index(operand) for operand in operands if not operand.is_constant}
        if not indices:
            return self.node(fold(op, [operand.low for operand in operands], detail) or 0)
        if len(indices) == 1 and (index := indices.pop()) is not None:
            return self._tabulated(op, operands, detail, index)
        if (pushed := self._pushed_into_select(op, operands, detail)) is not None:
            return pushed
        interval = interval_of(op, [operand.interval for operand in operands], detail)
        if interval.low == interval.high and not interval.may_be_nan:
            return self.node(interval.low)
        return Node(self, op, operands, detail, interval)

    def _tabulated(self, op: Op, operands: tuple[Node, ...], detail: Any, index: Node) -> Node:
        """For an operation whose operands are constants, or functions of one small integer."""
        identity = tuple(map(float, range(int(index.low), int(index.high) + 1)))
        columns: list[Sequence[float | None]] = []
        for operand in operands:
            if operand.tabulation:
                columns.append(operand.tabulation.values)
            else:
                columns.append([operand.low] * len(identity) if operand.is_constant else identity)
        values = tuple(fold(op, row, detail) for row in zip(*columns, strict=True))
        if values == identity:
            return index
        defined = [value for value in values if value is not None]
        if len(set(defined)) < 2:
            return self.node(defined[0] if defined else 0)
        tabulation = Tabulation(index, values)
        if tabulation not in self._nodes:
            self._nodes[tabulation] = Node(self, op, operands, detail, spanning(defined))
            self._nodes[tabulation].tabulation = tabulation
        return self._nodes[tabulation]

    def _pushed_into_select(self, op: Op, operands: tuple[Node, ...], detail: Any) -> Node | None:
        """`f(a if t else b)` becomes `f(a) if t else f(b)`, if only the test varies that often.

        Then `f(a)` and `f(b)` are loop-invariant, and the inner loop only selects.
        """
        level = max(operand.level for operand in operands)
        selects = [operand for operand in operands if operand.level == level]
        for select in selects:
            if select.op is not Op.SELECT or select.operands[0] is not selects[0].operands[0]:
                return None
            if level in (select.operands[1].level, select.operands[2].level):
                return None

        def on_side(side: int) -> Node:
            chosen = [node.operands[side] if node.level == level else node for node in operands]
            return (
                Node.select(*chosen) if op is Op.SELECT else self.make(op, *chosen, detail=detail)
            )

        return selects[0].operands[0].select(on_side(1), on_side(2))


def _table_index(node: Node) -> Node | None:
    """The small integer that the node is a function of. It may be the node itself."""
    if node.tabulation:
        return node.tabulation.key
    is_small = node.is_integer and node.high - node.low < SHORT_TABLE
    return node if is_small and not node.interval.may_be_nan else None


def in_dependency_order(roots: Iterable[Node], without: Container[Node] = ()) -> list[Node]:
    """The roots and all that they depend on, each after its operands. It stops at `without`."""
    found: set[Node] = set()
    pending = list(roots)
    while pending:
        node = pending.pop()
        if node not in found and node not in without:
            found.add(node)
            pending += node.operands
    return sorted(found, key=lambda node: node.serial)
