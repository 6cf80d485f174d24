"""A folder's stored results, read back and written as its report.

Each kind imports its own parts, as a study's are slow to load.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

from sushisweep.report.write import write_files
from sushisweep.runs.manifest import read_manifest


def redraw(folder: Path) -> Any:
    """Returns the results."""
    manifest = read_manifest(folder)
    results, report = _reports_of(manifest.kind).read_report(manifest)
    write_files(report, manifest)
    return results


def report_files(kind: str, plan: object) -> list[str]:
    """All that the report of such a plan may write."""
    return list(_reports_of(kind).possible_files(plan))


def _reports_of(kind: str) -> Any:
    module = {"sweep": "study", "ladder": "series", "curve": "series"}.get(kind, kind)
    return import_module(f"sushisweep.report.{module}")
