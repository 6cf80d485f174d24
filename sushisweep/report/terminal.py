"""What a command prints for each kind of result folder."""

from typing import Any

from sushisweep.report.comparing_tables import ladder_tables, ranking_table, sensitivity_table


def for_terminal(kind: str, result: Any) -> tuple[object, str]:
    """The result as plain data for `--json`, and as text."""
    if kind == "sweep":
        from sushisweep.report.study_text import summary_text  # slow to load

        return result.summary, summary_text(result)
    if kind == "curve":
        return result.to_dict("records"), str(sensitivity_table(result))
    if kind == "ladder":
        tables = [f"{table.title}\n{table}" for table in ladder_tables(result)]
        return result.to_dict(), "\n\n".join(tables)
    notes = [result.summary["verdict"], *result.summary["warnings"]]
    return result.summary, "\n".join([str(ranking_table(result.agents)), "", *notes])
