"""A tournament's folder: start it, resume it or refuse, and read it back."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sushisweep.arena.signature import play_fingerprint, signature
from sushisweep.errors import InputError
from sushisweep.field.outcomes import Outcomes
from sushisweep.field.plan import Plan
from sushisweep.field.results import Tournament, results_of
from sushisweep.formats.files import write_atomically
from sushisweep.study.folder import locked, refuse_other_engine, some_of
from sushisweep.study.ledger import LEDGER, Ledger, damaged
from sushisweep.study.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    TOURNAMENT,
    differences,
    package_versions,
    refuse_newer_format,
)
from sushisweep.study.migration import with_one_budget

log = logging.getLogger("sushisweep")
_STAMP = ("format_version", "signature", "fingerprint", "versions")


def holds_a_tournament(folder: Path) -> bool:
    return (folder / TOURNAMENT).is_file() and not (folder / MANIFEST).exists()


@contextmanager
def claimed(folder: Path, plan: Plan) -> Iterator[Ledger]:
    with locked(folder):
        if (folder / MANIFEST).exists():
            raise InputError(f"{folder} holds a study; choose another folder with --out")
        fingerprint = play_fingerprint(plan.entrants, plan.rules, max(plan.players))
        values = FORMAT_VERSION, signature(), fingerprint, package_versions()
        stamp: dict[str, Any] = dict(zip(_STAMP, values, strict=True))
        if (folder / TOURNAMENT).exists():
            stored, stamp = _read(folder)
            _refuse_changes(folder, stored, plan)
            then = stamp["signature"], stamp["fingerprint"]
            refuse_other_engine(folder, *then, fingerprint, stamp["versions"])
            log.info("Resuming the tournament in %s.", folder)
        elif (folder / LEDGER).exists():
            raise damaged(folder / TOURNAMENT, "it is missing")
        text = json.dumps(stamp | {"tournament": plan.to_dict()}, indent=1) + "\n"
        write_atomically(folder / TOURNAMENT, text)
        if not (folder / LEDGER).exists():
            Ledger.create(folder)
        yield Ledger(folder)


def read_tournament(folder: Path) -> Tournament:
    (plan, stamp), stored = _read(folder), Ledger(folder).parts
    totals = {players: Outcomes.none(len(plan.entrants)) for players in plan.players}
    for part in plan.parts():
        if part.key not in stored:
            raise InputError(
                f"{folder}: this tournament is unfinished, so its agents have not met equally "
                "often; run the same `tournament` command to finish it"
            )
        totals[part.players].add(Outcomes.from_dict(stored[part.key]))
    return results_of(plan, totals, stamp)


def _read(folder: Path) -> tuple[Plan, dict[str, Any]]:
    path = folder / TOURNAMENT
    refuse_newer_format(path)
    try:
        data = json.loads(path.read_bytes())
        with_one_budget(data["tournament"]["entrants"])
        return Plan.from_dict(data["tournament"]), {key: data[key] for key in _STAMP}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is damaged, or sushisweep did not write it; choose another folder with --out"
        ) from None


def _refuse_changes(folder: Path, stored: Plan, given: Plan) -> None:
    old, new = (json.loads(json.dumps(plan.to_dict())) | {"notes": []} for plan in (stored, given))
    if given.total_games >= stored.total_games:
        old |= {"games": given.games, "as_tag": given.as_tag}
    if changes := list(differences(old, new, "")):
        raise InputError(
            f"{folder} holds a different tournament: {some_of(changes)}. Only games may change, "
            "and only upwards. Undo that, or choose another folder with --out"
        )
