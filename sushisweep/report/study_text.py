"""What `run` and `report` print."""

import itertools
import textwrap
from dataclasses import replace

import numpy as np
from pandas import DataFrame

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import shortened, value_texts
from sushisweep.report.curve_figures import curve_order
from sushisweep.report.markup import Table
from sushisweep.report.published import agreement_text
from sushisweep.report.study_tables import run_tables
from sushisweep.tuning.record import RunRecord

_WIDTH = 100


def summary_text(record: RunRecord) -> str:
    tables = run_tables(record)
    parts = [f"{record.sweep.name}\n{_wrapped(setting_text(record))}"]
    leaders = "playoff" if "playoff" in tables else "leaders"
    for name in ("experiments", "search", "contrasts", leaders, "agent"):
        if name in tables and not (name == "agent" and record.sweep.experiments):
            parts.append(_titled(tables[name]))
    if not record.curves.empty:
        parts.append(_curves_text(record))
    if revisions := tables.get("revisions"):
        changes = [shortened(change, 36) for change in revisions.columns["change"]]
        parts.append(_titled(replace(revisions, columns=revisions.columns | {"change": changes})))
    if "result" in tables:
        parts.append(_titled(tables["result"]))
    warnings = [f"Warning: {warning}" for warning in record.summary["warnings"]]
    parts.append("\n".join(map(_wrapped, [verdict_text(record), *warnings])))
    files = {"Report": "report.html", "Figures": "figures", "Best agent": "best.toml"}
    paths = {label: record.folder / name for label, name in files.items()}
    parts.append("\n".join(f"{label}: {path}" for label, path in paths.items() if path.exists()))
    return "\n\n".join(filter(None, parts))


def setting_text(record: RunRecord) -> str:
    summary, sweep = record.summary, record.sweep
    count = f"{summary['trials']:,} of {summary['trials_planned']:,}"
    work = f"{count} trials in {summary['search_games']:,} games"
    lineups = (sweep.lineups_of(trial) for trial in range(len(sweep.experiments) or 1))
    opponents = dict.fromkeys(lineup.name for listed in lineups for lineup in listed)
    return (
        f"{f'{count} experiments' if sweep.experiments else work}, {summary['games']:,} games "
        f"in all; {sweep.rules} rules, against {' / '.join(opponents)}, seed {sweep.seed}."
    )


def verdict_text(record: RunRecord) -> str:
    outlook = (record.summary["convergence"] or {}).get("text") if record.finished else None
    return " ".join(
        filter(None, [record.summary["verdict"], agreement_text(record.experiments), outlook])
    )


def _curves_text(record: RunRecord) -> str:
    """A line for each curve, the parameter that matters most first."""
    names, objective = curve_order(record), record.sweep.study.objective
    curves = [record.curves[record.curves["parameter"] == name] for name in names]
    columns = {
        "parameter": names,
        f"fitted {MEASURE_NAMES[objective]}": [
            f"{curve['fitted'].min():.3f} to {curve['fitted'].max():.3f}" for curve in curves
        ],
        "values near the peak": [*map(_near_best, curves)],
        "matters": [
            "yes" if name in record.summary["important"] else "not shown" for name in names
        ],
    }
    note = "Each curve varies one parameter of the best agent, on fresh games."
    return _titled(Table("curves", "Sensitivity", note, record.curves, columns))


def _near_best(curve: DataFrame) -> str:
    stretches = []
    rows = zip(value_texts(curve["value"]), curve["near_best"], strict=True)
    joint = ", " if isinstance(curve["value"].iloc[0], str | bool | np.bool_) else None
    for is_near, members in itertools.groupby(rows, key=lambda row: row[1]):
        texts = [text for text, _ in members]
        if is_near:
            stretches.append(
                joint.join(texts) if joint else " to ".join(dict.fromkeys([texts[0], texts[-1]]))
            )
    return shortened(", ".join(stretches), 40)


def _titled(table: Table) -> str:
    return f"{table.title}\n{table}\n{_wrapped(table.note)}"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False, break_long_words=False)
