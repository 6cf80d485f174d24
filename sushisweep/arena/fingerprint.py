"""A hash of every pick in a few games, which notices changes that an agent's identity cannot.

Those are a new version of the engine, and a `Policy` that has been trained since it was last met.
"""

import functools
from collections.abc import Iterable

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import Policy
from sushisweep.arena.batch import Batch
from sushisweep.arena.matchup import Lineup, derive_seed

Seated = tuple[Agent, int]  # an agent, and a number of players at which it plays

_GAMES = 8
_POLICY_GAMES = 512  # training may change only a few of its picks
_SMALL_BUDGETS = {"iterations": 40, "budget_calls": 600, "budget_ms": 4}


def play_fingerprint(seated: Iterable[Seated], rules: str, present: Iterable[Agent] = ()) -> str:
    """A policy that is `present` plays for the stored one of its name."""
    policies = {agent.identity: agent for agent in present if isinstance(agent, Policy)}
    traces = []
    for agent, players in sorted(set(seated), key=lambda pair: (pair[0].values_text, pair[1])):
        if isinstance(agent, Policy):
            policy = policies.get(agent.identity, agent)
            traces.append(_trace(policy, rules, players, _POLICY_GAMES))
        else:
            small = {key: min(size, _SMALL_BUDGETS[key]) for key, size in agent.budget.items()}
            traces.append(_cached_trace(agent.replace(small).named(agent.name), rules, players))
    return f"{derive_seed(0, *traces):014x}"


def _trace(agent: Agent, rules: str, players: int, games: int = _GAMES) -> tuple[int, int]:
    opponents = Lineup((Agent({"search": "none"}),) * (players - 1))
    tally = Batch(agent, opponents, rules, 1, range(games)).play()
    return tally.signature, tally.iterations


_cached_trace = functools.lru_cache(maxsize=1024)(_trace)
