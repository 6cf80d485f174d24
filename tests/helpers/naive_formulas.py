"""The built-in selection formulas, written apart from the files in heuristics/shipped/.

For a child, Q and V are the mean and variance of its values and n its visits. N is the node's.
"""

import math


def basic_mcts_score(parameters, child, node):
    """UCB1 or UCB1-Tuned (Auer et al., 2002), with RAVE and the progressive bias."""
    value = child.value
    rave_k = parameters["rave_k"]
    if rave_k and child.amaf_visits:
        beta = math.sqrt(rave_k / (3 * node.visits + rave_k))
        value = (1 - beta) * value + beta * child.amaf_value
    uncertainty = math.log(node.visits + 1) / child.visits
    if parameters["selection"] == "ucb1_tuned":
        uncertainty *= min(1 / 4, child.variance + math.sqrt(2 * uncertainty))
    k = parameters["k"] * (1 + (parameters["k_end_factor"] - 1) * node.progress)
    bias = parameters["bias_weight"] * child.prior / (1 + child.visits)
    return value + k * math.sqrt(uncertainty) + bias


def full_mcts_score(parameters, child, node):
    """TAG's tree policies. Here N counts only the visits in which the choice was legal."""
    if not child.visits:
        return max(parameters["first_play_urgency"], parameters["k"] * child.legal_visits**0.5)
    value = child.value
    variance = child.variance
    span = node.high - node.low
    variance_cap = math.sqrt(max(span, 1e-6) / 2)
    if parameters["normalise_rewards"]:
        value = (value - node.low) / span if span else 0
        variance = variance / span**2 if span else 0
        variance_cap = 1 / 4
    uncertainty = math.log(child.legal_visits) / child.visits
    match parameters["tree_policy"]:
        case "ucb":  # TAG ignores K here
            return value + math.sqrt(uncertainty)
        case "ucb_tuned":
            uncertainty *= min(variance_cap, variance + math.sqrt(2 * uncertainty))
            return value + parameters["k"] * math.sqrt(uncertainty)
        case "alpha_go":
            return value + parameters["k"] * math.sqrt(child.legal_visits) / child.visits
