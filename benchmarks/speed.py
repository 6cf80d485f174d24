"""Each agent's speed and memory, beside an estimate of TAG's speed.

Run it on an idle Linux machine: python benchmarks/speed.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "data" / "cases"
ROUNDS = 3
EVERYTHING = "--set selection=ucb1_tuned --set rave_k=100 --set bias_weight=1"
PAPER_FILE = f"--set k=0.7 --set heuristic={CASES / 'short-paper.py'}"
# The agent has every seat.
WORKLOADS = {
    "basic": ("basic", 2304),
    "basic, 64 games": ("basic", 64),
    "paper+tuned+rave+bias": (f"paper {EVERYTHING}", 768),
    "2,000 iterations": ("basic --set iterations=2000", 192),
    "20,000 iterations": ("basic --set iterations=20000", 22),
    "champion": ("champion", 384),
    "grandmaster": ("grandmaster", 384),
    "tag_mcts": ("tag_mcts", 768),
    "rhea": ("rhea", 384),
    "paper": ("paper", 1152),
    "paper.py": (f"basic {PAPER_FILE}", 1152),
    **{
        name: (f"basic --set heuristic={CASES / 'search' / name}", 384)
        for name in ("pruning.py", "early-stop.py", "beta-thompson.py", "node-rave.py")
    },
}
ADVISE = """
import json, sys, time, sushisweep
position = json.load(open("docs/examples/position.jsonl"))
agent = sushisweep.load_agent("champion", {"iterations": 20000} | json.loads(sys.argv[1]))
sushisweep.advise(agent, position)
began = time.perf_counter()
for seed in range(100):  # with few, one garbage collection would decide the figure
    sushisweep.advise(agent, position, seed=seed)
print(100 / (time.perf_counter() - began))
"""
ENVIRONMENT = """
import sys, time, numpy, sushisweep
env = sushisweep.make_env(4096, sys.argv[1], threads=1)
env.reset(seed=0)
games, began = int(sys.argv[2]), time.perf_counter()
for step in range(27 * games):  # any card will do, and choosing it is not timed
    env.step(numpy.full(4096, step * 7 % (9 - step % 9)))
print(4096 * 27 * games / (time.perf_counter() - began))
"""
TOURNAMENT = """
import time, sushisweep
agents = [{"k": 0.8 + place / 20} for place in range(8)]
sushisweep.tournament(agents[:2], games=1)
began = time.perf_counter()
games = sushisweep.tournament(agents, games=2000, threads=1).summary["games"]
print(games / (time.perf_counter() - began))
"""


def python(*words: object, **environment: str) -> dict[str, float]:
    """What it prints, with its whole wall time and its peak memory."""
    began = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *map(str, words)],
        cwd=ROOT,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    printed = json.loads(child.stdout.read())
    usage = os.wait4(child.pid, 0)[2]
    spent = {"wall": time.perf_counter() - began, "megabytes": usage.ru_maxrss / 1000}
    if isinstance(printed, dict):
        return printed | spent | {"rate": printed["games"] / printed["seconds"]}
    return spent | {"rate": printed}


def match(agent: str, games: int, threads: int = 1, **options) -> dict[str, float]:
    """The agent against two of itself."""
    with tempfile.TemporaryDirectory() as folder:
        file, (base, *changes) = Path(folder, "agent.json"), agent.replace("--set", "").split()
        file.write_text(json.dumps({"base": base} | dict(change.split("=") for change in changes)))
        words = "match", file, "--against", file, "--games", games, "--threads", threads, "--json"
        return python("-m", "sushisweep", *words, **options)


def one_round():
    """Each workload's name, and its run."""
    yield "TAG, estimated", python("benchmarks/tag_baseline.py")
    for name, workload in WORKLOADS.items():
        yield name, match(*workload)
    yield "basic, two threads", match("basic", 4608, 2)
    yield "tournament of eight", python("-c", TOURNAMENT)
    for against, games in (("random", 20), ("basic", 1)):
        yield f"environment against {against}, picks", python("-c", ENVIRONMENT, against, games)
    words = ["match", "random", "--games", "4096", "--threads", "1", "--json"]
    yield (
        "random against basic, picks",
        (run := python("-m", "sushisweep", *words)) | {"rate": 27 * run["rate"]},
    )
    for name, changes in (("advise", {}), ("advise, 64 voters", {"voters": 64})):
        yield name, python("-c", ADVISE, json.dumps(changes))


def main() -> None:
    runs: dict[str, list] = {}
    for _ in range(ROUNDS):
        for name, run in one_round():
            runs.setdefault(name, []).append(run)
    print("workload,per_second,megabytes")
    for name, own in runs.items():  # a shared machine only ever slows a run down
        best = (f"{max(run[key] for run in own):.2f}" for key in ("rate", "megabytes"))
        print(f'"{name}"', *best, sep=",")
    with tempfile.TemporaryDirectory() as cache:
        for start in ("first run", "later run"):
            wall = match("basic", 64, 2, SUSHISWEEP_CACHE=cache)["wall"]
            print(f"match --games 64, {start}: {wall:.2f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
