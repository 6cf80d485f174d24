"""The results of each kind of folder, as a script and as the terminal get them."""

from typing import Any

from sushisweep.report.comparing_tables import ladder_tables, ranking_table, sensitivity_table


def for_terminal(kind: str, result: Any) -> tuple[object, str]:
    """Plain data, and text. Each kind imports its own parts, as a study's are slow to load."""
    if kind == "sweep":
        from sushisweep.report.study_text import summary_text

        return result.summary, summary_text(result)
    if kind == "curve":
        return result.to_dict("records"), str(sensitivity_table(result))
    if kind == "ladder":
        return result.to_dict(), "\n\n".join(f"{one.title}\n{one}" for one in ladder_tables(result))
    notes = [result.summary["verdict"], *result.summary["warnings"]]
    return result.summary, "\n".join([str(ranking_table(result.agents)), "", *notes])
