"""Finds the logarithms of rollout weights that a file writes as `math.exp(x)`.

Such weights make a softmax, and their logarithms, here to base 2, are its *logits*. Only a random
draw reads the weights, and it needs five digits. So the routine gives the logits, and the engine
raises 2 to them, in single precision.
"""

import math
from collections.abc import Mapping

from sushisweep.heuristics.symbolic.graph import UNIFORM, Node, in_dependency_order
from sushisweep.heuristics.symbolic.opcodes import Op

_LARGEST_SINGLE = 3e38


def logits_of(weights: list[Node], exponents: Mapping[Node, Node]) -> list[Node] | None:
    """`exponents` has x for each exp(x) of the file. None if some weight has another form."""
    if not exponents:
        return None
    logits: dict[Node, Node] = {}
    for node in in_dependency_order(weights):
        if node.is_constant and node.low >= 0:
            logits[node] = node.graph.node(math.log2(node.low) if node.low else -math.inf)
        elif node in exponents:
            logits[node] = _in_base_two(exponents[node])
        elif node.op is Op.SELECT and all(side in logits for side in node.operands[1:]):
            test, then, otherwise = node.operands
            logits[node] = test.select(logits[then], logits[otherwise])
    if any(weight not in logits for weight in weights):
        return None
    return [logits[weight] for weight in weights]


def _in_base_two(x: Node) -> Node:
    """x / ln 2.

    The engine's numbers have single precision. One that is only scaled by a temperature, which is
    the same in all lanes, need not become a double.
    """
    score, temperature = x, x.graph.node(1.0)
    if x.op is Op.DIVIDE:
        score, temperature = x.operands
    elif x.op is Op.MULTIPLY:
        temperature, score = sorted(x.operands, key=lambda operand: operand.level)
    if score.op is not Op.INPUT or score.level == UNIFORM or temperature.level != UNIFORM:
        return x * (1 / math.log(2))
    factor = (1 / temperature if x.op is Op.DIVIDE else temperature) / math.log(2)
    # A factor that overflowed would turn a score of 0 into NaN.
    overflows = (abs(factor) > _LARGEST_SINGLE) & (abs(temperature) < math.inf)
    factor = overflows.select((factor > 0).select(_LARGEST_SINGLE, -_LARGEST_SINGLE), factor)
    with x.graph.single_precision():
        return score * factor
