"""The search's overhead beside its games. Run it on an idle Linux machine with two cores."""

import logging
import random
import resource
import tempfile
import time
import tomllib
from pathlib import Path

from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.tally import Tally
from sushisweep.runs.manifest import read_manifest
from sushisweep.tuning.candidates import quiet_optuna
from sushisweep.tuning.journal import Journal
from sushisweep.tuning.revisions import start_study
from sushisweep.tuning.search import Search
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep_file import load_sweep

SWEEPS = Path(__file__).parents[1] / "sweeps"
CASES = (  # the last gives the speed of games for the estimate of cores
    ("small/held-out/paper", 200, 10_000),
    ("full", 200, 30_000),
    ("wide", 25, 100_000),
    ("wide", 200, 30_000),
)


class Instant:
    """A hundred cores that answer at once, with noise."""

    cores = 100

    def __init__(self) -> None:
        self.started = []
        self.rng = random.Random(1)

    def start(self, batch) -> None:
        self.started.append(batch)

    def prepare(self) -> None:
        pass

    def close(self) -> None:
        pass

    def wait(self):
        batch = self.started.pop(0)
        games = len(batch.numbers)
        margin = round(self.rng.gauss(0, 7 * games**0.5))
        return batch, Tally(games, games // 2 + margin // 20, close_margin=margin)


def timed_search(
    backend, budget: int, iterations: int = 200, space: str = "wide"
) -> tuple[float, list[Tally]]:
    """The search's wall time, with its ledger and study.log written, and its trials."""
    table = tomllib.loads((SWEEPS / f"{space}.toml").read_text())
    agent = table["agent"] | {"iterations": iterations}
    opponents = [{"iterations": iterations}]
    sweep = load_sweep(
        table | {"agent": agent, "opponents": opponents, "study": {"budget": budget}}
    )
    with tempfile.TemporaryDirectory() as name, Arena(backend) as arena, quiet_optuna():
        folder = Path(name)
        start_study(folder, sweep)
        study = Study.read(read_manifest(folder))
        arena.prepare()
        began = time.perf_counter()
        Search(study, arena, Journal(folder, study)).play()
        return time.perf_counter() - began, [trial.tally for trial in study.trials]


def main() -> None:
    logging.disable(logging.WARNING)
    for space, iterations, budget in CASES:
        seconds, trials = timed_search(Threads(2), budget, iterations, space)
        total = sum(trials, Tally())
        print(f"{space}, {iterations} iterations: games take {total.seconds / seconds / 2:.1%}")
    for budget in (100_000, 1_000_000):
        seconds, trials = timed_search(Instant(), budget)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"budget {budget:,}: {seconds:.1f} s, {1000 * seconds / len(trials):.1f} ms a trial, "
            f"{megabytes:.0f} MB; feeds {budget * total.seconds / total.games / seconds:,.0f} "
            "cores at 200 iterations"
        )


if __name__ == "__main__":
    main()
