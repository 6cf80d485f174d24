"""A whole study, from the first trial to the last curve."""

import logging
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from optuna.samplers import BaseSampler

from sushisweep.arena.arena import Arena
from sushisweep.study.folder import claimed
from sushisweep.study.fresh import FreshGames
from sushisweep.study.ledger import Ledger
from sushisweep.study.mirror import Mirror
from sushisweep.study.progress import Progress
from sushisweep.study.sampling import quiet_optuna
from sushisweep.study.search import Search, play_experiments, trial_count
from sushisweep.study.tuner.generations import Tuner
from sushisweep.sweep import Sweep

log = logging.getLogger("sushisweep")


def run_study(
    sweep: Sweep,
    folder: str | PathLike[str],
    arena: Arena,
    progress: bool = False,
    after: Callable[[Path], object] | None = None,
    sampler: BaseSampler | None = None,
) -> None:
    """Play whatever the folder lacks of the sweep. `after` runs under the folder's lock."""
    folder = Path(folder)
    with claimed(folder, sweep) as (sweep, ledger):
        with quiet_optuna():
            mirror = Mirror(folder, sweep, ledger)
            if not ledger.finished:
                _play(sweep, ledger, arena, mirror, progress, sampler)
            mirror.catch_up()
        if after is not None:
            after(folder)


def _play(
    sweep: Sweep,
    ledger: Ledger,
    arena: Arena,
    mirror: Mirror,
    progress: bool,
    sampler: BaseSampler | None,
) -> None:
    study = sweep.study
    is_tpe = sweep.space and not study.budget and study.sampler == "tpe"
    if is_tpe and study.parallel >= study.trials > 10:
        log.warning("All trials are in one wave, so TPE cannot learn from any; lower `parallel`.")
    arena.prepare()
    bar = Progress(sweep, ledger, trial_count(sweep), progress)

    def meanwhile() -> None:
        bar.revise()
        mirror.catch_up()

    on_games, arena.on_games = arena.on_games, bar.count
    try:
        if sweep.experiments:
            play_experiments(sweep, ledger, arena, meanwhile)
        else:
            (Tuner if study.budget else Search)(sweep, ledger, arena, meanwhile, sampler).play()
        FreshGames(sweep, ledger, arena, meanwhile).play()
        ledger.finish()
    finally:
        arena.on_games = on_games
        bar.close()
