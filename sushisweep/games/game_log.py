"""Games on their way to disk: a CSV row for each result, and the games themselves."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from sushisweep.arena.played import Played
from sushisweep.cards import POINT_SOURCES
from sushisweep.errors import InputError
from sushisweep.io.text import PathLike, defused
from sushisweep.io.writing import new_file

_COLUMNS = ("game", "players", "seat", "agent", "score", "won", "drawn", "rank", "margin")


class GameLog:
    def __init__(self, rules: str, rows: TextIO | None, records: TextIO | None) -> None:
        self._rules, self._records, self._games = rules, records, 0
        self._rows = rows and csv.writer(rows, lineterminator="\n")
        if self._rows:
            self._rows.writerow([*_COLUMNS, *(f"{source}_points" for source in POINT_SOURCES)])

    def __bool__(self) -> bool:
        return bool(self._rows or self._records)

    def write(
        self, played: Played, names: Sequence[Sequence[str]], own: Sequence[int] | None = None
    ) -> None:
        """`names` is by game and seat. With `own`, only that seat of each game gets a row."""
        columns = played.scores, played.ahead, played.level, played.points.sum(axis=2)
        results = zip(*(column.tolist() for column in columns), strict=True)
        for game, (scores, ahead, level, points) in enumerate(results):
            players, number = len(scores), self._games + game
            for seat in range(players) if own is None else [own[game]]:
                if self._rows:
                    first, shared = ahead[seat] == 0, level[seat] > 0
                    self._rows.writerow([
                        number, players, seat, defused(names[game][seat]), scores[seat],
                        int(first and not shared), int(first and shared),
                        f"{1 + ahead[seat] + level[seat] / 2:g}",
                        scores[seat] - max(scores[:seat] + scores[seat + 1 :]), *points[seat],
                    ])  # fmt: skip
            if self._records:
                labels = {"game": number, "rules": self._rules, "names": list(names[game])}
                labels |= {} if own is None else {"seat": own[game]}
                line = json.dumps(labels | played.record(game), separators=(",", ":"))
                self._records.write(line + "\n")
        self._games += len(names)


@contextmanager
def game_log(rules: str, games_out: PathLike | None, record: PathLike | None) -> Iterator[GameLog]:
    """Both files must be new. They appear under their names once they are whole."""
    if games_out and record and Path(games_out).resolve() == Path(record).resolve():
        raise InputError(f"{record} cannot hold both the rows and the games; name two files")
    with ExitStack() as stack:
        files = (path and stack.enter_context(new_file(path)) for path in (games_out, record))
        yield GameLog(rules, *(file or None for file in files))
