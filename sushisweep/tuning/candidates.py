"""A sweep in Optuna's terms: its space, its sampler, and what a trial tells of its games."""

import random
from collections.abc import Iterator, Mapping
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
from optuna.samplers import RandomSampler
from optuna.storages import InMemoryStorage
from optuna.trial import FrozenTrial

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.agents.unused import unused
from sushisweep.arena.matchup import derive_seed
from sushisweep.engine.simd.layout import LANES
from sushisweep.heuristics.checking import switched_off
from sushisweep.tuning.space import Dimension, grid_size
from sushisweep.tuning.spending import Point, point_of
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


class _Constants(dict[str, Any]):
    """Its values never change, so a deep copy may share them."""

    def __deepcopy__(self, _: object) -> "_Constants":
        return _Constants(self)


class LightStorage(InMemoryStorage):
    """Optuna copies a whole trial for each parameter, which would cost as much as its games."""

    def create_new_trial(self, study_id: int, template_trial: FrozenTrial | None = None) -> int:
        trial = self.get_trial(trial_id := super().create_new_trial(study_id, template_trial))
        trial.params, trial.distributions = (
            _Constants(trial.params),
            _Constants(trial.distributions),
        )
        return trial_id

    def set_trial_param(
        self,
        trial_id: int,
        param_name: str,
        param_value_internal: float,
        distribution: BaseDistribution,
    ) -> None:
        trial = self.get_trial(trial_id)
        trial.params[param_name] = distribution.to_external_repr(param_value_internal)
        trial.distributions[param_name] = distribution


class Space:
    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        # By name: the order of the lines in [space] must not change the trials.
        self._dimensions = {one.name: one for one in sorted(sweep.space, key=lambda one: one.name)}
        self.distributions = {name: _distribution(one) for name, one in self._dimensions.items()}
        keywords = sweep.agent.keywords
        self._switches = [n for n in self._dimensions if isinstance(keywords.get(n), bool | str)]
        self._players = {lineup.players for lineup in sweep.lineups}
        self.direction: Literal["maximize", "minimize"] = (
            "maximize" if sweep.study.sign > 0 else "minimize"
        )

    def tidied(self, values: Mapping[str, Any]) -> dict[str, Plain]:
        """Short enough to quote, which also hides the last digits in which processors differ."""
        return {
            name: values[name] if one.choices else one.tidy(values[name])
            for name, one in self._dimensions.items()
        }

    def inside(self, values: Mapping[str, Plain]) -> dict[str, Plain]:
        known = self._dimensions
        return {name: v for name, v in values.items() if name in known and known[name].holds(v)}

    def notes(self, trial: Trial, agent: Agent | None = None) -> dict[str, Any]:
        """Its user attributes. `agent` saves making that again."""
        sweep, tally = self._sweep, trial.tally
        notes = {"games": tally.games, "win_rate": tally.win_rate, "mean_score": tally.mean_score}
        if sweep.experiments:
            return {"name": sweep.experiments[trial.index].name, **trial.values, **notes}
        if sweep.study.objective == "win_rate" and sweep.study.signal == "margin":
            # How close a game was says more about winning than who won it.
            notes["signal"] = tally.close_margin / tally.games
        inactive = self._inactive(agent or sweep.agent.replace(self.inside(trial.values)))
        return notes | {"weight": tally.games / LANES, "group": trial.group, "inactive": inactive}

    def value(self, trial: Trial) -> float:
        return float(getattr(trial.tally, self._sweep.study.objective))

    def frozen(self, trial: Trial) -> FrozenTrial:
        """As Optuna keeps it, less any value outside the space."""
        values = self.inside(trial.values)
        return optuna.trial.create_trial(
            value=self.value(trial),
            params=values,
            distributions=_Constants({name: self.distributions[name] for name in values}),
            user_attrs=self.notes(trial),
        )

    def _inactive(self, agent: Agent) -> list[str]:
        names = {*unused(agent, self._dimensions)}
        for switch in self._switches:
            names |= set.intersection(
                *(switched_off(agent.file, count, switch, agent[switch]) for count in self._players)
            )
        return [name for name in self._dimensions if name in names]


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


class Grid(RandomSampler):
    """Every point once, but for those that are `played`. Optuna's own lists the whole grid."""

    def __init__(self, sweep: Sweep, played: set[Point]) -> None:
        super().__init__(0)
        self._points = (one for one in _shuffled(sweep) if point_of(one) not in played)
        self._point: dict[str, Plain] = {}

    def before_trial(self, study: optuna.Study, trial: FrozenTrial) -> None:
        self._point = next(self._points)

    def sample_independent(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        return self._point[param_name]


def _shuffled(sweep: Sweep) -> Iterator[dict[str, Plain]]:
    """Lazily, since a grid can be too large to list."""
    axes = {one.name: one.grid() for one in sorted(sweep.space, key=lambda one: one.name)}
    rng, size = random.Random(derive_seed(sweep.seed, "grid")), grid_size(sweep.space)
    moved: dict[int, int] = {}
    for place in range(size):
        drawn = rng.randrange(place, size)
        number, moved[drawn] = moved.get(drawn, drawn), moved.get(place, place)
        point = {}
        for name, axis in axes.items():
            number, digit = divmod(number, len(axis))
            point[name] = axis[digit]
        yield point
