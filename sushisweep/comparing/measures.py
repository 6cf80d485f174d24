"""Tallies as rows of a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pandas import DataFrame, Series

from sushisweep.arena.tally import Tally

Points = Iterable[tuple[Mapping[str, Any], Tally]]

_ESTIMATED = ("win_rate", "mean_score", "mean_margin", "mean_rank")
_ENDS = ("", "_low", "_high")
MEASURES = ("games", "wins", "draws", *(name + end for name in _ESTIMATED for end in _ENDS))
_MIXED = ("value", "x", "y", "best_value", "start_value")


def measures(tally: Tally) -> dict[str, Any]:
    row: dict[str, Any] = {"games": tally.games, "wins": tally.wins, "draws": tally.draws}
    for name in _ESTIMATED:
        estimate = tally.estimate(name)
        row |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return row


def frame(rows: Sequence[Mapping[str, Any]], *columns: str) -> DataFrame:
    table = DataFrame(list(rows), columns=list(columns))
    for column in _MIXED:
        # Values of several parameters share a column, where 10 must not turn into 10.0.
        if column in columns and len({type(row[column]) for row in rows}) > 1:
            table[column] = Series([row[column] for row in rows], dtype=object)
    return table


def labelled_table(points: Points, *labels: str) -> DataFrame:
    return frame([{**row, **measures(tally)} for row, tally in points], *labels, *MEASURES)
