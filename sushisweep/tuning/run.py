"""A whole study, from the first trial to the last curve."""

import logging
from pathlib import Path

from optuna.samplers import BaseSampler

from sushisweep.arena.arena import Arena
from sushisweep.arena.checks import note_unused_parts, try_heuristics
from sushisweep.errors import Fault, InputError
from sushisweep.runs.manifest import Manifest
from sushisweep.tuning.fresh import FreshGames
from sushisweep.tuning.mirror import Mirror
from sushisweep.tuning.progress import Progress
from sushisweep.tuning.resuming import start_or_resume
from sushisweep.tuning.sampling import quiet_optuna
from sushisweep.tuning.search import Search, play_experiments, trial_count
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import StudyLedger
from sushisweep.tuning.tuner.generations import Tuner

log = logging.getLogger("sushisweep")


def check_sweep(sweep: Sweep, sampler: object) -> None:
    """Before any game: find the mistakes of its heuristic files, and name what goes unused."""
    if sweep.study.sampler == "own" and not isinstance(sampler, BaseSampler):
        raise InputError("this sweep needs an Optuna sampler; pass one as `sampler`, from Python")
    for note in sweep.inactive_notes():
        log.warning("%s", note)
    note_unused_parts(sweep.agents(), sweep.varied)
    if len(sweep.space) > 2 and not sweep.study.budget and sweep.study.sampler != "grid":
        log.info("With a `budget` in place of `trials`, a study does far better for its games.")
    for trial, agent in enumerate([one.agent for one in sweep.experiments] or [sweep.agent]):
        for table in sweep.lineups_of(trial):
            try_heuristics([agent], table.players, sweep.rules, "k" in sweep.varied)
            try_heuristics(table.opponents, table.players, sweep.rules)


def run_study(
    sweep: Sweep,
    folder: Path,
    stored: Manifest | None,
    arena: Arena,
    progress: bool = False,
    sampler: BaseSampler | None = None,
) -> None:
    """Play whatever a claimed folder lacks of the sweep."""
    sweep, ledger = start_or_resume(folder, sweep, stored)
    with quiet_optuna():
        mirror = Mirror(folder, sweep, ledger)
        try:
            if not ledger.finished:
                _play(sweep, ledger, arena, mirror, progress, sampler)
        except Fault as fault:
            raise Fault(
                f"{fault}\nThe study has stopped; its games are kept in {folder}."
            ) from None
        mirror.catch_up()


def _play(
    sweep: Sweep,
    ledger: StudyLedger,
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
        ledger.store("finished", "", True)
    finally:
        arena.on_games = on_games
        bar.close()
