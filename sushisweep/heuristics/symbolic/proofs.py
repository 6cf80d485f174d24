"""Check elimination: finds the faults that cannot happen on their path, by a split into cases.

In `if seat.table.maki == top: prize = 6 / sum(n == top for n in icons)`, the sum cannot be 0. The
intervals alone do not show that. They do once the seat is a constant and the test is taken as true.
"""

import functools

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import ANY
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.substitution import remade, substitute
from sushisweep.heuristics.symbolic.values import Path

_MOST_ATTEMPTS = 200  # each takes a pass over a part of the graph
_DEEPEST = 8  # steps below a fault's predicate at which a test of the path is still looked for


class Prover:
    def __init__(self, seat: Node) -> None:
        """`seat` is the input that says which seat the routine is called for."""
        values = range(int(seat.low), int(seat.high) + 1)
        self._cases = [{seat: seat.graph.node(value)} for value in values]
        self._attempts = 0
        self.is_impossible = functools.cache(self._is_impossible)

    def _is_impossible(self, path: Path, fault: Node) -> bool:
        """Only for a fault that whole numbers decide, as intervals say little about the others."""
        if not path or fault.depends_on_float or self._attempts >= _MOST_ATTEMPTS:
            return False
        self._attempts += 1
        cases = (substitute([fault, *path], case, _in_known_row) for case in self._cases)
        return all(_is_false_given(nodes[0], nodes[1:]) for nodes in cases)


def _in_known_row(node: Node, *operands: Node) -> Node:
    if node.op is not Op.INPUT or not operands or not operands[0].is_constant:
        return remade(node, *operands)
    place = tuple(int(operands[0].low) if step == ANY else step for step in node.detail)
    return node.graph.input(place, node.interval, node.varies)


def _is_false_given(fault: Node, tests: list[Node]) -> bool:
    graph = fault.graph
    if graph.all_of(tests).is_always(0):
        return True
    known = dict.fromkeys(tests, graph.true) | {~test: graph.false for test in tests}

    @functools.cache
    def value_of(node: Node, depth: int) -> Node:
        if node in known or not depth:
            return known.get(node, node)
        return remade(node, *(value_of(operand, depth - 1) for operand in node.operands))

    return value_of(fault, _DEEPEST).is_always(0)
