"""What the fresh games allow one to say: which parameters matter, and how large a contrast is."""

import math
import statistics
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from scipy.special import chdtrc

from sushisweep.arena.intervals import weighted_sum
from sushisweep.arena.tally import Tally

# The promise is that at most 5% of studies call an idle parameter important. Half of that leaves
# room for the chi-squared approximation when a curve has few games.
FALSE_ALARMS = 0.025


class Importance(NamedTuple):
    parameter: str
    effect: float
    p_value: float
    important: bool


def importance(points: Iterable[tuple[Mapping[str, Any], Tally]], measure: str) -> list[Importance]:
    """Test each curve for being flat, with Holm's correction. The largest effect comes first."""
    curves: dict[str, list[Tally]] = {}
    for labels, tally in points:
        curves.setdefault(labels["parameter"], []).append(tally)
    tests = sorted(
        (*_flatness(tallies, measure), name) for name, tallies in curves.items() if len(tallies) > 1
    )
    ranked, corrected = [], 0.0
    for place, (p_value, effect, name) in enumerate(tests):
        corrected = max(corrected, min(1.0, p_value * (len(tests) - place)))
        ranked.append(Importance(name, effect, corrected, corrected < FALSE_ALARMS))
    return sorted(ranked, key=lambda entry: -entry.effect)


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
