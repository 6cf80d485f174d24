"""Which Java an agent needs, and its folder of sources."""

import json
import re
from pathlib import Path

from sushisweep.agents.agent import Agent
from sushisweep.agents.tag import tag_export
from sushisweep.agents.tag.java_support import JavaPlayer, java_player
from sushisweep.errors import InputError, shown
from sushisweep.io.writing import write_all_new
from sushisweep.java.names import KEYWORDS
from sushisweep.java.readme import instructions, readme
from sushisweep.java.sources import Sources

PACKAGE, STEM = "players.sushisweep", "Tuned"


def write_java(agent: Agent, folder: Path, package: str | None, stem: str | None) -> str:
    """Write the sources, player.json and README.md, all of them new. Returns where they go."""
    package = package or PACKAGE
    stem = (stem or STEM).removesuffix("Player") or STEM
    for name, parts, example in ((package, package.split("."), PACKAGE), (stem, [stem], STEM)):
        if not all(re.fullmatch(r"[A-Za-z]\w{0,99}", part, re.ASCII) for part in parts):
            raise InputError(f"{shown(name)} is not a Java name; write it like {example}")
    if reserved := KEYWORDS.intersection(package.split(".")) | {package.split(".")[0]} & {"java"}:
        raise InputError(f"Java keeps the word {shown(min(reserved))}; choose another package")
    sources = Sources(agent, package, stem)
    kind = java_player(agent.description)
    if kind == JavaPlayer.BRIDGE:
        table = sources.bridge()
    elif kind == JavaPlayer.OWN_SEARCH:
        table = sources.own_search()
    elif kind == JavaPlayer.STOCK_SEARCH:
        table = sources.stock_search()
    else:
        table = tag_export.player_table(agent)
    home = package.replace(".", "/")
    files = {f"{home}/{name}.java": text for name, text in sources.classes.items()}
    files["player.json"] = json.dumps(table, indent=2) + "\n"
    files["README.md"] = readme(sources, kind, table)
    if agent.file and kind != JavaPlayer.SIMPLE:  # so that player.json loads here again
        files[agent.file.name] = agent.file.source
    write_all_new({folder / name: text for name, text in files.items()})
    return instructions(sources, kind, table)
