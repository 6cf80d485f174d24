"""Games whose true win rate is known, for testing studies without the engine."""

import math
import random
from pathlib import Path
from unittest import mock

import numpy as np
import optuna
from scipy.special import ndtr, ndtri

from sushisweep.arena.arena import Arena
from sushisweep.arena.tally import CLOSE, Tally
from sushisweep.runs.folder import claimed
from sushisweep.tuning.record import read_run
from sushisweep.tuning.run import run_study
from sushisweep.tuning.sweep_file import load_sweep

DEVIATION = 10  # of a game's margin, in points


def hill(agent):
    """The mean margin: best at k = 0.1 and hand_weight = 2. Nothing else matters."""
    return 8 - 2 * abs(math.log(max(agent["k"], 1e-3) / 0.1)) - 2 * abs(agent["hand_weight"] - 2)


def flat(agent):
    return 0.5


def true_win_rate(strength, agent):
    return float(ndtr((strength(agent) - 0.5) / DEVIATION))


def _uniform(seed, numbers):
    """SplitMix64, so that a game's noise is the same in whatever batch it is played."""
    bits = np.uint64(seed) + np.array(numbers, np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return ((bits >> np.uint64(12)) + 0.5) / 2**52


class Simulated:
    """A backend that finishes batches in a shuffled order, and can be interrupted."""

    def __init__(self, strength=hill, cores=1, stop_after=math.inf):
        """`strength` gives an agent's mean margin. After `stop_after` batches comes a Ctrl-C."""
        self.strength = strength
        self.cores = cores
        self.stop_after = stop_after
        self.played = []
        self._started = []
        self._rng = random.Random(cores)

    def prepare(self):
        pass

    def close(self):
        pass

    def start(self, batch):
        self._started.append(batch)

    def wait(self):
        if len(self.played) >= self.stop_after:
            raise KeyboardInterrupt
        batch = self._started.pop(self._rng.randrange(len(self._started)))
        self.played.append(batch)
        noise = ndtri(_uniform(batch.seed, batch.numbers))
        margins = np.rint(self.mean_margin(batch) + DEVIATION * noise).astype(int)
        scores = 40 + margins // 2
        half_ranks = 2 + 2 * (margins < 0) + (margins == 0)
        close = margins.clip(-CLOSE, CLOSE)
        return batch, Tally(
            games=len(margins),
            wins=int((margins > 0).sum()),
            draws=int((margins == 0).sum()),
            score=int(scores.sum()),
            score_squares=int(scores @ scores),
            margin=int(margins.sum()),
            margin_squares=int(margins @ margins),
            close_margin=int(close.sum()),
            close_margin_squares=int(close @ close),
            half_ranks=int(half_ranks.sum()),
            half_rank_squares=int(half_ranks @ half_ranks),
            seconds=len(margins) * batch.agent["iterations"] / 1e5,
        )

    def mean_margin(self, batch):
        return self.strength(batch.agent)

    @property
    def games(self):
        return sum(len(batch.numbers) for batch in self.played)


class SimulatedTables(Simulated):
    """Its `strength` takes the agent and the number of players."""

    def mean_margin(self, batch):
        return self.strength(batch.agent, batch.lineup.players)


def tuning(space=None, top=None, **study):
    """A small sweep, as a table. `top` has keys for its top level."""
    space = space or {
        "k": {"low": 0.01, "high": 3, "log": True},
        "hand_weight": {"low": 0, "high": 4},
        "selection": {"choices": ["ucb1", "ucb1_tuned"]},
    }
    study = {"trials": 8, "games": 256, "confirm_games": 1000, "curve_games": 0, **study}
    return {"agent": {"base": "paper"}, "space": space, "study": study, **(top or {})}


def play(table, folder, backend=None, fingerprint="simulated", **options):
    """Run a sweep on simulated games, and read its record."""
    with (
        mock.patch("sushisweep.tuning.revisions.play_fingerprint", lambda *_: fingerprint),
        mock.patch("sushisweep.runs.reuse.play_fingerprint", lambda *_: fingerprint),
        Arena(backend or Simulated()) as arena,
        claimed(Path(folder), "sweep", ["best.toml"]) as stored,
    ):
        run_study(load_sweep(table), Path(folder), stored, arena, **options)
    return read_run(folder)


def results(record):
    """All that must not depend on the machine, or on an interruption."""
    tables = ("trials", "curves", "heat_map", "ablation", "importance", "conditions")
    kept = {name: getattr(record, name).drop(columns="seconds", errors="ignore") for name in tables}
    kept["interactions"] = record.interactions
    texts = {name: table.to_csv() for name, table in kept.items()}
    return texts | {key: record.summary[key] for key in ("best", "start", "verdict", "finished")}


def journal(folder):
    """study.log, as Optuna itself reads it."""
    path = str(Path(folder, "study.log"))
    # Optuna's default lock is a symbolic link, which few users of Windows may make.
    lock = optuna.storages.journal.JournalFileOpenLock(path)
    backend = optuna.storages.journal.JournalFileBackend(path, lock)
    return optuna.load_study(
        study_name="sushisweep", storage=optuna.storages.JournalStorage(backend)
    )
