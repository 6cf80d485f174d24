"""The look of every figure: sized for a two-column paper, and legible in grey."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from pandas import DataFrame

from sushisweep.report.cells import shortened

COLUMN, PAGE = 3.4, 7.0  # widths in inches
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#8c8c8c"
_STYLE = {
    "font.size": 8, "axes.titlesize": 8, "xtick.labelsize": 7, "ytick.labelsize": 7,
    "legend.fontsize": 7, "legend.frameon": False, "legend.columnspacing": 1.0,
    "axes.spines.top": False, "axes.spines.right": False, "axes.linewidth": 0.6,
    "axes.axisbelow": True, "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6", "grid.linewidth": 0.5, "lines.linewidth": 1.1, "lines.markersize": 3.2,
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}  # fmt: skip


@contextmanager
def styled() -> Iterator[None]:
    """Also a decorator. The user's own Matplotlib settings never reach a figure."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(height: float = 2.3, width: float = COLUMN) -> tuple[Figure, Axes]:
    figure = Figure((width, height), dpi=150, layout="constrained")
    return figure, figure.add_subplot()


def name_rows(axes: Axes, names: Iterable[str], longest: int = 26) -> None:
    """One row for each name, from the top down."""
    labels = [shortened(name, longest) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(axis="x")


def spans(frame: DataFrame, *columns: str) -> list[NDArray[np.float64]]:
    """A value, its low end and its high end. One name stands for all three."""
    names = columns if len(columns) > 1 else [columns[0] + end for end in ("", "_low", "_high")]
    return [frame[name].to_numpy(float, na_value=np.nan) for name in names]


def draw_rows(axes: Axes, span: list[NDArray[np.float64]], shift: float = 0, **marker: Any) -> None:
    """A dot and its interval in each row."""
    value, low, high = span
    rows, marker = np.arange(len(value)) + shift, {"color": BLUE, "marker": "o"} | marker
    axes.hlines(rows, low, high, color=marker["color"], linewidth=1)
    axes.plot(value, rows, linestyle="none", **marker)


def draw_shares(axes: Axes, shares: NDArray[np.float64], colours: str, size: float = 7) -> None:
    """A grid of shares from 0 to 1, each also written as a percentage. A size of 0 writes none."""
    palette = matplotlib.colormaps[colours]
    axes.imshow(shares, cmap=palette, vmin=0, vmax=1, aspect="auto")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for (row, column), share in np.ndenumerate(shares):
        if size and not np.isnan(share):
            ink = "white" if sum(palette(share)[:3]) < 1.45 else "black"
            axes.text(column, row, f"{100 * share:.0f}", size=size, c=ink, ha="center", va="center")


@styled()
def figure_bytes(figure: Figure, format: str) -> bytes:
    """The same figure gives the same bytes, so a redrawn report changes no committed file."""
    stream = io.BytesIO()
    metadata = {"CreationDate": None} if format == "pdf" else None
    figure.savefig(stream, format=format, dpi=300, metadata=metadata)
    figure.set_layout_engine("none")  # the layout is settled, and costs as much as the drawing
    return stream.getvalue()
