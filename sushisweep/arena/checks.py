"""Before any game: load agents, check numbers, and name what would go unused."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sushisweep.agents import agent_file
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike
from sushisweep.agents.allowance import check_budget
from sushisweep.agents.conditions import Options
from sushisweep.agents.edges import describe_edge
from sushisweep.agents.unused import chosen_names, file_notes, unused_notes
from sushisweep.cards import RULE_SETS
from sushisweep.engine.search.options.graph_tables import graph_tables
from sushisweep.errors import known_name
from sushisweep.io import limits
from sushisweep.io.values import whole_number

log = logging.getLogger("sushisweep")


def checked_agent(agent: AgentLike, changes: Mapping[str, Any] | None = None) -> Agent:
    loaded = agent_file.load_agent(agent, changes=changes)
    for note in unused_notes(loaded, chosen_names(loaded)):
        log.warning("%s: %s", loaded.name, note)
    note_unused_parts([loaded])
    return loaded


def checked_seed(seed: int) -> int:
    return whole_number(seed, "seed", 0, limits.SEED)


def checked_games(games: int) -> int:
    return whole_number(games, "games", 1, limits.GAMES)


def rules_for(given: str | None, *groups: Sequence[Agent]) -> str:
    """The rules given, or else those of a run among the first group of agents that has one."""
    if given is not None:
        return known_name(given, RULE_SETS, "rules")
    return agent_file.implied_rules(*groups)


def check_at_table(
    agents: Iterable[Agent], players: int, rules: str, tunes_k: bool = False
) -> None:
    """Refuse too large a budget and a file's mistakes. Warn of a scale that K does not suit."""
    for agent in dict.fromkeys(agents):
        check_budget(agent.description, players)
        if not agent.file:
            continue
        from sushisweep.arena.spread import spread_note

        if note := spread_note(agent, players, rules, tunes_k):
            log.warning("%s", note)


def note_unused_parts(agents: Iterable[Agent], options: Options | None = None) -> None:
    """Of their heuristic files and their edges. `options` are a sweep's values for them all."""
    notes = []
    for agent in dict.fromkeys(agents):
        notes += file_notes(agent, options)
        notes += [f"{agent.base_name}: ignored edge {edge}" for edge in ignored_edges(agent)]
    for note in dict.fromkeys(notes):
        log.warning("%s", note)


def ignored_edges(agent: Agent) -> list[str]:
    """The edges that an agent's `preferences` leave unused in some position, and why."""
    level = agent.description.expansion.action_graph
    preferences = agent.description.expansion.preferences
    if not preferences:
        return []
    always_ignored = graph_tables(level, ()).ignored
    described = (
        f"{describe_edge(edge)}: it can close a cycle"
        for edge in graph_tables(level, preferences).ignored
        if edge.rule in preferences or edge not in always_ignored
    )
    return list(dict.fromkeys(described))
