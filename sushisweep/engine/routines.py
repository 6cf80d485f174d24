"""Compiling an agent's heuristic files for this engine, and keeping the machine code.

The compiler knows the engine's memory only by the names of fields. This module gives it their
offsets and types, and the processor to compile for.
"""

import functools
import math
import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from numba.core.registry import cpu_target
from numpy.typing import NDArray

from sushisweep.agents.allowance import most_iterations
from sushisweep.agents.description import Description
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.variants import Choices, ExpansionOrder, Rewards
from sushisweep.engine.call_frame import CallFrame, Quad
from sushisweep.engine.game.state import Game
from sushisweep.engine.search.tree import Counts, Extras, Page
from sushisweep.engine.simd.layout import CACHE_LINE, LANES, address, dtype_of
from sushisweep.heuristics.machine.linking import Compiled, Target
from sushisweep.heuristics.machine.memory import Location, Memory
from sushisweep.heuristics.purposes import AT_NODES, Purpose
from sushisweep.heuristics.symbolic.inputs import ANY, GameSetup, Place
from sushisweep.heuristics.symbolic.routines import Routine, RoutineSpec, build_with_loops_pinned
from sushisweep.heuristics.symbolic.tree_facts import TreeTraits

_STRUCTS = {
    "game": Game,
    "frame": CallFrame,
    "quad": Quad,
    "page": Page,
    "extras": Extras,
    "counts": Counts,
}
_LLVM_TYPES = {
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
_VISIT_LIMITS = (1_000, 30_000)  # up to each, a formula of visits can be a table
_MOST_KEPT = 256
_lock = threading.Lock()


def spec_of(description: Description, purpose: Purpose, setup: GameSetup) -> RoutineSpec:
    heuristic = description.routines[purpose]
    spec = RoutineSpec(purpose, heuristic.file, description.evaluation.base.file, setup)
    if purpose in AT_NODES:
        spec = replace(spec, tree=_tree_of(description, setup.players))
    if not heuristic.is_shipped:
        return spec
    # A shipped file's keywords are parameters, so their limits are known. Of a selection formula,
    # only the parts that are switched on are compiled.
    bounds, pinned = {}, {}
    for name, value in heuristic.keywords:
        place, parameter = ("keywords", name), PARAMETERS[name]
        if purpose == Purpose.SELECT and not parameter.is_number:
            pinned[place] = value
        elif parameter.is_number:
            bounds[place] = parameter.low, parameter.high
    return replace(spec, pinned=tuple(pinned.items()), bounds=tuple(bounds.items()))


def _tree_of(description: Description, players: int) -> TreeTraits:
    expansion = description.expansion
    tree = TreeTraits(
        has_untried=expansion.order == ExpansionOrder.SELECT,
        pairs_vary=expansion.choices_vary and expansion.choices == Choices.POSITIONS,
        kinds_vary=expansion.choices_vary and expansion.choices == Choices.KINDS,
        is_paranoid=description.backup.rewards != Rewards.THEIR_OWN,
    )
    for limit in _VISIT_LIMITS:
        if most_iterations(description, players) <= limit:
            return replace(tree, most_visits=limit + 2)
    return tree


def keywords_of(description: Description, purpose: Purpose) -> dict[Place, Any]:
    """Of the routine's own file, and of the evaluation that gives its `base_value`."""
    files = {"keywords": description.routines[purpose], "base": description.evaluation.base}
    return {
        (side, name): value
        for side, heuristic in files.items()
        for name, value in heuristic.keywords
    }


def host() -> Target:
    """The processor that Numba compiles for."""
    return Target(llvm.get_process_triple(), *cpu_target.target_context.codegen().magic_tuple()[1:])


def _location_of(keywords: list[Place], place: Place) -> Location:
    """Where that input or output lies, relative to the start of its struct."""
    if place in keywords:
        return Location("data", keywords.index(place) * _KEYWORD_BYTES, "double")
    dtype = dtype_of(_STRUCTS[str(place[0])])
    offset, stride, count = 0, dtype.itemsize, 0
    for step in place[1:]:
        if isinstance(step, str):
            assert dtype.fields
            member = dtype.fields[step]
            dtype, offset = member[0], offset + member[1]
            continue
        length, dtype = dtype.shape[0], np.dtype((dtype.base, dtype.shape[1:]))
        if step == ANY:
            stride, count = dtype.itemsize, length
        offset += max(step, 0) * dtype.itemsize
    return Location(
        str(place[0]), offset, _LLVM_TYPES[dtype.base.name], stride, count or math.prod(dtype.shape)
    )


def compiled(routine: Routine, target: Target) -> Compiled:
    keywords = [place for place in routine.inputs if place[0] in ("keywords", "base")]
    reserved = math.ceil(len(keywords) * _KEYWORD_BYTES / CACHE_LINE) * CACHE_LINE
    return Compiled(
        routine.outputs, target, Memory(LANES, functools.partial(_location_of, keywords), reserved)
    )


@dataclass(frozen=True)
class Linked:
    """A routine as machine code that kernels can call, at `address`."""

    pinned: tuple[tuple[Place, float], ...]  # the keywords whose values are compiled in
    routine: Routine  # without its graph
    code: Compiled
    address: int

    def data(self, description: Description, purpose: Purpose) -> NDArray[np.float64]:
        """The agent's keywords, and room for tables and to work in, for one thread."""
        values, texts = keywords_of(description, purpose), self.routine.texts
        given = [values[place] for place in self.routine.inputs if place in values]
        raw = np.zeros((self.code.data_size + 2 * CACHE_LINE) // _KEYWORD_BYTES)
        data = raw[-address(raw) % CACHE_LINE // _KEYWORD_BYTES :]
        places = {text: place for place, text in enumerate(texts)}
        data[: len(given)] = [places.get(v, len(texts)) if isinstance(v, str) else v for v in given]
        return data


@functools.lru_cache(maxsize=_MOST_KEPT)
def _versions(_: RoutineSpec) -> list[Linked]:
    """The routine's compiled versions. There are several if a keyword sets the length of a loop."""
    return []


def linked(description: Description, purpose: Purpose, setup: GameSetup) -> Linked:
    """Compile the routine, unless that is done. Keywords are data, so a study compiles it once."""
    spec = spec_of(description, purpose, setup)
    values = keywords_of(description, purpose)
    with _lock:
        for known in _versions(spec):
            if all(values[place] == value for place, value in known.pinned):
                return known
        pinned, routine = build_with_loops_pinned(spec, values)
        code = compiled(routine, host())
        version = Linked(pinned.pinned, routine._replace(outputs=[]), code, code.link())
        _versions(spec).append(version)
        return version
