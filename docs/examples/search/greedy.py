"""ε-greedy rollouts: a random card with probability ε, and otherwise the most promising."""

PROMISE = {"squid": 3, "wasabi": 2.5, "salmon": 2.3, "tempura": 2.2, "sashimi": 2.1, "maki3": 2}


def rollout_weight(game, me, card, epsilon=0.2):
    best = max(PROMISE.get(kind, 1) for kind, copies in me.hand.items() if copies)
    tied = sum(copies for kind, copies in me.hand.items() if PROMISE.get(kind, 1) == best)
    return epsilon / me.hand_size + (1 - epsilon) * (PROMISE.get(card, 1) == best) / tied
