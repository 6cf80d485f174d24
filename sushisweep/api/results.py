"""Reading result folders, and redrawing their reports."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from sushisweep.io.text import PathLike

if TYPE_CHECKING:
    from pandas import DataFrame

    from sushisweep.comparing.ladder import Ladder
    from sushisweep.comparing.tournament.results import Tournament
    from sushisweep.tuning.record import RunRecord


def read_run(folder: PathLike, revision: int | None = None) -> RunRecord:
    """Read a study's folder, by default at its latest revision. This plays and writes nothing."""
    from sushisweep.report.redraw import displayed
    from sushisweep.tuning import record

    return cast("RunRecord", displayed("sweep", record.read_run(folder, revision)))


def write_report(folder: PathLike) -> RunRecord | Tournament | Ladder | DataFrame:
    """Redraw the tables, figures and page of any result folder, and return its results."""
    from sushisweep.report.redraw import redraw

    return cast("RunRecord | Tournament | Ladder | DataFrame", redraw(Path(folder)))
