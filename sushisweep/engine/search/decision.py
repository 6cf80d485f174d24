"""What a search is asked and what it answers. Each lane holds a decision of a different game."""

import numpy as np

from sushisweep.cards import CARDS
from sushisweep.engine.game.view import View
from sushisweep.engine.plan import Budget
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes
from sushisweep.engine.simd.vectors import Lanes, Mask, int64s


class Decision(Struct):
    """All lanes stand at the same turn, but their seats may differ."""

    asked = lanes(np.int8)  # 1 in the lanes in use
    seat = lanes(np.int8)
    seats = field(np.int32)  # the set of those seats, one bit each
    is_second_pick = field(np.int32)
    seeds = lanes(np.uint32)
    participant = lanes(np.int32)  # a number for the game and seat, the same at every decision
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
    spent = lanes(np.int64)  # of the budget's allowance
    is_due = lanes(np.int8)  # among voters, for the next playout
    votes = field(np.int8, LANES, 2, CARDS)  # in the voters' first lane, by `wants_second` and card


@inline
def spend_on_rollout(answer: Answer, budget: Budget, picks: Lanes, running: Mask) -> None:
    """Pay for the picks of a further rollout from the same leaf."""
    if budget.allowance:
        answer.spent += int64s(picks) * (budget.pick_cost + budget.rollout_pick_cost) * running


@inline
def spend(answer: Answer, budget: Budget, picks: Lanes, in_tree: Lanes, running: Mask) -> None:
    """Pay for a playout."""
    if budget.allowance:
        cost = int64s(picks) * budget.pick_cost + int64s(picks - in_tree) * budget.rollout_pick_cost
        answer.spent += (cost + budget.iteration_cost) * running
