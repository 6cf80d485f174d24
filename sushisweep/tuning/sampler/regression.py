"""Bayesian ridge regression with automatic relevance determination.

The model is y = X w + noise. Each coefficient has a normal prior around 0, whose variance is a
multiple of the noise's. With these multiples on the diagonal of V, the posterior is

    covariance  S = (X'X + V^-1)^-1    (times the variance of the noise)
    mean        w = S X'y

All terms of one parameter share a prior variance, which is learnt from the data. After each fit
it takes one step of MacKay's update ("Bayesian Interpolation", 1992):

    variance = sum(w_i^2) / sum(1 - S_ii / V_ii)    over the parameter's own terms i

The denominator counts the coefficients that the data determine. A parameter without an effect ends
with a variance near 0, so its terms add almost no noise to the fit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, lapack

Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]

_HYPERPRIOR_WEIGHT = 0.2  # the typical effect enters the update as so many coefficients
_LARGEST_VARIANCE = 1e4


class Terms(NamedTuple):
    """For each column of X, the parameters that it belongs to.

    Its prior variance is its scale, times the geometric mean of the two parameters' variances.
    """

    first: Indices
    second: Indices  # the same as the first, unless the term is an interaction
    scales: Numbers

    def head(self, count: int) -> "Terms":
        return Terms(self.first[:count], self.second[:count], self.scales[:count])


class Fit(NamedTuple):
    coefficients: Numbers
    standard_errors: Numbers  # in units of the noise
    noise: float  # the standard deviation of one observation


class RidgeRegression:
    def __init__(self, parameters: int, typical_effect: float) -> None:
        """`typical_effect` is the size expected of a coefficient, in units of the noise."""
        self._typical_effect = typical_effect
        self._first_variance = (2 * typical_effect) ** 2
        self.variances = np.full(parameters, self._first_variance)

    def forget(self, parameters: Indices) -> None:
        """Allow again that these parameters matter."""
        self.variances[parameters] = np.maximum(self.variances[parameters], self._first_variance)

    def fit(self, gram: Numbers, target: int, observations: float, terms: Terms) -> Fit:
        """Fit a column of a matrix A on its first columns, one for each term, given `gram` = A'A.

        This also updates the prior variances.
        """
        size = len(terms.scales)
        prior = terms.scales * np.sqrt(self.variances[terms.first] * self.variances[terms.second])
        precision = gram[:size, :size] + np.diag(1 / prior)
        cross_products = gram[:size, target]
        total_squares = gram[target, target]

        # With precision = L L', the posterior covariance is inverse(L)' inverse(L).
        factor = cholesky(precision, lower=True, check_finite=False)
        inverse_factor, _ = lapack.dtrtri(factor, lower=1)
        coefficients = inverse_factor.T @ (inverse_factor @ cross_products)
        posterior = (inverse_factor**2).sum(axis=0)

        # The lower bounds keep the noise above 0 where the fit is perfect.
        residual = max(total_squares - coefficients @ cross_products, 1e-12 * total_squares, 1e-300)
        noise_variance = residual / max(observations - 1, 1)
        squares = coefficients**2 / terms.scales / noise_variance
        self._update_variances(terms, squares, determined=1 - posterior / prior)
        return Fit(coefficients, np.sqrt(posterior), noise_variance**0.5)

    def _update_variances(self, terms: Terms, squares: Numbers, determined: Numbers) -> None:
        is_own = terms.first == terms.second

        def by_parameter(values: Numbers) -> Numbers:
            return np.asarray(np.bincount(terms.first, is_own * values, len(self.variances)))

        numerators = by_parameter(squares) + _HYPERPRIOR_WEIGHT * self._typical_effect**2
        denominators = by_parameter(determined) + _HYPERPRIOR_WEIGHT
        self.variances = np.minimum(numerators / denominators, _LARGEST_VARIANCE)
