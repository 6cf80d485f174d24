"""Bayesian ridge regression that learns how large each parameter's effects may be."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, lapack

Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]

_USUAL_WEIGHT = 0.2  # of the usual effect, beside those of a parameter's own terms
_LARGEST_VARIANCE = 1e4


class Terms(NamedTuple):
    """A term's prior variance is a share of the geometric mean of its two parameters'."""

    first: Indices
    second: Indices  # the same, unless the term is a product
    shares: Numbers


class Fit(NamedTuple):
    effects: Numbers
    errors: Numbers  # in units of the noise
    noise: float  # the standard deviation of one result


class Regression:
    """`usual` is an effect's size until its own is known, in units of the noise."""

    def __init__(self, parameters: int, usual: float) -> None:
        self.variances, self._usual = np.full(parameters, (2 * usual) ** 2), usual

    def fit(self, products: Numbers, column: int, count: float, terms: Terms) -> Fit:
        """Of one column on the first ones, from all their sums of products.

        One step of MacKay's update then revises the variances, so idle parameters add no noise.
        """
        size, (first, second, shares) = len(terms.shares), terms
        prior = shares * np.sqrt(self.variances[first] * self.variances[second])
        cross, total = products[:size, column], products[column, column]
        root = cholesky(products[:size, :size] + np.diag(1 / prior), True, check_finite=False)
        inverse = lapack.dtrtri(root, lower=1)[0]
        effects, doubts = inverse.T @ (inverse @ cross), (inverse**2).sum(axis=0)
        noise = max(total - effects @ cross, 1e-12 * total, 1e-300) / max(count - 1, 1)
        is_own = first == second
        squares, learnt = (
            np.bincount(first, is_own * part, len(self.variances))
            for part in (effects**2 / shares / noise, 1 - doubts / prior)
        )
        variances = (squares + _USUAL_WEIGHT * self._usual**2) / (learnt + _USUAL_WEIGHT)
        self.variances = np.minimum(variances, _LARGEST_VARIANCE)
        return Fit(effects, np.sqrt(doubts), noise**0.5)
