"""A parameter's values as the model sees them: positions from 0 to 1, or numbered options."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution

from sushisweep.errors import InputError, shown
from sushisweep.tuning.sampler.regression import Numbers

_MOST_STEPS = 1000


class Range:
    """Numbers from a low end to a high end, on a linear or a logarithmic scale."""

    def __init__(self, distribution: Any) -> None:
        self._low = distribution.low
        self._high = distribution.high
        self._step = distribution.step
        self._is_log = distribution.log
        self.zero = math.nan if self._is_log else self.position(0)

    def position(self, value: float) -> float:
        """A value outside the range counts as the nearer end."""
        _require_number(value)
        scale = math.log if self._is_log else float
        value = min(max(value, self._low), self._high)
        return (scale(value) - scale(self._low)) / (scale(self._high) - scale(self._low))

    def value(self, position: float) -> Any:
        low, high, step = self._low, self._high, self._step
        position = _rounded(position)
        value = low * (high / low) ** position if self._is_log else low + (high - low) * position
        if step:
            value = low + round((value - low) / step) * step
        if not isinstance(value, int):
            value = float(f"{value:.14g}")
        return min(max(value, low), high)

    def steps(self) -> Numbers | None:
        """The position of each value, if there are few enough for the steps to matter."""
        if not self._step or self._high - self._low > _MOST_STEPS * self._step:
            return None
        count = round((self._high - self._low) / self._step) + 1
        return np.array([self.position(self._low + index * self._step) for index in range(count)])

    def gap(self, position: float) -> float:
        """The distance from here to the farther of the neighbouring values; 0 without a step."""
        if not self._step:
            return 0
        value = self.value(position)
        here = self.position(value)
        above = self.position(value + self._step)
        below = self.position(value - self._step)
        return max(above - here, here - below)


class OrderedChoice:
    """A list of numbers, treated as a range in which each has an equal share."""

    def __init__(self, numbers: Sequence[Any]) -> None:
        self._numbers = sorted(numbers)
        self.zero = math.nan

    def position(self, value: float) -> float:
        _require_number(value)
        return float(np.interp(value, self._numbers, self.steps()))

    def value(self, position: float) -> Any:
        count = len(self._numbers)
        return self._numbers[min(int(_rounded(position) * count), count - 1)]

    def steps(self) -> Numbers:
        count = len(self._numbers)
        return (np.arange(count) + 0.5) / count


class Choice:
    """Options without an order. An option's position is its index."""

    def __init__(self, options: Sequence[Any]) -> None:
        self.options = options

    def position(self, value: Any) -> float:
        return self.options.index(value) if value in self.options else math.nan

    def value(self, position: float) -> Any:
        return self.options[int(position)]


Axis = Range | OrderedChoice | Choice


def axis_of(distribution: BaseDistribution) -> Axis:
    """Three or more numbers have an order, even when they are listed as choices."""
    if not isinstance(distribution, CategoricalDistribution):
        return Range(distribution)
    options = distribution.choices
    if len(options) >= 3 and all(type(option) in (int, float) for option in options):
        return OrderedChoice(options)
    return Choice(options)


def _rounded(position: float) -> float:
    """Without the last digits, in which the linear algebra of two processors may differ."""
    return round(position, 5)


def _require_number(value: object) -> None:
    if not isinstance(value, int | float | Real):  # the first two are much quicker to check
        raise InputError(f"a range needs a number, not {shown(value)}")
