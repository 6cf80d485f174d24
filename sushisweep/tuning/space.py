"""A sweep's [space]: the parameters to tune, and the values that each may take."""

import json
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
_SMALLEST = 1e-30  # the engine works in single precision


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
        return self.choices or (self.low, self.high)

    def holds(self, value: Plain) -> bool:
        if self.choices:
            return value in self.choices
        inside = not isinstance(value, str) and self.low <= value <= self.high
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

    def places(self, values: Sequence[Plain]) -> list[float] | None:
        """Their positions, if they all have one."""
        is_range = not self.choices and all(map(self.holds, values))
        return [self.position(float(value)) for value in values] if is_range else None

    def at(self, position: float) -> float:
        if self.log:
            return self.tidy(self.low * (self.high / self.low) ** position)
        return self.tidy(self.low + (self.high - self.low) * position)

    def spread(self, points: int) -> list[Plain]:
        """Up to so many values from end to end, or every choice that is not a number."""
        shares = [point / (points - 1) for point in range(points)]
        if not self.choices:
            return list(dict.fromkeys(map(self.at, shares)))
        if not self.parameter.is_number:
            return list(self.choices)
        rising = sorted(self.choices, key=float)
        return list(dict.fromkeys(rising[round(s * (len(rising) - 1))] for s in shares))

    def grid(self) -> list[Plain]:
        if self.step is not None:
            return self.spread(round((self.high - self.low) / self.step) + 1)
        return list(self.choices) or self.spread(GRID_POINTS)

    @property
    def text(self) -> str:
        if self.choices:
            return ", ".join(
                json.dumps(choice, ensure_ascii=False).strip('"') for choice in self.choices
            )
        steps = f" by {self.step:.12g}" if self.step else ", log" * self.log
        return f"{self.low:.12g} to {self.high:.12g}{steps}"

    def as_table(self) -> dict[str, Any]:
        if self.choices:
            return {"choices": list(self.choices)}
        step = {} if self.step is None else {"step": self.step}
        return {"low": self.low, "high": self.high, "log": self.log, **step}


def grid_size(space: Sequence[Dimension]) -> int:
    return math.prod(len(dimension.grid()) for dimension in space)


def read_space(table: object, agent: Agent) -> tuple[Dimension, ...]:
    space = []
    for name, given in values.keyed(
        dotted(table) if isinstance(table, Mapping) else table, list(agent), "parameter"
    ).items():
        with located(name):
            dimension = _read_dimension(agent.parameter(name), given)
            for value in dimension.extremes:
                agent.replace({name: value})
        space.append(dimension)
    if len(kinds := [one.name for one in space if one.name in budgets.KEYS]) > 1:
        raise InputError(f"an agent has one budget, so tune only one of {' and '.join(kinds)}")
    # The bounds constrain each other, so their ranges must agree as well as their ends.
    worst = {"lower_bound": max, "upper_bound": min}
    agent.replace(
        {one.name: worst[one.name](one.extremes, key=float) for one in space if one.name in worst}
    )
    return tuple(space)


def _read_dimension(parameter: Parameter, given: object) -> Dimension:
    if isinstance(given, list | tuple):
        raise InputError(f"a bare list could be a range or choices; {_FORMS}")
    if not isinstance(given, Mapping):
        raise InputError(f"to tune it, {_FORMS}; to fix it, move it to [agent]")
    if parameter.is_text:
        raise InputError("files have their own keywords; compare them as [[experiments]]")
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
    low, high = (_end(parameter, table, end) for end in ("low", "high"))
    if low > high:
        raise InputError(f"low ({low}) is above high ({high}); swap them")
    if high - low <= max(_SMALLEST, 1e-11 * abs(high)):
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


def _end(parameter: Parameter, table: dict[str, Any], end: str) -> float:
    with located(end):
        value = parameter.read(table[end])
    assert isinstance(value, int | float)
    return value


def space_schema() -> dict[str, Any]:
    """Other keys are allowed, as a heuristic file brings its own."""
    number = {"type": "number"}
    ends = {"low": number, "high": number, "step": number, "log": {"type": "boolean"}}
    dimension = {"type": "object", "properties": ends | {"choices": {"type": "array"}}}
    named = {name: {"description": p.meaning} for name, p in PARAMETERS.items()}
    closed = dimension | {"additionalProperties": False}
    return {"type": "object", "properties": named, "patternProperties": {"": closed}}
