"""Finding the line and the cause when a routine has failed in a lane.

Machine code only flags the lane. Here the file is executed again by the symbolic executor, on that
lane's real numbers in place of symbols, which raises the error with its line.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.cards import CARD_NAMES, ROUNDS
from sushisweep.engine.call_frame import CallFrame
from sushisweep.engine.calls import Fault
from sushisweep.engine.game.state import Game, Table
from sushisweep.engine.routines import keywords_of, spec_of
from sushisweep.engine.search.tree import CHOICES, EMPTY, LINK_RANGE, SLOTS
from sushisweep.errors import Fault as FileFault
from sushisweep.heuristics.purposes import AT_NODES, Purpose
from sushisweep.heuristics.symbolic.inputs import GameSetup, Place
from sushisweep.heuristics.symbolic.routines import RoutineSpec, SourceError, build_routine
from sushisweep.io import limits


def execute_in_lane(
    agent: Agent,
    spec: RoutineSpec,
    game: Game,
    frame: CallFrame,
    lane: int,
    printer: Callable[[str], object] | None = None,
    child: Mapping[Place, Any] | None = None,
) -> None:
    """Execute the routine on one lane's numbers. What the file prints goes to `printer`."""
    known = {**keywords_of(agent.description, spec.purpose), **(child or {})}

    def read(place: Place) -> Any:
        if place in known:
            return known[place]
        found: Any = {"game": game, "frame": frame}[str(place[0])]
        for step in place[1:]:
            found = getattr(found, step) if isinstance(step, str) else found[step]
        return float(found[lane] if found.ndim else found)

    build_routine(spec, read, printer)


def _children(fault: Fault) -> Iterator[dict[Place, Any]]:
    """The inputs of each child of the node at which the routine failed."""
    frame, lane = fault.frame, fault.lane
    mover = frame.me[lane] // 2
    for child in range(min(fault.pages[0].children, CHOICES)):
        page_number, slot = divmod(child, SLOTS)
        page, extras = fault.pages[page_number], fault.extras[page_number]
        choice, card = int(page.link[slot]) % LINK_RANGE, int(page.card[slot])
        is_offered = page.total[slot] > EMPTY and frame.node.offered[lane] >> choice & 1
        inputs: dict[Place, Any] = {
            ("child", "choice"): choice,
            ("child", "is_pair"): int(frame.node.pairs[lane] >> choice & 1),
            ("child", "is_offered"): int(is_offered),
            ("counts", "legal_visits"): int(fault.counts[page_number].legal_visits[slot]),
            ("page", "visits"): float(page.visits[slot]),
            ("page", "total"): float(page.total[slot]),
            ("amaf", "amaf_visits"): float(frame.amaf_visits[mover, card, lane]),
            ("amaf", "amaf_value"): float(frame.amaf_value[mover, card, lane]),
        }
        for name in extras.fields():
            inputs["extras", name] = float(getattr(extras, name)[slot])
        for number in range(limits.HEURISTIC_FIELDS):
            inputs["own_fields", number] = float(fault.own_fields[number, choice])
        yield inputs


def _calls(fault: Fault) -> Iterable[dict[Place, Any]]:
    """For each call of the file's function in that lane, the inputs that say for which child."""
    if fault.purpose in (Purpose.SELECT, Purpose.FINAL):
        return _children(fault)
    if fault.purpose == Purpose.ALLOW:
        places = range(fault.frame.children.count[fault.lane])
        return [{("child", "place"): place} for place in places]
    return [{}]


def fault_of(agent: Agent, fault: Fault, setup: GameSetup) -> FileFault:
    """The error for the user: the line, the cause, and the node or position where it happened."""
    purpose, lane, frame = Purpose(fault.purpose), int(fault.lane), fault.frame
    spec = spec_of(agent.description, purpose, setup)
    child: dict[Place, Any] = {}
    try:
        for child in _calls(fault):
            execute_in_lane(agent, spec, fault.game, frame, lane, child=child)
        cause = f"{spec.file.name}: a number is beyond what can be worked out exactly"
    except SourceError as mistake:
        cause = f"{mistake}, in `{mistake.file.source.splitlines()[mistake.line - 1].strip()}`"
    keywords = f", with {json.dumps(agent.keywords)}" if agent.keywords else ""
    if purpose in AT_NODES:
        child_visits = ""
        if ("page", "visits") in child:
            child_visits = f", and the child {child['page', 'visits']:g}"
        depth, visits = frame.visit.depth[lane], frame.node.visits[lane]
        where = f"The node, at depth {depth}, has {visits} visits{child_visits}{keywords}."
    else:
        seats = _seats(fault.game, lane, setup.players, int(frame.me[lane]))
        where = f"The position, {_moment(fault.game, lane)}{keywords}:\n{seats}"
    return FileFault(f"{cause}\nThe agent is {agent.name}. {where}")


def _moment(game: Game, lane: int) -> str:
    round_number = int(game.lane_round[lane]) + 1
    if round_number > ROUNDS:
        return "at the game's end"
    return f"in round {round_number}, after {game.lane_turn[lane]} turns"


def _seats(game: Game, lane: int, players: int, me: int) -> str:
    lines = []
    for index in range(players):
        seat = game.seats[index]
        hand = game.hands[(index + int(game.lane_turn[lane])) % players, :, lane].tolist()
        table = {name: int(getattr(seat.table, name)[lane]) for name in Table.fields()}
        held = {name: copies for name, copies in zip(CARD_NAMES, hand, strict=True) if copies}
        name = f"seat {index} (me)" if index == me else f"seat {index}"
        lines.append(f"  {name}: {seat.banked[lane]} points from earlier rounds")
        lines.append(f"    table {json.dumps(table)}")
        lines.append(f"    hand {json.dumps(held)}")
    return "\n".join(lines)
