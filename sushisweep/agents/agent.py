"""An agent: a value for every parameter."""

import copy
import functools
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.edges import parse_rule
from sushisweep.agents.functions import check_functions, purposes_of, recipe_for
from sushisweep.agents.keywords import (
    BUILT_IN,
    built_in_keys,
    carried_over,
    heuristic_file,
    parameters_with,
)
from sushisweep.agents.parameters import PARAMETERS, Parameter, Value
from sushisweep.agents.tag.tag_classes import HEURISTICS
from sushisweep.errors import InputError, fold, known_name, shown
from sushisweep.heuristics.file import ENTRIES, HeuristicFile, shipped_file
from sushisweep.heuristics.purposes import FUNCTIONS, Purpose
from sushisweep.io.text import read_text
from sushisweep.io.values import keyed

_PRESET_CHANGES = tomllib.loads((resources.files(__package__) / "presets.toml").read_text("utf-8"))
PRESETS = tuple(_PRESET_CHANGES)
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
        self.rules: str | None = None  # under which a study tuned it

    @property
    def name(self) -> str:
        changes = [f"{key}={_short(value)}" for key, value in self.changes.items()]
        if len(changes) > _CHANGES_NAMED:
            changes[_CHANGES_NAMED - 1 :] = [f"{len(changes) - _CHANGES_NAMED + 1} more"]
        return f"{self._name}({', '.join(changes)})" if changes else self._name

    @name.setter
    def name(self, name: str) -> None:
        # A file's name may hold bytes that are not text.
        self._name = str(name).encode(errors="replace").decode()
        self._named_values = _DEFAULTS | _PRESET_CHANGES[name] if name in PRESETS else self._values

    def replace(self, changes: Mapping[str, Any]) -> "Agent":
        """A copy with some parameters changed."""
        changed = copy.copy(self)
        changed._change(changes)
        return changed

    def set_back(self, name: str, start: "Agent") -> "Agent":
        """With one parameter as `start` plays it. A budget, or a file with its keywords, is one."""
        if name in budgets.KEYS:
            return self.replace(start.budget)
        if fold(name) not in _FILE_KEYS:
            return self.replace({name: start[name]})
        file = {key: start[key] for key in ("heuristic", "heuristic_source")}
        return Agent(
            {BUILT_IN + key: self.built_in[key] for key in PARAMETERS if key not in file}
            | file
            | start.keywords,
            self._name,
        )

    def without_change_of(self, name: str) -> "Agent":
        """The same agent, under a name that leaves this parameter out."""
        renamed = copy.copy(self)
        keys = budgets.KEYS if name in budgets.KEYS else [name]
        renamed._named_values = self._named_values | {key: self[key] for key in keys}
        return renamed

    def tuned_under(self, rules: str | None) -> "Agent":
        tuned = copy.copy(self)
        tuned.rules = rules
        return tuned

    def named(self, name: str, source: str = "") -> "Agent":
        renamed = copy.copy(self)
        renamed.name, renamed.source = name, source.encode(errors="replace").decode()
        renamed._named_values = self._values  # a file may be called like a preset
        return renamed

    def parameter(self, name: object) -> Parameter:
        known = self._parameters()
        return known[known_name(self._key(name), known, "parameter")]

    def _key(self, name: Any) -> Any:
        """`search.k` is always the built-in `k`, and so is `k` unless a keyword has that name."""
        if isinstance(name, str) and name.lower().startswith(BUILT_IN):
            return built_in_keys(self.file)[
                known_name(name[len(BUILT_IN) :], PARAMETERS, "parameter")
            ]
        return name

    def _parameters(self) -> dict[str, Parameter]:
        return parameters_with(self.file)

    @property
    def file(self) -> HeuristicFile | None:
        if not self.built_in["heuristic_source"]:
            return None
        return heuristic_file(self.built_in["heuristic"], self.built_in["heuristic_source"])

    @property
    def keywords(self) -> dict[str, Any]:
        return {name: self[name] for name in (self.file.keywords if self.file else ())}

    @property
    def evaluation(self) -> HeuristicFile:
        return shipped_file(self.built_in["evaluation"])

    def has(self, function: str) -> bool:
        """Its own file does."""
        return bool(self.file and function in self.file.functions)

    def file_for(self, purpose: Purpose) -> HeuristicFile:
        """Its own, or else a shipped one. Without `card_value`, cards go by its evaluation."""
        own, values = self.file, self.built_in
        if own and self.has(FUNCTIONS[purpose]):
            return own
        if purpose == Purpose.SELECT:
            return shipped_file("tag_ucb" if values["search"] == "tag_mcts" else "ucb")
        if purpose == Purpose.FAVOURITES and values["rollout_policy"] == "guided":
            return shipped_file("guided")
        return own if own and self.has("evaluate") else self.evaluation

    @property
    def purposes(self) -> set[Purpose]:
        return purposes_of(self.built_in, self.file)

    @property
    def unread_keywords(self) -> set[str]:
        file = self.file
        return (
            {*file.keywords}.difference(*map(file.keywords_read_by, file.functions))
            if file
            else set()
        )

    @property
    def facts(self) -> dict[str, bool]:
        """What parameters' needs may ask about its heuristic file."""
        reads = bool(self.file and "base_value" in self.file.attributes)
        return {f"has_{name}": self.has(name) for name in ENTRIES} | {"reads_base_value": reads}

    def priced(self, sizes: budgets.Sizes) -> budgets.Sizes:
        """TAG's own heuristics and formulas are in the price of its searches."""
        is_tags = not self.has("evaluate") and self.built_in["evaluation"] in HEURISTICS
        free = {Purpose.VALUE: is_tags, Purpose.SELECT: not self.has("select")}
        return {purpose: size for purpose, size in sizes.items() if not free.get(purpose)}

    @property
    def changes(self) -> dict[str, Any]:
        """Since it was named. A file stands for its text, and a budget for the others."""
        defaults = {name: parameter.default for name, parameter in self._parameters().items()}
        named = self._named_values
        if "heuristic_source" not in self.differences(named):
            changes = self.differences(defaults | named)
        else:  # under another file, a name may have meant the built-in parameter
            keys = built_in_keys(self.file)
            changes = self.differences(
                defaults | {keys.get(key, key): v for key, v in named.items()}
            )
        changes.pop("heuristic_source", None)
        if changes.keys() & budgets.KEYS:
            return {key: v for key, v in changes.items() if key not in budgets.KEYS} | self.budget
        return changes

    def _change(self, changes: Mapping[str, Any]) -> None:
        if not isinstance(changes, Mapping):
            raise InputError(f"expected a table of keys and values, not {shown(changes)}")
        changes = dotted(changes)
        of_file = {key: v for key, v in changes.items() if fold(str(key)) in _FILE_KEYS}
        rest = {key: value for key, value in changes.items() if key not in of_file}
        keywords = self.keywords
        if of_file:
            earlier, given = self.file, _checked(of_file, PARAMETERS)
            self.built_in = self.built_in | _with_source(given)
            if self.file and not given.get("heuristic_source"):  # a stored one always opens
                self.file.check()
            keywords = carried_over(self._values, earlier, self.file, {*map(fold, map(str, rest))})
        rest = {self._key(key): value for key, value in rest.items()}
        if rest.get("iterations") == 0 and any((self.built_in | rest)[k] for k in budgets.KEYS[1:]):
            del rest["iterations"]  # as an agent with another budget has it
        checked = _checked(rest, self._parameters())
        keywords |= {key: checked.pop(key) for key in keywords if key in checked}
        checked = {key.removeprefix(BUILT_IN): value for key, value in checked.items()}
        self.built_in = self.built_in | checked | budgets.one_budget(self.built_in, checked)
        self._values = self.built_in
        if keywords:
            self._values = (
                dict(zip(built_in_keys(self.file).values(), self.built_in.values(), strict=True))
                | keywords
            )
        budgets.check_budget(self.built_in)
        check_functions(self.built_in, self.file)
        low, high = self.built_in["lower_bound"], self.built_in["upper_bound"]
        if low > high:
            raise InputError(f"lower_bound ({low}) is above upper_bound ({high}); swap them")

    @property
    def budget(self) -> dict[str, Any]:
        key = budgets.budget_key(self)
        return {key: self[key]}

    @property
    def spelled_out(self) -> dict[str, Any]:
        """Every parameter, but only its own budget, and no unchanged one that a keyword hides."""
        unsaid = dict.fromkeys(budgets.KEYS, 0) | {BUILT_IN + k: v for k, v in _DEFAULTS.items()}
        return {key: v for key, v in self.items() if key not in unsaid or v != unsaid[key]}

    @property
    def budget_text(self) -> str:
        return budgets.budget_text(self.built_in)

    @property
    def identity(self) -> str:
        """Equal for equal agents, whatever they are called and whatever a later release adds."""
        return repr(sorted(self.differences(_DEFAULTS).items()))

    @property
    def essence(self) -> dict[str, Any]:
        """What decides its play: its values, with the meaning of its file in place of the text."""
        return self._values | {"heuristic": "", "heuristic_source": self.file and self.file.meaning}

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


def dotted(table: Mapping[str, Any]) -> Mapping[str, Any]:
    """TOML reads `search.k = 1` as a table inside the table."""
    inner = table.get("search")
    if not isinstance(inner, Mapping) or "choices" in inner:
        return table
    rest = {key: value for key, value in table.items() if key != "search"}
    return rest | {f"{BUILT_IN}{key}": value for key, value in inner.items()}


def _with_source(given: dict[str, Any]) -> dict[str, Any]:
    """An agent holds its heuristic's text, and of the path only the name."""
    path, source = given.get("heuristic", "heuristic.py"), given.get("heuristic_source")
    if not source and given.get("heuristic"):
        source = read_text(Path(path).expanduser()) or "\n"
    name = Path(path).name.encode(errors="replace").decode() or "heuristic.py"
    return {"heuristic": name if source else "", "heuristic_source": source or ""}


def _checked(values: Mapping[str, Any], known: Mapping[str, Parameter]) -> dict[str, Any]:
    for key in values.keys() - known.keys():
        is_known = fold(str(key)) in map(fold, known)
        if not is_known and (recipe := recipe_for(str(key))):
            raise InputError(
                f"{shown(key)} is no parameter, but a few lines in a heuristic file give it; see "
                f"docs/search.md#{recipe}"
            )
    named = keyed(values, known, "parameter")
    checked: dict[str, Any] = {key: known[key].read(value) for key, value in named.items()}
    for rule in checked.get("preferences", ()):
        parse_rule(rule)
    return checked


def _short(value: Value) -> str:
    if isinstance(value, tuple):
        return "; ".join(value)
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def preset(name: object) -> Agent:
    return _preset(known_name(name, PRESETS, "preset")).replace({})


@functools.cache
def _preset(name: str) -> Agent:
    return Agent(_PRESET_CHANGES[name], name)


def told_apart(agents: Iterable[Agent]) -> list[Agent]:
    """The same agents, renamed where different ones share a name. Their order changes no name."""
    agents = list(agents)
    known = {(agent.name, agent.identity): agent for agent in agents}
    by_identity = {agent.identity: agent for agent in agents}
    for twin in (agent for agent in agents if agent != by_identity[agent.identity]):
        raise InputError(f"two different policies are called {shown(twin.name)}; rename one")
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
