"""P-values, their correction for multiple tests, and the sizes of contrasts."""

import math

from scipy.special import ndtr

from sushisweep.arena.intervals import weighted_sum
from sushisweep.arena.tally import Estimate, Tally

ERROR_RATE = 0.05  # the chance that a family of tests makes any false claim
# Whether a parameter matters has two such families, the curves and the ablation. Each gets half.
SIGNIFICANCE_LEVEL = ERROR_RATE / 2


def holm(p_values: list[float]) -> list[float]:
    """Holm's step-down correction (1979).

    Of m p-values, the k-th smallest is multiplied by m - k + 1. None may fall below an earlier one.
    """
    corrected = [1.0] * len(p_values)
    largest = 0.0
    ascending = sorted(range(len(p_values)), key=lambda index: p_values[index])
    for rank, index in enumerate(ascending):
        largest = max(largest, min(1.0, p_values[index] * (len(p_values) - rank)))
        corrected[index] = largest
    return corrected


def two_sided_p_value(difference: Estimate) -> float:
    """Of no difference. The standard error is read from the half of the 95% interval nearer 0."""
    if difference.value > 0:
        half_width = difference.value - difference.low
    else:
        half_width = difference.high - difference.value
    if half_width > 0:
        return float(2 * ndtr(-1.96 * abs(difference.value) / half_width))
    return 1.0


def weighted_win_rate(terms: list[tuple[float, Tally]]) -> tuple[float, float, float]:
    """A weighted sum of independent win rates, and the ends of its 95% interval."""
    total = weighted_sum((weight, tally.estimate()) for weight, tally in terms)
    return total.value, total.low, total.high


def cost_ratio(terms: list[tuple[float, Tally]]) -> float:
    """The seconds per game of the terms with positive weights, over those with negative ones."""
    costs = [weight * tally.seconds / tally.games for weight, tally in terms]
    added = sum(cost for cost in costs if cost > 0)
    subtracted = -sum(cost for cost in costs if cost < 0)
    return added / subtracted if subtracted else math.nan
