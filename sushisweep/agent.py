"""An agent: a value for every parameter."""

import copy
import functools
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sushisweep import budgets
from sushisweep.edges import parse_rule
from sushisweep.errors import InputError, fold, known_name, shown
from sushisweep.parameters import PARAMETERS, Parameter, Value
from sushisweep.values import keyed

if TYPE_CHECKING:
    from sushisweep.engine.game.state import Game
    from sushisweep.engine.program import Code
    from sushisweep.heuristics.file import HeuristicFile

PRESETS = ("random", "basic", "paper", "champion", "tag_mcts", "rhea", "grandmaster")
_PRESET_CHANGES: dict[str, dict[str, Value]] = {
    "random": {"search": "none"},
    "basic": {},
    "paper": {"k": 0.7, "evaluation": "paper"},
    "tag_mcts": {
        "search": "tag_mcts", "information_set": True, "tree_policy": "ucb_tuned",
        "evaluation": "leader", "rollout_length": 30, "max_depth": 1000,
    },
    "rhea": {
        "search": "rhea", "iterations": 10, "evaluation": "pure_score", "elite_count": 1,
        "tournament_size": 5,
    },
}  # fmt: skip
_DEFAULTS = {name: parameter.default for name, parameter in PARAMETERS.items()}
_CHANGES_NAMED = 3
_FILE_KEYS = ("heuristic", "heuristicsource")


class Agent(Mapping[str, Any]):
    """An immutable mapping from parameter names to values. Those not given are `basic`'s.

    Its name shows what has changed since it was named, as in `paper(k=0.5)`.
    """

    def __init__(self, values: Mapping[str, Any] | None = None, name: str = "basic") -> None:
        self.built_in: dict[str, Any] = _DEFAULTS
        self._values = _DEFAULTS  # with the keywords of its heuristic file
        self._change(values or {})
        self.name = name
        self.source = ""  # a longer name, for when another agent has the same

    @property
    def name(self) -> str:
        changed = self._changes_from(self._named_values)
        changes = [f"{key}={_short(value)}" for key, value in changed.items()]
        if len(changes) > _CHANGES_NAMED:
            changes[_CHANGES_NAMED - 1 :] = [f"{len(changes) - _CHANGES_NAMED + 1} more"]
        return f"{self._name}({', '.join(changes)})" if changes else self._name

    @name.setter
    def name(self, name: str) -> None:
        # A file's name may hold bytes that are not text.
        self._name = str(name).encode(errors="replace").decode()
        self._named_values = _preset_values(name) if name in PRESETS else self._values

    def replace(self, changes: Mapping[str, Any]) -> "Agent":
        """A copy with some parameters changed."""
        changed = copy.copy(self)
        changed._change(changes)
        return changed

    def named(self, name: str, source: str = "") -> "Agent":
        renamed = copy.copy(self)
        renamed.name, renamed.source = name, source.encode(errors="replace").decode()
        renamed._named_values = self._values  # a file may be called like a preset
        return renamed

    def parameter(self, name: object) -> Parameter:
        known = self._parameters()
        return known[known_name(name, known, "parameter")]

    def _parameters(self) -> dict[str, Parameter]:
        keywords = self.file.keywords if self.file else {}
        shadowed = {*map(fold, keywords)}
        return {key: p for key, p in PARAMETERS.items() if fold(key) not in shadowed} | keywords

    @property
    def file(self) -> "HeuristicFile | None":
        if not self.built_in["heuristic_source"]:
            return None
        from sushisweep.heuristics.file import heuristic_file

        return heuristic_file(self.built_in["heuristic"], self.built_in["heuristic_source"])

    @property
    def keywords(self) -> dict[str, Any]:
        return {name: self[name] for name in (self.file.keywords if self.file else ())}

    @property
    def unread_keywords(self) -> set[str]:
        return self.file.unread if self.file else set()

    @property
    def facts(self) -> dict[str, bool]:
        """What parameters' needs may ask about its heuristic file."""
        file = self.file
        return {
            "has_file": bool(file),
            "has_card_value": bool(file and file.has_card_value),
            "reads_base_value": bool(file and file.reads_base_value),
        }

    def code(self, players: int) -> "Code | None":
        return self.file.code(players, self.keywords) if self.file else None

    def fault(self, number: int, players: int, game: "Game", lane: int) -> Exception:
        assert self.file is not None
        return self.file.fault(number, players, self.keywords, game, lane)

    def _tuned_keywords(self) -> dict[str, Any]:
        return {key: v for key, v in self.keywords.items() if v != self.parameter(key).default}

    def _changes_from(self, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """For a name: a file stands for its text and its defaults, and a budget for the others."""
        defaults = {name: parameter.default for name, parameter in self._parameters().items()}
        changes = self.differences({**defaults, **earlier})
        changes.pop("heuristic_source", None)
        if changes.keys() & budgets.KEYS:
            deciding = next(key for key in reversed(budgets.KEYS) if self[key])
            changes = {key: value for key, value in changes.items() if key not in budgets.KEYS}
            changes[deciding] = self[deciding]
        return changes

    def _change(self, changes: Mapping[str, Any]) -> None:
        if not isinstance(changes, Mapping):
            raise InputError(f"expected a table of keys and values, not {shown(changes)}")
        of_file = {key: v for key, v in changes.items() if fold(str(key)) in _FILE_KEYS}
        keywords = self.keywords
        if of_file:
            earlier, tuned = self.file, self._tuned_keywords()
            self.built_in = self.built_in | _with_source(_checked(of_file, PARAMETERS))
            declared = self.file.keywords if self.file else {}
            keywords = {name: parameter.default for name, parameter in declared.items()}
            if (
                earlier
                and self.file
                and (earlier.name == self.file.name or earlier.source == self.file.source)
            ):  # an edit, or a move
                keywords |= _checked({k: tuned[k] for k in tuned if k in declared}, declared)
        rest = {key: value for key, value in changes.items() if key not in of_file}
        known = self._parameters() if keywords else PARAMETERS
        checked = _checked(rest, known)
        if any(map(checked.get, budgets.KEYS)):  # a new budget takes the place of the old one
            checked = {"budget_calls": 0, "budget_ms": 0.0} | checked
        keywords |= {key: checked.pop(key) for key in keywords if key in checked}
        self.built_in = self.built_in | checked
        self._values = {key: self.built_in[key] for key in known if key not in keywords} | keywords
        budgets.check_budget(self.built_in)
        if self["lower_bound"] > self["upper_bound"]:
            raise InputError(
                f"lower_bound ({self['lower_bound']}) is above upper_bound "
                f"({self['upper_bound']}); swap them"
            )

    @property
    def budget_text(self) -> str:
        return budgets.budget_text(self.built_in)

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

    def __eq__(self, other: object) -> bool:
        return self._values == (other._values if isinstance(other, Agent) else other)

    def __repr__(self) -> str:
        return f"Agent({self.differences(_DEFAULTS)!r}, name={self.name!r})"


def _with_source(given: dict[str, Any]) -> dict[str, Any]:
    """An agent holds its heuristic's text, and of the path only the name."""
    from sushisweep.formats.text import read_text

    path, source = given.get("heuristic", "heuristic.py"), given.get("heuristic_source")
    if not source and given.get("heuristic"):
        source = read_text(Path(path).expanduser()) or "\n"
    name = Path(path).name.encode(errors="replace").decode() or "heuristic.py"
    return {"heuristic": name if source else "", "heuristic_source": source or ""}


def _checked(values: Mapping[str, Any], known: Mapping[str, Parameter]) -> dict[str, Any]:
    named = keyed(values, known, "parameter")
    checked: dict[str, Any] = {key: known[key].read(value) for key, value in named.items()}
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
    return _DEFAULTS | _checked(tomllib.loads(exported), PARAMETERS)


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
