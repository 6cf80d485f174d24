"""From a tournament's arguments to its agents. None is left out unless the user says so."""

import itertools
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sushisweep.agents.agent import PRESETS, Agent
from sushisweep.agents.agent_file import AgentLike, agent_files, stands_for_winner
from sushisweep.agents.naming import told_apart
from sushisweep.agents.tag.tag_player import read_player
from sushisweep.arena.checks import checked_agent
from sushisweep.comparing.tournament.tag_tournament import (
    TagTournament,
    is_tournament,
    read_tournament_file,
    takes_tournament_budget,
    with_budget,
)
from sushisweep.errors import InputError, fold, located, shown
from sushisweep.io import limits
from sushisweep.io.text import read_table

log = logging.getLogger("sushisweep")


def sources_of(arguments: Iterable[AgentLike]) -> tuple[list[AgentLike], TagTournament | None]:
    """Replace each folder, and any TAG tournament file, with the agents that it names."""
    sources: list[AgentLike] = []
    tournament = None
    for argument in arguments:
        path = _path_of(argument)
        if path and (table := _tournament_table(path)):
            if tournament:
                raise InputError(f"{path} is a second tournament file; name only one")
            with located(path):
                tournament = read_tournament_file(table, path)
            sources = [*_players_of(tournament), *sources]
        elif path and os.path.isdir(path):
            sources += _expanded(path)
        else:
            sources.append(argument)
    if len(sources) > limits.ENTRANTS:
        raise InputError(f"{len(sources):,} agents are too many; the limit is {limits.ENTRANTS}")
    return sources, tournament


def load_entrants(
    sources: Sequence[AgentLike],
    skip: Iterable[str] = (),
    stand_in: Mapping[str, AgentLike] | None = None,
    tag_budget: int = 0,
) -> tuple[list[Agent], list[str]]:
    """The agents, with distinct names, and a note for each that was skipped or replaced."""
    substitutes = dict.fromkeys(skip) | dict(stand_in or {})  # None for an agent that is skipped
    used_names = set()
    agents = []
    notes = []
    errors = []
    for source in sources:
        spellings = _spellings(source)
        names = [name for name in substitutes if fold(str(name)) in spellings]
        used_names.update(names)
        if not names:
            try:
                agents.append(_loaded(source, tag_budget))
            except InputError as error:
                errors.append(f"- {error}\n")
        elif (substitute := substitutes[names[-1]]) is None:
            notes.append(f"{_label(source)} was skipped.")
        else:
            agent = checked_agent(substitute)
            agents.append(agent.named(f"{_label(source)} (as {agent.name})"))
            notes.append(f"{_label(source)} was replaced by {agent.name}.")
    if unused := [name for name in substitutes if name not in used_names]:
        raise InputError(f"{shown(unused[0])} is not in this tournament; name a file or its stem")
    if errors:
        raise InputError(
            f"{len(errors)} of {len(sources)} agents cannot be loaded:\n{''.join(errors)}"
            "Fix each, leave it out with `--skip NAME`, or replace it with "
            "`--stand-in NAME=AGENT`; NAME is the file's stem"
        )
    return _with_repeats_numbered(told_apart(agents)), sorted(notes)


def _path_of(argument: AgentLike) -> Path | None:
    """The argument as a path, unless it is a preset, an agent or a mapping. It may not exist."""
    is_preset = isinstance(argument, str) and fold(argument) in map(fold, PRESETS)
    if is_preset or not isinstance(argument, str | os.PathLike) or not str(argument).strip():
        return None
    return Path(os.path.expanduser(argument))


def _tournament_table(path: Path) -> dict[str, Any] | None:
    """The file's contents, if it is one of TAG's tournament files."""
    with suppress(InputError):  # an unreadable file is reported later, with all the others
        if os.path.isfile(path) and is_tournament(table := read_table(path)):
            return table
    return None


def _players_of(tournament: TagTournament) -> list[Path | Agent]:
    """Its focus player comes first, if it has one."""
    players = [player for entrant in tournament.entrants for player in _expanded(entrant)]
    focus = tournament.focus
    if focus is None:
        return players
    return [focus, *(player for player in players if not _is_same_file(player, focus))]


def _is_same_file(first: Path | Agent, second: Path | Agent) -> bool:
    return isinstance(first, Path) and isinstance(second, Path) and first.samefile(second)


def _expanded(source: Path | Agent) -> list[Path | Agent]:
    """A folder's agent files and runs. Anything else, including a run's folder, is one agent."""
    if isinstance(source, Agent) or not source.is_dir() or stands_for_winner(source):
        return [source]
    found: list[Path | Agent] = [*agent_files(source)]
    for inner in sorted(source.iterdir()):
        if not inner.is_dir() or inner.name.startswith("."):
            continue
        if stands_for_winner(inner):
            found.append(inner)
        elif agent_files(inner):
            log.warning("%s is not a run's folder, so its files are left out; name it too.", inner)
    if not found:
        raise InputError(f"{source} holds no .toml or .json file; name a folder of agent files")
    return sorted(found, key=str)


def _label(source: AgentLike) -> str:
    """A name for the source that is known without loading it."""
    if isinstance(source, Agent):
        return source.name
    path = _path_of(source)
    return path.stem if path and os.path.exists(path) else str(source)


def _spellings(source: AgentLike) -> set[str]:
    """The folded names by which `--skip` and `--stand-in` may refer to it."""
    text = source.name if isinstance(source, Agent) else str(source)
    spellings = [text, text.partition("=")[0], text.rpartition("=")[0] or text]  # LABEL=AGENT
    if path := _path_of(source):
        spellings += [str(path), path.name, path.stem]
    return {fold(spelling) for spelling in spellings}


def _loaded(source: AgentLike, tag_budget: int) -> Agent:
    """`tag_budget` is that of TAG's tournament file, or 0."""
    path = _path_of(source)
    if tag_budget > 0 and path and os.path.isfile(path):
        table = read_table(path)
        if takes_tournament_budget(table):
            with located(path):
                agent = read_player(with_budget(table, tag_budget), str(path), path.parent)
            source = agent.named(path.stem, f"{path.absolute().parent.name}/{path.stem}")
    return checked_agent(source)


def _with_repeats_numbered(agents: list[Agent]) -> list[Agent]:
    """An agent that enters twice is two entrants, the second named "NAME #2"."""
    taken = {agent.name for agent in agents}
    entered = set()
    entrants = []
    for agent in agents:
        if agent.name in entered:
            numbered = (f"{agent.name} #{number}" for number in itertools.count(2))
            agent = agent.named(next(name for name in numbered if name not in taken))
            taken.add(agent.name)
        entered.add(agent.name)
        entrants.append(agent)
    return entrants
