"""Which variant of each phase an agent's search runs.

Basic MCTS and TAG's full MCTS are two settings of these. Kernels never ask which one they are.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from sushisweep.agents.budgets import Allowance, voters_of
from sushisweep.engine.simd.layout import Struct, field

LONGEST_GAME = 127  # more single choices than any game has


class Method(IntEnum):
    NONE = 0  # it plays its rollout policy
    FIRST_ACTION = 1
    MCTS = 2
    RHEA = 3


class Formula(IntEnum):
    """Of selection. Those of Basic MCTS stand before TAG_UCB; no number is stored."""

    PLAIN_UCB1 = 0  # with no other statistics, and every child on offer
    UCB1 = 1
    UCB1_TUNED = 2
    TAG_UCB = 3  # from here on, a child is compared by the visits in which it was legal
    TAG_UCB_TUNED = 4
    TAG_ALPHA_GO = 5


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


class RolloutEnd(IntEnum):
    AFTER_PICKS = 0
    WITH_ROUND = 1
    AS_TAG_COUNTS = 2  # see options/tag_rollouts.py


class Rewards(IntEnum):
    """What evaluation gives the opponents."""

    PARANOID = 0  # minus the searcher's value
    THEIR_OWN = 1


class FinalChoice(IntEnum):
    MOST_VISITED = 0
    BEST_MEAN = 1
    ROBUST = 2  # the most visited, or the best mean if all are level
    HALVING = 3  # its survivor; it also chooses at the root


# What the backup keeps beside visits and totals, one bit each.
SQUARES, AMAF, PRIORS, REWARD_RANGE = 1, 2, 4, 8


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
    choices = field(np.int32)
    trees = field(np.int32)
    offers_vary = field(np.int32)  # a node may meet different hands
    policy = field(np.int32)
    rollout_end = field(np.int32)
    rollout_picks = field(np.int32)
    reads_hands = field(np.int32)  # the evaluation does
    reads_records = field(np.int32)  # any of its routines does
    rewards = field(np.int32)
    statistics = field(np.int32)
    final_choice = field(np.int32)


_METHODS = {"none": Method.NONE, "first": Method.FIRST_ACTION, "rhea": Method.RHEA}
_POLICIES = {"heuristic": Policy.GREEDY, "guided": Policy.GREEDY, "learned": Policy.LEARNED}
_TAG_FORMULAS = {
    "ucb": Formula.TAG_UCB, "ucb_tuned": Formula.TAG_UCB_TUNED, "alpha_go": Formula.TAG_ALPHA_GO,
}  # fmt: skip
_TAG_TREES = {"one_tree": Trees.SHARED, "self_only": Trees.OWN_PICKS, "multi_tree": Trees.ONE_EACH}


def write_plan(plan: Plan, agent: Mapping[str, Any], allowance: Allowance, players: int) -> None:
    """Into zeroed memory, where each phase has its first variant."""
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


def _as_basic_mcts(plan: Plan, agent: Mapping[str, Any]) -> None:
    is_selfish, halves = agent["opponent_model"] == "selfish", agent["root_policy"] == "halving"
    is_tuned, until = agent["selection"] == "ucb1_tuned", agent["rollout_until"]
    plan.redeterminises = agent["information_set"]
    plan.offers_vary = plan.redeterminises or is_selfish or halves
    if plan.offers_vary or agent["action_graph"] != "off":
        plan.choices = Choices.KINDS
    plan.trees = Trees.OWN_PICKS if is_selfish else Trees.SHARED
    plan.statistics = SQUARES * is_tuned + AMAF * (agent["rave_k"] > 0)
    plan.statistics += PRIORS * (agent["bias_weight"] > 0)
    if agent["selection"] != "ucb1" or plan.statistics or plan.offers_vary:
        plan.formula = Formula.UCB1_TUNED if is_tuned else Formula.UCB1
    plan.rollout_end = RolloutEnd.WITH_ROUND if until == "round" else RolloutEnd.AFTER_PICKS
    length = agent["rollout_length"] if until == "length" else LONGEST_GAME
    plan.rollout_picks = min(length, LONGEST_GAME)
    plan.final_choice = FinalChoice.HALVING if halves else FinalChoice.MOST_VISITED


def _as_full_mcts(plan: Plan, agent: Mapping[str, Any], players: int) -> None:
    plan.redeterminises = agent["information_set"]
    plan.formula = _TAG_FORMULAS[agent["tree_policy"]]
    plan.trees = _TAG_TREES[agent["opponent_tree"]]
    plan.offers_vary = plan.redeterminises or plan.trees != Trees.SHARED
    plan.statistics = REWARD_RANGE + SQUARES * (plan.formula == Formula.TAG_UCB_TUNED)
    counting = agent["opponent_tree"], agent["rollout_termination"], agent["rollout_unit"]
    if counting != ("one_tree", "exact", "pick"):
        plan.rollout_end = RolloutEnd.AS_TAG_COUNTS
    length = agent["rollout_length"] * (players if agent["rollout_per_player"] else 1)
    plan.rollout_picks = min(length, LONGEST_GAME)
    plan.rewards = Rewards.PARANOID if agent["paranoid"] else Rewards.THEIR_OWN
    is_robust = agent["final_choice"] == "robust"
    plan.final_choice = FinalChoice.ROBUST if is_robust else FinalChoice.BEST_MEAN
