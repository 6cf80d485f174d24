"""An agent as kernels see it. Values are data, so no trial recompiles anything."""

from typing import Any, TypeAlias

import numpy as np

from sushisweep.engine.graph_tables import Context, Situation
from sushisweep.engine.layout import Struct, field, pointer
from sushisweep.engine.program import Program
from sushisweep.engine.tastes import LEVELS, Taste
from sushisweep.parameters import PARAMETERS, choice_code

NUMBERS = {
    name: p for name, p in PARAMETERS.items() if p.choices or not isinstance(p.default, tuple | str)
}

Settings: TypeAlias = Any  # a field for each of NUMBERS
_Settings: Any = type(
    "Settings",
    (Struct,),
    {name: np.float32 if isinstance(p.default, float) else np.int32 for name, p in NUMBERS.items()},
)


def _codes(name: str, choices: str) -> list[int]:
    return [choice_code(name, choice) for choice in choices.split()]


BASIC_MCTS, TAG_MCTS, RHEA, FIRST_ACTION = _codes("search", "mcts tag_mcts rhea first")
(UCB1_TUNED,) = _codes("selection", "ucb1_tuned")
UNTIL_LENGTH, UNTIL_ROUND = _codes("rollout_until", "length round")
GUIDED_POLICY = choice_code("rollout_policy", "guided")
(END_OUTCOME,) = _codes("end_value", "outcome")
DEFAULT, PAPER, SCORE, LEADER, WIN_ONLY, WIN_CHANCE, PURE_SCORE, WIN_PLUS, ORDINAL = _codes(
    "evaluation", "default paper score leader win_only win_chance pure_score win_plus ordinal"
)
UCB_TUNED, ALPHA_GO = _codes("tree_policy", "ucb_tuned alpha_go")
SELF_ONLY, MULTI_TREE = _codes("opponent_tree", "self_only multi_tree")
(ROBUST,) = _codes("final_choice", "robust")
END_TURN, END_ROUND, END_ACTION, START_ACTION = _codes(
    "rollout_termination", "end_turn end_round end_action start_action"
)
IN_PICKS, IN_TURNS, IN_ROUNDS = _codes("rollout_unit", "pick turn round")
(TOURNAMENT,) = _codes("parent_selection", "tournament")
UNIFORM, ONE_POINT, TWO_POINT = _codes("crossover", "uniform one_point two_point")


class Plan(Struct):
    """Which of the search's options are on. It follows from the settings; see `player.py`."""

    searches = field(np.int32)
    guesses_anew = field(np.int32)  # a world for each playout
    by_kind = field(np.int32)  # choices are kinds of card, not positions
    offers_vary = field(np.int32)  # a node may meet different hands
    own_picks_only = field(np.int32)  # opponents have no nodes
    halves = field(np.int32)
    uses_rave = field(np.int32)
    uses_bias = field(np.int32)
    uses_squares = field(np.int32)
    uses_policy = field(np.int32)
    uses_tastes = field(np.int32)
    is_plain = field(np.int32)  # UCB1 and nothing else
    is_tag = field(np.int32)  # TAG's full MCTS
    counts_as_tag = field(np.int32)  # its other trees, and its other ends of a rollout
    values_each_seat = field(np.int32)
    is_paranoid = field(np.int32)  # opponents get minus the searcher's value
    reads_hands = field(np.int32)  # the evaluation does
    rollout_picks = field(np.int32)
    ends_with_round = field(np.int32)
    # A decision goes on while it has spent no more than its allowance.
    allowance = field(np.int64)
    iteration_cost = field(np.int64)
    pick_cost = field(np.int64)
    rollout_pick_cost = field(np.int64)
    most_iterations = field(np.int32)
    voters = field(np.int32)  # lanes for each decision, which share all that


class Player(Struct):
    settings: Any = field(_Settings)
    plan = field(Plan)
    program = field(Program)
    contexts = pointer(Context)
    situations = pointer(Situation)
    tastes = pointer(Taste)
    own_noise = field(np.int8, LEVELS)
    rival_noise = field(np.int8, LEVELS)
