"""Speed as a multiple of another checkout's, by the CPU time of short runs in turn on one core.

Both sides stay loaded, so that a machine whose speed drifts treats each pair alike.
Usage, on Linux: python benchmarks/paired.py CHECKOUT [PART OF A WORKLOAD'S NAME...]
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "data" / "cases"
EVERYTHING = {"selection": "ucb1_tuned", "rave_k": 100, "bias_weight": 1}
GREEDY = {"k": 1.414, "rollout_policy": "heuristic", "own_randomness": 0, "opponent_randomness": 0}
THREAT, PAPER_FILE = ({"heuristic": str(CASES / name)} for name in ("threat.py", "short-paper.py"))
# These are timed beside our own `basic`, since the release lacks their functions.
BESIDE_BASIC = ("pruning.py", "early-stop.py", "beta-thompson.py", "node-rave.py")


def search_file(name: str, **changes: object) -> dict:
    return {"heuristic": str(CASES / "search" / name), **changes}


# The agent in every seat, the games (0 asks for advice), and the pairs of runs.
WORKLOADS = {
    "threat.toml": (THREAT | GREEDY, 64, 7),
    "the paper's file, greedy rollouts": (PAPER_FILE | GREEDY, 64, 7),
    "threat.py+tuned+rave+bias": (THREAT | EVERYTHING, 192, 7),
    "threat.py, plain": (THREAT, 384, 7),
    "the paper's file, plain": (PAPER_FILE, 384, 7),
    "paper, preset": ({"base": "paper"}, 384, 7),
    "paper+tuned+rave+bias": ({"base": "paper"} | EVERYTHING, 192, 7),
    "champion": ({"base": "champion"}, 192, 7),
    "grandmaster": ({"base": "grandmaster"}, 128, 7),
    "basic": ({}, 384, 7),
    "tag_mcts": ({"base": "tag_mcts"}, 192, 7),
    "ucb1.py": ({"heuristic": str(ROOT / "docs" / "examples" / "search" / "ucb1.py")}, 384, 7),
    "amaf.py": (search_file("amaf.py"), 128, 7),
    "weighted.py": (search_file("weighted.py", rollout_until="round"), 64, 7),
    "thompson.py": (search_file("thompson.py", voters=8), 192, 7),
    "widening.py": (search_file("widening.py", expansion="best_first"), 192, 7),
    "softmax-puct.py": (search_file("softmax-puct.py"), 64, 7),
    "polynomial-bonus.py": (search_file("polynomial-bonus.py"), 128, 7),
    **{name: (search_file(name), 128, 7) for name in BESIDE_BASIC},
    "2,000 iterations": ({"iterations": 2000}, 64, 3),
    "advise": ({"base": "champion", "iterations": 20000}, 0, 11),
}
WORKER = """
import json, sys, time, sushisweep
position = json.load(open("docs/examples/position.jsonl"))
sushisweep.match("basic", games=3)
for line in sys.stdin:
    (agent, games), began = json.loads(line), time.process_time()
    if games:
        sushisweep.match(agent, against=[agent], games=games, threads=1)
    else:
        sushisweep.advise(agent, position)
    print(time.process_time() - began, flush=True)
"""


def worker(checkout: Path) -> subprocess.Popen:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    own = checkout / ".venv" / "bin" / "python"
    return subprocess.Popen(
        [own if own.exists() else sys.executable, "-c", WORKER],
        cwd=checkout,
        env=environment,
        **pipes,
    )


def seconds(side: subprocess.Popen, agent: dict, games: int) -> float:
    print(json.dumps([agent, games]), file=side.stdin, flush=True)
    return float(side.stdout.readline())


def main(checkout: str, *chosen: str) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with worker(Path(checkout).resolve()) as theirs, worker(ROOT) as ours:
        print("workload,median,lowest,highest,per_second")
        for name, (*job, pairs) in WORKLOADS.items():
            if chosen and not any(part in name for part in chosen):
                continue
            sides = [(theirs, *job), (ours, *job)]
            sides[0] = (ours, {}, job[1]) if name in BESIDE_BASIC else sides[0]
            for side, agent, _ in sides:  # which compiles its heuristic
                seconds(side, agent, 1)
            times = [[seconds(*side) for side in sides] for _ in range(pairs)]
            ratios = [old / new for old, new in times]
            best = min(new for _, new in times)
            figures = (f"{figure(ratios):.2f}" for figure in (statistics.median, min, max))
            print(f'"{name}"', *figures, f"{max(job[1], 1) / best:.0f}", sep=",", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
