"""Everything that a run's folder holds, as plain results and tables."""

import textwrap
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pandas import DataFrame

from sushisweep.agents.agent import Agent
from sushisweep.arena.tally import Tally
from sushisweep.comparing.display import Displayed
from sushisweep.comparing.fitting import curve_table
from sushisweep.comparing.measures import MEASURES, frame, labelled_table, measures
from sushisweep.comparing.pick_style import pick_rates, unfinished_sets
from sushisweep.io.values import finite_or_none, whole_number
from sushisweep.runs.manifest import read_manifest
from sushisweep.tuning import tables, verdict
from sushisweep.tuning.convergence import convergence
from sushisweep.tuning.curves import ROUNDS, Importance, fitted_curves, importance
from sushisweep.tuning.spending import games_to_come
from sushisweep.tuning.study import MODEL, Study
from sushisweep.tuning.sweep import OURS, Sweep


@dataclass(frozen=True, eq=False, repr=False)
class RunRecord(Displayed):
    """A study, finished or not. A table without rows still has its columns.

    *The measures* are the columns games, wins, draws, and win_rate, mean_score, mean_margin and
    mean_rank, each of those four with `_low` and `_high` (95%). Differences are in
    `sweep.study.objective`. A list of preferences appears as one string, joined by "; ".

    `summary` is plain JSON data, with None for what has not been measured yet:
        format_version, name, kind ("space" or "experiments"), finished, seed, rules, objective,
        lineups (names), signature, versions, trials, trials_planned, trials_pruned,
        games (all that it rests on), search_games, budget, seconds (of thread time),
        verdict and warnings (sentences), important (parameter names), and
        best: trial, name, changes (from the start agent), confirmed, and the measures
            (None until confirmed; `best` itself is None before the first trial)
        start: the measures, on fresh games
        rejected: changes, difference and the measures of a winner that proved worse than the start
        convergence: more_games_help, late_gain, widen (ends by name) and text
        difference: value, low, high (best less start), and better (true or false)
        revisions: for each version of the sweep, oldest first: revision, change (in words),
            search_games (new ones), reused_games, win_rate with `_low` and `_high`, against, rules,
            comparable (with the last), and gain with `_low` and `_high` (over the one before)
    """

    folder: Path
    sweep: Sweep
    finished: bool
    best: Agent | None
    """Our sampler's answer, or else the leading trial or experiment; None before any trial.
    It is the start agent if the confirmation found the winner significantly worse."""
    centre: Agent | None
    """The agent that the curves vary: `best`, unless an earlier release rejected its answer."""
    start: Agent
    summary: dict[str, Any]
    trials: DataFrame
    """trial, state, name (experiments only), a column for each of `sweep.varied`, the measures,
    seconds, generation, from_revision. These games chose the winner, so they overestimate it."""
    playoff: DataFrame
    """trial, winner, the measures. Only the folders of earlier releases have a play-off."""
    curves: DataFrame
    """parameter, value, the measures; fitted with `_low` and `_high` (a smooth fit of the
    objective), near_best (no other value is significantly better) and p_best. Numbers are
    in rising order, the best agent's among them."""
    importance: DataFrame
    """parameter, effect (the fit's standard deviation), p_value (Holm's), important, span (the
    fit's best less its worst) and span_high (a 95% bound on that). The largest span comes first."""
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


def read_run(folder: str | PathLike[str], revision: int | None = None) -> RunRecord:
    """By default its latest revision. It plays no game, and works while the study runs."""
    study = Study.read(read_manifest(Path(folder), "sweep"))
    if revision is not None:
        study = study.at(whole_number(revision, "revision", 1, len(study.revisions)))
    return record_of(study, Path(folder))


def record_of(study: Study, folder: Path) -> RunRecord:
    sweep, sides, best = study.sweep, study.sides, study.best
    ablation, fitted = tables.ablation_table(study), fitted_curves(study)
    gains = {row["parameter"]: (row["gain"], row["p_value"]) for row in ablation.to_dict("records")}
    ranked, curves = importance(fitted, gains), curve_table(fitted)
    decided = winner.index if (winner := study.winner) and study.has("confirmation") else None
    playoff = [
        (row | {"winner": row["trial"] == decided}, t) for row, t in study.measured("playoff")
    ]
    styles = {side: (tally.games, tally.style) for side, tally in sides.items() if tally.style}
    return RunRecord(
        folder=folder,
        sweep=sweep,
        finished=study.finished,
        best=best and best.named("best", f"{folder.name}/best").tuned_under(sweep.rules),
        centre=study.centre,
        start=sweep.agent,
        summary=finite_or_none(_summary(study, ranked, curves) | study.revision.stamp),
        trials=tables.trial_table(study),
        playoff=labelled_table(playoff, "trial", "winner"),
        curves=curves,
        importance=frame([entry._asdict() for entry in ranked], *Importance._fields),
        heat_map=labelled_table(study.whole("heat_map"), "x_parameter", "x", "y_parameter", "y"),
        ablation=ablation,
        points=tables.points_table(sides),
        experiments=tables.experiment_table(study),
        contrasts=tables.contrast_table(study),
        picks=pick_rates(styles),
        unfinished=unfinished_sets(styles),
    )


def _beaten(curves: DataFrame, best: Agent | None) -> list[str]:
    """The parameters whose curves are better somewhere else, beyond the luck of so many points."""
    return [
        row["parameter"]
        for row in curves.to_dict("records")
        if best and row["value"] == best[row["parameter"]] and row["p_best"] < 0.025 / len(curves)
    ]


def _fresh_games(study: Study, *names: str) -> Tally:
    plans = (study.ledger.plans.get(study.revision.table(name), ()) for name in names)
    return sum(
        {row.key: study.ledger.tally_of(row) for rows in plans for row in rows}.values(), Tally()
    )


def _summary(study: Study, ranked: list[Importance], curves: DataFrame) -> dict[str, Any]:
    sweep, best, sides, trials, rejected = study.sweep, study.best, study.sides, study.trials, None
    if study.is_rejected and (answer := study.answer):
        gap = verdict.compared(sweep, answer, study.confirmation)
        rejected = {"changes": sweep.changes(answer), "difference": gap}
        rejected |= measures(study.confirmation["best"])
    searched = sum((trial.tally for trial in trials), _fresh_games(study, "playoff"))
    total = searched + _fresh_games(study, "confirmation", "kept", *ROUNDS, "ablation", "heat_map")
    winner, settings = study.winner, sweep.study
    name = f"trial {winner.index}" if winner and winner.index != MODEL else "the model's answer"
    if winner and sweep.experiments:
        name = sweep.experiments[winner.index].name
    planned = len(sweep.experiments) or len(trials) + len(
        games_to_come(study, settings.sampler == OURS)
    )
    summary = {
        "name": sweep.name,
        "kind": "space" if sweep.space else "experiments",
        "finished": study.finished,
        "verdict": verdict.verdict(sweep, best, sides, study.finished, rejected, name),
        "warnings": verdict.warnings(sweep),
        "convergence": convergence(study, _beaten(curves, best)),
        "budget": settings.search_games if sweep.space else None,
        "best": None,
        "rejected": rejected,
        "start": measures(sides["start"]) if sides else None,
        "difference": verdict.compared(sweep, best, sides) if best and sides else None,
        "important": [entry.parameter for entry in ranked if entry.important],
        "seed": sweep.seed,
        "rules": sweep.rules,
        "objective": settings.objective,
        "lineups": [lineup.name for lineup in sweep.lineups],
        "trials": len(trials),
        "trials_planned": len(trials) if study.has("confirmation") else planned,
        "trials_pruned": sum(trial.state == "pruned" for trial in trials),
        "games": total.games,
        "search_games": searched.games,
        "seconds": total.seconds,
        "revisions": tables.revision_rows(study),
    }
    if winner and best:
        summary["best"] = {
            "trial": None if winner.index == MODEL or rejected else winner.index,
            "name": "the starting agent" if rejected else name,
            "changes": sweep.changes(best),
            "confirmed": bool(sides),
            **(measures(sides["best"]) if sides else dict.fromkeys(MEASURES)),
        }
    return summary
