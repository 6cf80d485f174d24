"""Giving different agents different names."""

import itertools
from collections import Counter
from collections.abc import Iterable

from sushisweep.agents.agent import Agent
from sushisweep.errors import InputError, shown


def told_apart(agents: Iterable[Agent]) -> list[Agent]:
    """The same agents, renamed where different ones share a name. Their order changes no name."""
    agents = list(agents)
    by_values = {agent.values_text: agent for agent in agents}
    for agent in agents:
        if agent != by_values[agent.values_text]:
            raise InputError(f"two different policies are called {shown(agent.name)}; rename one")

    distinct = {(agent.name, agent.values_text): agent for agent in agents}
    sharing = Counter(name for name, _ in distinct)
    taken = {name for name, count in sharing.items() if count == 1}
    for key in sorted(distinct, key=lambda key: (distinct[key].source, key)):
        agent = distinct[key]
        if sharing[agent.name] > 1:
            longer = agent.name.replace(agent.base_name, agent.source or agent.base_name, 1)
            numbered = (f"{longer} #{number}" for number in itertools.count(2))
            name = next(name for name in itertools.chain([longer], numbered) if name not in taken)
            taken.add(name)
            distinct[key] = agent.named(name)
    return [distinct[agent.name, agent.values_text] for agent in agents]
