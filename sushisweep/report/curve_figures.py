"""Sensitivity curves: the raw points, the fit with its band, and the values near the best."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from pandas import DataFrame
from pandas.api.types import is_bool
from scipy.interpolate import pchip_interpolate

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import setting_caption, shortened, value_text, value_texts
from sushisweep.report.style import BLUE, GREY, ORANGE, PAGE, add_caption, new_figure, spans, styled

if TYPE_CHECKING:
    from sushisweep.tuning.record import RunRecord

_GREEN = "#009e73"
_NAMED_CHOICES = 12


@styled()
def curve_figure(
    frame: DataFrame,
    setting: str,
    measure: str = "win_rate",
    best: Any = None,
    log: bool | None = None,
) -> Figure:
    figure, axes = new_figure(2.5)
    _draw_curve(axes, frame, measure, best, log)
    axes.set(xlabel=frame["parameter"].iloc[0], ylabel=MEASURE_NAMES[measure])
    _add_legend(figure, best is not None, 2)
    return add_caption(figure, f"{setting}; {frame['games'].iloc[0]:,} fresh games a point.")


@styled()
def sensitivity_figure(record: RunRecord, name: str) -> Figure:
    """All of a study's curves share one scale, so that a flat one looks flat."""
    frame, *marks = _curve_of(record, name)
    figure = curve_figure(frame, _setting(record), record.sweep.study.objective, *marks)
    figure.axes[0].set(ylim=_limits(record))
    return figure


@styled()
def all_curves_figure(record: RunRecord) -> Figure:
    names, measure = curve_order(record), record.sweep.study.objective
    columns = min(
        len(names), 3 if len(names) < 7 or len(names) == 9 else 4 if len(names) <= 16 else 6
    )
    rows = math.ceil(len(names) / columns)
    height = 0.35 + rows * (1.5 if columns < 6 else 0.95)
    figure = Figure((PAGE, height), dpi=150, layout="constrained")
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False)
    for axes, name in zip(panels.flat, names, strict=False):
        frame, best, log = _curve_of(record, name)
        _draw_curve(axes, frame, measure, best, log, ticks=3)
        weight = "bold" if name in record.summary["important"] else "normal"
        axes.set_title(shortened(name, 26), size=7 if columns < 6 else 5.5, weight=weight, pad=2)
        axes.tick_params(labelsize=6 if columns < 6 else 5, length=2, pad=1)
    for axes in panels.flat[len(names) :]:
        axes.remove()
    panels[0, 0].set(ylim=_limits(record))
    for axes in panels[:, 0]:
        axes.set_ylabel(MEASURE_NAMES[measure], size=7)
    _add_legend(figure, True, 4)
    games = f"{record.sweep.study.curve_games:,} fresh games a point"
    order = "The most important parameter comes first; bold ones have a significant effect."
    return add_caption(figure, f"{_setting(record)}; {games}. {order}")


def curve_order(record: RunRecord) -> list[str]:
    return list(dict.fromkeys([*record.importance["parameter"], *record.curves["parameter"]]))


def _setting(record: RunRecord) -> str:
    assert record.best is not None
    sweep = record.sweep
    return setting_caption(
        record.best.named(sweep.agent.name.partition("(")[0] + " agent"),
        sweep.lineups,
        sweep.rules,
        tuned=True,
        varied=sweep.varied,
    )


def _curve_of(record: RunRecord, name: str) -> tuple[DataFrame, Any, bool]:
    log = any(dimension.log for dimension in record.sweep.space if dimension.name == name)
    return (
        record.curves[record.curves["parameter"] == name],
        record.centre and record.centre[name],
        log,
    )


def _limits(record: RunRecord) -> tuple[float, float] | None:
    _, low, high = spans(record.curves, record.sweep.study.objective)
    room = 0.06 * (high.max() - low.min())  # NaN where single games give no interval
    return (low.min() - room, high.max() + room) if room > 0 else None


def _draw_curve(
    axes: Axes, frame: DataFrame, measure: str, best: Any, log: bool | None, ticks: int = 6
) -> None:
    first = frame["value"].iloc[0]
    if is_choice := isinstance(first, str) or is_bool(first):
        choices = value_texts(frame["value"])
        x = np.arange(len(frame), dtype=float)
        best = None if best is None else choices.index(value_text(best))
        named = slice(None, None, math.ceil(len(x) / _NAMED_CHOICES))
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len(x) > 2 else {}
        axes.set_xticks(x[named], [shortened(text, 16) for text in choices[named]], **slant)
        axes.set_xlim(-0.6, len(x) - 0.4)
    else:
        x = frame["value"].to_numpy(float)
        log = _scale_axis(axes, x, log, ticks)
    raw, raw_low, raw_high = spans(frame, measure)
    axes.vlines(x, raw_low, raw_high, color="#c4c4c4", linewidth=0.6)
    axes.plot(x, raw, "o", color=GREY, markersize=2, zorder=3)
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
        axes.fill_between(fine, low, high, color=BLUE, alpha=0.22, linewidth=0)
        axes.plot(fine, line, color=BLUE)
    bar: dict[str, Any] = {
        "ls": "none" if is_choice else "-",
        "lw": 2.5,
        "marker": "s",
        "markersize": 1.6,
    }
    floor = np.where(is_near, 0.025, np.nan)
    axes.plot(x, floor, color=_GREEN, transform=axes.get_xaxis_transform(), **bar)
    if best is not None:
        axes.axvline(best, color=ORANGE, linestyle=":", linewidth=0.9)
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


def _add_legend(figure: Figure, has_best: bool, columns: int) -> None:
    keys: dict[str, Any] = {
        "games, with 95% interval": Line2D([], [], color=GREY, marker="o", markersize=2, ls="none"),
        "fit, with 95% band": (Patch(color=BLUE, alpha=0.22, lw=0), Line2D([], [], color=BLUE)),
        "not worse than the peak": Line2D([], [], color=_GREEN, lw=2.5),
    }
    if has_best:
        keys["tuned value"] = Line2D([], [], color=ORANGE, ls=":")
    figure.legend(
        list(keys.values()), list(keys), loc="outside upper center", ncols=columns, fontsize=6
    )
