"""Sequential halving at the root (Karnin, Koren and Somekh 2013).

With m choices, the budget is split into ceil(log2(m)) equal phases. In a phase every remaining
choice gets the same number of playouts, and then the half with the lower means is dropped.

The choices are compared on common random numbers: each is played on one determinisation, with the
same rollout draws, before any moves on to the next.
"""

import numpy as np

from sushisweep.engine.plan import Budget
from sushisweep.engine.search.decision import Answer
from sushisweep.engine.search.tree import CHOICES, Tree
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes
from sushisweep.engine.simd.vectors import Mask, Rows, count_of, each, lowest

_USUAL_PICKS = 20  # of a playout, until a budget's own have been counted
_MOST_CUTS = (CHOICES - 1).bit_length()  # each drops at least half, rounded down


class Halving(Struct):
    """At one lane's root."""

    alive = field(np.int32)  # a set of choices
    due = field(np.int32)  # those not yet played on this determinisation
    determinisation = field(np.int32)
    cut_after = field(np.int32)  # the determinisation after which the worse half goes
    total = field(np.float32, CHOICES)  # it starts at the prior
    visits = field(np.float32, CHOICES)
    # For explanations.
    prior = field(np.float32, CHOICES)
    cuts = field(np.int32)
    scores_at_cut = field(np.float32, _MOST_CUTS, CHOICES)
    last_cut = field(np.int8, CHOICES)  # that each choice took part in


class Schedule(Struct):
    roots = field(Halving, LANES)
    choice = lanes(np.int8)  # of this playout
    determinisation = lanes(np.int32)


@inline
def _voters_share(amount: int, budget: Budget) -> int:
    return (amount + budget.voters - 1) // budget.voters


@inline
def _playouts_left(budget: Budget, answer: Answer, lane: int) -> int:
    played = answer.effort.iterations[lane]
    spent = answer.spent[lane]
    if not budget.allowance:
        return _voters_share(budget.most_iterations, budget) - played
    usual = budget.iteration_cost + _USUAL_PICKS * (budget.pick_cost + budget.rollout_pick_cost)
    cost = spent // played if played else usual
    return max(_voters_share(budget.allowance, budget) - spent, 0) // max(cost, 1)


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
def _worst_at_cut(halving: Halving) -> int:
    worst = 0
    worst_score = np.float32(np.inf)
    for choice in each(halving.alive):
        score = halving.scores_at_cut[halving.cuts][choice]
        if score <= worst_score:
            worst, worst_score = choice, score
    return worst


@kernel
def _keep_best(halving: Halving, keep: int) -> None:
    if count_of(halving.alive) <= keep:
        return
    for choice in each(halving.alive):
        visits = halving.visits[choice]
        score = halving.total[choice] / visits if visits > 0 else np.float32(-np.inf)
        halving.scores_at_cut[halving.cuts][choice] = score
        halving.last_cut[choice] = halving.cuts
    while count_of(halving.alive) > keep:
        halving.alive &= ~(1 << _worst_at_cut(halving))
    halving.cuts += 1


@kernel
def start_halving(
    schedule: Schedule, tree: Tree, budget: Budget, answer: Answer, asked: Mask
) -> None:
    """Enter the choices in `tree.offered`."""
    for lane in each(asked):
        halving = schedule.roots[lane]
        halving.alive = halving.due = tree.offered[lane]
        halving.determinisation = 0
        halving.total = 0.0
        halving.visits = 0.0
        halving.prior = 0.0
        halving.cuts = 0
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
        halving = schedule.roots[lane]
        choice = schedule.choice[lane]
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
def last_survivor(halving: Halving) -> int:
    _keep_best(halving, 1)
    return lowest(halving.alive)


@inline
def margin_when_dropped(halving: Halving, choice: int, survivor: int) -> float:
    """A choice's score minus the survivor's, at the cut that dropped it. It is never above 0.

    Only then had both been played on the same determinisations, so later scores do not compare.
    """
    if choice == survivor:
        return 0.0
    cut = halving.last_cut[choice]
    return float(halving.scores_at_cut[cut][choice] - halving.scores_at_cut[cut][survivor])
