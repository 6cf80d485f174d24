"""What the library's functions do before any game: load agents, check input, and find cores."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from sushisweep import budgets, limits
from sushisweep.activity import chosen_names, inactive_notes
from sushisweep.agent import Agent, told_apart
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import Lineup, lineup
from sushisweep.cards import RULE_SETS
from sushisweep.errors import InputError, known_name
from sushisweep.formats import agent_file
from sushisweep.formats.agent_file import AgentLike
from sushisweep.values import switch, whole_number

if TYPE_CHECKING:
    from distributed import Client


log = logging.getLogger("sushisweep")
Opponents = AgentLike | Sequence[AgentLike]


def load_agent(agent: AgentLike, changes: Mapping[str, Any] | None = None) -> Agent:
    """An agent from a preset's name, an agent or TAG file, or a mapping, with `changes` made."""
    loaded = agent_file.load_agent(agent, changes=changes)
    _note_idle_values(loaded, [loaded.parameter(key).name for key in changes or {}])
    return loaded


def checked_rules(name: str) -> str:
    return known_name(name, RULE_SETS, "rules")


def checked_seed(seed: int) -> int:
    return whole_number(seed, "seed", 0, limits.SEED)


def checked_games(games: int) -> int:
    return whole_number(games, "games", 1, limits.GAMES)


def rules_for(given: str | None, *groups: Sequence[Agent]) -> str:
    """The rules given, or else those of a run among the first group of agents that has one."""
    if given is not None:
        return checked_rules(given)
    return agent_file.implied_rules(*groups)


def seated(
    measured: Sequence[AgentLike],
    against: Opponents,
    players: int,
    fixed_order: bool,
    rules: str | None,
) -> tuple[list[Agent], tuple[Lineup], str]:
    is_list = isinstance(against, Sequence) and not isinstance(against, str)
    opponents = cast(Sequence[AgentLike], against if is_list else [against])
    agents, count = [*map(load_agent, [*measured, *opponents])], len(measured)
    rules, agents = rules_for(rules, agents[:count], agents[count:]), told_apart(agents)
    seats = lineup(agents[count:], players, switch(fixed_order, "fixed_order"))
    try_heuristics(agents, seats.players, rules)
    return agents[:count], (seats,), rules


def varying(agent: Agent, name: str, by: str) -> Agent:
    """An agent whose parameter is about to be varied. Its own value is named as unused."""
    ((key, size),) = agent.budget.items()
    if name in budgets.KEYS and name != key:
        if key in agent.changes and key != "iterations":
            raise InputError(
                f"an agent has one budget, but {key} = {size:g} is set and {name} comes from "
                f"{by}; remove one"
            )
        if key != "iterations" or key in agent.changes:
            log.warning(
                "%s: %s = %g is not used; %s comes from %s.", agent.name, key, size, name, by
            )
    elif name in agent.changes:
        log.info("%s: its own %s gives way to %s.", agent.name, name, by)
    return agent.without_change_of(name)


def try_heuristics(
    agents: Iterable[Agent], players: int, rules: str, tunes_k: bool = False
) -> None:
    """Find a file's mistakes for this table, and warn of a scale that K does not suit."""
    for agent in dict.fromkeys(agent for agent in agents if agent.file):
        from sushisweep.heuristics.spread import spread_note

        if note := spread_note(agent, players, rules, tunes_k):
            log.warning("%s", note)


def open_arena(threads: int | None, scheduler: str | Client | None) -> Arena:
    if scheduler is None:
        return Arena(Threads(threads))
    if threads is not None:
        log.warning("threads is ignored on a cluster: each worker has its own number.")

    from sushisweep.arena.cluster import Cluster

    return Arena(Cluster(scheduler))


@contextmanager
def counting(arena: Arena, progress: bool, games: int | None) -> Iterator[None]:
    """Show a bar for play that lasts over a second."""
    if not progress:
        yield
        return

    from tqdm import tqdm

    with tqdm(total=games, unit=" games", delay=1, leave=False) as bar:
        arena.on_games = bar.update
        yield


def _note_idle_values(agent: Agent, also_set: Sequence[str]) -> None:
    for note in inactive_notes(agent, [*also_set, *chosen_names(agent)]):
        log.warning("%s: %s", agent.name, note)
    note_unused_parts([agent])


def note_unused_parts(agents: Iterable[Agent], tuned: Collection[str] = ()) -> None:
    notes = []
    for agent in dict.fromkeys(agents):
        is_guided = agent["rollout_policy"] != "random" or agent["bias_weight"] > 0
        is_tuned = not {"rollout_policy", "bias_weight"}.isdisjoint(tuned)
        if agent.facts["has_card_value"] and not is_guided and not is_tuned:
            needs = 'rollout_policy = "guided" or bias_weight > 0'
            notes.append(f"{agent['heuristic']}: card_value is unused; it needs {needs}.")
        if agent["preferences"] and agent["action_graph"] == "heuristic":
            from sushisweep.advice.graph import ignored_edges

            name = agent.name.partition("(")[0]
            notes += [f"{name}: ignored edge {edge}" for edge in ignored_edges(agent)]
    for note in dict.fromkeys(notes):
        log.warning("%s", note)
