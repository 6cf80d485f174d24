"""What the engine works out from a description, for one number of players.

The main part is which statistics to keep. A search keeps only those that its routines read.
"""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from sushisweep.agents.cost_model import Allowance
from sushisweep.agents.description import Description
from sushisweep.agents.variants import ExpansionOrder, RolloutUntil
from sushisweep.engine.simd.layout import Struct, field
from sushisweep.heuristics.purposes import Purpose

LONGEST_GAME = 127  # more picks than any game has

# The bits of `Plan.statistics`.
SQUARES = 1 << 0  # each child's sum of squared rewards
OWN_TOTALS = 1 << 1  # each child's sum of the searcher's rewards
PRIORS = 1 << 2
CARDS_OF_CHILDREN = 1 << 3
AMAF = 1 << 4
REWARD_RANGE = 1 << 5
NODE_VALUES = 1 << 6
CHOICE_COUNTS = 1 << 7
LEGAL_VISITS = 1 << 8
NODE_PLACES = 1 << 9  # a node's depth and mover, and the iteration
LEGAL_COUNTS = 1 << 10  # in place of LEGAL_VISITS, where each child needs a count of its own
IN_EXTRAS = SQUARES | OWN_TOTALS | PRIORS | CARDS_OF_CHILDREN

# The fields that need each statistic, as (struct, field).
_CHILDS_AMAF = [("amaf", "amaf_visits"), ("amaf", "amaf_value")]
_FIELDS_THAT_NEED = {
    SQUARES: [("extras", "squares")],
    OWN_TOTALS: [("extras", "own_total")],
    PRIORS: [("extras", "prior")],
    CARDS_OF_CHILDREN: _CHILDS_AMAF,
    AMAF: [*_CHILDS_AMAF, ("frame", "amaf_visits"), ("frame", "amaf_value")],
    REWARD_RANGE: [("node", "low"), ("node", "high")],
    NODE_VALUES: [("node", "value")],
    CHOICE_COUNTS: [("node", "choices")],
    LEGAL_VISITS: [("node", "legal_visits"), ("node", "pair_visits")],
    LEGAL_COUNTS: [("counts", "legal_visits")],
    NODE_PLACES: [("node", "depth"), ("node", "mine"), ("node", "iteration")],
}


class Budget(Struct):
    """A decision goes on while it has spent no more than its allowance. See cost_model.py."""

    allowance = field(np.int64)
    iteration_cost = field(np.int64)
    pick_cost = field(np.int64)
    rollout_pick_cost = field(np.int64)
    most_iterations = field(np.int32)
    most_picks = field(np.int32)  # of one iteration
    voters = field(np.int32)  # lanes for each decision, which share all that


class Plan(Struct):
    budget = field(Budget)
    rollout_picks = field(np.int32)
    statistics = field(np.int32)
    reads_hands = field(np.int32)  # whether the evaluation does
    reads_records = field(np.int32)  # whether any routine reads a `SeatRecord`
    # A child gets its card and prior when it is added, and not once its turn has been picked.
    labels_at_once = field(np.int32)


def write_plan(
    plan: Plan,
    description: Description,
    allowance: Allowance,
    players: int,
    inputs: Mapping[Purpose, list[tuple[Any, ...]]],
) -> None:
    """`inputs` has the path of every field that each routine reads."""
    plan.budget.allowance = allowance.amount
    plan.budget.iteration_cost = allowance.iteration_cost
    plan.budget.pick_cost = allowance.pick_cost
    plan.budget.rollout_pick_cost = allowance.rollout_pick_cost
    plan.budget.most_iterations = allowance.most_iterations
    plan.budget.most_picks = LONGEST_GAME * description.rollout.per_leaf
    plan.budget.voters = description.final_choice.voters

    rollout = description.rollout
    length = rollout.length * players if rollout.length_per_player else rollout.length
    has_length = rollout.until == RolloutUntil.LENGTH
    plan.rollout_picks = min(length, LONGEST_GAME) if has_length else LONGEST_GAME

    paths = itertools.chain.from_iterable(inputs.values())
    read = {pair for path in paths for pair in itertools.pairwise(path)}
    plan.statistics = sum(bit for bit, needs in _FIELDS_THAT_NEED.items() if read & {*needs})
    plan.reads_records = bool(read & {("game", "records"), ("game", "shown")})
    plan.reads_hands = any(path[1] == "hands" for path in inputs.get(Purpose.VALUE, ()))

    has_labels = bool(plan.statistics & (CARDS_OF_CHILDREN | PRIORS))
    adds_several = description.selection.adds_several_leaves
    is_ordered = description.expansion.order != ExpansionOrder.RANDOM
    plan.labels_at_once = is_ordered or (has_labels and adds_several)
