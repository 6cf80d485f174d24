"""Speed as a multiple of TAG's, and how it scales. Run it on an idle Linux machine.

Usage: python benchmarks/speed.py [--million]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi2,+fma"}
GENERIC = {"NUMBA_CPU_NAME": "generic"}
EVERYTHING = "--set selection=ucb1_tuned --set rave_k=100 --set bias_weight=1"
WORKLOADS = {
    "basic": ("basic --threads 1 --games 4608", {}),
    "basic, two threads": ("basic --threads 2 --games 9216", {}),
    "basic, AVX2 only": ("basic --threads 1 --games 3072", AVX2),
    "basic, generic": ("basic --threads 1 --games 1536", GENERIC),
    "paper+tuned+rave+bias": (f"paper {EVERYTHING} --threads 1 --games 1536", {}),
    "champion": ("champion --threads 1 --games 1536", {}),
}


def match(arguments: str, environment: dict[str, str] | None = None) -> dict[str, float]:
    """The command's own report, with its whole wall time and peak memory."""
    command = [sys.executable, "-m", "sushisweep", "match", *arguments.split(), "--json"]
    began = time.perf_counter()
    child = subprocess.Popen(
        command,
        env=os.environ | (environment or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    result = json.loads(child.stdout.read())
    usage = os.wait4(child.pid, 0)[2]
    return result | {"wall": time.perf_counter() - began, "megabytes": usage.ru_maxrss / 1000}


def against_tag() -> None:
    reference = [sys.executable, Path(__file__).with_name("tag_baseline.py")]
    speeds: dict[str, list[float]] = {name: [] for name in ("TAG", *WORKLOADS)}
    for _ in range(ROUNDS):
        for place, (name, workload) in enumerate(WORKLOADS.items()):
            if place % 2 == 0:  # the reference is the noisiest, so it gets the most runs
                speeds["TAG"].append(float(subprocess.check_output(reference)))
            result = match(*workload)
            speeds[name].append(result["games"] / result["seconds"])
    tag = statistics.median(speeds["TAG"])
    for name, runs in speeds.items():
        median, spread = statistics.median(runs), f"{min(runs):.2f} to {max(runs):.2f}"
        print(f"{name:<24}{median:9.2f} games/s {median / tag:6.0f} x TAG  ({spread})")
    pairs = zip(speeds["basic"], speeds["basic, two threads"], strict=True)
    print(f"two threads over one: {statistics.median(two / one for one, two in pairs):.2f}")


def scaling() -> None:
    with tempfile.TemporaryDirectory() as cache:
        for start in ("first run", "cached"):
            wall = match("basic --games 64", {"SUSHISWEEP_CACHE": cache})["wall"]
            print(f"match basic --games 64, {start}: {wall:.2f} s in all")
    runs = [
        "basic --games 3000",
        "basic --games 30000",
        "basic --against random --games 1536",
        "basic --against random --games 1536 --set iterations=2000",
        "basic --against random --games 24 --players 2 --threads 1 --set iterations=100000",
        *(f"basic --games 3072 --players {players}" for players in (2, 4, 5)),
    ]
    if "--million" in sys.argv:
        runs.append("basic --against random --games 1000000 --set iterations=20")
    for arguments in runs:
        result = match(arguments)
        rate = result["iterations"] / result["seconds"] / 1e6
        print(
            f"{result['seconds']:7.2f} s {result['megabytes']:5.0f} MB "
            f"{rate:5.1f}M iterations/s  {arguments}"
        )


if __name__ == "__main__":
    against_tag()
    scaling()
