"""In rollouts, opponents take a card more often the more often they have taken it."""


def rollout_weight(game, me, card, habit=1.0):
    return 1 if me.is_searching else 1 + habit * me.taken[card]
