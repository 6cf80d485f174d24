"""The report of a tournament."""

import json

from sushisweep.comparing.tournament.plan import TournamentPlan
from sushisweep.comparing.tournament.play import read_tournament
from sushisweep.comparing.tournament.results import Tournament
from sushisweep.report import ranking_figures
from sushisweep.report.cells import intervals, numbers
from sushisweep.report.comparing_tables import ranking_columns, ranking_table
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.picks import picks_figure, picks_table, unfinished_table
from sushisweep.report.style import add_caption
from sushisweep.report.write import Report, file_names
from sushisweep.runs.ledger import Ledger
from sushisweep.runs.manifest import Manifest

_FIGURES = ("ranking", "head-to-head", "by-players", "picks")


def possible_files(_: TournamentPlan) -> list[str]:
    return file_names(["summary.json", "agents.csv"], [*_FIGURES, "unfinished"], _FIGURES)


def read_report(manifest: Manifest) -> tuple[Tournament, Report]:
    plan, ledger = manifest.parsed(TournamentPlan.from_dict), Ledger(manifest.path.parent)
    result = read_tournament(plan, ledger, manifest.stamp)
    summary, tables = result.summary, _tournament_tables(result)
    setting = (
        f"{summary['mode'].replace('_', ' ').capitalize()}; {summary['games']:,} games of "
        f"{', '.join(map(str, summary['players']))} players; {summary['rules']} rules; "
        f"seed {summary['seed']}."
    )
    caption = " ".join([setting, *summary["warnings"]])
    figures = {
        "ranking": ranking_figures.ranking_figure(result.agents),
        "head-to-head": ranking_figures.head_to_head_figure(result.head_to_head),
        "picks": picks_figure(result.picks),
    }
    if "by-players" in tables:
        names = list(result.agents["name"])
        figures["by-players"] = ranking_figures.by_players_figure(result.by_players, names)
    for name, figure in figures.items():
        bars = " Intervals are 95%." * (name in ("ranking", "by-players"))
        is_linked = name == "ranking" and not result.agents["above_next"].all()
        key = " Dotted lines join neighbours that cannot be told apart." * is_linked
        add_caption(figure, caption + bars + key)
    return result, Report(
        f"Tournament of {len(result.agents)} agents",
        setting,
        caption,
        list(tables.values()),
        figures.items(),
        {
            "summary.json": json.dumps(summary, indent=2) + "\n",
            "agents.csv": csv_text(result.agents),
        },
        summary["verdict"],
        summary["warnings"],
    )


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
