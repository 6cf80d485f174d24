"""A smooth curve through noisy points, with a band that allows for peaks and steps.

Many small regressions are fitted: polynomials, and low ones with a kink, a step or a peak at each
place. Each counts by how well it explains the points for its size. The band is that of the whole
mixture, so it is narrow where the points agree on a simple shape and wide where they may not.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, softmax

Numbers = NDArray[np.float64]

_TERM_COST = 1.6  # in log-likelihood, for each coefficient
_NOTCH_COST = 4  # a narrow dip between good values is far less likely than a narrow peak
_HIGHEST_DEGREE = 5
_PLACES = 24  # at most, for a kink, step or peak
_PEAK_WIDTHS = (0.06, 0.1, 0.15, 0.22)  # to either side, as shares of the range


class Fit(NamedTuple):
    value: Numbers
    low: Numbers
    high: Numbers
    shortfall_p: Numbers  # the chance that each point is as high as the highest


@functools.lru_cache(maxsize=512)
def smooth(at: tuple[float, ...], seen: tuple[float, ...], errors: tuple[float, ...]) -> Fit:
    """`at` rises from 0 to 1. The errors are standard errors, and above 0."""
    precision, means, covariances, evidence = np.array(errors) ** -2, [], [], []
    for terms, rivals, has_peak in _shapes(np.array(at)):
        solver = np.linalg.pinv(terms / np.array(errors)[:, None])
        effects = solver @ np.divide(seen, errors)
        means.append(terms @ effects)
        covariances.append(terms @ solver @ solver.T @ terms.T)
        cost = _TERM_COST * terms.shape[1] + _NOTCH_COST * (has_peak and effects[-1] < 0)
        evidence.append(-precision @ (seen - means[-1]) ** 2 / 2 - cost - np.log(rivals))
    shares, mean, covariance = softmax(evidence), np.array(means), np.array(covariances)
    variance = covariance.diagonal(axis1=1, axis2=2)
    value = shares @ mean
    peak = int(value.argmax())
    doubt = variance + variance[:, [peak]] - 2 * covariance[:, peak]
    tiny = 1e-6 * min(errors)  # a flat shape ties every point with the peak
    as_high = ndtr((mean - mean[:, [peak]]) / np.sqrt(np.maximum(doubt, tiny**2)))
    low, high = (_quantile(shares, mean, np.sqrt(variance), q) for q in (0.025, 0.975))
    return Fit(value, low, high, shares @ as_high)


def separate(seen: Numbers, errors: Numbers) -> Fit:
    """For points that have no order, or are too few to share a shape."""
    peak = seen.argmax()
    as_high = ndtr((seen - seen[peak]) / np.hypot(errors, errors[peak]))
    return Fit(seen, seen - 1.96 * errors, seen + 1.96 * errors, as_high)


def _shapes(x: Numbers) -> Iterator[tuple[Numbers, float, bool]]:
    """Each regression's terms, how many share its prior chance, and whether it ends in a peak."""
    powers = np.polynomial.legendre.legvander(2 * x - 1, _HIGHEST_DEGREE).astype(float)
    for size in range(1, min(_HIGHEST_DEGREE + 1, len(x) - 1) + 1):
        yield powers[:, :size], 1, False
    yield np.eye(len(x)), 1, False
    places = x[np.unique(np.linspace(0, len(x) - 1, _PLACES).round().astype(int))]
    for gap, place in zip(np.diff(places), places[1:], strict=True):
        for size in range(1, min(4, len(x) - 1)):  # a step is likelier where the gap is wide
            yield np.column_stack([powers[:, :size], x >= place]), 1 / max(gap, 1e-9), False
    kinks = [abs(x - place) for place in places[1:-1]]
    tents = [np.maximum(0, width - kink) for kink in kinks for width in _PEAK_WIDTHS]
    for features, sizes in ((kinks, (2, 3)), (tents, (1, 3))):
        for size in sizes:
            for feature in features if size + 1 < len(x) else ():
                yield np.column_stack([powers[:, :size], feature]), len(features), features is tents


def _quantile(shares: Numbers, mean: Numbers, error: Numbers, share: float) -> Numbers:
    """Of a mixture of normal distributions at each point, by bisection."""
    low, high = (mean - 4 * error).min(axis=0), (mean + 4 * error).max(axis=0)
    for _ in range(30):
        middle = (low + high) / 2
        is_above = shares @ ndtr((middle - mean) / error) > share
        low, high = np.where(is_above, low, middle), np.where(is_above, middle, high)
    return np.asarray((low + high) / 2)
