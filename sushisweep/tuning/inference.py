"""What the fresh games allow one to say: which parameters matter, and how large a contrast is."""

import math
import statistics
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from scipy.special import chdtrc, ndtr

from sushisweep.arena.intervals import weighted_sum
from sushisweep.arena.tally import Estimate, Tally

# The promise is that at most 5% of studies call an idle parameter important. The curves and the
# ablation get half of that each.
FALSE_ALARMS = 0.025


class Importance(NamedTuple):
    parameter: str
    effect: float
    p_value: float
    important: bool


def importance(
    points: Iterable[tuple[Mapping[str, Any], Tally]],
    measure: str,
    ablation: Mapping[str, tuple[float, float]] | None = None,
) -> list[Importance]:
    """Test each curve for being flat, with Holm's correction. The most important comes first.

    A parameter whose ablation (its gain and p-value) is significant matters, whatever its curve.
    """
    curves: dict[str, list[Tally]] = {}
    for labels, tally in points:
        curves.setdefault(labels["parameter"], []).append(tally)
    tests = sorted(
        (*_flatness(tallies, measure), name) for name, tallies in curves.items() if len(tallies) > 1
    )
    ranked = []
    for (_, effect, name), p_value in zip(tests, holm([test[0] for test in tests]), strict=True):
        gain, p_of_gain = (ablation or {}).get(name, (0, 1))
        if p_of_gain < FALSE_ALARMS:  # the two values alone have this spread
            effect, p_value = max(effect, abs(gain) / 2), min(p_value, p_of_gain)
        ranked.append(Importance(name, effect, p_value, p_value < FALSE_ALARMS))
    return sorted(ranked, key=lambda entry: (not entry.important, -entry.effect))


def holm(p_values: list[float]) -> list[float]:
    corrected, worst = {}, 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = worst = max(worst, min(1.0, p_values[index] * (len(p_values) - place)))
    return [corrected[index] for index in range(len(p_values))]


def two_sided(gap: Estimate) -> float:
    """The p-value of no difference, from the end of the 95% interval that is nearer to it."""
    reach = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
    return float(2 * ndtr(-1.96 * abs(gap.value) / reach)) if reach > 0 else 1.0


def _flatness(tallies: list[Tally], measure: str) -> tuple[float, float]:
    """The p-value of a curve whose points have equal games, and its spread less the noise."""
    spread = statistics.variance(float(getattr(tally, measure)) for tally in tallies)
    # The error of all games together is what a point's would be if the curve were flat.
    noise = sum(tallies, Tally()).estimate(measure).error ** 2 * len(tallies)
    if not spread or not 0 < noise < math.inf:
        return 1.0, 0.0
    freedom = len(tallies) - 1
    return float(chdtrc(freedom, freedom * spread / noise)), math.sqrt(max(0.0, spread - noise))


def weighted_win_rate(terms: list[tuple[float, Tally]]) -> tuple[float, float, float]:
    """A weighted sum of independent win rates, with its 95% interval."""
    return weighted_sum((weight, tally.estimate()) for weight, tally in terms)[:3]


def cost_ratio(terms: list[tuple[float, Tally]]) -> float:
    """Seconds a game of the terms that are added, over those of the terms that are taken off."""
    costs = [weight * tally.seconds / tally.games for weight, tally in terms]
    taken_off = -sum(cost for cost in costs if cost < 0)
    return sum(cost for cost in costs if cost > 0) / taken_off if taken_off else math.nan
