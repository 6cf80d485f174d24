"""The reports of a ladder and of a curve."""

from pandas import DataFrame

from sushisweep.comparing.ladder import Ladder
from sushisweep.comparing.series import Series, read_series, results_of
from sushisweep.report.cells import setting_caption
from sushisweep.report.comparing_tables import ladder_tables, sensitivity_table
from sushisweep.report.curve_figures import curve_caption, curve_figure
from sushisweep.report.markup import csv_text
from sushisweep.report.ranking_figures import ladder_figure
from sushisweep.report.write import Files, Picture, Report, file_names
from sushisweep.runs.manifest import Manifest


def possible_files(series: Series) -> list[str]:
    if series.kind == "ladder":
        return file_names(["ladder.csv"], ["ladder", "matches"], ["ladder"])
    return file_names(["curves.csv"], ["curves"], [f"sensitivity-{series.parameter}"])


def read_results(manifest: Manifest) -> tuple[Ladder | DataFrame, Series]:
    series, points = read_series(manifest)
    return results_of(series, points), series


def report_of(found: Ladder | DataFrame, series: Series) -> Report:
    return _of_ladder(series, found) if isinstance(found, Ladder) else _of_curve(series, found)


def _of_ladder(series: Series, ladder: Ladder) -> Report:
    seats = series.setting.lineup
    theirs = ", ".join(dict.fromkeys(one.budget_text for one in seats.opponents))
    setting = (
        f"Against {seats.name} ({theirs}); {series.setting.rules} rules; "
        f"{series.games:,} games a rung; 95% intervals."
    )
    figures = [Picture("ladder", ladder_figure(ladder), f"Win rate by budget. {setting}")]
    files: Files = {"ladder.csv": csv_text(ladder.rungs)}
    return Report("A ladder of budgets", setting, setting, ladder_tables(ladder), figures, files)


def _of_curve(series: Series, curve: DataFrame) -> Report:
    name, where = series.parameter, series.setting
    setting = setting_caption(series.agents[0], [where.lineup], where.rules, varied=[name])
    figures = [Picture(f"sensitivity-{name}", curve_figure(curve), curve_caption(curve, setting))]
    files: Files = {"curves.csv": csv_text(curve)}
    tables = [sensitivity_table(curve)]
    return Report(f"Sensitivity to {name}", f"{setting}.", f"{setting}.", tables, figures, files)
