"""The figures of a tuning study, apart from its curves."""

import math
import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import value_texts
from sushisweep.report.study_tables import ablation_by_gain, ablation_names
from sushisweep.report.style import (
    BLUE,
    GREY,
    ORANGE,
    Intervals,
    draw_intervals,
    figure_labels,
    intervals_of,
    name_rows,
    new_figure,
    styled,
)
from sushisweep.tuning.record import RunRecord

_AGENT_NAMES = {"start": "starting agent", "best": "best agent"}
_SIGNIFICANT: dict[str, Any] = {"label": "significant"}
_NOT_SIGNIFICANT: dict[str, Any] = {"label": "not significant", "color": GREY, "mfc": "white"}
_MEANS_DRAWN = 40  # at most, along the trials


@styled()
def progress_figure(record: RunRecord) -> Figure:
    objective = record.sweep.study.objective
    figure, axes = new_figure(2.6)
    _draw_trials(axes, record.trials, objective, len(record.sweep.conditions))
    for agent, colour, line_style in (("best", ORANGE, "-"), ("start", "black", "--")):
        result = record.summary.get(agent) or {}
        if result.get(objective) is not None:
            label = f"{_AGENT_NAMES[agent]}, on fresh games"
            axes.axhline(result[objective], color=colour, ls=line_style, lw=0.8, label=label)
        low, high = result.get(f"{objective}_low"), result.get(f"{objective}_high")
        if low is not None and high is not None:
            axes.axhspan(low, high, color=colour, alpha=0.12, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="games played", ylabel=MEASURE_NAMES[objective])
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _draw_trials(axes: Axes, trials: DataFrame, objective: str, conditions: int) -> None:
    points = DataFrame({"games": trials["games"].cumsum(), "result": trials[objective]})
    axes.plot(
        points["games"],
        points["result"],
        "o",
        label="trials",
        color=GREY,
        markersize=1 if len(points) > 100 else 2.5,
        alpha=0.5,
        rasterized=True,
    )
    # Trials take the conditions in turn, so each mean has as many of each.
    group_size = conditions * max(
        math.ceil(4 / conditions), len(points) // _MEANS_DRAWN // conditions
    )
    whole_groups = points.head(max(len(points) - len(points) % conditions, 1))
    means = whole_groups.groupby(np.arange(len(whole_groups)) // group_size).mean()
    axes.plot(means["games"], means["result"], color=BLUE, label="local mean")


@styled()
def heat_map_figure(record: RunRecord) -> Figure:
    cells, study = record.heat_map, record.sweep.study
    columns, column_of_cell = _heat_map_axis(record, "x")
    rows, row_of_cell = _heat_map_axis(record, "y")
    value, low, high = intervals_of(cells, study.objective)
    grid = np.full((len(rows), len(columns)), np.nan)
    grid[row_of_cell, column_of_cell] = value

    # The colours span at least two intervals, so that noise does not look like an effect.
    widest_interval = float(np.nan_to_num((high - low).max()))
    middle = (value.max() + value.min()) / 2
    half_range = max(np.ptp(value) / 2, widest_interval, 1e-9)
    figure, axes = new_figure(2.7)
    mesh = axes.pcolormesh(
        grid,
        cmap="viridis" if study.sign > 0 else "viridis_r",
        vmin=middle - half_range,
        vmax=middle + half_range,
    )
    if len(columns) <= 7 and len(rows) <= 12:
        for row, column, result in zip(row_of_cell, column_of_cell, value, strict=True):
            ink = "black" if study.sign * (result - middle) > 0 else "white"
            text = f"{result:.1f}" if result >= 10 else f"{result:.2f}"
            axes.text(column + 0.5, row + 0.5, text, color=ink, size=6.5, ha="center", va="center")

    is_crowded = len(columns) * max(map(len, columns)) > 32
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    axes.set_xticks(np.arange(len(columns)) + 0.5, figure_labels(columns, 16), **slant)
    axes.set_yticks(np.arange(len(rows)) + 0.5, figure_labels(rows, 16))
    axes.set(xlabel=cells["x_parameter"].iloc[0], ylabel=cells["y_parameter"].iloc[0])
    label = MEASURE_NAMES[study.objective]
    if widest_interval:
        label += f" (95%: \N{PLUS-MINUS SIGN}{widest_interval / 2:.2g})"
    figure.colorbar(mesh, label=label)
    return figure


def _heat_map_axis(record: RunRecord, axis: str) -> tuple[list[str], list[int]]:
    """The values along "x" or "y", and each cell's place among them."""
    cell_values = value_texts(record.heat_map[axis])
    values = list(dict.fromkeys(cell_values))
    if record.start.parameter(record.heat_map[f"{axis}_parameter"].iloc[0]).is_number:
        values.sort(key=float)
    return _rounded(values), [values.index(value) for value in cell_values]


def _rounded(values: list[str]) -> list[str]:
    """To two digits, where they are real numbers and stay apart."""
    short = [
        f"{float(value):.2g}" if re.fullmatch(r"-?\d\d?\.\d+", value) else value for value in values
    ]
    return short if len(set(short)) == len(values) else values


@styled()
def ablation_figure(record: RunRecord) -> Figure:
    ablation = ablation_by_gain(record)
    figure, axes = new_figure(1 + 0.18 * len(ablation))
    name_rows(axes, ablation_names(ablation))
    axes.axvline(0, color="black", linewidth=0.6)
    value, low, high = intervals_of(ablation, "gain")
    is_significant = ablation["significant"].to_numpy(bool)
    for is_drawn, look in ((is_significant, _SIGNIFICANT), (~is_significant, _NOT_SIGNIFICANT)):
        if is_drawn.any():
            own = Intervals(*(np.where(is_drawn, part, np.nan) for part in (value, low, high)))
            draw_intervals(axes, own, **look)
    figure.legend(loc="outside upper right", ncols=2)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_xlabel(f"gain in {MEASURE_NAMES[record.sweep.study.objective]} (95%)")
    return figure


@styled()
def points_figure(record: RunRecord) -> Figure:
    points = record.points
    figure, axes = new_figure()
    name_rows(axes, points["source"])
    rows = np.arange(len(points))
    for agent, colour, shift in (("start", "#bdbdbd", -0.2), ("best", BLUE, 0.2)):
        means = points[agent].astype(float)
        axes.barh(rows + shift, means, 0.38, color=colour, label=_AGENT_NAMES[agent])
    axes.axvline(0, color="black", linewidth=0.6)
    axes.grid(axis="x")
    axes.set_xlabel("mean points per game")
    figure.legend(loc="outside upper right", ncols=2)
    return figure
