"""The report of a study, finished or not."""

import functools
import json
from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from sushisweep._version import __version__
from sushisweep.agents.agent_file import agent_text
from sushisweep.arena.matchup import derive_seed
from sushisweep.report import condition_figures, experiment_figures, study_curves, study_figures
from sushisweep.report.cells import fixed_texts, sweep_caption
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.picks import PICKS_CAPTION, picks_figure
from sushisweep.report.study_method import method_paragraphs
from sushisweep.report.study_tables import TABLE_NAMES, run_tables
from sushisweep.report.study_text import setting_text, verdict_text
from sushisweep.report.write import Files, Picture, Report, file_names, write_files
from sushisweep.runs.manifest import Manifest
from sushisweep.tuning.journal import JOURNAL
from sushisweep.tuning.record import RunRecord, read_run, record_of
from sushisweep.tuning.revisions import revision_folder
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.sweep_file import sweep_table

# All that `_figures` may draw, beside one for each curve and each key.
_FIGURES = (
    "experiments",
    "contrasts",
    "conditions",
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
    if keys := sweep.conditions[0].levels:
        others += ["conditions.csv", "interactions.csv"]
        curves += [f"curves-by-{key}" for key in keys]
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
        write_files(report, own_folder, study.revision.stamp, study.sweep.seed, folder)


def report_of(record: RunRecord, _: None = None) -> Report:
    sweep = record.sweep
    files: Files = {
        "trials.csv": csv_text(record.trials),
        "curves.csv": csv_text(record.curves),
        "summary.json": json.dumps(record.summary, indent=2) + "\n",
    }
    if sweep.conditions[0].levels:
        files["conditions.csv"] = csv_text(record.conditions)
        files["interactions.csv"] = csv_text(record.interactions)
    if record.best is not None:
        caveat = "" if record.finished else "# The best so far, from an unfinished study.\n"
        if fixed := fixed_texts(sweep):
            caveat += f"# The study played it with {', and '.join(fixed)}. Set what you need.\n"
        files["best.toml"] = caveat + agent_text(record.best)
    title = sweep.name if record.finished else f"{sweep.name} (unfinished)"
    if sweep.space:
        setting = sweep_caption(sweep, sweep.agent)
        figure_setting = f"Tuning {setting}"
        table_caption = (
            f"{figure_setting}." if record.finished else f"{figure_setting}; unfinished."
        )
    else:
        table_caption = f"{title}."
        figure_setting = f"{title}; {sweep.rules_text} rules"
    tables = run_tables(record)
    return Report(
        title=title,
        setting=setting_text(record),
        caption=table_caption,
        tables=list(tables.values()),
        figures=_figures(record, tables, figure_setting),
        figures_key=_figures_key(record, tables),
        files=files,
        verdict=verdict_text(record),
        method=method_paragraphs(record),
        warnings=record.summary["warnings"],
    )


def _figures(record: RunRecord, tables: dict[str, Table], setting: str) -> Iterator[Picture]:
    """A figure is drawn if its table has rows. A notebook shows only the first ones."""

    def picture(name: str, draw: Callable[..., Figure], caption: str, *more: str) -> Picture:
        return Picture(name, functools.partial(draw, record, *more), caption)

    study = record.sweep.study
    experiment_games = f"{setting}; {study.games:,} games per experiment."
    curve_games = f"{setting}; {study.curve_games:,} fresh games each."
    confirm_games = f"{setting}; {study.confirm_games:,} fresh games each."
    if "experiments" in tables:
        caption = f"The result of each experiment. {experiment_games}"
        yield picture("experiments", experiment_figures.experiments_figure, caption)
    if "contrasts" in tables:
        caption = f"Differences between experiments. {experiment_games}"
        yield picture("contrasts", experiment_figures.contrasts_figure, caption)
    if "conditions" in tables and record.sweep.space:
        games = record.conditions["games"].max()
        caption = f"The result in each condition. {setting}; {games:,} fresh games each."
        yield picture("conditions", condition_figures.conditions_figure, caption)
    for key in dict.fromkeys(record.curves_by_condition["key"]):
        caption = study_curves.caption_by_key(record, key)
        yield picture(f"curves-by-{key}", condition_figures.curves_figure, caption, key)
    if "curves" in tables:
        caption = study_curves.overview_caption(record)
        yield picture("sensitivity", study_curves.overview_figure, caption)
    if "agent" in tables and record.sweep.space:
        games = record.summary["search_games"]
        caption = f"The search's trials, in order. {setting}; {games:,} games."
        yield picture("progress", study_figures.progress_figure, caption)
    if "heat-map" in tables:
        caption = f"Two parameters varied together. {curve_games}"
        yield picture("heat-map", study_figures.heat_map_figure, caption)
    if "ablation" in tables:
        caption = f"What each change adds to the best agent. {curve_games}"
        yield picture("ablation", study_figures.ablation_figure, caption)
    if "points" in tables:
        caption = f"Points by kind of card. {confirm_games}"
        yield picture("points", study_figures.points_figure, caption)
    if "picks" in tables:
        draw = functools.partial(picks_figure, record.picks)
        yield Picture("picks", draw, f"{PICKS_CAPTION}. {confirm_games}")
    for parameter in study_curves.curve_order(record):
        caption = study_curves.sensitivity_caption(record, parameter)
        yield picture(
            f"sensitivity-{parameter}", study_curves.sensitivity_figure, caption, parameter
        )


def _figures_key(record: RunRecord, tables: dict[str, Table]) -> str:
    """A hash of all that the figures show. They have neither the title nor the revisions."""
    shown = [table.data for name, table in tables.items() if name != "revisions"]
    sweep = sweep_table(record.sweep) | {"name": ""}
    return f"{derive_seed(0, __version__, sweep, *map(csv_text, [record.trials, *shown])):x}"
