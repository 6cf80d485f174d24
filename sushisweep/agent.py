"""An agent: a value for every parameter."""

import copy
import functools
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib import resources
from typing import Any

from sushisweep.edges import parse_rule
from sushisweep.errors import InputError, known_name
from sushisweep.parameters import PARAMETERS, Parameter, Value
from sushisweep.values import keyed

PRESETS = ("random", "basic", "paper", "champion")
_PRESET_CHANGES: dict[str, dict[str, Value]] = {
    "random": {"search": "none"},
    "basic": {},
    "paper": {"k": 0.7, "evaluation": "paper"},
}
_DEFAULTS = {name: parameter.default for name, parameter in PARAMETERS.items()}
_CHANGES_NAMED = 3


class Agent(Mapping[str, Any]):
    """An immutable mapping from parameter names to values. Those not given are `basic`'s.

    Its name shows what has changed since it was named, as in `paper(k=0.5)`.
    """

    def __init__(self, values: Mapping[str, Any] | None = None, name: str = "basic") -> None:
        self._values: dict[str, Any] = _DEFAULTS
        self._change(values or {})
        self.name = name
        self.source = ""  # a longer name, for when another agent has the same

    @property
    def name(self) -> str:
        named = _preset_values(self._name) if self._name in PRESETS else self._named_values
        changes = [f"{key}={_short(value)}" for key, value in self.differences(named).items()]
        if len(changes) > _CHANGES_NAMED:
            changes[_CHANGES_NAMED - 1 :] = [f"{len(changes) - _CHANGES_NAMED + 1} more"]
        return f"{self._name}({', '.join(changes)})" if changes else self._name

    @name.setter
    def name(self, name: str) -> None:
        # A file's name may hold bytes that are not text.
        self._name, self._named_values = str(name).encode(errors="replace").decode(), self._values

    def replace(self, changes: Mapping[str, Any]) -> "Agent":
        """A copy with some parameters changed."""
        changed = copy.copy(self)
        changed._change(changes)
        return changed

    def named(self, name: str, source: str = "") -> "Agent":
        renamed = copy.copy(self)
        renamed.name, renamed.source = name, source.encode(errors="replace").decode()
        return renamed

    def parameter(self, name: object) -> Parameter:
        return PARAMETERS[known_name(name, PARAMETERS, "parameter")]

    def _change(self, changes: Mapping[str, Any]) -> None:
        self._values = self._values | _checked(changes)
        if self["lower_bound"] > self["upper_bound"]:
            raise InputError(
                f"lower_bound ({self['lower_bound']}) is above upper_bound "
                f"({self['upper_bound']}); swap them"
            )

    @property
    def budget_text(self) -> str:
        return "no search" if self["search"] == "none" else f"{self['iterations']:,} iterations"

    @property
    def identity(self) -> str:
        """Equal for equal agents, whatever they are called and whatever a later release adds."""
        return repr(sorted(self.differences(_DEFAULTS).items()))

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
        return f"Agent({self.differences(_DEFAULTS)!r}, name={self.name!r})"


def _checked(values: Mapping[str, Any]) -> dict[str, Any]:
    named = keyed(values, PARAMETERS, "parameter")
    checked: dict[str, Any] = {key: PARAMETERS[key].read(value) for key, value in named.items()}
    for rule in checked.get("preferences", ()):
        parse_rule(rule)
    return checked


def _short(value: Value) -> str:
    if isinstance(value, tuple):
        return "; ".join(value)
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


@functools.cache
def _preset_values(name: str) -> dict[str, Any]:
    if name in _PRESET_CHANGES:
        return _DEFAULTS | _PRESET_CHANGES[name]
    exported = (resources.files("sushisweep") / "data" / f"{name}.toml").read_text("utf-8")
    return _DEFAULTS | _checked(tomllib.loads(exported))


def preset(name: object) -> Agent:
    return _preset(known_name(name, PRESETS, "preset")).replace({})


@functools.cache
def _preset(name: str) -> Agent:
    return Agent(_preset_values(name), name)


def told_apart(agents: Iterable[Agent]) -> list[Agent]:
    """The same agents, renamed where different ones share a name. Their order changes no name."""
    agents = list(agents)
    known = {(agent.name, agent.identity): agent for agent in agents}
    sharing = Counter(name for name, _ in known)
    taken = {name for name, count in sharing.items() if count == 1}
    renamed = {}
    for key in sorted(known, key=lambda key: (known[key].source, key)):
        agent = known[key]
        if sharing[agent.name] > 1:
            longer = agent.name.replace(agent._name, agent.source or agent._name, 1)
            spare = (f"{longer} #{number}" for number in range(2, len(known) + 2))
            name = next(name for name in (longer, *spare) if name not in taken)
            taken.add(name)
            agent = agent.named(name)
        renamed[key] = agent
    return [renamed[agent.name, agent.identity] for agent in agents]
