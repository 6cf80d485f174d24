"""An agent's heuristic files as machine code for this engine."""

import functools
import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from numba.core.registry import cpu_target
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.agents.budgets import allowance
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.engine.game.state import Game
from sushisweep.engine.scene import Quad, Scene
from sushisweep.engine.search.tree import Extras, Page
from sushisweep.engine.simd.layout import CACHE_LINE, LANES, address, dtype_of
from sushisweep.heuristics.checking import with_loops_pinned
from sushisweep.heuristics.machine import facts
from sushisweep.heuristics.machine.linking import Compiled, Target
from sushisweep.heuristics.machine.phases import Memory, Row
from sushisweep.heuristics.machine.routines import Recipe, Routine, Tree
from sushisweep.heuristics.purposes import Purpose

_STRUCTS = {
    "game": Game,
    "scene": Scene,
    "quad": Quad,
    "page": Page,
    "extras": Extras,
}
_OFF_AT_ZERO = ("rave_k", "bias_weight")
_KINDS = {
    "int8": "i8",
    "int16": "i16",
    "uint16": "i16",
    "uint8": "i8",
    "int32": "i32",
    "uint32": "i32",
    "int64": "i64",
    "float32": "float",
    "float64": "double",
}
_KEYWORD_BYTES = 8
_FEW_VISITS = 1000
_MOST_KEPT = 256
_lock = threading.Lock()


def recipe_of(agent: Agent, purpose: Purpose, table: facts.Table) -> Recipe:
    file, values = agent.file_for(purpose), agent.built_in
    recipe = Recipe(purpose, file, agent.evaluation, table)
    if purpose in (Purpose.SELECT, Purpose.WIDEN, Purpose.FINAL):
        recipe = replace(recipe, tree=_tree_of(values))
    if file is agent.file:
        return recipe
    # A shipped file's keywords are parameters, with limits. Only the parts of a formula that are
    # switched on are compiled.
    bounds, pinned = {}, {}
    for name in file.keywords:
        place, parameter = ("keywords", name), PARAMETERS[name]
        if purpose == Purpose.SELECT and (
            not parameter.is_number or (name in _OFF_AT_ZERO and not values[name])
        ):
            pinned[place] = values[name]
        elif parameter.is_number:
            bounds[place] = math.ulp(0) if name in _OFF_AT_ZERO else parameter.low, parameter.high
    return replace(recipe, pinned=tuple(pinned.items()), bounds=tuple(bounds.items()))


def _tree_of(agent: Mapping[str, Any]) -> Tree:
    is_tags = agent["search"] == "tag_mcts"
    varies = is_tags and (agent["information_set"] or agent["opponent_tree"] != "one_tree")
    tree = Tree(agent["expansion"] == "select", varies, not is_tags or agent["paranoid"])
    is_small = allowance(agent).most_iterations <= _FEW_VISITS  # a formula of visits can be a table
    return tree._replace(most_visits=_FEW_VISITS + 2) if is_small else tree


def keywords_of(agent: Agent, recipe: Recipe) -> dict[facts.Place, Any]:
    own = agent.keywords if recipe.file is agent.file else agent.built_in
    values: dict[facts.Place, Any] = {("keywords", key): own[key] for key in recipe.file.keywords}
    return values | {("base", key): agent.built_in[key] for key in recipe.base.keywords}


def host() -> Target:
    """The processor that Numba compiles for."""
    return Target(llvm.get_process_triple(), *cpu_target.target_context.codegen().magic_tuple()[1:])


def _row(keywords: list[facts.Place], place: facts.Place) -> Row:
    if place in keywords:
        return Row("data", keywords.index(place) * _KEYWORD_BYTES, "double")
    dtype = dtype_of(_STRUCTS[str(place[0])])
    offset, stride, count = 0, dtype.itemsize, 0
    for step in place[1:]:
        if isinstance(step, str):
            assert dtype.fields
            member = dtype.fields[step]
            dtype, offset = member[0], offset + member[1]
            continue
        length, dtype = dtype.shape[0], np.dtype((dtype.base, dtype.shape[1:]))
        if step == facts.ANY:
            stride, count = dtype.itemsize, length
        offset += max(step, 0) * dtype.itemsize
    return Row(
        str(place[0]), offset, _KINDS[dtype.base.name], stride, count or math.prod(dtype.shape)
    )


def compiled(routine: Routine, target: Target) -> Compiled:
    keywords = [place for place in routine.inputs if place[0] in ("keywords", "base")]
    reserved = -(-len(keywords) * _KEYWORD_BYTES // CACHE_LINE) * CACHE_LINE
    return Compiled(
        routine.outputs, target, Memory(LANES, functools.partial(_row, keywords), reserved)
    )


@dataclass(frozen=True)
class Linked:
    pinned: tuple[tuple[facts.Place, float], ...]
    routine: Routine  # without its graph
    code: Compiled
    address: int
    children_fail: bool

    def data(self, agent: Agent, recipe: Recipe) -> NDArray[np.float64]:
        """The agent's keywords, and room to work in, for one thread."""
        values, texts = keywords_of(agent, recipe), self.routine.texts
        given = [values[place] for place in self.routine.inputs if place in values]
        raw = np.zeros((self.code.data_size + 2 * CACHE_LINE) // _KEYWORD_BYTES)
        data = raw[-address(raw) % CACHE_LINE // _KEYWORD_BYTES :]
        places = {text: place for place, text in enumerate(texts)}
        data[: len(given)] = [places.get(v, len(texts)) if isinstance(v, str) else v for v in given]
        return data


@functools.lru_cache(maxsize=_MOST_KEPT)
def _versions(_: Recipe) -> list[Linked]:
    """There are several only where keywords set the length of a loop."""
    return []


def linked(agent: Agent, recipe: Recipe) -> Linked:
    """Keywords are data, so all the candidates of a study share it."""
    values = keywords_of(agent, recipe)
    with _lock:
        for known in _versions(recipe):
            if all(values[place] == value for place, value in known.pinned):
                return known
        pinned, routine = with_loops_pinned(recipe, values)
        code, fails = compiled(routine, host()), not dict(routine.outputs)["child", "failed"].is_(0)
        _versions(recipe).append(
            Linked(pinned.pinned, routine._replace(outputs=[]), code, code.link(), fails)
        )
        return _versions(recipe)[-1]
