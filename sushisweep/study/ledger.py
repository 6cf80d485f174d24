"""The run's own database, from which every table is made and every run resumes.

One SQLite table holds checksummed JSON entries, each written in its own transaction.
"""

import json
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sushisweep.arena.tally import Tally
from sushisweep.errors import InputError, SushisweepError
from sushisweep.formats.files import write_atomically
from sushisweep.space import Plain

LEDGER = "ledger.db"
MODEL = -1  # in place of a trial's number
_SCHEMA = "CREATE TABLE entries (kind, key, data, checksum, PRIMARY KEY (kind, key))"
_OUTSIDE_FAILURES = ("FULL", "IOERR", "BUSY", "LOCKED", "READONLY", "CANTOPEN", "PERM", "NOMEM")


@dataclass(frozen=True)
class Trial:
    index: int
    values: dict[str, Plain]  # on top of the sweep's agent
    tally: Tally
    signals: dict[int, float]  # what racing saw, by the games played until then
    pruned: bool = False

    @property
    def state(self) -> str:
        return "pruned" if self.pruned else "complete"


@dataclass(frozen=True)
class Generation:
    """Candidates that were in flight together. Each is also one of the ledger's trials."""

    candidates: list[dict[str, Plain]]
    tallies: list[Tally]
    answer: dict[str, Plain]  # the model's, once it had learnt from these
    slopes: dict[str, float]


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
    """All entries, read at once. Whoever stores into it holds the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LEDGER
        self.trials: dict[int, Trial] = {}
        self.generations: dict[int, Generation] = {}
        self.tallies: dict[str, Tally] = {}
        self.plans: dict[str, list[Planned]] = {}
        self.parts: dict[str, dict[str, Any]] = {}  # of a tournament
        self.finished = False
        if not self.path.is_file():
            raise damaged(self.path, "it is missing")
        with self._transaction() as database:
            if database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise damaged(self.path, "it fails SQLite's integrity check")
            entries = database.execute("SELECT * FROM entries ORDER BY rowid").fetchall()
        for kind, key, data, checksum in entries:
            if checksum != _checksum(kind, key, data):
                raise damaged(self.path, "an entry fails its checksum")
            self._remember(kind, key, json.loads(data))

    @staticmethod
    def create(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            empty = Path(scratch, LEDGER)
            with closing(sqlite3.connect(empty)) as database:
                database.execute(_SCHEMA)
            write_atomically(folder / LEDGER, empty.read_bytes())

    def store_trial(self, trial: Trial) -> None:
        data = {"values": trial.values, "signals": trial.signals, "pruned": trial.pruned}
        self._store("trial", str(trial.index), {**data, "tally": trial.tally.to_dict()})

    def store_generation(self, index: int, generation: Generation) -> None:
        tallies = [tally.to_dict() for tally in generation.tallies]
        self._store("generation", str(index), vars(generation) | {"tallies": tallies})

    def store_tally(self, key: str, tally: Tally) -> None:
        self._store("tally", key, tally.to_dict())

    def store_part(self, key: str, outcomes: dict[str, Any]) -> None:
        self._store("part", key, outcomes)

    def store_plan(self, table: str, rows: list[Planned]) -> None:
        """Readers follow the stored plan, so later releases are free to plan differently."""
        if self.plans.get(table) != rows:
            self._store("plan", table, [vars(row) for row in rows])

    def finish(self) -> None:
        if not self.finished:
            self._store("finished", "", True)

    def reopen(self) -> None:
        """Forget the conclusions of a study that is being extended, and keep all its games."""
        with self._transaction() as database:
            database.execute("DELETE FROM entries WHERE kind IN ('plan', 'finished')")
        self.plans, self.finished = {}, False

    def measured(self, table: str) -> list[tuple[dict[str, Any], Tally]]:
        """The labels and tally of each row of a table whose games have all been played."""
        rows = [(row, self.tallies.get(row.key, Tally())) for row in self.plans.get(table, [])]
        return [(row.labels, tally) for row, tally in rows if tally.games >= row.games]

    @property
    def answer(self) -> Trial | None:
        """The model's latest, which is no trial's and has played no game."""
        last = self.generations.get(len(self.generations) - 1)
        return Trial(MODEL, last.answer, Tally(), {}) if last else None

    @property
    def total(self) -> Tally:
        trials = [trial.tally for trial in self.trials.values()]
        return sum([*trials, *self.tallies.values()], Tally())

    def _store(self, kind: str, key: str, value: object) -> None:
        data = json.dumps(value)
        with self._transaction() as database:
            entry = (kind, key, data, _checksum(kind, key, data))
            database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", entry)
        self._remember(kind, key, json.loads(data))

    def _remember(self, kind: str, key: str, data: Any) -> None:
        if kind == "trial":
            signals = {int(games): signal for games, signal in data["signals"].items()}
            tally = Tally.from_dict(data["tally"])
            self.trials[int(key)] = Trial(int(key), data["values"], tally, signals, data["pruned"])
        elif kind == "generation":
            tallies = [*map(Tally.from_dict, data["tallies"])]
            self.generations[int(key)] = Generation(**data | {"tallies": tallies})
            for values, tally in zip(data["candidates"], tallies, strict=True):
                self.trials[len(self.trials)] = Trial(len(self.trials), values, tally, {})
        elif kind == "tally":
            self.tallies[key] = Tally.from_dict(data)
        elif kind == "part":
            self.parts[key] = data
        elif kind == "plan":
            self.plans[key] = [Planned(**row) for row in data]
        elif kind == "finished":
            self.finished = True

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # By path, as SQLite refuses the address of a network share.
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                yield database
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if any(name in getattr(error, "sqlite_errorname", "") for name in _OUTSIDE_FAILURES):
                raise SushisweepError(
                    f"{self.path}: {error}; check the disk's space and permissions, "
                    "then run the same command to resume"
                ) from None
            raise damaged(self.path, error) from None


def _checksum(kind: object, key: object, data: object) -> int:
    return zlib.crc32(f"{kind}\n{key}\n{data}".encode())
