"""Hashes that tell a change in play from a refactoring."""

import functools
from collections.abc import Iterable
from typing import Any

from sushisweep.agent import Agent
from sushisweep.arena.batch import Batch
from sushisweep.arena.matchup import Lineup, derive_seed
from sushisweep.cards import RULE_SETS

# Between them these use every feature of the search. They name no preset, which may be retuned.
# fmt: off
_PROBES: list[dict[str, Any]] = [
    {},
    {"search": "none"},
    {"evaluation": "paper", "k": 0.3, "selection": "ucb1_tuned", "rave_k": 20, "bias_weight": 1},
    {"evaluation": "paper", "rollout_policy": "heuristic", "end_value": "score", "k": 0.1,
     "opponent_score_weight": 0.3, "opponent_pudding_weight": 1, "rollout_length": 5},
    {"evaluation": "leader", "k": 5, "action_graph": "heuristic", "graph_widening": 5},
    {"evaluation": "score", "k": 3, "action_graph": "dominance", "k_end_factor": 0.2},
    {"evaluation": "win_only", "information_set": True, "rollout_until": "game"},
    {"evaluation": "win_chance", "information_set": True, "opponent_model": "selfish",
     "root_policy": "halving", "rollout_until": "round", "rollout_policy": "guided",
     "adaptation": 0.3, "action_graph": "exact", "max_depth": 1},
]
# fmt: on
_SMALL_BUDGETS = {"iterations": 40, "budget_calls": 600, "budget_ms": 4}


@functools.cache
def signature() -> str:
    """A hash of every pick in a fixed set of games, for 2 to 5 players and all rule sets."""
    agents = [Agent({"iterations": 40, **changes}) for changes in _PROBES]
    traces = []
    for index, agent in enumerate(agents):
        players = 2 + index % 4
        opponents = tuple(agents[(index + seat) % len(agents)] for seat in range(1, players))
        rules = list(RULE_SETS)[index % 3]
        games = range(index, index + 16 * players, players)
        tally = Batch(agent, Lineup(opponents, True), rules, 1, games).play()
        traces.append((tally.signature, tally.score, tally.wins, tally.iterations))
    return f"{derive_seed(0, *traces):014x}"


def play_fingerprint(agents: Iterable[Agent], rules: str, players: int = 3) -> str:
    """A hash of every pick in a few games of these agents, whatever features they use."""
    traces, rival = [], Lineup((Agent({"search": "none"}),) * (players - 1))
    for agent in sorted(set(agents), key=lambda agent: agent.identity):
        quick = agent.replace(
            {key: min(size, _SMALL_BUDGETS[key]) for key, size in agent.budget.items()}
        )
        tally = Batch(quick.named(agent.name), rival, rules, 1, range(8)).play()
        traces.append((tally.signature, tally.iterations))
    return f"{derive_seed(0, *traces):014x}"
