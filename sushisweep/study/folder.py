"""Taking a folder for a run: lock it, then start it, resume it or refuse."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from sushisweep.arena.signature import play_fingerprint, signature
from sushisweep.errors import InputError, SushisweepError
from sushisweep.formats.files import make_folder
from sushisweep.study.ledger import LEDGER, Ledger
from sushisweep.study.manifest import (
    MANIFEST,
    TOURNAMENT,
    Manifest,
    package_versions,
    read_manifest,
    refused_changes,
    write_manifest,
)
from sushisweep.study.migration import with_flat_budgets
from sushisweep.sweep import Sweep

log = logging.getLogger("sushisweep")

_OUTPUTS = ("study.db", "summary.json", "trials.csv", "best.toml", "curves.csv", "report.html")
_CHANGES_SHOWN = 6


@contextmanager
def claimed(folder: Path, sweep: Sweep) -> Iterator[tuple[Sweep, Ledger]]:
    """The sweep as stored and its ledger, for this process alone."""
    with locked(folder):
        yield _resume(folder, sweep) if _holds_a_run(folder) else _start(folder, sweep)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock of a killed run."""
    make_folder(folder)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{folder} is in use by another run; wait for it, or choose another folder with --out"
        ) from None
    except OSError as error:
        kind = InputError if isinstance(error, PermissionError) else SushisweepError
        raise kind(f"{folder}: cannot write here ({error.strerror}); choose another") from None
    try:
        yield
    finally:
        lock.release()


def _holds_a_run(folder: Path) -> bool:
    # An empty ledger alone is what a run leaves when it is killed in its first moment.
    if (folder / MANIFEST).exists() or not (folder / LEDGER).exists():
        return (folder / MANIFEST).exists()
    return (folder / TOURNAMENT).exists() or bool(Ledger(folder).trials)


def _start(folder: Path, sweep: Sweep) -> tuple[Sweep, Ledger]:
    for name in _OUTPUTS:
        if (folder / name).exists():
            raise InputError(
                f"{folder} has a {name} but no {MANIFEST}, so it is damaged or not a run's own; "
                "choose another folder with --out"
            )
    manifest = Manifest(sweep, signature(), _fingerprint(sweep), package_versions())
    Ledger.create(folder)
    write_manifest(folder, manifest)
    return sweep, Ledger(folder)


def _fingerprint(sweep: Sweep) -> str:
    tables = (*sweep.tables, *sweep.experiments)
    players = 1 + max(len(seats.opponents) for seats in tables)
    return play_fingerprint(sweep.agents(), sweep.rules, players)


def _resume(folder: Path, sweep: Sweep) -> tuple[Sweep, Ledger]:
    manifest = read_manifest(folder)
    ledger = Ledger(folder)
    if sweep.fixed_order is None:
        sweep = sweep.model_copy(update={"fixed_order": manifest.sweep.fixed_order})
    if manifest.flat_budgets and refused_changes(
        sweep, flat := with_flat_budgets(sweep, manifest.sweep)
    ):
        log.warning("This study keeps the iterations that its budgets were first converted to.")
        sweep = flat
    if changes := refused_changes(manifest.sweep, sweep):
        raise InputError(
            f"{folder} holds a different sweep: {some_of(changes)}. Only budget, trials, "
            "confirm_games and curve_games may change, and only upwards. Undo that, or "
            "choose another folder with --out"
        )
    fingerprint = _fingerprint(sweep)
    refuse_other_engine(
        folder, manifest.signature, manifest.fingerprint, fingerprint, manifest.versions
    )
    if manifest.sweep.study != sweep.study:
        ledger.reopen()
        write_manifest(folder, replace(manifest, sweep=sweep, fingerprint=fingerprint))
    if ledger.finished:
        log.info("The study in %s is already finished.", folder)
        return sweep, ledger
    log.info("Resuming %s, which has %d trials.", folder, len(ledger.trials))
    for name, version in package_versions().items():
        if name in ("optuna", "numpy") and manifest.versions.get(name) != version:
            log.warning(
                "The study began with %s %s. With %s, its next trials may be different ones.",
                *(name, manifest.versions.get(name), version),
            )
    return sweep, ledger


def some_of(changes: list[str]) -> str:
    more = len(changes) - _CHANGES_SHOWN
    return "; ".join(changes[:_CHANGES_SHOWN]) + (f"; and {more} more" if more > 0 else "")


def refuse_other_engine(
    folder: Path, signed: str, stored: str | None, fingerprint: str, versions: dict[str, str]
) -> None:
    hashes = {
        "signature": (signed, signature()),
        "agents' fingerprint": (stored or fingerprint, fingerprint),
    }
    for what, (then, now) in hashes.items():
        if then != now:
            raise InputError(
                f"{folder} was played by an engine that plays differently: its {what} was {then} "
                f"and is now {now}. `report` and `export` still open it. Choose another folder "
                "with --out, or go back to the engine that wrote it "
                f"(sushisweep {versions.get('sushisweep')})"
            )
