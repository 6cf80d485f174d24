"""Writing games to disk: the CSV file of `--games-out`, and the JSON lines of `--record`."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from sushisweep.arena.played import Played
from sushisweep.cards import POINT_SOURCES
from sushisweep.errors import InputError
from sushisweep.io.text import PathLike, defused
from sushisweep.io.writing import new_file

_COLUMNS = [
    *("game", "players", "seat", "agent", "score", "won", "drawn", "rank", "margin"),
    *(f"{source}_points" for source in POINT_SOURCES),
]


class GameLog:
    """Numbers games from 0 as they are written. It is false if it has no file to write to."""

    def __init__(self, rules: str, csv_file: TextIO | None, record_file: TextIO | None) -> None:
        self._rules = rules
        self._csv = csv.writer(csv_file, lineterminator="\n") if csv_file else None
        self._record_file = record_file
        self._games_written = 0
        if self._csv:
            self._csv.writerow(_COLUMNS)

    def __bool__(self) -> bool:
        return bool(self._csv or self._record_file)

    def write(
        self,
        played: Played,
        names: Sequence[Sequence[str]],
        measured_seats: Sequence[int] | None = None,
    ) -> None:
        """`names` has the agents' names by game and seat.

        With `measured_seats`, only that seat of each game gets a row in the CSV file.
        """
        if self._csv:
            self._csv.writerows(self._rows(played, names, measured_seats))
        if self._record_file:
            for record in self._records(played, names, measured_seats):
                self._record_file.write(json.dumps(record, separators=(",", ":")) + "\n")
        self._games_written += len(names)

    def _rows(
        self, played: Played, names: Sequence[Sequence[str]], measured_seats: Sequence[int] | None
    ) -> Iterator[list[object]]:
        arrays = (played.scores, played.ahead, played.level, played.points.sum(axis=2))
        results = zip(*(array.tolist() for array in arrays), strict=True)
        for game, (scores, ahead, level, points) in enumerate(results):
            seats = range(len(scores)) if measured_seats is None else [measured_seats[game]]
            for seat in seats:
                is_first = ahead[seat] == 0
                is_tied = level[seat] > 0
                mean_rank = 1 + ahead[seat] + level[seat] / 2
                best_other = max(scores[:seat] + scores[seat + 1 :])
                yield [
                    self._games_written + game,
                    len(scores),
                    seat,
                    defused(names[game][seat]),
                    scores[seat],
                    int(is_first and not is_tied),
                    int(is_first and is_tied),
                    f"{mean_rank:g}",
                    scores[seat] - best_other,
                    *points[seat],
                ]

    def _records(
        self, played: Played, names: Sequence[Sequence[str]], measured_seats: Sequence[int] | None
    ) -> Iterator[dict[str, Any]]:
        for game, seat_names in enumerate(names):
            labels = {
                "game": self._games_written + game,
                "rules": self._rules,
                "names": list(seat_names),
            }
            if measured_seats is not None:
                labels["seat"] = measured_seats[game]
            yield labels | played.record(game)


@contextmanager
def game_log(rules: str, games_out: PathLike | None, record: PathLike | None) -> Iterator[GameLog]:
    """Open a log. Both files must be new, and they get their names only once they are complete."""
    if games_out and record and Path(games_out).resolve() == Path(record).resolve():
        raise InputError(f"--games-out and --record both name {record}; name two different files")
    with ExitStack() as stack:
        csv_file = stack.enter_context(new_file(games_out)) if games_out else None
        record_file = stack.enter_context(new_file(record)) if record else None
        yield GameLog(rules, csv_file, record_file)
