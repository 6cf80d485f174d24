"""Figures of tournaments and ladders."""

import itertools

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from sushisweep.comparing.ladder import Ladder
from sushisweep.report.cells import BUDGET_NAMES, shortened
from sushisweep.report.style import (
    BLUE,
    COLUMN,
    GREY,
    ORANGE,
    PAGE,
    draw_rows,
    draw_shares,
    name_rows,
    new_figure,
    spans,
    styled,
)

_COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", GREY)
_MARKERS = "os^Dv<>PX"
_NUMBERED = 24  # agents, beyond which a matrix has no room for its numbers


@styled()
def ranking_figure(agents: DataFrame) -> Figure:
    figure = Figure((PAGE, 0.75 + 0.2 * len(agents)), dpi=150, layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    labels = {"rating": "rating (Elo scale)", "win_rate": "win rate", "mean_score": "mean score"}
    for axes, (column, label) in zip(panels, labels.items(), strict=True):
        draw_rows(axes, spans(agents, column))
        name_rows(axes, agents["name"])
        axes.set_xlabel(label)
    ratings = agents["rating"].to_numpy()
    for row in agents.index[~agents["above_next"]]:
        panels[0].plot(ratings[row : row + 2], [row, row + 1], ":", color=ORANGE, zorder=0)
    return figure


@styled()
def head_to_head_figure(pairs: DataFrame) -> Figure:
    names = list(pairs["name"].unique())
    side = min(PAGE, max(COLUMN, 1.3 + 0.26 * len(names)))
    figure, axes = new_figure(0.85 * side, side)
    shares = pairs.pivot_table("ahead", "name", "rival").reindex(index=names, columns=names)
    draw_shares(axes, shares.to_numpy(float), "RdBu", 7 * (len(names) <= _NUMBERED))
    name_rows(axes, names, 20)
    axes.grid(visible=False)
    labels = [shortened(name, 20) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.tick_params(labelsize=min(7, 300 / len(names)))
    axes.set_title("Row finishes ahead of column (%)")
    return figure


@styled()
def by_players_figure(frame: DataFrame, names: list[str]) -> Figure:
    figure, axes = _lines(frame, names, "players", "rating")
    axes.set(xticks=frame["players"].unique(), ylabel="rating (Elo scale)")
    return figure


@styled()
def ladder_figure(ladder: Ladder) -> Figure:
    rungs = ladder.rungs
    figure, axes = _lines(rungs, list(rungs["name"].unique()), ladder.budget, "win_rate")
    budgets = rungs[ladder.budget].unique()
    budgets = budgets[:: -(-len(budgets) // 8)]
    axes.set(xscale="log", xlabel=BUDGET_NAMES[ladder.budget], ylabel="win rate")
    axes.set_xticks(budgets, [f"{budget:,g}" for budget in budgets])
    axes.minorticks_off()
    return figure


def _lines(frame: DataFrame, names: list[str], across: str, column: str) -> tuple[Figure, Axes]:
    """A line with its band for each agent."""
    figure, axes = new_figure(2.4 + 0.14 * -(-len(names) // 2))
    looks = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    lines = []
    for name, (colour, marker) in zip(names, looks, strict=False):
        rows = frame[frame["name"] == name]
        value, low, high = spans(rows, column)
        axes.fill_between(rows[across], low, high, color=colour, alpha=0.18, linewidth=0)
        lines += axes.plot(rows[across], value, color=colour, marker=marker)
    axes.set_xlabel(across)
    axes.grid(axis="y")
    figure.legend(
        lines, [shortened(name, 24) for name in names], loc="outside upper center", ncols=2
    )
    return figure, axes
