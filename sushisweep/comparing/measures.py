"""Tallies as rows of a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pandas import DataFrame, Series

from sushisweep.arena.tally import Estimate, Tally

Points = Iterable[tuple[Mapping[str, Any], Tally]]  # each tally with the labels of its row

_ESTIMATED = ("win_rate", "mean_score", "mean_margin", "mean_rank")
_SUFFIXES = ("", "_low", "_high")
MEASURES = ("games", "wins", "draws", *(name + end for name in _ESTIMATED for end in _SUFFIXES))
# Columns that may hold the values of several parameters, and so several types.
_MIXED_COLUMNS = (
    *("value", "x", "y", "level", "best_value", "start_value"),
    *("first_level", "first_value", "second_level", "second_value"),
)


def interval_columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def measures(tally: Tally) -> dict[str, Any]:
    """The columns in MEASURES."""
    row: dict[str, Any] = {"games": tally.games, "wins": tally.wins, "draws": tally.draws}
    for name in _ESTIMATED:
        row |= interval_columns(name, tally.estimate(name))
    return row


def frame(rows: Sequence[Mapping[str, Any]], *columns: str) -> DataFrame:
    """A table in which a parameter's value keeps its type, so that 10 does not become 10.0."""
    table = DataFrame(list(rows), columns=list(columns))
    for column in _MIXED_COLUMNS:
        if column in columns and len({type(row[column]) for row in rows}) > 1:
            table[column] = Series([row[column] for row in rows], dtype=object)
    return table


def labelled_table(points: Points, *labels: str) -> DataFrame:
    """A row for each point, with these of its labels and its measures."""
    return frame([{**row, **measures(tally)} for row, tally in points], *labels, *MEASURES)
