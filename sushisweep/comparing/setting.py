"""Where measured agents play: against whom, under which rules, and from which seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike
from sushisweep.agents.naming import told_apart
from sushisweep.arena.checks import checked_agent, checked_seed, rules_for, try_heuristics
from sushisweep.arena.matchup import Lineup, Matchup, derive_seed, lineup
from sushisweep.io.values import switch

Opponents = AgentLike | Sequence[AgentLike]


@dataclass(frozen=True)
class Setting:
    lineup: Lineup
    rules: str
    seed: int

    def matchup(self, agent: Agent, games: int, *stream: object, first: int = 0) -> Matchup:
        """`stream` names games of their own."""
        seed = derive_seed(self.seed, *stream) if stream else self.seed
        return Matchup(agent, (self.lineup,), self.rules, seed, games, first)


def listed(agents: Opponents) -> Sequence[AgentLike]:
    is_list = isinstance(agents, Sequence) and not isinstance(agents, str)
    return cast(Sequence[AgentLike], agents if is_list else [agents])


def seated(
    measured: Sequence[AgentLike],
    against: Opponents,
    players: int,
    fixed_order: bool,
    rules: str | None,
    seed: int,
) -> tuple[list[Agent], Setting]:
    agents, count = [*map(checked_agent, [*measured, *listed(against)])], len(measured)
    rules, agents = rules_for(rules, agents[:count], agents[count:]), told_apart(agents)
    seats = lineup(agents[count:], players, switch(fixed_order, "fixed_order"))
    try_heuristics(agents, seats.players, rules)
    return agents[:count], Setting(seats, rules, checked_seed(seed))
