"""PUCT with softmax priors over the cards' points, and Boltzmann rollouts by the same points."""
import math


def points(me, card):
    table = me.table
    extra = {"wasabi": 3.5, "pudding": 1.5, "maki1": 0.75, "maki2": 1.5, "maki3": 2.25}.get(card, 0)
    if card == "tempura" and table.tempura % 2 == 0 or card == "sashimi" and table.sashimi % 3 < 2:
        extra = 2.5
    return me.after(card).score - me.score + extra


def card_value(game, me, card, temperature=2.0):
    total = sum(copies * math.exp(points(me, kind) / temperature) for kind, copies in me.hand.items() if copies)
    return math.exp(points(me, card) / temperature) / total


def select(child, node, c=1.5):
    return child.value + c * child.prior * math.sqrt(node.visits) / (1 + child.visits)


def rollout_weight(game, me, card, temperature=2.0):
    return math.exp(points(me, card) / temperature)
