"""Agents from presets, files and mappings, and back to text."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from sushisweep.agent import PRESETS, Agent, preset
from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.formats import tag_export, tag_player
from sushisweep.formats.text import PathLike, read_table
from sushisweep.values import keyed

AgentLike = Agent | Mapping[str, Any] | str | os.PathLike[str]
FORMATS = ("toml", "json", "tag")


def load_agent(
    source: AgentLike, relative_to: PathLike | None = None, start: Agent | None = None
) -> Agent:
    """The agent that a preset's name, an agent or TAG player file, or a mapping describes.

    `relative_to` is the folder in which a relative path starts. A mapping without a `base`
    changes `start`.
    """
    if isinstance(source, Agent):
        return source
    if isinstance(source, Mapping):
        return _from_table(source, "the agent", Path(relative_to or ""), start)
    if not isinstance(source, str | os.PathLike) or not str(source).strip():
        raise InputError(f"an agent is a preset's name or a file's path, not {shown(source)}")
    if isinstance(source, str) and fold(source) in map(fold, PRESETS):
        return preset(known_name(source, PRESETS, "preset"))
    path = Path(relative_to or "", os.path.expanduser(source))
    if not os.path.exists(path) and str(source).isalnum():
        with located(f"there is no file {shown(str(source))}"):
            known_name(str(source), PRESETS, "preset")
    if os.path.isfile(path / "best.toml"):  # a run's folder stands for its winner
        return load_agent(path / "best.toml").named(path.absolute().name, str(source))
    table = read_table(path)
    with located(path):
        agent = _from_table(table, str(path), path.parent)
    if any(fold(str(key)) == "name" for key in table) and not tag_player.is_tag_file(table):
        return agent
    return agent.named(path.stem, f"{path.absolute().parent.name}/{path.stem}")


def _from_table(
    table: Mapping[str, Any], origin: str, folder: Path, start: Agent | None = None
) -> Agent:
    if tag_player.is_tag_file(table):
        return tag_player.read_player(table, origin)
    labels = {key: value for key, value in table.items() if fold(str(key)) in ("base", "name")}
    changes = {key: value for key, value in table.items() if key not in labels}
    if any(fold(str(key)) in ("agent", "space", "study", "experiments") for key in changes):
        raise InputError("this is a sweep; `run` it, and name the best.toml that it writes")
    labels = keyed(labels, ("base", "name"))
    agent = (start or _base(labels.get("base", "basic"), folder)).replace(changes)
    return agent.named(str(labels["name"])) if "name" in labels else agent


def _base(name: object, folder: Path) -> Agent:
    """A preset, or the winner in a run's folder, which has no base of its own."""
    winner = Path(folder, str(name), "best.toml")
    if fold(str(name)) not in map(fold, PRESETS) and os.path.isfile(winner):
        with located(winner):
            return Agent(read_table(winner), winner.absolute().parent.name)
    with located("base is a preset or a run's folder"):
        return preset(name)


def stored_agent(agent: Agent) -> dict[str, Any]:
    """The table from which `load_agent` makes the same agent under the same name."""
    return {"base": "basic", "name": agent.name, **agent}


def agent_text(agent: Agent, format: str = "toml", tag_class: str | None = None) -> str:
    """An agent file with every parameter spelled out, or a TAG player file."""
    format = known_name(format, FORMATS, "format")
    if format == "tag":
        return json.dumps(tag_export.player_table(agent, tag_class), indent=2) + "\n"
    if tag_class is not None:
        raise InputError("a TAG class is only for TAG's format; add --format tag")
    if format == "json":
        return json.dumps(dict(agent), indent=2) + "\n"
    return tomli_w.dumps(dict(agent))
