"""The share of a study's search during which the cores play games.

Usage: python benchmarks/busy.py
"""

import tempfile
import time
from pathlib import Path

import sushisweep
from sushisweep.arena.arena import Arena, Threads
from sushisweep.formats.sweep_file import load_sweep
from sushisweep.study.run import run_study


def main() -> None:
    space = {name: {"low": 0, "high": 3} for name in ("k", "played_weight", "hand_weight")}
    study = {"trials": 20, "games": 2560, "racing": False, "curve_games": 0}
    study |= {"finalists": 1, "playoff_games": 3, "confirm_games": 3}
    sweep = load_sweep({"agent": {"base": "paper"}, "space": space, "study": study})
    with tempfile.TemporaryDirectory() as folder, Arena(Threads()) as arena:
        arena.prepare()
        began = time.perf_counter()
        run_study(sweep, Path(folder), arena, progress=False)
        seconds = time.perf_counter() - began
        playing = sushisweep.read_run(folder).trials["seconds"].sum()
        busy = playing / seconds / arena.backend.cores
    print(f"{seconds / study['trials']:.2f} s a trial, cores busy with games {busy:.1%}")


if __name__ == "__main__":
    main()
