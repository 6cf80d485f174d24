"""The results to which the Gaussian process is fitted, made from the trials' observations.

A trial may come with a signal that has less noise than the objective, such as the margin of a game
beside its outcome. Its result is then what the signal predicts of the objective. But a parameter
may widen the margin and still lose games. So a ridge regression with a tight prior looks for
effects in the part of the objective that the signal leaves unexplained, and adds those.

Results far below the others are compressed. Otherwise one diverged run would rule the fit, and a
cliff would push the fitted peak away from its edge.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sushisweep.tuning.sampler.observations import Observation
from sushisweep.tuning.sampler.points import Columns
from sushisweep.tuning.sampler.regression import Indices, Numbers, sparse_fit

_MOST_TRIALS = 1200  # the latest, since the cost of a fit grows as the cube of their number
_UNCOMPRESSED = 1.5  # below the median, in multiples of the best result's distance above it


class Trials(NamedTuple):
    """Observations as arrays, with a row for each."""

    points: Numbers
    objective: Numbers
    signal: Numbers
    weights: Numbers
    groups: NDArray[np.str_]

    @classmethod
    def of(cls, columns: Columns, observations: Sequence[Observation]) -> "Trials":
        return cls(
            points=columns.points([observation.values for observation in observations]),
            objective=np.array([observation.objective for observation in observations]),
            signal=np.array([observation.signal for observation in observations]),
            weights=np.array([observation.weight for observation in observations]),
            groups=np.array([observation.group for observation in observations], str),
        )

    def followed_by(self, later: "Trials") -> "Trials":
        pairs: Iterable[Any] = zip(self, later, strict=True)
        return Trials(*(np.concatenate(pair)[-_MOST_TRIALS:] for pair in pairs))


class TrainingSet(NamedTuple):
    points: Numbers
    results: Numbers  # with a mean of 0 and a standard deviation of 1
    weights: Numbers  # with a median of 1
    groups: Indices
    mean: float  # these two turn a result into the objective's units
    deviation: float


def training_set(trials: Trials, columns: Columns) -> TrainingSet:
    weights = (trials.weights / np.median(trials.weights)).clip(1e-6, 1e3)
    groups = np.unique(trials.groups, return_inverse=True)[1]
    results = _compressed(_denoised(trials, columns, weights, groups))
    mean = float(np.average(results, weights=weights))
    deviation = float(np.sqrt(np.average((results - mean) ** 2, weights=weights)))
    if deviation <= 1e-12 * abs(mean):  # they differ by rounding at most
        return TrainingSet(trials.points, np.zeros(len(results)), weights, groups, mean, 0.0)
    return TrainingSet(
        trials.points, (results - mean) / deviation, weights, groups, mean, deviation
    )


def _denoised(trials: Trials, columns: Columns, weights: Numbers, groups: Indices) -> Numbers:
    if np.array_equal(trials.signal, trials.objective):
        return trials.objective
    totals = np.bincount(groups, weights)

    def within_groups(values: Numbers) -> Numbers:
        return np.asarray(values - (np.bincount(groups, weights * values) / totals)[groups])

    signal = within_groups(trials.signal)
    objective = within_groups(trials.objective)
    spread = weights @ signal**2
    if not spread > 1e-24 * (weights @ trials.signal**2):
        return trials.objective
    unexplained = objective - signal * (weights @ (signal * objective) / spread)

    centred = np.nan_to_num(trials.points[:, : columns.ranges] - 0.5)
    effects = np.hstack([2 * centred, 4 * centred**2, columns.indicators(trials.points)])
    owners = np.r_[np.tile(np.arange(columns.ranges), 2), columns.option_columns]
    return np.asarray(
        trials.objective - unexplained + sparse_fit(effects, owners, unexplained, weights)
    )


def _compressed(results: Numbers) -> Numbers:
    """Linear near the median and above it, and logarithmic far below it."""
    median = np.median(results)
    scale = _UNCOMPRESSED * (results.max() - median)
    if scale <= 1e-12 * np.ptp(results) and not scale > 1e-100:
        return results
    shortfalls = (median - results).clip(0)
    return np.asarray(np.maximum(results, median) - scale * np.arcsinh(shortfalls / scale))
