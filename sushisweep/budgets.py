"""What a decision may spend: iterations, forward-model calls, or milliseconds of TAG's time.

No clock is read. An iteration and each pick that it simulates cost what they cost in TAG, on the
machine that `tag_speed = 1` stands for. Stored runs depend on these costs, so they never change.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sushisweep import limits
from sushisweep.errors import InputError

KEYS = ("iterations", "budget_calls", "budget_ms")
# In nanoseconds: of an iteration (for RHEA, of replaying one plan), and of each pick.
TAG_COSTS = {"mcts": (75_600, 1_200), "tag_mcts": (60_600, 1_270), "rhea": (600, 15_300)}


class Allowance(NamedTuple):
    amount: int  # a decision goes on while it has spent no more than this
    iteration_cost: int
    pick_cost: int
    most_iterations: int  # for RHEA, generations


def allowance(agent: Mapping[str, Any]) -> Allowance:
    search = agent["search"]
    if search not in TAG_COSTS:
        return Allowance(0, 0, 0, 1)
    if agent["budget_ms"]:
        amount, (each, pick) = (
            round(agent["budget_ms"] * agent["tag_speed"] * 1e6),
            TAG_COSTS[search],
        )
    elif agent["budget_calls"]:
        amount, each, pick = agent["budget_calls"], 0, 1
    else:
        return Allowance(0, 0, 0, agent["iterations"])
    plans = agent["population_size"] + agent["child_count"] if search == "rhea" else 1
    return Allowance(
        amount, each, pick, min(amount // ((each + pick) * plans) + 1, limits.ITERATIONS)
    )


def voters_of(agent: Mapping[str, Any]) -> int:
    return int(agent["voters"]) if agent["search"] in ("mcts", "tag_mcts") else 1


def check_budget(agent: Mapping[str, Any]) -> None:
    if agent["budget_ms"] and agent["budget_calls"]:
        raise InputError("budget_ms and budget_calls are both set; set one of them to 0")
    amount, each, pick, generations = allowance(agent)
    if agent["search"] == "rhea":
        if stored_genes(agent) > limits.GENES:
            raise InputError(
                f"{generations:,} generations of this size pass the limit of {limits.GENES:,} "
                "genes a decision; lower the budget, the population or the horizon"
            )
    elif (
        amount
        and (usual := amount // (each + pick * (min(agent["rollout_length"], 40) + 3)))
        > limits.ITERATIONS
    ):
        raise InputError(
            f"a budget of {budget_text(agent)} is about {usual:,} iterations; "
            f"lower it to {limits.ITERATIONS:,} iterations or fewer"
        )


def stored_genes(agent: Mapping[str, Any]) -> int:
    """The most states that RHEA caches in one decision."""
    amount, _, pick, generations = allowance(agent)
    a_generation = (agent["population_size"] + agent["child_count"]) * min(
        agent["horizon"], limits.HORIZON
    )
    return int(2 * a_generation + (amount // pick if amount else generations * a_generation))


def budget_text(agent: Mapping[str, Any]) -> str:
    if agent["search"] not in TAG_COSTS:
        return "no search"
    if agent["budget_ms"]:
        return f"{agent['budget_ms']:g} ms"
    if agent["budget_calls"]:
        return f"{agent['budget_calls']:,} forward-model calls"
    return f"{agent['iterations']:,} {'generations' if agent['search'] == 'rhea' else 'iterations'}"
