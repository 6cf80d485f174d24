"""Taking a result folder of any kind: lock it, then start it, resume it or refuse."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sushisweep.arena.signature import SIGNATURE
from sushisweep.errors import InputError, SushisweepError
from sushisweep.io.text import PathLike
from sushisweep.io.writing import make_folder
from sushisweep.runs.inventory import Inventory
from sushisweep.runs.ledger import LEDGER, Ledger
from sushisweep.runs.manifest import (
    KINDS,
    MANIFEST,
    Manifest,
    manifest_path,
    package_versions,
    read_manifest,
    write_manifest,
)

log = logging.getLogger("sushisweep")

_CHANGES_SHOWN = 6


@contextmanager
def claimed(
    folder: Path, kind: str, outputs: Sequence[str], logs: Iterable[PathLike | None] = ()
) -> Iterator[Manifest | None]:
    """The folder for this process alone, and its manifest if it has one.

    Before any game, it refuses a folder in which the `outputs` could not be written. `logs` are
    other files that the command writes.
    """
    own = {(folder / name).resolve() for name in (*outputs, MANIFEST, LEDGER)}
    if clashes := [path for path in logs if path and Path(path).resolve() in own]:
        raise InputError(f"{clashes[0]} is one of the {KINDS[kind]}'s own files; name another")
    with _locked(folder):
        # An empty ledger alone is what a run leaves when it is killed in its first moment.
        is_ours = manifest_path(folder) or ((folder / LEDGER).exists() and Ledger(folder).entries)
        stored = read_manifest(folder, kind) if is_ours else None
        Inventory(folder).reserve(outputs, is_ours=stored is not None)
        yield stored


def start(folder: Path, kind: str, plan: dict[str, Any], fingerprint: str) -> None:
    """Whatever an earlier plan left in the folder now counts as the user's, and so is kept."""
    Inventory(folder).disown()
    if not (folder / LEDGER).exists():
        Ledger.create(folder)
    write_manifest(
        folder,
        kind,
        plan,
        {"signature": SIGNATURE, "fingerprint": fingerprint, "versions": package_versions()},
    )


def check_resumable(stored: Manifest, fingerprint: str, changes: list[str], rising: str) -> None:
    """`changes` are those of the plan, in words. `rising` names what may be raised."""
    folder, noun, versions = stored.path.parent, KINDS[stored.kind], stored.stamp["versions"]
    if changes:
        more = len(changes) - _CHANGES_SHOWN
        listed = "; ".join(changes[:_CHANGES_SHOWN]) + (f"; and {more} more" if more > 0 else "")
        raise InputError(
            f"{folder} holds a different {noun}: {listed}. Only {rising} may change, and only "
            "upwards. Undo that, or choose another folder with --out"
        )
    if (then := stored.stamp["fingerprint"]) != fingerprint:
        raise InputError(
            f"{folder} was played by an engine that plays these agents differently: their "
            f"fingerprint was {then} and is now {fingerprint}. `report` and `export` still open "
            "it. Choose another folder with --out, or go back to the engine that wrote it "
            f"(sushisweep {versions.get('sushisweep')})"
        )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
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
