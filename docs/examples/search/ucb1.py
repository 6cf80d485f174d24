"""UCB1, as `basic` has it: a place to start from."""

import math


def select(child, node, c=1.0):
    return child.value + c * math.sqrt(math.log(node.visits + 1) / child.visits)
