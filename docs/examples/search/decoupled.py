"""Decoupled UCT that plays the move with the best mean. Set opponent_model = "decoupled"."""


def final(child, node):
    return child.value
