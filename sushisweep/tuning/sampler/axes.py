"""A parameter's values as the search sees them: places in a range, or numbered options."""

import math
from numbers import Real
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution

from sushisweep.errors import InputError, shown


class Range:
    """Numbers, as places from 0 to 1."""

    def __init__(self, distribution: Any) -> None:
        self._range, self._ladder = distribution, sorted(getattr(distribution, "choices", ()))
        self._scale = math.log if getattr(distribution, "log", False) else float

    def place(self, value: float) -> float:
        if not isinstance(value, int | float | Real):
            raise InputError(f"a range needs a number, not {shown(value)}")
        if self._ladder:
            ranks = (np.arange(len(self._ladder)) + 0.5) / len(self._ladder)
            return float(np.interp(value, self._ladder, ranks))
        scale, low, high = self._scale, self._range.low, self._range.high
        return (scale(min(max(value, low), high)) - scale(low)) / (scale(high) - scale(low))

    def value(self, place: float) -> Any:
        place = round(place, 5)  # so that no processor's rounding can show
        if self._ladder:
            return self._ladder[min(int(place * len(self._ladder)), len(self._ladder) - 1)]
        low, high, step = self._range.low, self._range.high, self._range.step
        value = low * (high / low) ** place if self._range.log else low + (high - low) * place
        value = low + round((value - low) / step) * step if step else value
        return min(max(value if isinstance(value, int) else float(f"{value:.14g}"), low), high)

    def gap(self, place: float) -> float:
        """To the neighbouring values, which the samples must still reach."""
        if self._ladder:
            return 1 / len(self._ladder)
        if not (step := self._range.step):
            return 0
        value = self.value(place)
        return max(abs(self.place(value + way) - self.place(value)) for way in (step, -step))


class Choice:
    """Options without an order."""

    def __init__(self, distribution: Any) -> None:
        self.options = distribution.choices

    def place(self, value: Any) -> float:
        return self.options.index(value) if value in self.options else math.nan

    def value(self, place: float) -> Any:
        return self.options[int(place)]


def axis_of(distribution: BaseDistribution) -> Range | Choice:
    """Three or more numbers have an order, also when they are listed as choices."""
    if isinstance(distribution, CategoricalDistribution):
        options = distribution.choices
        if len(options) < 3 or not all(type(one) in (int, float) for one in options):
            return Choice(distribution)
    return Range(distribution)
