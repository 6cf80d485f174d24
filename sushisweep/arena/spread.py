"""Trying a heuristic on positions from random games, to see whether its scale suits K."""

import functools

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.agents.variants import Algorithm
from sushisweep.engine.session import Engine

# Bounds on K over the values' standard deviation. That is about 4 for `basic`, and 0.2 when tuned.
_LEAST_RATIO, _MOST_RATIO = 0.1, 60


@functools.lru_cache(maxsize=64)
def spread_of(agent: Agent, players: int, rules: str) -> float:
    """The standard deviation of its evaluation. A mistake or fault in its file is raised here."""
    engine = Engine(rules, players, [agent])
    return float(np.std(engine.sample_values())) if agent.description.searches else 0.0


def spread_note(agent: Agent, players: int, rules: str, tunes_k: bool = False) -> str | None:
    spread = spread_of(agent, players, rules)
    description = agent.description
    k = description.selection.k
    uses_k = description.usage.parameters["k"].holds and not tunes_k
    normalises = description.algorithm == Algorithm.TAG_MCTS and description.usage.changed.get(
        "normalise_rewards", True
    )
    if not uses_k or normalises or not agent.has("evaluate") or not spread or not k:
        return None
    if _LEAST_RATIO <= k / spread <= _MOST_RATIO:
        return None
    effect = "hardly explore" if k < spread else "explore almost at random"
    return (
        f"{agent['heuristic']}: its values have a standard deviation of {spread:.3g}, so with "
        f"k = {k:g} the search will {effect}. Scale them (points / 50 is usual), or try "
        f"k = {2 * spread:.2g}."
    )
