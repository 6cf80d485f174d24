"""study.log: a study's trials, as a journal that Optuna and its dashboard can open.

Optuna's JournalStorage encodes and decodes the entries, but this module reads and writes the file.
Optuna's own file backend waits for the disk after every entry, and a kill leaves its lock behind.
The ledger has every trial too, so a damaged journal is rebuilt, and cannot change a result.
"""

import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import BaseJournalBackend, JournalStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial

from sushisweep.io.writing import append_to, make_folder
from sushisweep.runs.inventory import set_aside
from sushisweep.tuning.candidates import OptunaSpace
from sushisweep.tuning.revisions import revision_folder
from sushisweep.tuning.study import Study

log = logging.getLogger("sushisweep")

JOURNAL = "study.log"
STUDY_NAME = "sushisweep"

Entry = dict[str, Any]


class _EntriesInMemory(BaseJournalBackend):
    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self.entries = list(entries)

    def read_logs(self, log_number_from: int) -> list[Entry]:
        return self.entries[log_number_from:]

    def append_logs(self, logs: list[Entry]) -> None:
        self.entries += logs


class _EntriesToWrite(_EntriesInMemory):
    """A storage decodes whatever it has written, which is slow. It needs only the first entries."""

    _NEEDED = 2  # the study's, and one trial's

    def read_logs(self, log_number_from: int) -> list[Entry]:
        return self.entries[log_number_from : self._NEEDED]


class Journal:
    def __init__(self, folder: Path, study: Study) -> None:
        """Open or begin the file, and add the trials that it lacks."""
        self._path = folder / JOURNAL
        self._study = study
        self._space = OptunaSpace(study.sweep)
        since = study.revision.since
        # The journal began at this revision: each later one has only added trials to it.
        self._first_revision = since.results if study.sweep.experiments else since.search
        self._count = self._reopen() if self._path.exists() else 0
        if not self._path.exists():
            backend, storage, study_id = self._empty_study()
            storage.set_study_user_attr(study_id, "objective", study.sweep.study.objective)
            storage.set_study_user_attr(study_id, "revision", self._first_revision)
            self._append(backend.entries)
        self.catch_up()

    def catch_up(self) -> None:
        """Add the study's trials that the file lacks."""
        self.add([self._space.frozen(trial) for trial in self._study.trials[self._count :]])

    def add(self, trials: Sequence[FrozenTrial]) -> None:
        # A backend keeps all its entries in memory, so each call makes a new one.
        backend, storage, study_id = self._empty_study()
        header = len(backend.entries)
        for trial in trials:
            storage.create_new_trial(study_id, trial)
        self._append(backend.entries[header:])
        self._count += len(trials)

    def _empty_study(self) -> tuple[_EntriesInMemory, JournalStorage, int]:
        backend = _EntriesToWrite()
        storage = JournalStorage(backend)
        direction = StudyDirection[self._space.direction.upper()]
        return backend, storage, storage.create_new_study([direction], STUDY_NAME)

    def _append(self, entries: Sequence[Entry]) -> None:
        append_to(self._path, "".join(json.dumps(entry) + "\n" for entry in entries))

    def _reopen(self) -> int:
        """The number of trials in the file. One that this study cannot go on with is moved away."""
        content = self._path.read_bytes()
        *lines, unfinished_line = content.split(b"\n")
        try:
            storage = JournalStorage(_EntriesInMemory([json.loads(line) for line in lines]))
            stored = optuna.load_study(study_name=STUDY_NAME, storage=storage)
            is_earlier = stored.user_attrs["revision"] < self._first_revision
            values = [trial.value for trial in stored.get_trials(deepcopy=False)]
        except Exception as error:  # Optuna does not say what a damaged entry raises
            log.debug("%s: %r", self._path, error)
            return self._set_aside_damaged()

        if is_earlier:
            archived = revision_folder(self._path.parent, self._first_revision - 1) / JOURNAL
            make_folder(archived.parent)
            set_aside(archived)
            self._path.rename(archived)
            return 0
        if values != [self._space.value(trial) for trial in self._study.trials[: len(values)]]:
            return self._set_aside_damaged()
        if unfinished_line:  # left by a kill or a full disk; it would ruin the next entry
            os.truncate(self._path, len(content) - len(unfinished_line))
        return len(values)

    def _set_aside_damaged(self) -> int:
        log.warning("%s is damaged or was changed, so it is rebuilt. No game is lost.", self._path)
        set_aside(self._path)
        return 0
