"""study.db: the ledger's trials, in order, where Optuna and its dashboard can open them."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import optuna
from optuna.exceptions import StorageInternalError
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.pool import NullPool

from sushisweep.arena.tally import Tally
from sushisweep.errors import SushisweepError
from sushisweep.runs.inventory import set_aside
from sushisweep.tuning.sampling import direction, frozen
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import StudyLedger, Trial

log = logging.getLogger("sushisweep")

STUDY_NAME = "sushisweep"
_FAILURES = (OSError, sqlite3.Error, SQLAlchemyError, StorageInternalError)


class Mirror:
    """Nothing is ever read back from here, so no damage to it can change a result."""

    def __init__(self, folder: Path, sweep: Sweep, ledger: StudyLedger) -> None:
        self._path, self._sweep, self._ledger = folder / "study.db", sweep, ledger
        self._study: optuna.Study | None = None
        self._copied = 0

    def catch_up(self) -> None:
        with self._writing():
            if self._study is None:
                self._study = self._existing() or self._created()
            while trial := self._trial(self._copied):
                self._study.add_trial(trial)
                self._copied += 1

    def _trial(self, number: int) -> optuna.trial.FrozenTrial | None:
        """With a budget it is a generation: its candidates' result, and the answer after it."""
        if whole := self._ledger.generations.get(number):
            return frozen(self._sweep, Trial(number, whole.answer, sum(whole.tallies, Tally()), {}))
        stored = None if self._sweep.study.budget else self._ledger.trials.get(number)
        return frozen(self._sweep, stored) if stored else None

    def _existing(self) -> optuna.Study | None:
        if not self._path.exists():
            return None
        try:
            with closing(_connect(self._path)) as database:
                is_sound = database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            study = _load(self._path)
            found = study.get_trials(deepcopy=False)
            wanted = list(filter(None, map(self._trial, range(len(found)))))
            if is_sound and _essence(found) == _essence(wanted):
                self._copied = len(found)
                return study
        except Exception as error:  # damage can surface from any layer under Optuna
            log.debug("%s: %r", self._path, error)
        log.warning("%s is damaged or was changed, so it is rebuilt. No game is lost.", self._path)
        set_aside(self._path)
        return None

    def _created(self) -> optuna.Study:
        """Optuna makes its tables one by one, and cannot open a file that has half of them."""
        partial = self._path.with_name(".study.db.partial")
        for leftover in (partial, Path(f"{partial}-journal"), Path(f"{self._path}-journal")):
            leftover.unlink(missing_ok=True)
        study = optuna.create_study(
            storage=_storage(partial), study_name=STUDY_NAME, direction=direction(self._sweep)
        )
        study.set_user_attr("name", self._sweep.name)
        study.set_user_attr("objective", self._sweep.study.objective)
        partial.replace(self._path)
        return _load(self._path)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            cause: BaseException = error
            while cause.__cause__ is not None:
                cause = cause.__cause__
            raise SushisweepError(
                f"{self._path}: cannot write ({cause}); check the disk's space and permissions, "
                "then run the same command to resume"
            ) from None


def _essence(trials: list[optuna.trial.FrozenTrial]) -> list[object]:
    return [(trial.state, trial.params, trial.value) for trial in trials]


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=30)
    database.execute("PRAGMA synchronous = OFF")  # a copy need not wait for the disk
    return database


def _storage(path: Path) -> optuna.storages.RDBStorage:
    # Connecting by path keeps a folder's `?`, `%` and `{}` away from every parser of addresses.
    engine = {"creator": lambda: _connect(path), "poolclass": NullPool}
    return optuna.storages.RDBStorage("sqlite://", engine_kwargs=engine)


def _load(path: Path) -> optuna.Study:
    return optuna.load_study(study_name=STUDY_NAME, storage=_storage(path))
