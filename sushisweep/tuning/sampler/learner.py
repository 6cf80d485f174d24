"""The state of a search: what it has learnt from the finished trials, and what it recommends.

The model sees only observations in a fixed space. This module stands between it and a study whose
trials may fail, be pruned, or have ranges that change.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial

from sushisweep.tuning.sampler.checking import checked_optimum
from sushisweep.tuning.sampler.history import History
from sushisweep.tuning.sampler.model import Model
from sushisweep.tuning.sampler.observations import Observation
from sushisweep.tuning.sampler.search_space import SearchSpace

_SMALLEST_GENERATION = 6
_GROWTH = 20  # a generation has one trial for every so many before it
_DRAWS = 6  # the most for one proposal, while they are likely to fail

Observed = list[tuple[FrozenTrial, Observation]]


class Answer(NamedTuple):
    """The best values that the sampler has found."""

    params: dict[str, Any]
    value: float | None  # an estimate of the objective there, which tends to be a little too good
    slopes: dict[str, float]  # of the objective along each range, in standard errors


def generation_size(trials: int) -> int:
    """How many trials are drawn together, and learnt from together, after so many."""
    return max(_SMALLEST_GENERATION, trials // _GROWTH)


class Learner:
    def __init__(self, sign: int, start: Mapping[str, Any]) -> None:
        """`sign` is 1 where the study maximises, and -1 where it minimises."""
        self.sign = sign
        self.space = SearchSpace()
        self.trials = 0  # those that it has learnt from, apart from an earlier search's
        self._start = dict(start)
        self._history = History(sign)
        self._observed: Observed = []
        self._model = Model({}, {})

    @property
    def has_only_failures(self) -> bool:
        return self._history.has_failures and not self._observed

    @property
    def needs_checks(self) -> bool:
        """Whether the optimum may be a point that the objective does not allow."""
        return self._history.has_failures or self.space.may_be_dependent

    @property
    def optimum(self) -> dict[str, Any]:
        """The model's, encoded as `space` has it."""
        return self._model.optimum

    def begin_after(
        self,
        kept: Sequence[FrozenTrial],
        space: Mapping[str, BaseDistribution],
        similar: Sequence[FrozenTrial],
        their_space: Mapping[str, BaseDistribution],
    ) -> None:
        """See `Sampler.warm_start`."""
        self.space = SearchSpace(space)
        self._observed = self._observations_of(kept)
        self._model = Model(space, self._start)
        if similar:
            earlier = self._encoded(self._observations_of(similar))
            self._model.warm_start(their_space, earlier, self._encoded(self._observed))

    def propose(self, count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
        """So many sets of values, encoded as `space` has them."""
        if not self._history.has_failures:
            return self._model.propose(count, rng)
        draws = [self._model.propose(count, rng) for _ in range(_DRAWS)]
        points, drawn = self._history.points(self.space, [row for draw in draws for row in draw])
        risks = self._history.failure_model(points).excess_risks(drawn).reshape(_DRAWS, -1)
        return [draws[safest][index] for index, safest in enumerate(risks.argmin(axis=0))]

    def propose_alone(
        self, name: str, distribution: BaseDistribution, rng: np.random.Generator
    ) -> Any:
        """A value from a range that the model will only meet with its next generation."""
        start = self._start | self._plain_optimum(self.space)
        return Model({name: distribution}, start).propose(1, rng)[0][name]

    def learn(self, trials: Sequence[FrozenTrial]) -> None:
        """Take in one generation."""
        had_only_failures = self.has_only_failures
        before = self.space
        self.trials += len(trials)
        self.space = before.after(trials)
        self._history = self._history.after(trials)
        if had_only_failures and self._history.successes:
            best = max(self._history.successes, key=lambda outcome: outcome.value or 0).trial
            self._restart(self.space.encode(best.params, best.distributions), before)
        elif self.space.for_model != before.for_model:
            self._restart(self._optimum_in_new_space(before), before)
        if not self._history.successes:
            return
        if generation := self._history.observations(len(trials), self.space):
            self._model.learn(self._encoded(generation))
            self._observed = self._observed + generation

    def having_learnt(self, trials: Sequence[FrozenTrial]) -> "Learner":
        """A copy that has taken in these trials too."""
        learner = copy.copy(self)
        learner._model = copy.copy(self._model)
        learner.learn(trials)
        return learner

    def answer(self) -> Answer:
        if self.has_only_failures:
            return Answer({}, None, {})
        params = self._plain_optimum(self.space)
        for name, distribution in self.space.for_model.items():
            if distribution.single():
                params[name] = _only_value(distribution)
        checked, value = checked_optimum(self.optimum, self._history, self.space)
        if value is None:
            value = self._model.value
        if value is not None:
            value *= self.sign
        return Answer(params | checked, value, self._model.slopes)

    def _restart(self, start: Mapping[str, Any], before: SearchSpace) -> None:
        """With a new model for the present space, which is told what the old one knew."""
        self._model = Model(self.space.for_model, start)
        if self._observed:
            observations = self._encoded(self._observed)
            self._model.warm_start(before.for_model, observations, observations)

    def _optimum_in_new_space(self, before: SearchSpace) -> dict[str, Any]:
        """A range that has turned out to be dependent starts at the mean of its positions."""
        values = self._start | self._plain_optimum(before)
        positions: dict[str, list[float]] = {}
        for trial, _ in self._history.outcomes:
            shared = {name: values[name] for name in values.keys() & trial.distributions.keys()}
            for name, position in self.space.encode(shared, trial.distributions).items():
                if name in self.space.dependent:
                    positions.setdefault(name, []).append(position)
        start = {name: value for name, value in values.items() if name not in self.space.dependent}
        start |= {name: float(np.mean(found)) for name, found in positions.items()}
        still_dependent = before.dependent & self.space.dependent
        return start | {name: self.optimum[name] for name in still_dependent}

    def _plain_optimum(self, space: SearchSpace) -> dict[str, Any]:
        """The optimum without the dependent ranges, of which the model has only positions."""
        return {name: value for name, value in self.optimum.items() if name not in space.dependent}

    def _encoded(self, observed: Observed) -> list[Observation]:
        return [
            observation._replace(values=self.space.encode(observation.values, trial.distributions))
            for trial, observation in observed
        ]

    def _observations_of(self, trials: Sequence[FrozenTrial]) -> Observed:
        """Of an earlier search's completed trials."""
        if not trials:
            return []
        return History(self.sign).after(trials).observations(len(trials), self.space)


def _only_value(distribution: Any) -> Any:
    return distribution.choices[0] if hasattr(distribution, "choices") else distribution.low
