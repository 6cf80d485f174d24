"""Two one-thread Dask workers against two threads, and what one coordinator can feed.

Run `python benchmarks/cluster.py` on an idle machine. It takes under a minute.
"""

import argparse
import logging
import statistics
import tempfile
import time

from distributed import Client, LocalCluster

from sushisweep.agents.agent import Agent, preset
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.batch import MOST_BLOCKS, Batch
from sushisweep.arena.cluster import Cluster
from sushisweep.arena.matchup import Matchup, lineup
from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.run import run_study
from sushisweep.tuning.sweep_file import load_sweep

ROUNDS = 3


def timed(arena: Arena, games: int):
    """Games a second, and their tally."""
    matchup = Matchup(preset("basic"), lineup([preset("basic")], 3), "official", 1, games)
    arena.prepare()
    began = time.perf_counter()
    [tally] = arena.play([matchup])
    return games / (time.perf_counter() - began), tally


def task_seconds(cluster: Cluster, tasks: int) -> float:
    """Processor time of the coordinator and the scheduler, which share this process."""
    idle = preset("random")
    began = time.process_time()
    for task in range(tasks):
        cluster.start(Batch(idle, lineup([idle], 3), "official", task, range(1)))
    for _ in range(tasks):
        cluster.wait()
    return (time.process_time() - began) / tasks


def trial_seconds(trials: int) -> float:
    """Wall time of a trial of ten parameters whose games cost next to nothing."""
    numbers = [name for name in Agent() if name.startswith("value_")][:10]
    sweep = {
        "opponents": ["random"],
        "agent": {"base": "random"},
        "space": {name: {"low": 0, "high": 5} for name in numbers},
        "study": {"trials": trials, "games": 512, "confirm_games": 3, "curve_games": 0},
    }
    with tempfile.TemporaryDirectory() as folder, Arena(Threads(2)) as arena:
        began = time.perf_counter()
        run_study(load_sweep(sweep, {}), folder, arena)
        return (time.perf_counter() - began) / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="of each timed match")
    seconds = parser.parse_args().seconds
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.ERROR,
        ) as workers,
        Client(workers) as client,
        Arena(Threads(2)) as local,
        Arena(cluster := Cluster(client)) as remote,
    ):
        games = round(seconds * timed(local, 768)[0])
        rounds = [(timed(local, games), timed(remote, games)) for _ in range(ROUNDS)]
        task = task_seconds(cluster, round(40 * seconds))
    if any(here[1] != there[1] for here, there in rounds):
        raise SystemExit("The cluster's results differ from the threads'.")
    threads, dask = (
        statistics.median(side[0] for side in sides) for sides in zip(*rounds, strict=True)
    )
    trial = trial_seconds(round(12 * seconds))
    game = 2 / threads
    print(f"two threads: {threads:,.0f} games/s (median of {ROUNDS} matches of {games:,} games)")
    print(f"two workers: {dask:,.0f} games/s, {dask / threads:.0%} of that, with equal results")
    print(f"a task costs the coordinator and scheduler {1000 * task:.1f} ms")
    print(f"a trial costs the coordinator {1000 * trial:.0f} ms")
    print(f"cores fed in a long match: about {MOST_BLOCKS * LANES * game / task:,.0f}")
    for size in (512, 8192):
        # On many cores a trial is cut into the smallest tasks.
        cores = size * game / (trial + size / LANES * task)
        print(f"cores fed by trials of {size:,} games: about {cores:,.0f}")


if __name__ == "__main__":
    main()
