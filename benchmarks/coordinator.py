"""What the tuner costs beside its games. Run it on an idle Linux machine with two cores."""

import logging
import random
import resource
import tempfile
import time
import tomllib
from pathlib import Path

from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.tally import Tally
from sushisweep.runs.ledger import Ledger
from sushisweep.tuning.mirror import Mirror
from sushisweep.tuning.sampling import quiet_optuna
from sushisweep.tuning.sweep_file import load_sweep
from sushisweep.tuning.tuner.generations import Tuner, generation_size

WIDE = tomllib.loads((Path(__file__).parents[1] / "sweeps" / "wide.toml").read_text())


class Instant:
    """A hundred cores that answer at once, with noise."""

    cores = 100

    def __init__(self) -> None:
        self.started, self.dice = [], random.Random(1)
        self.start = self.started.append

    def prepare(self) -> None:
        pass

    close = prepare

    def wait(self):
        batch = self.started.pop(0)
        games = len(batch.numbers)
        margin = round(self.dice.gauss(0, 7 * games**0.5))
        return batch, Tally(games, games // 2, close_margin=margin, close_margin_squares=50 * games)


def searched(backend, budget: int, iterations: int = 200):
    """The search's wall time, with its ledger and Optuna's copy written, and its results."""
    agent = WIDE["agent"] | {"iterations": iterations}
    opponents = [{"iterations": iterations}]
    sweep = load_sweep(WIDE | {"agent": agent, "opponents": opponents, "study": {"budget": budget}})
    with tempfile.TemporaryDirectory() as folder, Arena(backend) as arena, quiet_optuna():
        Ledger.create(Path(folder))
        ledger = Ledger(Path(folder))
        mirror = Mirror(Path(folder), sweep, ledger)
        arena.prepare()
        began = time.perf_counter()
        Tuner(sweep, ledger, arena, mirror.catch_up).play()
        return time.perf_counter() - began, ledger, sweep


def main() -> None:
    logging.disable(logging.WARNING)
    for iterations, budget in ((25, 100_000), (200, 30_000)):
        seconds, ledger, _ = searched(Threads(2), budget, iterations)
        game = ledger.total.seconds / ledger.total.games
        print(f"{iterations} iterations: games take {ledger.total.seconds / seconds / 2:.0%}")
    for budget in (100_000, 1_000_000, 10_000_000):
        seconds, ledger, sweep = searched(Instant(), budget)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"budget {budget:,}: {seconds:.1f} s, {1000 * seconds / len(ledger.trials):.1f} ms a "
            f"candidate, {2 * generation_size(sweep.study)} in flight, {megabytes:.0f} MB; "
            f"feeds {budget * game / seconds:,.0f} cores at 200 iterations"
        )


if __name__ == "__main__":
    main()
