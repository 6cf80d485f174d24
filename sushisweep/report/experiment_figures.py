"""The figures of a list of named experiments."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame

from sushisweep.report.published import marked_names
from sushisweep.report.style import (
    BLUE,
    ORANGE,
    PAGE,
    Intervals,
    draw_intervals,
    empty_figure,
    intervals_of,
    name_rows,
    new_figure,
    rows_height,
    styled,
)
from sushisweep.tuning.record import RunRecord

# By their entries in the legend.
_MEASURED = "measured here"
_PUBLISHED = "published"
_RANGE = "published as a range"
_FITTED = "* fitted to the published result"
_STYLES: dict[str, dict[str, Any]] = {
    _MEASURED: {"color": BLUE, "marker": "o"},
    _PUBLISHED: {"color": ORANGE, "marker": "s", "markerfacecolor": "white"},
    _RANGE: {"color": "#eeb388", "linewidth": 3.5, "solid_capstyle": "butt"},
    _FITTED: {"linestyle": "none"},
}


@styled()
def experiments_figure(record: RunRecord) -> Figure:
    """Each experiment's win rate and mean score, beside the published ones if there are any."""
    experiments = record.experiments
    figure = empty_figure(0.9 + rows_height(len(experiments)), PAGE)
    rates, scores = figure.subplots(1, 2, width_ratios=(3, 2))
    name_rows(rates, marked_names(experiments), 48)
    tiers = experiments["published_tier"].astype(object).fillna("").map(str)
    name_rows(scores, tiers, 14)
    scores.tick_params(axis="y", length=0, labelleft=False, labelright=True)
    if any(tiers):
        scores.yaxis.set_label_position("right")
        scores.set_ylabel("published tier")
    rates.set_xlabel("win rate (95%)")
    scores.set_xlabel("mean score (95%)")

    drawn = _draw_measure(rates, experiments, "win_rate")
    drawn |= _draw_measure(scores, experiments, "mean_score")
    if experiments["fitted"].any():
        drawn.add(_FITTED)
    if len(drawn) > 1:
        labels = [label for label in _STYLES if label in drawn]
        handles = [Line2D([], [], **_STYLES[label]) for label in labels]
        figure.legend(handles, labels, loc="outside lower center", ncols=4)
    return figure


def _draw_measure(axes: Axes, experiments: DataFrame, measure: str) -> set[str]:
    """Returns the legend's entries that it used."""
    value, low, high = intervals_of(experiments, f"published_{measure}")
    is_range = np.isnan(value) & ~np.isnan(low)
    drawn = {_MEASURED}
    if not np.isnan(value).all():
        drawn.add(_PUBLISHED)
    if is_range.any():
        drawn.add(_RANGE)
    shift = 0.17 if len(drawn) > 1 else 0
    for row in range(1, len(experiments), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f5f5f5", linewidth=0, zorder=0)
    draw_intervals(axes, intervals_of(experiments, measure), -shift)
    without_ranges = Intervals(value, np.where(is_range, np.nan, low), high)
    draw_intervals(axes, without_ranges, shift, **_STYLES[_PUBLISHED])
    for row in np.flatnonzero(is_range).tolist():
        axes.plot([low[row], high[row]], [row + shift, row + shift], **_STYLES[_RANGE])
    return drawn


@styled()
def contrasts_figure(record: RunRecord) -> Figure:
    contrasts = record.contrasts
    figure, axes = new_figure(0.9 + rows_height(len(contrasts)), PAGE)
    name_rows(axes, contrasts["name"], 70)
    axes.axvline(0, color="black", linewidth=0.6)
    columns = contrasts[["difference", "low", "high"]].to_numpy(float, na_value=np.nan).T
    draw_intervals(axes, Intervals(*columns))
    axes.set_xlabel("difference in win rate (95%)")
    return figure
