"""What a pruned trial would have scored, by sequential regression imputation.

A pruner decides from the reports so far, so the later ones are "missing at random", in a monotone
pattern (Little and Rubin, Statistical Analysis with Missing Data). A trial that was pruned after
reporting r at step s therefore counts as

    E[final value | r] = a_s + b_s r

where the line is fitted to the trials that went on beyond s. The steps are taken from the last to
the first, so that a trial pruned later enters each fit with its own estimate. The line also allows
for a learning curve, and for reports on another scale than the objective.

`sign` is 1 where the study maximises, and -1 where it minimises. Values are returned times `sign`.
"""

import math
import statistics
from collections.abc import Sequence

import numpy as np
from optuna.trial import FrozenTrial, TrialState

from sushisweep.tuning.sampler.observations import LARGEST_VALUE

# Pruners assume that a better report means a better result, so a fit may not say otherwise.
_LEAST_CORRELATION = 0.3
_FEWEST_FOR_SLOPE = 3


def estimate_final_values(trials: Sequence[FrozenTrial], sign: int) -> dict[int, float]:
    """By trial number, for each pruned trial whose last report is a finite number."""
    finals = {
        trial.number: sign * trial.values[0]
        for trial in trials
        if trial.state == TrialState.COMPLETE and abs(trial.values[0]) <= LARGEST_VALUE
    }
    pruned_at: dict[int, list[FrozenTrial]] = {}
    for trial in trials:
        if trial.state == TrialState.PRUNED and trial.last_step is not None:
            pruned_at.setdefault(trial.last_step, []).append(trial)

    estimates: dict[int, float] = {}
    for step in sorted(pruned_at, reverse=True):
        pairs = [
            (sign * report, finals[trial.number])
            for trial in trials
            if trial.number in finals and (report := _report_at(trial, step)) is not None
        ]
        for trial in pruned_at[step]:
            if (report := _report_at(trial, step)) is not None:
                estimates[trial.number] = _predict(sign * report, pairs)
        finals |= estimates
    return estimates


def was_ahead(trial: FrozenTrial, earlier: Sequence[FrozenTrial], sign: int) -> bool:
    """Whether a pruned trial's last report beat the median of the completed trials at that step.

    It was then stopped for another reason than a poor result, such as a limit on memory.
    """
    step = trial.last_step
    if step is None:
        return False
    reports = [_report_at(other, step) for other in earlier if other.state == TrialState.COMPLETE]
    rivals = [sign * report for report in reports if report is not None]
    return bool(rivals) and sign * trial.intermediate_values[step] > statistics.median(rivals)


def _report_at(trial: FrozenTrial, step: int) -> float | None:
    """The trial's latest report up to this step, if that is a finite number."""
    reports = trial.intermediate_values
    if step not in reports:
        step = max((earlier for earlier in reports if earlier < step), default=step)
    report = reports.get(step, math.nan)
    return report if abs(report) <= LARGEST_VALUE else None


def _predict(report: float, pairs: Sequence[tuple[float, float]]) -> float:
    """The final value for a report, from other trials' pairs of a report and a final value."""
    if not pairs:
        return report
    reports, finals = np.array(pairs).T
    slope = 1.0
    if len(pairs) >= _FEWEST_FOR_SLOPE and reports.std() > 0 and finals.std() > 0:
        correlation = max(np.corrcoef(reports, finals)[0, 1], _LEAST_CORRELATION)
        slope = correlation * finals.std() / reports.std()
    estimate = finals.mean() + slope * (report - reports.mean())
    # A run that diverged must not rule the fit.
    reach = np.ptp(finals) or abs(finals[0]) or 1
    return float(np.clip(estimate, finals.min() - reach, finals.max() + reach))
