"""What a sweep declares, with every file and preset already resolved."""

import math
from dataclasses import dataclass, field

from sushisweep.agent import Agent
from sushisweep.arena.matchup import Lineup
from sushisweep.parameters import PARAMETERS, Value

Plain = bool | int | float | str

MEASURE_NAMES = {"win_rate": "win rate", "mean_score": "mean score", "mean_rank": "mean rank"}
OBJECTIVES = tuple(MEASURE_NAMES)
SAMPLERS = ("tpe", "random", "grid")
SIGNALS = ("margin", "objective")
GRID_POINTS = 5  # for a range without a step


def plain(value: Value) -> Plain:
    """A value that fits one cell of a table. Agents read a list back from this form."""
    return "; ".join(value) if isinstance(value, tuple) else value


@dataclass(frozen=True)
class Dimension:
    """One tuned parameter: a list of choices, or else a range."""

    name: str
    low: float = 0
    high: float = 0
    log: bool = False
    step: float | None = None
    choices: tuple[Plain, ...] = ()

    @property
    def is_whole(self) -> bool:
        return type(PARAMETERS[self.name].default) is int

    def holds(self, value: Plain) -> bool:
        if self.choices:
            return value in self.choices
        inside = self.low <= float(value) <= self.high
        return inside and (self.step is None or math.isclose(self.tidy(float(value)), float(value)))

    def tidy(self, value: float) -> float:
        """The nearest value that is allowed and short enough to quote."""
        if self.step is not None:
            value = float(f"{self.low + round((value - self.low) / self.step) * self.step:.12g}")
        elif not self.is_whole:
            # Four digits, and more only where the range is too narrow to show in four.
            narrowness = math.floor(math.log10(max(1, abs(value) / (self.high - self.low))))
            value = float(f"{value:.{4 + narrowness}g}")
        value = min(max(value, self.low), self.high)
        return round(value) if self.is_whole else value + 0.0

    def position(self, value: float) -> float:
        """From 0 at the low end of the range to 1 at the high end."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def spread(self, points: int) -> list[Plain]:
        """Up to so many values from end to end, or every choice that is not a number."""
        shares = [point / (points - 1) for point in range(points)]
        if self.choices:
            if not PARAMETERS[self.name].is_number:
                return list(self.choices)
            rising = sorted(self.choices, key=float)
            return list(dict.fromkeys(rising[round(s * (len(rising) - 1))] for s in shares))
        if self.log:
            values = [self.low * (self.high / self.low) ** share for share in shares]
        else:
            values = [self.low + (self.high - self.low) * share for share in shares]
        return list(dict.fromkeys(self.tidy(value) for value in values))

    def grid(self) -> list[Plain]:
        if self.step is not None:
            return self.spread(round((self.high - self.low) / self.step) + 1)
        return list(self.choices) or self.spread(GRID_POINTS)


@dataclass(frozen=True)
class StudySettings:
    trials: int = 60
    games: int = 512
    confirm_games: int = 4096
    curve_games: int = 1024
    parallel: int = 4
    sampler: str = "tpe"
    objective: str = "win_rate"
    racing: bool = True
    signal: str = "margin"
    finalists: int = 4
    playoff_games: int = 1024

    @property
    def sign(self) -> int:
        """The factor that makes more of the objective better."""
        return -1 if self.objective == "mean_rank" else 1


@dataclass(frozen=True)
class Published:
    """Somebody else's result. A single figure is a range whose ends are equal."""

    win_rate: tuple[float, float] | None = None
    mean_score: tuple[float, float] | None = None
    games: int | None = None
    tier: str | None = None


@dataclass(frozen=True)
class Experiment:
    name: str
    agent: Agent
    lineups: tuple[Lineup, ...]
    fitted: bool = False
    published: Published = Published()


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of experiments' win rates, by their names. The weights add up to zero."""

    name: str
    weights: dict[str, float]


@dataclass(frozen=True)
class Sweep:
    name: str
    seed: int
    rules: str
    agent: Agent
    lineups: tuple[Lineup, ...]
    space: tuple[Dimension, ...] = ()
    study: StudySettings = field(default_factory=StudySettings)
    experiments: tuple[Experiment, ...] = ()
    contrasts: tuple[Contrast, ...] = ()

    @property
    def varied(self) -> list[str]:
        """The tuned parameters, or those in which the experiments differ."""
        if self.space:
            return [dimension.name for dimension in self.space]
        agents = [experiment.agent for experiment in self.experiments]
        return [name for name in PARAMETERS if len({agent[name] for agent in agents}) > 1]

    def changes(self, agent: Agent) -> dict[str, Plain]:
        """Where an agent differs from the sweep's own."""
        return {name: plain(agent[name]) for name in agent if agent[name] != self.agent[name]}

    def lineups_of(self, trial: int) -> tuple[Lineup, ...]:
        return self.experiments[trial].lineups if self.experiments else self.lineups
