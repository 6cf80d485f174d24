"""Curves that might have given some noisy points, drawn in proportion to their chance.

The prior is a mixture of Gaussian processes: lines, smooth curves and rough ones, and a step or a
peak at each place, all in several sizes. So the draws lie close where the points agree on a simple
shape, and far apart where they may not. Heights are in standard deviations of one game.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

Numbers = NDArray[np.float64]

DRAWS = 2000
_SIZES = (0.025, 0.07, 0.2, 0.6, 2.0)
_FEATURE_SIZES = (0.08, 0.25, 0.8)
_PEAKS = ((0.06, 1), (0.15, 1), (0.06, 2), (0.13, 2))  # a share of the range, and pointed or round
_CLIFFS = (0.01, 0.04, 0.1, 0.2)  # at an end of the range
_PLACES = 33  # for a peak; a step may be in as many gaps
_PEAK_ODDS = 0.7  # a peak's expected height over its doubt; a narrow dip is far less likely
# A correction's usual size; how much of its curve it may be; and the chance of each.
_SLIGHT, _SHARES, _CHANCES = 0.01, (0.08, 0.7), (0.88, 0.07)
_LEVEL = 100.0  # the variance of a curve's level
_NEGLIGIBLE = 1e-10


class Prior(NamedTuple):
    """A row for each process."""

    chances: Numbers
    means: Numbers
    covariances: Numbers


@functools.lru_cache(maxsize=8)
def any_shape(places: tuple[float, ...] | int) -> Prior:
    """For points at places from 0 to 1, or for so many points that have no order."""
    if isinstance(places, int):
        shapes = [(1.0, np.zeros(places), size**2 * np.eye(places)) for size in _SIZES[1:]]
    else:
        shapes = list(_shapes(np.array(places)))
    chances, means, covariances = map(np.array, zip(*shapes, strict=True))
    return Prior(chances / chances.sum(), means, covariances)


def mostly_flat(shapes: Prior, lead: Numbers) -> Prior:
    """For a correction to the curve `lead`: a slight one, a share of that curve, or any other."""
    shape = shapes.covariances[0]  # the plainest
    slight = _SLIGHT**2 * shape / (shape.diagonal().mean() + _NEGLIGIBLE)
    scaled = np.outer(lead - lead.mean(), lead - lead.mean())
    others = slice(None, None, 1 + len(shapes.chances) // 200)  # a sample of them will do
    own = [slight + share**2 * scaled for share in _SHARES]
    return Prior(
        np.concatenate([_CHANCES, (1 - sum(_CHANCES)) * softmax(np.log(shapes.chances[others]))]),
        np.zeros((len(own) + len(shapes.chances[others]), len(lead))),
        np.concatenate([own, shapes.covariances[others]]),
    )


def drawn(prior: Prior, seen: Numbers, errors: Numbers, rng: np.random.Generator) -> Numbers:
    """A row for each of DRAWS curves. The errors are standard errors, and above 0."""
    level, noise = np.average(seen, weights=errors**-2), np.diag(errors**2)
    misses, spread = seen - level - prior.means, prior.covariances + _LEVEL + noise
    roots = np.linalg.cholesky(spread)
    pulls = np.linalg.solve(spread, misses[..., None])[..., 0]
    sizes = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    chances = softmax(np.log(prior.chances) - sizes - (misses * pulls).sum(axis=1) / 2)
    which = np.searchsorted(chances.cumsum(), (np.arange(DRAWS // 2) + 0.5) / (DRAWS // 2))
    curves = []
    for index, count in zip(*np.unique(which, return_counts=True), strict=True):
        doubt = noise - noise @ np.linalg.solve(spread[index], noise)
        root = np.linalg.cholesky(doubt + _NEGLIGIBLE * np.eye(len(seen)) + 1e-7 * noise)
        luck = rng.standard_normal((count, len(seen))) @ root.T
        curves += [seen - errors**2 * pulls[index] + side for side in (luck, -luck)]
    return rng.permutation(np.concatenate(curves))


def _shapes(x: Numbers) -> Iterator[tuple[float, Numbers, Numbers]]:
    """Each with its chance, its mean and its covariance."""
    apart, zero = abs(x - x[:, None]), np.zeros(len(x))
    line = 4 * np.outer(x - 0.5, x - 0.5)
    gentle, wavy = (np.exp(-((apart / width) ** 2) / 2) for width in (0.6, 0.25))
    for chance, shape in (
        (0.16, line),
        (0.22, 2 * gentle),
        (0.08, wavy),
        (0.04, np.exp(-3 * apart)),
    ):
        for size in _SIZES:
            yield chance / len(_SIZES), zero, size**2 * shape
    yield 0.01, zero, 0.2**2 * np.eye(len(x))
    gaps = np.unique(np.linspace(1, len(x) - 1, _PLACES).round().astype(int))
    offsets = [abs(x - place) for place in np.linspace(0, 1, _PLACES)]
    peaks = [np.exp(-((off / width) ** power)) for off in offsets for width, power in _PEAKS]
    cliffs = [np.exp(-abs(x - end) / width) for end in (0, 1) for width in _CLIFFS]
    steps = [1.0 * (x >= x[gap]) for gap in gaps]
    for chance, features, odds in (
        (0.27, peaks, _PEAK_ODDS),
        (0.14, cliffs, -0.5),
        (0.08, steps, 0),
    ):
        share = chance / len(features) / len(_FEATURE_SIZES) / 2
        for feature in features:
            for size in _FEATURE_SIZES:
                for ground in (0.02**2 * gentle, 0.3**2 * gentle):
                    yield (
                        share,
                        odds * size * feature,
                        size**2 * np.outer(feature, feature) + ground,
                    )
