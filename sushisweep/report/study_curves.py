"""A study's sensitivity curves: each in a figure of its own, and all in one overview."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import sweep_caption
from sushisweep.report.curve_figures import (
    MARK_STYLES,
    STARTING_AGENT,
    STARTING_VALUE,
    TUNED_VALUE,
    add_legend,
    curve_caption,
    curve_figure,
    draw_curve,
)
from sushisweep.report.labels import shortened
from sushisweep.report.style import BLUE, GREY, PAGE, empty_figure, intervals_of, name_rows, styled
from sushisweep.tuning.record import RunRecord

_MOST_PANELS = 9
_PANELS_ACROSS = 3
_AGENTS = ("start", "best")


def curve_order(record: RunRecord) -> list[str]:
    """The parameters that have a curve, with the largest effect first."""
    return list(dict.fromkeys([*record.importance["parameter"], *record.curves["parameter"]]))


def curve_of(record: RunRecord, parameter: str) -> DataFrame:
    return record.curves[record.curves["parameter"] == parameter]


@styled()
def sensitivity_figure(record: RunRecord, parameter: str) -> Figure:
    """All of a study's curves share one scale, so that a flat one looks flat."""
    figure = curve_figure(
        curve_of(record, parameter),
        record.sweep.study.objective,
        tuned=record.centre[parameter] if record.centre else None,
        log=is_logarithmic(record, parameter),
    )
    figure.axes[0].set(ylim=_y_limits(record, record.curves))
    return figure


def sensitivity_caption(record: RunRecord, parameter: str) -> str:
    return curve_caption(curve_of(record, parameter), _setting(record))


@styled()
def overview_figure(record: RunRecord) -> Figure:
    """A panel for each parameter with a significant effect, and a bar for each of the others."""
    with_panels = record.summary["important"][:_MOST_PANELS] or curve_order(record)[:_PANELS_ACROSS]
    others = record.importance[~record.importance["parameter"].isin(with_panels)]
    rows = np.array_split(
        np.array(with_panels, object), math.ceil(len(with_panels) / _PANELS_ACROSS)
    )
    panels_height = 0.4 + len(rows) * (2.0 if len(rows) == 1 else 1.65)
    bars_height = 0.55 + 0.13 * math.ceil(len(others) / _bar_columns(others))
    heights = [panels_height] if others.empty else [panels_height, bars_height]

    figure = empty_figure(sum(heights), PAGE)
    parts = figure.add_gridspec(len(heights), height_ratios=heights)
    panels = figure.add_subfigure(parts[0])
    grid_columns = math.lcm(*map(len, rows))  # so that a shorter row fills the width too
    grid = panels.add_gridspec(len(rows), grid_columns)
    measure_name = MEASURE_NAMES[record.sweep.study.objective]
    # All share one scale. It spans the whole gain from tuning, so that a small effect looks small.
    results = [(record.summary[agent] or {}).get(record.sweep.study.objective) for agent in _AGENTS]
    limits = _y_limits(
        record, record.curves[record.curves["parameter"].isin(with_panels)], *results
    )
    for row, parameters in enumerate(rows):
        width = grid_columns // len(parameters)
        for column, parameter in enumerate(parameters):
            axes = panels.add_subplot(grid[row, column * width : (column + 1) * width])
            _draw_panel(axes, record, parameter)
            axes.set(ylim=limits)
            if column == 0:
                axes.set_ylabel(measure_name)
    add_legend(panels, MARK_STYLES, columns=3)
    if not others.empty:
        _draw_bars(figure.add_subfigure(parts[1]), others, measure_name)
    return figure


def overview_caption(record: RunRecord) -> str:
    if record.summary["important"]:
        shown = "The parameters with a significant effect, each varied around the tuned agent."
    else:
        shown = (
            "No parameter has a significant effect. Those with the largest estimates are shown, "
            "each varied around the tuned agent."
        )
    games = record.curves["games"].mean()
    return f"{shown} {_setting(record)}; on average {games:,.0f} fresh games per value."


def caption_by_key(record: RunRecord, key: str) -> str:
    curves = record.curves_by_condition
    games = curves["games"][curves["key"] == key].mean()
    return (
        f"Each parameter varied around the tuned agent, by {key}. The bands are 95%, and a marker "
        f"shows each peak. {_setting(record)}; on average {games:,.0f} fresh games per point."
    )


def _draw_panel(axes: Axes, record: RunRecord, parameter: str) -> None:
    measure = record.sweep.study.objective
    curve = curve_of(record, parameter)
    marks = {
        TUNED_VALUE: record.centre[parameter] if record.centre else None,
        STARTING_VALUE: record.start[parameter],
    }
    draw_curve(axes, curve, measure, is_logarithmic(record, parameter), marks, ticks=4)
    start = (record.summary["start"] or {}).get(measure)
    if start is not None:
        axes.axhline(start, **MARK_STYLES[STARTING_AGENT])
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.set_xlabel(shortened(parameter, 30), weight="bold", labelpad=1)


def _bar_columns(importance: DataFrame) -> int:
    if len(importance) <= 2:
        return 1
    return 2 if len(importance) <= 12 else 3


def _draw_bars(figure: SubFigure, importance: DataFrame, measure_name: str) -> None:
    columns = _bar_columns(importance)
    rows = math.ceil(len(importance) / columns)
    for column, axes in enumerate(figure.subplots(1, columns, sharex=True, squeeze=False).flat):
        part = importance.iloc[column * rows : (column + 1) * rows]
        blanks = [""] * (rows - len(part))
        name_rows(axes, [*part["parameter"], *blanks], 24)
        colours = np.where(part["important"], BLUE, GREY)
        axes.barh(range(len(part)), part["span_high"], 0.55, color=BLUE, alpha=0.22)
        axes.barh(range(len(part)), part["span"], 0.55, color=colours)
        for row, bound in enumerate(part["span_high"]):
            axes.text(bound, row, f" \N{LESS-THAN OR EQUAL TO} {bound:.2g}", size=6, va="center")
        axes.set_xlim(0, 1.25 * importance["span_high"].max() + 1e-9)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.tick_params(labelsize=6, length=0)
        axes.grid(axis="x")
    label = f"effect of each other parameter on the {measure_name}, with its 95% upper bound"
    figure.supxlabel(label, size=7)


def _setting(record: RunRecord) -> str:
    assert record.best is not None
    sweep = record.sweep
    base_name, _, _ = sweep.agent.name.partition("(")
    own_file = f" with {sweep.agent.file.name}" if sweep.agent.file else ""
    agent = record.best.named(f"Tuned {base_name} agent{own_file}")
    return sweep_caption(sweep, agent)


def is_logarithmic(record: RunRecord, parameter: str) -> bool:
    return any(dimension.log for dimension in record.sweep.space if dimension.name == parameter)


def _y_limits(
    record: RunRecord, curves: DataFrame, *also: float | None
) -> tuple[float, float] | None:
    """Room for the measured points, the bands and any other values."""
    measured = intervals_of(curves, record.sweep.study.objective).value
    heights = np.concatenate([measured, *intervals_of(curves, "fitted"), np.array(also, float)])
    low, high = np.nanmin(heights), np.nanmax(heights)
    padding = 0.07 * (high - low)
    return (low - padding, high + padding) if padding > 0 else None
