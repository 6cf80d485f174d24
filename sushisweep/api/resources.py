"""What a function needs while it plays: cores to play on, and a folder to write to."""

from __future__ import annotations

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sushisweep.arena.arena import Arena, Threads
from sushisweep.io.text import PathLike

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("sushisweep")


def open_arena(threads: int | None, scheduler: str | Client | None) -> Arena:
    """An arena on this machine's threads, or on a Dask cluster."""
    if scheduler is None:
        return Arena(Threads(threads))
    if threads is not None:
        log.warning("threads is ignored on a cluster: each worker has its own number.")
    from sushisweep.arena.cluster import Cluster

    return Arena(Cluster(scheduler))


def claim_folder(
    folder: Path | None, kind: str, plan: Any, *game_files: PathLike | None
) -> AbstractContextManager[Any]:
    """A context that locks a result folder, if there is one, and gives its stored manifest."""
    if folder is None:
        return nullcontext()
    from sushisweep.report.redraw import report_files
    from sushisweep.runs.folder import claimed

    return claimed(folder, kind, report_files(kind, plan), game_files)
