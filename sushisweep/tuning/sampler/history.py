"""A study's finished trials, and the observation that each of them gives the model.

- A completed trial counts as its value.
- A trial that was pruned after a poor report counts as an estimate of its value (pruning.py).
- A trial that was pruned after a good report, or before any, is a failure (failures.py).
- So is one that raised an exception, or returned NaN or the worse of the two infinities.
- The better infinity counts as the best finite value of the latest trials.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from optuna.trial import FrozenTrial, TrialState

from sushisweep.tuning.sampler.failures import FailureModel, penalised_value
from sushisweep.tuning.sampler.observations import LARGEST_VALUE, Observation, observation_of
from sushisweep.tuning.sampler.pruning import estimate_final_values, was_ahead
from sushisweep.tuning.sampler.regression import Numbers
from sushisweep.tuning.sampler.search_space import SearchSpace

_WINDOW = 200  # the latest trials, from which failures and pruned trials are judged
_RECENT_RESULTS = 24  # these set the scale of a penalty


class Outcome(NamedTuple):
    trial: FrozenTrial
    value: float | None  # more is better; None for a failure

    @property
    def is_complete(self) -> bool:
        return self.value is not None and self.trial.state == TrialState.COMPLETE


@dataclass(frozen=True)
class History:
    """The latest outcomes. It never changes, so an answer can look ahead without a copy."""

    sign: int  # 1 where the study maximises, -1 where it minimises
    outcomes: Sequence[Outcome] = field(default_factory=list)

    def after(self, trials: Sequence[FrozenTrial]) -> "History":
        earlier = self.outcomes[-_WINDOW:]
        known = [outcome.trial for outcome in earlier]
        estimates = {}
        if any(trial.state == TrialState.PRUNED for trial in trials):
            estimates = estimate_final_values([*known, *trials], self.sign)
        outcomes = list(earlier)
        for trial in trials:
            value = None
            if trial.state == TrialState.COMPLETE and self.sign * trial.values[0] >= -LARGEST_VALUE:
                value = self.sign * trial.values[0]
            elif trial.number in estimates and not was_ahead(trial, known, self.sign):
                value = estimates[trial.number]
            outcomes.append(Outcome(trial, value))
            known.append(trial)
        return History(self.sign, outcomes)

    @property
    def successes(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.value is not None]

    @property
    def has_failures(self) -> bool:
        return any(outcome.value is None for outcome in self.outcomes)

    def observations(self, count: int, space: SearchSpace) -> list[tuple[FrozenTrial, Observation]]:
        """Of the last `count` trials, less those that failed by accident."""
        finite = [
            (trial, value)
            for trial, value in self.outcomes
            if value is not None and value <= LARGEST_VALUE
        ][-max(count, _RECENT_RESULTS) :]
        values = [value for _, value in finite] or [0.0]
        latest = self.outcomes[-count:]
        fractions = [0.0] * count
        if any(outcome.value is None for outcome in latest):
            points, _ = self.points(space)
            fractions = self.failure_model(points).attributable_fractions()[-count:].tolist()

        observed = []
        for (trial, value), fraction in zip(latest, fractions, strict=True):
            if value is not None:
                observation = observation_of(trial, min(value, max(values)))
            elif fraction > 0:
                observation = observation_of(trial, penalised_value(values))
                observation = observation._replace(weight=fraction * observation.weight)
            else:
                continue
            if value is None or trial.state == TrialState.PRUNED:
                signal = _signal_for(observation.objective, finite)
                observation = observation._replace(signal=signal)
            observed.append((trial, observation))
        return observed

    def points(
        self, space: SearchSpace, others: Sequence[Mapping[str, Any]] = ()
    ) -> tuple[Numbers, Numbers]:
        """The outcomes' values and some other encoded values, as points in the same units."""
        rows = [space.encode(trial.params, trial.distributions) for trial, _ in self.outcomes]
        points = space.standardised_points([*rows, *others])
        return points[: len(rows)], points[len(rows) :]

    def failure_model(self, points: Numbers) -> FailureModel:
        return FailureModel(points, np.array([value is None for _, value in self.outcomes]))


def _signal_for(objective: float, results: Sequence[tuple[FrozenTrial, float]]) -> float:
    """For an objective that was not measured: the signal on the completed trials' line."""
    completed = [
        observation_of(trial, value)
        for trial, value in results
        if trial.state == TrialState.COMPLETE and "signal" in trial.user_attrs
    ]
    if not completed:
        return objective
    objectives = np.array([observation.objective for observation in completed])
    signals = np.array([observation.signal for observation in completed])
    slope = np.polyfit(objectives - objectives.mean(), signals, 1)[0] if np.ptp(objectives) else 0
    return float(signals.mean() + slope * (objective - objectives.mean()))
