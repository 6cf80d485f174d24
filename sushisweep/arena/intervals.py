"""Intervals for sums and differences of results from independent games."""

import math
from collections.abc import Iterable

from sushisweep.arena.tally import Estimate, Tally


def weighted_sum(terms: Iterable[tuple[float, Estimate]]) -> Estimate:
    """Joins the terms' own intervals. For a difference of win rates, this is Newcombe's method."""
    value = down = up = error = 0.0
    for weight, term in terms:
        low, high = sorted((weight * term.low, weight * term.high))
        value += weight * term.value
        down = math.hypot(down, weight * term.value - low)
        up = math.hypot(up, high - weight * term.value)
        error = math.hypot(error, weight * term.error)
    return Estimate(value, value - down, value + up, error)


def difference(a: Tally, b: Tally, measure: str = "win_rate", confidence: float = 0.95) -> Estimate:
    """`a` less `b`."""
    first, second = a.estimate(measure, confidence), b.estimate(measure, confidence)
    return weighted_sum([(1, first), (-1, second)])
