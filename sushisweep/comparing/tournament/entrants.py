"""From a tournament's arguments to its agents. None is left out unless the user says so."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sushisweep.agents.agent import PRESETS, Agent
from sushisweep.agents.agent_file import AgentLike, agent_files, stands_for_winner
from sushisweep.agents.naming import told_apart
from sushisweep.agents.tag.tag_player import read_player
from sushisweep.arena.checks import checked_agent
from sushisweep.comparing.tournament.tag_tournament import (
    TagTournament,
    is_tournament,
    read_tournament_file,
    with_budget,
)
from sushisweep.errors import InputError, fold, located, shown
from sushisweep.io import limits
from sushisweep.io.text import read_table

log = logging.getLogger("sushisweep")


def sources_of(arguments: Iterable[AgentLike]) -> tuple[list[AgentLike], TagTournament | None]:
    """Folders and a TAG tournament file give way to the agent files that they stand for."""
    sources: list[AgentLike] = []
    tournament = None
    for argument in arguments:
        path, table = _path_of(argument), {}
        if path and os.path.isfile(path):
            with suppress(InputError):  # it is named later, with the other unreadable files
                table = read_table(path)
        if path and is_tournament(table):
            if tournament:
                raise InputError(f"{path} is a second tournament file; name only one")
            with located(path):
                tournament = read_tournament_file(table, path)
            listed = [one for entrant in tournament.entrants for one in _files_of(entrant)]
            if (focus := tournament.focus) is not None:
                listed = [focus, *(one for one in listed if not _is_same_file(one, focus))]
            sources = [*listed, *sources]
        else:
            sources += _files_of(path) if path and os.path.isdir(path) else [argument]
    if len(sources) > limits.ENTRANTS:
        raise InputError(f"{len(sources):,} agents are too many; the limit is {limits.ENTRANTS}")
    return sources, tournament


def _path_of(argument: AgentLike) -> Path | None:
    is_preset = isinstance(argument, str) and fold(argument) in map(fold, PRESETS)
    if is_preset or not isinstance(argument, str | os.PathLike) or not str(argument).strip():
        return None
    return Path(os.path.expanduser(argument))


def _is_same_file(one: Path | Agent, other: Path | Agent) -> bool:
    return isinstance(one, Path) and isinstance(other, Path) and one.samefile(other)


def _files_of(path: Path | Agent) -> list[Path | Agent]:
    if isinstance(path, Agent) or not path.is_dir() or stands_for_winner(path):
        return [path]
    files: list[Path | Agent] = [*agent_files(path)]
    for inner in sorted(one for one in path.iterdir() if one.is_dir() and one.name[0] != "."):
        if stands_for_winner(inner):
            files.append(inner)
        elif agent_files(inner):
            log.warning("%s is no run's folder, so its files are left out; name it too.", inner)
    if not files:
        raise InputError(f"{path} holds no .toml or .json file; name a folder of agent files")
    return sorted(files, key=str)


def load_entrants(
    sources: Sequence[AgentLike],
    skip: Iterable[str] = (),
    stand_in: Mapping[str, AgentLike] | None = None,
    tag_budget: int = 0,
) -> tuple[list[Agent], list[str]]:
    """The agents under names of their own, and a note for each one skipped or replaced."""
    orders = dict.fromkeys(skip) | dict(stand_in or {})
    agents, notes, faults, used = [], [], [], set()
    for source in sources:
        path = _path_of(source)
        spellings = {fold(one) for one in ([str(path), path.name, path.stem] if path else [])}
        spellings.add(fold(source.name if isinstance(source, Agent) else str(source)))
        spellings.add(fold(str(source).partition("=")[0]))  # its label
        named = [name for name in orders if fold(str(name)) in spellings]
        used.update(named)
        label = path.stem if path else source.name if isinstance(source, Agent) else str(source)
        if not named:
            try:
                agents.append(_loaded(source, path, tag_budget))
            except InputError as error:
                faults.append(str(error))
        elif (substitute := orders[named[-1]]) is None:
            notes.append(f"{label} was skipped.")
        else:
            agent = checked_agent(substitute)
            agents.append(agent.named(f"{label} (as {agent.name})"))
            notes.append(f"{label} did not play itself: {agent.name} stood in for it.")
    if unused := [name for name in orders if name not in used]:
        raise InputError(f"{shown(unused[0])} is not in this tournament; name a file or its stem")
    if faults:
        raise InputError(
            f"{len(faults)} of {len(sources)} agents cannot be loaded:\n"
            + "".join(f"- {fault}\n" for fault in faults)
            + "Fix each, leave it out with `--skip NAME`, or replace it with "
            "`--stand-in NAME=AGENT`; NAME is the file's stem"
        )
    return _numbered(told_apart(agents)), sorted(notes)


def _loaded(source: AgentLike, path: Path | None, tag_budget: int) -> Agent:
    if not (path and tag_budget > 0 and path.is_file()):
        return checked_agent(source)
    table = read_table(path)
    if (changed := with_budget(table, tag_budget)) is table:
        return checked_agent(source)
    with located(path):
        agent = read_player(changed, str(path), path.parent)
    return checked_agent(agent.named(path.stem, f"{path.absolute().parent.name}/{path.stem}"))


def _numbered(agents: list[Agent]) -> list[Agent]:
    """An agent that enters twice is two entrants."""
    taken, entered, numbered = {agent.name for agent in agents}, Counter[str](), []
    for agent in agents:
        entered[agent.name] += 1
        if entered[agent.name] > 1:
            spare = (f"{agent.name} #{number}" for number in range(2, 2 * len(agents) + 2))
            numbered.append(agent.named(next(name for name in spare if name not in taken)))
            taken.add(numbered[-1].name)
        else:
            numbered.append(agent)
    return numbered
