"""Bayesian ridge regression with automatic relevance determination.

The model is y = X w + noise. Each coefficient has a normal prior around 0, whose variance is a
multiple of the noise's. With these multiples on the diagonal of V, the posterior is

    covariance  S = (X'X + V^-1)^-1    (times the variance of the noise)
    mean        w = S X'y

All terms of one parameter share a prior variance, which is learnt from the data by MacKay's update
("Bayesian Interpolation", 1992):

    variance = sum(w_i^2) / sum(1 - S_ii / V_ii)    over the parameter's own terms i

The denominator counts the coefficients that the data determine. A parameter without an effect ends
with a variance near 0, so its terms add almost no noise to the fit.
"""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]

_TYPICAL_EFFECT = 0.05  # the size expected of a coefficient, in units of the noise
_HYPERPRIOR_WEIGHT = 0.2  # the typical effect enters the update as so many coefficients
_UPDATES = 6


def sparse_fit(terms: Numbers, owners: Indices, targets: Numbers, weights: Numbers) -> Numbers:
    """The fitted targets, whose mean must be 0. `owners` has the parameter of each term."""
    noise = np.sqrt(weights @ targets**2 / len(targets))
    if not noise > 0:
        return targets
    terms = terms - np.average(terms, axis=0, weights=weights)
    gram = terms.T @ (weights[:, None] * terms)
    products = terms.T @ (weights * targets / noise)

    variances = np.full(len(owners), (2 * _TYPICAL_EFFECT) ** 2)
    for _ in range(_UPDATES):
        posterior = np.linalg.inv(gram + np.diag(1 / variances))
        coefficients = posterior @ products
        squares = np.bincount(owners, coefficients**2) + _HYPERPRIOR_WEIGHT * _TYPICAL_EFFECT**2
        determined = np.bincount(owners, 1 - posterior.diagonal() / variances) + _HYPERPRIOR_WEIGHT
        variances = (squares / determined)[owners]
    return np.asarray(noise * terms @ coefficients)
