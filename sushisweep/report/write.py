"""Writing a report of any kind into its folder: tables, figures and one page."""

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


class Picture(NamedTuple):
    """A caption is never drawn: it stands beside the figure, in the page and in LaTeX."""

    name: str  # of its files
    figure: Figure
    caption: str


@dataclass
class Report:
    title: str
    setting: str  # who played what
    caption: str  # of every table, between its title and its note
    tables: Sequence[Table]
    figures: Iterable[Picture]  # drawn as they are needed
    files: Files = field(default_factory=dict)  # any others
    verdict: str = ""
    warnings: Sequence[str] = ()


def file_names(others: Iterable[str], tables: Iterable[str], figures: Iterable[str]) -> list[str]:
    """All that such a report may write."""
    names = [f"tables/{name}.{kind}" for name in tables for kind in ("csv", "md", "tex")]
    names += [f"figures/{name}.{kind}" for name in figures for kind in ("png", "pdf", "tex")]
    return [*others, "report.html", *names]


def write_files(report: Report, folder: Path, stamp: dict[str, Any], seed: object) -> None:
    files, pictures = dict(report.files), {}
    # Tables of different runs meet in one paper, where their labels must differ.
    words = re.findall("[a-z0-9]+", folder.absolute().name.lower())
    mark = derive_seed(0, report.caption, stamp["fingerprint"], seed)
    stem = "-".join([*words, f"{mark:014x}"[-4:]])
    for table in report.tables:
        caption, name = f"{table.title}. {report.caption} {table.note}", f"tables/{table.name}"
        files[f"{name}.csv"] = csv_text(table.data)
        files[f"{name}.md"] = markdown_text(table, caption)
        files[f"{name}.tex"] = latex_text(table, caption, f"tab:{stem}-{table.name}")
    for name, figure, caption in report.figures:
        files[f"figures/{name}.png"] = png = figure_bytes(figure, "png")
        files[f"figures/{name}.pdf"] = figure_bytes(figure, "pdf")
        is_wide = figure.get_figwidth() > COLUMN
        files[f"figures/{name}.tex"] = latex_figure(name, caption, f"fig:{stem}-{name}", is_wide)
        pictures[name] = {"data": base64.b64encode(png).decode(), "caption": caption}
    tables = {table.name: table for table in report.tables}
    page = rendered("report.html", report=report, tables=tables, pictures=pictures, stamp=stamp)
    Inventory(folder).write(files | {"report.html": page})


def notebook_page(report: Report, tables: Sequence[str], figures: int) -> str:
    """Its verdict, some tables and its first figures."""
    pictures = [
        {"data": base64.b64encode(figure_bytes(figure, "png")).decode(), "caption": caption}
        | {"width": round(110 * figure.get_figwidth())}
        for _, figure, caption in itertools.islice(report.figures, figures)
    ]
    shown = [table for table in report.tables if table.name in tables] or report.tables[:1]
    return rendered("notebook.html", report=report, tables=shown, pictures=pictures)
