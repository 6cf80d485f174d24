"""A sweep's [space]: the parameters to tune, and the values that each may take."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent, dotted
from sushisweep.agents.parameters import PARAMETERS, Parameter, Plain, plain
from sushisweep.errors import InputError, located
from sushisweep.io import limits, values

GRID_POINTS = 5  # for a range without a step
_FORMS = "write `{ low = 0.1, high = 2 }` or `{ choices = [...] }`"
_NARROWEST_RANGE = 1e-30  # the engine works in single precision


@dataclass(frozen=True)
class Dimension:
    """One tuned parameter: a list of choices, or else a range."""

    parameter: Parameter
    low: float = 0
    high: float = 0
    log: bool = False
    step: float | None = None
    choices: tuple[Plain, ...] = ()

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_whole(self) -> bool:
        return type(self.parameter.default) is int

    @property
    def extremes(self) -> tuple[Plain, ...]:
        """Every choice, or both ends of the range."""
        return self.choices or (self.low, self.high)

    def contains(self, value: Plain) -> bool:
        if self.choices:
            return value in self.choices
        if isinstance(value, str) or not self.low <= value <= self.high:
            return False
        return self.step is None or math.isclose(self.rounded(float(value)), float(value))

    def rounded(self, value: float) -> float:
        """The nearest value that is allowed and short enough to quote."""
        if self.step is not None:
            steps = round((value - self.low) / self.step)
            value = _significant(self.low + steps * self.step, digits=12)
        elif not self.is_whole:
            # Four digits, and more only where the range is too narrow to show in four.
            more_digits = math.floor(math.log10(max(1, abs(value) / (self.high - self.low))))
            value = _significant(value, digits=4 + more_digits)
        value = min(max(value, self.low), self.high)
        return round(value) if self.is_whole else value + 0.0  # the sum turns -0.0 into 0.0

    def position(self, value: float) -> float:
        """From 0 at the low end of the range to 1 at the high end."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def positions(self, values: Sequence[Plain]) -> list[float] | None:
        """None unless this is a range that contains them all."""
        if self.choices or not all(self.contains(value) for value in values):
            return None
        return [self.position(float(value)) for value in values]

    def value_at(self, position: float) -> float:
        if self.log:
            return self.rounded(self.low * (self.high / self.low) ** position)
        return self.rounded(self.low + (self.high - self.low) * position)

    def evenly_spaced(self, points: int) -> list[Plain]:
        """Up to so many values from end to end. Choices that are not numbers are all returned."""
        positions = [point / (points - 1) for point in range(points)]
        values: list[Plain]
        if not self.choices:
            values = [self.value_at(position) for position in positions]
        elif self.parameter.is_number:
            ascending = sorted(self.choices, key=float)
            values = [ascending[round(position * (len(ascending) - 1))] for position in positions]
        else:
            values = list(self.choices)
        return list(dict.fromkeys(values))

    def grid(self) -> list[Plain]:
        if self.step is not None:
            return self.evenly_spaced(round((self.high - self.low) / self.step) + 1)
        return list(self.choices) or self.evenly_spaced(GRID_POINTS)

    @property
    def text(self) -> str:
        if self.choices:
            return ", ".join(map(value_text, self.choices))
        ends = f"{self.low:.12g} to {self.high:.12g}"
        if self.step:
            return f"{ends} by {self.step:.12g}"
        return f"{ends}, log" if self.log else ends

    def as_table(self) -> dict[str, Any]:
        if self.choices:
            return {"choices": list(self.choices)}
        step = {} if self.step is None else {"step": self.step}
        return {"low": self.low, "high": self.high, "log": self.log, **step}


def value_text(value: Plain) -> str:
    """As it would be typed."""
    if isinstance(value, str):
        return value or "none"
    return str(value).lower() if isinstance(value, bool) else f"{value:.12g}"


def _significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def grid_size(space: Sequence[Dimension]) -> int:
    return math.prod(len(dimension.grid()) for dimension in space)


def read_space(table: object, agent: Agent) -> tuple[Dimension, ...]:
    if isinstance(table, Mapping):
        table = dotted(table)
    space = []
    for name, given in values.keyed(table, list(agent), "parameter").items():
        with located(name):
            dimension = _read_dimension(agent.parameter(name), given)
            for value in dimension.extremes:
                agent.replace({name: value})  # raises if the agent cannot take it
        space.append(dimension)
    tuned_budgets = [dimension.name for dimension in space if dimension.name in budgets.KEYS]
    if len(tuned_budgets) > 1:
        names = " and ".join(tuned_budgets)
        raise InputError(f"an agent has one budget, so tune only one of {names}")
    _check_bounds(space, agent)
    return tuple(space)


def _check_bounds(space: Sequence[Dimension], agent: Agent) -> None:
    """The highest lower_bound that may be drawn must fit the lowest upper_bound."""
    closest = {}
    for dimension in space:
        if dimension.name == "lower_bound":
            closest[dimension.name] = max(dimension.extremes, key=float)
        elif dimension.name == "upper_bound":
            closest[dimension.name] = min(dimension.extremes, key=float)
    agent.replace(closest)


def _read_dimension(parameter: Parameter, given: object) -> Dimension:
    if isinstance(given, list | tuple):
        raise InputError(f"a bare list could be a range or choices; {_FORMS}")
    if not isinstance(given, Mapping):
        raise InputError(f"to tune it, {_FORMS}; to fix it, move it to [agent]")
    if parameter.is_text:
        raise InputError("a file cannot be tuned; to compare several, list them as [[experiments]]")
    table = values.keyed(given, ("low", "high", "log", "step", "choices"))
    if "choices" not in table:
        if parameter.is_number:
            return _read_range(parameter, table)
        raise InputError(f"it is not a number; write `{{ choices = [...] }}` ({parameter.valid})")
    if len(table) > 1:
        raise InputError(f"it has both choices and a range; {_FORMS}")
    listed = values.items(table["choices"], "choices", 1, limits.CHOICES)
    choices = dict.fromkeys(plain(parameter.read(choice)) for choice in listed)
    return Dimension(parameter, choices=tuple(choices))


def _read_range(parameter: Parameter, table: dict[str, Any]) -> Dimension:
    values.require(table, "low", "high")
    low = _read_end(parameter, table, "low")
    high = _read_end(parameter, table, "high")
    if low > high:
        raise InputError(f"low ({low}) is above high ({high}); swap them")
    if high - low <= max(_NARROWEST_RANGE, 1e-11 * abs(high)):
        raise InputError(
            "low and high are equal, or too close to tell apart; "
            "widen the range, or fix the value in [agent]"
        )
    log = values.switch(table.get("log", False), "log")
    if log and low < 1e-300:
        raise InputError("with `log = true`, low must be above 0 (1e-300 at least); raise it")
    if "step" not in table:
        return Dimension(parameter, low, high, log)
    if log:
        raise InputError("`log` and `step` do not combine; remove one")
    step = values.number(table["step"], "step", 0, parameter.high - parameter.low)
    if isinstance(low, int):
        step = values.whole_number(step, "step", 1, int(parameter.high))
    if step * limits.TRIALS <= high - low:
        raise InputError(f"a step of {step} gives over {limits.TRIALS:,} values; raise it")
    steps = (high - low) / step
    if not math.isclose(steps, round(steps), rel_tol=1e-12):
        raise InputError(f"steps of {step} from {low} miss {high}; change `step` or `high`")
    return Dimension(parameter, low, high, step=step)


def _read_end(parameter: Parameter, table: dict[str, Any], end: str) -> float:
    with located(end):
        value = parameter.read(table[end])
    assert isinstance(value, int | float)
    return value


def space_schema() -> dict[str, Any]:
    """The JSON Schema of [space]. It allows any name, as a heuristic file brings its own."""
    number = {"type": "number"}
    ends = {"low": number, "high": number, "step": number, "log": {"type": "boolean"}}
    dimension = {"type": "object", "properties": ends | {"choices": {"type": "array"}}}
    named = {name: {"description": parameter.meaning} for name, parameter in PARAMETERS.items()}
    closed = dimension | {"additionalProperties": False}
    return {"type": "object", "properties": named, "patternProperties": {"": closed}}
