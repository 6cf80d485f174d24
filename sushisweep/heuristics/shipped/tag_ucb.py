"""The tree policies of TAG's full MCTS."""

import math


def select(child, node, k=1.0, tree_policy="ucb", normalise_rewards=True, first_play_urgency=1e6):
    if not child.visits:  # a copy of this file needs expansion = "select" to get here
        return max(first_play_urgency, k * math.sqrt(child.legal_visits))
    value, variance, span = child.value, child.variance, node.high - node.low
    cap = math.sqrt(max(span, 1e-6) / 2)
    if normalise_rewards:
        scale = 1 / max(span, 1e-6) if span > 0 else 0
        value = (value - node.low) * scale
        variance *= scale * scale
        cap = 0.25
    if tree_policy == "alpha_go":
        return value + k * math.sqrt(child.legal_visits) * (1 / child.visits)
    spread = math.sqrt(math.log(child.legal_visits)) * math.sqrt(1 / child.visits)
    if tree_policy == "ucb_tuned":
        bound = math.sqrt(2) * spread  # mostly enough to reach the cap, which spares a root
        factor = math.sqrt(min(variance + bound, cap)) if bound < cap else math.sqrt(cap)
        return value + spread * (k * factor)
    return value + spread  # TAG's UCB ignores K
