"""An agent as kernels see it. Values are data, so no trial recompiles anything."""

from typing import Any, TypeAlias

import numpy as np

from sushisweep.agents.parameters import PARAMETERS, choice_code
from sushisweep.engine.plan import Plan
from sushisweep.engine.search.options.graph_tables import Context, Situation
from sushisweep.engine.search.policies.tables import LEVELS, LearnedPolicy
from sushisweep.engine.simd.layout import Struct, field, pointer
from sushisweep.heuristics.purposes import Purpose

NUMBERS = {
    name: p
    for name, p in PARAMETERS.items()
    if not p.file and (p.choices or not isinstance(p.default, tuple | str))
}

Settings: TypeAlias = Any  # a field for each of NUMBERS
_Settings: Any = type(
    "Settings",
    (Struct,),
    {name: np.float32 if isinstance(p.default, float) else np.int32 for name, p in NUMBERS.items()},
)


def _codes(name: str, choices: str) -> list[int]:
    return [choice_code(name, choice) for choice in choices.split()]


END_TURN, END_ROUND, END_ACTION, START_ACTION = _codes(
    "rollout_termination", "end_turn end_round end_action start_action"
)
IN_PICKS, IN_TURNS, IN_ROUNDS = _codes("rollout_unit", "pick turn round")
(TOURNAMENT,) = _codes("parent_selection", "tournament")
UNIFORM, ONE_POINT, TWO_POINT = _codes("crossover", "uniform one_point two_point")


class Routine(Struct):
    code = pointer(np.uint8)
    data = pointer(np.float64)
    draws = field(np.int32)  # random numbers
    children_fail = field(np.int32)  # a child's score may have a fault


class Player(Struct):
    settings: Any = field(_Settings)
    plan = field(Plan)
    routines = field(Routine, len(Purpose))
    contexts = pointer(Context)
    situations = pointer(Situation)
    policies = pointer(LearnedPolicy)
    own_noise = field(np.int8, LEVELS)
    rival_noise = field(np.int8, LEVELS)
