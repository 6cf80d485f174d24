"""An agent's heuristic files as machine code for this engine, and what they do in one game."""

import functools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from numba.core.registry import cpu_target
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.cards import CARD_NAMES, ROUNDS
from sushisweep.engine.game.state import Game, Table
from sushisweep.engine.scene import Fault, Scene
from sushisweep.engine.simd.layout import CACHE_LINE, LANES, address, dtype_of
from sushisweep.errors import Fault as FileFault
from sushisweep.heuristics.checking import with_loops_pinned
from sushisweep.heuristics.machine import facts
from sushisweep.heuristics.machine.assembly import Row
from sushisweep.heuristics.machine.linking import Compiled, Target
from sushisweep.heuristics.machine.routines import Mistake, Recipe, Routine, unrolled
from sushisweep.heuristics.purposes import Purpose

_STRUCTS = {"game": Game, "scene": Scene}
_KINDS = {"int8": "i8", "int16": "i16", "int32": "i32", "float32": "float", "float64": "double"}
_KEYWORD_BYTES = 8
_MOST_KEPT = 256
_lock = threading.Lock()


def recipe_of(agent: Agent, purpose: Purpose, table: facts.Table) -> Recipe:
    return Recipe(purpose, agent.file_for(purpose), agent.evaluation, table)


def _keywords_of(agent: Agent, recipe: Recipe) -> dict[facts.Place, Any]:
    own = agent.keywords if recipe.file is agent.file else agent.built_in
    values = {("keywords", name): own[name] for name in recipe.file.keywords}
    return {**values, **{("base", name): agent.built_in[name] for name in recipe.base.keywords}}


def host() -> Target:
    """The processor that Numba compiles for."""
    return Target(llvm.get_process_triple(), *cpu_target.target_context.codegen().magic_tuple()[1:])


def _row(keywords: list[facts.Place], place: facts.Place) -> Row:
    if place in keywords:
        return Row("data", keywords.index(place) * _KEYWORD_BYTES, "double")
    offset, dtype = 0, dtype_of(_STRUCTS[str(place[0])])
    for step in place[1:]:
        if isinstance(step, str):
            assert dtype.fields
            dtype, offset = dtype.fields[step][0], offset + dtype.fields[step][1]
        else:
            dtype = np.dtype((dtype.base, dtype.shape[1:]))
            offset += step * dtype.itemsize
    return Row(str(place[0]), offset, _KINDS[dtype.base.name])


def compiled(routine: Routine, target: Target) -> Compiled:
    keywords = [place for place in routine.inputs if place[0] not in _STRUCTS]
    reserved = -(-len(keywords) * _KEYWORD_BYTES // CACHE_LINE) * CACHE_LINE
    return Compiled(routine.outputs, target, LANES, functools.partial(_row, keywords), reserved)


@dataclass(frozen=True)
class Linked:
    pinned: tuple[tuple[facts.Place, float], ...]
    routine: Routine  # without its graph
    code: Compiled
    address: int

    def data(self, agent: Agent, recipe: Recipe) -> NDArray[np.float64]:
        """The agent's keywords, and room to work in, for one thread."""
        values, texts = _keywords_of(agent, recipe), self.routine.texts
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
    values = _keywords_of(agent, recipe)
    with _lock:
        for known in _versions(recipe):
            if all(values[place] == value for place, value in known.pinned):
                return known
        pinned, routine = with_loops_pinned(recipe, values)
        code = compiled(routine, host())
        _versions(recipe).append(
            Linked(pinned.pinned, routine._replace(outputs=[]), code, code.link())
        )
        return _versions(recipe)[-1]


def work_through(
    agent: Agent, recipe: Recipe, game: Game, scene: Scene, lane: int,
    printer: Callable[[str], object] | None = None,
) -> None:  # fmt: skip
    """Follow the file in one lane, which prints what it prints, and raises its fault."""
    keywords = _keywords_of(agent, recipe)

    def read(place: facts.Place) -> Any:
        found: Any = {"game": game, "scene": scene}.get(str(place[0]))
        for step in place[1:] if found else ():
            found = getattr(found, step) if isinstance(step, str) else found[step]
        return keywords[place] if place in keywords else float(found[lane] if found.ndim else found)

    unrolled(recipe, read, printer)


def fault_of(agent: Agent, fault: Fault, table: facts.Table) -> FileFault:
    purpose, lane, scene = Purpose(fault.purpose), int(fault.lane), fault.scene
    recipe = recipe_of(agent, purpose, table)
    try:
        work_through(agent, recipe, fault.game, scene, lane)
        cause = f"{recipe.file.name}: a number is beyond what can be worked out exactly"
    except Mistake as mistake:
        cause = f"{mistake}, in `{mistake.file.source.splitlines()[mistake.line - 1].strip()}`"
    me = scene.mover if purpose == Purpose.FAVOURITES else scene.me[lane]
    keywords = f", with {json.dumps(agent.keywords)}" if agent.keywords else ""
    when, seats = _position(fault.game, lane, table.players, int(me))
    return FileFault(
        f"{cause}\nThe agent is {agent.name}. The position, {when}{keywords}:\n{seats}"
    )


def _position(game: Game, lane: int, players: int, me: int) -> tuple[str, str]:
    turn, reached, seats = int(game.lane_turn[lane]), int(game.lane_round[lane]) + 1, []
    for index in range(players):
        seat, hand = game.seats[index], game.hands[(index + turn) % players, :, lane].tolist()
        table = {name: int(getattr(seat.table, name)[lane]) for name in Table.fields()}
        held = {name: copies for name, copies in zip(CARD_NAMES, hand, strict=True) if copies}
        seats.append(
            f"  seat {index}{' (me)' * (index == me)}: {seat.banked[lane]} points from earlier "
            f"rounds\n    table {json.dumps(table)}\n    hand {json.dumps(held)}"
        )
    when = "at the game's end" if reached > ROUNDS else f"in round {reached}, after {turn} turns"
    return when, "\n".join(seats)
