"""The figures of a tuning study."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from pandas import DataFrame

from sushisweep.parameters import PARAMETERS
from sushisweep.report.cells import shortened, value_text, value_texts
from sushisweep.report.style import (
    BLUE,
    GREY,
    ORANGE,
    draw_rows,
    name_rows,
    new_figure,
    spans,
    styled,
)
from sushisweep.study.record import RunRecord
from sushisweep.sweep import MEASURE_NAMES


@styled()
def curve_figure(
    frame: DataFrame,
    measure: str = "win_rate",
    best: Any = None,
    log: bool | None = None,
    limits: tuple[float, float] | None = None,
) -> Figure:
    """One parameter's curve with its 95% band. Choices that have no order get bars instead."""
    name, label = frame["parameter"].iloc[0], f"{MEASURE_NAMES[measure]} (95%)"
    if not PARAMETERS[name].is_number:
        figure, axes = new_figure(max(2.3, 0.6 + 0.14 * len(frame)))
        choices = value_texts(frame["value"])
        name_rows(axes, choices)
        draw_rows(axes, spans(frame, measure))
        if best is not None and value_text(best) in choices:
            axes.axhline(choices.index(value_text(best)), color=ORANGE, ls=":", zorder=0)
        axes.set(xlabel=label, ylabel=name, xlim=limits)
        return figure
    frame = frame.astype({"value": float}).sort_values("value")
    values, (rate, low, high) = frame["value"].to_numpy(), spans(frame, measure)
    figure, axes = new_figure()
    axes.fill_between(values, low, high, color=BLUE, alpha=0.18, linewidth=0)
    axes.plot(values, rate, "o-", color=BLUE)
    if len(values) == 1:
        axes.vlines(values, low, high, color=BLUE)
    if best is not None:
        axes.axvline(best, color=ORANGE, linestyle=":", label=f"best agent: {value_text(best)}")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderpad=0, borderaxespad=0.2)
    if log is None:  # values that crowd towards zero were spread by ratio
        log = values[0] > 0 and values[-1] > 15 * values[0] and np.median(values) < values[-1] / 3
    if log and values[0] > 0:
        axes.set_xscale("log")
        ratio = values[-1] / values[0]
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if ratio > 300 else (1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=type(PARAMETERS[name].default) is int))
    axes.set(xlabel=name, ylabel=label, ylim=limits)
    axes.grid(axis="y")
    return figure


def sensitivity_figure(record: RunRecord, name: str) -> Figure:
    """All of a study's curves share one scale, so that a flat one looks flat."""
    curves, objective = record.curves, record.sweep.study.objective
    _, low, high = spans(curves, objective)
    room = 0.05 * (high.max() - low.min())  # NaN where single games give no interval
    limits = (low.min() - room, high.max() + room) if room > 0 else None
    log = any(dimension.log for dimension in record.sweep.space if dimension.name == name)
    best = record.best[name] if record.best else None
    return curve_figure(curves[curves["parameter"] == name], objective, best, log, limits)


@styled()
def progress_figure(record: RunRecord) -> Figure:
    study, trials = record.sweep.study, record.trials
    figure, axes = new_figure(2.8, title=record.sweep.name)
    complete, pruned = (trials[trials["state"] == state] for state in ("complete", "pruned"))
    if len(pruned):
        axes.plot(pruned["trial"], pruned[study.objective], "x", color=GREY, label="stopped early")
    axes.plot(complete["trial"], complete[study.objective], "o", color=BLUE, label="played in full")
    leader = study.sign * (study.sign * complete[study.objective]).cummax()
    axes.step(
        complete["trial"], leader, where="post", color=BLUE, lw=0.7, label="leader (overestimated)"
    )
    for agent, colour, dashes in (("best", ORANGE, "-"), ("start", "black", "--")):
        result = record.summary.get(agent) or {}
        value, low, high = (result.get(study.objective + end) for end in ("", "_low", "_high"))
        if value is not None:
            axes.axhline(value, color=colour, ls=dashes, lw=0.8, label=f"{agent}, on fresh games")
        if low is not None and high is not None:
            axes.axhspan(low, high, color=colour, alpha=0.12, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="trial", ylabel=MEASURE_NAMES[study.objective])
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@styled()
def heat_map_figure(record: RunRecord) -> Figure:
    cells, study = record.heat_map, record.sweep.study
    names = [cells[f"{axis}_parameter"].iloc[0] for axis in "xy"]
    xs, ys = (value_texts(cells[axis]) for axis in "xy")
    columns, rows = (
        sorted(set(texts), key=float if PARAMETERS[name].is_number else texts.index)
        for name, texts in zip(names, (xs, ys), strict=True)
    )
    value, low, high = spans(cells, study.objective)
    grid = np.full((len(rows), len(columns)), np.nan)
    grid[[rows.index(y) for y in ys], [columns.index(x) for x in xs]] = value
    # The colours span at least two intervals, so that noise is not painted as a landscape.
    noise = float(np.nan_to_num((high - low).max()))
    middle, reach = (value.max() + value.min()) / 2, max(np.ptp(value) / 2, noise, 1e-9)
    figure, axes = new_figure(2.7)
    colours = "viridis" if study.sign > 0 else "viridis_r"
    mesh = axes.pcolormesh(grid, cmap=colours, vmin=middle - reach, vmax=middle + reach)
    if len(columns) <= 7 and len(rows) <= 12:
        for (row, column), rate in np.ndenumerate(grid):
            ink = "black" if study.sign * (rate - middle) > 0 else "white"
            text = "" if np.isnan(rate) else f"{rate:.1f}" if rate >= 10 else f"{rate:.2f}"
            axes.text(column + 0.5, row + 0.5, text, color=ink, size=6.5, ha="center", va="center")
    is_crowded = len(columns) * max(map(len, columns)) > 32
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    axes.set_xticks(np.arange(len(columns)) + 0.5, [shortened(x, 16) for x in columns], **slant)
    axes.set_yticks(np.arange(len(rows)) + 0.5, [shortened(y, 16) for y in rows])
    axes.set(xlabel=names[0], ylabel=names[1])
    doubt = f" (95%: \u00b1{noise / 2:.2g})" if noise else ""
    figure.colorbar(mesh, label=MEASURE_NAMES[study.objective] + doubt)
    return figure


@styled()
def ablation_figure(record: RunRecord) -> Figure:
    study = record.sweep.study
    frame = record.ablation.sort_values("gain", ascending=study.sign < 0, kind="stable")
    figure, axes = new_figure(0.8 + 0.18 * len(frame))
    name_rows(axes, frame["parameter"])
    axes.axvline(0, color="black", linewidth=0.6)
    draw_rows(axes, spans(frame, "gain"))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_xlabel(f"adds to {MEASURE_NAMES[study.objective]} (95%)")
    return figure


@styled()
def points_figure(record: RunRecord) -> Figure:
    figure, axes = new_figure()
    points, rows = record.points, np.arange(len(record.points))
    name_rows(axes, points["source"])
    for agent, colour, shift in (("start", "#bdbdbd", -0.2), ("best", BLUE, 0.2)):
        axes.barh(rows + shift, points[agent].astype(float), 0.38, color=colour, label=agent)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_xlabel("mean points a game")
    figure.legend(loc="outside upper right", ncols=2)
    return figure
