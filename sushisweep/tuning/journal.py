"""study.log: a study's trials, in order, as a journal that Optuna and its dashboard open.

Trials are asked and told in memory, and enter the journal whole: a parameter at a time would cost
more than their games. The ledger has them all, so no damage here can change a result.
"""

import json
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import optuna
from optuna.storages import JournalStorage
from optuna.storages.journal import BaseJournalBackend
from optuna.trial import FrozenTrial

from sushisweep.io.writing import append_to, make_folder
from sushisweep.runs.inventory import set_aside
from sushisweep.tuning.candidates import Space
from sushisweep.tuning.revisions import revision_folder
from sushisweep.tuning.study import Study

log = logging.getLogger("sushisweep")

JOURNAL, STUDY_NAME = "study.log", "sushisweep"


class _Lines(BaseJournalBackend):
    """Optuna's own locks the file and waits for the disk at each line. A kill leaves that lock."""

    def __init__(self, lines: Iterable[bytes] = ()) -> None:
        self._unread: list[dict[str, Any]] = [*map(json.loads, lines)]
        self.unwritten: list[str] = []

    def read_logs(self, log_number_from: int) -> list[dict[str, Any]]:
        unread, self._unread = self._unread, []
        return unread

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        self._unread += logs
        self.unwritten += [json.dumps(one, separators=(",", ":")) + "\n" for one in logs]


class Journal:
    """It starts with the trials that the study has so far."""

    def __init__(self, folder: Path, study: Study) -> None:
        self._path, self._study, self._space = folder / JOURNAL, study, Space(study.sweep)
        self._count = 0
        if not self._opened():
            self._lines = _Lines()
            self._optuna = optuna.create_study(
                storage=JournalStorage(self._lines),
                study_name=STUDY_NAME,
                direction=self._space.direction,
            )
            self._optuna.set_user_attr("objective", study.sweep.study.objective)
            self._optuna.set_user_attr("revision", self._since)
        self.catch_up()

    @property
    def _since(self) -> int:
        """The first revision whose trials are a beginning of this one's."""
        since = self._study.revision.since
        return since.results if self._study.sweep.experiments else since.search

    def catch_up(self) -> None:
        self.add([*map(self._space.frozen, self._study.trials[self._count :])])

    def add(self, trials: Sequence[FrozenTrial]) -> None:
        self._optuna.add_trials(trials)
        self._count += len(trials)
        append_to(self._path, "".join(self._lines.unwritten))
        self._lines.unwritten.clear()

    def _opened(self) -> bool:
        """Any file that is not a beginning of this one is moved out of the way."""
        if not self._path.exists():
            return False
        try:
            *lines, torn = (content := self._path.read_bytes()).split(b"\n")
            self._lines = _Lines(lines)
            self._optuna = optuna.load_study(
                study_name=STUDY_NAME, storage=JournalStorage(self._lines)
            )
            found, since = self._optuna.get_trials(False), self._optuna.user_attrs["revision"]
            if since < self._since:
                kept = revision_folder(self._path.parent, self._since - 1) / JOURNAL
                make_folder(kept.parent)
                set_aside(kept)
                self._path.rename(kept)
                return False
            objective = self._study.sweep.study.objective
            wanted = [getattr(one.tally, objective) for one in self._study.trials[: len(found)]]
            if [one.value for one in found] == wanted:
                if torn:  # by a kill or a full disk; the next line would be joined to it
                    os.truncate(self._path, len(content) - len(torn))
                self._count = len(found)
                return True
        except Exception as error:  # damage can surface from any layer under Optuna
            log.debug("%s: %r", self._path, error)
        log.warning("%s is damaged or was changed, so it is rebuilt. No game is lost.", self._path)
        set_aside(self._path)
        return False
