"""A whole study, from the first trial to the last curve."""

import logging
from pathlib import Path

from optuna.samplers import BaseSampler

from sushisweep.arena.arena import Arena
from sushisweep.arena.checks import note_unused_parts, try_heuristics
from sushisweep.errors import Fault, InputError
from sushisweep.runs.manifest import Manifest, package_versions, read_manifest
from sushisweep.tuning.candidates import quiet_optuna
from sushisweep.tuning.fresh import FreshGames
from sushisweep.tuning.journal import Journal
from sushisweep.tuning.progress import Progress
from sushisweep.tuning.revisions import revise, start_study
from sushisweep.tuning.search import Search
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep

log = logging.getLogger("sushisweep")


def check_sweep(sweep: Sweep, sampler: object) -> None:
    """Before any game: find the mistakes of its heuristic files, and name what goes unused."""
    if sweep.study.sampler == "own" and not isinstance(sampler, BaseSampler):
        raise InputError("this sweep needs an Optuna sampler; pass one as `sampler`, from Python")
    for note in sweep.inactive_notes():
        log.warning("%s", note)
    note_unused_parts(sweep.agents(), sweep.varied)
    if sweep.experiments and "confirm_games" in sweep.study.model_fields_set:
        log.warning("confirm_games is not used: experiments play `games` each, and no more.")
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
    study = _opened(folder, sweep, stored)
    with quiet_optuna():
        journal = Journal(folder, study)
        if study.finished:
            return
        arena.prepare()
        bar = Progress(study, progress)
        on_games, arena.on_games = arena.on_games, bar.count
        try:
            fresh = FreshGames(study, arena, bar.begin)
            if sweep.experiments:
                fresh.play_experiments()
                journal.catch_up()
            else:
                Search(study, arena, journal, sampler).play()
                fresh.confirm_and_explain()
            study.ledger.store("finished", study.revision.table(""), True)
        except Fault as fault:
            raise Fault(
                f"{fault}\nThe study has stopped; its games are kept in {folder}."
            ) from None
        finally:
            arena.on_games = on_games
            bar.close()


def _opened(folder: Path, sweep: Sweep, stored: Manifest | None) -> Study:
    """New, resumed, or at a new revision."""
    if stored is None:
        start_study(folder, sweep)
        return Study.read(read_manifest(folder))
    study = Study.read(stored)
    if revise(stored, study.revision, study.finished, sweep):
        study = Study.read(read_manifest(folder))
        log.info("Revision %d: %s. %s", study.revision.number, study.revision.change, _keeps(study))
    elif study.finished:
        log.info("The study in %s is already finished.", folder)
    else:
        log.info("Resuming %s, which has %d trials.", folder, len(study.trials))
        for name in ("optuna", "numpy"):
            then, now = stored.stamp["versions"].get(name), package_versions()[name]
            if then != now:
                log.warning(
                    "The study began with %s %s. With %s, its next trials may differ.",
                    *(name, then, now),
                )
    return study


def _keeps(study: Study) -> str:
    since, number, settings = study.revision.since, study.revision.number, study.sweep.study
    if since.results < number:
        return "It keeps everything" + (", and plays nothing." if study.finished else ".")
    if study.sweep.experiments:
        return "It keeps the games of every experiment that is unchanged."
    kept = sum(trial.tally.games for trial in study.trials)
    if since.search < number:
        more = max(0, settings.search_games - kept + sum(one.tally.games for one in study.kept))
        return f"It keeps all {kept:,} games of the search, and adds up to {more:,}."
    goes = "goes on from the last answer" if study.earlier_search else "starts anew"
    keeps = f"keeps {kept:,} games that still apply" if kept else "counts no old game"
    return f"It {keeps}, and {goes} with {settings.search_games:,} new ones."
