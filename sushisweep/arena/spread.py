"""Trying a heuristic on positions from random games, to see whether its scale suits K."""

import functools

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.arena.played import play_games
from sushisweep.cards import ROUNDS, dealt_size
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import LANES
from sushisweep.heuristics.purposes import Purpose

# K over the values' standard deviation. It is about 4 for `basic`, and 0.2 for tuned agents.
_SUITABLE = 0.1, 60


@functools.lru_cache(maxsize=64)
def spread_of(agent: Agent, players: int, rules: str) -> float:
    """The standard deviation of its values to seat 0. A fault in the file is raised here."""
    nobody = np.zeros((LANES, players), np.int64)
    games = play_games(
        [Agent({"search": "none"})], nobody, np.arange(LANES), rules, 0, watched=True
    )
    engine, values = Engine(rules, players, [agent], LANES, evaluates=True), []
    game, search = engine.blocks[0].game, engine.search
    search.decision.asked = 1
    for round_index in range(ROUNDS):
        game.hands[:players] = np.moveaxis(games.dealt[:, :, round_index], 0, -1)
        for turn in range(dealt_size(players)):
            search.playout.game = game
            engine.run(Job.EVALUATE)
            values.append(search.evaluator.scene.value.copy())
            seats = game.seats.all
            seats.first[:players], seats.second[:players] = games.picks[:, :, round_index, turn].T
            engine.run(Job.REVEAL)
        engine.run(Job.END_ROUND)
    return float(np.std(values, dtype=np.float64))


def spread_note(agent: Agent, players: int, rules: str, tunes_k: bool = False) -> str | None:
    spread, k = spread_of(agent, players, rules), agent.built_in["k"]
    is_scaled = agent["search"] == "tag_mcts" and agent.built_in["normalise_rewards"]
    is_own = agent.file_for(Purpose.VALUE) is agent.file
    if (
        tunes_k
        or is_scaled
        or not is_own
        or agent["search"] not in ("mcts", "tag_mcts")
        or not spread
        or not k
    ):
        return None
    if _SUITABLE[0] <= k / spread <= _SUITABLE[1]:
        return None
    effect = "hardly explore" if k < spread else "explore almost at random"
    return (
        f"{agent['heuristic']}: its values have a spread of {spread:.3g}, so with k = {k:g} the "
        f"search will {effect}. Scale them (points / 50 is usual), or try k = {2 * spread:.2g}."
    )
