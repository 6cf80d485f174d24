"""Nodes that follow from a single whole number, and are quicker looked up than worked out."""

from typing import NamedTuple

from sushisweep.heuristics.machine.graph import Node, Op, fold

LONGEST = 1_100
_COSTS = {Op.DIVIDE: 10, Op.SQRT: 20, Op.WITHIN: 0}  # against 1 for any other operation
_WORTH_A_TABLE = 25


class Tabled(NamedTuple):
    basis: Node
    table: tuple[float, ...]


class Tables:
    def __init__(self, nodes: list[Node]) -> None:
        """The nodes come after their operands."""
        self._steps: dict[Node, frozenset[Node]] = {}  # from its basis
        self._bases: dict[Node, Node] = {}
        self._values: dict[Node, list[float | None]] = {}
        for node in nodes:
            operands = [one for one in node.operands if not one.is_constant]
            bases = {self._bases.get(one) for one in operands}
            if node.op is not Op.INPUT and len(bases) == 1 and (basis := bases.pop()) is not None:
                self._bases[node] = basis
                self._steps[node] = frozenset([node]).union(*(self._steps[one] for one in operands))
            elif node.is_whole and node.high - node.low < LONGEST:
                self._bases[node], self._steps[node] = node, frozenset()

    def of(self, node: Node) -> Tabled | None:
        steps = self._steps.get(node, ())
        if sum(_COSTS.get(one.op, 1) for one in steps) < _WORTH_A_TABLE:
            return None
        basis = self._bases[node]
        own = self._values[basis] = []
        own.extend(map(float, range(int(basis.low), int(basis.high) + 1)))
        for step in sorted({*steps} - self._values.keys(), key=lambda one: one.number):
            columns = (self._values.get(one) or [one.low] * len(own) for one in step.operands)
            self._values[step] = [
                fold(step.op, row, step.detail) for row in zip(*columns, strict=True)
            ]
        return Tabled(basis, tuple(one or 0 for one in self._values[node]))
