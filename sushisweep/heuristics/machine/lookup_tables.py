"""Memoisation: finds the nodes that depend on one bounded integer, and are quicker to look up.

An example is `math.sqrt(math.log(node.visits + 1))` in a search of a few hundred iterations. Such a
function may also depend on keywords, so its table lies in the agent's data. The routine's first
call fills it with the instructions that it replaces, and so it holds the same bits.
"""

from dataclasses import dataclass
from typing import NamedTuple

from sushisweep.heuristics.machine.vectors import narrow_type
from sushisweep.heuristics.symbolic.graph import Node, Varies
from sushisweep.heuristics.symbolic.opcodes import Op

_LONGEST_TABLE = 2**15
_MOST_ENTRIES = 2**18  # of all a routine's tables, which take 2 MB and a millisecond to fill
_COSTS = {Op.DIVIDE: 10, Op.SQRT: 20, Op.ASSUME_RANGE: 0}  # any other operation costs 1
_COST_OF_LOOKUP = 25
_MOST_STEPS = 400  # a longer function has only its first part looked up, to bound the search


@dataclass(eq=False)
class Table:
    """The values of `steps[-1]`, for each value of `key` from `low` to `high`."""

    key: Node
    steps: list[Node]
    low: int
    high: int


class Lookup(NamedTuple):
    table: Table
    key: Node


def _is_fixed_for_agent(node: Node) -> bool:
    return not node.varies & ~Varies.KEYWORD


class TableFinder:
    def __init__(self, nodes: list[Node]) -> None:
        """Each node comes after its operands."""
        self._keys: dict[Node, Node] = {}  # the one integer that a node depends on
        self._steps: dict[Node, frozenset[Node]] = {}  # the operations from there to the node
        self._tables: dict[object, Table] = {}  # by their function
        self._entries = 0
        for node in nodes:
            if _is_fixed_for_agent(node):
                continue
            operands = [operand for operand in node.operands if not _is_fixed_for_agent(operand)]
            keys = {self._keys.get(operand) for operand in operands}
            key = keys.pop() if len(keys) == 1 and node.op is not Op.INPUT else None
            if key is not None:
                steps = frozenset([node]).union(*map(self._steps.__getitem__, operands))
                if len(steps) <= _MOST_STEPS:
                    self._keys[node], self._steps[node] = key, steps
            elif narrow_type(node) and node.high - node.low < _LONGEST_TABLE:
                self._keys[node], self._steps[node] = node, frozenset()

    def lookup_for(self, node: Node) -> Lookup | None:
        """Nodes that are one function of different keys share a table."""
        found = self._steps.get(node, frozenset())
        if sum(_COSTS.get(step.op, 1) for step in found) < _COST_OF_LOOKUP:
            return None
        key, steps = self._keys[node], sorted(found, key=lambda step: step.serial)
        low, high = int(key.low), int(key.high)
        function = _function_of(key, steps)
        if function not in self._tables:
            if self._entries + high - low > _MOST_ENTRIES:
                return None
            self._entries += high - low
            self._tables[function] = Table(key, steps, low, high)
        table = self._tables[function]
        table.low, table.high = min(table.low, low), max(table.high, high)
        return Lookup(table, key)


def _function_of(key: Node, steps: list[Node]) -> object:
    """It is equal for the same operations on any key."""
    numbers = {node: number for number, node in enumerate([key, *steps])}
    return tuple(
        (step.op, step.detail, *(numbers.get(operand, operand) for operand in step.operands))
        for step in steps
    )
