"""The tables of tournaments, ladders and curves that both the terminal and the files show."""

import math

from pandas import DataFrame

from sushisweep.comparing.ladder import Ladder
from sushisweep.report.cells import BUDGET_NAMES, intervals, measure_columns, numbers, value_texts
from sushisweep.report.markup import Table


def ranking_columns(frame: DataFrame) -> dict[str, list[str]]:
    return {
        "agent": list(frame["name"]),
        "games": numbers(frame["games"]),
        "rating (95%)": intervals(frame, "rating"),
        "win rate (95%)": intervals(frame, "win_rate"),
        "mean score (95%)": intervals(frame, "mean_score"),
    }


def ranking_table(agents: DataFrame) -> Table:
    columns = {"rank": numbers(range(1, len(agents) + 1))} | ranking_columns(agents)
    note = (
        "Ratings are Plackett-Luce strengths on the Elo scale, with a mean of 1500. "
        "The win rate is the share of an agent's seats that took first place alone."
    )
    return Table("ranking", "Ranking", note, agents, columns)


def ladder_tables(ladder: Ladder) -> list[Table]:
    """A ladder of one agent has nobody to match, and so only one table."""
    if ladder.matches.empty:
        return [_rungs_table(ladder)]
    return [_rungs_table(ladder), _matches_table(ladder)]


def _rungs_table(ladder: Ladder) -> Table:
    rungs = ladder.rungs
    columns = {
        "agent": list(rungs["name"]),
        BUDGET_NAMES[ladder.budget]: numbers(rungs[ladder.budget], ",g"),
        **measure_columns(rungs),
    }
    note = "Each budget is measured on its own games. The opponents' budget is fixed."
    return Table("ladder", "Win rate by budget", note, rungs, columns)


def _matches_table(ladder: Ladder) -> Table:
    matches = ladder.matches
    unit = BUDGET_NAMES[ladder.budget]
    budgets = ladder.rungs[ladder.budget]
    decimals = 0 if ladder.budget == "iterations" else 2

    def budget_text(budget: float) -> str:
        if budget == 0:
            return f"<={budgets.min():,g}"
        if budget == math.inf:
            return f">{budgets.max():,g}"
        return f"{round(budget, decimals):,g}"

    needed = []
    for row in matches[["needs", "needs_low", "needs_high"]].itertuples(index=False):
        needs, low, high = map(budget_text, row)
        needed.append(needs if low == high else f"{needs} ({low}, {high})")
    columns = {
        "agent": list(matches["name"]),
        f"{unit} needed (95%)": needed,
        "to match": list(matches["rival"]),
        f"at its {unit}": numbers(matches[f"rival_{ladder.budget}"], ",g"),
    }
    note = (
        "The budget at which an agent first wins as often as another, interpolated between the "
        "measured budgets. Outside their range only a bound is known."
    )
    return Table("matches", f"{unit.capitalize()} needed", note, matches, columns)


def sensitivity_table(frame: DataFrame, objective: str = "win_rate") -> Table:
    columns = {
        "parameter": list(frame["parameter"]),
        "value": value_texts(frame["value"]),
        **measure_columns(frame, objective),
        "fitted (95%)": intervals(frame, "fitted", objective),
    }
    note = "Each value is measured on fresh games, with the other parameters fixed."
    return Table("curves", "Sensitivity", note, frame, columns)
