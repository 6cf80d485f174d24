"""Checking that the scale of a heuristic file's values suits the exploration constant K.

UCB1 adds K * sqrt(ln N / n) to a mean value, so K matters only relative to how much values differ.
That is measured as their standard deviation over positions from random games.
"""

import functools

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.variants import Algorithm
from sushisweep.engine.session import Engine

# K divided by the standard deviation is about 4 for `basic`, and about 0.2 for tuned agents.
_LEAST_RATIO = 0.1
_MOST_RATIO = 60


@functools.lru_cache(maxsize=64)
def spread_of(agent: Agent, players: int, rules: str) -> float:
    """The standard deviation of its evaluation. A mistake or fault in its file is raised here."""
    engine = Engine(rules, players, [agent])
    return float(np.std(engine.sample_values())) if agent.description.searches else 0.0


def spread_note(agent: Agent, players: int, rules: str, tunes_k: bool = False) -> str | None:
    """A warning if K is far too small or too large for the agent's own evaluation."""
    spread = spread_of(agent, players, rules)
    description = agent.description
    k = description.selection.k
    uses_k = description.usage.parameters["k"].holds and not tunes_k
    is_full_mcts = description.algorithm == Algorithm.TAG_MCTS
    normalises = is_full_mcts and description.usage.changed.get("normalise_rewards", True)
    if not uses_k or normalises or not agent.has("evaluate"):
        return None
    if spread == 0 or k == 0 or _LEAST_RATIO <= k / spread <= _MOST_RATIO:
        return None
    effect = "hardly explore" if k < spread else "explore almost at random"
    better_k = 2 * spread
    or_change_k = f", or try k = {better_k:.2g}" if better_k <= PARAMETERS["k"].high else ""
    return (
        f"{agent['heuristic']}: its values have a standard deviation of {spread:.3g}, so with "
        f"k = {k:g} the search will {effect}. Scale them (points / 50 is usual){or_change_k}."
    )
