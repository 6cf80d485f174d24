"""The files that stand for one table or figure in an output folder."""

import re
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from sushisweep.arena.matchup import derive_seed
from sushisweep.report.latex import latex_text
from sushisweep.report.markup import Table, csv_text, markdown_text
from sushisweep.report.style import figure_bytes

Files = dict[str, str | bytes]  # by their paths inside the folder


def file_names(tables: Iterable[str], figures: Iterable[str]) -> list[str]:
    names = [f"tables/{name}.{kind}" for name in tables for kind in ("csv", "md", "tex")]
    return names + [f"figures/{name}.{kind}" for name in figures for kind in ("png", "pdf")]


def label_stem(folder: Path, *identity: object) -> str:
    """Tables of different runs meet in one paper, where their labels must differ."""
    words = re.findall("[a-z0-9]+", folder.absolute().name.lower())
    return "-".join([*words, f"{derive_seed(0, *identity):014x}"[-4:]])


def table_files(table: Table, caption: str, stem: str) -> Files:
    return {
        f"tables/{table.name}.csv": csv_text(table.data),
        f"tables/{table.name}.md": markdown_text(table, caption),
        f"tables/{table.name}.tex": latex_text(table, caption, f"tab:{stem}-{table.name}"),
    }


def figure_files(name: str, figure: Figure) -> Files:
    return {f"figures/{name}.{kind}": figure_bytes(figure, kind) for kind in ("png", "pdf")}
