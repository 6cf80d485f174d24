"""The page that steps through recorded games.

The engine computes all points, and this module words the results. `pages/viewer.js` only moves
the cards from turn to turn and draws them.
"""

import heapq
import itertools
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sushisweep.cards import CARD_NAMES, POINT_SOURCES, PUDDING
from sushisweep.errors import InputError, located
from sushisweep.games.records import RecordedGame, RecordedRound, read_game
from sushisweep.games.replay import Replay, replay_moves
from sushisweep.io import limits
from sushisweep.io.json_stream import json_records
from sushisweep.io.writing import write_sealed
from sushisweep.report.reasons import CRITERIA, reason_tables
from sushisweep.report.templates import rendered

log = logging.getLogger("sushisweep")


class _Entry(NamedTuple):
    """A game as one seat saw it. Entries sort with that seat's worst loss first."""

    margin: int  # the seat's score minus the best other score
    position: int  # of the game in the file
    line: int
    seat: int
    game: RecordedGame


def write_viewer(source: Path, page: Path, agent: str | None, rules: str | None) -> None:
    records = json_records(source)
    entries = list(_entries(source, itertools.islice(records, limits.GAMES_READ), agent, rules))
    has_more = next(records, None) is not None
    if not entries:
        raise InputError(f"{source} holds no game; write one with `match --record`")
    worst = heapq.nsmallest(limits.GAMES_SHOWN, entries)
    note = "One game." if len(entries) == 1 else f"{len(entries):,} games, the worst losses first."
    if has_more or len(worst) < len(entries):
        note = f"This page holds only the {len(worst):,} worst results of {len(entries):,} games."
        if has_more:
            note += f" Only the first {limits.GAMES_READ:,} games of the file were read."
        log.warning("%s", note)
    games = [_game_data(source, entry, rules) for entry in worst]
    _add_link_ids(games)
    text = rendered(
        "viewer.html",
        title=source.name,
        note=note,
        is_explained=any(entry.game.rounds[0].advice for entry in worst),
        data={"cards": CARD_NAMES, "sources": POINT_SOURCES, "criteria": CRITERIA, "games": games},
    )
    write_sealed(page, text.encode(errors="replace"))


def _entries(
    source: Path, records: Iterable[tuple[int, Any]], agent: str | None, rules: str | None
) -> Iterator[_Entry]:
    """The seat in view is `agent`'s best, or the measured agent's, or else the last-placed."""
    names: set[str] = set()
    for position, (line, record) in enumerate(records):
        with located(f"{source}: line {line}"):
            game = read_game(record)
            scores = game.rounds[-1].scores or replay_moves(game, rules).scores[-1]
        names.update(game.names or ())
        if agent is not None:
            seats = [seat for seat, name in enumerate(game.names or ()) if name == agent]
            if not seats:
                continue
            seat = max(seats, key=scores.__getitem__)
        elif game.seat is not None:
            seat = game.seat
        else:
            seat = scores.index(min(scores))
        margin = scores[seat] - max(scores[:seat] + scores[seat + 1 :])
        yield _Entry(margin, position, line, seat, game)
    if agent is not None and agent not in names:
        listed = ", ".join(sorted(names)[: limits.ENTRANTS]) or "none"
        raise InputError(f"{source} has no agent called {agent!r}; its names are: {listed}")


def _game_data(source: Path, entry: _Entry, rules: str | None) -> dict[str, Any]:
    game = entry.game
    points = []  # after each turn, by seat and source
    with located(f"{source}: line {entry.line}"):
        replay = replay_moves(game, rules, lambda referee: points.append(referee.points_if_ended()))
        if replay.disagreement:
            raise InputError(f"{replay.disagreement}; name its rules with --rules")
    number = entry.position if game.number is None else game.number
    names = game.names or [f"player {seat}" for seat in range(game.players)]
    scores = ", ".join(map(str, replay.scores[-1]))
    return {
        "number": number,
        "label": f"Game {number}: {names[entry.seat]} {_outcome(entry, replay)} ({scores})",
        "headline": f"Game {number}: {_result(game, names, replay)}",
        "names": names,
        "seat": entry.seat,
        "explained": game.seat,
        "rounds": [_round_data(recorded, game.seat) for recorded in game.rounds],
        "points": points,
        "scores": replay.scores,
        "winners": replay.winners,
    }


def _round_data(recorded: RecordedRound, explained_seat: int | None) -> dict[str, Any]:
    reasons = []
    if recorded.advice and explained_seat is not None:
        for advice, turn in zip(recorded.advice, recorded.turns, strict=True):
            reasons.append(reason_tables(advice, turn[explained_seat]))
    return {"hands": recorded.hands, "turns": recorded.turns, "reasons": reasons}


def _add_link_ids(games: list[dict[str, Any]]) -> None:
    """Files that were joined may number several games alike, and each needs its own link."""
    seen: Counter[int] = Counter()
    for game in games:
        number = game["number"]
        seen[number] += 1
        game["id"] = str(number) if seen[number] == 1 else f"{number}-{seen[number]}"


def _outcome(entry: _Entry, replay: Replay) -> str:
    """For the seat in view."""
    if entry.margin > 0:
        return f"won by {entry.margin}"
    if entry.margin < 0:
        return f"lost by {-entry.margin}"
    if entry.seat not in replay.winners:
        return "lost the tie-break"
    return "won the tie-break" if len(replay.winners) == 1 else "drew"


def _result(game: RecordedGame, names: list[str], replay: Replay) -> str:
    """Who won, and whether puddings had to break a tie."""
    scores = replay.scores[-1]
    top = max(scores)

    def named(seats: list[int]) -> str:
        return " and ".join(f"{names[seat]} (seat {seat})" for seat in seats)

    if len(replay.winners) > 1:
        return f"{named(replay.winners)} draw with {top} points and equally many puddings."
    [winner] = replay.winners
    tied = [seat for seat, score in enumerate(scores) if score == top and seat != winner]
    if not tied:
        return f"{named([winner])} wins with {top} points, {top - sorted(scores)[-2]} ahead."
    most_of_others = max(_puddings(game, seat) for seat in tied)
    return (
        f"{named([winner])} ties with {named(tied)} on {top} points, and wins the tie-break on "
        f"puddings, {_puddings(game, winner)} to {most_of_others}."
    )


def _puddings(game: RecordedGame, seat: int) -> int:
    return sum(turn[seat].count(PUDDING) for recorded in game.rounds for turn in recorded.turns)
