"""The tables of tournaments, ladders and curves that the terminal shows too."""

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


def ranking_table(frame: DataFrame) -> Table:
    note = (
        "Ratings are Plackett-Luce strengths on the Elo scale, with a mean of 1500. "
        "The win rate is the share of an agent's seats that came first alone."
    )
    return Table("ranking", "Ranking", note, frame, ranking_columns(frame))


def ladder_tables(ladder: Ladder) -> list[Table]:
    rungs, frame, unit = ladder.rungs, ladder.matches, BUDGET_NAMES[ladder.budget]
    budgets, digits = rungs[ladder.budget], 0 if ladder.budget == "iterations" else 2
    columns = {"agent": list(rungs["name"]), unit: numbers(budgets, ",g")}
    note = "Each rung is played on games of its own, against opponents whose budget is fixed."
    tables = [Table("ladder", "Win rate by budget", note, rungs, columns | measure_columns(rungs))]
    ends = {0: f"<={budgets.min():,g}", math.inf: f">{budgets.max():,g}"}

    def cell(*values: float) -> str:
        needs, low, high = (ends.get(value, f"{round(value, digits):,g}") for value in values)
        return needs if low == high else f"{needs} ({low}, {high})"

    columns = {
        "agent": list(frame["name"]),
        f"{unit} needed (95%)": [
            *map(cell, frame["needs"], frame["needs_low"], frame["needs_high"])
        ],
        "to match": list(frame["rival"]),
        f"at its {unit}": numbers(frame[f"rival_{ladder.budget}"], ",g"),
    }
    note = "Read between the rungs. Beyond the lowest or the highest, only <= or > is known."
    title = f"{unit.capitalize()} needed"
    return tables + [Table("matches", title, note, frame, columns)] * (len(frame) > 0)


def sensitivity_table(frame: DataFrame, objective: str = "win_rate") -> Table:
    columns = {"parameter": list(frame["parameter"]), "value": value_texts(frame["value"])}
    note = "Each point is played on fresh games, with the other parameters fixed."
    columns |= measure_columns(frame, objective)
    columns["fitted (95%)"] = intervals(frame, "fitted", objective)
    return Table("curves", "Sensitivity", note, frame, columns)
