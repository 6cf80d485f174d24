"""Writing an agent as a TAG player file."""

import re
from typing import Any

from sushisweep.agent import Agent
from sushisweep.errors import InputError, shown
from sushisweep.formats.tag_player import BASIC_MCTS, HEURISTICS, PARAMETER_OF_KEY, RANDOM_PLAYER
from sushisweep.parameters import PARAMETERS

_IN_TAG = {"iterations", *PARAMETER_OF_KEY.values()}
# While these have their defaults and the evaluation is TAG's, no other parameter is read.
_FEATURE_SWITCHES = {
    *(name for name, parameter in PARAMETERS.items() if parameter.group == "Search"),
    *("action_graph", "rollout_until", "rollout_policy"),
} - _IN_TAG
_JAVA_CLASS = re.compile(r"(?!\d)[\w$]+(\.(?!\d)[\w$]+)*")


def player_table(agent: Agent, own_class: str | None = None) -> dict[str, Any]:
    """The JSON for stock TAG, or with `own_class` every parameter, for that Java class."""
    if own_class is not None and own_class not in (BASIC_MCTS, RANDOM_PLAYER):
        if not _JAVA_CLASS.fullmatch(own_class):
            raise InputError(
                f"{shown(own_class)} is not a Java class name; write it like myagent.MyParams"
            )
        return _stock_keys(agent, own_class) | _other_keys(agent)
    if agent["search"] == "none" and agent["rollout_policy"] == "random":
        return {"class": RANDOM_PLAYER}
    if lacking := _lacking(agent):
        raise InputError(
            f"stock TAG lacks {', '.join(f'{name} = {agent[name]!r}' for name in lacking)}. "
            "Add --tag-class NAME to write every parameter for your own Java class, or tune "
            "only k, rollout_length, max_depth and TAG's evaluations from the base 'basic'"
        )
    return _stock_keys(agent, BASIC_MCTS)


def _lacking(agent: Agent) -> list[str]:
    changed = [name for name, parameter in PARAMETERS.items() if agent[name] != parameter.default]
    lacking = [name for name in changed if name not in _IN_TAG]
    if agent["evaluation"] not in HEURISTICS:
        return ["evaluation", *lacking]
    return lacking if _FEATURE_SWITCHES.intersection(lacking) else []


def _stock_keys(agent: Agent, java_class: str) -> dict[str, Any]:
    # TAG drops a whole number that is written as 10.0 for its default, so types must be kept.
    table: dict[str, Any] = {
        "class": java_class,
        "K": agent["k"],
        "rolloutLength": agent["rollout_length"],
        "maxTreeDepth": agent["max_depth"],
        "budgetType": "BUDGET_ITERATIONS",
        "budget": agent["iterations"],
    }
    if heuristic := HEURISTICS.get(str(agent["evaluation"])):
        table["heuristic"] = {"class": heuristic}
    return table


def _other_keys(agent: Agent) -> dict[str, Any]:
    # To TAG a list is a range to tune, so preferences become one string.
    return {
        _camel_case(name): "; ".join(value) if isinstance(value, tuple) else value
        for name, value in agent.items()
        if name == "evaluation" or name not in _IN_TAG
    }


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)
