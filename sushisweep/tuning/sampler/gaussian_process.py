"""Gaussian-process regression (Rasmussen and Williams, 2006), and the fit of its hyperparameters.

With K the trials' covariance matrix, noise included, and k their covariances with a new point:

    mean      k' K^-1 y
    variance  prior variance - k' K^-1 k

A trial's noise has a variance that is inversely proportional to its weight. Each group of trials
has an offset of its own, and predictions are for the mean of the groups.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from sushisweep.tuning.sampler.kernel import Embedding, Kernel
from sushisweep.tuning.sampler.points import Pinned, Switches
from sushisweep.tuning.sampler.regression import Numbers
from sushisweep.tuning.sampler.training import TrainingSet

_LEAST_NOISE = 1e-6  # a variance, which keeps K invertible for an objective without noise
_LARGEST_HYPERPARAMETER = 6  # most are logarithms

# Rprop's steps.
_FIRST_STEP = 0.2
_LEAST_STEP = 0.06
_LARGEST_STEP = 0.5


class GaussianProcess:
    def __init__(self, kernel: Kernel, data: TrainingSet) -> None:
        self.kernel = kernel
        self.data = data
        self._switches = Switches(kernel.columns, data.points)
        self._trials = kernel.embed(data.points)
        # The prior variance of the mean of all groups' offsets. Each offset has a variance of 1.
        self._offset_variance = 1 / (data.groups.max() + 1)

        noises = kernel.noise**2 / data.weights + _LEAST_NOISE
        covariance = kernel.covariance(self._trials, self._trials)
        covariance += data.groups[:, None] == data.groups
        covariance[np.diag_indices_from(covariance)] += noises
        # Every prediction multiplies by this inverse, which is quicker than solving each time.
        factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        self._inverse_factor, _ = lapack.dtrtri(factor, lower=1, overwrite_c=1)
        self._coefficients = self._inverse_factor.T @ (self._inverse_factor @ data.results)
        offsets = np.bincount(data.groups, self._coefficients)[data.groups]
        self._fitted = data.results - noises * self._coefficients - offsets

    def best_played(self, pinned: Pinned) -> Numbers:
        """The points of the trials that have these options, by falling mean."""
        points = self.data.points[np.argsort(-self._fitted.round(9), kind="stable")]
        return np.asarray(points[(points[:, list(pinned)] == list(pinned.values())).all(axis=1)])

    def predict(self, points: Numbers) -> tuple[Numbers, Numbers]:
        """The mean and the standard deviation at each point."""
        embedding, means, explained = self._condition(points)
        variances = self.kernel.variance(embedding) + self._offset_variance
        return means, np.sqrt((variances - np.einsum("ij,ij->j", explained, explained)).clip(1e-12))

    def predict_jointly(self, points: Numbers) -> tuple[Numbers, Numbers]:
        """The means, and their covariance matrix."""
        embedding, means, explained = self._condition(points)
        covariance = self.kernel.covariance(embedding, embedding) + self._offset_variance
        return means, covariance - explained.T @ explained

    def differences(self, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
        """How much better each first point is than its second: the mean and the deviation."""
        means, covariance = self.predict_jointly(np.vstack([first, second]))
        contrasts = np.hstack([np.eye(len(first)), -np.eye(len(second))])
        variances = ((contrasts @ covariance) * contrasts).sum(axis=1)
        return contrasts @ means, np.sqrt(variances.clip(1e-12))

    def gradient(self) -> Numbers:
        """Of the hyperparameters' log posterior density; see equation 5.9 of the book."""
        sensitivity = np.outer(self._coefficients, self._coefficients)
        sensitivity -= self._inverse_factor.T @ self._inverse_factor
        return self.kernel.gradient(self.data.points, self._trials, self.data.weights, sensitivity)

    def _condition(self, points: Numbers) -> tuple[Embedding, Numbers, Numbers]:
        """The last is a matrix V, for which the trials take V'V off the points' covariance."""
        embedding = self.kernel.embed(self._switches.applied(points))
        with_trials = self.kernel.covariance(embedding, self._trials)
        with_trials += self._offset_variance
        explained = blas.dtrmm(1, self._inverse_factor, with_trials.T, lower=1)
        return embedding, with_trials @ self._coefficients, explained


class HyperparameterFit(NamedTuple):
    """Gradient ascent by Rprop (Riedmiller and Braun, 1993), which goes on with each generation.

    It uses only the gradient's signs, so the last digits of a processor's sums cannot matter.
    """

    kernel: Kernel
    steps: Numbers  # the last step of each hyperparameter, with its sign

    @classmethod
    def starting_at(cls, kernel: Kernel) -> "HyperparameterFit":
        return cls(kernel, np.zeros(len(kernel.hyperparameters)))

    def fitted_to(
        self, data: TrainingSet, steps: int
    ) -> tuple["HyperparameterFit", GaussianProcess]:
        """The last step takes effect only in the next fit, which saves time."""
        fit = self
        for _ in range(steps):
            process = GaussianProcess(fit.kernel, data)
            fit = fit._stepped(process)
        return fit, process

    def _stepped(self, process: GaussianProcess) -> "HyperparameterFit":
        """A step grows while its direction stays, and shrinks when that turns."""
        directions = np.sign(process.gradient().round(5))
        sizes = abs(self.steps) * np.where(directions * self.steps > 0, 1.3, 0.5)
        sizes = np.where(self.steps == 0, _FIRST_STEP, sizes.clip(_LEAST_STEP, _LARGEST_STEP))
        steps = directions * sizes
        moved = self.kernel.hyperparameters + steps
        bounded = moved.clip(-_LARGEST_HYPERPARAMETER, _LARGEST_HYPERPARAMETER)
        return HyperparameterFit(Kernel(self.kernel.columns, bounded), steps)
