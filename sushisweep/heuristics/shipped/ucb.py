"""Basic MCTS's selection: UCB1 or UCB1-Tuned, with RAVE and the progressive bias."""

import math


def select(child, node, k=1.0, k_end_factor=1.0, selection="ucb1", rave_k=0.0, bias_weight=0.0):
    value = child.value
    if rave_k > 0 and child.amaf_visits:
        share = math.sqrt(min(rave_k / (3 * node.visits + rave_k), 1))
        value += share * (child.amaf_value - value)
    spread = math.sqrt(math.log(node.visits + 1)) * math.sqrt(1 / child.visits)
    if selection == "ucb1_tuned":
        bound = math.sqrt(2) * spread  # mostly enough to reach the cap, which spares a root
        spread *= math.sqrt(min(child.variance + bound, 0.25)) if bound < 0.25 else 0.5
    value += k * (1 + (k_end_factor - 1) * node.progress) * spread
    return value + bias_weight * child.prior * (1 / (child.visits + 1))
