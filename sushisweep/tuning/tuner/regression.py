"""Bayesian ridge regression that learns how large each parameter's effects may be."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from sushisweep.tuning.tuner.axes import Numbers

_INTERACTION_SHARE = 0.3  # of two parameters' variances, for their product
_LEVEL_VARIANCE = 1e3


class Regression:
    """Its terms are each axis's own, then products of pairs of axes, then free levels.

    Results are in units of their noise. So is `usual`, an effect's size until its own is known.
    """

    def __init__(self, axes: int, usual: float) -> None:
        self.variances, self._usual = np.full(axes, (2 * usual) ** 2), usual
        self._noise = 1.0

    def fit(
        self,
        gram: Numbers,
        cross: Numbers,
        total: float,
        count: float,
        owners: list[int],
        pairs: list[list[int]],
    ) -> tuple[Numbers, Numbers]:
        """The effects and their covariance, from sums of products. MacKay's updates do the rest."""
        owned = len(owners)
        others = [_INTERACTION_SHARE * np.sqrt(self.variances[pair].prod()) for pair in pairs]
        others += [_LEVEL_VARIANCE] * (len(gram) - owned - len(pairs))
        for _ in range(2):
            prior = np.concatenate([self.variances[owners], others])
            factor = cho_factor(gram / self._noise + np.diag(1 / prior), check_finite=False)
            covariance = cho_solve(factor, np.eye(len(prior)), check_finite=False)
            effects = covariance @ cross / self._noise
            learnt = 1 - covariance.diagonal() / prior  # how far each term is set by the data
            squares = np.bincount(owners, effects[:owned] ** 2) + self._usual**2 / 2
            self.variances = squares / (np.bincount(owners, learnt[:owned]) + 0.5)
            misfit = total - 2 * effects @ cross + effects @ gram @ effects
            self._noise = max(1, (misfit + 5) / (max(count - learnt.sum(), 0) + 5))
        return effects, covariance
