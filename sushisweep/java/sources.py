"""An agent's Java classes, each with the entry that names it in a player file."""

import ast
import json
import re
import sys
from typing import Any, NamedTuple

import jinja2

from sushisweep.agents.activity import unmet_need
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import agent_text
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag import tag_export
from sushisweep.agents.tag.tag_classes import BASIC_MCTS, CLASSES, FILE_KEY
from sushisweep.cards import CARD_NAMES, POINT_SOURCES, RULE_SETS
from sushisweep.heuristics.file import HeuristicFile, shipped_file
from sushisweep.heuristics.language.expressions import FIELDS
from sushisweep.heuristics.purposes import Purpose
from sushisweep.java.layout import comment, fitted, wrapped
from sushisweep.java.methods import Translation
from sushisweep.java.support import IMPORTS

_OF_ANY_SEARCH = (
    "k", "rollout_length", "max_depth", "information_set", "voters", "expansion", "rollout_policy",
    "own_randomness", "opponent_randomness",
    *(name for name, parameter in PARAMETERS.items() if parameter.file == "guided.py"),
)  # fmt: skip
# The parameters that our Java search has.
OF_SEARCH = {
    "mcts": (*_OF_ANY_SEARCH, "k_end_factor", "selection", "rave_k", "bias_weight",
    "rollout_until", "opponent_model"),
    "tag_mcts": (*_OF_ANY_SEARCH,
    *(name for name, one in PARAMETERS.items() if one.group == "TAG's full MCTS")),
}  # fmt: skip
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
    "java": json.dumps,
}
TEMPLATES.globals |= {
    "cards": CARD_NAMES,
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
        self.agent, self.package, self.stem = agent, package, stem
        self.files: dict[str, str] = {}
        self.facts: set[str] = set()  # the parts of SushiView that are read
        self._draws = False

    def add(self, template: str, name: str, **values: Any) -> str:
        """Returns the class's whole name."""
        text = TEMPLATES.get_template(f"{template}.java.j2").render(
            package=self.package,
            stem=self.stem,
            name=name,
            agent=self.agent.name,
            reads=self.facts,
            **values,
        )
        # As escapes, so that the compiler's encoding does not matter.
        escaped = re.sub(r"[^\x00-\x7f]", lambda found: json.dumps(found[0])[1:-1], text)
        lines = (part for line in escaped.split("\n") for part in fitted(line))
        self.files[f"{self.package.replace('.', '/')}/{name}.java"] = "\n".join(lines)
        return f"{self.package}.{name}"

    def _translated(
        self, template: str, name: str, file: HeuristicFile, **more: Any
    ) -> tuple[str, list[Setting]]:
        own = self.agent.keywords if file is self.agent.file else self.agent.built_in
        values = {key: own[key] for key in file.keywords}
        translation = Translation(file, values)
        self.facts |= translation.facts
        self._draws |= translation.draws
        settings = [
            Setting(tag_export.free_key(key), translation.fields[key], value, file.meaning_of(key))
            for key, value in values.items()
        ]
        code = "\n".join(
            [*translation.constants, *translation.methods, "Random(" * translation.draws]
        )
        imports = [
            f"{home}.{one}" for one, home in IMPORTS.items() if re.search(rf"\b{one}[<(.]", code)
        ]
        about = f"Translated from {file.name}.\n{ast.get_docstring(file.tree) or ''}".strip()
        return self.add(
            template,
            name,
            settings=settings,
            translation=translation,
            about=about,
            imports=imports,
            **more,
        ), settings

    def heuristic(self, ranks: bool = False, is_base: bool = False) -> dict[str, Any]:
        """With `ranks`, it gives the values of cards too."""
        agent, file = self.agent, None if is_base else self.agent.file
        origin = {FILE_KEY: file.name} if file else {"evaluation": agent.built_in["evaluation"]}
        has_base = bool(file) and (not agent.has("evaluate") or agent.facts["reads_base_value"])
        base = {"base": self.heuristic(ranks, is_base=True)} if has_base else {}
        name = f"{self.stem}{'Base' if is_base else 'Heuristic'}"
        self.facts |= {"seat.after"} if ranks else set()
        whole, settings = self._translated(
            "Heuristic",
            name,
            file or agent.evaluation,
            origin=origin,
            has_base=has_base,
            ranks=ranks,
        )
        return {"class": whole, **origin} | {one.key: one.value for one in settings} | base

    def own_search(self) -> dict[str, Any]:
        agent, values, shipped = self.agent, self.agent.built_in, []
        self.facts |= {"search", "tree"}
        heuristic, unused = self.heuristic(ranks=True), set[str]()
        is_guided = Purpose.FAVOURITES in agent.purposes and agent.file_for(
            Purpose.FAVOURITES
        ) is shipped_file("guided")
        formula = "tag_ucb" if values["search"] == "tag_mcts" else "ucb"
        for name, shipped_name, is_used in (
            ("Selection", formula, not agent.has("select")),
            ("Cards", "guided", is_guided),
        ):
            file = shipped_file(shipped_name)
            if is_used:
                fields = {
                    one.field: _key_of(one.key)
                    for one in self._translated("Shipped", self.stem + name, file)[1]
                }
                shipped.append((self.stem + name, name.lower(), fields))
            else:
                unused |= {*file.keywords} - {"k"}
        choices = {
            name: PARAMETERS[name].choices
            for name in OF_SEARCH[values["search"]]
            if name not in unused
        }
        choices["rollout_policy"] = (
            ("random", "guided")
            if is_guided
            else ("random", "heuristic", *["guided"] * agent.has("card_value"))
        )
        if agent.has("rollout_weight"):
            choices = {
                name: one
                for name, one in choices.items()
                if not re.search("_policy|randomness", name) or name == "tree_policy"
            }
        settings = [
            Setting(_key_of(name), _key_of(name), values[name], PARAMETERS[name].meaning, own)
            for name, own in choices.items()
        ]
        reads_prior = (
            "params.biasWeight > 0"
            if "bias_weight" in choices
            else json.dumps("child.prior" in self.facts)
        )
        self.add(
            "Search", f"{self.stem}Search", values=values,
            functions=agent.file.functions if agent.file else (),
            shipped=shipped, reads_prior=reads_prior,
            ranker="cards" if is_guided else "params.heuristic",
        )  # fmt: skip
        return self._player("Player", settings) | {"heuristic": heuristic}

    def basic_search(self) -> dict[str, Any]:
        """TAG's own, under a class that keeps its name when a tournament copies it."""
        self.add("BasicPlayer", f"{self.stem}Player")
        whole = self.add("BasicParams", f"{self.stem}Params")
        table = tag_export.stock_table(self.agent, BASIC_MCTS) | {"class": whole, "search": "mcts"}
        return table | {"heuristic": self.heuristic()}

    def bridge(self) -> dict[str, Any]:
        agent = self.agent
        self.facts.add("search")
        played = [name for name in agent if name != "search" and not unmet_need(agent, name)]
        keys = {key: agent.built_in[name] for name, key in _TAGS_SPELLING.items()}
        keys |= tag_export.own_keys(agent, (name for name in played if name != "tag_speed"))
        origin = {FILE_KEY: keys.pop(FILE_KEY)} if agent.file else {}
        self.add(
            "Adviser", f"{self.stem}Adviser", lines=agent_text(agent).split("\n"), rules=RULE_SETS,
            keys={key: key for key in keys} | {key: BUILT_IN + name for name,
            key in _TAGS_SPELLING.items()},
        )  # fmt: skip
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
            "Params", f"{self.stem}Params", settings=settings, budget=budget, origin=origin,
            has_heuristic=template == "Player",
        )  # fmt: skip
        return {"class": whole, **origin, **budget} | {one.key: one.value for one in settings}
