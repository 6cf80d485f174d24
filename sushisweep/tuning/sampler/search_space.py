"""The parameters that a study's trials have suggested, and ranges that depend on other parameters.

An objective may write `suggest_int("b", 1, a)`, so that b has another range in each trial. The
model needs a fixed space. For such a dependent range it tunes the position within the trial's own
range instead, from 0 at the low end to 1 at the high end. Every position is allowed, and a bound
such as b <= a becomes the edge of the model's space.

A range that changes once was edited by the user, and simply replaces the old one. A range that
changes twice within a few trials counts as dependent from then on.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial

from sushisweep.tuning.sampler.axes import Choice, Range, axis_of
from sushisweep.tuning.sampler.regression import Numbers

_POSITIONS = FloatDistribution(0, 1)
_FEW_TRIALS = 20
_DITHER = 0.4  # in gaps between neighbouring values


@dataclass(frozen=True)
class SearchSpace:
    """It never changes, so a running trial can keep the space that its proposal was made in."""

    latest: Mapping[str, BaseDistribution] = field(default_factory=dict)
    dependent: frozenset[str] = frozenset()
    changed_at: Mapping[str, int] = field(default_factory=dict)  # the count of trials by then
    trials: int = 0

    def after(self, trials: Sequence[FrozenTrial]) -> "SearchSpace":
        latest = dict(self.latest)
        dependent = set(self.dependent)
        changed_at = dict(self.changed_at)
        for count, trial in enumerate(trials, start=self.trials + 1):
            for name, distribution in trial.distributions.items():
                before = latest.setdefault(name, distribution)
                if before is distribution or before == distribution:
                    continue
                if count - changed_at.get(name, -math.inf) <= _FEW_TRIALS:
                    dependent.add(name)
                latest[name] = distribution
                changed_at[name] = count
        ranges = frozenset(name for name in dependent if is_range(latest[name]))
        return SearchSpace(latest, ranges, changed_at, self.trials + len(trials))

    @property
    def may_be_dependent(self) -> bool:
        """Whether a range is dependent, or has changed too recently to tell."""
        is_recent = [self.trials - count < _FEW_TRIALS for count in self.changed_at.values()]
        return bool(self.dependent) or any(is_recent)

    @property
    def for_model(self) -> dict[str, BaseDistribution]:
        return dict(self.latest) | dict.fromkeys(self.dependent, _POSITIONS)

    def encode(
        self, values: Mapping[str, Any], distributions: Mapping[str, BaseDistribution]
    ) -> dict[str, Any]:
        """A trial's values as the model sees them. A range of a single value has no position."""
        encoded = dict(values)
        for name in self.dependent & values.keys():
            distribution = distributions[name]
            if is_range(distribution) and not distribution.single():
                encoded[name] = Range(distribution).position(values[name])
            else:
                del encoded[name]
        return encoded

    def decode(
        self,
        name: str,
        value: Any,
        distribution: BaseDistribution,
        rng: np.random.Generator | None = None,
    ) -> Any:
        """The model's value for a parameter, within the range that a trial asks for.

        The model does not know the steps of a dependent range. With `rng`, a little noise keeps
        the neighbouring steps in play, however narrowly the model samples.
        """
        if name not in self.dependent:
            return value
        axis = Range(distribution)
        if rng is not None:
            value += rng.normal(0, _DITHER * axis.gap(value))
        return axis.value(min(max(value, 0), 1))

    def covers(self, name: str, distribution: BaseDistribution) -> bool:
        """Whether the model's values for this parameter can be decoded into the distribution."""
        if name in self.dependent:
            return is_range(distribution) and not distribution.single()
        known = self.latest.get(name)
        return known is distribution or known == distribution

    def allows(self, trial: FrozenTrial) -> bool:
        """Whether the objective could still suggest these values. Enqueued ones may be any."""
        for name, value in trial.params.items():
            ranges = trial.distributions if name in self.dependent else self.latest
            if not contains(ranges[name], value):
                return False
        return True

    def standardised_points(self, rows: Sequence[Mapping[str, Any]]) -> Numbers:
        """Encoded values as a matrix, with a column for each range and for each option.

        Every column has a mean of 0 and a variance of 1, and a missing value lies at the mean.
        """
        columns = []
        for name, distribution in sorted(self.for_model.items()):
            if distribution.single():
                continue
            axis = axis_of(distribution)
            positions = np.array(
                [axis.position(row[name]) if name in row else np.nan for row in rows]
            )
            if isinstance(axis, Choice):
                columns += [positions == option for option in range(len(axis.options))]
            else:
                columns.append(positions)
        standardised = [
            np.nan_to_num((column - np.nanmean(column)) / np.nanstd(column))
            for column in columns
            if len(set(column[~np.isnan(column)])) > 1
        ]
        return np.array(standardised).reshape(len(standardised), len(rows)).T


def is_range(distribution: BaseDistribution) -> bool:
    return isinstance(distribution, FloatDistribution | IntDistribution)


def contains(distribution: Any, value: Any) -> bool:
    if not is_range(distribution):
        return value in distribution.choices
    if (
        isinstance(value, str)
        or value is None
        or not distribution.low <= value <= distribution.high
    ):
        return False
    steps = (value - distribution.low) / distribution.step if distribution.step else 0
    return math.isclose(steps, round(steps), abs_tol=1e-8)
