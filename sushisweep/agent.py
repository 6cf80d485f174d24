"""An agent: a value for every parameter."""

import tomllib
from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Any

from sushisweep.edges import parse_rule
from sushisweep.errors import InputError, known_name
from sushisweep.parameters import PARAMETERS, Value
from sushisweep.values import keyed

PRESETS = ("random", "basic", "paper", "champion")
_PRESET_CHANGES: dict[str, dict[str, Value]] = {
    "random": {"search": "none"},
    "basic": {},
    "paper": {"k": 0.7, "evaluation": "paper"},
}


class Agent(Mapping[str, Any]):
    """An immutable mapping from parameter names to values. Those not given are `basic`'s."""

    def __init__(self, values: Mapping[str, Any] | None = None, name: str = "basic") -> None:
        self.name = name
        self._values: dict[str, Any] = {key: p.default for key, p in PARAMETERS.items()}
        self._values |= _checked(values or {})
        if self["lower_bound"] > self["upper_bound"]:
            raise InputError(
                f"lower_bound ({self['lower_bound']}) is above upper_bound "
                f"({self['upper_bound']}); swap them"
            )

    def replace(self, changes: Mapping[str, Any]) -> "Agent":
        """A copy with some parameters changed."""
        return Agent(self._values | _checked(changes), self.name)

    def differences(self, other: Mapping[str, Any]) -> dict[str, Any]:
        """This agent's values, where `other` has different ones."""
        return {key: value for key, value in self.items() if other.get(key) != value}

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def __repr__(self) -> str:
        return f"Agent({self.differences(Agent())!r}, name={self.name!r})"


def _checked(values: Mapping[str, Any]) -> dict[str, Any]:
    named = keyed(values, PARAMETERS, "parameter")
    checked: dict[str, Any] = {key: PARAMETERS[key].read(value) for key, value in named.items()}
    for rule in checked.get("preferences", ()):
        parse_rule(rule)
    return checked


def preset(name: str) -> Agent:
    name = known_name(name, PRESETS, "preset")
    if name in _PRESET_CHANGES:
        return Agent(_PRESET_CHANGES[name], name)
    exported = tomllib.loads((resources.files("sushisweep") / "data" / f"{name}.toml").read_text())
    exported.pop("base", None)
    return Agent(exported, name)
