"""Which values each trial tries. They follow from the seed, its index and the earlier trials."""

import itertools
import math
import random
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, Literal

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.tally import Tally
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import Trial


@contextmanager
def quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


def direction(sweep: Sweep) -> Literal["maximize", "minimize"]:
    return "maximize" if sweep.study.sign > 0 else "minimize"


def distributions(sweep: Sweep, values: dict[str, Plain] | None = None) -> dict[str, Any]:
    """The space in Optuna's terms, less any range that `values` (the start's) lie outside."""
    return {
        dimension.name: _distribution(dimension)
        for dimension in _by_name(sweep)
        if values is None or dimension.holds(values[dimension.name])
    }


def _by_name(sweep: Sweep) -> list[Dimension]:
    """The order of the lines in [space] must not change the trials."""
    return sorted(sweep.space, key=lambda dimension: dimension.name)


def _distribution(dimension: Dimension) -> BaseDistribution:
    if dimension.choices:
        return CategoricalDistribution(dimension.choices)
    if dimension.is_whole:
        step = int(dimension.step or 1)
        return IntDistribution(
            int(dimension.low), int(dimension.high), log=dimension.log, step=step
        )
    # Optuna counts steps in decimals, so a third is left to `Dimension.tidy`.
    low, high, stride = (
        Decimal(str(x)) for x in (dimension.low, dimension.high, dimension.step or 0)
    )
    is_decimal = stride and (high - low) % stride == 0
    return FloatDistribution(
        dimension.low, dimension.high, dimension.log, dimension.step if is_decimal else None
    )


def frozen(sweep: Sweep, trial: Trial) -> FrozenTrial:
    """A stored trial as Optuna keeps it."""
    space = distributions(sweep, trial.values)
    tally = trial.tally
    notes = {"games": tally.games, "win_rate": tally.win_rate, "mean_score": tally.mean_score}
    if sweep.experiments:
        experiment = sweep.experiments[trial.index]
        notes_of_agent = {"name": experiment.name, **trial.values}
    else:
        notes_of_agent = {name: value for name, value in trial.values.items() if name not in space}
    return optuna.trial.create_trial(
        state=TrialState.PRUNED if trial.pruned else TrialState.COMPLETE,
        value=getattr(tally, sweep.study.objective),
        params={name: trial.values[name] for name in space},
        distributions=space,
        intermediate_values=trial.signals,
        user_attrs={**notes, **notes_of_agent},
    )


def fixed_values(sweep: Sweep) -> list[dict[str, Plain]]:
    """The trials that need no sampler: the start agent, then a grid's points."""
    start = {dimension.name: plain(sweep.agent[dimension.name]) for dimension in sweep.space}
    if sweep.study.sampler != "grid":
        return [start]
    others = (point for point in _shuffled_grid(sweep) if point != start)
    return [start, *itertools.islice(others, sweep.study.trials - 1)]


def _shuffled_grid(sweep: Sweep) -> Iterator[dict[str, Plain]]:
    """Every point once. A shuffle that is done lazily, since a grid can be too large to list."""
    axes = {dimension.name: dimension.grid() for dimension in _by_name(sweep)}
    rng = random.Random(derive_seed(sweep.seed, "grid"))
    size = math.prod(map(len, axes.values()))
    moved: dict[int, int] = {}
    for place in range(size):
        drawn = rng.randrange(place, size)
        number, moved[drawn] = moved.get(drawn, drawn), moved.get(place, place)
        point = {}
        for name, axis in axes.items():
            number, digit = divmod(number, len(axis))
            point[name] = axis[digit]
        yield point


class ResumableSampler(BaseSampler):
    """Optuna's samplers keep random state that is never stored, so each trial gets a fresh one."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep

    def infer_relative_search_space(
        self, study: optuna.Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return {name: one for name, one in distributions(self._sweep).items() if not one.single()}

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        seed = derive_seed(self._sweep.seed, "sampler", trial.number) % 2**32
        values = {}
        if self._sweep.study.sampler == "tpe":
            values = TPESampler(seed=seed).sample_relative(study, trial, search_space)
        if not values:  # TPE, too, starts with random trials
            rng = RandomSampler(seed)
            for name, distribution in search_space.items():
                values[name] = rng.sample_independent(study, trial, name, distribution)
        # Rounding also hides the last-digit differences between processors.
        for dimension in self._sweep.space:
            if not dimension.choices:
                values[dimension.name] = dimension.tidy(values[dimension.name])
        return values

    def sample_independent(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        raise AssertionError(f"{param_name} was not sampled with the rest of the space")


def tidied(sweep: Sweep, values: dict[str, Any]) -> dict[str, Plain]:
    return {
        one.name: values[one.name] if one.choices else one.tidy(values[one.name])
        for one in _by_name(sweep)
    }


class OwnSampler:
    """Candidates from a user's sampler. A seeded one repeats them when asked again."""

    def __init__(self, sweep: Sweep, sampler: BaseSampler) -> None:
        self._sweep, self._space = sweep, distributions(sweep)
        self._study = optuna.create_study(direction=direction(sweep), sampler=sampler)
        self._asked: deque[tuple[optuna.Trial, dict[str, Plain]]] = deque()

    def ask(
        self, count: int, stored: list[dict[str, Plain]] | None = None
    ) -> list[dict[str, Plain]]:
        """After a break, the stored candidates stand, whatever the sampler says now."""
        asked = [self._study.ask(self._space) for _ in range(count)]
        candidates = stored or [tidied(self._sweep, trial.params) for trial in asked]
        self._asked.extend(zip(asked, candidates, strict=True))
        return candidates

    def tell(self, tallies: list[Tally]) -> None:
        for tally in tallies:
            (asked, played) = self._asked.popleft()
            value = getattr(tally, self._sweep.study.objective)
            if tidied(self._sweep, asked.params) == played:
                self._study.tell(asked, value)
            else:
                self._study.tell(asked, state=TrialState.FAIL)
                self._study.add_trial(frozen(self._sweep, Trial(0, played, tally, {})))
