"""Grid search. Optuna's own GridSampler lists the whole grid, which can be too large for that."""

import random
from collections.abc import Iterator, Mapping
from typing import Any

import optuna
from optuna.distributions import BaseDistribution
from optuna.samplers import RandomSampler
from optuna.trial import FrozenTrial

from sushisweep.agents.parameters import Plain
from sushisweep.arena.matchup import derive_seed
from sushisweep.tuning.space import grid_size
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import StudySettings, Sweep

Point = frozenset[tuple[str, Plain]]


class GridSampler(RandomSampler):
    """It proposes each point once, in a random order, except those that the study keeps."""

    def __init__(self, study: Study) -> None:
        super().__init__(seed=0)
        kept = kept_points(study)
        self._points = (values for values in _shuffled(study.sweep) if _point(values) not in kept)
        self._current: dict[str, Plain] = {}

    def before_trial(self, study: optuna.Study, trial: FrozenTrial) -> None:
        self._current = next(self._points)

    def sample_independent(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        return self._current[param_name]


def games_per_point(settings: StudySettings) -> int:
    return max(1, settings.search_games // settings.trials)


def kept_points(study: Study) -> set[Point]:
    """The points of the grid that earlier searches have played in full."""
    axes = {dimension.name: set(dimension.grid()) for dimension in study.sweep.space}
    games = games_per_point(study.sweep.study)
    return {
        _point(trial.values)
        for trial in study.kept
        if trial.tally.games >= games and all(trial.values[name] in axes[name] for name in axes)
    }


def _point(values: Mapping[str, Plain]) -> Point:
    return frozenset(values.items())


def _shuffled(sweep: Sweep) -> Iterator[dict[str, Plain]]:
    """A Fisher-Yates shuffle of the points' numbers, which stores only those that it has moved."""
    axes = {dimension.name: dimension.grid() for dimension in sweep.space}
    rng = random.Random(derive_seed(sweep.seed, "grid"))
    size = grid_size(sweep.space)
    moved: dict[int, int] = {}
    for index in range(size):
        drawn = rng.randrange(index, size)
        number = moved.get(drawn, drawn)
        moved[drawn] = moved.get(index, index)
        # The number's digits, in mixed radix, are the point's indices along the axes.
        values = {}
        for name in sorted(axes):
            number, digit = divmod(number, len(axes[name]))
            values[name] = axes[name][digit]
        yield values
