"""The reports of a ladder and of a curve."""

from pandas import DataFrame

from sushisweep.comparing.ladder import Ladder
from sushisweep.comparing.series import Series, read_series, results_of
from sushisweep.report.cells import setting_caption
from sushisweep.report.comparing_tables import ladder_tables, sensitivity_table
from sushisweep.report.curve_figures import curve_figure
from sushisweep.report.markup import csv_text
from sushisweep.report.ranking_figures import ladder_figure
from sushisweep.report.style import add_caption
from sushisweep.report.write import Files, Report, file_names
from sushisweep.runs.manifest import Manifest


def possible_files(series: Series) -> list[str]:
    if series.kind == "ladder":
        return file_names(["ladder.csv"], ["ladder", "matches"], ["ladder"])
    return file_names(["curves.csv"], ["curves"], [f"sensitivity-{series.parameter}"])


def read_report(manifest: Manifest) -> tuple[Ladder | DataFrame, Report]:
    series, points = read_series(manifest)
    found = results_of(series, points)
    return found, _of_ladder(series, found) if isinstance(found, Ladder) else _of_curve(
        series, found
    )


def _of_ladder(series: Series, ladder: Ladder) -> Report:
    seats = series.setting.lineup
    theirs = ", ".join(dict.fromkeys(one.budget_text for one in seats.opponents))
    setting = (
        f"Against {seats.name} ({theirs}); {series.setting.rules} rules; "
        f"{series.games:,} games a rung; 95% intervals."
    )
    figures = [("ladder", add_caption(ladder_figure(ladder.rungs), setting))]
    files: Files = {"ladder.csv": csv_text(ladder.rungs)}
    return Report("A ladder of budgets", setting, setting, ladder_tables(ladder), figures, files)


def _of_curve(series: Series, curve: DataFrame) -> Report:
    name, where = series.parameter, series.setting
    setting = setting_caption(series.agents[0], [where.lineup], where.rules, varied=[name])
    figures = [(f"sensitivity-{name}", curve_figure(curve, setting))]
    files: Files = {"curves.csv": csv_text(curve)}
    return Report(
        f"Sensitivity to {name}",
        f"{setting}.",
        f"{setting}.",
        [sensitivity_table(curve)],
        figures,
        files,
    )
