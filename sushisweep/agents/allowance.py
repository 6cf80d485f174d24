"""The allowance: what one decision may spend of an agent's budget, and the limits on that.

It counts iterations, forward-model calls, or nanoseconds at the prices of cost_model.py.
"""

from collections.abc import Mapping
from typing import NamedTuple

from sushisweep.agents.budgets import budget_text
from sushisweep.agents.cost_model import PRICED_PLAYERS, Work, playout_work, search_prices
from sushisweep.agents.description import Description
from sushisweep.agents.variants import Algorithm, BudgetUnit
from sushisweep.errors import InputError
from sushisweep.heuristics.purposes import Purpose
from sushisweep.io import limits

_NANOSECONDS_PER_MS = 1e6
_SLACK_FOR_TIME = 2


class Allowance(NamedTuple):
    amount: int  # a decision goes on while it has spent no more than this; 0 counts nothing
    iteration_cost: int
    pick_cost: int
    rollout_pick_cost: int  # on top of that, outside the tree
    most_iterations: int  # for RHEA, generations


def allowance(
    description: Description, work_per_call: Mapping[Purpose, Work] | None, players: int
) -> Allowance:
    """Without `work_per_call`, heuristics are free."""
    budget = description.budget
    if not description.searches:
        return Allowance(0, 0, 0, 0, most_iterations=1)
    if budget.unit == BudgetUnit.ITERATIONS:
        return Allowance(0, 0, 0, 0, most_iterations=int(budget.amount))

    rollout_pick_cost = 0
    if budget.unit == BudgetUnit.FORWARD_MODEL_CALLS:
        amount = int(budget.amount)
        iteration_cost = 0
        pick_cost = 1
    else:
        amount = max(1, round(budget.amount * budget.tag_speed * _NANOSECONDS_PER_MS))
        iteration_cost, pick_cost = search_prices(description)
        work = playout_work(description, work_per_call, players)
        iteration_cost += work.per_iteration.nanoseconds
        pick_cost += work.per_pick.nanoseconds
        rollout_pick_cost = work.per_rollout_pick.nanoseconds
    cheapest_iteration = (iteration_cost + pick_cost) * _playouts_per_iteration(description)
    most_iterations = min(amount // cheapest_iteration + 1, limits.ITERATIONS)
    return Allowance(amount, iteration_cost, pick_cost, rollout_pick_cost, most_iterations)


def most_iterations(description: Description, players: int) -> int:
    """Of one decision, however quick the agent's heuristics are."""
    return allowance(description, None, players).most_iterations


def _playouts_per_iteration(description: Description) -> int:
    if description.algorithm == Algorithm.RHEA:
        return description.rhea.population_size + description.rhea.child_count
    return 1


def stored_genes(description: Description, players: int) -> int:
    """The most states that RHEA caches in one decision."""
    bound = allowance(description, None, players)
    horizon = min(description.rhea.horizon, limits.HORIZON)
    per_generation = _playouts_per_iteration(description) * horizon
    if bound.amount:
        return 2 * per_generation + bound.amount // bound.pick_cost
    return (2 + bound.most_iterations) * per_generation


def check_budget_on_loading(description: Description) -> None:
    """What time buys depends on the table and on today's prices, but a stored agent must load.

    So a time budget is refused here only if it is far too large. The engine checks it exactly.
    """
    is_time = description.budget.unit == BudgetUnit.MILLISECONDS
    check_budget(description, PRICED_PLAYERS, _SLACK_FOR_TIME if is_time else 1)


def check_budget(description: Description, players: int, slack: int = 1) -> None:
    """Refuse a budget that the engine's memory could not hold."""
    bound = allowance(description, None, players)
    if description.algorithm == Algorithm.RHEA:
        if stored_genes(description, players) > slack * limits.GENES:
            raise InputError(
                f"{bound.most_iterations:,} generations of this size pass the limit of "
                f"{limits.GENES:,} genes a decision; lower the budget, the population or the "
                "horizon"
            )
    elif bound.amount:
        usual_picks = min(description.rollout.length, 40) * description.rollout.per_leaf + 3
        iterations = bound.amount // (bound.iteration_cost + usual_picks * bound.pick_cost)
        if iterations > slack * limits.ITERATIONS:
            raise InputError(
                f"a budget of {budget_text(description)} is about {iterations:,} iterations with "
                f"{players} players; lower it to {limits.ITERATIONS:,} iterations or fewer"
            )
