"""The page that steps through recorded games. All its points come from the engine."""

import heapq
import itertools
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sushisweep.cards import CARD_NAMES, POINT_SOURCES
from sushisweep.errors import InputError, located
from sushisweep.games.records import RecordedGame, read_game
from sushisweep.games.replay import replay_read
from sushisweep.io import limits
from sushisweep.io.json_stream import json_records
from sushisweep.io.writing import write_sealed
from sushisweep.report.templates import rendered

log = logging.getLogger("sushisweep")


class _Listed(NamedTuple):
    margin: int  # of the seat in view, over the best other
    place: int  # in the file
    line: int
    seat: int
    game: RecordedGame


def write_viewer(source: Path, page: Path, agent: str | None, rules: str | None) -> None:
    records = json_records(source)
    read = itertools.islice(records, limits.GAMES_READ)
    listed = list(_listed(source, read, agent, rules))
    is_cut = next(records, None) is not None
    if not listed:
        raise InputError(f"{source} holds no game; write one with `match --record`")
    worst = heapq.nsmallest(limits.GAMES_SHOWN, listed)
    note = f"{len(listed):,} games, the worst losses first."
    if is_cut or len(worst) < len(listed):
        among = f"in the first {limits.GAMES_READ:,} of the file" if is_cut else "in the file"
        note = f"The {len(worst):,} worst results of {len(listed):,} {among}; a page holds no more."
        log.warning("%s", note)
    games = [_steps(source, one, rules) for one in worst]
    data = {"cards": CARD_NAMES, "sources": POINT_SOURCES, "games": games}
    text = rendered("viewer.html", title=source.name, note=note, data=data)
    write_sealed(page, text.encode(errors="replace"))


def _listed(
    source: Path, records: Iterator[tuple[int, Any]], agent: str | None, rules: str | None
) -> Iterator[_Listed]:
    """The seat in view is `agent`'s, else the measured agent's, else the one that came last."""
    names: set[str] = set()
    for place, (line, record) in enumerate(records):
        with located(f"{source}: line {line}"):
            game = read_game(record)
            scores = game.rounds[-1].scores or replay_read(game, rules).scores[-1]
        seats = list(range(game.players)) if game.seat is None else [game.seat]
        names.update(game.names or ())
        if agent is not None:
            seats = [seat for seat, name in enumerate(game.names or ()) if name == agent]
        if seats:
            seat = (min if agent is None else max)(seats, key=scores.__getitem__)
            margin = scores[seat] - max(scores[:seat] + scores[seat + 1 :])
            yield _Listed(margin, place, line, seat, game)
    if agent is not None and agent not in names:
        listed = ", ".join(sorted(names)[: limits.ENTRANTS]) or "none"
        raise InputError(f"{source} has no agent called {agent!r}; its names are: {listed}")


def _steps(source: Path, listed: _Listed, rules: str | None) -> dict[str, Any]:
    game, points, place = listed.game, [], f"{source}: line {listed.line}"
    with located(place):
        replay = replay_read(game, rules, lambda referee: points.append(referee.points_if_ended()))
    if replay.disagreement:
        raise InputError(f"{place}: {replay.disagreement}; name its rules with --rules")
    return {
        "number": listed.place if game.number is None else game.number,
        "seat": listed.seat,
        "margin": listed.margin,
        "names": game.names or [f"seat {seat}" for seat in range(game.players)],
        "rounds": [
            {"hands": one.hands, "turns": one.turns, "advice": one.advice} for one in game.rounds
        ],
        "explained": game.seat,
        "points": points,
        "scores": replay.scores,
        "winners": replay.winners,
    }
