"""Arithmetic on numbers that are known only in a game, as a graph in which equal work is done once.

Every node is a double to this module. Each knows its range, so that checks which cannot fail are
left out, and small whole numbers can be held in bytes.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, IntFlag
from typing import Any, TypeAlias

SHORT_TABLE = 16  # what one byte shuffle can look up
INFINITY = math.inf


class Op(Enum):
    CONSTANT = "constant"
    INPUT = "input"  # `detail` is its place in the engine's memory; an operand fills its ANY
    ADD = "add"
    SUBTRACT = "subtract"
    MULTIPLY = "multiply"
    DIVIDE = "divide"
    QUOTIENT = "quotient"  # of a whole number that is not negative, by a constant
    MINIMUM = "minimum"  # as in Python: the first, unless the second is less
    MAXIMUM = "maximum"
    LESS = "less"
    AT_MOST = "at most"
    EQUAL = "equal"
    AND = "and"
    OR = "or"
    NOT = "not"
    WHERE = "where"
    ABSOLUTE = "absolute"
    FLOOR = "floor"
    SQRT = "sqrt"
    POWER_OF_TWO = "power of two"
    EXPONENT = "exponent"  # of the binary form of a normal number above 0
    MANTISSA = "mantissa"  # the rest of it, from 1 to 2
    LOOK_UP = "look up"  # in the table in `detail`
    RANDOM = "random"  # from 0 to 1, as a hash of two whole numbers
    WITHIN = "within"  # its operand, which is known to lie in a narrower range


class Varies(IntFlag):
    """What a number follows from. The fewer of these, the less often it is worked out."""

    NEVER = 0
    KEYWORD = 1  # or anything else that is the same in all lanes for a whole search
    TURN = 2  # the same in all lanes
    PLAYOUT = 4  # by lane, but the same for a whole playout
    LANE = 8
    CHILD = 16


_SAME_IN_ALL_LANES, _BY_CHILD = int(Varies.KEYWORD | Varies.TURN), int(Varies.CHILD)
HASH_STEPS = (16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)  # the published lowbias32
HASH_STRIDE = 0x9E3779B9
TRUTHS = (Op.LESS, Op.AT_MOST, Op.EQUAL, Op.AND, Op.OR, Op.NOT)
Operand: TypeAlias = "Node | float"
Table: TypeAlias = tuple[float | None, ...]  # None where the operation has no value


class Node:
    """One that follows from a single small whole number, its `basis`, has a `table` of values."""

    __slots__ = (
        "basis", "detail", "graph", "high", "is_real_inside", "is_whole", "low", "may_be_nan",
        "number", "op",
        "operands", "table", "varies",
    )  # fmt: skip

    def __init__(self, graph: Graph, op: Op, operands: tuple[Node, ...], detail: Any) -> None:
        self.graph, self.op, self.operands, self.detail = graph, op, operands, detail
        self.number, graph.size = graph.size, graph.size + 1
        self.varies: int = 0
        self.is_whole: bool = False
        self.is_real_inside: bool = False
        for one in operands:
            self.varies |= one.varies
            self.is_real_inside |= one.is_real_inside or not one.is_whole
        self.low, self.high, self.may_be_nan = -INFINITY, INFINITY, False
        self.basis: Node | None = None
        self.table: Table = ()

    @property
    def is_constant(self) -> bool:
        return self.op is Op.CONSTANT

    @property
    def level(self) -> int:
        """0 if it is the same in all lanes, 1 if it is so for all of a lane's children, or 2."""
        return (self.varies > _SAME_IN_ALL_LANES) + (self.varies >= _BY_CHILD)

    @property
    def is_finite(self) -> bool:
        return self.low > -INFINITY and self.high < INFINITY and not self.may_be_nan

    @property
    def is_truth(self) -> bool:
        return self.is_whole and self.low >= 0 and self.high <= 1

    def is_(self, value: float) -> bool:
        return self.op is Op.CONSTANT and self.low == value

    def __bool__(self) -> bool:
        raise TypeError("a node is true in some games only")

    def __add__(self, other: Operand) -> Node:
        a, b = self.graph.ordered(self, other)
        if a.is_(0):
            return b
        if a.is_constant and b.op is Op.ADD and b.operands[0].is_constant and _are_exact(a, b):
            return b.operands[1] + (a.low + b.operands[0].low)
        return self.graph.make(Op.ADD, a, b)

    def __sub__(self, other: Operand) -> Node:
        other = self.graph.node(other)
        if other.is_constant:
            return self + -other.low
        if self is other and self.is_finite:
            return self.graph.zero
        if self.op is Op.ADD and other in self.operands and _are_exact(self, *self.operands):
            return self.operands[self.operands[0] is other]
        return self.graph.make(Op.SUBTRACT, self, other)

    def __mul__(self, other: Operand) -> Node:
        a, b = self.graph.ordered(self, other)
        if a.is_(1) or (a.is_(0) and b.is_finite):
            return b if a.low else a
        return self.graph.make(Op.MULTIPLY, a, b)

    def __truediv__(self, other: Operand) -> Node:
        """Where the divisor is 0, the result must not be used."""
        other = self.graph.node(other)
        is_power_of_two = other.is_constant and abs(math.frexp(other.low)[0]) == 0.5
        if is_power_of_two and abs(other.low) > 1e-300:
            return self * (1 / other.low)
        return self.graph.make(Op.DIVIDE, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> Node:
        return self.graph.node(other) - self

    def __rtruediv__(self, other: float) -> Node:
        return self.graph.node(other) / self

    def __neg__(self) -> Node:
        return 0 - self

    def __abs__(self) -> Node:
        return self if self.low >= 0 else self.graph.make(Op.ABSOLUTE, self)

    def __lt__(self, other: Operand) -> Node:
        other = self.graph.node(other)
        return self.graph.zero if self is other else self.graph.make(Op.LESS, self, other)

    def __le__(self, other: Operand) -> Node:
        other = self.graph.node(other)
        if self.is_whole and other.is_whole and self.is_finite and other.is_finite:
            return ~(other < self)
        return self.graph.make(Op.AT_MOST, self, other)

    def __gt__(self, other: Operand) -> Node:
        return self.graph.node(other) < self

    def __ge__(self, other: Operand) -> Node:
        return self.graph.node(other) <= self

    def equals(self, other: Operand) -> Node:
        a, b = self.graph.ordered(self, other)
        return self.graph.one if a is b and not a.may_be_nan else self.graph.make(Op.EQUAL, a, b)

    def __invert__(self) -> Node:
        return self.operands[0] if self.op is Op.NOT else self.graph.make(Op.NOT, self)

    def __and__(self, other: Operand) -> Node:
        return self._logical(Op.AND, other, self.graph.zero)

    def __or__(self, other: Operand) -> Node:
        return self._logical(Op.OR, other, self.graph.one)

    def _logical(self, op: Op, other: Operand, deciding: Node) -> Node:
        a, b = self.graph.ordered(self, other)
        if a is deciding or (b.op is Op.NOT and b.operands[0] is a):
            return deciding
        return b if a.is_constant or a is b else self.graph.make(op, a, b)

    def truth(self) -> Node:
        return self if self.is_truth else ~self.equals(0)

    def where(self, yes: Operand, no: Operand) -> Node:
        graph = self.graph
        yes, no = graph.node(yes), graph.node(no)
        if self.is_constant or yes is no:
            return yes if self.low else no
        if self.op is Op.NOT:
            return self.operands[0].where(no, yes)
        if yes.is_truth and no.is_truth and (yes.is_constant or no.is_constant):
            if yes.is_constant:
                return self | no if yes.low else ~self & no
            return ~self | yes if no.low else self & yes
        if self.op is Op.LESS and {yes, no} == {*self.operands}:
            return no.minimum(yes) if yes is self.operands[0] else no.maximum(yes)
        yes = yes.operands[1] if yes.op is Op.WHERE and yes.operands[0] is self else yes
        no = no.operands[2] if no.op is Op.WHERE and no.operands[0] is self else no
        return graph.make(Op.WHERE, self, yes, no)

    def minimum(self, other: Operand) -> Node:
        return self._extreme(Op.MINIMUM, other := self.graph.node(other), other, self)

    def maximum(self, other: Operand) -> Node:
        return self._extreme(Op.MAXIMUM, other := self.graph.node(other), self, other)

    def _extreme(self, op: Op, other: Node, smaller: Node, larger: Node) -> Node:
        """`other` is taken where `smaller` is less than `larger`."""
        if smaller.low >= larger.high or self is other:
            return self
        if self.may_be_nan or other.may_be_nan:
            return self.graph.make(op, self, other)
        return (
            other
            if smaller.high <= larger.low
            else self.graph.make(op, *self.graph.ordered(self, other))
        )

    def floor(self) -> Node:
        return self if self.is_whole else self.graph.make(Op.FLOOR, self)

    def apply(self, op: Op, detail: Any = None) -> Node:
        return self.graph.make(op, self, detail=detail)

    def within(self, low: float, high: float) -> Node:
        is_known = low <= self.low and self.high <= high
        return self if is_known else self.apply(Op.WITHIN, (low, high))

    def look_up(self, table: Sequence[float]) -> Node:
        """Outside the table, the result must not be used."""
        return self.apply(Op.LOOK_UP, tuple(table))


def _are_exact(*nodes: Node) -> bool:
    return all(one.is_whole and max(-one.low, one.high) < 2**31 for one in nodes)


def _floor(x: float) -> float:
    return float(math.floor(x)) if math.isfinite(x) else x


def _hashed(key: float, number: float) -> float:
    x = (int(key) + int(number) * HASH_STRIDE) % 2**32
    for shift, factor in HASH_STEPS:
        x = (x ^ x >> shift) * factor % 2**32
    return (x >> 1) / 2**31


_FOLDS: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add, Op.SUBTRACT: operator.sub, Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.truediv, Op.QUOTIENT: operator.floordiv, Op.MINIMUM: min, Op.MAXIMUM: max,
    Op.LESS: operator.lt, Op.AT_MOST: operator.le, Op.EQUAL: operator.eq, Op.NOT: operator.not_,
    Op.AND: min, Op.OR: max, Op.ABSOLUTE: abs, Op.FLOOR: _floor, Op.SQRT: math.sqrt,
    Op.POWER_OF_TWO: lambda x: math.ldexp(1, int(x)), Op.EXPONENT: lambda x: math.frexp(x)[1] - 1,
    Op.MANTISSA: lambda x: 2 * math.frexp(x)[0], Op.WITHIN: float, Op.RANDOM: _hashed,
}  # fmt: skip
_KEEP_WHOLE = (
    Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.QUOTIENT, Op.MINIMUM, Op.MAXIMUM, Op.WHERE, Op.ABSOLUTE,
    Op.WITHIN,
)  # fmt: skip


def fold(op: Op, values: Sequence[Any], detail: Any) -> float | None:
    if op is Op.WHERE:
        return None if values[0] is None else values[1] if values[0] else values[2]
    if (op is Op.AND and 0 in values) or (op is Op.OR and 1 in values):
        return float(op is Op.OR)
    try:
        if op is Op.LOOK_UP:
            return float(detail[int(values[0])]) if values[0] >= 0 else None
        return float(_FOLDS[op](*values))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None


class Graph:
    def __init__(self) -> None:
        self.size = 0
        self._known: dict[object, Node] = {}
        self.zero, self.one = self.node(0), self.node(1)

    def node(self, value: Operand) -> Node:
        if isinstance(value, Node):
            return value
        key = value if value == value else "nan"
        if key not in self._known:
            self._known[key] = made = Node(self, Op.CONSTANT, (), None)
            _span(made, [float(value)])
            made.low = made.high = float(value)
        return self._known[key]

    def input(
        self, place: object, low: float, high: float, is_whole: bool, varies: int, *index: Node
    ) -> Node:
        if (place, index) not in self._known:
            self._known[place, index] = made = Node(self, Op.INPUT, index, place)
            made.low, made.high, made.is_whole = float(low), float(high), is_whole
            made.varies |= int(varies)
        return self._known[place, index]

    def ordered(self, a: Node, b: Operand) -> tuple[Node, Node]:
        """For an operation whose order does not matter: a constant first, or else the older."""
        b = self.node(b)
        is_swapped = b.op is Op.CONSTANT or (a.op is not Op.CONSTANT and b.number < a.number)
        return (b, a) if is_swapped else (a, b)

    def all_of(self, truths: Iterable[Node]) -> Node:
        result = self.one
        for truth in truths:
            result &= truth
        return result

    def any_of(self, truths: Iterable[Node]) -> Node:
        result = self.zero
        for truth in truths:
            result |= truth
        return result

    def make(self, op: Op, *operands: Node, detail: Any = None) -> Node:
        key = op, operands, detail
        if (known := self._known.get(key)) is None:
            self._known[key] = known = self._new(op, operands, detail)
        return known

    def _redone(self, op: Op, operands: list[Node], detail: Any) -> Node:
        return Node.where(*operands) if op is Op.WHERE else self.make(op, *operands, detail=detail)

    def _new(self, op: Op, operands: tuple[Node, ...], detail: Any) -> Node:
        bases = {_basis(one) for one in operands if one.op is not Op.CONSTANT}
        if not bases:
            return self.node(fold(op, [one.low for one in operands], detail) or 0)
        made = Node(self, op, operands, detail)
        if len(bases) == 1 and (basis := bases.pop()) is not None:
            own = tuple(map(float, range(int(basis.low), int(basis.high) + 1)))
            columns = [
                one.table or ((one.low,) * len(own) if one.is_constant else own) for one in operands
            ]
            table = tuple(fold(op, row, detail) for row in zip(*columns, strict=True))
            values = [one for one in table if one is not None]
            if len({*values}) < 2 or table == own:
                return basis if table == own else self.node(values[0] if values else 0)
            made.basis, made.table = basis, table
            _span(made, values)
            return self._known.setdefault((basis, table), made)
        if (test := _shared_test(made)) is not None:
            sides = (
                [x.operands[side] if x.level == made.level else x for x in operands]
                for side in (1, 2)
            )
            return test.where(*(self._redone(op, side, detail) for side in sides))
        _find_range(made)
        return self.node(made.low) if made.low == made.high and not made.may_be_nan else made


def _shared_test(node: Node) -> Node | None:
    """If all that varies in it is one choice, it is cheaper to work out each side once."""
    varying = [one for one in node.operands if one.level == node.level]
    for one in varying:
        if one.op is not Op.WHERE or one.operands[0] is not varying[0].operands[0]:
            return None
        if max(one.operands[1].level, one.operands[2].level) == node.level:
            return None
    return varying[0].operands[0]


def _basis(node: Node) -> Node | None:
    if node.basis is not None:
        return node.basis
    is_small = node.is_whole and node.high - node.low < SHORT_TABLE and not node.may_be_nan
    return node if is_small else None


def _span(node: Node, values: Sequence[float]) -> None:
    numbers = [one for one in values if one == one]
    node.low, node.high = min(numbers, default=-INFINITY), max(numbers, default=INFINITY)
    node.may_be_nan = len(numbers) < len(values)
    node.is_whole = all(float(one).is_integer() for one in values)


def _find_range(node: Node) -> None:
    """Rounding is monotonic, so the ends of the operands' ranges give those of the result."""
    op, a, b = node.op, node.operands[0], node.operands[-1]
    a = node.operands[1] if op is Op.WHERE else a
    node.may_be_nan = a.may_be_nan or b.may_be_nan
    node.is_whole = op in (Op.FLOOR, Op.EXPONENT) or (
        op in _KEEP_WHOLE and a.is_whole and b.is_whole
    )
    ends: Sequence[float]
    if op in TRUTHS:
        ends, node.is_whole, node.may_be_nan = _truths(op, a, b), True, False
    elif op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.QUOTIENT):
        ends = _arithmetic_ends(op, a, b)
        has_zero = a.low <= 0 <= a.high or b.low <= 0 <= b.high
        is_lost = not (a.is_finite and b.is_finite) and op is Op.MULTIPLY and has_zero
        node.may_be_nan |= is_lost or any(map(math.isnan, ends))
        ends = (-INFINITY, INFINITY) if any(map(math.isnan, ends)) else ends
    elif op in (Op.MINIMUM, Op.MAXIMUM):
        ends = [*map(_FOLDS[op], (a.low, a.high), (b.low, b.high)), *(a.low, a.high) * b.may_be_nan]
        node.may_be_nan = a.may_be_nan
    elif op is Op.LOOK_UP:
        _span(node, node.detail)
        return
    elif op is Op.WITHIN:
        ends = max(a.low, node.detail[0]), min(a.high, node.detail[1])
    else:
        ends = {
            Op.WHERE: (a.low, a.high, b.low, b.high),
            Op.ABSOLUTE: (max(-a.high, 0), max(-a.low, a.high)),
            Op.FLOOR: (_floor(a.low), _floor(a.high)),
            Op.SQRT: (math.sqrt(max(a.low, 0)), math.sqrt(max(a.high, 0))),
            Op.EXPONENT: (-1023, 1024),
            Op.MANTISSA: (1, 2),
            Op.RANDOM: (0, 1 - 2.0**-31),
        }.get(op, (2.0**-1022, 2.0**1023))
    node.low, node.high = min(ends), max(ends)


def _truths(op: Op, a: Node, b: Node) -> tuple[float, float]:
    """Whether it must hold, and whether it can."""
    is_sound = not a.may_be_nan and not b.may_be_nan
    if op is Op.LESS:
        return is_sound and a.high < b.low, a.low < b.high
    if op is Op.AT_MOST:
        return is_sound and a.high <= b.low, a.low <= b.high
    return False, op is not Op.EQUAL or (a.low <= b.high and b.low <= a.high)


def _arithmetic_ends(op: Op, a: Node, b: Node) -> list[float]:
    others = [b.low, b.high]
    if op is Op.DIVIDE and b.low <= 0 <= b.high:
        least = 1 if b.is_whole else math.ulp(0)
        others = [one for one in (b.low, -least, least, b.high) if one and b.low <= one <= b.high]
    return [_FOLDS[op](one, other) for one in (a.low, a.high) for other in others]
