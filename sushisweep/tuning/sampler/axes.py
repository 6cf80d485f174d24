"""A parameter's values as the model sees them: positions from 0 to 1, or numbered options."""

import functools
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution

from sushisweep.errors import InputError, shown
from sushisweep.tuning.sampler.regression import Numbers

_MOST_STEPS = 1000
# A start's size, as a share of its range.
_TINY_START = 0.02
_NEGLIGIBLE_START = 1e-9  # it stands for 0


class Range:
    """Numbers from a low end to a high end, on a linear or a logarithmic scale.

    A linear range may be orders of magnitude too wide, as 0 to 10,000 is for a start of 1. No trial
    would then come near the start. So its scale is linear only up to the start's size, and
    logarithmic beyond that.
    """

    def __init__(self, distribution: Any, start: object = None) -> None:
        self._low = distribution.low
        self._high = distribution.high
        self._step = distribution.step
        self._scaled: Callable[[float], float] = float
        self._unscaled: Callable[[float], float] = float
        size = abs(start) if isinstance(start, int | float) else 0
        if distribution.log:
            self._scaled, self._unscaled = math.log, math.exp
        elif _NEGLIGIBLE_START < size / (self._high - self._low) < _TINY_START:
            self._scaled = functools.partial(_scaled_like_logarithm, size)
            self._unscaled = functools.partial(_unscaled_like_logarithm, size)
        self._scaled_low = self._scaled(self._low)
        self._scaled_width = self._scaled(self._high) - self._scaled_low
        self.zero = math.nan if distribution.log else self.position(0)

    def position(self, value: float) -> float:
        """A value outside the range counts as the nearer end."""
        _require_number(value)
        value = min(max(value, self._low), self._high)
        return (self._scaled(value) - self._scaled_low) / self._scaled_width

    def value(self, position: float) -> Any:
        low, high, step = self._low, self._high, self._step
        value = self._unscaled(self._scaled_low + self._scaled_width * _rounded(position))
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


def axis_of(distribution: BaseDistribution, start: object = None) -> Axis:
    """Three or more numbers have an order, even when they are listed as choices."""
    if not isinstance(distribution, CategoricalDistribution):
        return Range(distribution, start)
    options = distribution.choices
    if len(options) >= 3 and all(type(option) in (int, float) for option in options):
        return OrderedChoice(options)
    return Choice(options)


def _scaled_like_logarithm(size: float, value: float) -> float:
    return math.asinh(value / size)


def _unscaled_like_logarithm(size: float, scaled: float) -> float:
    return size * math.sinh(scaled)


def _rounded(position: float) -> float:
    """Without the last digits, in which the linear algebra of two processors may differ."""
    return round(position, 5)


def _require_number(value: object) -> None:
    if not isinstance(value, int | float | Real):  # the first two are much quicker to check
        raise InputError(f"a range needs a number, not {shown(value)}")
