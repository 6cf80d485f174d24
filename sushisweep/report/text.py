"""What `run` and `report` print."""

import textwrap

from pandas import isna

from sushisweep.report.cells import shortened, value_texts
from sushisweep.report.markup import Table, plain_text
from sushisweep.report.published import agreement_text
from sushisweep.report.tables import run_tables
from sushisweep.study.record import RunRecord
from sushisweep.sweep import MEASURE_NAMES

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
    work = f"{count} trials ({summary['trials_pruned']:,} stopped early)"
    lineups = (sweep.lineups_of(trial) for trial in range(len(sweep.experiments) or 1))
    opponents = dict.fromkeys(lineup.name for listed in lineups for lineup in listed)
    return (
        f"{f'{count} experiments' if sweep.experiments else work}, {summary['games']:,} games "
        f"in all; {sweep.rules} rules, against {' / '.join(opponents)}, seed {sweep.seed}."
    )


def verdict_text(record: RunRecord) -> str:
    return f"{record.summary['verdict']} {agreement_text(record.experiments)}".strip()


def _curves_text(record: RunRecord) -> str:
    """Two lines a curve, the parameter that matters most first."""
    objective, lines = record.sweep.study.objective, []
    names = list(dict.fromkeys([*record.importance["parameter"], *record.curves["parameter"]]))
    indent = max(map(len, names))
    for name in names:
        curve = record.curves[record.curves["parameter"] == name]
        if curve.empty:
            continue
        values = [shortened(text, 24) for text in value_texts(curve["value"])]
        width = max(7, *map(len, values)) + 1
        rates = "".join(f"{rate:{width}.3f}" for rate in curve[objective])
        matters = "  matters" if name in record.summary["important"] else ""
        lines.append(name.ljust(indent) + "".join(value.rjust(width) for value in values))
        lines.append(" " * indent + rates + matters)
    reach = (record.curves[f"{objective}_high"] - record.curves[f"{objective}_low"]).max() / 2
    title = f"Sensitivity: each value, and below it the {MEASURE_NAMES[objective]}"
    return "\n".join([title if isna(reach) else f"{title} (95%: within {reach:.3f})", *lines])


def _titled(table: Table) -> str:
    return f"{table.title}\n{plain_text(table)}\n{_wrapped(table.note)}"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False, break_long_words=False)
