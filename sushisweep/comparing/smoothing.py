"""Bayesian smoothing of noisy points, with a mixture of Gaussian processes as the prior.

Component i of the prior has a weight w_i, a mean m_i and a covariance K_i. Given observations y
with the noise covariance N, the posterior is again a mixture (Rasmussen and Williams, "Gaussian
Processes for Machine Learning", chapter 2). With S_i = K_i + N, its component i has

    weight      proportional to w_i * Normal(y; m_i, S_i)
    mean        y - N S_i^-1 (y - m_i)
    covariance  N - N S_i^-1 N

The components are lines, smooth and rough curves, and a peak or a step at each place, all in
several sizes. So the posterior is narrow where the points agree on a simple shape, and wide where
they do not. Heights are in standard deviations of one game's result.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

Numbers = NDArray[np.float64]

DRAWS = 2000

# Curves that vary everywhere.
_AMPLITUDES = (0.025, 0.07, 0.2, 0.6, 2.0)

# Curves with one feature, on a smooth background. Widths are shares of the range.
_FEATURE_HEIGHTS = (0.08, 0.25, 0.8)
_BACKGROUND_AMPLITUDES = (0.02, 0.3)
_PEAK_SHAPES = ((0.06, 1), (0.15, 1), (0.06, 2), (0.13, 2))  # width; 1 is pointed and 2 is round
_CLIFF_WIDTHS = (0.01, 0.04, 0.1, 0.2)  # at either end of the range
_FEATURE_PLACES = 33
# A feature's mean height, in its standard deviations: a narrow peak is likelier than a narrow dip,
# and a curve is likelier to fall at its end than to rise.
_PEAK_MEAN = 0.7
_CLIFF_MEAN = -0.5

# A correction to a known curve is slight, plus a small or a large multiple of that curve.
_SLIGHT_AMPLITUDE = 0.01
_CORRECTION_MULTIPLES = (0.08, 0.7)
_CORRECTION_WEIGHTS = (0.88, 0.07)  # the rest of the weight is for any other shape
_MOST_OTHER_SHAPES = 200

_LEVEL_VARIANCE = 100.0  # a nearly flat prior on the curve's overall level
_JITTER = 1e-10


class Component(NamedTuple):
    weight: float
    mean: Numbers
    covariance: Numbers


class Mixture(NamedTuple):
    """The first axis of each array is the component."""

    weights: Numbers
    means: Numbers
    covariances: Numbers


@functools.lru_cache(maxsize=8)
def ordered_prior(places: tuple[float, ...]) -> Mixture:
    """For points at these places, from 0 to 1."""
    x = np.array(places)
    return _mixture([*_global_shapes(x), *_local_features(x)])


def unordered_prior(count: int) -> Mixture:
    """For points that have no order, and so vary independently."""
    variances = [amplitude**2 for amplitude in _AMPLITUDES[1:]]
    return _mixture(
        [Component(1.0, np.zeros(count), variance * np.eye(count)) for variance in variances]
    )


def correction_prior(prior: Mixture, curve: Numbers) -> Mixture:
    """For the difference between `curve` and a closely related curve. It is most likely flat."""
    simplest = prior.covariances[0]
    slight = _SLIGHT_AMPLITUDE**2 * simplest / (simplest.diagonal().mean() + _JITTER)
    along_curve = np.outer(curve - curve.mean(), curve - curve.mean())
    usual = [slight + multiple**2 * along_curve for multiple in _CORRECTION_MULTIPLES]
    sample = slice(None, None, 1 + len(prior.weights) // _MOST_OTHER_SHAPES)
    other_weights = (1 - sum(_CORRECTION_WEIGHTS)) * softmax(np.log(prior.weights[sample]))
    weights = np.concatenate([_CORRECTION_WEIGHTS, other_weights])
    covariances = np.concatenate([usual, prior.covariances[sample]])
    return Mixture(weights, np.zeros((len(weights), len(curve))), covariances)


def posterior_draws(
    prior: Mixture, observed: Numbers, errors: Numbers, rng: np.random.Generator
) -> Numbers:
    """DRAWS curves, one in each row. `errors` are the observations' standard errors, above 0."""
    noise = np.diag(errors**2)
    residuals = observed - np.average(observed, weights=errors**-2) - prior.means
    marginals = prior.covariances + _LEVEL_VARIANCE + noise  # S_i
    solved = np.linalg.solve(marginals, residuals[..., None])[..., 0]
    half_log_determinants = np.log(np.linalg.cholesky(marginals).diagonal(axis1=1, axis2=2))
    weights = softmax(
        np.log(prior.weights)
        - half_log_determinants.sum(axis=1)
        - (residuals * solved).sum(axis=1) / 2
    )
    # Components are chosen by systematic sampling, and curves drawn in antithetic pairs.
    pairs = DRAWS // 2
    chosen = np.searchsorted(weights.cumsum(), (np.arange(pairs) + 0.5) / pairs)
    curves = []
    for index, count in zip(*np.unique(chosen, return_counts=True), strict=True):
        mean = observed - errors**2 * solved[index]
        covariance = noise - noise @ np.linalg.solve(marginals[index], noise)
        root = np.linalg.cholesky(covariance + _JITTER * np.eye(len(observed)) + 1e-7 * noise)
        deviations = rng.standard_normal((count, len(observed))) @ root.T
        curves += [mean + deviations, mean - deviations]
    return rng.permutation(np.concatenate(curves))


def _mixture(components: list[Component]) -> Mixture:
    weights, means, covariances = map(np.array, zip(*components, strict=True))
    return Mixture(weights / weights.sum(), means, covariances)


def _squared_exponential(x: Numbers, length_scale: float) -> Numbers:
    return np.exp(-((abs(x - x[:, None]) / length_scale) ** 2) / 2)


def _global_shapes(x: Numbers) -> Iterator[Component]:
    """Half of the prior's weight, with the simplest shape first."""
    weighted_kernels = [
        (0.16, 4 * np.outer(x - 0.5, x - 0.5)),  # a line
        (0.22, 2 * _squared_exponential(x, 0.6)),  # a gentle curve
        (0.08, _squared_exponential(x, 0.25)),  # a wavy one
        (0.04, np.exp(-3 * abs(x - x[:, None]))),  # a rough one
    ]
    for weight, kernel in weighted_kernels:
        for amplitude in _AMPLITUDES:
            yield Component(weight / len(_AMPLITUDES), np.zeros(len(x)), amplitude**2 * kernel)
    yield Component(0.01, np.zeros(len(x)), 0.2**2 * np.eye(len(x)))  # no shape at all


def _local_features(x: Numbers) -> Iterator[Component]:
    """The other half: a peak, a cliff at one end, or a step between two points."""
    peaks = [
        np.exp(-((abs(x - centre) / width) ** power))
        for centre in np.linspace(0, 1, _FEATURE_PLACES)
        for width, power in _PEAK_SHAPES
    ]
    cliffs = [np.exp(-abs(x - end) / width) for end in (0, 1) for width in _CLIFF_WIDTHS]
    step_starts = np.unique(np.linspace(1, len(x) - 1, _FEATURE_PLACES).round().astype(int))
    steps = [np.where(x >= x[start], 1.0, 0.0) for start in step_starts]
    smooth = _squared_exponential(x, 0.6)
    families = [(0.27, peaks, _PEAK_MEAN), (0.14, cliffs, _CLIFF_MEAN), (0.08, steps, 0.0)]
    for family_weight, features, mean in families:
        weight = family_weight / len(features) / len(_FEATURE_HEIGHTS) / len(_BACKGROUND_AMPLITUDES)
        for feature in features:
            for height in _FEATURE_HEIGHTS:
                for background in _BACKGROUND_AMPLITUDES:
                    covariance = height**2 * np.outer(feature, feature) + background**2 * smooth
                    yield Component(weight, mean * height * feature, covariance)
