"""Successive halving: a trial doubles its games for as long as it is in the better half."""

import statistics

import optuna
from optuna.pruners import BasePruner
from optuna.trial import FrozenTrial, TrialState

from sushisweep.arena.tally import Tally
from sushisweep.sweep import StudySettings

SMALLEST_STAGE = 64  # fewer games would leave most of the engine's lanes empty
HALVINGS = 4


def stages(study: StudySettings) -> list[int]:
    """The games that a trial has played by the end of each stage."""
    halvings = range(HALVINGS, 0, -1) if study.racing else ()
    early = [study.games // 2**times for times in halvings]
    return [*(games for games in early if games >= SMALLEST_STAGE), study.games]


def signal(study: StudySettings, tally: Tally) -> float:
    """What racing compares. It points the way the objective does, as Optuna requires."""
    if study.signal == "margin":
        return study.sign * tally.mean_margin
    return float(getattr(tally, study.objective))


class HalvingPruner(BasePruner):
    """Stops a trial below the median of the earlier waves' trials at the same stage.

    Optuna's own pruners also look at trials in flight, so their verdicts depend on timing.
    """

    def __init__(self, settings: StudySettings) -> None:
        self._settings = settings

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        games = max(trial.intermediate_values)
        wave_start = trial.number - trial.number % self._settings.parallel
        rivals = [
            rival.intermediate_values[games]
            for rival in study.get_trials(False, (TrialState.COMPLETE, TrialState.PRUNED))
            if rival.number < wave_start and games in rival.intermediate_values
        ]
        if not rivals:
            return False
        lead = trial.intermediate_values[games] - statistics.median(rivals)
        return self._settings.sign * lead < 0
