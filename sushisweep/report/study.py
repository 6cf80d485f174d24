"""The report of a study, finished or not."""

import json
from collections.abc import Iterator

from matplotlib.figure import Figure

from sushisweep.agents.agent_file import agent_text
from sushisweep.report import curve_figures, experiment_figures, study_figures
from sushisweep.report.cells import setting_caption
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.picks import picks_figure
from sushisweep.report.study_tables import TABLE_NAMES, run_tables
from sushisweep.report.study_text import setting_text, verdict_text
from sushisweep.report.style import add_caption
from sushisweep.report.write import Files, Report, file_names
from sushisweep.runs.manifest import Manifest
from sushisweep.tuning.record import RunRecord, read_run
from sushisweep.tuning.sweep import Sweep

# Each figure, and the table whose rows it needs.
_FIGURES = {
    "experiments": ("experiments", experiment_figures.experiments_figure),
    "contrasts": ("contrasts", experiment_figures.contrasts_figure),
    "progress": ("agent", study_figures.progress_figure),
    "sensitivity": ("curves", curve_figures.all_curves_figure),
    "heat-map": ("heat-map", study_figures.heat_map_figure),
    "ablation": ("ablation", study_figures.ablation_figure),
    "points": ("points", study_figures.points_figure),
    "picks": ("picks", lambda record: picks_figure(record.picks)),
}


def possible_files(sweep: Sweep) -> list[str]:
    curves = [f"sensitivity-{dimension.name}" for dimension in sweep.space]
    others = "trials.csv", "curves.csv", "summary.json", "best.toml", "study.db"
    return file_names(others, TABLE_NAMES, [*_FIGURES, *curves])


def read_report(manifest: Manifest) -> tuple[RunRecord, Report]:
    record = read_run(manifest.path.parent)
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
    return record, Report(
        title,
        setting_text(record),
        f"{title}: {seats}." if sweep.space else f"{title}.",
        list(tables.values()),
        _figures(record, tables, f"Tuning {seats}"),
        files,
        verdict_text(record),
        record.summary["warnings"],
    )


def _figures(
    record: RunRecord, tables: dict[str, Table], seats: str
) -> Iterator[tuple[str, Figure]]:
    sweep, study = record.sweep, record.sweep.study
    for name, (table, draw) in _FIGURES.items():
        if table not in tables or (name == "progress" and not sweep.space):
            continue
        figure = draw(record)
        if sweep.space and name != "sensitivity":
            fresh = study.confirm_games if name in ("points", "picks") else study.curve_games
            spent = f"{record.summary['search_games']:,} games"
            add_caption(
                figure,
                f"{seats}; {spent if name == 'progress' else f'{fresh:,} fresh games each'}.",
            )
        yield name, figure
    for name in curve_figures.curve_order(record):
        yield f"sensitivity-{name}", curve_figures.sensitivity_figure(record, name)
