"""Speed as a multiple of another checkout's, from short runs in turn on one core.

Both sides stay loaded, so that a machine whose speed drifts treats each pair alike.
Usage, on Linux: python benchmarks/paired.py CHECKOUT
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EVERYTHING = {"base": "paper", "selection": "ucb1_tuned", "rave_k": 100, "bias_weight": 1}
# The agent in every seat, the games (0 asks for advice), and the pairs of runs.
WORKLOADS = {
    "basic": ({}, 768, 9),
    "basic, 64 games": ({}, 64, 21),
    "paper+tuned+rave+bias": (EVERYTHING, 384, 9),
    "2,000 iterations": ({"iterations": 2000}, 192, 5),
    "20,000 iterations": ({"iterations": 20000}, 12, 3),
    "champion": ({"base": "champion"}, 192, 9),
    "advise": ({"base": "champion", "iterations": 20000}, 0, 21),
}
WORKER = """
import json, sys, time, sushisweep
position = json.load(open("docs/examples/position.jsonl"))
sushisweep.match("basic", games=3)
for line in sys.stdin:
    (agent, games), began = json.loads(line), time.perf_counter()
    if games:
        sushisweep.match(agent, against=[agent], games=games, threads=1)
    else:
        sushisweep.advise(agent, position)
    print(time.perf_counter() - began, flush=True)
"""


def worker(checkout: Path) -> subprocess.Popen:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen([sys.executable, "-c", WORKER], cwd=checkout, env=environment, **pipes)


def seconds(side: subprocess.Popen, agent: dict, games: int) -> float:
    print(json.dumps([agent, games]), file=side.stdin, flush=True)
    return float(side.stdout.readline())


def main(checkout: str) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with worker(Path(checkout).resolve()) as theirs, worker(ROOT) as ours:
        print("workload,median,lowest,highest")
        for name, (*job, pairs) in WORKLOADS.items():
            ratios = [seconds(theirs, *job) / seconds(ours, *job) for _ in range(pairs)]
            figures = (f"{figure(ratios):.2f}" for figure in (statistics.median, min, max))
            print(f'"{name}"', *figures, sep=",", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
