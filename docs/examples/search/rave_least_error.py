"""RAVE: the share that minimises the squared error, for a given bias of AMAF."""

import math


def select(child, node, c=0.3, amaf_bias=0.2):
    own, pooled = child.visits, child.amaf_visits
    share = pooled / (own + pooled + 4 * amaf_bias**2 * own * pooled)
    value = child.value + share * (child.amaf_value - child.value)
    return value + c * math.sqrt(math.log(node.visits + 1) / child.visits)
