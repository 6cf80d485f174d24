"""The report of a tournament."""

import json
from collections.abc import Iterator
from functools import partial

from matplotlib import colormaps
from matplotlib.colors import to_hex
from pandas import DataFrame, isna

from sushisweep.comparing.tournament.plan import TournamentPlan
from sushisweep.comparing.tournament.play import read_tournament
from sushisweep.comparing.tournament.results import Tournament
from sushisweep.report import ranking_figures
from sushisweep.report.cells import intervals, numbers
from sushisweep.report.comparing_tables import ranking_columns, ranking_table
from sushisweep.report.labels import short_labels
from sushisweep.report.markup import Table, csv_text
from sushisweep.report.picks import PICKS_CAPTION, picks_figure, picks_table, unfinished_table
from sushisweep.report.write import MatrixCell, MatrixRow, Picture, Report, file_names
from sushisweep.runs.ledger import Ledger
from sushisweep.runs.manifest import Manifest

_FIGURES = ("ranking", "head-to-head", "by-players", "picks")
_TABLES = (*_FIGURES, "unfinished")
_NEVER_MET = "never met"


def possible_files(_: TournamentPlan) -> list[str]:
    return file_names(["summary.json", "agents.csv"], _TABLES, _FIGURES)


def read_results(manifest: Manifest) -> tuple[Tournament, None]:
    plan = manifest.parsed(TournamentPlan.from_dict)
    return read_tournament(plan, Ledger(manifest.path.parent), manifest.stamp), None


def report_of(result: Tournament, _: object = None) -> Report:
    summary = result.summary
    mode = summary["mode"].replace("_", " ").capitalize()
    players = ", ".join(map(str, summary["players"]))
    setting = (
        f"{mode}; {summary['games']:,} games of {players} players; {summary['rules']} rules; "
        f"seed {summary['seed']}."
    )
    caption = " ".join([setting, *summary["warnings"]])
    tables = [
        ranking_table(result.agents),
        _head_to_head_table(result.head_to_head),
        picks_table(result.picks),
        unfinished_table(result.unfinished),
        _by_players_table(result.by_players),
    ]
    return Report(
        title=f"Tournament of {len(result.agents)} agents",
        setting=setting,
        caption=caption,
        tables=[table for table in tables if table],
        figures=_figures(result, caption),
        files={
            "summary.json": json.dumps(summary, indent=2) + "\n",
            "agents.csv": csv_text(result.agents),
        },
        verdict=summary["verdict"],
        warnings=summary["warnings"],
        matrix=_matrix(result.head_to_head),
    )


def _figures(result: Tournament, caption: str) -> Iterator[Picture]:
    ranking = "The ranking, with 95% intervals."
    if not result.agents["above_next"].all():
        ranking += " Dotted lines join neighbours with no significant difference."
    yield Picture(
        "ranking", partial(ranking_figures.ranking_figure, result.agents), f"{ranking} {caption}"
    )
    yield Picture(
        "head-to-head",
        partial(ranking_figures.head_to_head_figure, result.head_to_head),
        f"Head to head. Rows and columns are numbered by rank. {caption}",
    )
    yield Picture("picks", partial(picks_figure, result.picks), f"{PICKS_CAPTION}. {caption}")
    if result.by_players["players"].nunique() > 1:
        yield Picture(
            "by-players",
            partial(
                ranking_figures.by_players_figure, result.by_players, list(result.agents["name"])
            ),
            f"Ratings by the number of players, with 95% intervals. {caption}",
        )


def _head_to_head_table(pairs: DataFrame) -> Table:
    shares = zip(pairs["games"], intervals(pairs, "ahead", "win_rate"), strict=True)
    columns = {
        "agent": list(pairs["name"]),
        "rival": list(pairs["rival"]),
        "games": numbers(pairs["games"]),
        "ahead (95%)": [share if games else _NEVER_MET for games, share in shares],
    }
    note = "How often an agent finished ahead of a rival in the same game. A tie counts as half."
    return Table("head-to-head", "Head to head", note, pairs, columns)


def _by_players_table(by_players: DataFrame) -> Table | None:
    if by_players["players"].nunique() == 1:
        return None
    columns = {"players": numbers(by_players["players"])} | ranking_columns(by_players)
    note = "Each number of players is rated separately here. The overall ranking pools them."
    return Table("by-players", "By the number of players", note, by_players, columns)


def _matrix(pairs: DataFrame) -> list[MatrixRow]:
    """The head-to-head shares for the page, where they can scroll and so stay legible."""
    shares = ranking_figures.shares_matrix(pairs)
    # The paler middle of the colour map, on which black digits stay readable.
    colours = [to_hex(colormaps["RdBu"](0.2 + 0.006 * percent)) for percent in range(101)]
    labels = short_labels(shares.index, 32)
    rows = []
    for rank, own_shares in enumerate(shares.to_numpy(float)):
        cells = []
        for share in own_shares:
            if isna(share):
                cells.append(MatrixCell("-", "#ddd"))
            else:
                percent = round(100 * share)
                cells.append(MatrixCell(str(percent), colours[percent]))
        cells[rank] = MatrixCell("", "#fff")
        rows.append(MatrixRow(shares.index[rank], labels[rank], cells))
    return rows
