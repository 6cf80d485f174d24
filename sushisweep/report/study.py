"""The report of a study, finished or not."""

import json
from collections.abc import Iterator

from sushisweep.agents.agent_file import agent_text
from sushisweep.report import experiment_figures, study_curves, study_figures
from sushisweep.report.cells import setting_caption
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.picks import PICKS_CAPTION, picks_figure
from sushisweep.report.study_tables import TABLE_NAMES, run_tables
from sushisweep.report.study_text import setting_text, verdict_text
from sushisweep.report.write import Files, Picture, Report, file_names, write_files
from sushisweep.runs.manifest import Manifest
from sushisweep.tuning.journal import JOURNAL
from sushisweep.tuning.record import RunRecord, read_run, record_of
from sushisweep.tuning.revisions import revision_folder
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep

# All that `_figures` may draw, beside one for each curve.
_FIGURES = (
    "experiments",
    "contrasts",
    "sensitivity",
    "progress",
    "heat-map",
    "ablation",
    "points",
    "picks",
)


def possible_files(sweep: Sweep) -> list[str]:
    curves = [f"sensitivity-{dimension.name}" for dimension in sweep.space]
    others = ["trials.csv", "curves.csv", "summary.json", "best.toml", JOURNAL]
    return file_names(others, TABLE_NAMES, [*_FIGURES, *curves])


def read_results(manifest: Manifest) -> tuple[RunRecord, None]:
    return read_run(manifest.path.parent), None


def keep_earlier_revisions(manifest: Manifest) -> None:
    """Write the whole report of each earlier revision into its own folder, if it has none yet."""
    folder = manifest.path.parent
    unreported = [
        number
        for number in range(1, len(manifest.revisions))
        if not (revision_folder(folder, number) / "report.html").exists()
    ]
    if not unreported:
        return
    latest = Study.read(manifest)
    for number in unreported:
        study = latest.at(number)
        own_folder = revision_folder(folder, number)
        report = report_of(record_of(study, own_folder))
        write_files(report, own_folder, study.revision.stamp, study.sweep.seed)


def report_of(record: RunRecord, _: None = None) -> Report:
    sweep = record.sweep
    files: Files = {
        "trials.csv": csv_text(record.trials),
        "curves.csv": csv_text(record.curves),
        "summary.json": json.dumps(record.summary, indent=2) + "\n",
    }
    if record.best is not None:
        caveat = "" if record.finished else "# The best so far, from an unfinished study.\n"
        files["best.toml"] = caveat + agent_text(record.best)
    title = sweep.name if record.finished else f"{sweep.name} (unfinished)"
    if sweep.space:
        setting = setting_caption(sweep.agent, sweep.lineups, sweep.rules, sweep.varied)
        table_caption = f"{title}: {setting}."
        figure_setting = f"Tuning {setting}"
    else:
        table_caption = f"{title}."
        figure_setting = f"{title}; {sweep.rules} rules"
    tables = run_tables(record)
    return Report(
        title=title,
        setting=setting_text(record),
        caption=table_caption,
        tables=list(tables.values()),
        figures=_figures(record, tables, figure_setting),
        files=files,
        verdict=verdict_text(record),
        warnings=record.summary["warnings"],
    )


def _figures(record: RunRecord, tables: dict[str, Table], setting: str) -> Iterator[Picture]:
    """A figure is drawn if its table has rows. A notebook shows only the first ones."""
    study = record.sweep.study
    experiment_games = f"{setting}; {study.games:,} games per experiment."
    curve_games = f"{setting}; {study.curve_games:,} fresh games each."
    confirm_games = f"{setting}; {study.confirm_games:,} fresh games each."
    if "experiments" in tables:
        figure = experiment_figures.experiments_figure(record)
        yield Picture("experiments", figure, f"The result of each experiment. {experiment_games}")
    if "contrasts" in tables:
        figure = experiment_figures.contrasts_figure(record)
        yield Picture("contrasts", figure, f"Differences between experiments. {experiment_games}")
    if "curves" in tables:
        figure = study_curves.overview_figure(record)
        yield Picture("sensitivity", figure, study_curves.overview_caption(record))
    if "agent" in tables and record.sweep.space:
        games = record.summary["search_games"]
        caption = f"The search's trials, in order. {setting}; {games:,} games."
        yield Picture("progress", study_figures.progress_figure(record), caption)
    if "heat-map" in tables:
        figure = study_figures.heat_map_figure(record)
        yield Picture("heat-map", figure, f"Two parameters varied together. {curve_games}")
    if "ablation" in tables:
        figure = study_figures.ablation_figure(record)
        yield Picture("ablation", figure, f"What each tuned value adds. {curve_games}")
    if "points" in tables:
        figure = study_figures.points_figure(record)
        yield Picture("points", figure, f"Points by kind of card. {confirm_games}")
    if "picks" in tables:
        yield Picture("picks", picks_figure(record.picks), f"{PICKS_CAPTION}. {confirm_games}")
    for parameter in study_curves.curve_order(record):
        yield Picture(
            f"sensitivity-{parameter}",
            study_curves.sensitivity_figure(record, parameter),
            study_curves.sensitivity_caption(record, parameter),
        )
