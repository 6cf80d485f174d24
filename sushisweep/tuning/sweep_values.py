"""How a sweep's agents, conditions and other compound values are read and stored."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationInfo

from sushisweep.agents.agent import Agent, dotted
from sushisweep.agents.agent_file import load_agent, stored_agent
from sushisweep.agents.parameters import plain
from sushisweep.agents.policy import refuse_policy
from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS, RULE_SETS
from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.io import limits, values
from sushisweep.tuning.conditions import (
    OWN_KEYS,
    Keys,
)
from sushisweep.tuning.declared import Read

AGENT_MARK = {"x-agent": True}  # pydantic refuses a $ref that it did not make; see sweep_schema.py


def read_agent(given: Any, info: ValidationInfo) -> Agent:
    """Pydantic's context has the sweep's folder and the flags' changes. This adds its agent."""
    assert info.context is not None
    agent = load_agent(given, info.context["folder"], None, info.context["changes"])
    refuse_policy(agent, "be a sweep's own agent")
    info.context["agent"] = agent
    return agent


def read_experiments_agent(given: Any, info: ValidationInfo) -> Agent:
    assert info.context is not None
    is_table = isinstance(given, Mapping) and not isinstance(given, Agent)
    builds_on_sweep = is_table and not any(fold(str(key)) == "base" for key in given)
    base = info.context["agent"] if builds_on_sweep else None
    agent = load_agent(given, info.context["folder"], base, info.context["changes"])
    refuse_policy(agent, "be an experiment")
    return agent


def _opponents(given: Any, info: ValidationInfo) -> tuple[Agent, ...]:
    assert info.context is not None
    several = given if isinstance(given, list | tuple) else [given]
    listed = values.items(several, "opponents", 1, MAX_PLAYERS - 1)
    return tuple(load_agent(opponent, info.context["folder"]) for opponent in listed)


def figure_or_range(least: float, most: float) -> Read:
    def read(given: object, info: ValidationInfo) -> tuple[float, float]:
        name = str(info.field_name)
        ends = values.items(given, name, 2, 2) if isinstance(given, list | tuple) else [given] * 2
        low, high = (values.number(end, name, least, most) for end in ends)
        if low > high:
            raise InputError(f"{name} runs from {low} down to {high}; swap them")
        return low, high

    return Read(read, {"type": ["number", "array"], "minimum": least, "maximum": most})


def _names(given: object, info: ValidationInfo) -> list[str]:
    side = str(info.field_name)
    listed = [given] if isinstance(given, str) else given
    names = values.items(listed, side, 1, limits.EXPERIMENTS)
    return [values.text(name, f"each of {side}") for name in names]


def read_weights(given: object, _: ValidationInfo) -> dict[str, float]:
    if not isinstance(given, Mapping):
        raise InputError('weights must be a table such as { "one" = 1, "other" = -1 }')
    weights = {
        name: values.number(weight, f"the weight of {shown(name)}", -1000, 1000)
        for name, weight in given.items()
    }
    if not any(weights.values()) or abs(sum(weights.values())) > 1e-6:
        raise InputError("weights must add up to 0, with some above it and some below")
    return weights


def _keys(given: object, info: ValidationInfo) -> Keys:
    assert info.context is not None
    agent = info.context["agent"]
    table = dotted(given) if isinstance(given, Mapping) else given
    keys = {}
    for key, listed in values.keyed(table, dict.fromkeys([*OWN_KEYS, *agent])).items():
        with located(key):
            if not isinstance(listed, list | tuple):
                raise InputError(f"list its values, as in `{key} = [..., ...]`")
            entries = values.items(listed, "its list", 1, limits.CONDITIONS)
            keys[key] = tuple(_value_of_key(key, entry, info) for entry in entries)
            if len(set(keys[key])) < len(entries):
                raise InputError("a value is listed twice; remove one")
    return keys


def _value_of_key(key: str, given: object, info: ValidationInfo) -> Any:
    assert info.context is not None
    if key == "players":
        return values.whole_number(given, key, MIN_PLAYERS, MAX_PLAYERS)
    if key == "opponents":
        return _opponents(given, info)
    if key == "rules":
        return known_name(given, RULE_SETS, key)
    parameter = info.context["agent"].parameter(key)
    if parameter.is_text:
        raise InputError("a file cannot be a condition; to compare several, use [[experiments]]")
    return plain(parameter.read(given))


def _stored_keys(keys: Keys) -> dict[str, Any]:
    stored: dict[str, Any] = dict(keys)
    if "opponents" in keys:
        stored["opponents"] = [OPPONENTS.write(agents) for agents in keys["opponents"]]
    return stored


KEYS = Read(_keys, {"type": "object", "additionalProperties": {"type": "array"}}, _stored_keys)
NAMES = Read(_names, {"type": ["string", "array"], "items": {"type": "string"}})
OPPONENTS = Read(
    _opponents,
    {"anyOf": [AGENT_MARK, {"type": "array", "items": AGENT_MARK}]},
    lambda agents: [stored_agent(agent) for agent in agents],
)
