"""RAVE: the all-moves-as-first value fades out over a child's first visits."""

import math


def select(child, node, c=0.3, cutoff=10.0):
    share = max(0, 1 - child.visits / cutoff)
    value = child.value + share * (child.amaf_value - child.value)
    return value + c * math.sqrt(math.log(node.visits + 1) / child.visits)
