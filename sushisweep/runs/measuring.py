"""Filling a table of a ledger with games, from wherever a break left it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import Matchup
from sushisweep.arena.tally import Tally
from sushisweep.runs.ledger import Ledger, Planned

_SLICE = 65_536  # the most games of one row that a break can lose

Row = tuple[dict[str, Any], str, Matchup]  # its labels, a key that names its games, and those


def measure(arena: Arena, ledger: Ledger, table: str, rows: Sequence[Row]) -> None:
    """Store the table's plan, and play whatever part of its games the ledger lacks."""
    plan = []
    matchups = {}
    wanted = {(row.key, row.games) for rows in ledger.plans.values() for row in rows}
    for labels, key, matchup in rows:
        earlier = ledger.tallies.get(key, Tally())
        if earlier.games > matchup.games:
            key = f"{key} {matchup.games}"  # sums cannot be taken apart again
        elif 0 < earlier.games < matchup.games:
            if (key, earlier.games) in wanted:
                ledger.store("tally", f"{key} {earlier.games}", earlier.to_dict())
            if not earlier.style:  # so that all of its games are counted alike
                matchup = replace(matchup, watch="")
        matchups[key] = matchup
        plan.append(Planned(labels, key, matchup.games))
    ledger.store_plan(table, plan)

    def submit_rest(key: str) -> None:
        played = ledger.tallies.get(key, Tally()).games
        whole = matchups[key]
        if played < whole.games:
            games = min(whole.games - played, _SLICE)
            arena.submit(key, replace(whole, first=whole.first + played, games=games))

    for key in matchups:
        submit_rest(key)
    while arena.pending:
        key, tally = arena.next_finished()
        ledger.store("tally", key, (ledger.tallies.get(key, Tally()) + tally).to_dict())
        submit_rest(key)
