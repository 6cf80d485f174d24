"""The values at which a curve outside any study is measured."""

from collections.abc import Iterable, Sequence

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Parameter, Plain, plain
from sushisweep.errors import InputError
from sushisweep.io import limits
from sushisweep.io.values import items

_FACTORS = (0, 0.125, 0.25, 0.375, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4)
_USUAL_SIZE = {"rave_k": 100, "graph_widening": 16, "rollout_length": 10}  # when it is now 0


def curve_points(
    agent: Agent, parameter: Parameter, values: Iterable[object] | None
) -> list[Plain]:
    """The values given, checked and in order, or else a spread around the agent's own."""
    given = _around(parameter, plain(agent[parameter.name])) if values is None else values
    listed = items(given if isinstance(given, str) else list(given), "values", 1, limits.CHOICES)
    points = list(dict.fromkeys(plain(parameter.read(value)) for value in listed))
    for point in points:  # a value may be valid alone, and clash with the agent's others
        agent.replace({parameter.name: point})
    return sorted(points, key=float) if parameter.is_number else points


def _around(parameter: Parameter, own: Plain) -> Sequence[Plain]:
    if parameter.choices:
        return parameter.choices
    if isinstance(own, bool):
        return False, True
    if isinstance(own, str):
        raise InputError(f"{parameter.name} has no usual values; list some with --values")
    if parameter.high == 1:
        return own, *(tenths / 10 for tenths in range(11))
    size = own or _USUAL_SIZE.get(parameter.name, 1)
    spread = [float(f"{size * factor:.4g}") for factor in _FACTORS if factor != 1 or not own]
    inside = [value for value in spread if parameter.low <= value <= parameter.high]
    if isinstance(own, int):
        return [own, *map(round, inside)]
    return [own, *inside]
