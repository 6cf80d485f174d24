"""Explores by the real round, and looks no further than its end. Set `rollout_until = "round"`."""

import math


def select(child, node, c_by_round=(1.0, 1.0, 1.0)):
    c = c_by_round[node.game.root_round - 1]
    return child.value + c * math.sqrt(math.log(node.visits + 1) / child.visits)


def stop_rollout(game, me, picks=10.0):
    return game.playout.rollout_picks >= picks
