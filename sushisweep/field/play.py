"""Playing the parts of a tournament that are not stored yet."""

import itertools
from collections.abc import Iterator

from sushisweep.arena.arena import Arena
from sushisweep.arena.batch import batch_size
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.stream import SeatedBatch, in_order
from sushisweep.field.outcomes import Outcomes
from sushisweep.field.plan import Part, Plan
from sushisweep.formats.game_log import GameLog
from sushisweep.study.ledger import Ledger


def play_tournament(
    plan: Plan, arena: Arena, ledger: Ledger | None = None, log: GameLog | None = None
) -> dict[int, Outcomes]:
    """By the number of players. A log needs every game, so stored ones are played again for it."""
    count, names = len(plan.entrants), plan.names
    totals = {players: Outcomes.none(count) for players in plan.players}
    stored, left = ledger.parts if ledger and not log else {}, plan.total_games
    done = set()
    for part in plan.parts() if stored else ():
        if part.key in stored:
            totals[part.players].add(Outcomes.from_dict(stored[part.key]))
            done.add((part.players, part.first))
            left -= len(part.seating)
    if arena.on_games:
        arena.on_games(plan.total_games - left)
    parts = (part for part in plan.parts() if (part.players, part.first) not in done)
    ahead, behind = itertools.tee(_batches(plan, parts, left, arena))
    tallies = in_order(arena, ((len(batch.seating), batch) for _, batch in ahead))
    outcomes = Outcomes.none(count)
    for tally, (part, batch) in zip(tallies, behind, strict=True):
        outcomes.add_games(batch.seating, tally.played[0])
        if log:
            log.write(tally.played[0], [[names[one] for one in row] for row in batch.seating])
        if batch.first + tally.games == part.first + len(part.seating):
            if ledger:
                ledger.store_part(part.key, outcomes.to_dict())
            totals[part.players].add(outcomes)
            outcomes = Outcomes.none(count)
    return totals


def _batches(
    plan: Plan, parts: Iterator[Part], games: int, arena: Arena
) -> Iterator[tuple[Part, SeatedBatch]]:
    for part in parts:
        seed, start = derive_seed(plan.seed, "tournament", part.players), 0
        while start < len(part.seating):
            # Each agent's searches fill lanes only with its own seats, so batches stay larger.
            size = max(batch_size(games, max(1, arena.backend.cores)), 32 * len(plan.entrants))
            seating = part.seating[start : start + size]
            yield part, SeatedBatch(plan.entrants, seating, plan.rules, seed, part.first + start)
            start, games = start + len(seating), games - len(seating)
