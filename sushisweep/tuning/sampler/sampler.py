"""The model behind Optuna's interface. Its state follows from the seed and the finished trials."""

import copy
import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState
from threadpoolctl import ThreadpoolController

from sushisweep.errors import InputError
from sushisweep.io.values import number
from sushisweep.tuning.sampler.contest import Contest
from sushisweep.tuning.sampler.model import Model, Result

_FEWEST, _GROWTH = 6, 20  # a generation has these trials, or one for so many before it
_LARGEST = 1e100  # whose square a double still holds
_LOCK = threading.RLock()  # not a sampler's own, so that it can be pickled
_THREADS = ThreadpoolController()


class Answer(NamedTuple):
    params: dict[str, Any]
    value: float | None  # the model's estimate there, which tends to be a little high
    slopes: dict[str, float]  # of each range across the trials, in standard errors


def generation_size(trials: int) -> int:
    return max(_FEWEST, trials // _GROWTH)


class Sampler(BaseSampler):
    """An Optuna sampler for noisy objectives, for many cheap trials rather than few exact ones.

    It searches around `start`, or else the middle of each range. Read the result from `answer`:
    a study's best trial is mostly its luckiest. These user attributes of a trial are optional:

    weight: how much it was measured, where 1 is usual
    signal: a less noisy measure that rises or falls with the objective
    group: a text for conditions that shift the objective, such as the opponents
    inactive: the names of parameters that had no effect; those not suggested count as such too
    """

    def __init__(self, seed: int | None = None, *, start: Mapping[str, Any] | None = None) -> None:
        self._seed = secrets.randbits(64) if seed is None else seed % 2**64
        self._start = dict(start or {})
        self._forget()

    def _forget(self) -> None:
        self._study: object = None  # what tells the one that it has learnt from any other
        self._search = Contest(Model({}, {}))
        self._learnt: list[list[Result]] = []
        self._waiting: list[FrozenTrial] = []  # finished, and too few for a generation
        self._seen: set[int] = set()
        self._own_trials = 0
        self._design: tuple[int, list[dict[str, Any]]] = 0, []  # its first trial, and proposals
        self._proposals: dict[int, dict[str, Any]] = {}  # of the running trials

    @property
    def _model(self) -> Model:
        return self._search.leader

    def answer(self, study: Study) -> Answer:
        """The best values, as the model of all finished trials has them."""
        with _LOCK:
            self._catch_up(study)
            final = self
            if self._waiting:  # a longer study must still learn them in a whole generation
                final = copy.deepcopy(self)
                final._learn(study, self._waiting)
            model, level = final._model, final._model.level
            fixed = {name: _only_value(one) for name, one in model.space.items() if one.single()}
            return Answer(model.answer | fixed, level and _sign(study) * level, dict(model.slopes))

    def go_on(
        self,
        study: Study,
        space: Mapping[str, BaseDistribution],
        start: Mapping[str, Any],
        similar: Sequence[FrozenTrial],
        their_space: Mapping[str, BaseDistribution],
    ) -> None:
        """Begin in a known space, after the study's trials and any of a `similar` objective."""
        kept = study.get_trials(False, [TrialState.COMPLETE])
        self._forget()
        self._seen, self._learnt = {trial.number for trial in kept}, [*_in_generations(study, kept)]
        self._search = Contest(Model(space, {**start, **self._start}))
        if similar:
            with _THREADS.limit(limits=1, user_api="blas"):
                self._model.recall(their_space, [*_in_generations(study, similar)], self._learnt)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """None: a trial's values are drawn together, and handed out as it asks for them."""
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with _LOCK:
            if trial.number not in self._proposals:
                self._catch_up(study)
                self._proposals[trial.number] = self._proposal(trial.number)
            proposal, known = self._proposals[trial.number], self._model.space.get(param_name)
            if param_name in proposal and (
                known is param_distribution or known == param_distribution
            ):
                return proposal[param_name]
            # The model meets this range with its next generation.
            alone = Model({param_name: param_distribution}, self._start | self._model.answer)
            rng = np.random.default_rng([self._seed, trial.number, *param_name.encode()])
            return alone.propose(1, rng)[0][param_name]

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self._proposals.pop(trial.number, None)

    def _proposal(self, trial: int) -> dict[str, Any]:
        first, proposals = self._design
        if not 0 <= trial - first < len(proposals):
            rng = np.random.default_rng([self._seed, trial])
            with _THREADS.limit(limits=1, user_api="blas"):
                size = generation_size(self._own_trials + len(self._proposals))
                first, proposals = trial, self._search.propose(size, rng)
            self._design = first, proposals
        return proposals[trial - first]

    def _catch_up(self, study: Study) -> None:
        trials = study.get_trials(False)
        which = study.study_name, [trial.datetime_start for trial in trials[:1]]
        if self._study not in (None, which):
            self._forget()
        self._study = which if trials else None
        finished = [trial for trial in trials if trial.state == TrialState.COMPLETE]
        if len(finished) > len(self._seen):
            self._waiting += [trial for trial in finished if trial.number not in self._seen]
            self._seen |= {trial.number for trial in self._waiting}
        while len(self._waiting) >= (size := generation_size(self._own_trials)):
            generation, self._waiting = self._waiting[:size], self._waiting[size:]
            self._learn(study, generation)

    def _learn(self, study: Study, generation: Sequence[FrozenTrial]) -> None:
        space = dict(self._model.space)
        for trial in generation:
            space |= trial.distributions
        # The matrices are small, and more threads would only take cores from the objective.
        with _THREADS.limit(limits=1, user_api="blas"):
            if space != self._model.space:
                earlier = self._model.space
                self._search = Contest(Model(space, self._start | self._model.answer))
                if self._learnt:
                    self._model.recall(earlier, self._learnt, self._learnt)
            for results in _in_generations(study, generation, len(generation)):
                self._search.learn(results)
                self._learnt.append(results)
        self._own_trials += len(generation)
        self._design = 0, []


def _in_generations(
    study: Study, trials: Sequence[FrozenTrial], least: int = 0
) -> Iterator[list[Result]]:
    """An infinite or vast value counts as the nearest other one of its generation."""
    first, sign = 0, _sign(study)
    while generation := trials[first : first + max(least, generation_size(first))]:
        first += len(generation)
        finite = [trial.values[0] for trial in generation if abs(trial.values[0]) <= _LARGEST]
        if finite:
            values = np.clip([trial.values[0] for trial in generation], min(finite), max(finite))
            yield [*map(_result, generation, (sign * values).tolist())]


def _result(trial: FrozenTrial, objective: float) -> Result:
    notes = trial.user_attrs
    inactive = {*notes.get("inactive", ())}
    return Result(
        {name: value for name, value in trial.params.items() if name not in inactive},
        objective,
        number(
            notes.get("signal", objective),
            f"the signal of trial {trial.number}",
            -_LARGEST,
            _LARGEST,
        ),
        number(notes.get("weight", 1.0), f"the weight of trial {trial.number}", 1e-6, 1e9),
        str(notes.get("group", "")),
    )


def _sign(study: Study) -> int:
    if len(study.directions) > 1:
        raise InputError("sushisweep.Sampler tunes one objective; add them up, or choose one")
    return 1 if study.direction == StudyDirection.MAXIMIZE else -1


def _only_value(distribution: Any) -> Any:
    return distribution.choices[0] if hasattr(distribution, "choices") else distribution.low
