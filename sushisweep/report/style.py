"""The look of every figure: sized for a two-column paper, and legible when printed in grey."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from pandas import DataFrame

from sushisweep.report.fonts import drawable, use_fallback_fonts
from sushisweep.report.labels import short_labels

# Widths in inches.
COLUMN = 3.4
PAGE = 7.0

BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
GREY = "#8c8c8c"
# For lines that must be told apart, also in grey.
COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#000000", GREY)
MARKERS = "os^Dv<>P"

_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.columnspacing": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
# Rows, in inches. They move closer when there are too many for a page, down to a legible limit.
_ROW = 0.2
_DENSEST_ROW = 0.09
_ALL_ROWS = 7.5
_DENSE_FROM = 60  # rows, whose names then get smaller type
_MOST_NUMBERED_CELLS = 1000
_MOST_NUMBERED_COLUMNS = 36


class Intervals(NamedTuple):
    value: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def intervals_of(frame: DataFrame, column: str) -> Intervals:
    """A column, with those of the same name that end in `_low` and `_high`."""
    names = column, f"{column}_low", f"{column}_high"
    return Intervals(*(frame[name].to_numpy(float, na_value=np.nan) for name in names))


@contextmanager
def styled() -> Iterator[None]:
    """Draw in our style, whatever the user's Matplotlib settings. It also works as a decorator."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # `fonts.py` finds other fonts when the figure is saved, and gives its own warning.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def empty_figure(height: float, width: float) -> Figure:
    return Figure((width, height), dpi=150, layout="constrained")


def new_figure(height: float = 2.3, width: float = COLUMN) -> tuple[Figure, Axes]:
    figure = empty_figure(height, width)
    return figure, figure.add_subplot()


def rows_height(rows: int) -> float:
    """The inches that so many named rows need."""
    return min(_ROW * rows, max(_ALL_ROWS, _DENSEST_ROW * rows))


def figure_labels(names: Iterable[str], width: int) -> list[str]:
    """Users' names, made short and drawable. Different names stay different."""
    return short_labels(map(drawable, names), width)


def name_rows(axes: Axes, names: Iterable[str], width: int = 26, numbered: bool = False) -> None:
    """Label one row for each name, from the top down."""
    labels = figure_labels(names, width)
    if numbered:
        labels = [f"{label} ({number})" for number, label in enumerate(labels, start=1)]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    if len(labels) >= _DENSE_FROM:
        axes.tick_params(axis="y", labelsize=5.5)


def draw_intervals(axes: Axes, intervals: Intervals, shift: float = 0, **marker: Any) -> None:
    """A dot and its interval in each row. `shift` moves them down, by a share of a row."""
    rows = np.arange(len(intervals.value)) + shift
    marker = {"color": BLUE, "marker": "o"} | marker
    axes.hlines(rows, intervals.low, intervals.high, color=marker["color"], linewidth=1)
    axes.plot(intervals.value, rows, linestyle="none", **marker)
    axes.grid(True, axis="x")


def draw_shares(axes: Axes, shares: NDArray[np.float64], colours: str, font_size: float) -> None:
    """A grid of shares from 0 to 1, as percentages. A large grid has a colour bar instead."""
    palette = matplotlib.colormaps[colours]
    image = axes.imshow(
        100 * shares, cmap=palette, vmin=0, vmax=100, aspect="auto", interpolation="none"
    )
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if shares.size > _MOST_NUMBERED_CELLS or shares.shape[1] > _MOST_NUMBERED_COLUMNS:
        axes.figure.colorbar(image, fraction=0.03, pad=0.01, aspect=50)
        return
    for (row, column), share in np.ndenumerate(shares):
        if not np.isnan(share):
            is_dark = sum(palette(share)[:3]) < 1.45
            axes.text(
                column,
                row,
                f"{100 * share:.0f}",
                size=font_size,
                color="white" if is_dark else "black",
                ha="center",
                va="center",
                in_layout=False,
            )


@styled()
def figure_bytes(figure: Figure, format: str) -> bytes:
    """The same figure gives the same bytes, so a redrawn report changes no committed file."""
    if not use_fallback_fonts(figure):
        # Matplotlib would embed such a font as TrueType, and some viewers then show no text.
        matplotlib.rcParams["pdf.fonttype"] = 3
    stream = io.BytesIO()
    metadata = {"CreationDate": None} if format == "pdf" else None
    figure.savefig(stream, format=format, dpi=300, metadata=metadata)
    figure.set_layout_engine("none")  # the layout is settled, and costs as much as the drawing
    return stream.getvalue()
