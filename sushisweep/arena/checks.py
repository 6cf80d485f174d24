"""Before any game: load agents, check numbers, and name what would go unused."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sushisweep.agents import agent_file
from sushisweep.agents.activity import chosen_names, inactive_notes, unmet_need
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike
from sushisweep.agents.edges import describe_edge
from sushisweep.agents.keywords import built_in_keys
from sushisweep.cards import RULE_SETS
from sushisweep.engine.search.options.graph_tables import graph_tables
from sushisweep.errors import known_name
from sushisweep.heuristics.purposes import Purpose
from sushisweep.io import limits
from sushisweep.io.values import whole_number

log = logging.getLogger("sushisweep")


def checked_agent(agent: AgentLike, changes: Mapping[str, Any] | None = None) -> Agent:
    loaded = agent_file.load_agent(agent, changes=changes)
    _note_idle_values(loaded, [loaded.parameter(key).name for key in changes or {}])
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


def try_heuristics(
    agents: Iterable[Agent], players: int, rules: str, tunes_k: bool = False
) -> None:
    """Find a file's mistakes for this table, and warn of a scale that K does not suit."""
    for agent in dict.fromkeys(agent for agent in agents if agent.file):
        from sushisweep.arena.spread import spread_note

        if note := spread_note(agent, players, rules, tunes_k):
            log.warning("%s", note)


def _note_idle_values(agent: Agent, also_set: Sequence[str]) -> None:
    for note in inactive_notes(agent, [*also_set, *chosen_names(agent)]):
        log.warning("%s: %s", agent.name, note)
    note_unused_parts([agent])


def note_unused_parts(agents: Iterable[Agent], tuned: Collection[str] = ()) -> None:
    notes = []
    for agent in dict.fromkeys(agents):
        is_used = agent.purposes & {Purpose.PRIOR, Purpose.PRIORS, Purpose.FAVOURITES}
        is_tuned = not {"rollout_policy", "bias_weight", "expansion"}.isdisjoint(tuned)
        if agent.has("card_value") and not is_used and not is_tuned:
            needs = (
                'rollout_policy = "guided", bias_weight > 0, expansion = "best_first" '
                "or a `select` that reads `prior`"
            )
            notes.append(f"{agent['heuristic']}: card_value is unused; it needs {needs}.")
        notes += [
            f"{agent['heuristic']} has the keyword {name}, "
            f"so the agent's own {name} is {key}, which is {agent[key]}."
            for name, key in built_in_keys(agent.file).items()
            if key != name and not unmet_need(agent, key)
        ]
        if agent.built_in["preferences"] and agent.built_in["action_graph"] == "heuristic":
            name = agent.name.partition("(")[0]
            notes += [f"{name}: ignored edge {edge}" for edge in ignored_edges(agent.built_in)]
    for note in dict.fromkeys(notes):
        log.warning("%s", note)


def ignored_edges(agent: Mapping[str, Any]) -> list[str]:
    """The edges that an agent's `preferences` leave unused in some position, and why."""
    level, preferences = agent["action_graph"], agent["preferences"]
    always_ignored = graph_tables(level, ()).ignored
    described = (
        f"{describe_edge(edge)}: it can close a cycle"
        for edge in graph_tables(level, preferences).ignored
        if edge.rule in preferences or edge not in always_ignored
    )
    return list(dict.fromkeys(described))
