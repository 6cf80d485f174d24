"""What a search is asked and what it answers. Each lane holds a decision of a different game."""

import numpy as np

from sushisweep.engine.game.view import View
from sushisweep.engine.kernels import inline
from sushisweep.engine.layout import Struct, field, lanes
from sushisweep.engine.settings import Plan
from sushisweep.engine.vectors import Lanes, Mask, int64s


class Question(Struct):
    """All lanes stand at the same turn, but their seats may differ."""

    asked = lanes(np.int8)  # 1 in the lanes in use
    seat = lanes(np.int8)
    seats = field(np.int32)  # the set of those seats, one bit each
    is_second_pick = field(np.int32)
    seeds = lanes(np.uint32)
    sitter = lanes(np.int32)  # a number for the game and seat, the same at every decision
    known = field(View)


class Effort(Struct):
    iterations = lanes(np.int32)
    depth = lanes(np.int32)  # summed over iterations
    nodes = lanes(np.int32)
    branches = lanes(np.int32)  # summed over nodes


class Answer(Struct):
    card = lanes(np.int8)
    wants_second = lanes(np.int8)
    effort = field(Effort)
    spent = lanes(np.int64)  # of the plan's allowance
    is_due = lanes(np.int8)  # among voters, for the next playout


@inline
def spend(answer: Answer, plan: Plan, picks: Lanes, in_tree: Lanes, running: Mask) -> None:
    """Pay for a playout."""
    if plan.allowance:
        cost = int64s(picks) * plan.pick_cost + int64s(picks - in_tree) * plan.rollout_pick_cost
        answer.spent += (cost + plan.iteration_cost) * running
