"""Kernels check no bounds, so every search must fit the memory that is set aside for it."""

import numpy as np
import pytest

from sushisweep import Agent
from sushisweep.arena.stepped import Stepped
from sushisweep.engine.simd.layout import LANES

# Without exploration or rollouts, nearly every playout goes deeper and opens a new node.
DEEP = {"iterations": 60, "k": 0, "rollout_length": 0}
TAG = DEEP | {"search": "tag_mcts", "information_set": True, "tree_policy": "alpha_go"}
NARROW = {"heuristic_source": "def widen(node):\n    return 1\n"}
RHEA = {"search": "rhea", "population_size": 3, "child_count": 3, "horizon": 60}
AGENTS = {
    "positions": DEEP | NARROW,
    "kinds": DEEP | NARROW | {"information_set": True},
    "halving": DEEP | NARROW | {"root_policy": "halving"},
    "one playout each": DEEP | {"iterations": 1, "voters": 4, "information_set": True},
    "voters": DEEP | NARROW | {"voters": 3, "information_set": True},
    "calls": DEEP | NARROW | {"iterations": 0, "budget_calls": 40, "information_set": True},
    "milliseconds": DEEP | NARROW | {"iterations": 0, "budget_ms": 1, "information_set": True},
    "decoupled": DEEP | NARROW | {"opponent_model": "decoupled", "information_set": True},
    "decoupled, wide": DEEP | {"opponent_model": "decoupled", "voters": 2},
    "one tree": TAG | NARROW,
    "a tree each": TAG | NARROW | {"opponent_tree": "multi_tree", "rollout_length": 200},
    "rhea": RHEA | {"iterations": 2},
    "rhea, calls": RHEA | {"budget_calls": 300},
    "rhea, milliseconds": RHEA | {"budget_ms": 4},
}


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("name", AGENTS)
def test_every_search_of_a_game_fits_its_memory(name, players):
    agent = Agent(AGENTS[name])
    games = LANES // agent["voters"]
    seating = np.tile([0] + [1] * (players - 1), (games, 1))
    stepped = Stepped([agent, Agent({"search": "none"})], seating, np.arange(games), "official", 1)
    search, memory = stepped.engine.search, stepped.engine.memory
    shares = []

    def measure(*_):
        if agent["search"] == "rhea":
            shares.append(search.evolution.used / len(memory.states))
        else:
            shares.append(search.tree.used / len(memory.pages))
            assert search.joint.used <= len(memory.joint_nodes)
            assert search.tree.steps <= len(search.tree.path)

    while not stepped.is_over:
        stepped.decide(measure)
        stepped.advance()
    assert 0.02 < max(shares) <= 1
