"""An agent's Java classes, each with the entry that names it in a player file."""

import ast
import json
import re
import sys
from typing import Any, NamedTuple

import jinja2

from sushisweep import cards
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import agent_text
from sushisweep.agents.description import Heuristic
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag import tag_export
from sushisweep.agents.tag.java_support import FACTS_KEPT_BY_SEARCH, JAVA_SEARCH, stock_class
from sushisweep.agents.tag.tag_classes import BASIC_MCTS, CLASSES, FILE_KEY, WITHOUT_KEY
from sushisweep.agents.unused import is_used
from sushisweep.agents.variants import Algorithm, RolloutPolicy, Trees
from sushisweep.cards import CARD_NAMES, POINT_SOURCES, RULE_SETS
from sushisweep.errors import InputError
from sushisweep.heuristics.file import shipped_file
from sushisweep.heuristics.language.types import FIELDS
from sushisweep.java.code import literal
from sushisweep.java.layout import comment, fitted, wrapped
from sushisweep.java.methods import Translation
from sushisweep.java.names import own_field_names
from sushisweep.java.support import with_single_imports

# The parameters of our Java search that belong to one of TAG's two searches only.
_ONLY_OF = {
    Algorithm.MCTS: {
        "k_end_factor",
        "selection",
        "rave_k",
        "bias_weight",
        "rollout_until",
        "opponent_model",
    },
    Algorithm.TAG_MCTS: {
        name for name, parameter in PARAMETERS.items() if parameter.group == "TAG's full MCTS"
    },
}
_OF_MAST = {name for name, parameter in PARAMETERS.items() if parameter.group == "TAG's MAST"}
_MOST_KEYWORDS = 2_000  # one Java method declares them all, and a method has at most 64 KB
_TAGS_SPELLING = {
    key.parameter: name for name, key in CLASSES[BASIC_MCTS].keys.items() if name != "heuristic"
}
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sushisweep.java"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters |= {
    "comment": lambda text, indent=0: "\n".join(comment(text, " " * indent)),
    "wrapped": lambda code, indent: "\n".join(wrapped(code, " " * indent)),
    "java": lambda value: literal(value).text,
}
TEMPLATES.globals |= {
    "cards": CARD_NAMES,
    "game_rules": cards,
    "sources": POINT_SOURCES,
    "table_fields": [*FIELDS["table"]],
}


class Setting(NamedTuple):
    """One of TAG's parameters, and the field that holds it."""

    key: str
    field: str
    value: Any
    meaning: str = ""
    choices: tuple[str, ...] = ()

    @property
    def type(self) -> str:
        return {bool: "boolean", int: "int", float: "double", str: "String"}[type(self.value)]


def _key_of(name: str) -> str:
    return _TAGS_SPELLING.get(name) or tag_export.camel_case(name)


class Sources:
    def __init__(self, agent: Agent, package: str, stem: str) -> None:
        self.agent = agent
        self.package = package
        self.stem = stem
        self.files: dict[str, str] = {}
        self.facts: set[str] = set()  # the parts of SushiView that are read, and the functions
        self.search_facts: list[str] = []  # that `evaluate` reads, and that only our search keeps
        self._draws = False
        if agent.file and len(agent.keywords) > _MOST_KEYWORDS:
            raise InputError(
                f"{agent.file.name} has {len(agent.keywords):,} keywords, and a Java class can "
                f"declare only {_MOST_KEYWORDS:,}; make a long tuple a constant of the file"
            )

    def add(self, template: str, name: str, **values: Any) -> str:
        """Returns the class's whole name."""
        text = TEMPLATES.get_template(f"{template}.java.j2").render(
            package=self.package,
            stem=self.stem,
            name=name,
            agent=self.agent.name,
            reads=self.facts,
            own_fields=[*own_field_names(self.agent.description.own_fields).values()],
            has_mast=self.agent.description.rollout.policy == RolloutPolicy.MAST,
            **values,
        )
        text = with_single_imports(text)
        if re.search(rf"^import [\w.]+\.{name};", text, re.MULTILINE):
            raise InputError(f"TAG has a class called {name}; choose another class name")
        # As escapes, so that the compiler's encoding does not matter.
        escaped = re.sub(r"[^\x00-\x7f]", lambda found: json.dumps(found[0])[1:-1], text)
        lines = (part for line in escaped.split("\n") for part in fitted(line))
        self.files[f"{self.package.replace('.', '/')}/{name}.java"] = "\n".join(lines)
        return f"{self.package}.{name}"

    def _translated(
        self, template: str, name: str, heuristic: Heuristic, **more: Any
    ) -> tuple[str, list[Setting]]:
        file = heuristic.file
        values = dict(heuristic.keywords)
        translation = Translation(file, values)
        self.facts |= translation.facts
        self._draws |= translation.draws
        settings = [
            Setting(tag_export.free_key(key), translation.fields[key], value, file.meaning_of(key))
            for key, value in values.items()
        ]
        search_facts = sorted(FACTS_KEPT_BY_SEARCH & translation.fields_read_by("evaluate"))
        self.search_facts += search_facts
        about = f"Translated from {file.name}.\n{ast.get_docstring(file.tree) or ''}".strip()
        return self.add(
            template,
            name,
            settings=settings,
            translation=translation,
            about=about,
            search_facts=search_facts,
            **more,
        ), settings

    def heuristic(self, ranks: bool = False, is_base: bool = False) -> dict[str, Any]:
        """With `ranks`, it gives the values of cards too."""
        description = self.agent.description
        heuristic = description.evaluation.base
        origin = {"evaluation": heuristic.file.name.removesuffix(".py")}
        has_base = False
        if description.own_file and not is_base:
            heuristic = description.own_file
            origin = {FILE_KEY: heuristic.file.name}
            if left_out := self.agent.built_in["without"]:
                origin[WITHOUT_KEY] = "; ".join(left_out)
            has_base = description.usage.parameters["evaluation"].holds
        base = {"base": self.heuristic(ranks, is_base=True)} if has_base else {}
        name = f"{self.stem}{'Base' if is_base else 'Heuristic'}"
        self.facts |= {"seat.after"} if ranks else set()
        whole, settings = self._translated(
            "Heuristic",
            name,
            heuristic,
            origin=origin,
            has_base=has_base,
            ranks=ranks,
        )
        return (
            {"class": whole, **origin} | {setting.key: setting.value for setting in settings} | base
        )

    def own_search(self) -> dict[str, Any]:
        agent, description = self.agent, self.agent.description
        values = agent.built_in
        shipped = []
        self.facts |= {"search", "tree"}
        heuristic = self.heuristic(ranks=True)
        file_reads_prior = "child.prior" in self.facts
        rollout = description.rollout
        is_guided = bool(rollout.heuristic and rollout.heuristic.file is shipped_file("guided"))
        formula = "tag_ucb" if description.algorithm == Algorithm.TAG_MCTS else "ucb"
        unused = set[str]().union(
            *(names for other, names in _ONLY_OF.items() if other != description.algorithm)
        )
        for name, file, is_needed in (
            ("Selection", shipped_file(formula), not agent.has("select")),
            ("Cards", shipped_file("guided"), is_guided),
        ):
            if is_needed:
                keywords = tuple((key, values[key]) for key in file.keywords)
                translated = Heuristic(file, keywords, is_shipped=True)
                _, of_class = self._translated("Shipped", self.stem + name, translated)
                fields = {setting.field: _key_of(setting.key) for setting in of_class}
                shipped.append((self.stem + name, name.lower(), fields))
            else:
                unused |= {*file.keywords} - {"k"}
        if rollout.policy == RolloutPolicy.WEIGHTED:
            unused |= {"rollout_policy", "own_randomness", "opponent_randomness"}
        if rollout.policy != RolloutPolicy.MAST:
            unused |= _OF_MAST
        choices = {name: own for name, own in JAVA_SEARCH.items() if name not in unused}
        if description.selection.trees == Trees.DECOUPLED:  # the class holds one kind of tree
            choices["opponent_model"] = ("decoupled",)
        elif "opponent_model" in choices:
            choices["opponent_model"] = "adversary", "selfish", "max_n"
        if "rollout_policy" in choices and is_guided:  # the classes hold only one ranking of cards
            choices["rollout_policy"] = "random", "guided"
        elif "rollout_policy" in choices and not agent.has("card_value"):
            choices["rollout_policy"] = "random", "heuristic"
        settings = [
            Setting(_key_of(name), _key_of(name), values[name], PARAMETERS[name].meaning, own)
            for name, own in choices.items()
        ]
        if file_reads_prior or "bias_weight" not in choices:
            reads_prior = json.dumps(file_reads_prior)
        else:
            reads_prior = "params.biasWeight > 0"
        self.add(
            "Search",
            f"{self.stem}Search",
            values=values,
            functions=description.own_file.file.functions if description.own_file else (),
            shipped=shipped,
            reads_prior=reads_prior,
            ranker="cards" if is_guided else "params.heuristic",
        )
        return self._player("Player", settings) | {"heuristic": heuristic}

    def stock_search(self) -> dict[str, Any]:
        java_class = stock_class(self.agent.description)
        assert java_class
        if java_class != BASIC_MCTS:
            return tag_export.stock_table(self.agent, java_class) | {"heuristic": self.heuristic()}
        # TAG's Basic MCTS loses its name when a tournament copies it, and this subclass does not.
        self.add("BasicPlayer", f"{self.stem}Player")
        whole = self.add("BasicParams", f"{self.stem}Params")
        table = tag_export.stock_table(self.agent, BASIC_MCTS) | {"class": whole, "search": "mcts"}
        return table | {"heuristic": self.heuristic()}

    def bridge(self) -> dict[str, Any]:
        agent = self.agent
        self.facts.add("search")
        played = [name for name in agent if name != "search" and is_used(agent, name)]
        keys = {key: agent.built_in[name] for name, key in _TAGS_SPELLING.items()}
        keys |= tag_export.own_keys(agent, (name for name in played if name != "tag_speed"))
        origin = {FILE_KEY: keys.pop(FILE_KEY)} if agent.file else {}
        self.add(
            "Adviser",
            f"{self.stem}Adviser",
            lines=agent_text(agent).split("\n"),
            rules=RULE_SETS,
            keys={key: key for key in keys}
            | {key: BUILT_IN + name for name, key in _TAGS_SPELLING.items()},
        )
        # The adviser reads them by name, so only `python` needs a field.
        settings = [Setting(key, "", value) for key, value in keys.items()]
        python = Setting("python", "python", sys.executable, "a Python that has sushisweep")
        return self._player("Bridge", [python, *settings], origin)

    def _player(
        self, template: str, settings: list[Setting], origin: dict[str, str] | None = None
    ) -> dict[str, Any]:
        budget = tag_export.budget_keys(self.agent)
        origin = {"search": self.agent["search"], **(origin or {})}
        self.add(template, f"{self.stem}Player", draws=self._draws)
        whole = self.add(
            "Params",
            f"{self.stem}Params",
            settings=settings,
            budget=budget,
            origin=origin,
            has_heuristic=template == "Player",
        )
        return {"class": whole, **origin, **budget} | {
            setting.key: setting.value for setting in settings
        }
