"""Sequential halving at the root.

Every surviving choice is played on one determinisation, with the same luck, before any moves on
to the next. At even shares of the budget the worse half is dropped.
"""

import numpy as np

from sushisweep.engine.plan import Budget
from sushisweep.engine.search.decision import Answer
from sushisweep.engine.search.tree import CHOICES, Tree
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes
from sushisweep.engine.simd.vectors import Mask, Rows, count_of, each, lowest

_USUAL_PICKS = 20  # of a playout, until a budget's own have been counted


class Halving(Struct):
    """At one lane's root."""

    alive = field(np.int32)  # a set of choices
    due = field(np.int32)  # those not yet played on this determinisation
    determinisation = field(np.int32)
    cut_after = field(np.int32)  # the determinisation after which the worse half goes
    total = field(np.float32, CHOICES)
    visits = field(np.float32, CHOICES)


class Schedule(Struct):
    roots = field(Halving, LANES)
    choice = lanes(np.int8)  # of this playout
    determinisation = lanes(np.int32)


@inline
def _playouts_left(budget: Budget, answer: Answer, lane: int) -> int:
    played, spent = answer.effort.iterations[lane], answer.spent[lane]
    if not budget.allowance:
        return -(-budget.most_iterations // budget.voters) - played
    usual = budget.iteration_cost + _USUAL_PICKS * (budget.pick_cost + budget.rollout_pick_cost)
    cost = spent // played if played else usual
    return max(-(-budget.allowance // budget.voters) - spent, 0) // max(cost, 1)


@inline
def _plan_phase(halving: Halving, playouts_left: int) -> None:
    alive = count_of(halving.alive)
    phases = 1
    while 1 << phases < alive:
        phases += 1
    is_last = phases == 1
    determinisations = (
        playouts_left if is_last else max(1, (playouts_left // phases + alive // 2) // alive)
    )
    halving.cut_after = halving.determinisation + determinisations - 1


@inline
def _worst(halving: Halving, choices: int) -> int:
    worst, worst_mean = 0, np.float32(np.inf)
    for choice in each(choices):
        visits = halving.visits[choice]
        mean = halving.total[choice] / visits if visits > 0 else np.float32(-np.inf)
        if mean <= worst_mean:
            worst, worst_mean = choice, mean
    return worst


@kernel
def _keep_best(halving: Halving, keep: int) -> None:
    while count_of(halving.alive) > keep:
        halving.alive &= ~(1 << _worst(halving, halving.alive))


@kernel
def start_halving(
    schedule: Schedule, tree: Tree, budget: Budget, answer: Answer, asked: Mask
) -> None:
    """Enter the choices in `tree.offered`."""
    for lane in each(asked):
        halving = schedule.roots[lane]
        halving.alive = halving.due = tree.offered[lane]
        halving.determinisation, halving.total, halving.visits = 0, 0.0, 0.0
        _plan_phase(halving, _playouts_left(budget, answer, lane))


@kernel
def schedule_playout(schedule: Schedule, running: Mask) -> None:
    for lane in each(running):
        schedule.choice[lane] = lowest(schedule.roots[lane].due)
        schedule.determinisation[lane] = schedule.roots[lane].determinisation


@kernel
def record_playout(
    schedule: Schedule, tree: Tree, budget: Budget, answer: Answer, seats: Rows, running: Mask
) -> None:
    for lane in each(running):
        halving, choice = schedule.roots[lane], schedule.choice[lane]
        halving.total[choice] += tree.reward[seats[lane]][lane]
        halving.visits[choice] += np.float32(1)
        halving.due &= ~(1 << choice)
        if halving.due == 0:
            is_cut = halving.determinisation == halving.cut_after
            halving.determinisation += 1
            if is_cut:
                _keep_best(halving, (count_of(halving.alive) + 1) // 2)
                _plan_phase(halving, _playouts_left(budget, answer, lane))
            halving.due = halving.alive


@inline
def last_survivor(schedule: Schedule, lane: int) -> int:
    """As a set of one."""
    _keep_best(schedule.roots[lane], 1)
    return schedule.roots[lane].alive
