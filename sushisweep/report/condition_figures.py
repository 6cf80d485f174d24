"""The figures of a study's conditions: its results in each, and its curves at each level."""

import math
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import value_text
from sushisweep.report.curve_figures import draw_fit, set_value_axis
from sushisweep.report.labels import shortened
from sushisweep.report.study_curves import curve_order, is_logarithmic
from sushisweep.report.style import (
    BLUE,
    COLOURS,
    COLUMN,
    GREY,
    MARKERS,
    ORANGE,
    PAGE,
    draw_intervals,
    empty_figure,
    figure_labels,
    intervals_of,
    name_rows,
    new_figure,
    rows_height,
    styled,
)
from sushisweep.tuning.record import RunRecord

_AGENTS = {
    "start": {"label": "starting agent", "color": GREY, "marker": "x"},
    "best": {"label": "best agent", "color": BLUE, "marker": "o"},
    "rejected": {"label": "rejected answer", "color": "black", "marker": "v"},
    "specialist": {"label": "specialist", "color": ORANGE, "marker": "s"},
}
_MOST_PANELS = 9
_PANELS_ACROSS = 3


@styled()
def conditions_figure(record: RunRecord) -> Figure:
    results = record.conditions
    objective = record.sweep.study.objective
    agents = [agent for agent in _AGENTS if agent in set(results["agent"])]
    count = len(results) // len(agents)
    figure, axes = new_figure(0.9 + 1.3 * rows_height(count), PAGE)
    name_rows(axes, [condition.text for condition in record.sweep.conditions[:count]], 44)
    for number, agent in enumerate(agents):
        shift = 0.24 * (number - (len(agents) - 1) / 2)
        own = results[results["agent"] == agent]
        draw_intervals(axes, intervals_of(own, objective), shift, **_AGENTS[agent])
    if objective == "win_rate":
        chances = [1 / each.lineup.players for each in record.sweep.conditions[:count]]
        rows = np.arange(count)
        axes.vlines(chances, rows - 0.45, rows + 0.45, "black", ":", linewidth=0.8, label="chance")
    for row in range(1, count, 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f5f5f5", linewidth=0, zorder=0)
    axes.set_xlabel(f"{MEASURE_NAMES[objective]} (95%)")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


@styled()
def curves_figure(record: RunRecord, key: str) -> Figure:
    """A panel for each parameter, with a curve for each level of the key."""
    curves = record.curves_by_condition[record.curves_by_condition["key"] == key]
    tests = record.interactions[record.interactions["key"] == key]
    dependent = list(tests["parameter"][tests["significant"].astype(bool)])
    drawn = [
        name for name in (*dependent, *curve_order(record)) if name in set(curves["parameter"])
    ]
    parameters = list(dict.fromkeys(drawn))[:_MOST_PANELS]
    levels = list(dict.fromkeys(curves["level"]))
    looks = _looks(len(levels))

    across = min(len(parameters), _PANELS_ACROSS)
    down = math.ceil(len(parameters) / across)
    legend_columns = 2 if across == 1 else 3
    height = 0.3 + 0.16 * math.ceil(len(levels) / legend_columns) + 1.9 * down
    figure = empty_figure(height, COLUMN if across == 1 else PAGE)
    panels = figure.subplots(down, across, sharey=True, squeeze=False)
    for axes, parameter in zip(panels.flat, parameters, strict=False):
        own = curves[curves["parameter"] == parameter]
        for level, look in zip(levels, looks, strict=True):
            _draw_level(axes, record, own[own["level"] == level], look)
        axes.set_xlabel(shortened(parameter, 30), weight="bold", labelpad=1)
        if parameter in dependent:
            axes.set_title(f"best value depends on {shortened(key, 16)}", size=7)
        axes.grid(axis="y")
    for axes in panels.flat[len(parameters) :]:
        axes.remove()
    for axes in panels[:, 0]:
        axes.set_ylabel(MEASURE_NAMES[record.sweep.study.objective])
    labels = figure_labels([f"{key} = {value_text(level)}" for level in levels], 40)
    handles = [Line2D([], [], markersize=4.5, **look) for look in looks]
    figure.legend(handles, labels, loc="outside upper center", ncols=legend_columns)
    return figure


def _draw_level(axes: Axes, record: RunRecord, curve: DataFrame, look: dict[str, Any]) -> None:
    """Its fit, with a marker on the peak."""
    x, is_log = set_value_axis(axes, curve, is_logarithmic(record, curve["parameter"].iloc[0]), 4)
    draw_fit(axes, curve, x, is_log, look["color"])
    fitted = curve["fitted"].to_numpy(float)
    peak = (record.sweep.study.sign * fitted).argmax()
    axes.plot(x[peak], fitted[peak], markersize=4.5, zorder=5, clip_on=False, **look)


def _looks(count: int) -> list[dict[str, Any]]:
    colours = COLOURS if count <= len(COLOURS) else colormaps["viridis"](np.linspace(0, 1, count))
    return [
        {"color": colours[number], "marker": MARKERS[number % len(MARKERS)]}
        for number in range(count)
    ]
