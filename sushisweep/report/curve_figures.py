"""One sensitivity curve: the measured points, the fit with its band, and the best values."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from numpy.typing import NDArray
from pandas import DataFrame
from pandas.api.types import is_bool
from scipy.interpolate import pchip_interpolate

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import value_text, value_texts
from sushisweep.report.labels import shortened
from sushisweep.report.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    figure_labels,
    intervals_of,
    new_figure,
    styled,
)

# What a curve may mark, by its entry in the legend.
TUNED_VALUE = "tuned value"
STARTING_VALUE = "starting value"
STARTING_AGENT = "agent before tuning"
MARK_STYLES: dict[str, dict[str, Any]] = {
    TUNED_VALUE: {"color": ORANGE, "marker": "o", "markersize": 4.5, "linestyle": "none"},
    STARTING_VALUE: {"color": "black", "marker": "x", "markersize": 4.5, "linestyle": "none"},
    STARTING_AGENT: {"color": "black", "linestyle": "--", "linewidth": 0.8},
}
_MOST_NAMED_CHOICES = 12
_FEWEST_FOR_A_LINE = 4  # points
_TINY = 1e-30


@styled()
def curve_figure(
    curve: DataFrame, measure: str = "win_rate", tuned: Any = None, log: bool | None = None
) -> Figure:
    """`log` says whether the values' axis is logarithmic. By default their spacing decides."""
    figure, axes = new_figure(2.5)
    marks = {} if tuned is None else {TUNED_VALUE: tuned}
    draw_curve(axes, curve, measure, log, marks)
    axes.set(xlabel=curve["parameter"].iloc[0], ylabel=MEASURE_NAMES[measure])
    add_legend(figure, marks, columns=2)
    return figure


def curve_caption(curve: DataFrame, setting: str) -> str:
    fewest, most = curve["games"].min(), curve["games"].max()
    games = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    return f"Sensitivity to {curve['parameter'].iloc[0]}. {setting}; {games} fresh games per value."


def has_choices(curve: DataFrame) -> bool:
    """Whether the parameter's values are names or switches, which have no order."""
    first = curve["value"].iloc[0]
    return isinstance(first, str) or is_bool(first)


def best_values(curve: DataFrame) -> str:
    """Neighbouring numbers are joined into ranges, as in "0.1 to 0.3, 0.8"."""
    parts = []
    rows = zip(value_texts(curve["value"]), curve["near_best"], strict=True)
    for is_near_best, neighbours in itertools.groupby(rows, key=lambda row: row[1]):
        if not is_near_best:
            continue
        values = [value for value, _ in neighbours]
        if has_choices(curve) or len(values) == 1:
            parts += values
        else:
            parts.append(f"{values[0]} to {values[-1]}")
    return shortened(", ".join(parts), 40)


def draw_curve(
    axes: Axes,
    curve: DataFrame,
    measure: str,
    log: bool | None,
    marks: dict[str, Any],
    ticks: int = 6,
) -> None:
    """`marks` has a value of the parameter for some of MARK_STYLES."""
    marks = {name: value for name, value in marks.items() if value is not None}
    x, is_log = set_value_axis(axes, curve, log, ticks)
    is_choice = has_choices(curve)
    if is_choice:
        choices = value_texts(curve["value"])
        marks = {
            name: choices.index(value_text(value))
            for name, value in marks.items()
            if value_text(value) in choices
        }

    measured = intervals_of(curve, measure)
    axes.vlines(x, measured.low, measured.high, color="#dcdcdc", linewidth=0.5, zorder=1)
    axes.plot(x, measured.value, "o", color=GREY, markersize=1.6, zorder=2)

    draw_fit(axes, curve, x, is_log, BLUE)

    # A bar along the bottom, under the values that are not significantly worse than the best.
    axes.plot(
        x,
        np.where(curve["near_best"].to_numpy(bool), 0.025, np.nan),
        transform=axes.get_xaxis_transform(),
        color=GREEN,
        linestyle="none" if is_choice else "-",
        linewidth=2.5,
        marker="s",
        markersize=1.6,
    )
    position = np.log(x) if is_log else x
    for name, value in marks.items():
        if x[0] <= value <= x[-1]:
            height = np.interp(np.log(value) if is_log else value, position, curve["fitted"])
            axes.plot(value, height, zorder=5, clip_on=False, **MARK_STYLES[name])
    axes.grid(axis="y")


def draw_fit(
    axes: Axes, curve: DataFrame, x: NDArray[np.float64], is_log: bool, colour: Any
) -> None:
    """A line with its band, or else a bar for each point."""
    fitted = intervals_of(curve, "fitted")
    position = np.log(x) if is_log else x
    is_spread_out = len(x) >= _FEWEST_FOR_A_LINE and (np.diff(position) >= _TINY).all()
    if has_choices(curve) or not is_spread_out or np.isnan(fitted).any():
        axes.vlines(x, fitted.low, fitted.high, color=colour, alpha=0.3, linewidth=5)
        axes.plot(x, fitted.value, "_", color=colour, markersize=7)
        return
    # Monotone interpolation joins the fitted points, so it adds no peak of its own.
    fine = np.union1d(np.linspace(position[0], position[-1], 100), position)
    line, low, high = (pchip_interpolate(position, heights, fine) for heights in fitted)
    fine_x = np.exp(fine) if is_log else fine
    axes.fill_between(fine_x, low, high, color=colour, alpha=0.25, linewidth=0, zorder=3)
    axes.plot(fine_x, line, color=colour, linewidth=1.4, zorder=4)


def set_value_axis(
    axes: Axes, curve: DataFrame, log: bool | None, ticks: int
) -> tuple[NDArray[np.float64], bool]:
    """Returns each value's place on the axis, and whether the axis is logarithmic."""
    if has_choices(curve):
        return _set_choice_axis(axes, value_texts(curve["value"])), False
    x = curve["value"].to_numpy(float)
    return x, _set_number_axis(axes, x, log, ticks)


def _set_choice_axis(axes: Axes, choices: list[str]) -> NDArray[np.float64]:
    """Returns each choice's place on the axis."""
    x = np.arange(len(choices), dtype=float)
    step = math.ceil(len(choices) / _MOST_NAMED_CHOICES)
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len(choices) > 2 else {}
    axes.set_xticks(x[::step], figure_labels(choices, 16)[::step], **slant)
    axes.set_xlim(-0.6, len(choices) - 0.4)
    return x


def _set_number_axis(axes: Axes, x: NDArray[np.float64], log: bool | None, ticks: int) -> bool:
    """Returns whether the axis is logarithmic."""
    if log is None:  # values that crowd towards zero were spaced by their ratio
        log = bool(x[-1] > 15 * x[0] and np.median(x) < x[-1] / 3)
    if not log or x[0] < _TINY:
        axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=bool((x == x.round()).all())))
        return False
    axes.set_xscale("log")
    is_narrow = x[-1] / x[0] < 300
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    return True


def add_legend(figure: Figure | SubFigure, marks: Iterable[str], columns: int) -> None:
    handles: dict[str, Any] = {
        "measured (95%)": Line2D([], [], color=GREY, marker="o", markersize=2, linestyle="none"),
        "fit (95%)": (Patch(color=BLUE, alpha=0.25, linewidth=0), Line2D([], [], color=BLUE)),
        "not significantly worse than the best": Line2D([], [], color=GREEN, linewidth=2.5),
    }
    for name in marks:
        handles[name] = Line2D([], [], **MARK_STYLES[name])
    figure.legend(
        list(handles.values()),
        list(handles),
        loc="outside upper center",
        ncols=columns,
        handlelength=1.4,
    )
