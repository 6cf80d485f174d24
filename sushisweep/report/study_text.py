"""What `run` and `report` print for a study."""

import textwrap
from dataclasses import replace

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import fixed_texts, yes_or_no
from sushisweep.report.curve_figures import best_values
from sushisweep.report.markup import Table
from sushisweep.report.published import agreement_text
from sushisweep.report.study_curves import curve_of, curve_order
from sushisweep.report.study_tables import run_tables
from sushisweep.tuning.record import RunRecord

_LINE_WIDTH = 100
_FILES = {"Report": "report.html", "Figures": "figures", "Best agent": "best.toml"}


def summary_text(record: RunRecord) -> str:
    parts = [f"{record.sweep.name}\n{_wrapped(setting_text(record))}"]
    for table in _printed_tables(record):
        parts.append(f"{table.title}\n{table}\n{_wrapped(table.note)}")
    warnings = [f"Warning: {warning}" for warning in record.summary["warnings"]]
    parts.append("\n".join(map(_wrapped, [verdict_text(record), *warnings])))
    paths = {label: record.folder / name for label, name in _FILES.items()}
    parts.append("\n".join(f"{label}: {path}" for label, path in paths.items() if path.exists()))
    return "\n\n".join(part for part in parts if part)


def setting_text(record: RunRecord) -> str:
    summary, sweep = record.summary, record.sweep
    done = f"{summary['trials']:,} of {summary['trials_planned']:,}"
    if sweep.experiments:
        work = f"{done} experiments"
    else:
        work = f"{done} trials in {summary['search_games']:,} games"
    trials = range(len(sweep.experiments) or 1)
    opponents = dict.fromkeys(lineup.name for trial in trials for lineup in sweep.lineups_of(trial))
    setting = [f"{sweep.rules_text} rules", f"against {' / '.join(opponents)}"]
    text = f"{work}, {summary['games']:,} games in all; {', '.join(setting)}, seed {sweep.seed}."
    fixed = fixed_texts(sweep)
    return f"{text} The agent has {', and '.join(fixed)}." if fixed else text


def verdict_text(record: RunRecord) -> str:
    sentences = [record.summary["verdict"], agreement_text(record.experiments)]
    if record.finished and record.summary["convergence"]:
        sentences.append(record.summary["convergence"].get("text"))
    return " ".join(sentence for sentence in sentences if sentence)


def _printed_tables(record: RunRecord) -> list[Table]:
    """Some of the report's tables, two of them in a shorter form."""
    tables = run_tables(record)
    if "playoff" in tables:
        tables.pop("leaders", None)
    if record.sweep.experiments:
        tables.pop("agent", None)
    if "curves" in tables:
        tables["curves"] = _curves_summary(record)
    if revisions := tables.get("revisions"):
        # Cut at the end, as a gap in the middle would join two changes into a false one.
        changes = [
            textwrap.shorten(text, 36, placeholder=" ...") for text in revisions.columns["change"]
        ]
        tables["revisions"] = replace(revisions, columns=revisions.columns | {"change": changes})
    search = ("experiments", "search", "contrasts", "playoff", "leaders")
    findings = ("agent", "specialists", "curves", "revisions", "conditions", "result")
    return [tables[name] for name in (*search, *findings) if name in tables]


def _curves_summary(record: RunRecord) -> Table:
    """A row for each curve."""
    parameters = curve_order(record)
    curves = [curve_of(record, parameter) for parameter in parameters]
    columns = {
        "parameter": parameters,
        f"fitted {MEASURE_NAMES[record.sweep.study.objective]}": [
            f"{curve['fitted'].min():.3f} to {curve['fitted'].max():.3f}" for curve in curves
        ],
        "best values": [best_values(curve) for curve in curves],
        "significant effect": yes_or_no(name in record.summary["important"] for name in parameters),
    }
    note = (
        "Each curve varies one parameter of the best agent, on fresh games. "
        "The values listed are not significantly worse than the best."
    )
    return Table("curves", "Sensitivity", note, record.curves, columns)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _LINE_WIDTH, break_on_hyphens=False, break_long_words=False)
