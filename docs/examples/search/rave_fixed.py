"""RAVE: a fixed share of the all-moves-as-first value."""

import math


def select(child, node, c=0.3, share=0.25):
    value = child.value + share * (child.amaf_value - child.value)
    return value + c * math.sqrt(math.log(node.visits + 1) / child.visits)
