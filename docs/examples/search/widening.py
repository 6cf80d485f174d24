"""Progressive widening: visits add children, best first. Set expansion = "best_first"."""

PROMISE = {"squid": 3, "wasabi": 2.5, "salmon": 2, "tempura": 2, "sashimi": 2, "maki3": 2}


def card_value(game, me, card):
    return PROMISE.get(card, 1)


def widen(node, at_first=1.5, growth=0.3):
    return at_first * (node.visits + 1) ** growth
