"""Undoes if-conversion where it pays: finds the selects with a side that a branch should skip."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.opcodes import Op

_MOST_SELECTS_EXAMINED = 100  # finding the nodes that only one of them needs takes a pass each

Needs = Callable[[Node], Sequence[Node]]  # the operands that a node's instructions read


class SkippableSide(NamedTuple):
    """An expensive side of a select. A branch skips it when no element of the vector takes it."""

    operand: int  # of the select: 1 or 2
    nodes: list[Node]  # those that nothing else needs, without those of a branch inside it


def skippable_sides(
    nodes: list[Node], used_outside: set[Node], needs: Needs, skips_roots: bool
) -> dict[Node, SkippableSide]:
    """Those that have a hint, and with `skips_roots` those that alone need a square root."""
    use_counts = Counter([*used_outside, *(operand for node in nodes for operand in needs(node))])
    selects = [
        node
        for node in nodes
        if node.op is Op.SELECT and not node.is_bool and needs(node) == node.operands
        if node.detail or (skips_roots and node not in used_outside)
    ]
    selects.sort(key=lambda select: not select.detail)
    sides: dict[Node, SkippableSide] = {}
    claimed: set[Node] = set()
    for select in itertools.islice(selects, _MOST_SELECTS_EXAMINED):
        for operand in (1,) if select.detail else (1, 2):
            own_nodes = _needed_only_by(select.operands[operand], nodes, use_counts, needs)
            if select.detail:  # the branches that are claimed so far may nest in it
                is_skipped = True
                inner = {node for side in sides.values() for node in side.nodes}
                own_nodes = [node for node in own_nodes if node not in inner]
            else:
                is_expensive = any(node.op is Op.SQRT for node in own_nodes)
                is_skipped = is_expensive and claimed.isdisjoint([select, *own_nodes])
            if is_skipped:
                sides[select] = SkippableSide(operand, own_nodes)
                claimed.update([select, *own_nodes])
    return sides


def _needed_only_by(
    operand: Node, nodes: list[Node], use_counts: Counter[Node], needs: Needs
) -> list[Node]:
    """The nodes that would be dead code without this one use of the operand."""
    uses_inside = Counter([operand])
    found = []
    for node in reversed(nodes):
        if uses_inside[node] == use_counts[node]:
            found.append(node)
            uses_inside.update(needs(node))
    return found[::-1]
