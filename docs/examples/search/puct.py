"""PUCT, as in AlphaZero, with the values below as priors. Set expansion = "select"."""

import math

PROMISE = {"squid": 3, "wasabi": 2.5, "salmon": 2, "tempura": 2, "sashimi": 2, "maki3": 2}


def card_value(game, me, card):
    return PROMISE.get(card, 1)


def select(child, node, c=0.1):
    value = child.value if child.visits else node.value
    return value + c * child.prior * math.sqrt(max(node.visits, 1)) / (1 + child.visits)
