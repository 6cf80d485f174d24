"""Intervals for the difference between results from independent games."""

import math

from sushisweep.arena.tally import Estimate, Tally, wilson

__all__ = ["Estimate", "difference", "wilson"]


def difference(a: Tally, b: Tally, measure: str = "win_rate", confidence: float = 0.95) -> Estimate:
    """`a` less `b`. For win rates this is Newcombe's interval, built from two Wilson intervals."""
    first, second = a.estimate(measure, confidence), b.estimate(measure, confidence)
    value = first.value - second.value
    down = math.hypot(first.value - first.low, second.high - second.value)
    up = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - down, value + up, math.hypot(first.error, second.error))
