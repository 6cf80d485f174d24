"""Writing a report of any kind into its folder: its tables, its figures and one page."""

import base64
import itertools
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from sushisweep.arena.matchup import derive_seed
from sushisweep.report.latex import latex_figure, latex_text
from sushisweep.report.markup import Table, csv_text, markdown_text
from sushisweep.report.style import COLUMN, figure_bytes
from sushisweep.report.templates import rendered
from sushisweep.runs.inventory import Inventory

Files = dict[str, str | bytes]  # by their paths inside the folder

_FIGURE_INDEX = ".figures.json"  # the key of the stored figures, and their widths
_NOTEBOOK_PIXELS_PER_INCH = 110


class Picture(NamedTuple):
    """The caption is not drawn into the figure. It stands beside it, on the page and in LaTeX."""

    name: str  # of its files
    draw: Callable[[], Figure]
    caption: str


class _Drawn(NamedTuple):
    png: bytes
    pdf: bytes
    width: float  # in inches


class MatrixCell(NamedTuple):
    text: str
    colour: str


class MatrixRow(NamedTuple):
    name: str
    label: str  # the name, shortened
    cells: list[MatrixCell]


@dataclass
class Report:
    title: str
    setting: str  # who played what
    caption: str  # of every table, between its title and its note
    tables: Sequence[Table]
    figures: Iterable[Picture]
    figures_key: str = ""  # if it has one, stored figures with the same key need no redrawing
    files: Files = field(default_factory=dict)  # any others
    verdict: str = ""
    warnings: Sequence[str] = ()
    method: Sequence[str] = ()  # paragraphs
    matrix: Sequence[MatrixRow] = ()  # a tournament's head-to-head results


def file_names(others: Iterable[str], tables: Iterable[str], figures: Iterable[str]) -> list[str]:
    """All the files that a report with these tables and figures may write."""
    return [
        *others,
        "report.html",
        *(f"tables/{name}.{suffix}" for name in tables for suffix in ("csv", "md", "tex")),
        *(f"figures/{name}.{suffix}" for name in figures for suffix in ("png", "pdf", "tex")),
    ]


def write_files(
    report: Report, folder: Path, stamp: dict[str, Any], seed: object, figures_from: Path | None
) -> None:
    """Figures are copied from that folder, if it has the same ones. Drawing takes far longer."""
    stored = _stored_figures(figures_from, report.figures_key) if figures_from else {}
    files = dict(report.files)
    run_label = _run_label(folder, report.caption, stamp["fingerprint"], seed)
    for table in report.tables:
        path = f"tables/{table.name}"
        caption = f"{table.title}. {report.caption} {table.note}"
        files[f"{path}.csv"] = csv_text(table.data)
        files[f"{path}.md"] = markdown_text(table, caption)
        files[f"{path}.tex"] = latex_text(table, caption, f"tab:{run_label}-{table.name}")
    pictures = {}
    widths = {}
    for picture in report.figures:
        path = f"figures/{picture.name}"
        label = f"fig:{run_label}-{picture.name}"
        png, pdf, width = stored.get(picture.name) or _drawn(picture)
        files[f"{path}.png"] = png
        files[f"{path}.pdf"] = pdf
        files[f"{path}.tex"] = latex_figure(picture.name, picture.caption, label, width > COLUMN)
        pictures[picture.name] = _embedded(picture, png, width)
        widths[picture.name] = width
    if report.figures_key:
        files[_FIGURE_INDEX] = json.dumps({"key": report.figures_key, "widths": widths})
    tables = {table.name: table for table in report.tables}
    files["report.html"] = rendered(
        "report.html", report=report, tables=tables, pictures=pictures, stamp=stamp
    )
    Inventory(folder).write(files)


def notebook_page(report: Report, table_names: Sequence[str], figure_count: int) -> str:
    """The verdict, the named tables (or else the first), and the first figures."""
    pictures = []
    for picture in itertools.islice(report.figures, figure_count):
        figure = picture.draw()
        pictures.append(_embedded(picture, figure_bytes(figure, "png"), figure.get_figwidth()))
    tables = [table for table in report.tables if table.name in table_names] or report.tables[:1]
    return rendered("notebook.html", report=report, tables=tables, pictures=pictures)


def _drawn(picture: Picture) -> _Drawn:
    figure = picture.draw()
    return _Drawn(figure_bytes(figure, "png"), figure_bytes(figure, "pdf"), figure.get_figwidth())


def _stored_figures(folder: Path, key: str) -> dict[str, _Drawn]:
    """Those with this key that are still as we wrote them."""
    inventory = Inventory(folder)
    index = json.loads(inventory.read(_FIGURE_INDEX) or "{}")
    stored = {}
    for name, width in index["widths"].items() if index.get("key") == key else ():
        png, pdf = (inventory.read(f"figures/{name}.{suffix}") for suffix in ("png", "pdf"))
        if png and pdf:
            stored[name] = _Drawn(png, pdf, width)
    return stored


def _run_label(folder: Path, *identity: object) -> str:
    """For LaTeX labels, which must differ when the tables of several runs meet in one paper."""
    words = re.findall("[a-z0-9]+", folder.absolute().name.lower())
    return "-".join([*words, f"{derive_seed(0, *identity) % 0x10000:04x}"])


def _embedded(picture: Picture, png: bytes, width: float) -> dict[str, Any]:
    return {
        "data": base64.b64encode(png).decode(),
        "caption": picture.caption,
        "is_wide": width > COLUMN,
        "width": round(_NOTEBOOK_PIXELS_PER_INCH * width),
    }
