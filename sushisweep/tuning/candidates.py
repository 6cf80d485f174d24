"""A sweep in Optuna's terms: its distributions, and what a trial tells the sampler of its games."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.storages import InMemoryStorage
from optuna.trial import FrozenTrial, TrialState

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.agents.unused import unused
from sushisweep.arena.matchup import Matchup
from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.conditions import Condition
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


def seated_trial(
    conditions: Sequence[Condition], agent: Agent, number: int, seed: int, games: int
) -> tuple[str, Matchup]:
    """The group and the games of one of our sampler's trials.

    A small trial fills the engine's lanes only with a single seating. So trials take the conditions
    and seatings in turn, and the sampler is told which as their group.
    """
    turn, place = divmod(number, len(conditions))
    lineup = conditions[place].lineup
    game = turn % lineup.period
    matchup = replace(conditions[place].matchup(agent, seed, games), first=game, one_seating=True)
    return f"{place}/{lineup.orders.index(lineup.order_of(game))}", matchup


class _SharedValues(dict[str, Any]):
    """A dict whose values never change, so that a deep copy may share them."""

    def __deepcopy__(self, memo: object) -> "_SharedValues":
        return _SharedValues(self)


class LightStorage(InMemoryStorage):
    """Optuna's storage, without its copy of the whole trial for each parameter that is set.

    With some fifty parameters, those copies would take as long as the trial's games.
    """

    def create_new_trial(self, study_id: int, template_trial: FrozenTrial | None = None) -> int:
        trial_id = super().create_new_trial(study_id, template_trial)
        trial = self.get_trial(trial_id)
        trial.params = _SharedValues(trial.params)
        trial.distributions = _SharedValues(trial.distributions)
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


class OptunaSpace:
    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        # Sorted, because the order of the lines in [space] must not change the trials.
        in_order = sorted(sweep.space, key=lambda dimension: dimension.name)
        self._dimensions = {dimension.name: dimension for dimension in in_order}
        self.distributions = {dimension.name: _distribution(dimension) for dimension in in_order}
        keywords = sweep.agent.keywords
        self._file_switches = [
            name for name in self._dimensions if isinstance(keywords.get(name), bool | str)
        ]
        self._conditions = sweep.conditions

    @property
    def direction(self) -> Literal["maximize", "minimize"]:
        return "maximize" if self._sweep.study.sign > 0 else "minimize"

    def rounded(self, values: Mapping[str, Any]) -> dict[str, Plain]:
        """Short enough to quote. That also hides the last digits, in which processors differ."""
        return {
            name: values[name] if dimension.choices else dimension.rounded(values[name])
            for name, dimension in self._dimensions.items()
        }

    def inside(self, values: Mapping[str, Plain]) -> dict[str, Plain]:
        """Those of the values that lie in the space."""
        return {
            name: value
            for name, value in values.items()
            if name in self._dimensions and self._dimensions[name].contains(value)
        }

    def conditions_of(self, trial: Trial) -> Sequence[Condition]:
        """Those that it was played under: the one that its group names, or else all."""
        place, _, _ = trial.group.partition("/")
        if place and int(place) < len(self._conditions):  # an earlier search may have had more
            return [self._conditions[int(place)]]
        return self._conditions

    def value(self, trial: Trial) -> float:
        return float(getattr(trial.tally, self._sweep.study.objective))

    def frozen(self, trial: Trial, agent: Agent | None = None) -> FrozenTrial:
        """The trial as Optuna keeps it. Pass its `agent`, if at hand, to save making that again."""
        values = self.inside(trial.values)
        now = datetime.now()
        return FrozenTrial(
            number=-1,  # a storage gives the number and the id
            trial_id=-1,
            state=TrialState.COMPLETE,
            value=self.value(trial),
            datetime_start=now,
            datetime_complete=now,
            params=values,
            distributions=_SharedValues({name: self.distributions[name] for name in values}),
            user_attrs=self._user_attributes(trial, agent),
            system_attrs={},
            intermediate_values={},
        )

    def _user_attributes(self, trial: Trial, agent: Agent | None) -> dict[str, Any]:
        """Some figures for the dashboard, and the attributes that `Sampler` documents."""
        sweep = self._sweep
        tally = trial.tally
        figures = {"games": tally.games, "win_rate": tally.win_rate, "mean_score": tally.mean_score}
        if sweep.experiments:
            return {"name": sweep.experiments[trial.index].name, **trial.values, **figures}
        if sweep.study.objective == "win_rate" and sweep.study.signal == "margin":
            # A game's margin says more about the chance of winning than its outcome does.
            figures["signal"] = tally.close_margin / tally.games
        agent = agent or sweep.agent.replace(self.inside(trial.values))
        inactive = set.intersection(
            *(
                self._inactive(condition.applied_to(agent), condition.lineup.players)
                for condition in self.conditions_of(trial)
            )
        )
        return figures | {
            "weight": tally.games / LANES,
            "group": trial.group,
            "inactive": [name for name in self._dimensions if name in inactive],
        }

    def _inactive(self, agent: Agent, players: int) -> set[str]:
        """The tuned parameters that this agent never reads."""
        # A length of 0 leaves the rollout policy unused, but it is a range's end, not a switch.
        lengths = self._dimensions.get("rollout_length")
        options = {lengths.name: lengths.extremes} if lengths and not agent[lengths.name] else None
        names = set(unused(agent, self._dimensions, options))
        for switch in self._file_switches:
            assert agent.file  # a switch is one of its keywords
            names |= agent.file.keywords_switched_off(players, switch, agent[switch])
        return names


def _distribution(dimension: Dimension) -> BaseDistribution:
    if dimension.choices:
        return CategoricalDistribution(dimension.choices)
    low, high, step = dimension.low, dimension.high, dimension.step
    if dimension.is_whole:
        return IntDistribution(int(low), int(high), log=dimension.log, step=int(step or 1))
    # Optuna counts steps in decimals, so a step such as a third is left to `Dimension.rounded`.
    if step and (Decimal(str(high)) - Decimal(str(low))) % Decimal(str(step)) == 0:
        return FloatDistribution(low, high, log=dimension.log, step=step)
    return FloatDistribution(low, high, log=dimension.log)
