"""Playing the parts of a tournament that its ledger lacks, and reading them back."""

import itertools
from collections.abc import Iterator
from typing import Any

from sushisweep.arena.arena import Arena
from sushisweep.arena.batch import batch_size
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.stream import SeatedBatch, in_order
from sushisweep.comparing.tournament.outcomes import Outcomes
from sushisweep.comparing.tournament.plan import Part, TournamentPlan
from sushisweep.comparing.tournament.results import Tournament, results_of
from sushisweep.errors import InputError
from sushisweep.games.game_log import GameLog
from sushisweep.runs.ledger import Ledger

# An agent's searches fill the engine's lanes only with its own seats, so a batch needs so many
# games for each entrant.
_LEAST_GAMES_PER_ENTRANT = 32


def play_tournament(plan: TournamentPlan, arena: Arena, ledger: Ledger, game_log: GameLog) -> None:
    """A game log needs every game, so with one the stored parts are played again."""
    names = plan.names
    stored = set() if game_log else set(ledger.entries.get("part", ()))
    games_left = sum(len(part.seating) for part in plan.parts() if part.key not in stored)
    if arena.on_games:
        arena.on_games(plan.total_games - games_left)
    parts = (part for part in plan.parts() if part.key not in stored)
    to_play, to_collect = itertools.tee(_batches(plan, parts, games_left, arena))
    tallies = in_order(arena, ((len(batch.seating), batch) for _, batch in to_play))
    outcomes = Outcomes.empty(len(names))
    for tally, (part, batch) in zip(tallies, to_collect, strict=True):
        [played] = tally.played
        outcomes.add_games(batch.seating, played)
        if game_log:
            game_log.write(played, [[names[agent] for agent in table] for table in batch.seating])
        is_part_finished = batch.first + tally.games == part.first + len(part.seating)
        if is_part_finished:
            ledger.store("part", part.key, outcomes.to_dict(plan.present(part.wave)))
            outcomes = Outcomes.empty(len(names))


def read_tournament(plan: TournamentPlan, ledger: Ledger, stamp: dict[str, Any]) -> Tournament:
    stored = ledger.entries.get("part", {})
    agents = len(plan.entrants)
    totals: dict[tuple[int, int], Outcomes] = {}
    for part in plan.parts():
        if part.key not in stored:
            raise InputError(
                "this tournament is unfinished, so its agents have not met equally often; run the "
                "same `tournament` command to finish it"
            )
        total = totals.setdefault((part.wave, part.players), Outcomes.empty(agents))
        total.add(Outcomes.from_dict(stored[part.key], plan.present(part.wave), agents))
    return results_of(plan, totals, stamp)


def _batches(
    plan: TournamentPlan, parts: Iterator[Part], games_left: int, arena: Arena
) -> Iterator[tuple[Part, SeatedBatch]]:
    least_size = _LEAST_GAMES_PER_ENTRANT * len(plan.entrants)
    for part in parts:
        later_wave = [part.wave] if part.wave else []
        seed = derive_seed(plan.seed, "tournament", part.players, *later_wave)
        start = 0
        while start < len(part.seating):
            size = max(batch_size(games_left, max(1, arena.backend.cores)), least_size)
            seating = part.seating[start : start + size]
            yield part, SeatedBatch(plan.entrants, seating, plan.rules, seed, part.first + start)
            start += len(seating)
            games_left -= len(seating)
