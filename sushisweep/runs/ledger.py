"""The run's own database, from which every table is made and every run resumes.

One SQLite table holds checksummed JSON entries, each written in its own transaction.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sushisweep.arena.tally import Tally
from sushisweep.errors import InputError, SushisweepError
from sushisweep.io.writing import replacing
from sushisweep.runs import migration

LEDGER = "ledger.db"
_SCHEMA = "CREATE TABLE entries (kind, key, data, checksum, PRIMARY KEY (kind, key))"
_OUTSIDE_FAILURES = ("FULL", "IOERR", "BUSY", "LOCKED", "READONLY", "CANTOPEN", "PERM", "NOMEM")

Entry = tuple[str, str, Any]  # its kind, its key and its data


@dataclass(frozen=True)
class Planned:
    """A row of a table: what it is labelled, and which fresh games fill it."""

    labels: dict[str, Any]
    key: str
    games: int


def damaged(path: Path, how: object) -> InputError:
    return InputError(
        f"{path} is damaged ({how}); restore the folder from a copy, or run into another with --out"
    )


class Ledger:
    """All entries, read at once. Whoever stores into it holds the folder's lock.

    Without a folder it keeps them in memory alone.
    """

    def __init__(
        self, folder: Path | None = None, migrate: Callable[[list[Entry]], list[Entry]] = list
    ) -> None:
        self.entries: dict[str, dict[str, Any]] = {}  # by kind and key, as plain data
        self.tallies: dict[str, Tally] = {}
        self.plans: dict[str, list[Planned]] = {}
        self.path = folder and folder / LEDGER
        if self.path is None:
            return
        if not self.path.is_file():
            raise damaged(self.path, "it is missing")
        with self._transaction() as database:
            if database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise damaged(self.path, "it fails SQLite's integrity check")
            entries = database.execute("SELECT * FROM entries ORDER BY rowid").fetchall()
        for kind, key, data, checksum in entries:
            if checksum != _checksum(kind, key, data):
                raise damaged(self.path, "an entry fails its checksum")
        for entry in migrate([(kind, key, json.loads(data)) for kind, key, data, _ in entries]):
            self._remember(*entry)

    @staticmethod
    def create(folder: Path) -> None:
        path = folder / LEDGER
        with replacing(path) as partial, _explained(path), closing(_connect(partial)) as database:
            database.execute(_SCHEMA)

    def store_plan(self, table: str, rows: list[Planned]) -> None:
        """Readers follow the stored plan, so later releases are free to plan differently."""
        if self.plans.get(table) != rows:
            self.store("plan", table, [vars(row) for row in rows])

    def forget(self, *kinds: str) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM entries WHERE kind = ?", zip(kinds))
        self.entries = {kind: kept for kind, kept in self.entries.items() if kind not in kinds}
        self.plans = {} if "plan" in kinds else self.plans

    def measured(self, table: str) -> list[tuple[dict[str, Any], Tally]]:
        """The labels and tally of each row whose games are all played. Rows may share a tally."""
        rows = [(row, self.tally_of(row)) for row in self.plans.get(table, [])]
        return [(row.labels, tally) for row, tally in rows if tally.games >= row.games]

    def tally_of(self, row: Planned) -> Tally:
        """Its games so far, without any that a later plan has added."""
        return self.tallies.get(f"{row.key} {row.games}") or self.tallies.get(row.key, Tally())

    def games_missing(self, key: str, games: int) -> int:
        """Of so many under this key."""
        played = self.tally_of(Planned({}, key, games)).games
        return games - played if played <= games else games

    def whole(self, table: str) -> list[tuple[dict[str, Any], Tally]]:
        """All rows or none, for a table that would mislead if it were shown in part."""
        rows = self.measured(table)
        return rows if len(rows) == len(self.plans.get(table, ())) else []

    def store(self, kind: str, key: str, value: object) -> None:
        data = json.dumps(value)
        if self.path:
            with self._transaction() as database:
                entry = (kind, key, data, _checksum(kind, key, data))
                database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", entry)
        self._remember(kind, key, json.loads(data))

    def _remember(self, kind: str, key: str, data: Any) -> None:
        self.entries.setdefault(kind, {})[key] = data
        if kind == "tally":
            self.tallies[key] = Tally.from_dict(data)
        elif kind == "plan":
            self.plans[key] = [Planned(**row) for row in migration.sound_rows(key, data)]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        assert self.path is not None
        with _explained(self.path), closing(_connect(self.path)) as database, database:
            yield database


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=30)  # by path, as SQLite refuses a network share's URI


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ours: either the disk failed, or the file is damaged."""
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if any(name in getattr(error, "sqlite_errorname", "") for name in _OUTSIDE_FAILURES):
            raise SushisweepError(
                f"{path}: {error}; check the disk's space and permissions, "
                "then run the same command to resume"
            ) from None
        raise damaged(path, error) from None


def _checksum(kind: object, key: object, data: object) -> int:
    return zlib.crc32(f"{kind}\n{key}\n{data}".encode())
