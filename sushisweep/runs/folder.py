"""Taking a result folder of any kind: lock it, then start it, resume it or refuse."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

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
    read_manifest,
    write_manifest,
)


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


def start(folder: Path, kind: str, plan: dict[str, Any], fingerprint: str, **more: object) -> None:
    """Whatever an earlier plan left in the folder now counts as the user's, and so is kept."""
    Inventory(folder).disown()
    if not (folder / LEDGER).exists():
        Ledger.create(folder)
    write_manifest(folder, kind, plan, fingerprint, **more)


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
