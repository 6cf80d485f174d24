"""An untried child is worth a little more than its parent. Set expansion = "select"."""

import math


def select(child, node, c=0.3, urgency=0.2):
    if not child.visits:
        return node.value + urgency
    return child.value + c * math.sqrt(math.log(node.visits + 1) / child.visits)
