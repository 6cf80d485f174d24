"""What the library's functions do before any game: load agents, check input, and find cores."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from sushisweep import limits
from sushisweep.activity import chosen_names, inactive_notes
from sushisweep.agent import Agent, told_apart
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import Lineup, lineup
from sushisweep.cards import RULE_SETS
from sushisweep.errors import known_name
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


def seated(
    measured: Sequence[AgentLike], against: Opponents, players: int, fixed_order: bool, rules: str
) -> tuple[list[Agent], tuple[Lineup]]:
    is_list = isinstance(against, Sequence) and not isinstance(against, str)
    opponents = cast(Sequence[AgentLike], against if is_list else [against])
    agents, count = told_apart(map(load_agent, [*measured, *opponents])), len(measured)
    seats = lineup(agents[count:], players, switch(fixed_order, "fixed_order"))
    try_heuristics(agents, seats.players, checked_rules(rules))
    return agents[:count], (seats,)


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
    note_unused_parts(agent)


def note_unused_parts(agent: Agent, tuned: Collection[str] = ()) -> None:
    is_guided = agent["rollout_policy"] != "random" or agent["bias_weight"] > 0
    if (
        agent.facts["has_card_value"]
        and not is_guided
        and {"rollout_policy", "bias_weight"}.isdisjoint(tuned)
    ):
        log.warning(
            '%s: card_value is unused; it needs rollout_policy = "guided" or bias_weight > 0.',
            agent.name,
        )
    if agent["preferences"] and agent["action_graph"] == "heuristic":
        from sushisweep.advice.graph import ignored_edges

        for edge in ignored_edges(agent):
            log.warning("%s: ignored edge %s", agent.name, edge)
