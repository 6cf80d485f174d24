"""What a decision may spend: iterations, forward-model calls, or milliseconds of TAG's time.

No clock is read. A playout costs what it costs the agent's Java export in TAG, on the machine that
`tag_speed = 1` stands for. benchmarks/tag_costs.py measures these prices.
"""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from sushisweep.agents.parameters import PARAMETERS
from sushisweep.cards import dealt_size
from sushisweep.errors import InputError
from sushisweep.heuristics.purposes import Purpose
from sushisweep.io import limits

log = logging.getLogger("sushisweep")

KEYS = ("iterations", "budget_calls", "budget_ms")  # an agent has one; the others are 0
SEARCHES = ("mcts", "tag_mcts", "rhea")

# In nanoseconds: of an iteration (for RHEA, of replaying one plan), and of each pick.
# `exported` is the search of our Java players, which copies the state half as often as TAG's.
SEARCH_PRICES = {
    "mcts": (75_600, 1_200), "tag_mcts": (60_600, 1_270), "rhea": (600, 15_300),
    "exported": (36_800, 2_140),
}  # fmt: skip
# Of showing a heuristic one seat of TAG's state, of one of its steps, and of a list that it builds.
WORK_PRICES = 580, 0.3, 44
# Basic MCTS with any other value of these needs the exported search.
_STOCK = (
    "k_end_factor", "selection", "rave_k", "bias_weight", "rollout_until", "rollout_policy",
    "information_set", "opponent_model", "root_policy", "action_graph", "voters", "expansion",
)  # fmt: skip


Sizes = Mapping[
    Purpose, tuple[float, float]
]  # of one call: its steps, and the lists that it builds
_LEARNED_CARD = 40, 0
_SELECTIONS = 2.3  # in a usual playout
Work = tuple[float, ...]  # seats shown, steps and lists


class Allowance(NamedTuple):
    amount: int  # a decision goes on while it has spent no more than this
    iteration_cost: int
    pick_cost: int
    rollout_pick_cost: int  # on top of that, outside the tree
    most_iterations: int  # for RHEA, generations


def budget_key(agent: Mapping[str, Any]) -> str:
    return next(key for key in reversed(KEYS) if agent[key])


def one_budget(own: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """KEYS after a change. A new budget takes the place of the old one."""
    chosen = [key for key in KEYS if given.get(key)]
    if {"budget_calls", "budget_ms"} <= {*chosen}:
        raise InputError("budget_ms and budget_calls are both set; remove one")
    if len(chosen) > 1:
        log.warning(
            "iterations = %s is not used: an agent has one budget, and plays %s = %g.",
            *(given["iterations"], chosen[-1], given[chosen[-1]]),
        )
    off = {"iterations": 0, "budget_calls": 0, "budget_ms": 0.0}
    kept = {key: given[key] for key in chosen[-1:]} or {k: given.get(k, own[k]) for k in KEYS}
    return off | (kept if any(kept.values()) else {"iterations": PARAMETERS["iterations"].default})


def priced_search(agent: Mapping[str, Any], sizes: Sizes) -> str:
    is_stock = all(agent[name] == PARAMETERS[name].default for name in _STOCK)
    is_steered = any(purpose >= Purpose.WEIGHTED_PICK for purpose in sizes)
    return (
        "exported"
        if is_steered or (agent["search"] == "mcts" and not is_stock)
        else str(agent["search"])
    )


def heuristic_work(agent: Mapping[str, Any], sizes: Sizes, players: int) -> tuple[Work, Work, Work]:
    """Of a playout, of each pick, and of each pick outside the tree."""
    view, nothing = (players, 0, 0), _total()
    call = {purpose: _total((1, view), (1, (0, *size))) for purpose, size in sizes.items()}
    value = call.get(Purpose.VALUE, nothing)
    if agent["search"] == "rhea":  # it values each of its own picks
        return nothing, _total((1 / players, value)), nothing
    seats = players if agent["search"] == "tag_mcts" else 1
    hand = dealt_size(players) / 2 + 1
    playout = _total(
        (seats, value),
        (1, call.get(Purpose.PRIOR, nothing)),
        (Purpose.PRIORS in sizes, view),
        (hand, (0, *sizes.get(Purpose.PRIORS, (0, 0)))),
        (_SELECTIONS * hand, (0, *sizes.get(Purpose.SELECT, (0, 0)))),
    )
    policy = (
        "learned" if Purpose.WEIGHTED_PICK in sizes else agent["rollout_policy"]
    )  # at every pick
    card = 0, *sizes.get(Purpose.WEIGHTED_PICK, sizes.get(Purpose.FAVOURITES, _LEARNED_CARD))
    at_random = (agent["own_randomness"] + (players - 1) * agent["opponent_randomness"]) / players
    share = {"random": 0, "learned": 1}.get(policy, 1 - at_random)
    return playout, nothing, _total((share, view), (share * hand, card))


def _total(*terms: tuple[float, Work]) -> Work:
    return tuple(sum(times * work[part] for times, work in terms) for part in range(3))


def _price(work: Work) -> int:
    return round(sum(count * price for count, price in zip(work, WORK_PRICES, strict=True)))


def allowance(agent: Mapping[str, Any], sizes: Sizes | None = None, players: int = 3) -> Allowance:
    """Without `sizes`, a heuristic is free, which gives the most that a decision can need."""
    if agent["search"] not in SEARCHES:
        return Allowance(0, 0, 0, 0, 1)
    if agent["iterations"]:
        return Allowance(0, 0, 0, 0, agent["iterations"])
    amount, each, pick, rollout_pick = agent["budget_calls"], 0, 1, 0
    if agent["budget_ms"]:
        amount = max(1, round(agent["budget_ms"] * agent["tag_speed"] * 1e6))
        each, pick = SEARCH_PRICES[priced_search(agent, sizes or {})]
        if (
            sizes is None and agent["heuristic_source"] and agent["search"] != "rhea"
        ):  # may be either
            each, pick = map(min, (each, pick), SEARCH_PRICES["exported"])
        if sizes is not None:
            of_playout, of_pick, rollout_pick = map(_price, heuristic_work(agent, sizes, players))
            each, pick = each + of_playout, pick + of_pick
    plans = agent["population_size"] + agent["child_count"] if agent["search"] == "rhea" else 1
    most = min(amount // ((each + pick) * plans) + 1, limits.ITERATIONS)
    return Allowance(amount, each, pick, rollout_pick, most)


def voters_of(agent: Mapping[str, Any]) -> int:
    return int(agent["voters"]) if agent["search"] in ("mcts", "tag_mcts") else 1


def check_budget(agent: Mapping[str, Any]) -> None:
    amount, each, pick, _, generations = allowance(agent)
    if agent["search"] == "rhea":
        if stored_genes(agent) > limits.GENES:
            raise InputError(
                f"{generations:,} generations of this size pass the limit of {limits.GENES:,} "
                "genes a decision; lower the budget, the population or the horizon"
            )
        return
    usual = amount and amount // (each + pick * (min(agent["rollout_length"], 40) + 3))
    if usual > limits.ITERATIONS:
        raise InputError(
            f"a budget of {budget_text(agent)} is about {usual:,} iterations; "
            f"lower it to {limits.ITERATIONS:,} iterations or fewer"
        )


def stored_genes(agent: Mapping[str, Any]) -> int:
    """The most states that RHEA caches in one decision."""
    amount, _, pick, _, generations = allowance(agent)
    plans = agent["population_size"] + agent["child_count"]
    a_generation = plans * min(agent["horizon"], limits.HORIZON)
    return int(2 * a_generation + (amount // pick if amount else generations * a_generation))


def budget_text(agent: Mapping[str, Any]) -> str:
    if agent["search"] not in SEARCHES:
        return "no search"
    if agent["budget_ms"]:
        return f"{agent['budget_ms']:g} ms"
    if agent["budget_calls"]:
        return f"{agent['budget_calls']:,} forward-model calls"
    return f"{agent['iterations']:,} {'generations' if agent['search'] == 'rhea' else 'iterations'}"
