"""Which variant of each phase an agent's search runs.

Basic MCTS and TAG's full MCTS are two settings of these. Kernels never ask which one they are.
"""

import itertools
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from sushisweep.agents.budgets import Allowance, voters_of
from sushisweep.agents.parameters import choice_code
from sushisweep.engine.simd.layout import Struct, field
from sushisweep.heuristics.purposes import Purpose

LONGEST_GAME = 127  # more single choices than any game has


class Method(IntEnum):
    NONE = 0  # it plays its rollout policy
    FIRST_ACTION = 1
    MCTS = 2
    RHEA = 3


class Formula(IntEnum):
    """Of selection."""

    PLAIN_UCB1 = 0  # a kernel of its own, with every child on offer
    UCB1 = 1  # the same among those on offer
    FROM_FILE = 2


class Expansion(IntEnum):
    """How untried children get their first visit."""

    RANDOM = 0
    BEST_FIRST = 1
    SELECT = 2


class Choices(IntEnum):
    """What expansion makes children of."""

    POSITIONS = 0  # in the hand, as in TAG
    KINDS = 1  # of card, which mean the same in every determinisation


class Trees(IntEnum):
    SHARED = 0  # by all seats
    OWN_PICKS = 1  # opponents have no nodes
    ONE_EACH = 2


class Policy(IntEnum):
    """Of the picks outside the tree."""

    UNIFORM = 0
    GREEDY = 1
    LEARNED = 2
    WEIGHTED = 3


class RolloutEnd(IntEnum):
    AFTER_PICKS = 0
    WITH_ROUND = 1
    AS_TAG_COUNTS = 2  # see options/tag_rollouts.py


class Rewards(IntEnum):
    """What evaluation gives the opponents."""

    PARANOID = 0  # minus the searcher's value
    PARANOID_AS_TAG = 1  # the same, but the range of rewards takes in their own
    THEIR_OWN = 2


class FinalChoice(IntEnum):
    MOST_VISITED = 0
    BEST_MEAN = 1
    ROBUST = 2  # the most visited, or the best mean if all are level
    HALVING = 3  # its survivor; it also chooses at the root
    FROM_FILE = 4


# What is kept or worked out for files that read it, one bit each.
SQUARES, OWN_TOTALS, PRIORS, CARDS_OF_CHILDREN, AMAF = (1 << bit for bit in range(5))
REWARD_RANGE, NODE_VALUES, CHOICE_COUNTS, LEGAL_VISITS, PLACES = (1 << bit for bit in range(5, 10))
IN_EXTRAS = SQUARES | OWN_TOTALS | PRIORS | CARDS_OF_CHILDREN
_AMAF = "amaf_visits", "amaf_value"
_READERS = {
    SQUARES: [("extras", "squares")], OWN_TOTALS: [("extras", "own_total")],
    PRIORS: [("extras", "prior")], CARDS_OF_CHILDREN: [("amaf", name) for name in _AMAF],
    AMAF: [(owner, name) for owner in ("scene", "amaf") for name in _AMAF],
    REWARD_RANGE: [("node", "low"), ("node", "high")], NODE_VALUES: [("node", "value")],
    CHOICE_COUNTS: [("node", "choices")],
    PLACES: [("node", "depth"), ("node", "mine"), ("node", "iteration")],
    LEGAL_VISITS: [("node", "legal_visits"), ("node", "pair_visits")],
}  # fmt: skip


class Budget(Struct):
    """A decision goes on while it has spent no more than its allowance."""

    allowance = field(np.int64)
    iteration_cost = field(np.int64)
    pick_cost = field(np.int64)
    rollout_pick_cost = field(np.int64)
    most_iterations = field(np.int32)
    voters = field(np.int32)  # lanes for each decision, which share all that


class Plan(Struct):
    method = field(np.int32)
    budget = field(Budget)
    redeterminises = field(np.int32)  # for each playout
    formula = field(np.int32)
    expansion = field(np.int32)
    widens = field(np.int32)
    choices = field(np.int32)
    trees = field(np.int32)
    offers_vary = field(np.int32)  # a node may meet different hands
    policy = field(np.int32)
    rollout_end = field(np.int32)
    rollout_picks = field(np.int32)
    reads_hands = field(np.int32)  # the evaluation does
    reads_records = field(np.int32)  # any of its routines does
    # A child gets its card and prior when it is added, and not once its turn has been picked.
    labels_at_once = field(np.int32)
    has_priors = field(np.int32)  # for that
    rewards = field(np.int32)
    statistics = field(np.int32)
    final_choice = field(np.int32)


_METHODS = {"none": Method.NONE, "first": Method.FIRST_ACTION, "rhea": Method.RHEA}
_POLICIES = {"heuristic": Policy.GREEDY, "guided": Policy.GREEDY, "learned": Policy.LEARNED}
_TAG_TREES = {"one_tree": Trees.SHARED, "self_only": Trees.OWN_PICKS, "multi_tree": Trees.ONE_EACH}


def write_plan(
    plan: Plan, agent: Mapping[str, Any], allowance: Allowance, players: int,
    reads: Mapping[Purpose, list[tuple[Any, ...]]],
) -> None:  # fmt: skip
    """Into zeroed memory, where each phase has its first variant. `reads` is of its routines."""
    search = agent["search"]
    plan.method = _METHODS.get(search, Method.MCTS)
    budget = plan.budget
    budget.allowance, budget.iteration_cost, budget.pick_cost = allowance[:3]
    budget.rollout_pick_cost, budget.most_iterations = allowance[3:]
    budget.voters = voters_of(agent)
    if plan.method in (Method.MCTS, Method.NONE):
        plan.policy = _POLICIES.get(agent["rollout_policy"], Policy.UNIFORM)
    if search == "mcts":
        _as_basic_mcts(plan, agent)
    elif search == "tag_mcts":
        _as_full_mcts(plan, agent, players)
    _as_its_files_ask(plan, agent, reads)


def _as_its_files_ask(
    plan: Plan, agent: Mapping[str, Any], reads: Mapping[Purpose, list[tuple[Any, ...]]]
) -> None:
    read = {
        pair for places in reads.values() for place in places for pair in itertools.pairwise(place)
    }
    plan.statistics = sum(bit for bit, places in _READERS.items() if read.intersection(places))
    plan.reads_records = bool(read & {("game", "records"), ("game", "shown")})
    plan.reads_hands = any(place[1] == "hands" for place in reads.get(Purpose.VALUE, ()))
    plan.expansion, plan.widens = (
        choice_code("expansion", agent["expansion"]),
        Purpose.WIDEN in reads,
    )
    plan.has_priors, is_labelled = (
        Purpose.PRIORS in reads,
        plan.statistics & (CARDS_OF_CHILDREN | PRIORS),
    )
    plan.labels_at_once = plan.expansion != Expansion.RANDOM or bool(
        is_labelled and plan.trees == Trees.ONE_EACH
    )
    if Purpose.SELECT in reads:
        plan.formula = Formula.FROM_FILE
    if Purpose.WEIGHTED_PICK in reads:
        plan.policy = Policy.WEIGHTED
    if Purpose.FINAL in reads:
        plan.final_choice = FinalChoice.FROM_FILE


def _as_basic_mcts(plan: Plan, agent: Mapping[str, Any]) -> None:
    is_selfish, halves = agent["opponent_model"] == "selfish", agent["root_policy"] == "halving"
    until = agent["rollout_until"]
    plan.redeterminises = agent["information_set"]
    plan.offers_vary = plan.redeterminises or is_selfish or halves
    if plan.offers_vary or agent["action_graph"] != "off":
        plan.choices = Choices.KINDS
    plan.trees = Trees.OWN_PICKS if is_selfish else Trees.SHARED
    plan.formula = Formula.UCB1 if plan.offers_vary else Formula.PLAIN_UCB1
    plan.rollout_end = RolloutEnd.WITH_ROUND if until == "round" else RolloutEnd.AFTER_PICKS
    length = agent["rollout_length"] if until == "length" else LONGEST_GAME
    plan.rollout_picks = min(length, LONGEST_GAME)
    plan.final_choice = FinalChoice.HALVING if halves else FinalChoice.MOST_VISITED


def _as_full_mcts(plan: Plan, agent: Mapping[str, Any], players: int) -> None:
    plan.redeterminises = agent["information_set"]
    plan.trees = _TAG_TREES[agent["opponent_tree"]]
    plan.offers_vary = plan.redeterminises or plan.trees != Trees.SHARED
    counting = agent["opponent_tree"], agent["rollout_termination"], agent["rollout_unit"]
    if counting != ("one_tree", "exact", "pick"):
        plan.rollout_end = RolloutEnd.AS_TAG_COUNTS
    length = agent["rollout_length"] * (players if agent["rollout_per_player"] else 1)
    plan.rollout_picks = min(length, LONGEST_GAME)
    plan.rewards = Rewards.PARANOID_AS_TAG if agent["paranoid"] else Rewards.THEIR_OWN
    is_robust = agent["final_choice"] == "robust"
    plan.final_choice = FinalChoice.ROBUST if is_robust else FinalChoice.BEST_MEAN
