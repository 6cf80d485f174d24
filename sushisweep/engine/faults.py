"""Following a heuristic file through one lane, to print what it prints and to word its fault."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.cards import CARD_NAMES, ROUNDS
from sushisweep.engine.game.state import Game, Table
from sushisweep.engine.routines import keywords_of, spec_of
from sushisweep.engine.scene import Fault, Scene
from sushisweep.engine.search.tree import CHOICES, EMPTY, LINK_RANGE, SLOTS
from sushisweep.errors import Fault as FileFault
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic.inputs import GameSetup, Place
from sushisweep.heuristics.symbolic.routines import RoutineSpec, SourceError, build_routine


def work_through(
    agent: Agent, spec: RoutineSpec, game: Game, scene: Scene, lane: int,
    printer: Callable[[str], object] | None = None, child: Mapping[Place, Any] | None = None,
) -> None:  # fmt: skip
    known = {**keywords_of(agent.description, spec.purpose), **(child or {})}

    def read(place: Place) -> Any:
        if place in known:
            return known[place]
        found: Any = {"game": game, "scene": scene}[str(place[0])]
        for step in place[1:]:
            found = getattr(found, step) if isinstance(step, str) else found[step]
        return float(found[lane] if found.ndim else found)

    build_routine(spec, read, printer)


def _children(fault: Fault) -> Iterator[dict[Place, Any]]:
    scene, lane = fault.scene, fault.lane
    mover = scene.me[lane] // 2
    for child in range(min(fault.pages[0].children, CHOICES)):
        page, extras, slot = (
            fault.pages[child // SLOTS],
            fault.extras[child // SLOTS],
            child % SLOTS,
        )
        choice, card = int(page.link[slot]) % LINK_RANGE, int(extras.card[slot])
        is_offered = page.total[slot] > EMPTY and fault.scene.node.offered[fault.lane] >> choice & 1
        yield {
            ("child", "choice"): choice,
            ("child", "is_pair"): int(scene.node.pairs[lane] >> choice & 1),
            ("child", "is_offered"): int(is_offered),
            ("page", "visits"): float(page.visits[slot]),
            ("page", "total"): float(page.total[slot]),
            **{("amaf",
            name): float(getattr(scene, name)[mover, card, lane]) for name in ("amaf_visits",
            "amaf_value")},
            **{("extras", name): float(getattr(extras, name)[slot]) for name in extras.fields()},
        }  # fmt: skip


def fault_of(agent: Agent, fault: Fault, table: GameSetup) -> FileFault:
    purpose, lane, scene = Purpose(fault.purpose), int(fault.lane), fault.scene
    spec, child = spec_of(agent.description, purpose, table), dict[Place, Any]()
    try:
        for child in _children(fault) if purpose in (Purpose.SELECT, Purpose.FINAL) else [{}]:
            work_through(agent, spec, fault.game, scene, lane, child=child)
        cause = f"{spec.file.name}: a number is beyond what can be worked out exactly"
    except SourceError as mistake:
        cause = f"{mistake}, in `{mistake.file.source.splitlines()[mistake.line - 1].strip()}`"
    keywords = f", with {json.dumps(agent.keywords)}" if agent.keywords else ""
    if purpose in (Purpose.SELECT, Purpose.WIDEN, Purpose.FINAL):
        own = f", and the child {child['page', 'visits']:g}" if child else ""
        depth, visits = scene.node.depth[lane], scene.node.visits[lane]
        where = f"The node, at depth {depth}, has {visits} visits{own}{keywords}."
    else:
        when, seats = _position(fault.game, lane, table.players, int(scene.me[lane]))
        where = f"The position, {when}{keywords}:\n{seats}"
    return FileFault(f"{cause}\nThe agent is {agent.name}. {where}")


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
