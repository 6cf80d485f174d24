"""An agent as kernels see it. It is all data, so no trial of a study recompiles anything."""

import dataclasses
import typing
from typing import Any, TypeVar

import numpy as np

from sushisweep.agents.description import (
    Backup,
    Expansion,
    FinalChoice,
    Heuristic,
    Mast,
    Rhea,
    Rollout,
    Selection,
)
from sushisweep.agents.variants import Algorithm
from sushisweep.engine.plan import Plan
from sushisweep.engine.search.options.graph_tables import Context, Situation
from sushisweep.engine.search.policies.tables import LEVELS, LearnedPolicy
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import Struct, field, pointer
from sushisweep.heuristics.purposes import Purpose

Phase = TypeVar("Phase")


def _struct_for(phase: type[Phase]) -> Phase:
    """A struct with a field for each number, switch and variant of one part of a description.

    A heuristic becomes a flag, which says whether the phase has one.
    """
    fields: dict[str, Any] = {}
    for member in dataclasses.fields(phase):  # type: ignore[arg-type]
        if member.type is float:
            fields[member.name] = np.float32
        elif member.type == Heuristic | None or typing.get_origin(member.type) is None:
            fields[member.name] = np.int32
    return typing.cast(Phase, type(f"{phase.__name__}Settings", (Struct,), fields))


def copy_phase(struct: Any, phase: object) -> None:
    for name in struct.fields():
        value = getattr(phase, name)
        is_heuristic = value is None or isinstance(value, Heuristic)
        setattr(struct, name, value is not None if is_heuristic else value)


class Routine(Struct):
    """A compiled function of a heuristic file."""

    code = pointer(np.uint8)
    data = pointer(np.float64)  # its keywords, and room to work in
    draws = field(np.int32)  # whether it uses random numbers
    statistics = field(np.int32)  # that it reads, as in `Plan`
    lists_children = field(np.int32)  # whether it needs all of a node's children in the child list
    gives_logits = field(np.int32)  # in place of a rollout's weights
    lasts_for_playout = field(np.int32)  # whether one call for each seat is enough
    is_uniform = field(np.int32)  # whether one lane's results hold for all


class Player(Struct):
    # As in agents/description.py.
    algorithm = field(np.int32)
    determinise = field(np.int32)
    selection = _struct_for(Selection)
    expansion = _struct_for(Expansion)
    rollout = _struct_for(Rollout)
    mast = _struct_for(Mast)
    backup = _struct_for(Backup)
    final_choice = _struct_for(FinalChoice)
    rhea = _struct_for(Rhea)
    # What follows from that.
    plan = field(Plan)
    routines = field(Routine, len(Purpose))
    amaf_shares = pointer(np.float32)  # by a node's visits, for RAVE
    contexts = pointer(Context)
    situations = pointer(Situation)
    policies = pointer(LearnedPolicy)
    own_noise = field(np.int8, LEVELS)
    rival_noise = field(np.int8, LEVELS)


@inline
def grows_tree(player: Player) -> bool:
    return player.algorithm == Algorithm.MCTS or player.algorithm == Algorithm.TAG_MCTS
