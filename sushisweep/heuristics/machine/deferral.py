"""Loop splitting: puts off the few children whose scores need a rare and expensive step.

A gamma draw is tried again for up to one child in twenty. A branch for that would be taken by
surprise, and would then work for one element of its vector. So a first pass scores all children as
if no step were needed, and lists those that do need one or that have a fault. A second pass scores
just those, with full vectors.
"""

from sushisweep.heuristics.machine.child_loop import Scoring
from sushisweep.heuristics.purposes import UNRANKED
from sushisweep.heuristics.symbolic.graph import PER_CHILD, Node, in_dependency_order
from sushisweep.heuristics.symbolic.opcodes import RARELY, Op
from sushisweep.heuristics.symbolic.substitution import remade, substitute


def in_two_passes(scoring: Scoring) -> list[Scoring]:
    """Or in one, if no step is rare."""
    roots = [scoring.score, scoring.failed]
    outermost = _outermost_rare_selects(roots)

    if not outermost:
        return [scoring]

    def without_step(node: Node, *operands: Node) -> Node:
        return operands[2] if node in outermost else remade(node, *operands)

    def without_branch(node: Node, *operands: Node) -> Node:
        return Node.select(*operands) if node in outermost else remade(node, *operands)

    tests = [select.operands[0] for select in outermost]
    score, failed, *tests = substitute([*roots, *tests], {}, without_step)
    is_put_off = score.graph.any_of([*tests, failed])
    first = Scoring(is_put_off.select(UNRANKED, score), score.graph.false, is_put_off)
    score, failed = substitute(roots, {}, without_branch)
    return [first, Scoring(score, failed)]


def _outermost_rare_selects(roots: list[Node]) -> list[Node]:
    """Those that are not themselves part of a rare step."""
    found, needed = [], set(roots)
    for node in reversed(in_dependency_order(roots)):
        if node not in needed:
            continue
        if node.op is Op.SELECT and node.detail == RARELY and node.level == PER_CHILD:
            found.append(node)
            needed.update(node.operands[::2])
        else:
            needed.update(node.operands)
    return found[::-1]
