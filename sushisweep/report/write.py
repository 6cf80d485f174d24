"""Writing a report of any kind into its folder: tables, figures and one page."""

import base64
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from matplotlib.figure import Figure

from sushisweep.arena.matchup import derive_seed
from sushisweep.report.latex import latex_text
from sushisweep.report.markup import Table, csv_text, markdown_text
from sushisweep.report.style import figure_bytes
from sushisweep.report.templates import rendered
from sushisweep.runs.inventory import Inventory
from sushisweep.runs.manifest import Manifest

Files = dict[str, str | bytes]  # by their paths inside the folder


@dataclass
class Report:
    title: str
    setting: str  # who played what
    caption: str  # of every table, between its title and its note
    tables: Sequence[Table]
    figures: Iterable[tuple[str, Figure]]  # drawn as they are needed
    files: Files = field(default_factory=dict)  # any others
    verdict: str = ""
    warnings: Sequence[str] = ()


def file_names(others: Iterable[str], tables: Iterable[str], figures: Iterable[str]) -> list[str]:
    """All that such a report may write."""
    names = [f"tables/{name}.{kind}" for name in tables for kind in ("csv", "md", "tex")]
    names += [f"figures/{name}.{kind}" for name in figures for kind in ("png", "pdf")]
    return [*others, "report.html", *names]


def write_files(report: Report, manifest: Manifest) -> None:
    folder, files, pictures = manifest.path.parent, dict(report.files), {}
    # Tables of different runs meet in one paper, where their labels must differ.
    words = re.findall("[a-z0-9]+", folder.absolute().name.lower())
    mark = derive_seed(0, report.caption, manifest.stamp["fingerprint"], manifest.plan.get("seed"))
    stem = "-".join([*words, f"{mark:014x}"[-4:]])
    for table in report.tables:
        caption, name = f"{table.title}. {report.caption} {table.note}", f"tables/{table.name}"
        files[f"{name}.csv"] = csv_text(table.data)
        files[f"{name}.md"] = markdown_text(table, caption)
        files[f"{name}.tex"] = latex_text(table, caption, f"tab:{stem}-{table.name}")
    for name, figure in report.figures:
        files[f"figures/{name}.png"] = picture = figure_bytes(figure, "png")
        files[f"figures/{name}.pdf"] = figure_bytes(figure, "pdf")
        pictures[name] = base64.b64encode(picture).decode()
    tables = {table.name: table for table in report.tables}
    page = rendered(
        "report.html", report=report, tables=tables, pictures=pictures, stamp=manifest.stamp
    )
    Inventory(folder).write(files | {"report.html": page})
