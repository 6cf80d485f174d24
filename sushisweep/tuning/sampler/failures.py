"""Which failures the parameters caused, and the penalty that steers the search away from them.

A trial may fail because of its values (a hidden constraint) or by accident (a lost machine).
To tell these apart, a Gaussian process is fitted to the labels y, 1 for a failure and 0 otherwise,
less their mean. Each trial's risk p is predicted from the other trials alone, by the formula for
leave-one-out cross-validation (Rasmussen and Williams, Gaussian Processes for Machine Learning,
section 5.4.2), where K is the kernel matrix with the noise on its diagonal:

    p_i = mean + y_i - (K^-1 y)_i / (K^-1)_ii

If these risks do not predict the failures significantly, all count as accidents, and the model is
not told of them. Otherwise two things follow.

- A failure counts as a poor result. Its weight is the fraction that can be attributed to its
  values, 1 - r / p, where r is the failure rate in the safer half of the trials.
- A proposal that is likely to fail is drawn again. Without this, the penalty would hold the search
  well away from a border, although the best values often lie on it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sushisweep.tuning.sampler.regression import Numbers

_LABEL_NOISE = 0.3  # a variance, relative to the kernel's
_SIGNIFICANT = 2.5  # in standard errors of the correlation between risk and failure
_PENALTY = 1.5  # in standard deviations of the recent results
_ACCEPTABLE_RISK = 0.3  # beyond that of an accident


class FailureModel:
    def __init__(self, points: Numbers, failed: NDArray[np.bool_]) -> None:
        """`points` has a row for each trial, and standardised columns."""
        self._points = points
        self._failed = failed
        self.is_significant = False
        if failed.all() or not failed.any() or not points.size:
            return
        inverse = np.linalg.inv(_kernel(points, points) + _LABEL_NOISE * np.eye(len(points)))
        self._coefficients = inverse @ (failed - failed.mean())
        # Risks are rounded, so that every processor decides alike.
        self._risks = (failed - self._coefficients / inverse.diagonal()).round(9)
        self._accident_rate = failed[self._risks <= np.median(self._risks)].mean()
        if np.ptp(self._risks):
            correlation = np.corrcoef(self._risks, failed)[0, 1]
            self.is_significant = correlation * len(failed) ** 0.5 > _SIGNIFICANT

    def attributable_fractions(self) -> Numbers:
        """For each trial, from 0 to 1. It is 0 for one that did not fail."""
        if not self.is_significant:
            return np.zeros(len(self._failed))
        fractions = 1 - self._accident_rate / self._risks.clip(1e-9)
        return np.where(self._failed, fractions.clip(0, 1), 0)

    def excess_risks(self, points: Numbers) -> Numbers:
        """How far the risk at each of these new points is above the acceptable one, or else 0."""
        if not self.is_significant:
            return np.zeros(len(points))
        risks = self._failed.mean() + _kernel(points, self._points) @ self._coefficients
        acceptable = self._accident_rate + _ACCEPTABLE_RISK * (1 - self._accident_rate)
        return np.asarray((risks - acceptable).clip(0).round(9))


def penalised_value(recent_results: Sequence[float]) -> float:
    """What a failure counts as: clearly worse than the results around it, and on their scale."""
    mean = float(np.mean(recent_results))
    deviation = float(np.std(recent_results)) or abs(mean) or 1.0
    return mean - _PENALTY * deviation


def _kernel(first: Numbers, second: Numbers) -> Numbers:
    """The sum of three: for a straight border, for a band of one parameter, and for any shape."""
    dimensions = first.shape[1]
    additive = np.zeros((len(first), len(second)))
    squared_distances = np.zeros_like(additive)
    for column in range(dimensions):
        squares = np.subtract.outer(first[:, column], second[:, column]) ** 2
        additive += np.exp(-squares)
        squared_distances += squares
    linear = first @ second.T
    return np.asarray((linear + additive) / dimensions + np.exp(-squared_distances / dimensions))
