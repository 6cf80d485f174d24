"""Which Java an agent needs, and its folder of sources."""

import ast
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from sushisweep.agents.activity import unmet_need
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import agent_text
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag import tag_export
from sushisweep.agents.tag.tag_classes import BASIC_MCTS, FILE_KEY, TAGS_OWN_KEYS
from sushisweep.cards import CARD_NAMES, POINT_SOURCES, RULE_SETS
from sushisweep.errors import InputError, shown
from sushisweep.heuristics.file import HeuristicFile
from sushisweep.heuristics.language.expressions import FIELDS
from sushisweep.io.writing import make_folder, refuse_existing, write_new
from sushisweep.java.layout import comment, wrapped
from sushisweep.java.methods import Translation
from sushisweep.java.names import KEYWORDS
from sushisweep.java.support import IMPORTS

PACKAGE, STEM = "players.sushisweep", "Tuned"
_OF_EVALUATION = [name for name, one in PARAMETERS.items() if one.file not in ("", "guided.py")]
_OF_SEARCH = {  # with TAG's spelling
    "k": "K", "k_end_factor": "kEndFactor", "selection": "selection", "rave_k": "raveK",
    "bias_weight": "biasWeight", "rollout_length": "rolloutLength", "max_depth": "maxTreeDepth",
    "rollout_until": "rolloutUntil", "rollout_policy": "rolloutPolicy",
    "own_randomness": "ownRandomness",
    "opponent_randomness": "opponentRandomness",
}  # fmt: skip
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sushisweep.java"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "comment": lambda text, indent=0: "\n".join(comment(text, " " * indent)),
    "java": json.dumps,
}
_TEMPLATES.globals |= {
    "cards": CARD_NAMES,
    "sources": POINT_SOURCES,
    "table_fields": [*FIELDS["table"]],
}
_TEMPLATES.filters["wrapped"] = lambda code, indent: "\n".join(wrapped(code, " " * indent))


class Setting(NamedTuple):
    """One of TAG's parameters, and the field that holds it."""

    key: str
    field: str
    value: Any
    meaning: str = ""

    @property
    def type(self) -> str:
        return {bool: "boolean", int: "int", float: "double", str: "String"}[type(self.value)]


@dataclass
class Sources:
    agent: Agent
    package: str
    stem: str

    def __post_init__(self) -> None:
        self.files: dict[str, str] = {}
        self.facts: set[str] = set()  # of SushiView, those that are read
        self.ranks = False  # its search asks for the values of cards

    def add(self, template: str, name: str, **values: Any) -> str:
        """Returns the class's whole name."""
        text = _TEMPLATES.get_template(f"{template}.java.j2").render(
            package=self.package, stem=self.stem, name=name, agent=self.agent.name, **values
        )
        # As escapes, so that the compiler's encoding does not matter.
        escaped = re.sub(r"[^\x00-\x7f]", lambda found: json.dumps(found[0])[1:-1], text)
        self.files[f"{self.package.replace('.', '/')}/{name}.java"] = escaped
        return f"{self.package}.{name}"

    def heuristic(self) -> dict[str, Any]:
        """The table that names the agent's heuristic in a player file."""
        agent, name = self.agent, f"{self.stem}Heuristic"
        if not agent.file:
            return self._class_of(agent.evaluation, name)
        return self._class_of(
            agent.file, name, uses_base=not agent.has("evaluate") or agent.facts["reads_base_value"]
        )

    def _class_of(self, file: HeuristicFile, name: str, uses_base: bool = False) -> dict[str, Any]:
        is_own = file is self.agent.file
        values = (
            self.agent.keywords
            if is_own
            else {key: self.agent.built_in[key] for key in file.keywords}
        )
        translation = Translation(file, values)
        self.facts |= translation.facts
        settings = [
            Setting(tag_export.free_key(key), translation.fields[key], value, file.meaning_of(key))
            for key, value in values.items()
        ]
        origin = {FILE_KEY: file.name} if is_own else {"evaluation": file.name.removesuffix(".py")}
        base = (
            {"base": self._class_of(self.agent.evaluation, f"{self.stem}Base")} if uses_base else {}
        )
        code = "\n".join([*translation.constants, *translation.methods])
        whole = self.add(
            "Heuristic", name, settings=settings, calls=translation.calls, has_base=uses_base,
            about=f"Translated from {file.name}.\n{ast.get_docstring(file.tree) or ''}".strip(),
            constants=translation.constants, methods=translation.methods, origin=origin,
            imports=[f"{home}.{one}" for one, home in IMPORTS.items() if re.search(rf"\b{one}[<(.]", code)],
            ranks=self.ranks,
        )  # fmt: skip
        return {"class": whole, **origin} | {one.key: one.value for one in settings} | base

    def own_search(self) -> dict[str, Any]:
        agent = self.agent.built_in
        settings = [
            Setting(key, key, agent[name], PARAMETERS[name].meaning)
            for name, key in _OF_SEARCH.items()
        ]
        self.add("Search", f"{self.stem}Search")
        self.ranks = True
        self.facts |= {"seat.after", "search"}
        return self._player("Player", settings) | {"heuristic": self.heuristic()}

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
        keys = {
            key: agent.built_in[name] for name, key in _OF_SEARCH.items() if key in TAGS_OWN_KEYS
        }
        keys |= tag_export.own_keys(agent, (name for name in played if name != "tag_speed"))
        origin = {FILE_KEY: keys.pop(FILE_KEY)} if agent.file else {}
        self.add(
            "Adviser", f"{self.stem}Adviser", lines=agent_text(agent).split("\n"), rules=RULE_SETS,
            keys={key: "max_depth" if key == "maxTreeDepth" else key for key in keys},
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
        self.add(template, f"{self.stem}Player")
        whole = self.add(
            "Params", f"{self.stem}Params", settings=settings, budget=budget, origin=origin,
            has_heuristic=template == "Player",
        )  # fmt: skip
        return {"class": whole, **origin, **budget} | {one.key: one.value for one in settings}


def beyond_java(agent: Agent) -> list[str]:
    """The parameters that shape its play, and that neither stock TAG nor our Java search has."""
    lacking = _lacking_in_tag(agent)
    if agent["search"] != "mcts":
        return lacking
    policy = agent.built_in["rollout_policy"]
    is_greedy = policy == "heuristic" or (policy == "guided" and agent.facts["has_card_value"])
    in_java = _OF_SEARCH.keys() - ([] if is_greedy else ["rollout_policy"])
    return [name for name in lacking if name not in in_java]


def _lacking_in_tag(agent: Agent) -> list[str]:
    in_class = ("evaluation", "heuristic", *_OF_EVALUATION)
    return [name for name in tag_export.lacking_in_tag(agent) if name not in in_class]


def write_java(agent: Agent, folder: Path, package: str | None, stem: str | None) -> str:
    """Write the sources, player.json and README.md, all of them new. Returns the README."""
    package, stem = package or PACKAGE, (stem or STEM).removesuffix("Player") or STEM
    for name, parts, example in ((package, package.split("."), PACKAGE), (stem, [stem], STEM)):
        if not all(re.fullmatch(r"[A-Za-z]\w{0,99}", one, re.ASCII) for one in parts):
            raise InputError(f"{shown(name)} is not a Java name; write it like {example}")
    if reserved := KEYWORDS.intersection(package.split(".")) | {package.split(".")[0]} & {"java"}:
        raise InputError(f"Java keeps the word {shown(min(reserved))}; choose another package")
    sources, beyond = Sources(agent, package, stem), beyond_java(agent)
    if beyond:
        kind, table = "bridge", sources.bridge()
    elif _lacking_in_tag(agent):
        kind, table = "search", sources.own_search()
    elif agent["search"] == "mcts":
        kind, table = "stock", sources.basic_search()
    elif stock := tag_export.stock_class(agent):
        kind, table = "stock", tag_export.stock_table(agent, stock)
        table["heuristic"] = sources.heuristic()
    else:
        kind, table = "none", tag_export.player_table(agent)
    if kind != "none":
        sources.add("SushiView", "SushiView", reads=sources.facts)
    readme = _TEMPLATES.get_template("README.md.j2").render(
        agent=agent.name, kind=kind, beyond=beyond, top=package.split(".")[0], stem=stem,
        player=tag_export.stock_class(agent) or table["class"],
    )  # fmt: skip
    files = sources.files | {"player.json": json.dumps(table, indent=2) + "\n", "README.md": readme}
    if agent.file and kind != "none":  # so that player.json loads here again
        files[agent.file.name] = agent.file.source
    make_folder(folder)
    for name in files:
        refuse_existing(folder / name)
    for name, text in files.items():
        write_new(folder / name, text)
    return readme
