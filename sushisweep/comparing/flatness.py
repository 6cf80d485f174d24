"""Testing whether a curve is flat.

Each alternative to a flat curve is a linear model. Its test is the chi-squared test of weighted
least squares with known variances, against a constant. A weighted Bonferroni correction joins
the tests: p = min(p_i / w_i), where the weights w_i add up to at most 1.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from sushisweep.comparing.smoothing import Numbers


def flatness_p_value(observed: Numbers, errors: Numbers, places: Sequence[float] | None) -> float:
    """`errors` are standard errors. Points without an order have no `places`."""
    count = len(observed)
    if count < 2:
        return 1.0

    def test(*regressors: Numbers) -> float:
        weights = 1 / errors
        design = np.column_stack([np.ones(count), *regressors]) * weights[:, None]
        basis, _ = np.linalg.qr(design)
        beyond_constant = (basis.T @ (observed * weights))[1:]
        return float(chdtrc(len(regressors), (beyond_constant**2).sum()))

    indicators = np.eye(count)
    any_shape = test(*indicators[1:])
    if places is None:
        return any_shape
    x = np.array(places)
    best_step = min(test(indicators[:end].sum(axis=0)) for end in range(1, count))
    weighted_tests = [
        (0.35, test(x)),  # a trend
        (0.15, test(x, x * x)),  # a hill or a valley
        (0.13, test(indicators[0])),  # the first point differs
        (0.07, test(indicators[-1])),  # the last point differs
        (0.2 / count, best_step),
        (0.1, any_shape),
    ]
    return min(1.0, *(p_value / weight for weight, p_value in weighted_tests))
