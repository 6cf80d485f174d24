"""Decides in which of a routine's loops each node is computed, and how.

A routine runs the stages below in order. Each node goes to the first that can compute it, which is
loop-invariant code motion. Small integers get a loop of their own, as a vector holds eight times
as many bytes as doubles.
"""

import itertools
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from sushisweep.heuristics.machine.lookup_tables import LookupTable, TableFinder, table_of
from sushisweep.heuristics.machine.memory import Memory
from sushisweep.heuristics.machine.vectors import BYTE, SHORT, Processor
from sushisweep.heuristics.symbolic.graph import (
    PER_CHILD,
    SHORT_TABLE,
    UNIFORM,
    Node,
    Varies,
    in_dependency_order,
)
from sushisweep.heuristics.symbolic.opcodes import PREDICATES, RARELY, Op

_INTEGER_OPS = (
    *PREDICATES,
    Op.ADD,
    Op.SUBTRACT,
    Op.MULTIPLY,
    Op.QUOTIENT,
    Op.MINIMUM,
    Op.MAXIMUM,
    Op.SELECT,
    Op.ABSOLUTE,
    Op.LOOK_UP,
    Op.ASSUME_RANGE,
)
_MOST_SELECTS_EXAMINED = 100  # finding the nodes that only one of them needs takes a pass each


class Stage(Enum):
    ONCE = "once"  # what is the same in all lanes; it has no loop
    PLAYOUT = "playout"  # what changes only between playouts; it is kept for each seat
    NARROW = "narrow"  # integers of 8 or 16 bits
    WIDE = "wide"  # doubles, and whatever depends on them
    CHILDREN = "children"  # what differs between the children of a tree's node


class SkippableSide(NamedTuple):
    """An expensive side of a select. A branch skips it when no element of the vector takes it."""

    operand: int  # of the select: 1 or 2
    nodes: list[Node]  # those that nothing else needs, without those of a branch inside it


@dataclass
class Schedule:
    order: list[Node]  # to be emitted; without those inside a table or a skippable side
    stages: dict[Node, Stage]
    tables: dict[Node, LookupTable]
    skippable: dict[Node, SkippableSide]  # by select


def schedule(roots: list[Node], processor: Processor, memory: Memory) -> Schedule:
    nodes = [node for node in in_dependency_order(roots) if not node.is_constant]
    stages: dict[Node, Stage] = {}
    for node in nodes:
        stages[node] = _stage_of(node, stages, memory)

    # From the roots down, because a node that is looked up does not need its operands.
    finder = TableFinder(nodes)
    tables, needed = {}, set(roots)
    for node in reversed(nodes):
        if node not in needed:
            continue
        table = finder.table_for(node) if stages[node] is Stage.WIDE else None
        if table is None and processor.has_byte_shuffle:
            table = _shuffle_table(node, stages)
        if table:
            tables[node] = table
        needed.update([table.key] if table else node.operands)
    nodes = [node for node in nodes if node in needed]

    skippable = _skippable_sides([node for node in nodes if node.level == PER_CHILD], roots)
    skipped = {node for side in skippable.values() for node in side.nodes}
    return Schedule([node for node in nodes if node not in skipped], stages, tables, skippable)


def narrow_type(node: Node) -> str | None:
    """BYTE or SHORT, if the node's interval fits."""
    if not node.is_integer or node.interval.may_be_nan:
        return None
    if node.low >= -(2**7) and node.high < 2**7:
        return BYTE
    return SHORT if node.low >= -(2**15) and node.high < 2**15 else None


def _stage_of(node: Node, stages: dict[Node, Stage], memory: Memory) -> Stage:
    if node.level == UNIFORM:
        return Stage.ONCE
    if node.level == PER_CHILD:
        return Stage.CHILDREN
    if not node.varies & ~(Varies.PLAYOUT | Varies.KEYWORD):
        return Stage.PLAYOUT
    if node.op is Op.INPUT:
        return Stage.NARROW if memory.locate(node.detail).type in (BYTE, SHORT) else Stage.WIDE
    is_narrow = (
        node.op in _INTEGER_OPS
        and (node.op is not Op.LOOK_UP or len(node.detail) <= SHORT_TABLE)
        and all(x.level == UNIFORM or stages[x] is Stage.NARROW for x in node.operands)
        and all(narrow_type(x) for x in (node, *node.operands))
    )
    return Stage.NARROW if is_narrow else Stage.WIDE


def _shuffle_table(node: Node, stages: dict[Node, Stage]) -> LookupTable | None:
    """A byte that is a function of another takes one shuffle, however it was written."""
    if node.tabulation is None or node.op in PREDICATES:
        return None
    index = node.tabulation.key
    if len(node.tabulation.values) > SHORT_TABLE:
        return None
    are_bytes = all(stages[x] is Stage.NARROW and narrow_type(x) == BYTE for x in (node, index))
    saves_work = node.op is Op.QUOTIENT or any(operand.tabulation for operand in node.operands)
    return table_of(*node.tabulation) if are_bytes and saves_work else None


def _skippable_sides(nodes: list[Node], roots: list[Node]) -> dict[Node, SkippableSide]:
    """Finds the selects of which one side is rare, or alone needs a square root."""
    use_counts = Counter([*roots, *(operand for node in nodes for operand in node.operands)])
    selects = [n for n in nodes if n.op is Op.SELECT and not n.is_bool and n not in roots]
    selects.sort(key=lambda select: select.detail != RARELY)
    sides: dict[Node, SkippableSide] = {}
    claimed: set[Node] = set()
    for select in itertools.islice(selects, _MOST_SELECTS_EXAMINED):
        for operand in (1, 2):
            own_nodes = _needed_only_by(select.operands[operand], nodes, use_counts)
            if select.detail == RARELY:  # the branches that are claimed so far may nest in it
                is_skipped = operand == 1
                inner = {node for side in sides.values() for node in side.nodes}
                own_nodes = [node for node in own_nodes if node not in inner]
            else:
                is_expensive = any(node.op is Op.SQRT for node in own_nodes)
                is_skipped = is_expensive and claimed.isdisjoint([select, *own_nodes])
            if is_skipped:
                sides[select] = SkippableSide(operand, own_nodes)
                claimed.update([select, *own_nodes])
    return sides


def _needed_only_by(operand: Node, nodes: list[Node], use_counts: Counter[Node]) -> list[Node]:
    """The nodes that would be dead code without this one use of the operand."""
    uses_inside = Counter([operand])
    found = []
    for node in reversed(nodes):
        if uses_inside[node] == use_counts[node]:
            found.append(node)
            uses_inside.update(node.operands)
    return found[::-1]
