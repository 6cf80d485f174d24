"""Numbers and names as a reader sees them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from pandas import DataFrame, isna

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.arena.matchup import Lineup
from sushisweep.arena.tally import MEASURE_NAMES

MISSING = "-"
BUDGET_NAMES = {"iterations": "iterations", "budget_ms": "milliseconds"}
_FORMATS = {"win_rate": ".3f", "mean_score": ".2f", "mean_rank": ".3f", "rating": ".0f"}


def value_text(value: Any) -> str:
    """A parameter's value, as it would be typed."""
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isna(value):
        return MISSING
    return (value or "none") if isinstance(value, str) else f"{value:.10g}"


def value_texts(values: Iterable[Any]) -> list[str]:
    return [value_text(value) for value in values]


def numbers(values: Iterable[Any], form: str = ",.0f") -> list[str]:
    return [MISSING if isna(value) else format(value, form) for value in values]


def intervals(
    frame: DataFrame, column: str, measure: str | None = None, signed: bool = False
) -> list[str]:
    """A column with its `_low` and `_high`; a row may have only the value, or only the range."""
    form = "+" * signed + _FORMATS[measure or column]

    def cell(value: Any, low: Any, high: Any) -> str:
        if isna(low) or isna(high):
            return MISSING if isna(value) else format(value, form)
        if isna(value):
            return f"{low:{form}} to {high:{form}}"
        return f"{value:{form}} ({low:{form}}, {high:{form}})"

    return list(map(cell, frame[column], frame[f"{column}_low"], frame[f"{column}_high"]))


def measure_columns(frame: DataFrame, objective: str = "win_rate") -> dict[str, list[str]]:
    """The games, the win rate, and the objective or else the score."""
    other = "mean_score" if objective == "win_rate" else objective
    return {
        "games": numbers(frame["games"]),
        **{f"{MEASURE_NAMES[name]} (95%)": intervals(frame, name) for name in ("win_rate", other)},
    }


def shortened(text: str, longest: int) -> str:
    """Cut in the middle, because related names tend to differ at their ends."""
    kept = (longest - 3) // 2
    return text if len(text) <= longest else f"{text[:kept]}...{text[-kept:]}"


def setting_caption(
    agent: Agent,
    lineups: Sequence[Lineup],
    rules: str,
    tuned: bool = False,
    varied: Sequence[str] = (),
) -> str:
    """Who played what, so that a figure or table stands alone in a paper."""
    tables = "; ".join(f"{lineup.name} ({lineup.players} players)" for lineup in lineups)
    searchers = [agent, *(opponent for lineup in lineups for opponent in lineup.opponents)]
    own, *theirs = (one.budget_text for one in searchers)
    if not set(varied).isdisjoint(budgets.KEYS):
        own = "its budget varies"
    rivals = (
        ""
        if set(theirs) <= {own, "no search"}
        else f" (opponents: {', '.join(dict.fromkeys(theirs))})"
    )
    return f"{'Tuned ' * tuned}{agent.name} against {tables}; {rules} rules; {own}{rivals}"
