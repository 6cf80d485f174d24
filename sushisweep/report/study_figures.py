"""The figures of a tuning study."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import shortened, value_texts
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
from sushisweep.tuning.record import RunRecord


@styled()
def progress_figure(record: RunRecord) -> Figure:
    study, trials = record.sweep.study, record.trials
    figure, axes = new_figure(2.6)
    _draw_trials(axes, trials, study.objective)
    for agent, colour, dashes in (("best", ORANGE, "-"), ("start", "black", "--")):
        result = record.summary.get(agent) or {}
        value, low, high = (result.get(study.objective + end) for end in ("", "_low", "_high"))
        if value is not None:
            axes.axhline(value, color=colour, ls=dashes, lw=0.8, label=f"{agent}, on fresh games")
        if low is not None and high is not None:
            axes.axhspan(low, high, color=colour, alpha=0.12, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="games spent", ylabel=MEASURE_NAMES[study.objective])
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    return figure


def _draw_trials(axes: Axes, trials: DataFrame, objective: str) -> None:
    spent = trials.assign(spent=trials["games"].cumsum())[["spent", objective]]
    size = 1 if len(trials) > 100 else 2.5
    dots: dict[str, Any] = {"color": GREY, "markersize": size, "alpha": 0.5, "rasterized": True}
    axes.plot(spent["spent"], spent[objective], "o", label="trials", **dots)
    means = spent.groupby(np.arange(len(spent)) // max(4, len(spent) // 40)).mean()
    axes.plot(means["spent"], means[objective], color=BLUE, label="their mean")


@styled()
def heat_map_figure(record: RunRecord) -> Figure:
    cells, study = record.heat_map, record.sweep.study
    names = [cells[f"{axis}_parameter"].iloc[0] for axis in "xy"]
    xs, ys = (value_texts(cells[axis]) for axis in "xy")
    columns, rows = (
        sorted(set(texts), key=float if record.start.parameter(name).is_number else texts.index)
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
