"""The sampler behind Optuna's interface.

Its state follows from the seed and the finished trials alone. So nothing needs storing, and a new
sampler for a resumed study goes on where the old one stopped.
"""

import logging
import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState
from threadpoolctl import ThreadpoolController

from sushisweep.errors import InputError, shown
from sushisweep.tuning.sampler.learner import Answer, Learner, generation_size
from sushisweep.tuning.sampler.observations import is_ignored
from sushisweep.tuning.sampler.search_space import SearchSpace, contains

log = logging.getLogger("sushisweep")

# Where the optimum needs checking, one trial in so many tries it. A prime does not fall in step
# with an objective that takes turns, such as over the folds of its data.
_CHECK_EVERY = 11
_LOCK = threading.RLock()  # shared by all samplers, since one with a lock could not be pickled
_THREAD_POOLS = ThreadpoolController()


class _Proposal(NamedTuple):
    """The values for one trial, which are drawn together and handed out as it asks for them."""

    values: Mapping[str, Any]
    space: SearchSpace
    is_check: bool = False


class Sampler(BaseSampler):
    """An Optuna sampler for noisy objectives, for many cheap trials rather than few exact ones.

    It fits a Gaussian process to all trials. The search begins at `start`, or else in the middle of
    each range. Read the result from `answer`, because a noisy study's best trial is mostly its
    luckiest.

    It learns from pruned trials by their reports, and avoids values at which trials fail. A range
    may depend on other parameters. A trial can tell it more through these user attributes:

    weight: how precisely the trial was measured. 1 is usual, and 0 has the trial ignored.
    signal: a less noisy measure that rises or falls with the objective.
    group: a name for conditions that shift the objective, such as the opponents.
    inactive: the names of parameters that were suggested, but had no effect.
    """

    def __init__(self, seed: int | None = None, *, start: Mapping[str, Any] | None = None) -> None:
        self._seed = secrets.randbits(64) if seed is None else seed % 2**64
        self._start = dict(start or {})
        self._reset(sign=1)

    def _reset(self, sign: int) -> None:
        self._study_key: object = None  # tells the study that it follows from any other
        self._learner = Learner(sign, self._start)
        self._seen: set[int] = set()
        self._waiting: list[FrozenTrial] = []  # finished, but too few for a generation
        self._batch: dict[int, dict[str, Any]] = {}  # the latest proposals, by trial number
        self._running: dict[int, _Proposal] = {}
        self._is_start_checked = False

    def answer(self, study: Study) -> Answer:
        """The best values, by the model of all finished trials.

        Where trials fail, or a range depends on another parameter, they are the values of a
        completed trial. A conditional parameter has a value even where the others leave it
        unused. The answer is empty until a trial has given a result.
        """
        with _LOCK:
            self._catch_up(study)
            learner = self._learner
            with one_blas_thread():
                if self._waiting:  # a longer study must still learn them in a whole generation
                    learner = learner.having_learnt(self._waiting)
                self._check_start(learner.space)
                return learner.answer()

    def warm_start(
        self,
        study: Study,
        space: Mapping[str, BaseDistribution],
        start: Mapping[str, Any],
        similar: Sequence[FrozenTrial],
        their_space: Mapping[str, BaseDistribution],
    ) -> None:
        """Begin a search of a known space, at `start`, after the study's completed trials.

        The `similar` trials are an earlier search's, of `their_space` and perhaps of a slightly
        different objective. They show which parameters matter, but do not count as results.
        """
        kept = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        self._reset(_sign(study))
        self._seen = {trial.number for trial in kept}
        self._learner = Learner(_sign(study), {**start, **self._start})
        with one_blas_thread():
            self._learner.begin_after(kept, space, similar, their_space)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """None, since a range is only known once the trial asks for it."""
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        _sign(study)
        return {
            name: self.sample_independent(study, trial, name, distribution)
            for name, distribution in search_space.items()
        }

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with _LOCK:
            if trial.number not in self._running:
                self._catch_up(study)
                self._running[trial.number] = self._propose(trial.number)
            values, space, is_check = self._running[trial.number]
            is_proposed = param_name in values and space.covers(param_name, param_distribution)
            if is_proposed and param_name not in space.dependent:
                return values[param_name]
            rng = np.random.default_rng([self._seed, trial.number, *param_name.encode()])
            if is_proposed:
                dither = None if is_check else rng
                return space.decode(param_name, values[param_name], param_distribution, dither)
            if self._learner.has_only_failures:
                anywhere = RandomSampler(int(rng.integers(2**32)))
                return anywhere.sample_independent(study, trial, param_name, param_distribution)
            return self._learner.propose_alone(param_name, param_distribution, rng)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        with _LOCK:
            self._running.pop(trial.number, None)

    def _propose(self, number: int) -> _Proposal:
        learner = self._learner
        if learner.has_only_failures:
            return _Proposal({}, learner.space)
        if number % _CHECK_EVERY == 0 and learner.needs_checks:
            return _Proposal(learner.optimum, learner.space, is_check=True)
        if number not in self._batch:
            rng = np.random.default_rng([self._seed, number])
            size = generation_size(learner.trials + len(self._running))
            with one_blas_thread():
                self._batch = dict(enumerate(learner.propose(size, rng), start=number))
        return _Proposal(self._batch[number], learner.space)

    def _catch_up(self, study: Study) -> None:
        """Learn from every whole generation of trials that has finished since the last call."""
        sign = _sign(study)
        # HyperbandPruner passes a subclass whose own method shows the trials of one bracket only.
        trials = Study.get_trials(study, deepcopy=False)
        key = (study.study_name, trials[0].datetime_start) if trials else None
        is_another_study = self._study_key not in (None, key)
        if is_another_study or sign != self._learner.sign:
            self._reset(sign)
        self._study_key = key

        for trial in trials:
            if trial.number not in self._seen and trial.state.is_finished():
                self._seen.add(trial.number)
                has_values = trial.params or trial.state == TrialState.COMPLETE
                if has_values and not is_ignored(trial):
                    self._waiting.append(trial)
        while len(self._waiting) >= (size := generation_size(self._learner.trials)):
            generation = self._waiting[:size]
            del self._waiting[:size]
            with one_blas_thread():
                self._learner.learn(generation)
            self._batch = {}
            self._check_start(self._learner.space)

    def _check_start(self, space: SearchSpace) -> None:
        """Warn once of what cannot be used. It is no error, as a parameter may be conditional."""
        if self._is_start_checked or not space.latest:
            return
        self._is_start_checked = True
        for name, value in self._start.items():
            if name not in space.latest:
                log.warning(
                    "The sampler's start names %s, which no trial has suggested so far. "
                    "The parameters are: %s.",
                    shown(name),
                    ", ".join(space.latest),
                )
            elif name not in space.changed_at and not contains(space.latest[name], value):
                log.warning(
                    "The sampler's start sets %s to %s, which is not among its values: %s.",
                    shown(name),
                    shown(value),
                    space.latest[name],
                )


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The matrices are small, and more threads would only take cores from the objective."""
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
        yield


def _sign(study: Study) -> int:
    """1 where the study maximises, and -1 where it minimises. Several objectives are refused."""
    if len(study.directions) > 1:
        raise InputError("sushisweep.Sampler tunes one objective; add them up, or choose one")
    return 1 if study.direction == StudyDirection.MAXIMIZE else -1
