"""Writes a run's tables, figures and page into its folder. It plays no game."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from matplotlib.figure import Figure
from pandas import DataFrame

from sushisweep.formats.agent_file import agent_text
from sushisweep.formats.files import write_atomically
from sushisweep.formats.text import PathLike
from sushisweep.report import experiment_figures, figures
from sushisweep.report.markup import Table, csv_text, latex_text, markdown_text
from sushisweep.report.page import page_text
from sushisweep.report.style import figure_bytes
from sushisweep.report.tables import TABLE_NAMES, curve_table, run_tables
from sushisweep.study.record import RunRecord, read_run

# Each figure, and the table whose rows it needs.
_FIGURES = {
    "experiments": ("experiments", experiment_figures.experiments_figure),
    "contrasts": ("contrasts", experiment_figures.contrasts_figure),
    "progress": ("leaders", figures.progress_figure),
    "heat-map": ("heat-map", figures.heat_map_figure),
    "ablation": ("ablation", figures.ablation_figure),
    "points": ("points", figures.points_figure),
}


def write_report(folder: PathLike) -> RunRecord:
    """Redraw everything that follows from a run's stored results, finished or not."""
    record = read_run(folder)
    folder, tables = record.folder, run_tables(record)
    write_atomically(folder / "trials.csv", csv_text(record.trials))
    write_atomically(folder / "curves.csv", csv_text(record.curves))
    write_atomically(folder / "summary.json", json.dumps(record.summary, indent=2) + "\n")
    if record.best is not None:
        caveat = "" if record.finished else "# The best so far, from an unfinished study.\n"
        write_atomically(folder / "best.toml", caveat + agent_text(record.best))
    source = record.sweep.name if record.finished else f"{record.sweep.name}, unfinished"
    for table in tables.values():
        _write_table(folder, table, f"{table.title} ({source}). {table.note}")
    pictures = {
        name: _write_figure(folder, name, figure) for name, figure in _figures(record, tables)
    }
    write_atomically(folder / "report.html", page_text(record, tables, pictures))
    _remove_outdated(record, set(tables), set(pictures))
    return record


def write_curve(frame: DataFrame, folder: PathLike) -> Path:
    """One curve's table and figure, named as in a run's folder. Returns the PNG file's path."""
    folder, name = Path(folder), f"sensitivity-{frame['parameter'].iloc[0]}"
    table = curve_table(frame)
    write_atomically(folder / "curves.csv", csv_text(frame))
    _write_table(folder, table, f"{table.title}. {table.note}")
    _write_figure(folder, name, figures.curve_figure(frame))
    return folder / "figures" / f"{name}.png"


def _figures(record: RunRecord, tables: dict[str, Table]) -> Iterator[tuple[str, Figure]]:
    for name, (table, draw) in _FIGURES.items():
        if table in tables:
            yield name, draw(record)
    measured = list(record.curves["parameter"])
    for name in dict.fromkeys([*record.importance["parameter"], *measured]):
        if name in measured:
            yield f"sensitivity-{name}", figures.sensitivity_figure(record, name)


def _write_table(folder: Path, table: Table, caption: str) -> None:
    path = folder / "tables" / table.name
    write_atomically(path.with_suffix(".csv"), csv_text(table.data))
    write_atomically(path.with_suffix(".md"), markdown_text(table, caption))
    write_atomically(path.with_suffix(".tex"), latex_text(table, caption))


def _write_figure(folder: Path, name: str, figure: Figure) -> bytes:
    png = figure_bytes(figure, "png")
    write_atomically(folder / "figures" / f"{name}.png", png)
    write_atomically(folder / "figures" / f"{name}.pdf", figure_bytes(figure, "pdf"))
    return png


def _remove_outdated(record: RunRecord, tables: set[str], pictures: set[str]) -> None:
    """An extended study has no curves for a while, and those of its old winner would mislead."""
    drawable = {*_FIGURES, *(f"sensitivity-{name}" for name in record.sweep.varied)}
    outdated = [f"figures/{name}.{kind}" for name in drawable - pictures for kind in ("png", "pdf")]
    for name in set(TABLE_NAMES) - tables:
        outdated += [f"tables/{name}.{kind}" for kind in ("csv", "md", "tex")]
    for name in outdated:
        with suppress(OSError):
            (record.folder / name).unlink()
