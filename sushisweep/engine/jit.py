"""Compiling the kernels that Python calls, into a cache that cannot go stale."""

import functools
import getpass
import hashlib
import logging
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
import platformdirs
from numba.core import event

log = logging.getLogger("sushisweep")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# No reference counts and no Python-style division checks: kernels own no memory and never raise.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@functools.cache
def source_hash() -> str:
    """A hash of every file that compiled code or its tables depend on."""
    package = Path(__file__).parent.parent
    shared = [package / name for name in ("cards.py", "edges.py", "parameters.py")]
    digest = hashlib.sha256()
    for path in [*shared, *sorted((package / "engine").rglob("*.py"), key=Path.as_posix)]:
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@functools.cache
def cache_folder() -> Path | None:
    """A writable folder named after the sources; Numba alone misses edits to a callee's file."""
    chosen = os.environ.get("SUSHISWEEP_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
    for root in (chosen, platformdirs.user_cache_dir("sushisweep"), _private_temporary_folder):
        try:
            place = root() if callable(root) else root
            if place:
                folder = Path(place, f"{source_hash()}-numba{numba.__version__}")
                folder.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                return folder
        except (OSError, KeyError):
            continue
    log.warning("No cache folder is writable, so every run compiles. Set SUSHISWEEP_CACHE.")
    return None


def _private_temporary_folder() -> Path | None:
    folder = Path(tempfile.gettempdir(), f"sushisweep-{getpass.getuser()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    # Cached code is executed, so another user's folder must never be trusted.
    is_mine = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
    return folder if is_mine else None


class _Announcer(event.Listener):
    """Says once that compiling has begun; loading from the cache raises no event."""

    said = False

    def on_start(self, _: object) -> None:
        if not self.said:
            self.said = True
            log.info("Compiling the engine for this processor (under a minute, once).")

    def on_end(self, _: object) -> None:
        pass


class Entry(Generic[Arguments, Result]):
    """A kernel that Python calls, with whole numbers only. It is cached and frees the GIL."""

    _lock = threading.Lock()

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self._function = function
        self._compiled: Any = None

    def load(self) -> Any:
        """Compile the kernel or read it from the cache."""
        with self._lock:
            if self._compiled is None:
                self._compiled = self._compile()
        return self._compiled

    def _compile(self) -> Any:
        folder, usual = cache_folder(), numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder or usual)
        try:
            compiled = numba.njit(nogil=True, cache=bool(folder), **_OPTIONS)(self._function)
        finally:
            numba.config.CACHE_DIR = usual
        signature = (numba.int64,) * self._function.__code__.co_argcount
        with event.install_listener("numba:compile", _Announcer()):
            try:
                compiled.compile(signature)
            except OSError as error:
                if not compiled.signatures:
                    raise
                log.warning("The compiled engine could not be cached: %s", error)
        compiled.disable_compile()
        return compiled

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return cast(Result, (self._compiled or self.load())(*args, **kwargs))
