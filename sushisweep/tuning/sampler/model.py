"""The search in a fixed space: its trials, the Gaussian process through them, and its answer.

The constants of this package were chosen by experiment; docs/findings/tuner.md says on which
objectives.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution

from sushisweep.tuning.sampler.acquisition import next_points
from sushisweep.tuning.sampler.candidates import anywhere, around, local_share, part_of
from sushisweep.tuning.sampler.challengers import Challengers, pinned_option
from sushisweep.tuning.sampler.gaussian_process import GaussianProcess, HyperparameterFit
from sushisweep.tuning.sampler.kernel import Kernel
from sushisweep.tuning.sampler.observations import Observation
from sushisweep.tuning.sampler.optimum import best_point, merit_of
from sushisweep.tuning.sampler.points import Columns
from sushisweep.tuning.sampler.regression import Numbers
from sushisweep.tuning.sampler.training import Trials, training_set

# Until so many trials have finished, a share of the new ones lies near the start, and the others
# are spread over the whole space.
_FIRST_TRIALS = 12
_NEAR_START = 1 / 3
_NEAR_START_SIZE = 0.45

_MOST_FITTING_STEPS = 5  # for each generation. Later ones change the fit less, and get fewer.
_FITTING_EFFORT = 600  # steps times trials
_WARM_START_STEPS = 12
_CHALLENGER_SHARE = 0.3  # of the trials
_STALLED_CHALLENGER_SHARE = 0.7
_TOO_LOCAL_FOR_CHALLENGERS = 0.8  # with a few trials each, they would only mislead and cost time
_STALL_AFTER = 48  # trials
_SLOPE_REACH = 0.25  # a slope is measured over this share of the range, to each side


class Model:
    """A shallow copy can learn on its own, since learning only replaces the attributes."""

    def __init__(self, space: Mapping[str, BaseDistribution], start: Mapping[str, Any]) -> None:
        """A parameter that `start` lacks begins in the middle, or at its first option."""
        self._space = dict(space)
        self._columns = Columns(space, start)
        self._start = self._columns.allowed(self._columns.filled(self._columns.points([start])))[0]
        # The prior of the best point lies this far from the start towards the middle, since the
        # user's range says something too.
        self._towards_middle = np.full(self._columns.ranges, 0.5)
        self._near_start = _NEAR_START
        self._trials = Trials.of(self._columns, [])
        self._fit = HyperparameterFit.starting_at(Kernel(self._columns))
        self._challengers = Challengers.starting_at(self._columns, self._start)
        self._process: GaussianProcess | None = None
        self._answers: tuple[tuple[int, Numbers], ...] = ((0, self._start),)  # after so many trials

    @property
    def optimum(self) -> dict[str, Any]:
        return self._columns.values(self._answer)

    @property
    def value(self) -> float | None:
        """An estimate of the objective at the optimum."""
        if self._process is None:
            return None
        means, _ = self._process.predict(self._answer[None])
        return self._process.data.mean + self._process.data.deviation * float(means[0])

    @property
    def slopes(self) -> dict[str, float]:
        """Of the objective along each range, at the optimum and in standard errors."""
        ranges = self._columns.ranges
        if self._process is None:
            return {}
        reach = _SLOPE_REACH * np.eye(ranges, self._columns.count)
        above = np.where(reach > 0, (self._answer + reach).clip(0, 1), self._answer)
        below = np.where(reach > 0, (self._answer - reach).clip(0, 1), self._answer)
        rises, deviations = self._process.differences(above, below)
        slopes = (rises / deviations).round(2).tolist()
        return dict(zip(self._columns.names[:ranges], slopes, strict=True))

    @property
    def _answer(self) -> Numbers:
        return self._answers[-1][1]

    def propose(self, count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
        if self._process and len(self._trials.points) >= _FIRST_TRIALS:
            points = self._next_points(self._process, count, rng)
        else:
            kernel = self._fit.kernel
            near = part_of(
                count, max(self._near_start, local_share(self._columns, _FIRST_TRIALS)), rng
            )
            near_start = around(kernel, np.tile(self._start, (near, 1)), _NEAR_START_SIZE, rng)
            points = np.vstack([near_start, anywhere(kernel, self._start, count - near, rng)])
        return [self._columns.values(point) for point in points]

    def learn(self, generation: Sequence[Observation]) -> None:
        self._trials = self._trials.followed_by(Trials.of(self._columns, generation))
        if not self._columns.count:
            return
        steps = min(max(_FITTING_EFFORT // len(self._trials.points), 1), _MOST_FITTING_STEPS)
        self._process = self._fitted_to(self._trials, steps)
        start = self._process.kernel.warped(self._start)
        expected = start + self._towards_middle * (0.5 - start)
        merit = merit_of(self._process, expected)
        answer = best_point(self._process, self._answer, merit, {})
        if local_share(self._columns, len(self._trials.points)) < _TOO_LOCAL_FOR_CHALLENGERS:
            self._challengers = self._challengers.updated(self._process, answer, merit)
        self._answers += ((self._answers[-1][0] + len(generation), answer),)

    def warm_start(
        self,
        earlier_space: Mapping[str, BaseDistribution],
        similar: Sequence[Observation],
        kept: Sequence[Observation],
    ) -> None:
        """Go on from an earlier search, whose answer is this model's start.

        Its `similar` trials show which parameters matter, and how fast the objective changes. Only
        the `kept` ones count as results.
        """
        if not self._columns.count:
            return
        if similar:
            trials = self._trials.followed_by(Trials.of(self._columns, similar))
            self._fitted_to(trials, _WARM_START_STEPS)
        if kept:
            self.learn(kept)
        else:  # then only the prior can hold the search at the earlier answer
            names = self._columns.names[: self._columns.ranges]
            is_same = [earlier_space.get(name) == self._space[name] for name in names]
            self._towards_middle = np.where(is_same, 0, self._towards_middle)
            self._near_start = 1 - _NEAR_START

    def _next_points(
        self, process: GaussianProcess, count: int, rng: np.random.Generator
    ) -> Numbers:
        is_stalled = self._is_stalled()
        row = self._challengers.chosen
        if row is None:
            return next_points(process, self._answer, {}, is_stalled, count, rng)
        share = _STALLED_CHALLENGER_SHARE if is_stalled else _CHALLENGER_SHARE
        challenging = part_of(
            count, share * (1 - local_share(self._columns, len(self._trials.points))), rng
        )
        challenger = self._challengers.points[row]
        pinned = pinned_option(self._columns, row)
        return np.vstack(
            [
                next_points(process, self._answer, {}, is_stalled, count - challenging, rng),
                next_points(process, challenger, pinned, False, challenging, rng),
            ]
        )

    def _fitted_to(self, trials: Trials, steps: int) -> GaussianProcess:
        self._fit, process = self._fit.fitted_to(training_set(trials, self._columns), steps)
        return process

    def _is_stalled(self) -> bool:
        """Whether the last third of the trials has failed to improve the answer."""
        trials = self._answers[-1][0]
        if self._process is None or trials < _STALL_AFTER:
            return False
        earlier = [answer for count, answer in self._answers if 3 * count <= 2 * trials][-1]
        gain, deviation = self._process.differences(self._answer[None], earlier[None])
        return bool((gain - deviation).round(7)[0] < 0)
