"""Successive halving: a trial doubles its games for as long as it is in the best quarter."""

import numpy as np
import optuna
from optuna.pruners import BasePruner
from optuna.trial import FrozenTrial, TrialState

from sushisweep.arena.tally import Tally, z_score
from sushisweep.tuning.sweep import StudySettings

SMALLEST_STAGE = 64  # fewer games would leave most of the engine's lanes empty
HALVINGS = 4
# Not a half: the rivals include TPE's random first trials, which most later ones beat.
KEPT_SHARE = 0.25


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


def worth(study: StudySettings, tally: Tally) -> float:
    """What the sampler is told of a trial, pruned or not: the bad end of its interval.

    Left to itself, TPE ranks every complete trial above every pruned one. It would then keep
    returning to the first wave's trials, which are complete however poor they are.
    """
    estimate = tally.estimate(study.objective)
    if len(stages(study)) == 1:
        return estimate.value
    if study.objective == "win_rate":
        return estimate.low
    # Not Student's interval: this only ranks trials, and stored studies were ranked by it.
    return estimate.value - study.sign * z_score(0.95) * estimate.error


class HalvingPruner(BasePruner):
    """Stops a trial that is not among the best of the earlier waves' trials at the same stage.

    Optuna's own pruners also look at trials in flight, so their verdicts depend on timing.
    """

    def __init__(self, settings: StudySettings) -> None:
        self._settings = settings

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        games, sign = max(trial.intermediate_values), self._settings.sign
        wave_start = trial.number - trial.number % self._settings.parallel
        rivals = [
            sign * rival.intermediate_values[games]
            for rival in study.get_trials(False, [TrialState.COMPLETE])
            if rival.number < wave_start and games in rival.intermediate_values
        ]
        if not rivals:
            return False
        return bool(sign * trial.intermediate_values[games] < np.quantile(rivals, 1 - KEPT_SHARE))
