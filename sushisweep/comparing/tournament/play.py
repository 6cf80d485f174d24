"""Playing the parts of a tournament that its ledger lacks, and reading them back."""

import itertools
import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from sushisweep.agents.agent_file import stored_agent
from sushisweep.arena.arena import Arena
from sushisweep.arena.batch import batch_size
from sushisweep.arena.fingerprint import play_fingerprint
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.stream import SeatedBatch, in_order
from sushisweep.comparing.tournament.outcomes import Outcomes
from sushisweep.comparing.tournament.plan import Part, TournamentPlan
from sushisweep.comparing.tournament.results import Tournament, results_of
from sushisweep.errors import InputError
from sushisweep.games.game_log import GameLog
from sushisweep.runs.folder import start
from sushisweep.runs.ledger import Ledger
from sushisweep.runs.manifest import Manifest, differences, listed_changes, write_manifest
from sushisweep.runs.reuse import plays_as_stored

log = logging.getLogger("sushisweep")

_CHANGES_SHOWN = 6


def opened(
    plan: TournamentPlan, folder: Path | None, stored: Manifest | None
) -> tuple[TournamentPlan, Ledger]:
    """Start a claimed folder, or go on with it if its games still apply."""
    if folder is None:
        return plan, Ledger()
    if stored is None:
        start(folder, "tournament", plan.to_dict(), play_fingerprint(plan.seated(), plan.rules))
        return plan, Ledger(folder)
    earlier = _without_changed_newcomers(stored.parsed(TournamentPlan.from_dict), plan)
    waves = dict(zip(earlier.names, earlier.waves or [0] * len(earlier.names), strict=True))
    newcomers = [name for name in plan.names if name not in waves]
    _check_applies(stored, earlier, plan, newcomers)
    fingerprint = play_fingerprint(plan.seated(), plan.rules)
    if newcomers or earlier.last_wave:
        wave_keys = earlier.wave_keys
        if newcomers:
            identities = (agent.identity for agent in plan.entrants)
            wave_keys += (f"{derive_seed(0, fingerprint, *identities):x}",)
        joined = tuple(waves.get(name, earlier.last_wave + 1) for name in plan.names)
        plan = replace(plan, waves=joined, wave_keys=wave_keys)
    write_manifest(folder, "tournament", plan.to_dict(), fingerprint)
    joining = f"; it keeps its games, and adds those of {', '.join(newcomers)}" * bool(newcomers)
    log.info("Resuming the tournament in %s%s.", folder, joining)
    return plan, Ledger(folder)


def _without_changed_newcomers(earlier: TournamentPlan, plan: TournamentPlan) -> TournamentPlan:
    """One that is dropped or edited takes its wave and all later ones with it."""
    now, joined = (
        {one.name: one.identity for one in plan.entrants},
        [*zip(earlier.entrants, earlier.waves, strict=False)],
    )
    first = min(
        (wave for one, wave in joined if wave and now.get(one.name) != one.identity), default=0
    )
    if not first:
        return earlier
    entrants, waves = zip(*(pair for pair in joined if pair[1] < first), strict=True)
    return replace(
        earlier, entrants=entrants, waves=waves, wave_keys=earlier.wave_keys[: first - 1]
    )


def _check_applies(
    stored: Manifest, earlier: TournamentPlan, plan: TournamentPlan, newcomers: list[str]
) -> None:
    folder, stayed = stored.path.parent, [one for one in plan.entrants if one.name not in newcomers]
    left_out: dict[str, Any] = {"notes": [], "waves": [], "wave_keys": []}
    old, new = (
        earlier.to_dict() | left_out,
        replace(plan, entrants=tuple(stayed)).to_dict() | left_out,
    )
    changes = [f"{name} was removed or renamed" for name in earlier.names if name not in plan.names]
    if not changes:
        if (
            replace(plan, entrants=earlier.entrants, waves=earlier.waves).total_games
            >= earlier.total_games
        ):
            old |= {"games": plan.games, "as_tag": plan.as_tag}
        for entry, one, other in zip(new["entrants"], stayed, earlier.entrants, strict=True):
            if one.identity == other.identity:  # a comment or an unused setting changes nothing
                entry.clear()
                entry |= stored_agent(other.named(one.name))
        changes = list(differences(json.loads(json.dumps(old)), json.loads(json.dumps(new))))
    if newcomers and (
        plan.mode == "fixed" or (plan.mode == "one_vs_all" and plan.names[0] in newcomers)
    ):
        changes.append(f"{newcomers[0]} would sit at every table")
    if changes:
        raise InputError(
            f"{folder} holds a different tournament: {listed_changes(changes, _CHANGES_SHOWN)}. "
            "Only more games and new entrants keep its games. Undo that, or choose another folder "
            "with --out"
        )
    seated = stored.parsed(TournamentPlan.from_dict).seated()
    if not plays_as_stored(stored.stamp, seated, plan.rules, plan.entrants):
        raise InputError(
            f"{folder} was played by an engine or a policy that plays differently from today's. "
            "`report` still opens it. Choose another folder with --out"
        )


def read_tournament(plan: TournamentPlan, ledger: Ledger, stamp: dict[str, Any]) -> Tournament:
    stored = ledger.entries.get("part", {})
    totals = defaultdict[tuple[int, int], Outcomes](lambda: Outcomes.none(len(plan.entrants)))
    for part in plan.parts():
        if part.key not in stored:
            raise InputError(
                "this tournament is unfinished, so its agents have not met equally often; run the "
                "same `tournament` command to finish it"
            )
        totals[part.wave, part.players].add(
            Outcomes.from_dict(stored[part.key], plan.present(part.wave), len(plan.entrants))
        )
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
            ledger.store("part", part.key, outcomes.to_dict(plan.present(part.wave)))
            outcomes = Outcomes.none(count)


def _batches(
    plan: TournamentPlan, parts: Iterator[Part], games: int, arena: Arena
) -> Iterator[tuple[Part, SeatedBatch]]:
    for part in parts:
        seed, begun = (
            derive_seed(plan.seed, "tournament", part.players, *[part.wave] * bool(part.wave)),
            0,
        )
        while begun < len(part.seating):
            # Each agent's searches fill lanes only with its own seats, so batches stay larger.
            size = max(batch_size(games, max(1, arena.backend.cores)), 32 * len(plan.entrants))
            seating = part.seating[begun : begun + size]
            yield part, SeatedBatch(plan.entrants, seating, plan.rules, seed, part.first + begun)
            begun, games = begun + len(seating), games - len(seating)
