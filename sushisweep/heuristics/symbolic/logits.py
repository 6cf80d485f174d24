"""Finds the logarithms of rollout weights that a file writes as `math.exp(x)`.

Such weights make a softmax, and each x is a *logit*. Only a random draw reads the weights, and it
needs five digits. So the routine gives the logits, and the engine applies a quicker `exp` to them.
"""

import math
from collections.abc import Mapping
from contextlib import nullcontext

from sushisweep.heuristics.symbolic.graph import UNIFORM, Node
from sushisweep.heuristics.symbolic.opcodes import Op

_LARGEST_SINGLE, _LARGEST_DOUBLE = 3e38, 1e308


def logits_of(weights: list[Node], exponents: Mapping[Node, Node]) -> list[Node] | None:
    """`exponents` has x for each exp(x) of the file. None if some weight has another form."""

    def logit_of(weight: Node) -> Node | None:
        if weight.is_constant and weight.low >= 0:
            return weight.graph.node(math.log2(weight.low) if weight.low else -math.inf)
        if weight in exponents:
            return _in_base_two(exponents[weight])
        if weight.op is Op.SELECT:
            then, otherwise = map(logit_of, weight.operands[1:])
            if then is not None and otherwise is not None:
                return weight.operands[0].select(then, otherwise)
        return None

    logits = [logit for logit in map(logit_of, weights) if logit is not None]
    return logits if exponents and len(logits) == len(weights) else None


def _in_base_two(x: Node) -> Node:
    """x / ln 2. A temperature is the same in all lanes, so it joins that factor."""
    score, scale = x, x.graph.node(1.0)
    if x.op is Op.DIVIDE and x.operands[1].level == UNIFORM:
        score, scale = x.operands[0], _finite(1 / x.operands[1], _LARGEST_DOUBLE)
    elif x.op is Op.MULTIPLY and min(operand.level for operand in x.operands) == UNIFORM:
        scale, score = sorted(x.operands, key=lambda operand: operand.level)
    # The engine keeps its numbers in single precision, so these need not become doubles.
    is_single = score.op is Op.INPUT and score.level != UNIFORM
    factor = _finite(scale / math.log(2), _LARGEST_SINGLE if is_single else _LARGEST_DOUBLE)
    factor = (abs(scale) < math.inf).select(factor, scale)
    with x.graph.single_precision() if is_single else nullcontext():
        return score * factor


def _finite(factor: Node, largest: float) -> Node:
    """A factor that overflowed would turn a score of 0 into NaN."""
    return (abs(factor) > largest).select((factor > 0).select(largest, -largest), factor)
