"""Everything that a run's folder holds, as plain results and tables."""

import textwrap
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pandas import DataFrame

from sushisweep.agents.agent import Agent
from sushisweep.arena.tally import Tally
from sushisweep.comparing.fitting import curve_table
from sushisweep.comparing.measures import MEASURES, frame, labelled_table, measures
from sushisweep.comparing.pick_style import pick_rates, unfinished_sets
from sushisweep.io.values import finite_or_none
from sushisweep.runs.ledger import damaged
from sushisweep.runs.manifest import read_manifest
from sushisweep.tuning import tables, verdict
from sushisweep.tuning.inference import Importance, importance
from sushisweep.tuning.standings import leaders
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.sweep_file import load_sweep
from sushisweep.tuning.trials import MODEL, StudyLedger, Trial
from sushisweep.tuning.tuner.convergence import convergence
from sushisweep.tuning.tuner.generations import planned_trials


@dataclass(frozen=True, eq=False, repr=False)
class RunRecord:
    """A study, finished or not. A table without rows still has its columns.

    *The measures* are the columns games, wins, draws, and win_rate, mean_score, mean_margin and
    mean_rank, each of those four with `_low` and `_high` (95%). Differences are in
    `sweep.study.objective`. A list of preferences appears as one string, joined by "; ".

    `summary` is plain JSON data, with None for what has not been measured yet:
        format_version, name, kind ("space" or "experiments"), finished, seed, rules, objective,
        lineups (names), signature, versions, trials, trials_planned, trials_pruned,
        games (all that are stored), search_games, budget, seconds (of thread time),
        verdict and warnings (sentences), important (parameter names), and
        best: trial, name, changes (from the start agent), confirmed, and the measures
            (None until confirmed; `best` itself is None before the first trial)
        start: the measures, on fresh games
        rejected: changes, difference and the measures of a winner that proved worse than the start
        convergence: with a budget, more_games_help, late_gain, widen (ends by name) and text
        difference: value, low, high (best less start), and better (true or false)
    """

    folder: Path
    sweep: Sweep
    finished: bool
    best: Agent | None
    """The play-off's winner; before that the leading trial, and None before any trial.
    It is the start agent if the confirmation found the winner significantly worse."""
    centre: Agent | None
    """The agent that the curves vary: `best`, unless an earlier release rejected its answer."""
    start: Agent
    summary: dict[str, Any]
    trials: DataFrame
    """trial, state ("complete" or "pruned"), name (experiments only), a column for each of
    `sweep.varied`, the measures, seconds. These games chose the winner, so they overestimate it."""
    playoff: DataFrame
    """trial, winner, the measures."""
    curves: DataFrame
    """parameter, value, the measures; fitted with `_low` and `_high` (a smooth fit of the
    objective), near_best (the value cannot be told from the fit's peak) and p_best. Numbers are
    in rising order, the best agent's among them."""
    importance: DataFrame
    """parameter, effect (the curve's standard deviation less noise), p_value (Holm's), important.
    The largest effect comes first."""
    heat_map: DataFrame
    """x_parameter, x, y_parameter, y, the measures."""
    ablation: DataFrame
    """parameter, best_value, start_value, gain, gain_low, gain_high (the best agent less the
    same agent with that value set back), p_value (Holm's), significant, and the measures of the
    latter."""
    points: DataFrame
    """source, best, start: mean points a game in the confirmation."""
    experiments: DataFrame
    """trial, name, lineups, fitted, the measures, seconds, games_per_second (of one thread),
    branching, tree_depth, published_games, published_tier, and published_win_rate and
    published_mean_score with `_low` and `_high`. A published range has only `_low` and `_high`;
    a published win rate with its games has Wilson's interval there."""
    contrasts: DataFrame
    """name, difference, low, high (in win rate), cost_ratio (seconds a game, plus over minus)."""
    picks: DataFrame
    """name ("best" or "start"), round, card, offered, taken, rate: turns in the confirmation."""
    unfinished: DataFrame
    """name, set, begun and unfinished (both a game), share."""

    def __repr__(self) -> str:
        tables = [
            name for name, part in vars(self).items() if isinstance(part, DataFrame) and len(part)
        ]
        return (
            f"RunRecord({self.sweep.name!r} in {str(self.folder)!r}, {self.summary['trials']:,} "
            f"trials)\n{textwrap.fill(self.summary['verdict'], 90)}\nTables: {', '.join(tables)}"
        )


def read_run(folder: str | PathLike[str]) -> RunRecord:
    """Read a run's folder. It plays no game, and works while the study runs."""
    folder = Path(folder)
    manifest = read_manifest(folder, "sweep")
    sweep, ledger = manifest.parsed(load_sweep), StudyLedger(folder)
    if not _belong_together(sweep, ledger):
        raise damaged(manifest.path, "it does not describe the trials beside it")
    winner = _winner(sweep, ledger)
    answer = sweep.agent_of(winner.index, winner.values) if winner else None
    sides = {row["side"]: tally for row, tally in ledger.whole("confirmation")}
    ablation = tables.ablation_table(sweep, ledger, answer, sides.get("best"))
    best, rejected = answer, None
    if answer and sides and verdict.is_worse(sweep, answer, sides):
        gap = verdict.compared(sweep, answer, sides)
        rejected = {"changes": sweep.changes(answer), "difference": gap}
        rejected |= measures(sides["best"])
        kept = [tally for _, tally in ledger.measured("kept")] or [sides["start"]]
        best, sides = sweep.agent, dict.fromkeys(sides, kept[0])
    gains = {row["parameter"]: (row["gain"], row["p_value"]) for row in ablation.to_dict("records")}
    ranked = importance(ledger.whole("curves"), sweep.study.objective, gains)
    places = {dimension.name: dimension.places for dimension in sweep.space}
    curves = curve_table(ledger.whole("curves"), sweep.study.objective, places)
    decided = winner.index if winner and "confirmation" in ledger.plans else None
    playoff = [
        (row | {"winner": row["trial"] == decided}, tally)
        for row, tally in ledger.measured("playoff")
    ]
    styles = {side: (tally.games, tally.style) for side, tally in sides.items() if tally.style}
    return RunRecord(
        folder=folder,
        sweep=sweep,
        finished=ledger.finished,
        best=best and best.named("best", f"{folder.name}/best").tuned_under(sweep.rules),
        centre=best if "kept" in ledger.plans else answer,
        start=sweep.agent,
        summary=finite_or_none(
            _summary(sweep, ledger, winner, sides, rejected, ranked, curves) | manifest.stamp
        ),
        trials=tables.trial_table(sweep, ledger),
        playoff=labelled_table(playoff, "trial", "winner"),
        curves=curves,
        importance=frame([entry._asdict() for entry in ranked], *Importance._fields),
        heat_map=labelled_table(ledger.whole("heat_map"), "x_parameter", "x", "y_parameter", "y"),
        ablation=ablation,
        points=tables.points_table(sides),
        experiments=tables.experiment_table(sweep, ledger),
        contrasts=tables.contrast_table(sweep, ledger),
        picks=pick_rates(styles),
        unfinished=unfinished_sets(styles),
    )


def _belong_together(sweep: Sweep, ledger: StudyLedger) -> bool:
    if sweep.experiments:
        return all(index < len(sweep.experiments) for index in ledger.trials)
    tuned = set(sweep.varied)
    return all(trial.values.keys() == tuned for trial in ledger.trials.values())


def _after_the_choice(ledger: StudyLedger) -> int:
    return sum(t.games for key, t in ledger.tallies.items() if not key.startswith('["playoff"'))


def _winner(sweep: Sweep, ledger: StudyLedger) -> Trial | None:
    if sweep.study.budget:
        return ledger.answer
    if "confirmation" in ledger.plans:
        return ledger.trials[ledger.plans["confirmation"][0].labels["trial"]]
    return next(iter(leaders(sweep, ledger.trials)), None)


def _beaten(curves: DataFrame, best: Agent | None) -> list[str]:
    """The parameters whose curves are better somewhere else, beyond the luck of so many points."""
    return [
        row["parameter"]
        for row in curves.to_dict("records")
        if best and row["value"] == best[row["parameter"]] and row["p_best"] < 0.025 / len(curves)
    ]


def _summary(
    sweep: Sweep,
    ledger: StudyLedger,
    winner: Trial | None,
    sides: dict[str, Tally],
    rejected: dict[str, Any] | None,
    ranked: list[Importance],
    curves: DataFrame,
) -> dict[str, Any]:
    total = ledger.total
    best = sweep.agent_of(winner.index, winner.values) if winner else None
    best = sweep.agent if rejected else best
    summary = {
        "name": sweep.name,
        "kind": "space" if sweep.space else "experiments",
        "finished": ledger.finished,
        "verdict": verdict.verdict(sweep, best, sides, ledger.finished, rejected),
        "warnings": verdict.warnings(sweep, ledger, best),
        "convergence": convergence(sweep, ledger, _beaten(curves, best)),
        "budget": sweep.study.budget,
        "best": None,
        "rejected": rejected,
        "start": measures(sides["start"]) if sides else None,
        "difference": verdict.compared(sweep, best, sides) if best and sides else None,
        "important": [entry.parameter for entry in ranked if entry.important],
        "seed": sweep.seed,
        "rules": sweep.rules,
        "objective": sweep.study.objective,
        "lineups": [lineup.name for lineup in sweep.lineups],
        "trials": len(ledger.trials),
        "trials_planned": len(ledger.trials) if ledger.plans else planned_trials(sweep.study),
        "trials_pruned": sum(trial.pruned for trial in ledger.trials.values()),
        "games": total.games,
        "search_games": total.games - _after_the_choice(ledger),
        "seconds": total.seconds,
    }
    if winner and best:
        index = winner.index
        name = "the model's answer" if index == MODEL else f"trial {index}"
        name = sweep.experiments[index].name if sweep.experiments else name
        summary["best"] = {
            "trial": None if index == MODEL or rejected else index,
            "name": "the starting agent" if rejected else name,
            "changes": sweep.changes(best),
            "confirmed": bool(sides),
            **(measures(sides["best"]) if sides else dict.fromkeys(MEASURES)),
        }
    return summary
