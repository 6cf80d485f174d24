"""A study's folder: start it, or go on with it if it holds the same sweep."""

import logging
from pathlib import Path
from typing import Any

from sushisweep.arena.signature import play_fingerprint
from sushisweep.runs.folder import check_resumable, start
from sushisweep.runs.manifest import Manifest, differences, package_versions, write_manifest
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.sweep_file import load_sweep, sweep_table
from sushisweep.tuning.trials import StudyLedger

log = logging.getLogger("sushisweep")

EXTENDABLE = ("budget", "trials", "confirm_games", "curve_games")


def start_or_resume(
    folder: Path, sweep: Sweep, stored: Manifest | None
) -> tuple[Sweep, StudyLedger]:
    """The sweep as the folder has it, and its ledger."""
    if stored is None:
        start(folder, "sweep", sweep_table(sweep), _fingerprint(sweep))
        return sweep, StudyLedger(folder)
    earlier, ledger = stored.parsed(load_sweep), StudyLedger(folder)
    table = sweep_table(sweep)
    sweep = load_sweep({"fixed_order": bool(earlier.fixed_order)} | table)
    fingerprint = _fingerprint(sweep)
    check_resumable(stored, fingerprint, refused_changes(earlier, sweep), ", ".join(EXTENDABLE))
    if earlier.study != sweep.study:  # its conclusions go, and all its games stay
        ledger.forget("plan", "finished")
        write_manifest(
            folder, "sweep", sweep_table(sweep), stored.stamp | {"fingerprint": fingerprint}
        )
    if ledger.finished:
        log.info("The study in %s is already finished.", folder)
        return sweep, ledger
    log.info("Resuming %s, which has %d trials.", folder, len(ledger.trials))
    for name in ("optuna", "numpy"):
        then, now = stored.stamp["versions"].get(name), package_versions()[name]
        if then != now:
            log.warning(
                "The study began with %s %s. With %s, its next trials may differ.", name, then, now
            )
    return sweep, ledger


def _fingerprint(sweep: Sweep) -> str:
    players = 1 + max(len(seats.opponents) for seats in (*sweep.tables, *sweep.experiments))
    return play_fingerprint(sweep.agents(), sweep.rules, players)


def refused_changes(stored: Sweep, given: Sweep) -> list[str]:
    """Each difference, in words, that would mix results of two different studies."""
    old, new = _comparable(stored), _comparable(given)
    for key in EXTENDABLE:
        if key in old["study"] and key in new["study"]:
            old["study"][key] = max(old["study"][key], new["study"][key])
    changes = dict.fromkeys(differences(old, new))
    return sorted(changes, key=lambda change: not change.startswith("line"))


def _comparable(sweep: Sweep) -> dict[str, Any]:
    """The sweep under the keys of its file. What an agent is called does not change play."""
    data = sweep_table(sweep)
    data["fixed_order"] = bool(sweep.fixed_order)
    del data["agent"]["name"]
    for trial, entry in enumerate(data["experiments"]):
        del entry["agent"]["name"]
        if sweep.lineups_of(trial) == sweep.lineups:
            entry |= {"players": None, "opponents": []}
    for entry in (*data["lineups"], *data["experiments"]):
        for opponent in entry.get("opponents", ()):
            del opponent["name"]
    return data
