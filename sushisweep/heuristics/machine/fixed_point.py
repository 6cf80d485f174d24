"""Fixed-point arithmetic: computes halves, quarters and eighths as small integers.

A value such as `score + 2.5` or `6 / winners` is a whole number times a power of two. Sums,
products and comparisons of such values are exact in doubles, so the same work on the whole numbers
gives the same bits. A vector holds four or eight times as many of them, and a whole number can
also be the key of a lookup table.
"""

from typing import NamedTuple

from sushisweep.heuristics.machine.vectors import BYTE, narrow_type
from sushisweep.heuristics.symbolic.graph import (
    PER_LANE,
    SHORT_TABLE,
    UNIFORM,
    Graph,
    Node,
    in_dependency_order,
)
from sushisweep.heuristics.symbolic.opcodes import Op

_SCALES = (1, 2, 4, 8)
_COMPARISONS = (Op.LESS, Op.LESS_EQUAL, Op.EQUAL)
_KEEP_SCALE = (Op.ADD, Op.SUBTRACT, Op.MINIMUM, Op.MAXIMUM, Op.ABSOLUTE)


class _Fixed(NamedTuple):
    """The value `whole / scale`."""

    whole: Node
    scale: int

    def at_scale(self, scale: int) -> Node:
        return self.whole * (scale // self.scale)


def in_fixed_point(roots: list[Node]) -> list[Node]:
    """The same values, in a new graph."""
    rewriter = _Rewriter()
    for node in in_dependency_order(roots):
        rewriter.rewrite(node)
    return [rewriter.copies[root] for root in roots]


def _scale_of(values: list[float]) -> int | None:
    fitting = (s for s in _SCALES if all(float(value * s).is_integer() for value in values))
    return next(fitting, None)


def _is_narrow(node: Node) -> bool:
    """Whether the loop over small integers has it."""
    return bool(narrow_type(node)) and (node.level == UNIFORM or not node.depends_on_float)


class _Rewriter:
    def __init__(self) -> None:
        self._graph = Graph()
        self.copies: dict[Node, Node] = {}
        self._fixed: dict[Node, _Fixed] = {}

    def rewrite(self, node: Node) -> None:
        fixed = None
        if node.is_constant and (scale := _scale_of([node.low])):
            fixed = _Fixed(self._graph.node(node.low * scale), scale)
        elif node.level == PER_LANE and node.depends_on_float:
            fixed = self._from_table(node) or self._from_operands(node)
        elif node.level == PER_LANE and node.op is Op.DIVIDE:
            fixed = self._from_table(node)
        if fixed and _is_narrow(fixed.whole):
            self._fixed[node] = fixed
            self.copies[node] = fixed.whole / fixed.scale
            return
        copy = self.copies[node] = self._copy(node)
        if _is_narrow(copy):
            self._fixed[node] = _Fixed(copy, 1)

    def _copy(self, node: Node) -> Node:
        graph, operands = self._graph, [self.copies[operand] for operand in node.operands]
        if node.is_constant:
            return graph.node(node.low)
        if node.op is Op.INPUT:
            return graph.input(node.detail, node.interval, node.varies, *operands)
        return graph.make(node.op, *operands, detail=node.detail)

    def _from_table(self, node: Node) -> _Fixed | None:
        """A function of one small integer may use any operation, if its values are exact."""
        if node.tabulation is None or len(node.tabulation.values) > SHORT_TABLE:
            return None
        key, values = node.tabulation.key, [value or 0 for value in node.tabulation.values]
        scale = _scale_of(values)
        # The graph would take the lookup for any equal function, such as the key's negation.
        if scale is None or not _is_narrow(self.copies[key]):
            return None
        whole = (self.copies[key] - key.low).look_up([value * scale for value in values])
        return _Fixed(whole, scale) if narrow_type(whole) == BYTE else None

    def _from_operands(self, node: Node) -> _Fixed | None:
        if not all(operand in self._fixed for operand in node.operands):
            return None
        operands = [self._fixed[operand] for operand in node.operands]
        if node.op is Op.MULTIPLY:
            a, b = operands
            return _Fixed(a.whole * b.whole, a.scale * b.scale)
        scale = max(operand.scale for operand in operands)
        wholes = [operand.at_scale(scale) for operand in operands]
        if not all(map(narrow_type, wholes)):
            return None
        if node.op is Op.SELECT:
            return _Fixed(self.copies[node.operands[0]].select(*wholes[1:]), scale)
        if node.op in _COMPARISONS:
            return _Fixed(self._graph.make(node.op, *wholes), 1)
        if node.op in _KEEP_SCALE:
            return _Fixed(self._graph.make(node.op, *wholes), scale)
        return None
