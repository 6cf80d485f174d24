"""Which parameters an agent's play reads.

A parameter is active when all of its `needs` hold. A need is one or more tests joined by `or`,
each `name = word`, `name != word` or `name > number`. A test of an inactive parameter fails.
"""

import functools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.agent import PRESETS, Agent, preset
from sushisweep.agents.keywords import built_in_keys, parameters_with
from sushisweep.agents.parameters import PARAMETERS, Parameter
from sushisweep.heuristics.file import ENTRIES

Options = Mapping[str, Sequence[Any]]  # values that a parameter takes in place of the agent's own
_FACTS = {
    **{(f"has_{name}", "false"): f"no {name} in a heuristic file" for name in ENTRIES},
    ("has_rollout_weight", "true"): "a rollout_weight in a heuristic file",
    ("reads_base_value", "true"): "one that reads base_value",
}


def unmet_need(agent: Agent, name: str, options: Options | None = None) -> str | None:
    """What the parameter lacks, whichever of the options are taken. None if it can be active."""
    return next(iter(unmet_needs(agent, [agent.parameter(name).name], options).values()), None)


def unmet_needs(
    agent: Agent, names: Iterable[str], options: Options | None = None
) -> dict[str, str]:
    """Of those parameters that cannot be active."""
    of_file, unread = agent.facts, agent.unread_keywords
    facts, keys, known = (
        agent.built_in | of_file,
        built_in_keys(agent.file),
        parameters_with(agent.file),
    )
    if (options or {}).keys() & budgets.KEYS:  # a new budget takes the place of the old one
        facts |= {"budget_calls": 0, "budget_ms": 0}

    @functools.cache
    def lack_of(name: str) -> str | None:
        return next(filter(None, map(lack_in, known[name].needs)), None)

    @functools.cache
    def lack_in(need: str) -> str | None:
        deeper = None
        for other, sign, wanted in _tests(need):
            values = (options or {}).get(keys.get(other, other)) or [facts[other]]
            passes = any(_passes(value, sign, wanted) for value in values)
            if passes and (other in of_file or (deeper := lack_of(keys[other])) is None):
                return None
        return deeper or _worded(need)

    lacks = {name: "a line that reads it" if name in unread else lack_of(name) for name in names}
    return {name: lack for name, lack in lacks.items() if lack}


def inactive_notes(agent: Agent, names: Iterable[str], options: Options | None = None) -> list[str]:
    """A sentence for each need that leaves some of these parameters without effect."""
    by_need: dict[str, list[str]] = {}
    for name, need in unmet_needs(agent, names, options).items():
        by_need.setdefault(need, []).append(name)
    return [
        f"{', '.join(idle)} {'has' if len(idle) == 1 else 'have'} no effect here: "
        f"{'it needs' if len(idle) == 1 else 'they need'} {need}."
        for need, idle in by_need.items()
    ]


def chosen_names(agent: Agent) -> list[str]:
    """The parameters whose values somebody set, as the nearest preset has others."""
    changes = min(
        ({k: v for k, v in agent.built_in.items() if v != one[k]} for one in map(preset, PRESETS)),
        key=len,
    )
    keys = built_in_keys(agent.file)
    chosen = [
        keys[name]
        for name, one in PARAMETERS.items()
        if changes.get(name, one.default) != one.default
    ]
    return [name for name in chosen if name not in ("iterations", "heuristic_source")]


def needs_text(parameter: Parameter) -> str:
    return "; ".join(map(_worded, parameter.needs))


@functools.cache
def _tests(need: str) -> list[list[str]]:
    return [test.split() for test in need.split(" or ")]


def _passes(value: Any, sign: str, wanted: str) -> bool:
    if sign == ">":
        return float(value) > float(wanted)
    return (value == 0 if wanted == "0" else str(value).lower() == wanted) == (sign == "=")


def _worded(need: str) -> str:
    return " or ".join(
        _FACTS.get((name, wanted))
        or f"{name} {sign} {json.dumps(wanted) if PARAMETERS[name].choices else wanted}"
        for name, sign, wanted in _tests(need)
    )
