"""Confidence intervals for weighted sums and differences of results from independent games.

The method is MOVER, the method of variance estimates recovery (Zou, Huang and Zhang, 2009). It
builds the interval of a sum of terms x_i from the terms' own intervals (l_i, u_i):

    low  = sum(x_i) - sqrt(sum((x_i - l_i)^2))
    high = sum(x_i) + sqrt(sum((u_i - x_i)^2))

For a difference of two win rates with Wilson intervals, this is Newcombe's method (1998).
"""

import math
from collections.abc import Iterable

from sushisweep.arena.tally import Estimate, Tally


def weighted_sum(terms: Iterable[tuple[float, Estimate]]) -> Estimate:
    """The sum of weight * estimate over the (weight, estimate) pairs."""
    value = below = above = error = 0.0
    for weight, term in terms:
        low, high = sorted((weight * term.low, weight * term.high))  # a weight may be negative
        value += weight * term.value
        below = math.hypot(below, weight * term.value - low)
        above = math.hypot(above, high - weight * term.value)
        error = math.hypot(error, weight * term.error)
    return Estimate(value, value - below, value + above, error)


def difference(
    first: Tally, second: Tally, measure: str = "win_rate", confidence: float = 0.95
) -> Estimate:
    """The measure of `first` minus that of `second`."""
    return weighted_sum(
        [(1, first.estimate(measure, confidence)), (-1, second.estimate(measure, confidence))]
    )
