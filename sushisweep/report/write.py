"""Writing a report of any kind into its folder: its tables, its figures and one page."""

import base64
import itertools
import re
from collections.abc import Iterable, Sequence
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

_NOTEBOOK_PIXELS_PER_INCH = 110


class Picture(NamedTuple):
    """The caption is not drawn into the figure. It stands beside it, on the page and in LaTeX."""

    name: str  # of its files
    figure: Figure
    caption: str

    @property
    def is_wide(self) -> bool:
        return self.figure.get_figwidth() > COLUMN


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
    figures: Iterable[Picture]  # may be drawn lazily
    files: Files = field(default_factory=dict)  # any others
    verdict: str = ""
    warnings: Sequence[str] = ()
    matrix: Sequence[MatrixRow] = ()  # a tournament's head-to-head results


def file_names(others: Iterable[str], tables: Iterable[str], figures: Iterable[str]) -> list[str]:
    """All the files that a report with these tables and figures may write."""
    return [
        *others,
        "report.html",
        *(f"tables/{name}.{suffix}" for name in tables for suffix in ("csv", "md", "tex")),
        *(f"figures/{name}.{suffix}" for name in figures for suffix in ("png", "pdf", "tex")),
    ]


def write_files(report: Report, folder: Path, stamp: dict[str, Any], seed: object) -> None:
    files = dict(report.files)
    run_label = _run_label(folder, report.caption, stamp["fingerprint"], seed)
    for table in report.tables:
        path = f"tables/{table.name}"
        caption = f"{table.title}. {report.caption} {table.note}"
        files[f"{path}.csv"] = csv_text(table.data)
        files[f"{path}.md"] = markdown_text(table, caption)
        files[f"{path}.tex"] = latex_text(table, caption, f"tab:{run_label}-{table.name}")
    pictures = {}
    for picture in report.figures:
        path = f"figures/{picture.name}"
        label = f"fig:{run_label}-{picture.name}"
        png = figure_bytes(picture.figure, "png")
        files[f"{path}.png"] = png
        files[f"{path}.pdf"] = figure_bytes(picture.figure, "pdf")
        files[f"{path}.tex"] = latex_figure(picture.name, picture.caption, label, picture.is_wide)
        pictures[picture.name] = _embedded(picture, png)
    tables = {table.name: table for table in report.tables}
    files["report.html"] = rendered(
        "report.html", report=report, tables=tables, pictures=pictures, stamp=stamp
    )
    Inventory(folder).write(files)


def notebook_page(report: Report, table_names: Sequence[str], figure_count: int) -> str:
    """The verdict, the named tables (or else the first), and the first figures."""
    pictures = [
        _embedded(picture, figure_bytes(picture.figure, "png"))
        for picture in itertools.islice(report.figures, figure_count)
    ]
    tables = [table for table in report.tables if table.name in table_names] or report.tables[:1]
    return rendered("notebook.html", report=report, tables=tables, pictures=pictures)


def _run_label(folder: Path, *identity: object) -> str:
    """For LaTeX labels, which must differ when the tables of several runs meet in one paper."""
    words = re.findall("[a-z0-9]+", folder.absolute().name.lower())
    return "-".join([*words, f"{derive_seed(0, *identity) % 0x10000:04x}"])


def _embedded(picture: Picture, png: bytes) -> dict[str, Any]:
    return {
        "data": base64.b64encode(png).decode(),
        "caption": picture.caption,
        "is_wide": picture.is_wide,
        "width": round(_NOTEBOOK_PIXELS_PER_INCH * picture.figure.get_figwidth()),
    }
