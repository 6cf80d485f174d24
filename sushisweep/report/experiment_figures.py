"""The figures of a list of named experiments."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame

from sushisweep.report.style import (
    BLUE,
    ORANGE,
    PAGE,
    draw_rows,
    name_rows,
    new_figure,
    spans,
    styled,
)
from sushisweep.tuning.record import RunRecord

_LONGEST_NAME = 48
_RANGE_STYLE: dict[str, Any] = {"color": "#eeb388", "linewidth": 3.5, "solid_capstyle": "butt"}


@styled()
def experiments_figure(record: RunRecord) -> Figure:
    """Our win rates and scores, each beside the published one if there is any."""
    frame = record.experiments
    figure, rates = _rows_figure(len(frame))
    grid = figure.add_gridspec(1, 2, width_ratios=(3, 2))
    rates.set_subplotspec(grid[0])
    scores = figure.add_subplot(grid[1])
    marks = [" *" if fitted else "" for fitted in frame["fitted"]]
    name_rows(rates, map(str.__add__, frame["name"], marks), _LONGEST_NAME)
    tiers = frame["published_tier"].astype(object).fillna("").map(str)
    name_rows(scores, tiers, 14)
    scores.tick_params(axis="y", length=0, labelleft=False, labelright=True)
    if any(tiers):
        scores.yaxis.set_label_position("right")
        scores.set_ylabel("published tier")
    rates.set_xlabel("win rate (95%)")
    scores.set_xlabel("mean score (95%)")
    drawn = _draw_measure(rates, frame, "win_rate") | _draw_measure(scores, frame, "mean_score")
    keys = {
        "ours": Line2D([], [], color=BLUE, marker="o"),
        "published": Line2D([], [], color=ORANGE, marker="s", markerfacecolor="white"),
        "published as a range": Line2D([], [], **_RANGE_STYLE),
        "* fitted, not predicted": Line2D([], [], linestyle="none"),
    }
    labels = [key for key in keys if key in drawn or (key.startswith("*") and any(marks))]
    if len(labels) > 1:
        figure.legend([keys[key] for key in labels], labels, loc="outside lower center", ncols=4)
    return figure


def _draw_measure(axes: Axes, frame: DataFrame, measure: str) -> set[str]:
    """Returns the legend's entries that it used."""
    value, low, high = spans(frame, f"published_{measure}")
    is_range = np.isnan(value) & ~np.isnan(low)
    used = {"published": ~np.isnan(value), "published as a range": is_range}
    drawn = {"ours", *(label for label, rows in used.items() if rows.any())}
    shift = 0.17 if len(drawn) > 1 else 0
    for row in range(1, len(frame), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f5f5f5", linewidth=0, zorder=0)
    draw_rows(axes, spans(frame, measure), -shift)
    points = [value, np.where(is_range, np.nan, low), high]
    draw_rows(axes, points, shift, color=ORANGE, marker="s", markerfacecolor="white")
    for row in np.flatnonzero(is_range).tolist():
        axes.plot([low[row], high[row]], [row + shift] * 2, **_RANGE_STYLE)
    return drawn


@styled()
def contrasts_figure(record: RunRecord) -> Figure:
    figure, axes = _rows_figure(len(record.contrasts))
    name_rows(axes, record.contrasts["name"], 70)
    axes.axvline(0, color="black", linewidth=0.6)
    draw_rows(axes, spans(record.contrasts, "difference", "low", "high"))
    axes.set_xlabel("difference in win rate (95%)")
    return figure


def _rows_figure(rows: int) -> tuple[Figure, Axes]:
    return new_figure(0.9 + min(0.2 * rows, max(8, 0.11 * rows)), PAGE)
