"""The folder of compiled code. Numba alone misses both damage and edits to a callee's file."""

import getpass
import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numba
import platformdirs
from filelock import FileLock

from sushisweep.engine import sources

log = logging.getLogger("sushisweep")

_SEAL = "checksum"


@contextmanager
def sound_cache() -> Iterator[Path | None]:
    """A folder that holds only intact code of these sources, locked against other processes."""
    if sources.hash_on_disk() != sources.HASH_AT_IMPORT:
        log.warning("The engine's files changed after they were imported; restart Python.")
        yield None
        return
    with ExitStack() as locks:
        for root in _roots():
            folder = root / f"{sources.HASH_AT_IMPORT}-numba{numba.__version__}"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                locks.enter_context(FileLock(folder / "lock"))
                _clear_if_damaged(folder)
            except OSError:
                continue
            yield folder
            with suppress(OSError):  # an unsealed cache is only compiled again
                (folder / _SEAL).write_bytes(_checksum(folder))
            return
    log.warning("No cache folder is writable, so every run compiles. Set SUSHISWEEP_CACHE.")
    yield None


def _roots() -> Iterator[Path]:
    if chosen := os.environ.get("SUSHISWEEP_CACHE") or os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield platformdirs.user_cache_path("sushisweep")
    try:
        private = Path(tempfile.gettempdir(), f"sushisweep-{getpass.getuser()}")
        private.mkdir(mode=0o700, exist_ok=True)
        # Cached code is executed, so another user's folder must never be trusted.
        is_mine = not hasattr(os, "getuid") or private.lstat().st_uid == os.getuid()
    except (OSError, KeyError, ImportError):
        return
    if is_mine:
        yield private


def _compiled_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*/*.nb[ci]"))


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in _compiled_files(folder):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest().encode()


def _clear_if_damaged(folder: Path) -> None:
    with (folder / _SEAL).open("a+b") as seal:  # which also shows that the folder is writable
        seal.seek(0)
        is_sound = seal.read() == _checksum(folder)
    if not is_sound and (damaged := _compiled_files(folder)):
        log.warning("The compiled engine in %s is damaged, so it is compiled again.", folder)
        for path in damaged:
            path.unlink()
