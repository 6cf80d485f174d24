"""The report of a tournament."""

import json
from collections.abc import Iterator

from sushisweep.comparing.tournament.plan import TournamentPlan
from sushisweep.comparing.tournament.play import read_tournament
from sushisweep.comparing.tournament.results import Tournament
from sushisweep.report import ranking_figures
from sushisweep.report.cells import intervals, numbers
from sushisweep.report.comparing_tables import ranking_columns, ranking_table
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.picks import picks_figure, picks_table, unfinished_table
from sushisweep.report.write import Picture, Report, file_names
from sushisweep.runs.ledger import Ledger
from sushisweep.runs.manifest import Manifest

_FIGURES = ("ranking", "head-to-head", "by-players", "picks")


def possible_files(_: TournamentPlan) -> list[str]:
    return file_names(["summary.json", "agents.csv"], [*_FIGURES, "unfinished"], _FIGURES)


def read_results(manifest: Manifest) -> tuple[Tournament, None]:
    plan, ledger = manifest.parsed(TournamentPlan.from_dict), Ledger(manifest.path.parent)
    return read_tournament(plan, ledger, manifest.stamp), None


def report_of(result: Tournament, _: object = None) -> Report:
    summary, tables = result.summary, _tournament_tables(result)
    setting = (
        f"{summary['mode'].replace('_', ' ').capitalize()}; {summary['games']:,} games of "
        f"{', '.join(map(str, summary['players']))} players; {summary['rules']} rules; "
        f"seed {summary['seed']}."
    )
    caption = " ".join([setting, *summary["warnings"]])
    return Report(
        f"Tournament of {len(result.agents)} agents",
        setting,
        caption,
        list(tables.values()),
        _figures(result, caption),
        {
            "summary.json": json.dumps(summary, indent=2) + "\n",
            "agents.csv": csv_text(result.agents),
        },
        summary["verdict"],
        summary["warnings"],
    )


def _figures(result: Tournament, caption: str) -> Iterator[Picture]:
    key = " Dotted lines join neighbours that cannot be told apart." * (
        not result.agents["above_next"].all()
    )
    figure = ranking_figures.ranking_figure(result.agents)
    yield Picture("ranking", figure, f"The ranking, with 95% intervals.{key} {caption}")
    figure = ranking_figures.head_to_head_figure(result.head_to_head)
    yield Picture("head-to-head", figure, f"Head to head. {caption}")
    yield Picture("picks", picks_figure(result.picks), f"How often a card is taken. {caption}")
    if result.by_players["players"].nunique() > 1:
        figure = ranking_figures.by_players_figure(result.by_players, list(result.agents["name"]))
        yield Picture("by-players", figure, f"Ratings by players, with 95% bands. {caption}")


def _tournament_tables(result: Tournament) -> dict[str, Table]:
    pairs, counts = result.head_to_head, result.by_players
    columns = {"agent": list(pairs["name"]), "rival": list(pairs["rival"])}
    columns["games"] = numbers(pairs["games"])
    columns["ahead (95%)"] = intervals(pairs, "ahead", "win_rate")
    note = "How often an agent finished ahead of a rival at its table. A tie counts half."
    tables = [
        ranking_table(result.agents),
        Table("head-to-head", "Head to head", note, pairs, columns),
        picks_table(result.picks),
        unfinished_table(result.unfinished),
    ]
    if counts["players"].nunique() > 1:
        columns = {"players": numbers(counts["players"])} | ranking_columns(counts)
        note = "Each number of players is rated alone. The ranking above pools them."
        tables.append(Table("by-players", "By the number of players", note, counts, columns))
    return {table.name: table for table in tables if table}
