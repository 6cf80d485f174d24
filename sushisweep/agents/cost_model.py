"""The cost model: what a playout costs, in forward-model calls or in TAG's nanoseconds.

No clock is read. A playout costs what it costs the agent's Java export in TAG, on the machine that
`tag_speed = 1` stands for. The model is linear:

    cost = per_iteration + picks * per_pick + rollout picks * per_rollout_pick

Each term adds the search's own price to that of the heuristic's calls. benchmarks/tag_costs.py
fits the prices by non-negative least squares.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sushisweep.agents.budgets import budget_text
from sushisweep.agents.description import Description
from sushisweep.agents.tag.java_support import JavaPlayer, java_player
from sushisweep.agents.tag.tag_classes import HEURISTICS
from sushisweep.agents.variants import Algorithm, BudgetUnit, Rewards, RolloutPolicy, Trees
from sushisweep.cards import dealt_size
from sushisweep.errors import InputError
from sushisweep.heuristics.purposes import Purpose
from sushisweep.io import limits


class Prices(NamedTuple):
    """In nanoseconds."""

    iteration: int  # for RHEA, of replaying one plan
    pick: int


STOCK_PRICES = {
    Algorithm.MCTS: Prices(75_600, 1_200),
    Algorithm.TAG_MCTS: Prices(60_600, 1_270),
    Algorithm.RHEA: Prices(600, 15_300),
}
OWN_SEARCH_PRICES = Prices(36_800, 2_140)  # ours copies the state half as often as TAG's
SEAT_PRICE, STEP_PRICE, LIST_PRICE = 580, 0.3, 44
# These three are set by benchmarks/in_tag.py prices.
LEAF_COPY_PRICE = 33_000
DECOUPLED_SEAT_PRICE = 6_000  # since every seat picks in the tree
MAST_PICK_PRICE = 1_400  # on top of a random pick's
_SELECTIONS_PER_PLAYOUT = 2.3
_DECOUPLED_TURNS_PER_PLAYOUT = 1.3
_NANOSECONDS_PER_MS = 1e6


@dataclass(frozen=True)
class Work:
    """What a heuristic does in Java."""

    seats: float = 0  # of TAG's state, converted for it to read
    steps: float = 0
    lists: float = 0  # that it builds

    def __add__(self, other: "Work") -> "Work":
        return Work(self.seats + other.seats, self.steps + other.steps, self.lists + other.lists)

    def __rmul__(self, times: float) -> "Work":
        return Work(times * self.seats, times * self.steps, times * self.lists)

    @property
    def nanoseconds(self) -> int:
        return round(self.seats * SEAT_PRICE + self.steps * STEP_PRICE + self.lists * LIST_PRICE)


_LEARNED_CARD = Work(steps=40)


class HeuristicWork(NamedTuple):
    per_iteration: Work
    per_pick: Work
    per_rollout_pick: Work


class Allowance(NamedTuple):
    amount: int  # a decision goes on while it has spent no more than this; 0 counts nothing
    iteration_cost: int
    pick_cost: int
    rollout_pick_cost: int  # on top of that, outside the tree
    most_iterations: int  # for RHEA, generations


def search_prices(description: Description) -> Prices:
    if description.grows_tree and java_player(description) != JavaPlayer.STOCK_SEARCH:
        return OWN_SEARCH_PRICES
    return STOCK_PRICES[description.algorithm]


def heuristic_work(
    description: Description, work_per_call: Mapping[Purpose, Work], players: int
) -> HeuristicWork:
    calls = {
        purpose: work
        for purpose, work in work_per_call.items()
        if not _is_in_search_price(description, purpose)
    }
    view = Work(seats=players)

    def with_view(purpose: Purpose, times: float = 1) -> Work:
        return view + times * calls[purpose] if purpose in calls else Work()

    if description.algorithm == Algorithm.RHEA:  # it evaluates each of its own picks
        return HeuristicWork(Work(), 1 / players * with_view(Purpose.VALUE), Work())

    evaluated_seats = 1 if description.backup.rewards == Rewards.PARANOID else players
    selections = _SELECTIONS_PER_PLAYOUT
    if description.selection.trees == Trees.DECOUPLED:
        selections = _DECOUPLED_TURNS_PER_PLAYOUT * players
    mean_hand = dealt_size(players) / 2 + 1
    per_iteration = (
        description.rollout.per_leaf * evaluated_seats * with_view(Purpose.VALUE)
        + with_view(Purpose.PRIOR)
        + with_view(Purpose.PRIORS, mean_hand)
        + selections * mean_hand * calls.get(Purpose.SELECT, Work())
    )
    nodes = selections + 1  # of a playout's path; the last is expanded
    per_iteration += nodes * mean_hand * calls.get(Purpose.ALLOW, Work())
    per_iteration += nodes * calls.get(Purpose.BACKUP, Work())
    if description.own_file and description.own_file.file.attributes & {"game", "me"}:
        per_iteration += nodes * view  # for `node.game` or `node.me`
    per_card = calls.get(Purpose.WEIGHTED_PICK) or calls.get(Purpose.FAVOURITES) or _LEARNED_CARD
    share = _share_of_ranked_picks(description, players)
    per_rollout_pick = share * view + share * mean_hand * per_card
    per_rollout_pick += 1 / players * with_view(Purpose.STOP)  # once in each turn
    return HeuristicWork(per_iteration, Work(), per_rollout_pick)


def _is_in_search_price(description: Description, purpose: Purpose) -> bool:
    """The searches were timed with TAG's own heuristics and selection formulas."""
    heuristic = description.routines[purpose]
    if not heuristic.is_shipped:
        return False
    is_tags = heuristic.file.name.removesuffix(".py") in HEURISTICS
    return purpose == Purpose.SELECT or (purpose == Purpose.VALUE and is_tags)


def _share_of_ranked_picks(description: Description, players: int) -> float:
    rollout = description.rollout
    if rollout.policy in (RolloutPolicy.UNIFORM, RolloutPolicy.MAST):
        return 0
    if rollout.policy == RolloutPolicy.GREEDY:
        return 1 - (rollout.own_randomness + (players - 1) * rollout.opponent_randomness) / players
    return 1


def _share_of_mast_picks(description: Description, players: int) -> float:
    mast = description.mast
    return (mast.for_searcher + (players - 1) * mast.for_opponents) / players


def allowance(
    description: Description, work_per_call: Mapping[Purpose, Work] | None = None, players: int = 3
) -> Allowance:
    """Without `work_per_call`, heuristics are free, which bounds what a decision can need."""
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
        if description.rollout.per_leaf > 1:  # each rollout copies the state at the leaf
            iteration_cost += description.rollout.per_leaf * LEAF_COPY_PRICE
        if description.selection.trees == Trees.DECOUPLED:
            iteration_cost += players * DECOUPLED_SEAT_PRICE
        rollout_pick_cost = round(MAST_PICK_PRICE * _share_of_mast_picks(description, players))
        if work_per_call is not None:
            work = heuristic_work(description, work_per_call, players)
            iteration_cost += work.per_iteration.nanoseconds
            pick_cost += work.per_pick.nanoseconds
            rollout_pick_cost += work.per_rollout_pick.nanoseconds
    cheapest_iteration = (iteration_cost + pick_cost) * _playouts_per_iteration(description)
    most_iterations = min(amount // cheapest_iteration + 1, limits.ITERATIONS)
    return Allowance(amount, iteration_cost, pick_cost, rollout_pick_cost, most_iterations)


def _playouts_per_iteration(description: Description) -> int:
    if description.algorithm == Algorithm.RHEA:
        return description.rhea.population_size + description.rhea.child_count
    return 1


def stored_genes(description: Description) -> int:
    """The most states that RHEA caches in one decision."""
    bound = allowance(description)
    horizon = min(description.rhea.horizon, limits.HORIZON)
    per_generation = _playouts_per_iteration(description) * horizon
    if bound.amount:
        return 2 * per_generation + bound.amount // bound.pick_cost
    return (2 + bound.most_iterations) * per_generation


def check_budget(description: Description) -> None:
    """Refuse a budget that the engine's memory could not hold."""
    bound = allowance(description)
    if description.algorithm == Algorithm.RHEA:
        if stored_genes(description) > limits.GENES:
            raise InputError(
                f"{bound.most_iterations:,} generations of this size pass the limit of "
                f"{limits.GENES:,} genes a decision; lower the budget, the population or the "
                "horizon"
            )
    elif bound.amount:
        usual_picks = min(description.rollout.length, 40) * description.rollout.per_leaf + 3
        iterations = bound.amount // (bound.iteration_cost + usual_picks * bound.pick_cost)
        if iterations > limits.ITERATIONS:
            raise InputError(
                f"a budget of {budget_text(description)} is about {iterations:,} iterations; "
                f"lower it to {limits.ITERATIONS:,} iterations or fewer"
            )
