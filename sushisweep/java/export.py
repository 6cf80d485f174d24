"""Which Java an agent needs, and its folder of sources."""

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
from sushisweep.cards import CARD_NAMES, RULE_SETS
from sushisweep.errors import InputError, shown
from sushisweep.heuristics.syntax import arguments_of, read_module
from sushisweep.io.writing import make_folder, refuse_existing, write_new
from sushisweep.java.kinds import GAME, NUMBER, SEAT, TEXT, TRUTH, Code
from sushisweep.java.methods import Translation, comment
from sushisweep.java.names import KEYWORDS
from sushisweep.types import Table

PACKAGE, STEM = "players.sushisweep", "Tuned"
_VALUING = ("Chance of winning", "The paper's components", "The paper's constants")
_OF_EVALUATION = [
    *(name for name, parameter in PARAMETERS.items() if parameter.group in _VALUING),
    "win_plus_scale",
]
_OF_SEARCH = {  # with TAG's spelling
    "k": "K", "k_end_factor": "kEndFactor", "selection": "selection", "rave_k": "raveK",
    "bias_weight": "biasWeight", "rollout_length": "rolloutLength", "max_depth": "maxTreeDepth",
    "rollout_until": "rolloutUntil", "rollout_policy": "rolloutPolicy",
    "own_randomness": "ownRandomness",
    "opponent_randomness": "opponentRandomness",
}  # fmt: skip
_FROM_TAG = {"dumpling_points": "return game.dumplingPoints(count);"}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sushisweep.java"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"comment": comment, "java": json.dumps}
_TEMPLATES.globals |= {"cards": CARD_NAMES, "table_fields": list(Table.__annotations__)}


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
        self.add("Py", "Py")
        self.add("SushiView", "SushiView")
        file, name = self.agent.file, f"{self.stem}Heuristic"
        if not file:
            return self._built_in(name)
        translation = Translation(file.module, file.source)
        settings = [
            Setting(tag_export.free_key(key), translation.field_name(key), value)
            for key, value in self.agent.keywords.items()
        ]
        keywords = {
            name: Code(f"(double) this.{one.field}", NUMBER)
            if one.type == "int"
            else Code(f"this.{one.field}", TRUTH if one.type == "boolean" else NUMBER)
            for name, one in zip(self.agent.keywords, settings, strict=True)
        }
        calls = {}
        for entry, given in _ARGUMENTS.items():
            if function := file.module.functions.get(entry):
                later = [one.arg for one in arguments_of(function)[len(given) :]]
                named = {key: keywords[key] for key in later if key in keywords}
                calls[entry] = translation.call(function, given, named).to(NUMBER).text
        reads_base = any(".base_value()" in method for method in translation.methods)
        base = self._built_in(f"{self.stem}Base") if reads_base else None
        about = [f"Translated from {file.name}.", *file.module.docstring.splitlines()]
        origin = {FILE_KEY: file.name}
        table = self._heuristic_class(name, translation, settings, calls, about, origin, bool(base))
        return table | ({"base": base} if base else {})

    def _built_in(self, name: str) -> dict[str, Any]:
        values = {key: self.agent.built_in[key] for key in _OF_EVALUATION}
        source = _TEMPLATES.get_template("evaluations.py.j2").render(settings=values)
        module, kind = read_module(source), self.agent.built_in["evaluation"]
        translation = Translation(module, source, values, _FROM_TAG)
        worth = {"paper": "paper_worth", "win_only": "no_worth"}.get(kind, "scaled_worth")
        worth = "table_worth" if kind in ("score", "leader", "pure_score") else worth
        calls = {
            entry: translation.call(module.functions[function], _ARGUMENTS["evaluate"], {}).text
            for entry, function in (("evaluate", f"{kind}_value"), ("worth", worth))
        }
        settings = [
            Setting(key, translation.settings_used[key], value, PARAMETERS[key].meaning)
            for key, value in values.items()
            if key in translation.settings_used
        ]
        about = [f"The evaluation `{kind}` of sushisweep."]
        return self._heuristic_class(
            name, translation, settings, calls, about, {"evaluation": kind}, False
        )

    def _heuristic_class(
        self,
        name: str,
        translation: Translation,
        settings: list[Setting],
        calls: dict[str, str],
        about: list[str],
        origin: dict[str, str],
        has_base: bool,
    ) -> dict[str, Any]:
        whole = self.add(
            "Heuristic", name, settings=settings, calls=calls, about=about, has_base=has_base,
            constants=translation.constants, methods=translation.methods, origin=origin,
        )  # fmt: skip
        return {"class": whole, **origin} | {one.key: one.value for one in settings}

    def own_search(self) -> dict[str, Any]:
        agent = self.agent.built_in
        settings = [
            Setting(key, key, agent[name], PARAMETERS[name].meaning)
            for name, key in _OF_SEARCH.items()
        ]
        self.add("Search", f"{self.stem}Search")
        return self._player("Player", settings) | {"heuristic": self.heuristic()}

    def basic_search(self) -> dict[str, Any]:
        """TAG's own, under a class that keeps its name when a tournament copies it."""
        self.add("BasicPlayer", f"{self.stem}Player")
        whole = self.add("BasicParams", f"{self.stem}Params")
        table = tag_export.stock_table(self.agent, BASIC_MCTS) | {"class": whole, "search": "mcts"}
        return table | {"heuristic": self.heuristic()}

    def bridge(self) -> dict[str, Any]:
        agent = self.agent
        self.add("SushiView", "SushiView")
        played = [name for name in agent if name != "search" and not unmet_need(agent, name)]
        keys = {key: agent[name] for name, key in _OF_SEARCH.items() if key in TAGS_OWN_KEYS}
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


_ARGUMENTS = {"evaluate": [Code("game", GAME), Code("me", SEAT)]}
_ARGUMENTS["card_value"] = [*_ARGUMENTS["evaluate"], Code("card", TEXT)]


def beyond_java(agent: Agent) -> list[str]:
    """The parameters that shape its play, and that neither stock TAG nor our Java search has."""
    lacking = _lacking_in_tag(agent)
    if agent["search"] != "mcts":
        return lacking
    policy = agent["rollout_policy"]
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
