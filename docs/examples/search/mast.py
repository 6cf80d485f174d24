"""MAST: rollouts prefer the cards that did well in this search's earlier playouts."""

import math


def rollout_weight(game, me, card, sharpness=10.0):
    return math.exp(sharpness * me.amaf_value[card])
