"""An agent's speed beside `basic`'s, and the share of its time that each of its functions takes.

The shares come from sampling: while one thread plays, another looks at which routine is running.
"""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from tabulate import tabulate

from sushisweep.agents.agent import Agent, preset
from sushisweep.arena.batch import MOST_BLOCKS
from sushisweep.arena.checks import check_at_table, checked_games, checked_seed, rules_for
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import LANES
from sushisweep.heuristics.purposes import FUNCTIONS, Purpose

_PLAYERS = 3
_SECONDS = 2.0  # of play for each agent, unless one block of games takes longer
_SECONDS_BETWEEN_SAMPLES = 0.0005
_BATCH = MOST_BLOCKS * LANES
_ENGINE = "the rest of the search"


class _Timing(NamedTuple):
    games: int
    seconds: float
    samples: Counter[int]  # of `Caller.running`


def agent_speed(agent: Agent, games: int | None = None, seed: int = 0) -> dict[str, Any]:
    """One thread plays three copies of the agent, and then three of `basic`."""
    games = None if games is None else checked_games(games)
    seed, rules = checked_seed(seed), rules_for(None, [agent])
    check_at_table([agent], _PLAYERS, rules)
    own, basic = (_timing(each, rules, seed, games) for each in (agent, preset("basic")))
    samples = Counter({_label(agent, purpose): 0 for purpose in agent.description.routines})
    for running, count in own.samples.items():
        samples[_label(agent, Purpose(running.bit_length() - 1)) if running else _ENGINE] += count
    return {
        "agent": agent.name,
        "games": own.games,
        "games_per_second": own.games / own.seconds,
        "basic_games_per_second": basic.games / basic.seconds,
        "shares": {name: count / samples.total() for name, count in samples.most_common()},
    }


def _label(agent: Agent, purpose: Purpose) -> str:
    heuristic, name = agent.description.routines[purpose], FUNCTIONS[purpose]
    if name not in heuristic.file.program.entries:
        name = "evaluate, to judge cards"
    return f"{name} (built in)" if heuristic.is_shipped else name


def _timing(agent: Agent, rules: str, seed: int, games: int | None) -> _Timing:
    if games is None:
        trial = _play(agent, rules, seed, LANES)
        blocks = min(int(_SECONDS / trial.seconds), 2 * MOST_BLOCKS)
        return _play(agent, rules, seed, blocks * LANES) if blocks > 1 else trial
    return _play(agent, rules, seed, games)


def _play(agent: Agent, rules: str, seed: int, games: int) -> _Timing:
    samples, seconds, stop = Counter[int](), 0.0, np.zeros(1, np.int8)

    def prepare(numbers: range) -> Engine:
        engine = Engine(rules, _PLAYERS, [agent], len(numbers), stop)
        engine.seat_agents(seed, np.array(numbers), np.zeros((len(numbers), _PLAYERS), np.int64))
        return engine

    def play(engine: Engine) -> float:
        began = time.perf_counter()
        engine.run(Job.PLAY)
        return time.perf_counter() - began

    with ThreadPoolExecutor(1) as thread:
        try:
            for first in range(0, games, _BATCH):
                engine = thread.submit(prepare, range(first, min(first + _BATCH, games))).result()
                playing, is_done = thread.submit(play, engine), False
                while not is_done:
                    time.sleep(_SECONDS_BETWEEN_SAMPLES)
                    samples[int(engine.search.caller.running)] += 1
                    is_done = playing.done()
                seconds += playing.result()
        finally:
            stop[0] = 1  # after Ctrl-C
    return _Timing(games, seconds, samples)


def format_agent_speed(result: dict[str, Any]) -> str:
    own, basic = result["games_per_second"], result["basic_games_per_second"]
    speeds = [(result["agent"], own, own / basic), ("basic", basic, 1.0)]
    headers = "three copies, on one thread", "games a second", "times basic"
    shares = tabulate(result["shares"].items(), ("function", "share of the time"), floatfmt=".0%")
    speed_table = tabulate(speeds, headers, floatfmt=("", ",.1f", ".2f"), disable_numparse=[0])
    return f"{speed_table}\n\n{shares}"
