"""Where measured agents play: against whom, under which rules, and from which seed."""

from collections.abc import Sequence
from dataclasses import dataclass

from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike
from sushisweep.agents.naming import told_apart
from sushisweep.arena.checks import check_at_table, checked_agent, checked_seed, rules_for
from sushisweep.arena.matchup import Lineup, Matchup, derive_seed, lineup
from sushisweep.io.values import switch

Opponents = AgentLike | Sequence[AgentLike]


@dataclass(frozen=True)
class Setting:
    lineup: Lineup
    rules: str
    seed: int

    def matchup(self, agent: Agent, games: int, *stream: object, first: int = 0) -> Matchup:
        """Matchups with different labels in `stream` get independent games."""
        seed = derive_seed(self.seed, *stream) if stream else self.seed
        return Matchup(agent, self.lineup, self.rules, seed, games, first)


def listed(agents: Opponents) -> Sequence[AgentLike]:
    """One agent or several, as a list."""
    if isinstance(agents, Sequence) and not isinstance(agents, str):
        return agents
    return [agents]


def seated(
    measured: Sequence[AgentLike],
    against: Opponents,
    players: int,
    fixed_order: bool,
    rules: str | None,
    seed: int,
) -> tuple[list[Agent], Setting]:
    """Load and check the measured agents, and the setting in which they play."""
    count = len(measured)
    agents = [checked_agent(agent) for agent in (*measured, *listed(against))]
    rules = rules_for(rules, agents[:count], agents[count:])
    agents = told_apart(agents)
    opponents = lineup(agents[count:], players, switch(fixed_order, "fixed_order"))
    check_at_table(agents, opponents.players, rules)
    return agents[:count], Setting(opponents, rules, checked_seed(seed))
