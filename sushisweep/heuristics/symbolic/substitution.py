"""Substitution: the same nodes, with some of those that they depend on replaced."""

import operator
from collections.abc import Callable

from sushisweep.heuristics.symbolic.graph import Node, in_dependency_order
from sushisweep.heuristics.symbolic.opcodes import Op

# These simplify the new node, and put its operands in their canonical order.
_OPERATORS: dict[Op, Callable[..., Node]] = {
    Op.ADD: operator.add,
    Op.MULTIPLY: operator.mul,
    Op.MINIMUM: Node.minimum,
    Op.MAXIMUM: Node.maximum,
    Op.EQUAL: Node.equals,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.NOT: operator.invert,
    Op.SELECT: Node.select,
}


def remade(node: Node, *operands: Node) -> Node:
    """The node's operation on other operands."""
    if operands == node.operands:
        return node
    if node.op is Op.INPUT:
        return node.graph.input(node.detail, node.interval, node.varies, *operands)
    if node.op in _OPERATORS and node.detail is None:
        return _OPERATORS[node.op](*operands)
    return node.graph.make(node.op, *operands, detail=node.detail)


def substitute(
    roots: list[Node], new: dict[Node, Node], make: Callable[..., Node] = remade
) -> list[Node]:
    """`make` is given each node that `new` lacks, with its new operands. `new` gains the result."""
    for node in in_dependency_order(roots, without=new):
        new[node] = make(node, *(new[operand] for operand in node.operands))
    return [new[root] for root in roots]
