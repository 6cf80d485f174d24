"""Opening a tournament's folder: whether its stored games still apply, and who joins now."""

import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from sushisweep.agents.agent import MODIFIED
from sushisweep.arena.fingerprint import play_fingerprint
from sushisweep.arena.matchup import derive_seed
from sushisweep.comparing.tournament.plan import TournamentPlan
from sushisweep.errors import InputError
from sushisweep.runs.folder import start
from sushisweep.runs.ledger import Ledger
from sushisweep.runs.manifest import Manifest, differences, listed_changes, write_manifest
from sushisweep.runs.reuse import plays_as_stored

log = logging.getLogger("sushisweep")

_CHANGES_SHOWN = 6


def open_tournament(
    plan: TournamentPlan, folder: Path | None, stored: Manifest | None
) -> tuple[TournamentPlan, Ledger]:
    """Start or resume a claimed folder. In the returned plan, any newcomers form a new wave."""
    if folder is None:
        return plan, Ledger()
    if stored is None:
        start(folder, "tournament", plan.to_dict(), play_fingerprint(plan.seated(), plan.rules))
        return plan, Ledger(folder)

    stored_plan = stored.parsed(TournamentPlan.from_dict)
    plan = _with_stored_names(plan, stored_plan)
    earlier = _without_changed_waves(stored_plan, plan)
    newcomers = [name for name in plan.names if name not in earlier.names]
    if changes := _changes(earlier, plan, newcomers):
        raise InputError(
            f"{folder} holds a different tournament: {listed_changes(changes, _CHANGES_SHOWN)}. "
            "Its games are kept only if you add games or agents. Undo the change, or choose "
            "another folder with --out"
        )
    if not plays_as_stored(stored.stamp, stored_plan.seated(), plan.rules, plan.entrants):
        raise InputError(
            f"{folder} was played by an engine or a policy that plays differently from today's. "
            "`report` still opens it. Choose another folder with --out"
        )

    fingerprint = play_fingerprint(plan.seated(), plan.rules)
    if newcomers or earlier.last_wave:
        wave_by_name = dict(zip(earlier.names, earlier.entrant_waves.tolist(), strict=True))
        waves = tuple(wave_by_name.get(name, earlier.last_wave + 1) for name in plan.names)
        wave_keys = earlier.wave_keys
        if newcomers:
            identities = [agent.identity for agent in plan.entrants]
            wave_keys += (f"{derive_seed(0, fingerprint, *identities):x}",)
        plan = replace(plan, waves=waves, wave_keys=wave_keys)
    write_manifest(folder, "tournament", plan.to_dict(), fingerprint)
    if newcomers:
        message = "Resuming the tournament in %s; it keeps its games, and adds those of %s."
        log.info(message, folder, ", ".join(newcomers))
    else:
        log.info("Resuming the tournament in %s.", folder)
    return plan, Ledger(folder)


def _with_stored_names(plan: TournamentPlan, stored: TournamentPlan) -> TournamentPlan:
    """An entrant that is named after its changes keeps the name that it has in the folder."""
    vacant = {
        agent.identity: agent.name for agent in stored.entrants if agent.name not in plan.names
    }
    entrants = []
    for agent in plan.entrants:
        is_unlabelled = agent.changes or agent.name.startswith(MODIFIED)
        is_same = is_unlabelled and agent.name not in stored.names and agent.identity in vacant
        entrants.append(agent.named(vacant.pop(agent.identity)) if is_same else agent)
    return replace(plan, entrants=tuple(entrants))


def _without_changed_waves(earlier: TournamentPlan, plan: TournamentPlan) -> TournamentPlan:
    """If an agent that joined later was dropped or edited, discard its wave and all after it."""
    identities = {agent.name: agent.identity for agent in plan.entrants}
    joined = list(zip(earlier.entrants, earlier.entrant_waves.tolist(), strict=True))
    changed_waves = [
        wave for agent, wave in joined if wave > 0 and identities.get(agent.name) != agent.identity
    ]
    if not changed_waves:
        return earlier
    first_changed = min(changed_waves)
    return replace(
        earlier,
        entrants=tuple(agent for agent, wave in joined if wave < first_changed),
        waves=tuple(wave for _, wave in joined if wave < first_changed),
        wave_keys=earlier.wave_keys[: first_changed - 1],
    )


def _changes(earlier: TournamentPlan, plan: TournamentPlan, newcomers: list[str]) -> list[str]:
    """In words, every change that makes the earlier games unusable."""
    changes = [f"{name} was removed or renamed" for name in earlier.names if name not in plan.names]
    if not changes:
        changes = _changed_settings(earlier, plan)
    is_new_focus = plan.mode == "one_vs_all" and plan.names[0] in newcomers
    if is_new_focus or (plan.mode == "fixed" and newcomers):
        changes.append(f"{newcomers[0]} would sit at every table")
    return changes


def _changed_settings(earlier: TournamentPlan, plan: TournamentPlan) -> list[str]:
    """Of the tournament and of its earlier entrants, which are all still in the plan."""
    games_now = replace(plan, entrants=earlier.entrants, waves=earlier.waves).total_games
    if games_now >= earlier.total_games:  # more games only extend it
        earlier = replace(earlier, games=plan.games, as_tag=plan.as_tag)
    stayed = [agent for agent in plan.entrants if agent.name in earlier.names]
    entrants = [
        # A comment or an unused setting changes nothing.
        before.named(now.name) if now.identity == before.identity else now
        for before, now in zip(earlier.entrants, stayed, strict=True)
    ]
    later = replace(plan, entrants=tuple(entrants))
    return list(differences(_settings(earlier), _settings(later)))


def _settings(plan: TournamentPlan) -> Any:
    """The part of a plan that the user chose, as it would be read back from its file."""
    chosen = replace(plan, notes=(), waves=(), wave_keys=())
    return json.loads(json.dumps(chosen.to_dict()))
