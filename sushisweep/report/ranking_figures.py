"""The figures of tournaments and ladders. Agents are numbered by their rank."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from pandas import DataFrame

from sushisweep.comparing.ladder import Ladder
from sushisweep.report.cells import BUDGET_NAMES
from sushisweep.report.style import (
    COLOURS,
    COLUMN,
    MARKERS,
    ORANGE,
    PAGE,
    draw_intervals,
    draw_shares,
    empty_figure,
    figure_labels,
    intervals_of,
    name_rows,
    new_figure,
    rows_height,
    styled,
)

# A figure with more agents than this has colours gives each a row instead of a line.
_NAME_WIDTH = 36
_MOST_RANK_TICKS = 31
_MOST_BUDGET_TICKS = 8
_NEVER_MET = "#b0b0b0"
_RATING = "rating (Elo scale)"


@styled()
def ranking_figure(agents: DataFrame) -> Figure:
    titles = {"rating": _RATING, "win_rate": "win rate", "mean_score": "mean score"}
    figure, panels = _panels_of_rows(list(agents["name"]), len(titles))
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        draw_intervals(axes, intervals_of(agents, column))
        axes.set_xlabel(title)
    ratings = agents["rating"].to_numpy()
    for row in agents.index[~agents["above_next"]]:
        panels[0].plot(ratings[row : row + 2], [row, row + 1], ":", color=ORANGE, zorder=1)
    return figure


def shares_matrix(pairs: DataFrame) -> DataFrame:
    """How often each row's agent finished ahead of each column's, with both in order of rank."""
    names = pairs["name"].unique()
    matrix = pairs.pivot_table("ahead", index="name", columns="rival")
    return matrix.reindex(index=names, columns=names)


@styled()
def head_to_head_figure(pairs: DataFrame) -> Figure:
    matrix = shares_matrix(pairs)
    count = len(matrix)
    is_small = count <= len(COLOURS)
    figure, axes = new_figure(0.9 + rows_height(count), COLUMN if is_small else PAGE)
    # Cells without a share show what lies behind them: white on the diagonal, and grey elsewhere.
    background = ListedColormap([_NEVER_MET, "white"])
    axes.imshow(np.eye(count), cmap=background, interpolation="none")
    draw_shares(axes, matrix.to_numpy(float), "RdBu", font_size=7 if count <= 20 else 5.5)
    ranks = range(1, count + 1) if count <= _MOST_RANK_TICKS else [1, *range(5, count + 1, 5)]
    name_rows(axes, matrix.index, 20 if is_small else _NAME_WIDTH, numbered=True)
    axes.set_xticks([rank - 1 for rank in ranks], map(str, ranks))
    axes.tick_params(labeltop=True, labelbottom=not is_small)
    figure.suptitle("Row finishes ahead of column (%)", size=8)
    if (pairs["games"] == 0).any():
        figure.legend([Patch(color=_NEVER_MET)], ["never met"], loc="outside lower right")
    return figure


@styled()
def by_players_figure(by_players: DataFrame, names: list[str]) -> Figure:
    counts = by_players["players"].unique()
    if len(names) <= len(COLOURS):
        figure, axes = _lines(by_players, names, x="players", y="rating")
        axes.set(xticks=counts, xlabel="players", ylabel=_RATING)
        return figure
    figure, panels = _panels_of_rows(names, len(counts))
    for axes in panels[1:]:
        axes.sharex(panels[0])
    for axes, count in zip(panels, counts, strict=True):
        rows = by_players[by_players["players"] == count].set_index("name").loc[names]
        draw_intervals(axes, intervals_of(rows, "rating"))
        axes.set(title=f"{count} players", xlabel=_RATING)
    return figure


@styled()
def ladder_figure(ladder: Ladder) -> Figure:
    rungs = ladder.rungs
    names = list(rungs["name"].unique())
    budgets = rungs[ladder.budget].unique()
    labels = [f"{budget:,g}" for budget in budgets]
    step = math.ceil(len(budgets) / _MOST_BUDGET_TICKS)
    if len(names) <= len(COLOURS):
        figure, axes = _lines(rungs, names, x=ladder.budget, y="win_rate")
        axes.set(xscale="log", ylabel="win rate")
        axes.set_xticks(budgets[::step], labels[::step])
        axes.minorticks_off()
    else:
        figure, axes = new_figure(0.9 + rows_height(len(names)), PAGE)
        rates = rungs["win_rate"].to_numpy(float).reshape(len(names), len(budgets))
        draw_shares(axes, rates, "Blues", font_size=5.5)
        name_rows(axes, names, _NAME_WIDTH)
        axes.set_xticks(np.arange(len(budgets))[::step], labels[::step])
        axes.set_title("Win rate (%)")
    axes.set_xlabel(BUDGET_NAMES[ladder.budget])
    return figure


def _panels_of_rows(names: list[str], count: int) -> tuple[Figure, list[Axes]]:
    """Panels side by side, which share a row for each agent."""
    figure = empty_figure(0.75 + rows_height(len(names)), PAGE)
    panels = list(figure.subplots(1, count, sharey=True))
    name_rows(panels[0], names, _NAME_WIDTH, numbered=True)
    for axes in panels:
        axes.grid(axis="y")
    return figure, panels


def _lines(frame: DataFrame, names: list[str], x: str, y: str) -> tuple[Figure, Axes]:
    """A line with its band for each agent."""
    figure, axes = new_figure(2.4 + 0.14 * math.ceil(len(names) / 2))
    lines = []
    for name, colour, marker in zip(names, COLOURS, MARKERS, strict=False):
        rows = frame[frame["name"] == name]
        value, low, high = intervals_of(rows, y)
        axes.fill_between(rows[x], low, high, color=colour, alpha=0.18, linewidth=0)
        lines += axes.plot(rows[x], value, color=colour, marker=marker)
    axes.grid(axis="y")
    figure.legend(lines, figure_labels(names, 24), loc="outside upper center", ncols=2)
    return figure, axes
