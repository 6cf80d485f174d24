"""An agent as kernels see it. Values are data, so no trial recompiles anything."""

from typing import Any, TypeAlias

import numpy as np

from sushisweep.agents.parameters import PARAMETERS, choice_code
from sushisweep.cards import MAX_PLAYERS
from sushisweep.engine.plan import Plan
from sushisweep.engine.search.options.graph_tables import Context, Situation
from sushisweep.engine.search.policies.tables import LEVELS, LearnedPolicy
from sushisweep.engine.simd.layout import Struct, field, pointer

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


GUIDED_POLICY = choice_code("rollout_policy", "guided")
(END_OUTCOME,) = _codes("end_value", "outcome")
DEFAULT, PAPER, SCORE, LEADER, WIN_ONLY, WIN_CHANCE, PURE_SCORE, WIN_PLUS, ORDINAL = _codes(
    "evaluation", "default paper score leader win_only win_chance pure_score win_plus ordinal"
)
END_TURN, END_ROUND, END_ACTION, START_ACTION = _codes(
    "rollout_termination", "end_turn end_round end_action start_action"
)
IN_PICKS, IN_TURNS, IN_ROUNDS = _codes("rollout_unit", "pick turn round")
(TOURNAMENT,) = _codes("parent_selection", "tournament")
UNIFORM, ONE_POINT, TWO_POINT = _codes("crossover", "uniform one_point two_point")


class Instruction(Struct):
    op = field(np.int16)
    target = field(np.int16)
    a = field(np.int16)
    b = field(np.int16)
    c = field(np.int16)
    value = field(np.float32)


class Routine(Struct):
    start = field(np.int32)
    end = field(np.int32)


class Program(Struct):
    """An agent without a file has empty routines."""

    instructions = pointer(Instruction)
    prelude = field(Routine)  # what follows from constants and keywords alone
    evaluate = field(Routine, MAX_PLAYERS)  # by seat
    card_value = field(Routine, MAX_PLAYERS)


class Player(Struct):
    settings: Any = field(_Settings)
    plan = field(Plan)
    program = field(Program)
    contexts = pointer(Context)
    situations = pointer(Situation)
    policies = pointer(LearnedPolicy)
    own_noise = field(np.int8, LEVELS)
    rival_noise = field(np.int8, LEVELS)
