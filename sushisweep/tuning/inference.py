"""P-values, and the sizes of contrasts."""

import math

from scipy.special import ndtr

from sushisweep.arena.intervals import weighted_sum
from sushisweep.arena.tally import Estimate, Tally

# The promise is that at most 5% of studies call an idle parameter important. The curves and the
# ablation get half of that each.
FALSE_ALARMS = 0.025


def holm(p_values: list[float]) -> list[float]:
    corrected, worst = {}, 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = worst = max(worst, min(1.0, p_values[index] * (len(p_values) - place)))
    return [corrected[index] for index in range(len(p_values))]


def two_sided(gap: Estimate) -> float:
    """The p-value of no difference, from the end of the 95% interval that is nearer to it."""
    reach = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
    return float(2 * ndtr(-1.96 * abs(gap.value) / reach)) if reach > 0 else 1.0


def weighted_win_rate(terms: list[tuple[float, Tally]]) -> tuple[float, float, float]:
    """A weighted sum of independent win rates, with its 95% interval."""
    return weighted_sum((weight, tally.estimate()) for weight, tally in terms)[:3]


def cost_ratio(terms: list[tuple[float, Tally]]) -> float:
    """Seconds a game of the terms that are added, over those of the terms that are taken off."""
    costs = [weight * tally.seconds / tally.games for weight, tally in terms]
    taken_off = -sum(cost for cost in costs if cost < 0)
    return sum(cost for cost in costs if cost > 0) / taken_off if taken_off else math.nan
