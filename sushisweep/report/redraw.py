"""A folder's stored results, read back and written as its report.

Parts are imported when they are needed, as a study's and Matplotlib are slow to load.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

from sushisweep.runs.manifest import read_manifest

_IN_A_NOTEBOOK = "result", "revisions", "experiments", "contrasts", "ranking", "ladder"


def redraw(folder: Path) -> Any:
    """Returns the results."""
    from sushisweep.report.write import write_files

    manifest = read_manifest(folder)
    reports = _reports_of(manifest.kind)
    results, plan = reports.read_results(manifest)
    write_files(reports.report_of(results, plan), folder, manifest.stamp, manifest.plan.get("seed"))
    if manifest.kind == "sweep":
        reports.keep_earlier_revisions(manifest)
    return displayed(manifest.kind, results, plan)


def displayed(kind: str, results: Any, plan: object = None) -> Any:
    """The results, able to show themselves in a notebook."""

    def page() -> str:
        from sushisweep.report.write import notebook_page

        return notebook_page(_reports_of(kind).report_of(results, plan), _IN_A_NOTEBOOK, 2)

    return results.displayed_as(page)


def report_files(kind: str, plan: object) -> list[str]:
    """All that the report of such a plan may write."""
    return list(_reports_of(kind).possible_files(plan))


def _reports_of(kind: str) -> Any:
    module = {"sweep": "study", "ladder": "series", "curve": "series"}.get(kind, kind)
    return import_module(f"sushisweep.report.{module}")
