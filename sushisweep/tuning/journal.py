"""study.log: a study's trials, in order, as a journal that Optuna and its dashboard open.

Trials are asked and told in memory, and each enters the journal as one line. Optuna's own writer
takes longer than a trial's games, and a kill would leave its lock. The ledger has every trial, so
no damage here can change a result.
"""

import json
import logging
import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from optuna.distributions import distribution_to_json
from optuna.study import StudyDirection
from optuna.trial import TrialState

from sushisweep.io.writing import append_to, make_folder
from sushisweep.runs.inventory import set_aside
from sushisweep.tuning.candidates import Space
from sushisweep.tuning.revisions import revision_folder
from sushisweep.tuning.study import Study
from sushisweep.tuning.trials import Trial

log = logging.getLogger("sushisweep")

JOURNAL, STUDY_NAME = "study.log", "sushisweep"
_CREATE_STUDY, _SET_STUDY_ATTRIBUTE, _CREATE_TRIAL = 0, 2, 4  # of Optuna's stored format


class Journal:
    """It starts with the trials that the study has so far."""

    def __init__(self, folder: Path, study: Study) -> None:
        self._path, self._study, self._space = folder / JOURNAL, study, Space(study.sweep)
        self._distributions = {
            name: distribution_to_json(one) for name, one in self._space.distributions.items()
        }
        since = study.revision.since
        # The first revision whose trials are a beginning of this one's.
        self._since = since.results if study.sweep.experiments else since.search
        self._count = self._trials_written()
        if not self._path.exists():
            direction = StudyDirection[self._space.direction.upper()]
            notes = {"objective": study.sweep.study.objective, "revision": self._since}
            self._append([
                {"op_code": _CREATE_STUDY, "study_name": STUDY_NAME, "directions": [direction]},
                *({"op_code": _SET_STUDY_ATTRIBUTE, "user_attr": {k: v}} for k, v in notes.items()),
            ])  # fmt: skip
        self.catch_up()

    def catch_up(self) -> None:
        self.add([(one, self._space.notes(one)) for one in self._study.trials[self._count :]])

    def add(self, trials: list[tuple[Trial, dict[str, Any]]]) -> None:
        """Each with its user attributes."""
        now, space = datetime.now(UTC).isoformat(timespec="microseconds"), self._space
        self._append(
            {
                "op_code": _CREATE_TRIAL,
                "state": TrialState.COMPLETE,
                "value": space.value(trial),
                "datetime_start": now,
                "datetime_complete": now,
                "params": {
                    n: space.distributions[n].to_internal_repr(v) for n, v in values.items()
                },
                "distributions": {name: self._distributions[name] for name in values},
                "user_attrs": notes,
            }
            for trial, notes in trials
            for values in [space.inside(trial.values)]
        )
        self._count += len(trials)

    def _append(self, entries: Iterable[dict[str, Any]]) -> None:
        common = {"worker_id": STUDY_NAME, "study_id": 0}
        append_to(self._path, "".join(json.dumps(one | common) + "\n" for one in entries))

    def _trials_written(self) -> int:
        """A file that is not a beginning of this one is moved out of the way."""
        if not self._path.exists():
            return 0
        try:
            *lines, torn = (content := self._path.read_bytes()).split(b"\n")
            entries = [*map(json.loads, lines)]
            values = [one["value"] for one in entries if one["op_code"] == _CREATE_TRIAL]
            if entries[2]["user_attr"]["revision"] < self._since:
                kept = revision_folder(self._path.parent, self._since - 1) / JOURNAL
                make_folder(kept.parent)
                set_aside(kept)
                self._path.rename(kept)
                return 0
            if values == [*map(self._space.value, self._study.trials[: len(values)])]:
                # A kill or a full disk may leave a part of a line, which would ruin the next.
                if torn:
                    os.truncate(self._path, len(content) - len(torn))
                return len(values)
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            log.debug("%s: %r", self._path, error)
        log.warning("%s is damaged or was changed, so it is rebuilt. No game is lost.", self._path)
        set_aside(self._path)
        return 0
