"""An agent as kernels see it. Values are data, so no trial recompiles anything."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from sushisweep.engine.graph_tables import Context, GraphTables, Situation, graph_tables
from sushisweep.engine.layout import Struct, address, field, pointer
from sushisweep.parameters import PARAMETERS, choice_code

_NUMBERS = {name: p for name, p in PARAMETERS.items() if not isinstance(p.default, tuple)}

Settings: TypeAlias = Any
_Settings = type(
    "Settings",
    (Struct,),
    {
        name: np.float32 if isinstance(p.default, float) else np.int32
        for name, p in _NUMBERS.items()
    },
)

NO_SEARCH = choice_code("search", "none")
UCB1_TUNED = choice_code("selection", "ucb1_tuned")
SELFISH = choice_code("opponent_model", "selfish")
HALVING = choice_code("root_policy", "halving")
GRAPH_OFF = choice_code("action_graph", "off")
UNTIL_LENGTH = choice_code("rollout_until", "length")
UNTIL_ROUND = choice_code("rollout_until", "round")
RANDOM_POLICY = choice_code("rollout_policy", "random")
GUIDED_POLICY = choice_code("rollout_policy", "guided")
END_OUTCOME = choice_code("end_value", "outcome")
DEFAULT, PAPER, SCORE, LEADER, WIN_ONLY, WIN_CHANCE = (
    choice_code("evaluation", name)
    for name in ("default", "paper", "score", "leader", "win_only", "win_chance")
)


class Player(Struct):
    settings = field(_Settings)
    contexts = pointer(Context)
    situations = pointer(Situation)


def write_player(record: Any, agent: Mapping[str, Any]) -> GraphTables:
    """Fill a Player. The caller keeps the result alive while kernels use the record."""
    settings = record["settings"]
    for name, parameter in _NUMBERS.items():
        settings[name] = choice_code(name, agent[name]) if parameter.choices else agent[name]
    tables = graph_tables(agent["action_graph"], agent["preferences"])
    record["contexts"] = address(tables.contexts)
    record["situations"] = address(tables.situations)
    return tables
