"""A whole study, from the first trial to the last curve."""

import logging
from collections.abc import Callable
from pathlib import Path

from optuna.samplers import BaseSampler

from sushisweep.agents.allowance import check_budget
from sushisweep.agents.parameters import plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.checks import check_at_table, note_unused_parts
from sushisweep.errors import Fault, InputError
from sushisweep.runs.manifest import Manifest, package_versions, read_manifest
from sushisweep.tuning import interactions
from sushisweep.tuning.candidates import quiet_optuna
from sushisweep.tuning.fresh import FreshGames
from sushisweep.tuning.journal import Journal
from sushisweep.tuning.progress import Progress
from sushisweep.tuning.revisions import revise, start_study
from sushisweep.tuning.search import Search, uses_our_sampler
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.workload import SEARCH, games_left

log = logging.getLogger("sushisweep")


def check_sweep(sweep: Sweep, sampler: object) -> None:
    """Before any game: check its budgets and heuristic files, and name unused settings."""
    if sweep.study.sampler == "own" and not isinstance(sampler, BaseSampler):
        raise InputError("this sweep needs an Optuna sampler; pass one as `sampler`, from Python")
    for note in sweep.inactive_notes():
        log.warning("%s", note)
    note_unused_parts(sweep.agents(), sweep.options)
    if sweep.experiments and "confirm_games" in sweep.study.model_fields_set:
        log.warning("confirm_games is not used: experiments play `games` each, and no more.")
    for agent, players in sweep.seated():
        check_budget(agent.description, players)
    agents = [experiment.agent for experiment in sweep.experiments] or [sweep.agent]
    for trial, agent in enumerate(agents):
        for condition in sweep.conditions_of(trial):
            seats, rules = condition.lineup, condition.rules
            measured = condition.applied_to(agent)
            check_at_table([measured], seats.players, rules, "k" in sweep.varied)
            check_at_table(seats.opponents, seats.players, rules)


def run_study(
    sweep: Sweep,
    folder: Path,
    stored: Manifest | None,
    arena: Arena,
    progress: bool = False,
    sampler: BaseSampler | None = None,
    keep_earlier: Callable[[Manifest], None] = lambda manifest: None,
) -> None:
    """Play whatever games of the sweep a claimed folder lacks.

    `keep_earlier` is called before the first game, to save the reports of earlier revisions.
    """
    study = _open_study(folder, sweep, stored, sampler)
    keep_earlier(read_manifest(folder))
    with quiet_optuna():
        journal = Journal(folder, study)
        if study.finished:
            return
        arena.prepare()
        bar = Progress(
            study,
            games_left(study, uses_our_sampler(sweep, sampler)),
            progress,
            arena.backend.cores,
        )
        on_games = arena.on_games
        arena.on_games = bar.count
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


def _open_study(
    folder: Path, sweep: Sweep, stored: Manifest | None, sampler: BaseSampler | None
) -> Study:
    """Begin the study, resume it, or add a revision to it, and say which."""
    sampler_class = type(sampler).__name__ if sampler else ""
    if stored is None:
        start_study(folder, sweep, sampler_class)
        return Study.read(read_manifest(folder), sweep)
    before = Study.read(stored)
    sweep = sweep.in_order_of(before.sweep)
    is_revised = revise(stored, before.revision, before.finished, sweep, sampler_class)
    study = Study.read(read_manifest(folder), sweep)
    if is_revised:
        reuse = _what_is_reused(study, uses_our_sampler(sweep, sampler))
        log.info("Revision %d: %s. %s", study.revision.number, study.revision.change, reuse)
    elif study.finished:
        log.info("The study in %s is already finished.", folder)
    else:
        log.info("Resuming %s, which has %d trials.", folder, len(study.trials))
        _warn_of_other_versions(stored)
    return study


def _warn_of_other_versions(stored: Manifest) -> None:
    for package in ("optuna", "numpy"):
        then = stored.stamp["versions"].get(package)
        now = package_versions()[package]
        if then != now:
            message = "The study began with %s %s. With %s, its next trials may differ."
            log.warning(message, package, then, now)


def _what_is_reused(study: Study, is_our_sampler: bool) -> str:
    """Some sentences on a new revision."""
    revision = study.revision
    if revision.since.results < revision.number:
        if study.finished:
            return "It keeps all results, and plays no new games."
        return "It keeps all results."
    left = games_left(study, is_our_sampler)
    if study.sweep.experiments:
        new = left["experiments"]
        kept = len(study.sweep.experiments) * study.sweep.study.games - new
        return f"It keeps {kept:,} games, and plays {new:,}."

    kept = sum(trial.tally.games for trial in study.trials)
    earlier = study.earlier_search if revision.since.search == revision.number else None
    keeps = f"It keeps {kept:,} games of the search" if kept else "It reuses no earlier game"
    if not left[SEARCH]:
        text = f"{keeps}, and the search needs no more."
    elif earlier:
        text = f"{keeps}, and plays {left[SEARCH]:,} more, starting from the last answer."
    else:
        text = f"{keeps}, and plays {left[SEARCH]:,} more."
    text += f" With the confirmation and curves, it will play about {sum(left.values()):,} in all"
    if (tests := interactions.most_games(study.sweep)) and left["curves"]:
        text += f", and up to {tests:,} to test interactions"
    text += "."
    if earlier and (lost := _values_no_longer_tuned(earlier, study.sweep)):
        text += (
            " Parameters that are no longer in [space] return to their values in [agent]."
            f" The last search had found {', '.join(lost)}."
        )
    return text


def _values_no_longer_tuned(earlier: Study, sweep: Sweep) -> list[str]:
    best = earlier.best
    if best is None:
        return []
    return [
        f"{name} = {plain(best[name])}"
        for name in earlier.sweep.varied
        if name not in sweep.varied and name in sweep.agent and sweep.agent[name] != best[name]
    ]
