"""Loading and exporting agents."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sushisweep.agents import agent_file
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike
from sushisweep.agents.policy import refuse_policy
from sushisweep.api.results import read_run
from sushisweep.arena import checks
from sushisweep.errors import InputError, known_name
from sushisweep.io.text import PathLike
from sushisweep.io.writing import write_new

log = logging.getLogger("sushisweep")


def load_agent(agent: AgentLike, changes: Mapping[str, Any] | None = None) -> Agent:
    """Load a preset, an agent file, a TAG player file or a mapping, and apply `changes` to it."""
    return checks.checked_agent(agent, changes)


def export(
    source: AgentLike,
    format: str = "toml",
    *,
    tag_class: str | None = None,
    out: PathLike | None = None,
    changes: Mapping[str, Any] | None = None,
    package: str | None = None,
    class_name: str | None = None,
    condition: str | Mapping[str, Any] | None = None,
) -> str:
    """Export an agent. For a study's folder, export the study's best agent.

    With a `condition`, such as "players=2,iterations=50", export its specialist instead.

    The formats "toml", "json" and "tag" return the text of a file, and also write it to `out` if
    that is given. The file must be new. The format "java" writes sources to the folder `out`, and
    returns instructions that say where to put them.
    """
    format = known_name(format, agent_file.FORMATS, "format")
    is_folder = isinstance(source, str | os.PathLike) and os.path.isdir(source)
    if condition is not None:
        if not is_folder:
            raise InputError("only a study has conditions; name the folder that `run` wrote")
        agent = load_agent(_specialist(Path(str(source)), condition), changes)
    elif is_folder:
        agent = load_agent(_best_agent(Path(str(source))), changes)
    else:
        agent = load_agent(source, changes)
    refuse_policy(agent, "be exported")
    if format in ("java", "tag") and agent.rules not in (None, "tag-2026"):
        log.warning("%s was tuned under %s rules; TAG plays tag-2026.", source, agent.rules)

    if format == "java":
        from sushisweep.java.export import write_java

        if out is None:
            raise InputError("Java sources need a folder; add --out DIR")
        if tag_class is not None:
            raise InputError("--tag-class is for TAG player files, not for Java; remove it")
        return write_java(agent, Path(out), package, class_name)

    if package is not None or class_name is not None:
        raise InputError("a package and a class name are only for Java; add --format java")
    text = agent_file.agent_text(agent, format, tag_class)
    if out is not None:
        write_new(out, text)
    return text


def _specialist(folder: Path, condition: str | Mapping[str, Any]) -> Agent:
    from sushisweep.tuning.conditions import named_condition

    record = read_run(folder)
    if not record.sweep.study.specialists:
        raise InputError(
            f"{folder} has no specialists; give its sweep [conditions], add `specialists = true` "
            "under [study], and run it again"
        )
    name = record.sweep.conditions[named_condition(record.sweep.conditions, condition)].name
    if not record.specialists:
        raise InputError(f"{folder}: this study has not finished its specialists; run it again")
    return record.specialists[name]


def _best_agent(folder: Path) -> Agent:
    from sushisweep.runs.manifest import manifest_path

    is_earlier_revision = not manifest_path(folder) and agent_file.stands_for_winner(folder)
    if is_earlier_revision:
        return agent_file.load_agent(folder)
    record = read_run(folder)
    if record.best is None:
        raise InputError(f"{folder}: this study is unfinished and has no trial yet; run it again")
    if not record.finished:
        log.warning("%s: this study is unfinished, so this is only its best agent so far.", folder)
    if agent_file.differs_from(folder / "best.toml", record.best):
        log.warning(
            "%s is not the study's best agent, and is not used. To export that file, name it.",
            folder / "best.toml",
        )
    return record.best
