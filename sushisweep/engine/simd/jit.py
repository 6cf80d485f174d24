"""Compiling the kernels that Python calls."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
from numba.core import event

from sushisweep.engine.simd.cache import sound_cache

log = logging.getLogger("sushisweep")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# No reference counts and no Python-style division checks: kernels own no memory and never raise.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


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
                with sound_cache() as folder:
                    self._compiled = self._compile(folder)
        return self._compiled

    def _compile(self, folder: Path | None) -> Any:
        usual = numba.config.CACHE_DIR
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
