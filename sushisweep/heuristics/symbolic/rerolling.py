"""Loop rerolling: turns the unrolled loop of a `backup` over `node.children` into a loop again.

The loop was unrolled for the most children that a node can have, and most nodes have a third as
many. If each child's new fields and faults are the same function of its own facts, the back end can
compute that function for just the children that there are. To find out, each place's nodes are
rewritten for a symbolic place. Equal functions then become one node, by hash-consing.
"""

from collections import defaultdict

from sushisweep.heuristics.symbolic.child_facts import ChildFacts
from sushisweep.heuristics.symbolic.graph import Node, in_dependency_order
from sushisweep.heuristics.symbolic.inputs import ANY, Outputs, Place
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.substitution import substitute


def rerolled(outputs: Outputs, children: ChildFacts) -> Outputs | None:
    """None if the children are not treated alike, or depend on each other."""
    fields: dict[int, dict[Place, Node]] = defaultdict(dict)
    for place, node in outputs:
        if "new_fields" in place:
            fields[int(place[-1])][*place[:-1], ANY] = node
    failed = dict(outputs)["frame", "failed"]
    faults: dict[int | None, list[Node]] = defaultdict(list)
    for fault in _alternatives(failed):
        places = {_place_of(node) for node in in_dependency_order([fault])} - {None}
        if len(places) > 1:
            return None
        faults[next(iter(places), None)].append(fault)

    bodies = set()
    for number, results in fields.items():
        nodes = _for_any_place([*results.values(), *faults[number]], number, children)
        own_faults = frozenset(x for fault in nodes[len(results) :] for x in _alternatives(fault))
        bodies.add((tuple(zip(results, nodes, strict=False)), own_faults))
    if len(bodies) != 1:
        return None
    [(results_of_any, faults_of_any)] = bodies
    graph, is_legal = failed.graph, children.is_legal(children.child_in_list())
    of_child = graph.any_of(sorted(faults_of_any, key=lambda fault: fault.serial))
    return [
        *results_of_any,
        (("frame", "failed"), graph.any_of(faults[None])),
        (("child", "failed"), is_legal & of_child),
    ]


def _alternatives(predicate: Node) -> list[Node]:
    found, pending = [], [predicate]
    while pending:
        node = pending.pop()
        if node.op is Op.OR:
            pending += node.operands
        else:
            found.append(node)
    return found


def _place_of(node: Node) -> int | None:
    """For an input from the child list, the place that it belongs to."""
    is_listed = node.op is Op.INPUT and node.detail[:2] == ("frame", "children")
    return node.detail[-1] if is_listed and isinstance(node.detail[-1], int) else None


def _for_any_place(roots: list[Node], place: int, children: ChildFacts) -> list[Node]:
    any_place = children.child_in_list().seat
    replacements = children.meanings_at(place)
    for node in in_dependency_order(roots):
        if _place_of(node) == place:
            rows = *node.detail[:-1], ANY
            replacements[node] = node.graph.input(rows, node.interval, node.varies, any_place)
    return substitute(roots, replacements)
