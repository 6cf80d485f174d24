"""List scheduling: orders a loop's nodes so that independent ones stand side by side.

In the order of the source, each instruction of a function such as `exp` waits for the one before,
and the processor cannot look far enough ahead to find other work. So a simple model of the
processor takes, in each cycle, the earliest few nodes whose operands are ready.
"""

import heapq
from collections.abc import Callable, Iterable

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.opcodes import Op

_LATENCIES = {Op.DIVIDE: 14, Op.SQRT: 20, Op.RANDOM: 30, Op.ASSUME_RANGE: 0}  # in cycles
_USUAL_LATENCY = 3
_NODES_PER_CYCLE = 4
_LOOK_AHEAD = 400  # nodes. Any further, and too many values would wait in registers.


def for_overlap(nodes: list[Node], needs: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """`needs` gives the nodes that must come before one, as they do in `nodes`."""
    place_of = {node: place for place, node in enumerate(nodes)}
    users: list[list[int]] = [[] for _ in nodes]
    missing = [0] * len(nodes)
    for place, node in enumerate(nodes):
        for operand in set(needs(node)) & place_of.keys():
            users[place_of[operand]].append(place)
            missing[place] += 1

    ready_at = [0] * len(nodes)
    candidates = {place for place, count in enumerate(missing) if not count}
    order: list[Node] = []
    cycle = 0
    while candidates:
        end = min(candidates) + _LOOK_AHEAD
        ready = (place for place in candidates if place < end and ready_at[place] <= cycle)
        for place in heapq.nsmallest(_NODES_PER_CYCLE, ready):
            candidates.remove(place)
            order.append(nodes[place])
            done_at = cycle + _LATENCIES.get(nodes[place].op, _USUAL_LATENCY)
            for user in users[place]:
                ready_at[user] = max(ready_at[user], done_at)
                missing[user] -= 1
                if not missing[user]:
                    candidates.add(user)
        cycle += 1
    return order
