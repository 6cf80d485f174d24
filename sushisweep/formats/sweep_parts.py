"""The small tables inside a sweep: ranges, published figures and contrasts."""

import math
from collections.abc import Mapping
from typing import Any

from sushisweep import limits, values
from sushisweep.agent import Agent
from sushisweep.errors import InputError, known_name, located, shown
from sushisweep.parameters import PARAMETERS, Parameter
from sushisweep.sweep import Contrast, Dimension, Published, plain

_FORMS = "write `{ low = 0.1, high = 2 }` or `{ choices = [...] }`"


def read_space(table: object, agent: Agent) -> tuple[Dimension, ...]:
    space = []
    for name, given in values.keyed(table, PARAMETERS, "parameter").items():
        with located(name):
            dimension = _read_dimension(PARAMETERS[name], given)
            for value in dimension.choices or (dimension.low, dimension.high):
                agent.replace({name: value})
        space.append(dimension)
    # The bounds constrain each other, so their ranges must agree as well as their ends.
    worst = {"lower_bound": max, "upper_bound": min}
    agent.replace(
        {one.name: worst[one.name](one.spread(2), key=float) for one in space if one.name in worst}
    )
    return tuple(space)


def _read_dimension(parameter: Parameter, given: object) -> Dimension:
    if isinstance(given, list | tuple):
        raise InputError(f"a bare list could be a range or choices; {_FORMS}")
    if not isinstance(given, Mapping):
        raise InputError(f"to tune it, {_FORMS}; to fix it, move it to [agent]")
    table = values.keyed(given, ("low", "high", "log", "step", "choices"))
    if "choices" not in table and parameter.is_number:
        return _read_range(parameter, table)
    if not parameter.is_number and "choices" not in table:
        raise InputError(f"it is not a number; write `{{ choices = [...] }}` ({parameter.valid})")
    if len(table) > 1:
        raise InputError(f"it has both choices and a range; {_FORMS}")
    listed = values.items(table["choices"], "choices", 1, limits.CHOICES)
    choices = dict.fromkeys(plain(parameter.read(choice)) for choice in listed)
    return Dimension(parameter.name, choices=tuple(choices))


def _read_range(parameter: Parameter, table: dict[str, Any]) -> Dimension:
    values.require(table, "low", "high")
    low, high = (_end(parameter, table, end) for end in ("low", "high"))
    if low > high:
        raise InputError(f"low ({low}) is above high ({high}); swap them")
    if low == high:
        raise InputError("low and high are equal; widen the range, or fix the value in [agent]")
    log = values.switch(table.get("log", False), "log")
    if log and low <= 0:
        raise InputError("with `log = true`, low must be above 0; raise it or remove `log`")
    if "step" not in table:
        return Dimension(parameter.name, low, high, log)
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
    return Dimension(parameter.name, low, high, step=step)


def _end(parameter: Parameter, table: dict[str, Any], end: str) -> float:
    with located(end):
        value = parameter.read(table[end])
    assert isinstance(value, int | float)
    return value


def read_published(given: object) -> Published:
    table = values.keyed(given, ("win_rate", "mean_score", "games", "tier"))
    for key, bounds in (("win_rate", (0, 1)), ("mean_score", (-1000, 1000))):
        if key in table:
            table[key] = _figure_or_range(table[key], key, *bounds)
    if "games" in table:
        table["games"] = values.whole_number(table["games"], "games", 1, limits.GAMES)
    if "tier" in table:
        table["tier"] = values.text(table["tier"], "tier")
    return Published(**table)


def _figure_or_range(given: object, name: str, least: float, most: float) -> tuple[float, float]:
    ends = values.items(given, name, 2, 2) if isinstance(given, list | tuple) else [given] * 2
    low, high = (values.number(end, name, least, most) for end in ends)
    if low > high:
        raise InputError(f"{name} runs from {low} down to {high}; swap them")
    return low, high


def read_contrast(given: object, experiments: list[str]) -> Contrast:
    table = values.keyed(given, ("name", "plus", "minus", "weights"))
    values.require(table, "name")
    if not experiments:
        raise InputError("a contrast compares [[experiments]]; add them, or remove it")
    terms = _weighted_terms(table) if "weights" in table else _listed_terms(table)
    weights: dict[str, float] = {}
    for typed, weight in terms:
        # An exact name comes first: "K = 1" and "k=1" may be two experiments.
        name = typed if typed in experiments else known_name(typed, experiments, "experiment")
        if name in weights:
            raise InputError(f"{shown(name)} is named twice; remove one")
        weights[name] = weight
    return Contrast(values.text(table["name"], "name"), weights)


def _listed_terms(table: dict[str, Any]) -> list[tuple[str, float]]:
    values.require(table, "plus", "minus")
    terms = []
    for side, sign in (("plus", 1), ("minus", -1)):
        given = [table[side]] if isinstance(table[side], str) else table[side]
        names = values.items(given, side, 1, limits.EXPERIMENTS)
        terms += [(values.text(name, f"each of {side}"), sign / len(names)) for name in names]
    return terms


def _weighted_terms(table: dict[str, Any]) -> list[tuple[str, float]]:
    if "plus" in table or "minus" in table:
        raise InputError("give either `weights`, or `plus` and `minus`; remove the other")
    if not isinstance(table["weights"], Mapping):
        raise InputError('weights must be a table such as { "one" = 1, "other" = -1 }')
    terms = [
        (name, values.number(weight, f"the weight of {shown(name)}", -1000, 1000))
        for name, weight in table["weights"].items()
    ]
    weights = [weight for _, weight in terms]
    if not any(weights) or abs(sum(weights)) > 1e-6:
        raise InputError("weights must add up to 0, with some above it and some below")
    return terms
