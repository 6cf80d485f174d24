"""An agent: a value for every parameter, and a name."""

import copy
import functools
import tomllib
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.allowance import check_budget_on_loading
from sushisweep.agents.combinations import check_combination
from sushisweep.agents.conditions import Options
from sushisweep.agents.description import Description
from sushisweep.agents.edges import parse_rule
from sushisweep.agents.keywords import (
    BUILT_IN,
    built_in_keys,
    carried_over,
    heuristic_file,
    parameters_with,
)
from sushisweep.agents.left_out import check_left_out
from sushisweep.agents.parameters import PARAMETERS, Parameter, Value
from sushisweep.agents.recipes import recipe_for
from sushisweep.agents.resolve import resolve
from sushisweep.errors import InputError, fold, known_name, shown
from sushisweep.heuristics.file import HeuristicFile
from sushisweep.io.text import read_text
from sushisweep.io.values import keyed

_PRESET_CHANGES = tomllib.loads((resources.files(__package__) / "presets.toml").read_text("utf-8"))
PRESETS = tuple(_PRESET_CHANGES)
_DEFAULTS = {name: parameter.default for name, parameter in PARAMETERS.items()}
_FILE_KEYS = ("heuristic", "heuristic_source")
MODIFIED = "modified "  # begins the name of an agent with too many changes to list
_MOST_CHANGES_IN_NAME = 3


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
        self.written: frozenset[str] = frozenset()  # the parameters that a person typed for it

    @functools.cached_property
    def description(self) -> Description:
        """What its search does."""
        return resolve(self.built_in, self.file, self.keywords)

    def description_under(self, options: Options | None) -> Description:
        """Of all the agents that take these values in place of its own; see `resolve`."""
        if not options:
            return self.description
        values = self.built_in
        if options.keys() & budgets.KEYS:  # a new budget takes the place of the old one
            values = values | budgets.NO_BUDGET
        keys = built_in_keys(self.file)
        of_built_ins = {name: options[key] for name, key in keys.items() if key in options}
        return resolve(values, self.file, self.keywords, of_built_ins)

    @property
    def identity(self) -> str:
        """Equal only for agents that play the same games. Stored games are found by it."""
        return self.description.identity

    @property
    def values_text(self) -> str:
        """Equal for equal agents, in every release. It sorts agents and goes into seeds."""
        return repr(sorted(self.differences(_DEFAULTS).items()))

    @property
    def name(self) -> str:
        changes = self.changes
        if not changes:
            return self.base_name
        if len(changes) > _MOST_CHANGES_IN_NAME:
            return MODIFIED + self.base_name
        settings = (
            f"{key.replace(BUILT_IN, 'built-in ')}={_short(value)}"
            for key, value in changes.items()
        )
        return f"{self.base_name}({', '.join(settings)})"

    @name.setter
    def name(self, name: str) -> None:
        self.base_name = _as_text(str(name))
        is_preset = name in PRESETS
        self._named_values = _DEFAULTS | _PRESET_CHANGES[name] if is_preset else self._values

    def named(self, name: str, source: str = "") -> "Agent":
        renamed = copy.copy(self)
        renamed.name = name
        renamed.source = _as_text(source)
        renamed._named_values = self._values  # a file may be called like a preset
        return renamed

    @property
    def changes(self) -> dict[str, Any]:
        """Since it was named. A file's name stands for its text, and a budget for the other two."""
        defaults = {name: parameter.default for name, parameter in self._parameters().items()}
        named = self._named_values
        if named["heuristic_source"] != self["heuristic_source"]:
            # Under another file, a keyword's name may have meant the built-in parameter.
            keys = built_in_keys(self.file)
            named = {keys.get(key, key): value for key, value in named.items()}
        changes = self.differences(defaults | named)
        changes.pop("heuristic_source", None)
        if changes.keys() & budgets.KEYS:
            others = {key: value for key, value in changes.items() if key not in budgets.KEYS}
            return others | self.budget
        return changes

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

    def with_written(self, names: frozenset[str]) -> "Agent":
        marked = copy.copy(self)
        marked.written = names
        return marked

    def replace(self, changes: Mapping[str, Any]) -> "Agent":
        """A copy with some parameters changed."""
        changed = copy.copy(self)
        if changes != {}:  # which spares working out the description again
            changed._change(changes)
        return changed

    def set_back(self, name: str, start: "Agent") -> "Agent":
        """With one parameter as `start` plays it. A budget, or a file with its keywords, is one."""
        if name in budgets.KEYS:
            return self.replace(start.budget)
        if name not in _FILE_KEYS:
            return self.replace({name: start[name]})
        file = {key: start[key] for key in _FILE_KEYS}
        others = {BUILT_IN + key: self.built_in[key] for key in PARAMETERS if key not in file}
        others[BUILT_IN + "without"] = start.built_in["without"]
        return Agent(others | file | start.keywords, self.base_name)

    def parameter(self, name: object) -> Parameter:
        known = self._parameters()
        return known[known_name(self._key(name), known, "parameter")]

    def _key(self, name: Any) -> Any:
        """`search.k` is always the built-in `k`, and so is `k` unless a keyword has that name."""
        if isinstance(name, str) and name.lower().startswith(BUILT_IN):
            built_in = known_name(name[len(BUILT_IN) :], PARAMETERS, "parameter")
            return built_in_keys(self.file)[built_in]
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
        file = self.file
        return {name: self[name] for name in file.keywords} if file else {}

    def has(self, function: str) -> bool:
        """Whether its own file defines this function of the search, and it is not left out."""
        is_defined = bool(self.file and function in self.file.functions)
        return is_defined and function not in self.built_in["without"]

    def _change(self, changes: Mapping[str, Any]) -> None:
        if not isinstance(changes, Mapping):
            raise InputError(f"expected a table of keys and values, not {shown(changes)}")
        changes = dotted(changes)
        file_keys = {*map(fold, _FILE_KEYS)}
        of_file = {key: value for key, value in changes.items() if fold(str(key)) in file_keys}
        rest = {key: value for key, value in changes.items() if key not in of_file}
        keywords = self._change_file(of_file, rest) if of_file else self.keywords

        rest = {self._key(key): value for key, value in rest.items()}
        merged = self.built_in | rest
        if rest.get("iterations") == 0 and (merged["budget_calls"] or merged["budget_ms"]):
            del rest["iterations"]  # an agent with another budget is written out like this
        checked = _checked(rest, self._parameters())
        keywords |= {key: checked.pop(key) for key in keywords if key in checked}
        built_in = {key.removeprefix(BUILT_IN): value for key, value in checked.items()}
        self.built_in = self.built_in | built_in | budgets.one_budget(self.built_in, built_in)
        self._values = self.built_in
        if keywords:
            keys = built_in_keys(self.file)
            self._values = {keys[name]: value for name, value in self.built_in.items()} | keywords

        vars(self).pop("description", None)
        check_left_out(self.file, self.built_in["without"])
        check_budget_on_loading(self.description)
        check_combination(self.description, self.file)
        low = self.built_in["lower_bound"]
        high = self.built_in["upper_bound"]
        if low > high:
            raise InputError(f"lower_bound ({low}) is above upper_bound ({high}); swap them")

    def _change_file(self, of_file: Mapping[str, Any], rest: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the values of the new file's keywords."""
        earlier = self.file
        given = _checked(of_file, PARAMETERS)
        self.built_in = self.built_in | _with_source(given)
        if self.file and not given.get("heuristic_source"):  # a stored one must always open
            self.file.check()
        return carried_over(self._values, earlier, self.file, {fold(str(key)) for key in rest})

    @property
    def budget(self) -> dict[str, Any]:
        key = budgets.budget_key(self)
        return {key: self[key]}

    @property
    def budget_text(self) -> str:
        return budgets.budget_text(self.description)

    @property
    def spelled_out(self) -> dict[str, Any]:
        """Every parameter, but only its own budget, and no unchanged one that a keyword hides."""
        hidden = {BUILT_IN + name: default for name, default in _DEFAULTS.items()}
        implied = budgets.NO_BUDGET | hidden
        return {
            key: value for key, value in self.items() if key not in implied or value != implied[key]
        }

    def differences(self, other: Mapping[str, Any]) -> dict[str, Any]:
        """This agent's values, where `other` has different ones."""
        return {key: value for key, value in self._values.items() if other.get(key) != value}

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

    def __copy__(self) -> "Agent":
        """Unlike a pickle, it keeps the description."""
        copied = object.__new__(type(self))
        vars(copied).update(vars(self))
        return copied

    def __getstate__(self) -> dict[str, Any]:
        """The description holds parsed files, and is quicker to make again than to send."""
        return {name: value for name, value in vars(self).items() if name != "description"}


def dotted(table: Mapping[str, Any]) -> Mapping[str, Any]:
    """TOML reads `search.k = 1` as a table inside the table."""
    inner = table.get("search")
    if not isinstance(inner, Mapping) or "choices" in inner:
        return table
    rest = {key: value for key, value in table.items() if key != "search"}
    return rest | {f"{BUILT_IN}{key}": value for key, value in inner.items()}


def _as_text(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name.encode(errors="replace").decode()


def _with_source(given: dict[str, Any]) -> dict[str, Any]:
    """An agent holds its heuristic's text, and of the path only the name."""
    path = given.get("heuristic", "")
    source = given.get("heuristic_source", "")
    if path and not source:
        source = read_text(Path(path).expanduser()) or "\n"
    name = _as_text(Path(path).name) or "heuristic.py"
    return {"heuristic": name if source else "", "heuristic_source": source}


def _checked(values: Mapping[str, Any], known: Mapping[str, Parameter]) -> dict[str, Any]:
    for key in values.keys() - known.keys():
        is_known = fold(str(key)) in map(fold, known)
        if not is_known and (recipe := recipe_for(str(key))):
            raise InputError(
                f"{shown(key)} is not a parameter. A few lines in a heuristic file have that "
                f"effect; see docs/search.md#{recipe}"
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
    return copy.copy(_preset(known_name(name, PRESETS, "preset")))


@functools.cache
def _preset(name: str) -> Agent:
    return Agent(_PRESET_CHANGES[name], name)
