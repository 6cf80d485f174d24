"""RAVE as Gelly and Silver (2007) have it, with all-moves-as-first statistics in each node."""

import math


def backup(node, playout):
    for child in node.children:
        if playout.laid[child.card]:
            child.rave_visits += 1
            child.rave_value += (playout.reward - child.rave_value) / child.rave_visits


def select(child, node, c=0.3, equivalence=20.0):
    share = math.sqrt(equivalence / (3 * node.visits + equivalence))
    value = child.value + share * (child.rave_value - child.value)
    return value + c * math.sqrt(math.log(node.visits + 1) / child.visits)
