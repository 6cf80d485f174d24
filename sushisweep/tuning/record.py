"""Everything that a run's folder holds, as plain results and tables."""

import textwrap
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pandas import DataFrame

from sushisweep.agents.agent import Agent
from sushisweep.comparing.display import Displayed
from sushisweep.comparing.fitting import curve_table
from sushisweep.comparing.measures import frame, labelled_table
from sushisweep.comparing.pick_style import pick_rates, unfinished_sets
from sushisweep.io.values import finite_or_none, whole_number
from sushisweep.runs.manifest import read_manifest
from sushisweep.tuning import by_condition, interactions, tables
from sushisweep.tuning.ablation import ablation_table
from sushisweep.tuning.curves import Importance, fitted_curves, importance
from sushisweep.tuning.study import Study
from sushisweep.tuning.summary import summary_of
from sushisweep.tuning.sweep import Sweep


@dataclass(frozen=True, eq=False, repr=False)
class RunRecord(Displayed):
    """A study, finished or not. A table without rows still has its columns.

    *The measures* are the columns games, wins, draws, and win_rate, mean_score, mean_margin and
    mean_rank, each of those four with `_low` and `_high` (95%). Differences are in
    `sweep.study.objective`. A list of preferences appears as one string, joined by "; ".

    `summary` is plain JSON data, with None for what has not been measured yet:
        format_version, name, kind ("space" or "experiments"), finished, seed, rules, objective,
        lineups (names), signature, versions, trials, trials_planned, trials_pruned,
        games (in all), search_games, budget, seconds (of thread time),
        verdict and warnings (sentences), important (parameter names), and
        best: trial, name, changes (from the start agent), confirmed, and the measures
            (None until confirmed; `best` itself is None before the first trial)
        start: the measures, on fresh games
        rejected: changes, difference and the measures of a winner that proved worse than the start
        convergence: more_games_help, late_gain, widen (ends by name) and text
        difference: value, low, high (best minus start), and better (true or false)
        worse_conditions: the levels of each in which the search's answer is significantly worse
        specialists: value, low, high (their mean gain over one agent for all, which was tuned
            on the same games), or None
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
    fit's best minus its worst) and span_high (a 95% bound on that). The largest span is first."""
    heat_map: DataFrame
    """x_parameter, x, y_parameter, y, the measures."""
    ablation: DataFrame
    """parameter, best_value, start_value, gain, gain_low, gain_high (the best agent minus the
    same agent with that change taken back), p_value (Holm's), significant, the measures of the
    latter, decided (significant, or surely small), and kind: "value", "function" (of a heuristic
    file) or "stock" (the untuned preset with the same budget)."""
    conditions: DataFrame
    """A column for each key, agent ("start", "best", "specialist", "rejected" for an answer that
    proved worse than the start, or an experiment's name), the measures,
    gain with `_low` and `_high` (best over start, or specialist over best), p_value
    (Holm's) and significant."""
    specialists: dict[str, Agent]
    """By the condition's name, such as "players=2,iterations=50"."""
    curves_by_condition: DataFrame
    """key, level (one of the key's values), and the columns of `curves`."""
    interactions: DataFrame
    """parameter, key, p_value (Holm's) and significant: whether the parameter's best value depends
    on the key. The rest describes the test, if the curves called for one: games, first_level and
    second_level, first_value and second_value (which seemed best at each), and first_gain and
    second_gain with `_low` and `_high` (of each level's own value over the other's)."""
    parameter_interaction: DataFrame
    """The same for the two parameters of the heat map, with one of them as the key."""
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
        filled = [
            name for name, part in vars(self).items() if isinstance(part, DataFrame) and len(part)
        ]
        return (
            f"RunRecord({self.sweep.name!r} in {str(self.folder)!r}, {self.summary['trials']:,} "
            f"trials)\n{textwrap.fill(self.summary['verdict'], 90)}\nTables: {', '.join(filled)}"
        )


def read_run(folder: str | PathLike[str], revision: int | None = None) -> RunRecord:
    """A stored study, by default at its latest revision. This works while the study runs."""
    study = Study.read(read_manifest(Path(folder), "sweep"))
    if revision is not None:
        study = study.at(whole_number(revision, "revision", 1, len(study.revisions)))
    return record_of(study, Path(folder))


def record_of(study: Study, folder: Path) -> RunRecord:
    sweep = study.sweep
    sides = study.sides
    ablation = ablation_table(study)
    gains = {row["parameter"]: (row["gain"], row["p_value"]) for row in ablation.to_dict("records")}
    fitted = fitted_curves(study)
    ranked = importance(fitted, gains)
    curves = curve_table(fitted)
    heat_map = study.finished_table("heat_map")
    styles = {side: (tally.games, tally.style) for side, tally in sides.items() if tally.style}
    best = study.best
    if best is not None:
        best = best.named("best", f"{folder.name}/best").tuned_under(sweep.rules)
    specialists = {
        condition.name: agent.named("specialist").tuned_under(condition.rules)
        for condition, agent in zip(sweep.conditions, study.specialists, strict=False)
    }
    with_conditions = interactions.table_with_conditions(study)
    with_parameter = interactions.table_with_parameter(study)
    findings = by_condition.condition_findings(study, with_conditions)
    findings += by_condition.dependences(with_parameter)
    return RunRecord(
        folder=folder,
        sweep=sweep,
        finished=study.finished,
        best=best,
        centre=study.centre,
        start=sweep.agent,
        summary=finite_or_none(summary_of(study, ranked, curves, findings) | study.revision.stamp),
        trials=tables.trial_table(study),
        playoff=tables.playoff_table(study),
        curves=curves,
        importance=frame([row._asdict() for row in ranked], *Importance._fields),
        heat_map=labelled_table(heat_map, "x_parameter", "x", "y_parameter", "y"),
        ablation=ablation,
        conditions=by_condition.condition_table(study),
        specialists=specialists,
        curves_by_condition=by_condition.curve_table_by_level(study),
        interactions=with_conditions,
        parameter_interaction=with_parameter,
        points=tables.points_table(sides),
        experiments=tables.experiment_table(study),
        contrasts=tables.contrast_table(study),
        picks=pick_rates(styles),
        unfinished=unfinished_sets(styles),
    )
