"""Everything that a run's folder holds, as plain results and tables."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pandas import DataFrame

from sushisweep.agent import Agent
from sushisweep.sweep import Sweep


@dataclass(frozen=True, eq=False)
class RunRecord:
    """A study, finished or not. A table without rows still has its columns.

    *The measures* are the columns games, wins, draws, and win_rate, mean_score, mean_margin and
    mean_rank, each of those four with `_low` and `_high` (95%). Differences are in
    `sweep.study.objective`. A list of preferences appears as one string, joined by "; ".

    `summary` is plain JSON data, with None for what has not been measured yet:
        format_version, name, kind ("space" or "experiments"), finished, seed, rules, objective,
        lineups (names), signature, versions, trials, trials_planned, trials_pruned,
        games (all that are stored), seconds (of thread time), verdict (sentences),
        warnings (sentences), important (parameter names), and
        best: trial, name, changes (from the start agent), confirmed, and the measures
            (None until confirmed; `best` itself is None before the first trial)
        start: the measures, on fresh games
        difference: value, low, high (best less start), and better (true or false)
    """

    folder: Path
    sweep: Sweep
    finished: bool
    best: Agent | None
    """The play-off's winner; before that the leading trial, and None before any trial."""
    start: Agent
    summary: dict[str, Any]
    trials: DataFrame
    """trial, state ("complete" or "pruned"), name (experiments only), a column for each of
    `sweep.varied`, the measures, seconds. These games chose the winner, so they flatter it."""
    playoff: DataFrame
    """trial, winner, the measures."""
    curves: DataFrame
    """parameter, value, the measures. Numbers are in rising order, the best agent's among them."""
    importance: DataFrame
    """parameter, effect (the curve's standard deviation less noise), p_value (Holm's), important.
    The largest effect comes first."""
    heat_map: DataFrame
    """x_parameter, x, y_parameter, y, the measures."""
    ablation: DataFrame
    """parameter, best_value, start_value, gain, gain_low, gain_high (the best agent less the
    same agent with that value set back), and the measures of the latter."""
    points: DataFrame
    """source, best, start: mean points a game in the confirmation."""
    experiments: DataFrame
    """trial, name, lineups, fitted, the measures, seconds, games_per_second (of one thread),
    branching, tree_depth, published_games, published_tier, and published_win_rate and
    published_mean_score with `_low` and `_high`. A published range has only `_low` and `_high`;
    a published win rate with its games has Wilson's interval there."""
    contrasts: DataFrame
    """name, difference, low, high (in win rate), cost_ratio (seconds a game, plus over minus)."""


def read_run(folder: str | PathLike[str]) -> RunRecord:
    """Read a run's folder. It plays no game, and works while the study runs."""
    raise NotImplementedError
