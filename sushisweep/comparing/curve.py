"""The values of a parameter at which the `curve` command measures an agent."""

from collections.abc import Iterable, Sequence

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Parameter, Plain, plain
from sushisweep.errors import InputError
from sushisweep.io import limits
from sushisweep.io.values import items

_MULTIPLES = (0, 0.125, 0.25, 0.375, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4)
# What to take multiples of when the agent's own value is 0. For other parameters it is 1.
_TYPICAL_VALUES = {"rave_k": 100, "graph_widening": 16, "rollout_length": 10}


def curve_points(
    agent: Agent, parameter: Parameter, values: Iterable[object] | None
) -> list[Plain]:
    """The given values, checked and in order. Without any, a spread around the agent's own."""
    if values is None:
        values = _default_values(parameter, plain(agent[parameter.name]))
    # `items` refuses a text, which `list` would split into letters.
    listed = items(values if isinstance(values, str) else list(values), "values", 1, limits.CHOICES)
    points = list(dict.fromkeys(plain(parameter.read(value)) for value in listed))
    for point in points:
        agent.replace({parameter.name: point})  # refuses a value that clashes with other settings
    return sorted(points, key=float) if parameter.is_number else points


def _default_values(parameter: Parameter, current: Plain) -> Sequence[Plain]:
    """Some may appear twice."""
    if parameter.choices:
        return parameter.choices
    if isinstance(current, bool):
        return [False, True]
    if isinstance(current, str):
        raise InputError(f"{parameter.name} has no usual values; list some with --values")
    if parameter.high == 1:
        return [current, *(tenths / 10 for tenths in range(11))]
    base = current or _TYPICAL_VALUES.get(parameter.name, 1)
    values: list[Plain] = [current]
    for multiple in _MULTIPLES:
        value = float(f"{base * multiple:.4g}")
        if base * multiple != current and parameter.low <= value <= parameter.high:
            values.append(round(value) if isinstance(current, int) else value)
    return values
