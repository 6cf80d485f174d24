"""Decides in which of a routine's loops each node is computed, and how.

A routine runs the stages below in order. Each node goes to the first that can compute it, which is
loop-invariant code motion. Small integers get a loop of their own, as a vector holds eight times
as many bytes as doubles.
"""

from collections.abc import Container, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from sushisweep.heuristics.machine.branches import SkippableSide, skippable_sides
from sushisweep.heuristics.machine.lookup_tables import Lookup, TableFinder
from sushisweep.heuristics.machine.ordering import for_overlap
from sushisweep.heuristics.machine.vectors import BYTE, Processor, narrow_type
from sushisweep.heuristics.symbolic.graph import (
    BETWEEN_PLAYOUTS,
    PER_CHILD,
    SHORT_TABLE,
    UNIFORM,
    Node,
    Varies,
    in_dependency_order,
)
from sushisweep.heuristics.symbolic.opcodes import PREDICATES, Op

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


class Stage(Enum):
    ONCE = "once"  # what is the same in all lanes; it has no loop
    PLAYOUT = "playout"  # what changes only between playouts; it is kept for each seat
    NARROW = "narrow"  # integers of 8 or 16 bits
    WIDE = "wide"  # doubles, and whatever depends on them
    PLACE_NARROW = "place_narrow"  # these two again, for each place in the child list
    PLACE_WIDE = "place_wide"
    CHILDREN = "children"  # what differs between the children that are scored in the tree

    @property
    def is_narrow(self) -> bool:
        return self in (Stage.NARROW, Stage.PLACE_NARROW)


# A child's table would save only divisions, and those overlap with the loop's many loads.
_WITHOUT_TABLES = (Stage.ONCE, Stage.CHILDREN)


class Body(NamedTuple):
    """The nodes of one loop."""

    order: list[Node]  # without the inputs, and those inside a table or a skippable side
    skippable: dict[Node, SkippableSide]  # by select


class Schedule:
    def __init__(self, roots: list[Node], processor: Processor) -> None:
        self._roots = list(roots)
        self.stages: dict[Node, Stage] = {}
        self.lookups: dict[Node, Lookup] = {}
        self.shuffled: set[Node] = set()  # those looked up in their own tabulation
        nodes = [node for node in in_dependency_order(roots) if not node.is_constant]
        for node in nodes:
            self.stages[node] = self._stage_of(node)

        # From the roots down, because a node that is looked up does not need its operands.
        finder, needed = TableFinder(nodes), set(roots)
        for node in reversed(nodes):
            if node not in needed:
                continue
            stage = self.stages[node]
            if stage.is_narrow:
                if processor.has_byte_shuffle and self._is_worth_a_shuffle(node):
                    self.shuffled.add(node)
            elif stage not in _WITHOUT_TABLES and (lookup := finder.lookup_for(node)):
                self.lookups[node] = lookup
                keywords = _keywords_in(lookup.table.steps)  # for the loop that fills it
                needed.update(keywords)
                self._roots += keywords
            needed.update(self.needs(node))
        self._nodes = [node for node in nodes if node in needed]

    def needs(self, node: Node) -> Sequence[Node]:
        if node in self.shuffled and node.tabulation:
            return [node.tabulation.key]
        return [self.lookups[node].key] if node in self.lookups else node.operands

    def body(
        self, stage: Stage, roots: list[Node] | None = None, known: Container[Node] = ()
    ) -> Body:
        """With `roots`, only what those need, given the values of the `known` nodes."""
        roots = roots or self._roots
        needed = set(roots)
        for node in reversed(self._nodes):
            if node in needed and node not in known:
                needed.update(self.needs(node))
        nodes, used_outside = [], set(roots)
        for node in (node for node in self._nodes if node in needed and node not in known):
            if self.stages[node] is stage and node.op is not Op.INPUT:
                nodes.append(node)
            else:
                used_outside.update(self.needs(node))
        if stage.is_narrow or stage is Stage.ONCE:
            return Body(nodes, {})

        sides = skippable_sides(nodes, used_outside, self.needs, stage is Stage.CHILDREN)
        skipped = {node for side in sides.values() for node in side.nodes}

        def all_needs(node: Node) -> Iterator[Node]:
            """Also those of what is emitted with it: its inputs, and its skippable side."""
            yield from self.needs(node)
            inputs = [operand for operand in self.needs(node) if operand.op is Op.INPUT]
            for inner in inputs + (sides[node].nodes if node in sides else []):
                yield from all_needs(inner)

        return Body(for_overlap([n for n in nodes if n not in skipped], all_needs), sides)

    def _stage_of(self, node: Node) -> Stage:
        if node.level == UNIFORM:
            return Stage.ONCE
        if node.varies & Varies.PLACE:
            return Stage.PLACE_NARROW if self._is_narrow(node) else Stage.PLACE_WIDE
        if node.level == PER_CHILD:
            return Stage.CHILDREN
        if not node.varies & ~BETWEEN_PLAYOUTS:
            return Stage.PLAYOUT
        return Stage.NARROW if self._is_narrow(node) else Stage.WIDE

    def _is_narrow(self, node: Node) -> bool:
        if node.op is Op.INPUT:
            return bool(narrow_type(node))
        too_late = Stage.PLACE_WIDE if node.varies & Varies.PLACE else Stage.WIDE
        return (
            node.op in _INTEGER_OPS
            and (node.op is not Op.LOOK_UP or len(node.detail) <= SHORT_TABLE)
            and all(self.stages.get(operand) is not too_late for operand in node.operands)
            and all(narrow_type(x) for x in (node, *node.operands))
        )

    def _is_worth_a_shuffle(self, node: Node) -> bool:
        """A byte that is a function of another takes one shuffle, however it was written."""
        if node.tabulation is None or node.op in PREDICATES:
            return False
        key, values = node.tabulation
        are_bytes = narrow_type(node) == narrow_type(key) == BYTE
        saves_work = node.op is Op.QUOTIENT or any(operand.tabulation for operand in node.operands)
        return len(values) <= SHORT_TABLE and are_bytes and saves_work


def _keywords_in(steps: list[Node]) -> list[Node]:
    operands = (operand for step in steps for operand in step.operands)
    return [operand for operand in operands if operand.varies == Varies.KEYWORD]
