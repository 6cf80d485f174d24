"""Finds the nodes that depend on one bounded integer, and are quicker to look up than to compute.

An example is `math.sqrt(math.log(node.visits + 1))` in a search of a few hundred iterations. The
table is filled by constant folding, so it holds the same bits that the code would compute.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.opcodes import Op, fold

_LONGEST_TABLE = 1_100
_COSTS = {Op.DIVIDE: 10, Op.SQRT: 20, Op.ASSUME_RANGE: 0}  # any other operation costs 1
_COST_OF_LOOKUP = 25


class LookupTable(NamedTuple):
    key: Node
    values: tuple[float, ...]  # from the lowest key up


def table_of(index: Node, values: Sequence[float | None]) -> LookupTable:
    """An undefined value is never used, so it may be anything."""
    return LookupTable(index, tuple(value or 0 for value in values))


class TableFinder:
    def __init__(self, nodes: list[Node]) -> None:
        """Each node comes after its operands."""
        self._index: dict[Node, Node] = {}  # the one integer that a node depends on
        self._steps: dict[Node, frozenset[Node]] = {}  # the operations from there to the node
        self._values: dict[Node, list[float | None]] = {}
        for node in nodes:
            operands = [operand for operand in node.operands if not operand.is_constant]
            indices = {self._index.get(operand) for operand in operands}
            index = indices.pop() if len(indices) == 1 and node.op is not Op.INPUT else None
            if index is not None:
                self._index[node] = index
                self._steps[node] = frozenset([node]).union(*map(self._steps.__getitem__, operands))
            elif node.is_integer and node.high - node.low < _LONGEST_TABLE:
                self._index[node] = node
                self._steps[node] = frozenset()

    def table_for(self, node: Node) -> LookupTable | None:
        steps = self._steps.get(node, frozenset())
        if sum(_COSTS.get(step.op, 1) for step in steps) < _COST_OF_LOOKUP:
            return None
        index = self._index[node]
        self._values[index] = [float(i) for i in range(int(index.low), int(index.high) + 1)]
        length = len(self._values[index])
        for step in sorted(steps - self._values.keys(), key=lambda step: step.serial):
            columns = [self._values.get(x) or [x.low] * length for x in step.operands]
            rows = zip(*columns, strict=True)
            self._values[step] = [fold(step.op, row, step.detail) for row in rows]
        return table_of(index, self._values[node])
