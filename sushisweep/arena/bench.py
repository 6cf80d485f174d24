"""Measures speed on this machine."""

import platform
import re
import time
from pathlib import Path
from typing import Any

from tabulate import tabulate

from sushisweep.agents.agent import Agent, preset
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.checks import checked_games, checked_seed
from sushisweep.arena.matchup import Matchup, lineup
from sushisweep.arena.signature import signature

GAMES_PER_THREAD = 1536


def workloads() -> dict[str, tuple[Agent, int]]:
    """The measured agent and the number of players. Every other seat is `basic`."""
    basic = preset("basic")
    everything = {"selection": "ucb1_tuned", "rave_k": 100, "bias_weight": 1}
    return {
        "basic": (basic, 3),
        "paper+tuned+rave+bias": (preset("paper").replace(everything), 3),
        "champion": (preset("champion"), 3),
        "tag_mcts": (preset("tag_mcts"), 3),
        "rhea": (preset("rhea"), 3),
        **{f"basic, {players} players": (basic, players) for players in (2, 4, 5)},
    }


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.processor() or platform.machine()


def _compile_target() -> tuple[str, int]:
    """The processor that Numba compiles for, and its vector width in bits."""
    from numba.core.registry import cpu_target

    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    enabled = set(features.split(","))
    return name, 512 if "+avx512bw" in enabled else 256 if "+avx2" in enabled else 128


def bench(threads: int | None = None, games: int | None = None, seed: int = 0) -> dict[str, Any]:
    games = None if games is None else checked_games(games)
    seed = checked_seed(seed)
    with Arena(Threads(threads)) as arena:
        began = time.perf_counter()
        arena.prepare()
        compile_seconds = time.perf_counter() - began
        most = arena.backend.cores
    rows = []
    for name, (agent, players) in workloads().items():
        for count in sorted({1, most}):
            opponents = lineup([preset("basic")], players)
            matchup = Matchup(agent, opponents, "official", seed, games or GAMES_PER_THREAD * count)
            with Arena(Threads(count)) as arena:
                clock = arena.start_clock(matchup)
                (tally,) = arena.play([matchup])
                seconds = clock()
            rows.append(
                {
                    "workload": name,
                    "threads": count,
                    "games": tally.games,
                    "games_per_second": tally.games / seconds,
                    "iterations_per_second": tally.iterations / seconds,
                }
            )
    target, width = _compile_target()
    return {
        "processor": _processor(),
        "compiled_for": target,
        "vector_bits": width,
        "compile_seconds": compile_seconds,
        "signature": signature(),
        "workloads": rows,
    }


def format_bench(result: dict[str, Any]) -> str:
    return (
        f"Processor  {result['processor']} (compiled for {result['compiled_for']}, "
        f"{result['vector_bits']}-bit vectors)\n"
        f"Compiling  {result['compile_seconds']:.1f} s (or loading the cache), not counted below\n"
        f"Signature  {result['signature']}\n\n"
        + tabulate(result["workloads"], "keys", floatfmt=",.0f", intfmt=",")
    )
