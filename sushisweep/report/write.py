"""Writes a run's tables, figures and page into its folder. It plays no game."""

import json
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from pandas import DataFrame

from sushisweep.errors import InputError
from sushisweep.formats.agent_file import agent_text
from sushisweep.formats.inventory import Inventory
from sushisweep.formats.text import PathLike
from sushisweep.report import curve_figures, experiment_figures, figures
from sushisweep.report.cells import setting_caption
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.outputs import Files, figure_files, file_names, label_stem, table_files
from sushisweep.report.picks import picks_figure
from sushisweep.report.style import add_caption
from sushisweep.report.tables import TABLE_NAMES, curve_table, run_tables
from sushisweep.report.templates import embedded_pictures, rendered
from sushisweep.report.text import setting_text, verdict_text
from sushisweep.study.manifest import MANIFEST
from sushisweep.study.record import RunRecord, read_run
from sushisweep.sweep import Sweep

_TOP_FILES = ("trials.csv", "curves.csv", "summary.json", "best.toml", "report.html")
# Each figure, and the table whose rows it needs.
_FIGURES = {
    "experiments": ("experiments", experiment_figures.experiments_figure),
    "contrasts": ("contrasts", experiment_figures.contrasts_figure),
    "progress": ("agent", figures.progress_figure),
    "sensitivity": ("curves", curve_figures.all_curves_figure),
    "heat-map": ("heat-map", figures.heat_map_figure),
    "ablation": ("ablation", figures.ablation_figure),
    "points": ("points", figures.points_figure),
    "picks": ("picks", lambda record: picks_figure(record.picks)),
}


def reserve_report(folder: Path, sweep: Sweep) -> None:
    """Before any game: refuse a folder in which the report could not be written."""
    Inventory(folder).reserve(_possible_files(sweep))


def _possible_files(sweep: Sweep) -> list[str]:
    curves = [f"sensitivity-{dimension.name}" for dimension in sweep.space]
    return [*_TOP_FILES, *file_names(TABLE_NAMES, [*_FIGURES, *curves])]


def write_report(folder: PathLike) -> RunRecord:
    """Redraw everything that follows from a run's stored results, finished or not."""
    record = read_run(folder)
    sweep, tables = record.sweep, run_tables(record)
    files: Files = {
        "trials.csv": csv_text(record.trials),
        "curves.csv": csv_text(record.curves),
        "summary.json": json.dumps(record.summary, indent=2) + "\n",
    }
    if record.best is not None:
        caveat = "" if record.finished else "# The best so far, from an unfinished study.\n"
        files["best.toml"] = caveat + agent_text(record.best)
    source = sweep.name if record.finished else f"{sweep.name}, unfinished"
    setting = (
        f"{setting_caption(sweep.agent, sweep.lineups, sweep.rules, varied=sweep.varied)}. "
        if sweep.space
        else ""
    )
    agents = (agent.identity for agent in sweep.agents())
    stem = label_stem(record.folder, sweep.name, sweep.seed, sweep.rules, *agents)
    for table in tables.values():
        files |= table_files(table, f"{table.title} ({source}). {setting}{table.note}", stem)
    for name, figure in _figures(record, tables):
        files |= figure_files(name, figure)
    files["report.html"] = rendered(
        "run.html",
        title=sweep.name,
        record=record,
        setting=setting_text(record),
        verdict=verdict_text(record),
        tables=tables,
        pictures=embedded_pictures(files),
        best_file=agent_text(record.best) if record.best else "",
    )
    inventory = Inventory(record.folder)
    inventory.write(files)
    # An extended study has no curves for a while, and those of its old winner would mislead.
    inventory.remove(_possible_files(sweep) - files.keys())
    return record


def reserve_curve(folder: Path, parameter: str) -> None:
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder}: a study's own curves are here; choose another folder")
    Inventory(folder).reserve(["curves.csv", *file_names(["curves"], [f"sensitivity-{parameter}"])])


def write_curve(frame: DataFrame, folder: Path, setting: str) -> None:
    """One curve's table and figure, named as in a run's folder. An earlier curve is kept."""
    table, numbers = curve_table(frame), csv_text(frame)
    files = table_files(
        table, f"{table.title}. {setting}. {table.note}", label_stem(folder, numbers)
    )
    files |= figure_files(
        f"sensitivity-{frame['parameter'].iloc[0]}", curve_figures.curve_figure(frame, setting)
    )
    Inventory(folder).write({"curves.csv": numbers, **files}, keep_earlier=True)


def _drawable(record: RunRecord, tables: dict[str, Table]) -> list[str]:
    names = [name for name, (table, _) in _FIGURES.items() if table in tables]
    return [name for name in names if name != "progress" or record.sweep.space]


def _figures(record: RunRecord, tables: dict[str, Table]) -> Iterator[tuple[str, Figure]]:
    sweep, study = record.sweep, record.sweep.study
    setting = (
        f"Tuning {setting_caption(sweep.agent, sweep.lineups, sweep.rules, varied=sweep.varied)}"
    )
    games = {
        "heat-map": study.curve_games,
        "ablation": study.curve_games,
        "points": study.confirm_games,
        "picks": study.confirm_games,
    }
    for name in _drawable(record, tables):
        figure = _FIGURES[name][1](record)
        if sweep.space and name != "sensitivity":
            count = (
                f"{games[name]:,} fresh games each"
                if name in games
                else f"{record.summary['search_games']:,} games"
            )
            add_caption(figure, f"{setting}; {count}.")
        yield name, figure
    for name in curve_figures.curve_order(record):
        yield f"sensitivity-{name}", curve_figures.sensitivity_figure(record, name)
