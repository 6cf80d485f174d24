"""The declaration of a sweep. Its file's layout, JSON Schema and stored form follow from it."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Self

from pydantic import Field, model_validator

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import stored_agent
from sushisweep.agents.conditions import Options
from sushisweep.agents.parameters import Plain, plain
from sushisweep.agents.unused import chosen_names, is_used, unused, unused_notes
from sushisweep.arena.fingerprint import Seated
from sushisweep.arena.matchup import Lineup, derive_seed, lineup
from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS, RULE_SETS
from sushisweep.errors import InputError, known_name, shown
from sushisweep.io import limits
from sushisweep.tuning.conditions import (
    COLUMNS,
    LINEUP,
    OWN_KEYS,
    SEAT_KEYS,
    Condition,
    Keys,
    crossed,
    identity_under,
)
from sushisweep.tuning.declared import SWITCH, TEXT, Declared, Read, one_of, whole
from sushisweep.tuning.space import Dimension, read_space, space_schema
from sushisweep.tuning.sweep_values import (
    AGENT_MARK,
    KEYS,
    NAMES,
    OPPONENTS,
    figure_or_range,
    read_agent,
    read_experiments_agent,
    read_weights,
)

_CORNERS = 100
_GAMES = whole(1, limits.GAMES)
_PLAYERS = whole(MIN_PLAYERS, MAX_PLAYERS)
OURS = "sushisweep"  # the name of our own sampler


class StudySettings(Declared):
    budget: Annotated[int | None, whole(1, limits.BUDGET)] = None
    """The total number of games for the search. The default is `trials` times `games`."""
    trials: Annotated[int, whole(1, limits.TRIALS)] = 60
    """Without a budget, the search plays `trials` times `games`. A grid defaults to all points."""
    games: Annotated[int, _GAMES] = 512
    """Games for each experiment or trial. A trial of our own sampler plays at most so many."""
    confirm_games: Annotated[int, _GAMES] = 4096
    """Fresh games for the winner, and as many for the start agent."""
    curve_games: Annotated[int, whole(0, limits.GAMES)] = 1024
    """Games per point of a heat map or ablation, and on average of a curve; 0 skips them."""
    parallel: Annotated[int, whole(1, limits.PARALLEL)] = 4
    """At least so many trials are played at the same time."""
    sampler: Annotated[str, one_of(OURS, "tpe", "random", "grid", "own")] = OURS
    """`own` stands for an Optuna sampler that is passed from Python."""
    objective: Annotated[str, one_of(*MEASURE_NAMES)] = "win_rate"
    signal: Annotated[str, one_of("margin", "objective")] = "margin"
    """Whether our sampler also learns from the lead over the best opponent."""
    specialists: Annotated[bool, SWITCH] = False
    """Also tune an agent for each condition. Together they spend the budget once more."""

    @property
    def search_games(self) -> int:
        return self.budget or self.trials * self.games

    @property
    def sign(self) -> int:
        """The factor that makes more of the objective better."""
        return -1 if self.objective == "mean_rank" else 1


class Seats(Declared):
    """A line-up. What it leaves out comes from the top level."""

    players: Annotated[int | None, _PLAYERS] = None
    opponents: Annotated[tuple[Agent, ...], OPPONENTS] = ()
    """One opponent for all other seats, or one for each. Each is a preset, a path or a table."""


class Published(Declared):
    """Somebody else's result, to print beside yours: single figures, or [low, high]."""

    win_rate: Annotated[tuple[float, float] | None, figure_or_range(0, 1)] = None
    mean_score: Annotated[tuple[float, float] | None, figure_or_range(-1000, 1000)] = None
    games: Annotated[int | None, _GAMES] = None
    tier: Annotated[str | None, TEXT] = None


class Experiment(Seats):
    name: Annotated[str, TEXT]
    agent: Annotated[Agent, Read(read_experiments_agent, AGENT_MARK, stored_agent)] = Field(
        default_factory=dict, validate_default=True
    )
    """Changes to [agent]. A preset, a path, or a table with a `base` replaces [agent] instead."""
    fitted: Annotated[bool, SWITCH] = False
    """Its published result was used to choose unknown settings, so agreement is no evidence."""
    published: Published = Field(default_factory=Published)


class Contrast(Declared):
    """The mean win rate of some experiments minus that of others, or any weighted sum."""

    name: Annotated[str, TEXT]
    plus: Annotated[list[str] | None, NAMES] = None
    minus: Annotated[list[str] | None, NAMES] = None
    weights: Annotated[dict[str, float], Read(read_weights, {"type": "object"})] = Field(
        default_factory=dict
    )
    """A weight for each experiment, in place of `plus` and `minus`. They must add up to 0."""

    def as_weights(self, experiments: list[str]) -> "Contrast":
        """The same contrast with `weights` only, under these exact names of the experiments."""
        if not experiments:
            raise InputError("a contrast compares [[experiments]]; add them, or remove it")
        if self.weights and (self.plus or self.minus):
            raise InputError("give either `weights`, or `plus` and `minus`; remove the other")
        terms = list(self.weights.items()) or self._terms_of_means()
        weights: dict[str, float] = {}
        for typed, weight in terms:
            # An exact name comes first: "K = 1" and "k=1" may be two experiments.
            name = typed if typed in experiments else known_name(typed, experiments, "experiment")
            if name in weights:
                raise InputError(f"{shown(name)} is named twice; remove one")
            weights[name] = weight
        return self.model_copy(update={"plus": None, "minus": None, "weights": weights})

    def _terms_of_means(self) -> list[tuple[str, float]]:
        terms = []
        for side, names, sign in (("plus", self.plus, 1), ("minus", self.minus, -1)):
            if names is None:
                raise InputError(f"'{side}' is missing; add it")
            terms += [(name, sign / len(names)) for name in names]
        return terms


_SPACE = Read(
    lambda given, info: read_space(given, info.context["agent"]),
    space_schema(),
    lambda space: {dimension.name: dimension.as_table() for dimension in space},
)


class Sweep(Seats):
    """What `sushisweep run` plays: a [space] to tune, or [[experiments]] to measure."""

    name: Annotated[str, TEXT] = "Sushi Go! study"
    seed: Annotated[int, whole(0, limits.SEED)] = 1
    rules: Annotated[str, one_of(*RULE_SETS)] = "official"
    fixed_order: Annotated[bool | None, SWITCH] = None
    """Seat different opponents as listed, and not in every order."""
    tables: tuple[Seats, ...] = Field((), alias="lineups", max_length=limits.LINEUPS)
    """Each is a condition, under the key `lineup`."""
    agent: Annotated[Agent, Read(read_agent, AGENT_MARK, stored_agent)] = Field(
        default_factory=dict, validate_default=True
    )
    """Where the search starts, and what its winner is compared with."""
    keys: Annotated[Keys, KEYS] = Field(default_factory=dict, alias="conditions")
    """Values of players, opponents, rules or any parameter. Each combination is a condition."""
    space: Annotated[tuple[Dimension, ...], _SPACE] = ()
    study: StudySettings = Field(default_factory=StudySettings)
    experiments: tuple[Experiment, ...] = Field((), max_length=limits.EXPERIMENTS)
    contrasts: tuple[Contrast, ...] = Field((), max_length=limits.EXPERIMENTS)

    @model_validator(mode="after")
    def _check_contents(self) -> Self:
        if self.space and self.experiments:
            raise InputError("a sweep has [space] or [[experiments]], not both; split it in two")
        if not self.space and not self.experiments:
            raise InputError(
                "there is nothing to run; add a [space] with a line such as "
                "`k = { low = 0.1, high = 2 }`, or [[experiments]]"
            )
        for what in ("experiments", "contrasts"):
            names = [entry.name for entry in getattr(self, what)]
            if repeated := [name for name in names if names.count(name) > 1]:
                raise InputError(f"two {what} are named {shown(repeated[0])}; rename one")
        return self

    def check_conditions(self) -> None:
        """Of a sweep whose seats are filled."""
        if len(self.tables) > 1 and (repeated := [key for key in SEAT_KEYS if key in self.keys]):
            raise InputError(
                f"each of [[lineups]] already has its {repeated[0]}; remove either those, "
                "or this key"
            )
        seat_keys = [key for key in SEAT_KEYS if key in self.keys]
        if seat_keys and (own := [each.name for each in self.experiments if each.opponents]):
            raise InputError(
                f"the experiment {shown(own[0])} has its own players or opponents; remove either "
                f"those, or the key {seat_keys[0]}"
            )
        if reserved := [key for key in self.keys if key in (LINEUP, *COLUMNS)]:
            raise InputError(f"the results have a column {reserved[0]}; rename that keyword")
        count = len(self.tables) * math.prod(map(len, self.keys.values()))
        if count > limits.CONDITIONS:
            raise InputError(f"{count:,} combinations exceed the limit of {limits.CONDITIONS}")
        where = "in [space]" if self.space else "changed by an experiment"
        if repeated := [name for name in self.varied if name in self.fixed_by_conditions]:
            raise InputError(f"{repeated[0]} is also {where}; remove it from one of the two")
        own_budgets = [name for name in self.fixed_by_conditions if name in budgets.KEYS]
        if own_budgets and len(named := {*own_budgets, *self.varied} & {*budgets.KEYS}) > 1:
            raise InputError(
                f"an agent has one budget, so keep one of {' and '.join(sorted(named))}"
            )
        if self.study.specialists and (self.experiments or count == 1):
            raise InputError("specialists need a [space], and at least two conditions")
        if len(self.tables) == 1 and len({repr(each.identity) for each in self.conditions}) < count:
            raise InputError("two of its opponents make the same table; remove one")
        list(self.seated())  # raises if an agent or a table cannot take a value

    def in_order_of(self, earlier: "Sweep") -> "Sweep":
        """With that sweep's order of keys and levels, if it has the same ones.

        Stored games are found by their condition's place, so moving a line must move no place.
        """
        own, theirs = ({key: set(keys[key]) for key in keys} for keys in (self.keys, earlier.keys))
        if own != theirs:
            return self
        keys = {
            key: tuple(sorted(self.keys[key], key=levels.index))
            for key, levels in earlier.keys.items()
        }
        rules = keys["rules"][0] if "rules" in keys else self.rules
        return self.model_copy(update={"keys": keys, "rules": rules})

    @property
    def fixed_by_conditions(self) -> dict[str, tuple[Plain, ...]]:
        """The parameters among the keys."""
        return {key: levels for key, levels in self.keys.items() if key not in OWN_KEYS}

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return crossed([self._lineup(seats) for seats in self.tables], self.rules, self.keys)

    def conditions_of(self, trial: int) -> tuple[Condition, ...]:
        """An experiment's own line-up, if it has one, takes the place of the sweep's."""
        if not self.experiments or not self.experiments[trial].opponents:
            return self.conditions
        return crossed([self._lineup(self.experiments[trial])], self.rules, self.keys)

    @property
    def lineups(self) -> tuple[Lineup, ...]:
        return _distinct_lineups(self.conditions)

    def lineups_of(self, trial: int) -> tuple[Lineup, ...]:
        return _distinct_lineups(self.conditions_of(trial))

    @property
    def rules_text(self) -> str:
        return " or ".join(self.keys.get("rules", [self.rules]))

    def _lineup(self, seats: Seats) -> Lineup:
        return lineup(seats.opponents, len(seats.opponents) + 1, bool(self.fixed_order))

    @property
    def varied(self) -> list[str]:
        """The tuned parameters, or those in which the experiments differ."""
        if self.space:
            return [dimension.name for dimension in self.space]
        agents = [experiment.agent for experiment in self.experiments]
        names = dict.fromkeys(name for agent in agents for name in agent)
        return [name for name in names if len({agent.get(name) for agent in agents}) > 1]

    def changes(self, agent: Agent) -> dict[str, Plain]:
        """Where an agent differs from the sweep's own."""
        return {name: plain(value) for name, value in agent.differences(self.agent).items()}

    def agent_of(self, trial: int, tuned: Mapping[str, Plain]) -> Agent:
        return self.experiments[trial].agent if self.experiments else self.agent.replace(tuned)

    def agents(self) -> Iterator[Agent]:
        """Everyone who plays, with each tuned parameter at its extremes."""
        return (agent for agent, _ in self.seated())

    def seated(self) -> Iterator[Seated]:
        """The same, each with every number of players at which it plays."""
        own = [self.agent]
        for dimension in self.space:
            own += [self.agent.replace({dimension.name: end}) for end in dimension.extremes]
        tables = [([] if self.experiments else own, self.conditions)]
        for index, experiment in enumerate(self.experiments):
            tables.append(([experiment.agent], self.conditions_of(index)))
        if self.experiments:  # the start agent plays only through them
            yield self.agent, max(each.lineup.players for _, listed in tables for each in listed)
        for agents, conditions in tables:
            yield from _seated(agents, conditions)
            for seats in _distinct_lineups(conditions):
                yield from ((opponent, seats.players) for opponent in seats.opponents)

    def seated_in_combination(self) -> Iterator[Seated]:
        """The extremes of each parameter that is used only once others have been tuned too."""
        used_at_start = self.options.keys() - unused(self.agent, self.options).keys()
        for dimension in () if self.experiments else self.active_space:
            if dimension.name in used_at_start:
                continue
            for end in dimension.extremes:
                corners = self._corners({dimension.name: end})
                users = (agent for agent in corners if is_used(agent, dimension.name))
                yield from _seated(list(itertools.islice(users, 1)), self.conditions)

    def _corners(self, fixed: Mapping[str, Plain]) -> Iterator[Agent]:
        """A fixed sample of the agents that have every tuned parameter at an extreme."""
        for number in range(_CORNERS):
            corner = {
                name: extremes[derive_seed(number, name) % len(extremes)]
                for name, extremes in self.options.items()
            }
            with suppress(InputError):  # no trial can play such a combination either
                yield self.agent.replace(corner | {**fixed})

    @property
    def options(self) -> Options:
        """The values of parameters that its games may have."""
        tuned = {dimension.name: dimension.extremes for dimension in self.space}
        return tuned | self.fixed_by_conditions

    @property
    def active_space(self) -> list[Dimension]:
        inactive = unused(self.agent, self.options, self.options)
        return [dimension for dimension in self.space if dimension.name not in inactive]

    def inactive_notes(self) -> list[str]:
        """On the parameters that are tuned or set, and that no game will read."""
        inherited = chosen_names(self.agent)
        if self.experiments:
            notes = self._notes_on_experiments(inherited)
        else:
            notes = unused_notes(self.agent, [*self.options, *inherited], self.options)
        lineups = [*self.lineups, *(self._lineup(own) for own in self.experiments if own.opponents)]
        for opponent in (opponent for seats in lineups for opponent in seats.opponents):
            own = unused_notes(opponent, chosen_names(opponent))
            notes += [f"{opponent.name}: {note}" for note in own]
        return list(dict.fromkeys(notes))

    def _notes_on_experiments(self, inherited: list[str]) -> list[str]:
        agents = [experiment.agent for experiment in self.experiments]
        used = {
            name for name in inherited for agent in agents if name in agent and is_used(agent, name)
        }
        notes = unused_notes(self.agent, [name for name in inherited if name not in used])
        first_of: dict[object, str] = {}
        for index, experiment in enumerate(self.experiments):
            agent = experiment.agent
            changes = self.changes(agent)
            own = [name for name in chosen_names(agent) if name in changes or name not in inherited]
            notes += [f"{experiment.name}: {note}" for note in unused_notes(agent, own)]
            identity = repr(identity_under(self.conditions_of(index), agent))
            first = first_of.setdefault(identity, experiment.name)
            if first != experiment.name:
                notes.append(f"The experiments {first!r} and {experiment.name!r} are one agent.")
        return notes


def _distinct_lineups(conditions: Sequence[Condition]) -> tuple[Lineup, ...]:
    return tuple(dict.fromkeys(condition.lineup for condition in conditions))


def _seated(agents: Sequence[Agent], conditions: Sequence[Condition]) -> Iterator[Seated]:
    for condition in conditions:
        yield from ((condition.applied_to(agent), condition.lineup.players) for agent in agents)
