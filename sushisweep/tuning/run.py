"""A whole study, from the first trial to the last curve."""

import logging
from collections.abc import Callable
from pathlib import Path

from optuna.samplers import BaseSampler

from sushisweep.agents.parameters import plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.checks import note_unused_parts, try_heuristics
from sushisweep.errors import Fault, InputError
from sushisweep.runs.manifest import Manifest, package_versions, read_manifest
from sushisweep.tuning.candidates import quiet_optuna
from sushisweep.tuning.fresh import FreshGames, experiment_rows
from sushisweep.tuning.journal import Journal
from sushisweep.tuning.progress import Progress
from sushisweep.tuning.revisions import revise, start_study
from sushisweep.tuning.search import Search, is_ours
from sushisweep.tuning.spending import games_to_come
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep

log = logging.getLogger("sushisweep")


def check_sweep(sweep: Sweep, sampler: object) -> None:
    """Before any game: find the mistakes of its heuristic files, and name what goes unused."""
    if sweep.study.sampler == "own" and not isinstance(sampler, BaseSampler):
        raise InputError("this sweep needs an Optuna sampler; pass one as `sampler`, from Python")
    for note in sweep.inactive_notes():
        log.warning("%s", note)
    note_unused_parts(sweep.agents(), sweep.options)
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
    keep_earlier: Callable[[Manifest], None] = lambda _: None,
) -> None:
    """Play whatever a claimed folder lacks of the sweep. `keep_earlier` comes before any game."""
    study = _opened(folder, sweep, stored, sampler)
    keep_earlier(read_manifest(folder))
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


def _opened(
    folder: Path, sweep: Sweep, stored: Manifest | None, sampler: BaseSampler | None
) -> Study:
    """New, resumed, or at a new revision."""
    own = type(sampler).__name__ if sampler else ""
    if stored is None:
        start_study(folder, sweep, own)
        return Study.read(read_manifest(folder), sweep)
    study = Study.read(stored)
    is_revised = revise(stored, study.revision, study.finished, sweep, own)
    study = Study.read(read_manifest(folder), sweep)
    if is_revised:
        log.info(
            "Revision %d: %s. %s",
            study.revision.number,
            study.revision.change,
            _keeps(study, is_ours(sweep, sampler)),
        )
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


def _keeps(study: Study, is_our_sampler: bool) -> str:
    since, number, sweep = study.revision.since, study.revision.number, study.sweep
    if since.results < number:
        return "It keeps everything" + (", and plays nothing." if study.finished else ".")
    if sweep.experiments:
        stored = (study.ledger.tallies.get(key) for _, key, _ in experiment_rows(study))
        kept = sum(one.games for one in stored if one and one.games <= sweep.study.games)
        new = sweep.study.games * len(sweep.experiments) - kept
        return f"It keeps {kept:,} games, and plays {new:,}."
    kept, more = (
        sum(one.tally.games for one in study.trials),
        sum(games_to_come(study, is_our_sampler)),
    )
    keeps = f"keeps {kept:,} games of the search" if kept else "counts no old game"
    earlier = study.earlier_search if since.search == number else None
    said = (
        f"It {keeps}, and searches on {'from the last answer ' * bool(earlier)}with {more:,} more."
    )
    if not more:
        said = f"It {keeps}, which needs no more."
    if earlier and (best := earlier.best):
        dropped = {*earlier.sweep.varied} - {*sweep.varied}
        lost = [
            n
            for n in earlier.sweep.varied
            if n in dropped and sweep.agent.get(n, best[n]) != best[n]
        ]
        tuned = ", ".join(f"{name} = {plain(best[name])}" for name in lost)
        said += f" What left [space] is back at [agent]'s value; it was tuned to {tuned}." * bool(
            lost
        )
    return said
