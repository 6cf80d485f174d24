"""Reading a folder's stored results, and writing its report.

Each kind of folder has a module with `possible_files`, `read_results` and `report_of`. They are
imported only when needed, because Matplotlib and Optuna are slow to load.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from sushisweep.runs.manifest import read_manifest

_MODULES = {"sweep": "study", "tournament": "tournament", "ladder": "series", "curve": "series"}
_NOTEBOOK_TABLES = (
    "result",
    "conditions",
    "revisions",
    "experiments",
    "contrasts",
    "ranking",
    "ladder",
)
_NOTEBOOK_FIGURES = 2


def redraw(folder: Path, keep_figures: bool = False) -> Any:
    """Write the folder's report, and return its results. It may keep figures that are current."""
    from sushisweep.report.write import write_files

    manifest = read_manifest(folder)
    module = _module_for(manifest.kind)
    results, plan = module.read_results(manifest)
    report = module.report_of(results, plan)
    seed = manifest.plan.get("seed")
    write_files(report, folder, manifest.stamp, seed, folder if keep_figures else None)
    if manifest.kind == "sweep":
        module.keep_earlier_revisions(manifest)
    return displayed(manifest.kind, results, plan)


def displayed(kind: str, results: Any, plan: object = None) -> Any:
    """The same results, now able to show themselves in a notebook."""

    def page() -> str:
        from sushisweep.report.write import notebook_page

        report = _module_for(kind).report_of(results, plan)
        return notebook_page(report, _NOTEBOOK_TABLES, _NOTEBOOK_FIGURES)

    return results.displayed_as(page)


def report_files(kind: str, plan: object) -> list[str]:
    """All the files that the report of such a plan may write."""
    return list(_module_for(kind).possible_files(plan))


def _module_for(kind: str) -> ModuleType:
    return import_module(f"sushisweep.report.{_MODULES[kind]}")
