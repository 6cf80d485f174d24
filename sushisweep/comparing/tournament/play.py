"""Playing the parts of a tournament that its ledger lacks, and reading them back."""

import itertools
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sushisweep.arena.arena import Arena
from sushisweep.arena.batch import batch_size
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.signature import play_fingerprint
from sushisweep.arena.stream import SeatedBatch, in_order
from sushisweep.comparing.tournament.outcomes import Outcomes
from sushisweep.comparing.tournament.plan import Part, TournamentPlan
from sushisweep.comparing.tournament.results import Tournament, results_of
from sushisweep.errors import InputError
from sushisweep.games.game_log import GameLog
from sushisweep.runs.folder import check_resumable, start
from sushisweep.runs.ledger import Ledger
from sushisweep.runs.manifest import Manifest, differences, write_manifest

log = logging.getLogger("sushisweep")


def open_ledger(plan: TournamentPlan, folder: Path | None, stored: Manifest | None) -> Ledger:
    """Start a claimed folder, or go on with it if it holds the same tournament."""
    if folder is None:
        return Ledger()
    fingerprint = play_fingerprint(plan.entrants, plan.rules, max(plan.players))
    if stored is None:
        start(folder, "tournament", plan.to_dict(), fingerprint)
        return Ledger(folder)
    earlier = stored.parsed(TournamentPlan.from_dict)
    old, new = (json.loads(json.dumps(one.to_dict())) | {"notes": []} for one in (earlier, plan))
    if plan.total_games >= earlier.total_games:
        old |= {"games": plan.games, "as_tag": plan.as_tag}
    check_resumable(stored, fingerprint, list(differences(old, new)), "games")
    write_manifest(folder, "tournament", plan.to_dict(), stored.stamp)
    log.info("Resuming the tournament in %s.", folder)
    return Ledger(folder)


def read_tournament(plan: TournamentPlan, ledger: Ledger, stamp: dict[str, Any]) -> Tournament:
    stored = ledger.entries.get("part", {})
    totals = {players: Outcomes.none(len(plan.entrants)) for players in plan.players}
    for part in plan.parts():
        if part.key not in stored:
            raise InputError(
                "this tournament is unfinished, so its agents have not met equally often; run the "
                "same `tournament` command to finish it"
            )
        totals[part.players].add(Outcomes.from_dict(stored[part.key]))
    return results_of(plan, totals, stamp)


def play_tournament(plan: TournamentPlan, arena: Arena, ledger: Ledger, written: GameLog) -> None:
    """A log needs every game, so stored ones are played again for it."""
    count, names = len(plan.entrants), plan.names
    stored = set() if written else set(ledger.entries.get("part", ()))
    left = sum(len(part.seating) for part in plan.parts() if part.key not in stored)
    if arena.on_games:
        arena.on_games(plan.total_games - left)
    parts = (part for part in plan.parts() if part.key not in stored)
    ahead, behind = itertools.tee(_batches(plan, parts, left, arena))
    tallies = in_order(arena, ((len(batch.seating), batch) for _, batch in ahead))
    outcomes = Outcomes.none(count)
    for tally, (part, batch) in zip(tallies, behind, strict=True):
        outcomes.add_games(batch.seating, tally.played[0])
        if written:
            written.write(tally.played[0], [[names[one] for one in row] for row in batch.seating])
        if batch.first + tally.games == part.first + len(part.seating):
            ledger.store("part", part.key, outcomes.to_dict())
            outcomes = Outcomes.none(count)


def _batches(
    plan: TournamentPlan, parts: Iterator[Part], games: int, arena: Arena
) -> Iterator[tuple[Part, SeatedBatch]]:
    for part in parts:
        seed, begun = derive_seed(plan.seed, "tournament", part.players), 0
        while begun < len(part.seating):
            # Each agent's searches fill lanes only with its own seats, so batches stay larger.
            size = max(batch_size(games, max(1, arena.backend.cores)), 32 * len(plan.entrants))
            seating = part.seating[begun : begun + size]
            yield part, SeatedBatch(plan.entrants, seating, plan.rules, seed, part.first + begun)
            begun, games = begun + len(seating), games - len(seating)
