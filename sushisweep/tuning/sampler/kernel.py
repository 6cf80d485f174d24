"""The covariance function of the Gaussian process, and the prior of its hyperparameters.

Each range is first warped to v, from 0 to 1 again (Snoek et al., "Input Warping for Bayesian
Optimization", 2014). The warp is asinh((position - zero) / width), which is linear for a large
width and logarithmic for a small one. So a range such as 0 to 20 may act as the logarithmic one
that it should have been.

Each parameter has a length scale L: the shorter, the more it matters. The covariance of two points
is the sum of two parts:

    joint     a^2 Matern52(distance of v / L), in which two options are 1 / L apart
    additive  b^2 sum over the parameters of  features(v) . features(v') / L^2

The joint part can hold any shape, such as a ridge or two peaks. In a small space its distance is
also sheared, so that the trials along a diagonal ridge count as neighbours. The additive part is a
polynomial in each parameter alone, which few trials suffice to fit, however many parameters there
are. The data decide between the parts, through a and b.

The prior length scale grows as the root of the number of parameters (Hvarfner et al., "Vanilla
Bayesian Optimization Performs Great in High Dimensions", 2024).
"""

import functools
from typing import NamedTuple

import numpy as np

from sushisweep.tuning.sampler.points import Columns
from sushisweep.tuning.sampler.regression import Indices, Numbers


class LogNormal(NamedTuple):
    median: float
    deviation: float  # of the logarithm


# Amplitudes and noise are in standard deviations of the results.
_RANGE_LENGTH = LogNormal(0.35, 0.8)
_CHOICE_LENGTH = LogNormal(1.5, 0.8)
_WARP_WIDTH = LogNormal(0.7, 1.2)
_JOINT_AMPLITUDE = LogNormal(1, 1)
_ADDITIVE_AMPLITUDE = LogNormal(0.3, 1)
_NOISE = LogNormal(0.5, 2)
# Few ranges can afford more freedom, before the fit begins to follow the noise.
_WARP_FREEDOM = 5  # divided by the number of ranges, and added to the width's deviation
_MOST_SHEARED_RANGES = 8

_POLYNOMIAL_SCALES = np.array([1, 0.7, 0.35, 0.2])  # of the Legendre polynomials of degree 1 to 4
_OPTION_SCALE = 2
_NO_WARP = 1000.0  # a width
_WARP_STEP = 1e-4  # for the derivative by the logarithm of the width


class Embedding(NamedTuple):
    """Points as the two parts of the covariance see them, with a row for each point."""

    coordinates: Numbers  # v / L for each range, and then a column for each option
    features: Numbers  # each polynomial for each range, and then a column for each option


class Kernel:
    """Its hyperparameters are one vector, in the order of `prior`.

    It has the logarithms of the lengths, widths, amplitudes and noise, and then the shears.
    """

    def __init__(self, columns: Columns, hyperparameters: Numbers | None = None) -> None:
        self.columns = columns
        self.hyperparameters = prior(columns)[0] if hyperparameters is None else hyperparameters
        self._pairs = _sheared_pairs(columns)
        logarithms, shears = np.split(self.hyperparameters, [columns.count + columns.ranges + 3])
        self._shear = np.eye(columns.ranges + len(columns.option_columns))
        self._shear[self._pairs] = shears
        values = np.exp(logarithms)
        self.lengths = values[: columns.count]
        self._is_warped = ~np.isnan(columns.zeros)
        self._zeros = np.nan_to_num(columns.zeros)
        self._widths = np.where(self._is_warped, values[columns.count : -3], _NO_WARP)
        self._joint, self._additive, self.noise = values[-3:]

    def warped(self, points: Numbers, width_factor: float = 1) -> Numbers:
        """The points' ranges alone, as v."""
        widths = self._widths * width_factor
        low, high = np.arcsinh((np.array([[0], [1]]) - self._zeros) / widths)
        positions = points[..., : self.columns.ranges]
        return np.asarray((np.arcsinh((positions - self._zeros) / widths) - low) / (high - low))

    def unwarped(self, warped: Numbers) -> Numbers:
        """Values of v as positions. What lies beyond an end is moved to that end."""
        low, high = np.arcsinh((np.array([[0], [1]]) - self._zeros) / self._widths)
        positions = self._zeros + self._widths * np.sinh(low + warped.clip(0, 1) * (high - low))
        return np.asarray(positions.clip(0, 1))

    def unsheared(self, moves: Numbers) -> Numbers:
        """Moves of the ranges, in length scales. Those that were alike in all directions now
        reach farther along a ridge than across it."""
        ranges = self.columns.ranges
        return np.asarray(moves @ np.linalg.inv(self._shear[:ranges, :ranges]))

    def embed(self, points: Numbers, width_factor: float = 1) -> Embedding:
        """A parameter without an effect lies in the middle, and its features are 0."""
        columns = self.columns
        warped = self.warped(points, width_factor)
        has_effect = ~np.isnan(warped)
        centred = np.where(has_effect, warped - 0.5, 0)
        lengths = self.lengths[: columns.ranges]
        options = columns.indicators(points) / self.lengths[columns.option_columns]
        polynomials = _legendre(2 * centred) * (has_effect / lengths)
        scaled = [scale * part for scale, part in zip(_POLYNOMIAL_SCALES, polynomials, strict=True)]
        return Embedding(
            coordinates=np.hstack([centred / lengths, options / np.sqrt(2)]),
            features=self._additive * np.hstack([*scaled, _OPTION_SCALE * options]),
        )

    def covariance(self, first: Embedding, second: Embedding) -> Numbers:
        r = _scaled_distances(first.coordinates @ self._shear, second.coordinates @ self._shear)
        # In place, since a new matrix for each step would cost more than the arithmetic.
        covariance = r / 3
        covariance += 1
        covariance *= r
        covariance += 1
        covariance *= np.exp(np.subtract(2 * np.log(self._joint), r, out=r), out=r)
        covariance += np.matmul(first.features, second.features.T, out=r)
        return covariance

    def variance(self, points: Embedding) -> Numbers:
        return np.asarray(self._joint**2 + (points.features**2).sum(axis=1))

    def gradient(
        self, points: Numbers, here: Embedding, weights: Numbers, sensitivity: Numbers
    ) -> Numbers:
        """Of the log posterior density, by the hyperparameters. `here` embeds the points.

        `sensitivity` is twice the derivative of the log likelihood by the trials' covariance
        matrix. The chain rule goes from there to the embedding, and then to the hyperparameters.
        """
        columns = self.columns
        sheared = here.coordinates @ self._shear
        r = _scaled_distances(sheared, sheared)
        decay = np.exp(2 * np.log(self._joint) - r)
        decay *= sensitivity
        slopes = decay * r
        by_joint = np.vdot(slopes, r) / 3
        slopes += decay
        by_joint += slopes.sum()
        by_sheared = 5 / 3 * (slopes @ sheared - slopes.sum(axis=1)[:, None] * sheared)
        by_coordinates = by_sheared @ self._shear.T
        by_features = sensitivity @ here.features

        ranges = np.arange(columns.ranges)
        coordinate_owners = np.r_[ranges, columns.option_columns]
        feature_owners = np.r_[np.tile(ranges, len(_POLYNOMIAL_SCALES)), columns.option_columns]

        def by_parameter(change: Embedding) -> Numbers:
            joint = np.einsum("ij,ij->j", by_coordinates, change.coordinates)
            additive = np.einsum("ij,ij->j", by_features, change.features)
            return np.asarray(
                np.bincount(coordinate_owners, joint) + np.bincount(feature_owners, additive)
            )

        wider = self.embed(points, np.exp(_WARP_STEP))
        widening = Embedding(wider.coordinates - here.coordinates, wider.features - here.features)
        of_likelihood = np.r_[
            -by_parameter(here),
            self._is_warped * by_parameter(widening)[ranges] / _WARP_STEP,
            by_joint,
            np.vdot(by_features, here.features),
            self.noise**2 * (sensitivity.diagonal() / weights).sum(),
            (here.coordinates.T @ by_sheared)[self._pairs],
        ]
        means, deviations = prior(columns)
        return np.asarray(of_likelihood - (self.hyperparameters - means) / deviations**2)


@functools.lru_cache(maxsize=4)
def prior(columns: Columns) -> tuple[Numbers, Numbers]:
    """The mean and the standard deviation of each hyperparameter."""
    lengths = [_RANGE_LENGTH] * columns.ranges + [_CHOICE_LENGTH] * len(columns.option_counts)
    others = [_WARP_WIDTH] * columns.ranges + [_JOINT_AMPLITUDE, _ADDITIVE_AMPLITUDE, _NOISE]
    medians, deviations = np.array(lengths + others).T
    medians[: columns.count] *= np.sqrt(columns.count)
    deviations[columns.count : -3] += _WARP_FREEDOM / max(columns.ranges, 1)
    shears = np.zeros(len(_sheared_pairs(columns)[0]))
    shear_deviations = shears + max(columns.ranges - 1, 1) ** -0.5
    return np.r_[np.log(medians).round(6), shears], np.r_[deviations, shear_deviations]


def _sheared_pairs(columns: Columns) -> tuple[Indices, Indices]:
    """Each pair of ranges, or none in a large space."""
    sheared = columns.ranges if columns.ranges <= _MOST_SHEARED_RANGES else 0
    first, second = np.triu_indices(sheared, 1)
    return first, second


def _scaled_distances(a: Numbers, b: Numbers) -> Numbers:
    """Times the root of 5, as the Matern function has them."""
    squares: Numbers = (-10 * a) @ b.T
    squares += 5 * (a * a).sum(axis=1)[:, None]
    squares += 5 * (b * b).sum(axis=1)
    return np.sqrt(squares.clip(0, out=squares), out=squares)


def _legendre(t: Numbers) -> Numbers:
    square = t * t
    quartic = ((35 * square - 30) * square + 3) / 8
    return np.array([t, (3 * square - 1) / 2, (5 * square - 3) * t / 2, quartic])
