"""The report of a study, finished or not."""

import json
from collections.abc import Iterator

from sushisweep.agents.agent_file import agent_text
from sushisweep.report import curve_figures, experiment_figures, study_figures
from sushisweep.report.cells import setting_caption
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.picks import picks_figure
from sushisweep.report.study_tables import TABLE_NAMES, run_tables
from sushisweep.report.study_text import setting_text, verdict_text
from sushisweep.report.write import Files, Picture, Report, file_names, write_files
from sushisweep.runs.manifest import Manifest
from sushisweep.tuning.journal import JOURNAL
from sushisweep.tuning.record import RunRecord, read_run, record_of
from sushisweep.tuning.revisions import revision_folder
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep

# Each figure: the table whose rows it needs, how it is drawn, and what it shows.
_FIGURES = {
    "experiments": ("experiments", experiment_figures.experiments_figure, "Each experiment"),
    "contrasts": ("contrasts", experiment_figures.contrasts_figure, "Each contrast"),
    "sensitivity": ("curves", curve_figures.all_curves_figure, ""),
    "progress": ("agent", study_figures.progress_figure, "The search's trials, in order"),
    "heat-map": ("heat-map", study_figures.heat_map_figure, "Two parameters varied together"),
    "ablation": ("ablation", study_figures.ablation_figure, "What each tuned value adds"),
    "points": ("points", study_figures.points_figure, "Points by card type"),
    "picks": ("picks", lambda record: picks_figure(record.picks), "How often a card is taken"),
}


def possible_files(sweep: Sweep) -> list[str]:
    curves = [f"sensitivity-{dimension.name}" for dimension in sweep.space]
    others = "trials.csv", "curves.csv", "summary.json", "best.toml", JOURNAL
    return file_names(others, TABLE_NAMES, [*_FIGURES, *curves])


def read_results(manifest: Manifest) -> tuple[RunRecord, None]:
    return read_run(manifest.path.parent), None


def keep_earlier_revisions(manifest: Manifest) -> None:
    """Each gets its whole report, once, in a folder of its own."""
    folder = manifest.path.parent
    places = {
        number: revision_folder(folder, number) for number in range(1, len(manifest.revisions))
    }
    if lacking := [number for number in places if not (places[number] / "report.html").exists()]:
        for study in map(Study.read(manifest).at, lacking):
            place, revision = places[study.revision.number], study.revision
            write_files(report_of(record_of(study, place)), place, revision.stamp, study.sweep.seed)


def report_of(record: RunRecord, _: None = None) -> Report:
    sweep, tables = record.sweep, run_tables(record)
    files: Files = {
        "trials.csv": csv_text(record.trials),
        "curves.csv": csv_text(record.curves),
        "summary.json": json.dumps(record.summary, indent=2) + "\n",
    }
    if record.best is not None:
        caveat = "" if record.finished else "# The best so far, from an unfinished study.\n"
        files["best.toml"] = caveat + agent_text(record.best)
    title = sweep.name if record.finished else f"{sweep.name} (unfinished)"
    seats = setting_caption(sweep.agent, sweep.lineups, sweep.rules, varied=sweep.varied)
    return Report(
        title,
        setting_text(record),
        f"{title}: {seats}." if sweep.space else f"{title}.",
        list(tables.values()),
        _figures(
            record, tables, f"Tuning {seats}" if sweep.space else f"{title}; {sweep.rules} rules"
        ),
        files,
        verdict_text(record),
        record.summary["warnings"],
    )


def _figures(record: RunRecord, tables: dict[str, Table], seats: str) -> Iterator[Picture]:
    study = record.sweep.study
    games = {"progress": f"{record.summary['search_games']:,} games"}
    games |= dict.fromkeys(("experiments", "contrasts"), f"{study.games:,} games an experiment")
    games |= dict.fromkeys(("points", "picks"), f"{study.confirm_games:,} fresh games each")
    games |= dict.fromkeys(("heat-map", "ablation"), f"{study.curve_games:,} fresh games each")
    for name, (table, draw, shows) in _FIGURES.items():
        if table in tables and (record.sweep.space or name != "progress"):
            caption = f"{shows}. {seats}; {games[name]}." if shows else None
            yield Picture(name, draw(record), caption or curve_figures.study_caption(record))
    for name in curve_figures.curve_order(record):
        figure = curve_figures.sensitivity_figure(record, name)
        yield Picture(f"sensitivity-{name}", figure, curve_figures.study_caption(record, name))
