"""Which Java an agent needs, and its folder of sources."""

import json
import re
from pathlib import Path

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag import tag_export
from sushisweep.errors import InputError, shown
from sushisweep.heuristics.purposes import FUNCTIONS, Purpose
from sushisweep.io.writing import write_all_new
from sushisweep.java.names import KEYWORDS
from sushisweep.java.sources import OF_SEARCH, TEMPLATES, Sources

PACKAGE, STEM = "players.sushisweep", "Tuned"
_OF_EVALUATION = [name for name, one in PARAMETERS.items() if one.file not in ("", "guided.py")]
_STEERING = {FUNCTIONS[purpose] for purpose in Purpose if purpose >= Purpose.WEIGHTED_PICK}
_KEPT_BY_SEARCH = {"taken", "amaf_value", "amaf_visits"}


def _lacking_in_tag(agent: Agent) -> list[str]:
    """What shapes its play, and neither TAG's own search nor a heuristic class can give."""
    in_class, file = ("evaluation", "heuristic", *_OF_EVALUATION), agent.file
    of_file = _STEERING & file.functions.keys() | _KEPT_BY_SEARCH & file.attributes if file else ()
    return [name for name in tag_export.lacking_in_tag(agent) if name not in in_class] + sorted(
        of_file
    )


def beyond_java(agent: Agent) -> list[str]:
    """Of that, what our Java search lacks too."""
    in_java = (
        {*OF_SEARCH[agent["search"]], *_STEERING, *_KEPT_BY_SEARCH}
        if agent["search"] in OF_SEARCH
        else set()
    )
    in_java -= {"rollout_policy"} if agent.built_in["rollout_policy"] == "learned" else set()
    return [name for name in _lacking_in_tag(agent) if name not in in_java]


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
        sources.add("SushiView", "SushiView")
    readme = TEMPLATES.get_template("README.md.j2").render(
        agent=agent.name, kind=kind, beyond=beyond, top=package.split(".")[0], stem=stem,
        player=tag_export.stock_class(agent) or table["class"],
    )  # fmt: skip
    files = sources.files | {"player.json": json.dumps(table, indent=2) + "\n", "README.md": readme}
    if agent.file and kind != "none":  # so that player.json loads here again
        files[agent.file.name] = agent.file.source
    write_all_new({folder / name: text for name, text in files.items()})
    return readme
