"""Writing an agent as a TAG player file."""

import logging
import re
from collections.abc import Iterable
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.tag.java_support import lacking_in_tag, stock_class
from sushisweep.agents.tag.tag_classes import (
    BASIC_MCTS,
    CLASSES,
    FILE_KEY,
    FIRST_ACTION,
    HEURISTICS,
    MAST_KEYS,
    RANDOM_PLAYER,
    TAGS_OWN_KEYS,
)
from sushisweep.agents.variants import Algorithm
from sushisweep.errors import InputError, shown

log = logging.getLogger("sushisweep")

JAVA_NAME = re.compile(r"(?!\d)[\w$]+(\.(?!\d)[\w$]+)*")


def player_table(agent: Agent, own_class: str | None = None) -> dict[str, Any]:
    """The JSON for stock TAG, or with `own_class` every parameter, for that Java class."""
    if own_class is not None and own_class not in (*CLASSES, RANDOM_PLAYER):
        if not JAVA_NAME.fullmatch(own_class):
            raise InputError(
                f"{shown(own_class)} is not a Java class name; write it like myagent.MyParams"
            )
        return stock_table(agent, BASIC_MCTS) | {"class": own_class} | own_keys(agent, agent)
    if lacking := lacking_in_tag(agent.description):
        raise InputError(
            "stock TAG lacks "
            f"{', '.join(f'{name} = {agent.built_in[name]!r}' for name in lacking)}. Write a "
            "Java player with --format java --out DIR, or add --tag-class NAME to write every "
            "parameter for a class of your own"
        )
    if java_class := stock_class(agent.description):
        return stock_table(agent, java_class)
    is_first = agent.description.algorithm == Algorithm.FIRST
    return {"class": FIRST_ACTION if is_first else RANDOM_PLAYER}


def stock_table(agent: Agent, java_class: str) -> dict[str, Any]:
    # TAG drops a whole number that is written as 10.0 for its default, so types must be kept.
    table: dict[str, Any] = {"class": java_class}
    usage = agent.description.usage
    for name, key in CLASSES[java_class].keys.items():
        if key.is_optional and key.parameter not in usage.changed:
            continue
        if name in MAST_KEYS and not usage.parameters[key.parameter].holds:
            continue  # TAG would spend time on statistics that nothing reads
        value = agent.built_in[key.parameter]
        table[name] = next((word for word, ours in key.words.items() if ours == value), value)
    del table["heuristic"]
    table |= budget_keys(agent)
    if heuristic := HEURISTICS.get(agent.built_in["evaluation"]):
        scale = (
            {"args": [agent.built_in["win_plus_scale"]]}
            if agent.built_in["evaluation"] == "win_plus"
            else {}
        )
        table["heuristic"] = {"class": heuristic, **scale}
    return table


def budget_keys(agent: Agent) -> dict[str, Any]:
    if agent["budget_ms"]:
        whole = max(1, round(agent["budget_ms"]))
        if whole != agent["budget_ms"]:
            log.warning(
                "budget_ms = %g becomes %d: TAG counts whole ms.", agent["budget_ms"], whole
            )
        if agent.built_in["tag_speed"] != 1:
            log.warning(
                "tag_speed = %g is not exported: TAG reads a clock.", agent.built_in["tag_speed"]
            )
        return {"budgetType": "BUDGET_TIME", "budget": whole}
    if agent["budget_calls"]:
        return {"budgetType": "BUDGET_FM_CALLS", "budget": agent["budget_calls"]}
    return {"budgetType": "BUDGET_ITERATIONS", "budget": agent["iterations"]}


def own_keys(agent: Agent, names: Iterable[str]) -> dict[str, Any]:
    """These parameters as the settings of a class of one's own, less those that TAG's have."""
    written = {"k", "rollout_length", "max_depth", "heuristic", "heuristic_source", *budgets.KEYS}
    written = {agent.parameter(BUILT_IN + name).name for name in written}
    values = {name: agent[name] for name in names if name not in written}
    # To TAG a list is a range to tune, so a list of ours becomes one string.
    return {
        free_key(camel_case(name)): "; ".join(value) if isinstance(value, tuple) else value
        for name, value in values.items()
    } | ({FILE_KEY: agent["heuristic"]} if agent.file else {})


def free_key(name: str) -> str:
    """A keyword may be spelled like a key that means something else to TAG."""
    return f"{name}_" if name in TAGS_OWN_KEYS else name


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)
