"""Sets of parameter values as the rows of a matrix, which are called points.

The first columns are the ranges, each from 0 to 1. The others are the choices, each as the index
of an option. A parameter that had no effect in a trial is NaN there.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution

from sushisweep.tuning.sampler.axes import Axis, Choice, axis_of
from sushisweep.tuning.sampler.regression import Indices, Numbers

Pinned = Mapping[int, float]  # the columns that must keep one value, such as an option's index


def pin(points: Numbers, pinned: Pinned) -> Numbers:
    points = points.copy()
    points[:, list(pinned)] = list(pinned.values())
    return points


class Columns:
    def __init__(self, space: Mapping[str, BaseDistribution], start: Mapping[str, Any]) -> None:
        # Sorted, because the order in which they were declared must not change the trials.
        varied = [name for name in sorted(space) if not space[name].single()]
        axes = {name: axis_of(space[name], start.get(name)) for name in varied}
        ranges = {name: axis for name, axis in axes.items() if not isinstance(axis, Choice)}
        choices = {name: axis for name, axis in axes.items() if isinstance(axis, Choice)}
        self._axes: dict[str, Axis] = {**ranges, **choices}
        self._steps = [axis.steps() for axis in ranges.values()]

        self.names = list(self._axes)
        self.count = len(self.names)
        self.ranges = len(ranges)
        # Where each range has the value 0, or comes nearest to it. NaN unless its scale is linear.
        self.zeros = np.array([axis.zero for axis in ranges.values()], float)
        self.option_counts = np.array([len(axis.options) for axis in choices.values()], np.intp)
        # For each option of each choice: the choice's column, and the option's index.
        self.option_columns = np.repeat(np.arange(self.ranges, self.count), self.option_counts)
        self.option_indices: Indices = np.array(
            [index for count in self.option_counts for index in range(count)], np.intp
        )

    def points(self, rows: Sequence[Mapping[str, Any]]) -> Numbers:
        positions = [
            [
                axis.position(row[name]) if name in row else np.nan
                for name, axis in self._axes.items()
            ]
            for row in rows
        ]
        return np.array(positions, float).reshape(len(rows), self.count)

    def values(self, point: Numbers) -> dict[str, Any]:
        pairs = zip(self._axes.items(), point.tolist(), strict=True)
        return {name: axis.value(position) for (name, axis), position in pairs}

    def filled(self, points: Numbers, fallback: Numbers | None = None) -> Numbers:
        """With the fallback's value for each NaN, or else the middle or the first option."""
        if fallback is None:
            fallback = np.where(np.arange(self.count) < self.ranges, 0.5, 0)
        return np.where(np.isnan(points), fallback, points)

    def indicators(self, points: Numbers) -> Numbers:
        """A column for each option of each choice, which is 1 where the point has that option."""
        return np.asarray(points[:, self.option_columns] == self.option_indices, float)

    def allowed(self, points: Numbers) -> Numbers:
        """The nearest points with allowed values. Rounding hides how processors differ."""
        points = points.round(7)
        for column, steps in enumerate(self._steps):
            if steps is not None:
                borders = (steps[1:] + steps[:-1]) / 2
                points[:, column] = steps[borders.round(9).searchsorted(points[:, column])]
        return points


class Switches:
    """Which parameters each option leaves without an effect, as far as the trials show."""

    _FEWEST_TRIALS = 2

    def __init__(self, columns: Columns, played: Numbers) -> None:
        self._columns = columns
        has_option = columns.indicators(played).T
        never_used = has_option @ ~np.isnan(played) == 0  # by option and column
        is_tried = has_option.sum(axis=1, keepdims=True) >= self._FEWEST_TRIALS
        is_ever_used = ~np.isnan(played).all(axis=0)
        self._switches_off = never_used & is_tried & is_ever_used

    def applied(self, points: Numbers) -> Numbers:
        """The points as a trial would report them, with NaN for what has no effect."""
        if not self._switches_off.any():
            return points
        return np.where(self._columns.indicators(points) @ self._switches_off > 0, np.nan, points)
