"""What the engine works out from a description, for one number of players.

The main part is which statistics to keep. A search keeps only those that it reads.
"""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sushisweep.agents.allowance import Allowance
from sushisweep.agents.description import Description, Selection
from sushisweep.agents.variants import ExpansionOrder, RolloutUntil
from sushisweep.engine.game.state import CLOCK, Game
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes
from sushisweep.heuristics.purposes import AT_NODES, Purpose

LONGEST_GAME = 127  # more picks than any game has

# The bits of `Plan.statistics`.
SQUARES = 1 << 0  # each child's sum of squared rewards
OWN_TOTALS = 1 << 1  # each child's sum of the searcher's rewards
PRIORS = 1 << 2
CARDS_OF_CHILDREN = 1 << 3
AMAF_BY_CARD = 1 << 4  # the table that routines read
REWARD_RANGE = 1 << 5
NODE_VALUES = 1 << 6
CHOICE_COUNTS = 1 << 7
LEGAL_VISITS = 1 << 8
NODE_PLACES = 1 << 9  # whether the searcher moves at a node, and the iteration
LEGAL_COUNTS = 1 << 10  # in place of LEGAL_VISITS, where each child needs a count of its own
CARDS_OF_CHOICES = 1 << 11  # the card that each choice lays in this playout
PLAYOUT_COUNTS = 1 << 12
LAID_CARDS = 1 << 13
LISTED_SUMS = 1 << 14  # in the child list, the visits and what else the tree stores for a child
LISTED_FIELDS = 1 << 15  # there, the file's own fields
CARDS_IN_PLAY = 1 << 16  # anything of the game but its clock
NODE_VISITS = 1 << 17
CHOSEN_PLACE = 1 << 18
AMAF_BY_LANE = 1 << 19  # the table that RAVE reads
ANY_AMAF = AMAF_BY_CARD | AMAF_BY_LANE
IN_EXTRAS = SQUARES | OWN_TOTALS | PRIORS
LABELS = PRIORS | CARDS_OF_CHILDREN  # what a child is given when it is added

# The fields that need each statistic, as (struct, field). "children" is the child list.
_LISTED_AMAF = [("children", "amaf_visits"), ("children", "amaf_value")]
_CHILDS_AMAF = [("amaf", "amaf_visits"), ("amaf", "amaf_value"), *_LISTED_AMAF]
_LISTED_SUMS = [("children", name) for name in ("visits", "total", "squares", "own_total", "prior")]
_PICK_COUNTS = itertools.product(("visit", "playout"), ("tree_picks", "rollout_picks"))
_FIELDS_THAT_NEED = {
    SQUARES: [("extras", "squares"), ("children", "squares")],
    OWN_TOTALS: [("extras", "own_total"), ("children", "own_total")],
    PRIORS: [("extras", "prior"), ("children", "prior")],
    CARDS_OF_CHILDREN: _CHILDS_AMAF,
    AMAF_BY_CARD: [*_CHILDS_AMAF, ("frame", "amaf_visits"), ("frame", "amaf_value")],
    REWARD_RANGE: [("node", "low"), ("node", "high")],
    NODE_VALUES: [("node", "value")],
    CHOICE_COUNTS: [("node", "choices")],
    LEGAL_VISITS: [("node", "legal_visits"), ("node", "pair_visits")],
    LEGAL_COUNTS: [("counts", "legal_visits"), ("children", "legal_visits")],
    NODE_PLACES: [("node", "mine"), ("node", "iteration")],
    CARDS_OF_CHOICES: [
        ("node", "cards"),
        ("children", "card"),
        ("children", "prior"),
        ("playout", "laid"),
        *_LISTED_AMAF,
    ],
    PLAYOUT_COUNTS: [("game", "playout"), *_PICK_COUNTS],
    LAID_CARDS: [("playout", "laid")],
    LISTED_SUMS: [*_LISTED_SUMS, *_LISTED_AMAF],
    CARDS_IN_PLAY: [
        *(("game", part) for part in Game.fields().keys() - {*CLOCK}),
        ("children", "prior"),
    ],
    LISTED_FIELDS: [("children", "own_fields")],
    NODE_VISITS: [("node", name) for name in ("visits", "value", "legal_visits", "pair_visits")],
    CHOSEN_PLACE: [("children", "chosen")],
}


class Budget(Struct):
    """A decision goes on while it has spent no more than its allowance. See allowance.py."""

    allowance = field(np.int64)
    iteration_cost = field(np.int64)
    pick_cost = field(np.int64)
    rollout_pick_cost = field(np.int64)
    most_iterations = field(np.int32)
    most_picks = field(np.int32)  # of one iteration
    voters = field(np.int32)  # lanes for each decision, which share all that
    voter = lanes(np.int32)  # each lane's number among those


class Plan(Struct):
    budget = field(Budget)
    rollout_picks = field(np.int32)
    statistics = field(np.int32)
    own_fields = field(np.int32)  # their number
    calls_at_nodes = field(np.int32)  # whether any routine is told about a node
    reads_hands = field(np.int32)  # whether the evaluation does
    reads_records = field(np.int32)  # whether any routine reads a `SeatRecord`
    # A child gets its card and prior when it is added, and not once its turn has been picked.
    labels_at_once = field(np.int32)


def _fields_in(paths: Iterable[tuple[Any, ...]]) -> set[tuple[Any, Any]]:
    return {pair for path in paths for pair in itertools.pairwise(path)}


def statistics_read(paths: Iterable[tuple[Any, ...]]) -> int:
    """The bits for these inputs of a routine."""
    read = _fields_in(paths)
    return sum(bit for bit, needs in _FIELDS_THAT_NEED.items() if not read.isdisjoint(needs))


def _statistics_of_formula(selection: Selection) -> int:
    """Those that the options of Basic MCTS's formula read."""
    statistics = 0
    if selection.is_tuned:
        statistics |= SQUARES
    if selection.rave_k:
        statistics |= AMAF_BY_LANE | CARDS_OF_CHILDREN
    if selection.bias_weight:
        statistics |= PRIORS
    return statistics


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
    plan.budget.voter = np.arange(LANES) % plan.budget.voters

    rollout = description.rollout
    length = rollout.length * players if rollout.length_per_player else rollout.length
    has_length = rollout.until == RolloutUntil.LENGTH
    plan.rollout_picks = min(length, LONGEST_GAME) if has_length else LONGEST_GAME

    paths = list(itertools.chain.from_iterable(inputs.values()))
    plan.statistics = statistics_read(paths) | _statistics_of_formula(description.selection)
    plan.own_fields = len(description.own_fields)
    plan.reads_records = bool(_fields_in(paths) & {("game", "records"), ("game", "shown")})
    plan.reads_hands = any(path[1] == "hands" for path in inputs.get(Purpose.VALUE, ()))

    has_labels = bool(plan.statistics & LABELS)
    adds_several = description.selection.adds_several_leaves
    is_ordered = description.expansion.order != ExpansionOrder.RANDOM
    ranks_untried = description.expansion.ranks_untried
    plan.labels_at_once = is_ordered or (has_labels and (adds_several or ranks_untried))
    plan.calls_at_nodes = plan.labels_at_once or any(purpose in inputs for purpose in AT_NODES)
