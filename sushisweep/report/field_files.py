"""Writes the tables, figures and page of a tournament, and the files of a ladder."""

import json
from pathlib import Path

from sushisweep.errors import InputError
from sushisweep.field.budget_ladder import Ladder, ladder_tables
from sushisweep.field.results import Tournament, ranking_columns, ranking_table
from sushisweep.formats.inventory import Inventory
from sushisweep.report import field_figures
from sushisweep.report.cells import intervals, numbers
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.outputs import Files, figure_files, file_names, label_stem, table_files
from sushisweep.report.picks import picks_figure, picks_table, unfinished_table
from sushisweep.report.style import add_caption
from sushisweep.report.templates import embedded_pictures, rendered
from sushisweep.study.ledger import LEDGER

_FIGURES = ("ranking", "head-to-head", "by-players", "picks")


def tournament_names() -> list[str]:
    drawn = file_names([*_FIGURES, "unfinished"], _FIGURES)
    return ["summary.json", "agents.csv", "report.html", *drawn]


def write_tournament(result: Tournament, folder: Path) -> None:
    summary, numbers_text = result.summary, csv_text(result.agents)
    setting = (
        f"{summary['mode'].replace('_', ' ').capitalize()}; {summary['games']:,} games of "
        f"{', '.join(map(str, summary['players']))} players; {summary['rules']} rules; "
        f"seed {summary['seed']}."
    )
    setting = " ".join([setting, *summary["warnings"]])
    files: Files = {
        "summary.json": json.dumps(summary, indent=2) + "\n",
        "agents.csv": numbers_text,
    }
    tables, stem = _tournament_tables(result), label_stem(folder, numbers_text)
    for table in tables.values():
        files |= table_files(table, f"{table.title}. {setting} {table.note}", stem)
    figures = {
        "ranking": field_figures.ranking_figure(result.agents),
        "head-to-head": field_figures.head_to_head_figure(result.head_to_head),
        "picks": picks_figure(result.picks),
    }
    if "by-players" in tables:
        names = list(result.agents["name"])
        figures["by-players"] = field_figures.by_players_figure(result.by_players, names)
    for name, figure in figures.items():
        bars = " Intervals are 95%." * (name in ("ranking", "by-players"))
        is_linked = name == "ranking" and not result.agents["above_next"].all()
        key = " Dotted lines join neighbours that cannot be told apart." * is_linked
        files |= figure_files(name, add_caption(figure, setting + bars + key))
    files["report.html"] = rendered(
        "tournament.html",
        title=f"Tournament of {len(result.agents)} agents",
        setting=setting,
        summary=summary,
        tables=tables,
        pictures=embedded_pictures(files),
    )
    Inventory(folder).write(files)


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


def reserve_ladder(folder: Path) -> None:
    if (folder / LEDGER).exists():
        raise InputError(f"{folder} holds a study or a tournament; choose another folder")
    Inventory(folder).reserve(["ladder.csv", *file_names(["ladder", "matches"], ["ladder"])])


def write_ladder(ladder: Ladder, folder: Path, setting: str) -> None:
    """An earlier ladder is kept."""
    files: Files = {"ladder.csv": csv_text(ladder.rungs)}
    stem = label_stem(folder, files["ladder.csv"])
    for table in ladder_tables(ladder):
        files |= table_files(table, f"{table.title}. {setting} {table.note}", stem)
    files |= figure_files("ladder", add_caption(field_figures.ladder_figure(ladder.rungs), setting))
    Inventory(folder).write(files, keep_earlier=True)
