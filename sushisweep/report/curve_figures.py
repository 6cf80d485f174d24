"""Sensitivity curves: the raw points, the fit with its band, and the values near the best."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from pandas import DataFrame
from pandas.api.types import is_bool
from scipy.interpolate import pchip_interpolate

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import setting_caption, shortened, value_text, value_texts
from sushisweep.report.style import BLUE, GREY, ORANGE, PAGE, name_rows, new_figure, spans, styled

if TYPE_CHECKING:
    from sushisweep.tuning.record import RunRecord

_GREEN = "#009e73"
_NAMED_CHOICES, _MOST_PANELS, _PANELS_ACROSS = 12, 9, 3
_TUNED, _STARTING, _START = "tuned value", "starting value", "agent before tuning"
_LINES: dict[str, dict[str, Any]] = {
    _TUNED: {"color": ORANGE, "marker": "o", "markersize": 4.5, "linestyle": "none"},
    _STARTING: {"color": "black", "marker": "x", "markersize": 4.5, "linestyle": "none"},
    _START: {"color": "black", "linestyle": "--", "linewidth": 0.8},
}


@styled()
def curve_figure(
    frame: DataFrame, measure: str = "win_rate", best: Any = None, log: bool | None = None
) -> Figure:
    figure, axes = new_figure(2.5)
    _draw_curve(axes, frame, measure, log, {_TUNED: best})
    axes.set(xlabel=frame["parameter"].iloc[0], ylabel=MEASURE_NAMES[measure])
    _add_legend(figure, [_TUNED] * (best is not None), 2)
    return figure


@styled()
def sensitivity_figure(record: RunRecord, name: str) -> Figure:
    """All of a study's curves share one scale, so that a flat one looks flat."""
    frame, log = _curve_of(record, name)
    figure = curve_figure(
        frame, record.sweep.study.objective, record.centre and record.centre[name], log
    )
    figure.axes[0].set(ylim=_limits(record, record.curves))
    return figure


@styled()
def all_curves_figure(record: RunRecord) -> Figure:
    """A panel for each parameter that matters, and one strip for the rest."""
    measure, names = record.sweep.study.objective, _with_panels(record)
    rest = record.importance[~record.importance["parameter"].isin(names)]
    rows = np.array_split(np.array(names, object), math.ceil(len(names) / _PANELS_ACROSS))
    strip = (0.55 + 0.13 * math.ceil(len(rest) / _strip_columns(rest))) * (len(rest) > 0)
    heights = [0.3 + len(rows) * (2.0 if len(rows) == 1 else 1.65), strip + 1e-3]
    figure = Figure((PAGE, sum(heights)), dpi=150, layout="constrained")
    parts = figure.add_gridspec(2, height_ratios=heights)
    top, bottom = figure.add_subfigure(parts[0]), figure.add_subfigure(parts[1])
    grid = top.add_gridspec(len(rows), across := math.lcm(*map(len, rows)))
    start = (record.summary["start"] or {}).get(measure)
    # Every scale spans the gain from tuning, so that a small effect looks small.
    gain = [start, (record.summary["best"] or {}).get(measure)]
    for row, own in enumerate(rows):
        for column, name in enumerate(own):
            width = across // len(own)
            axes = top.add_subplot(grid[row, column * width : (column + 1) * width])
            frame, log = _curve_of(record, name)
            marks = {_TUNED: record.centre and record.centre[name], _STARTING: record.start[name]}
            _draw_curve(axes, frame, measure, log, marks, ticks=4)
            if start is not None:
                axes.axhline(start, **_LINES[_START])
            axes.set(
                ylim=_limits(record, frame, *gain), ylabel="" if column else MEASURE_NAMES[measure]
            )
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.set_xlabel(shortened(name, 30), weight="bold", labelpad=1)
    _add_legend(top, [_TUNED, _STARTING, _START], 6)
    if len(rest):
        _draw_strip(bottom, rest, measure)
    return figure


def _with_panels(record: RunRecord) -> list[str]:
    return record.summary["important"][:_MOST_PANELS] or curve_order(record)[:_PANELS_ACROSS]


def _strip_columns(rest: DataFrame) -> int:
    return 2 if 2 < len(rest) <= 12 else 1 if len(rest) <= 2 else 3


def _draw_strip(figure: SubFigure, rest: DataFrame, measure: str) -> None:
    count = _strip_columns(rest)
    rows = math.ceil(len(rest) / count)
    for column, axes in enumerate(figure.subplots(1, count, sharex=True, squeeze=False).flat):
        own = rest.iloc[column * rows : (column + 1) * rows]
        name_rows(axes, [*own["parameter"], *[""] * (rows - len(own))], 24)
        axes.barh(range(len(own)), own["span_high"], 0.55, color=BLUE, alpha=0.22)
        axes.barh(range(len(own)), own["span"], 0.55, color=np.where(own["important"], BLUE, GREY))
        for row, bound in enumerate(own["span_high"]):
            axes.text(bound, row, f" \u2264 {bound:.2g}", size=6, va="center")
        axes.set_xlim(0, 1.25 * rest["span_high"].max() + 1e-9)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.tick_params(labelsize=6, length=0)
    label = f"the other parameters: best less worst {MEASURE_NAMES[measure]}, and its 95% bound"
    figure.supxlabel(label, size=7)


def study_caption(record: RunRecord, name: str | None = None) -> str:
    """Of one parameter's curve, or else of them all."""
    assert record.best is not None
    sweep, curves = record.sweep, record.curves
    agent = record.best.named(sweep.agent.name.partition("(")[0] + " agent")
    seats = setting_caption(agent, sweep.lineups, sweep.rules, tuned=True, varied=sweep.varied)
    if name:
        return curve_caption(_curve_of(record, name)[0], seats)
    shown = (
        "The parameters with a significant effect"
        if record.summary["important"]
        else ("No parameter has a significant effect; those with the largest")
    )
    return (
        f"{shown}, each varied around the tuned agent. {seats}; "
        f"{curves['games'].mean():,.0f} fresh games a point on average."
    )


def curve_caption(frame: DataFrame, seats: str) -> str:
    games = " to ".join(dict.fromkeys(f"{frame['games'].agg(end):,}" for end in ("min", "max")))
    return f"Sensitivity to {frame['parameter'].iloc[0]}. {seats}; {games} fresh games a point."


def curve_order(record: RunRecord) -> list[str]:
    return list(dict.fromkeys([*record.importance["parameter"], *record.curves["parameter"]]))


def _curve_of(record: RunRecord, name: str) -> tuple[DataFrame, bool]:
    log = any(dimension.log for dimension in record.sweep.space if dimension.name == name)
    return record.curves[record.curves["parameter"] == name], log


def _limits(
    record: RunRecord, curves: DataFrame, *more: float | None
) -> tuple[float, float] | None:
    seen = spans(curves, record.sweep.study.objective)[0]
    ends = np.concatenate([seen, *spans(curves, "fitted"), np.array(more, float)])
    room = 0.07 * (np.nanmax(ends) - np.nanmin(ends))
    return (np.nanmin(ends) - room, np.nanmax(ends) + room) if room > 0 else None


def _draw_curve(
    axes: Axes,
    frame: DataFrame,
    measure: str,
    log: bool | None,
    marks: dict[str, Any],
    ticks: int = 6,
) -> None:
    first = frame["value"].iloc[0]
    if is_choice := isinstance(first, str) or is_bool(first):
        choices = value_texts(frame["value"])
        x = np.arange(len(frame), dtype=float)
        places = {text: place for place, text in enumerate(choices)}
        marks = {key: None if v is None else places.get(value_text(v)) for key, v in marks.items()}
        named = slice(None, None, math.ceil(len(x) / _NAMED_CHOICES))
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len(x) > 2 else {}
        axes.set_xticks(x[named], [shortened(text, 16) for text in choices[named]], **slant)
        axes.set_xlim(-0.6, len(x) - 0.4)
    else:
        x = frame["value"].to_numpy(float)
        log = _scale_axis(axes, x, log, ticks)
    raw, raw_low, raw_high = spans(frame, measure)
    axes.vlines(x, raw_low, raw_high, color="#dcdcdc", linewidth=0.5, zorder=1)
    axes.plot(x, raw, "o", color=GREY, markersize=1.6, zorder=2)
    fitted = spans(frame, "fitted")
    is_near = frame["near_best"].to_numpy(bool)
    along = np.log(x) if log and not is_choice else x
    if is_choice or len(x) < 4 or np.isnan(fitted).any() or (np.diff(along) < 1e-30).any():
        axes.vlines(x, fitted[1], fitted[2], color=BLUE, alpha=0.3, linewidth=5)
        axes.plot(x, fitted[0], "_", color=BLUE, markersize=7)
    else:
        fine = np.union1d(np.linspace(along[0], along[-1], 100), along)
        line, low, high = (pchip_interpolate(along, column, fine) for column in fitted)
        fine = np.exp(fine) if log else fine
        axes.fill_between(fine, low, high, color=BLUE, alpha=0.25, linewidth=0, zorder=3)
        axes.plot(fine, line, color=BLUE, linewidth=1.4, zorder=4)
    bar: dict[str, Any] = {
        "ls": "none" if is_choice else "-",
        "lw": 2.5,
        "marker": "s",
        "markersize": 1.6,
    }
    floor = np.where(is_near, 0.025, np.nan)
    axes.plot(x, floor, color=_GREEN, transform=axes.get_xaxis_transform(), **bar)
    for key, value in marks.items():
        if value is not None and x[0] <= value <= x[-1]:
            height = np.interp(np.log(value) if log and not is_choice else value, along, fitted[0])
            axes.plot(value, height, zorder=5, clip_on=False, **_LINES[key])
    axes.grid(axis="y")


def _scale_axis(axes: Axes, x: Any, log: bool | None, ticks: int) -> bool:
    if log is None:  # values that crowd towards zero were spread by ratio
        log = x[-1] > 15 * x[0] and np.median(x) < x[-1] / 3
    if not log or x[0] < 1e-30:
        axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=bool((x == x.round()).all())))
        return False
    axes.set_xscale("log")
    is_narrow = x[-1] / x[0] < (300 if ticks > 3 else 12)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    return True


def _add_legend(figure: Figure | SubFigure, lines: list[str], columns: int) -> None:
    keys: dict[str, Any] = {
        "fit, 95% band": (Patch(color=BLUE, alpha=0.25, lw=0), Line2D([], [], color=BLUE)),
        "games, 95%": Line2D([], [], color=GREY, marker="o", markersize=2, ls="none"),
        "as good as the peak": Line2D([], [], color=_GREEN, lw=2.5),
    }
    keys |= {key: Line2D([], [], **_LINES[key]) for key in lines}
    figure.legend(list(keys.values()), list(keys), loc="outside upper center", ncols=columns)
