"""An agent's parameters, as the TAG parameters of its Java classes."""

from typing import Any, NamedTuple

from sushisweep.agents.description import Description
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag import tag_export
from sushisweep.agents.tag.java_support import JAVA_SEARCH
from sushisweep.agents.tag.tag_classes import BASIC_MCTS, CLASSES

_BASIC_KEYS = CLASSES[BASIC_MCTS].keys
TAGS_SPELLING = {key.parameter: name for name, key in _BASIC_KEYS.items() if name != "heuristic"}
# At its default, each of these switches its part of the search off, and that part is not written.
_OFF_BY_DEFAULT = (
    "k_end_factor",
    "rave_k",
    "bias_weight",
    "rollouts_per_leaf",
    "voters",
    "first_play_urgency",
    "mast_decay",
)


class Setting(NamedTuple):
    """One of TAG's parameters. `field` is empty if no field holds it."""

    key: str
    field: str
    value: Any
    default: Any
    meaning: str = ""

    @property
    def type(self) -> str:
        return {bool: "boolean", int: "int", float: "double", str: "String"}[type(self.value)]


def key_of(name: str) -> str:
    return TAGS_SPELLING.get(name) or tag_export.camel_case(name)


def search_settings(description: Description) -> list[Setting]:
    """Those of our own search. A number gets a field, and the code is written for the others."""
    usage = description.usage
    settings = []
    for name in JAVA_SEARCH:
        parameter, key = PARAMETERS[name], key_of(name)
        is_read = parameter.is_number and name not in _OFF_BY_DEFAULT
        is_read &= usage.parameters[name].holds
        if is_read or name in usage.changed:
            value = usage.changed.get(name, parameter.default)
            default = _BASIC_KEYS[key].default if key in _BASIC_KEYS else parameter.default
            field = key if parameter.is_number else ""
            settings.append(Setting(key, field, value, default, parameter.meaning))
    return settings


def stock_settings(java_class: str, table: dict[str, Any]) -> list[Setting]:
    """Those in a player file for one of TAG's searches."""
    return [
        Setting(name, "", table[name], key.default, PARAMETERS[key.parameter].meaning)
        for name, key in CLASSES[java_class].keys.items()
        if name in table and name != "heuristic"
    ]
