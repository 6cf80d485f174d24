"""An answer for each of several related objectives, from one Gaussian process through them all.

The objectives differ in their *contexts*, such as the number of players. The model takes each part
of a context as one more parameter, which a search cannot change (Krause and Ong, "Contextual
Gaussian Process Bandit Optimization", 2011). It learns how alike the contexts are, so a trial in
one of them informs the others as far as that is warranted.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution

from sushisweep.tuning.sampler.acquisition import next_points
from sushisweep.tuning.sampler.gaussian_process import HyperparameterFit
from sushisweep.tuning.sampler.kernel import Kernel
from sushisweep.tuning.sampler.observations import Observation
from sushisweep.tuning.sampler.optimum import best_point, merit_of
from sushisweep.tuning.sampler.points import Columns, Pinned, pin
from sushisweep.tuning.sampler.regression import Numbers
from sushisweep.tuning.sampler.training import Trials, training_set

_FIRST_FITTING_STEPS = 20
_FITTING_STEPS = 2  # for each generation


class Specialists:
    def __init__(
        self,
        space: Mapping[str, BaseDistribution],
        contexts: Sequence[Mapping[str, Any]],
        common_answer: Mapping[str, Any],
        observations: Sequence[Observation],
    ) -> None:
        """An observation's values include its context, unless it is a mean over them all."""
        self._names = list(space)
        parts = {
            name: CategoricalDistribution(list(dict.fromkeys(each[name] for each in contexts)))
            for name in contexts[0]
        }
        self._columns = columns = Columns({**space, **parts}, common_answer)
        starts = columns.points([{**common_answer, **context} for context in contexts])
        self._starts = columns.allowed(columns.filled(starts))
        fixed = [column for column, name in enumerate(columns.names) if name in parts]
        self._pinned: list[Pinned] = [
            {column: start[column] for column in fixed} for start in self._starts
        ]
        self._answers = list(self._starts)
        self._trials = Trials.of(columns, [])
        self._fit = HyperparameterFit.starting_at(Kernel(columns))
        self.learn(observations, _FIRST_FITTING_STEPS)

    def answer(self, context: int) -> dict[str, Any]:
        return self._values(self._answers[context])

    def answer_for_all(self) -> dict[str, Any]:
        """The values with the best mean over the contexts."""
        expected = self._process.kernel.warped(self._starts[0])
        in_one = merit_of(self._process, expected)

        def merit(points: Numbers) -> Numbers:
            merits = [in_one(pin(points, pinned)) for pinned in self._pinned]
            return np.asarray(np.mean(merits, axis=0).round(9))

        return self._values(best_point(self._process, self._starts[0], merit, self._pinned[0]))

    def propose(self, context: int, count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
        answer = self._answers[context]
        points = next_points(self._process, answer, self._pinned[context], False, count, rng)
        return [self._values(point) for point in points]

    def learn(self, generation: Sequence[Observation], steps: int = _FITTING_STEPS) -> None:
        self._trials = self._trials.followed_by(Trials.of(self._columns, generation))
        data = training_set(_without_baselines(self._trials), self._columns)
        self._fit, self._process = self._fit.fitted_to(data, steps)
        for context, (start, pinned) in enumerate(zip(self._starts, self._pinned, strict=True)):
            merit = merit_of(self._process, self._process.kernel.warped(start))
            self._answers[context] = best_point(
                self._process, self._answers[context], merit, pinned
            )

    def _values(self, point: Numbers) -> dict[str, Any]:
        values = self._columns.values(point)
        return {name: values[name] for name in self._names if name in values}


def _without_baselines(trials: Trials) -> Trials:
    """Less each group's mean. Otherwise a hard context's results would all count as outliers."""
    groups = np.unique(trials.groups, return_inverse=True)[1]

    def centred(results: Numbers) -> Numbers:
        return np.asarray(results - (np.bincount(groups, results) / np.bincount(groups))[groups])

    return trials._replace(objective=centred(trials.objective), signal=centred(trials.signal))
