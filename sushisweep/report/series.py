"""The reports of a ladder and of a curve."""

from functools import partial

from pandas import DataFrame

from sushisweep.comparing.ladder import Ladder
from sushisweep.comparing.series import Series, read_series, results_of
from sushisweep.report.cells import setting_caption
from sushisweep.report.comparing_tables import ladder_tables, sensitivity_table
from sushisweep.report.curve_figures import curve_caption, curve_figure
from sushisweep.report.markup import csv_text
from sushisweep.report.ranking_figures import ladder_figure
from sushisweep.report.write import Picture, Report, file_names
from sushisweep.runs.manifest import Manifest


def possible_files(series: Series) -> list[str]:
    if series.kind == "ladder":
        return file_names(["ladder.csv"], ["ladder", "matches"], ["ladder"])
    return file_names(["curves.csv"], ["curves"], [f"sensitivity-{series.parameter}"])


def read_results(manifest: Manifest) -> tuple[Ladder | DataFrame, Series]:
    series, points = read_series(manifest)
    return results_of(series, points), series


def report_of(results: Ladder | DataFrame, series: Series) -> Report:
    if isinstance(results, Ladder):
        return _ladder_report(results, series)
    return _curve_report(results, series)


def _ladder_report(ladder: Ladder, series: Series) -> Report:
    lineup = series.setting.lineup
    their_budgets = ", ".join(dict.fromkeys(opponent.budget_text for opponent in lineup.opponents))
    setting = (
        f"Against {lineup.name} ({their_budgets}); {series.setting.rules} rules; "
        f"{series.games:,} games per budget; 95% intervals."
    )
    return Report(
        title="A ladder of budgets",
        setting=setting,
        caption=setting,
        tables=ladder_tables(ladder),
        figures=[
            Picture("ladder", partial(ladder_figure, ladder), f"Win rate by budget. {setting}")
        ],
        files={"ladder.csv": csv_text(ladder.rungs)},
    )


def _curve_report(curve: DataFrame, series: Series) -> Report:
    parameter = series.parameter
    setting = setting_caption(
        series.agents[0], [series.setting.lineup], series.setting.rules, varied=[parameter]
    )
    caption = curve_caption(curve, setting)
    return Report(
        title=f"Sensitivity to {parameter}",
        setting=f"{setting}.",
        caption=f"{setting}.",
        tables=[sensitivity_table(curve)],
        figures=[Picture(f"sensitivity-{parameter}", partial(curve_figure, curve), caption)],
        files={"curves.csv": csv_text(curve)},
    )
