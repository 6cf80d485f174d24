"""Numbers and settings as the text of a table's cells and captions."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from pandas import DataFrame, isna

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.arena.matchup import Lineup
from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.tuning import space

if TYPE_CHECKING:
    from sushisweep.tuning.sweep import Sweep

MISSING = "-"
NO_DIFFERENCE = "no significant difference"
BUDGET_NAMES = {"iterations": "iterations", "budget_ms": "milliseconds"}
_FORMATS = {"win_rate": ".3f", "mean_score": ".2f", "mean_rank": ".3f", "rating": ".0f"}


def value_text(value: Any) -> str:
    """A parameter's value, as it would be typed."""
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isna(value):
        return MISSING
    return space.value_text(bool(value) if isinstance(value, np.bool_) else value)


def value_texts(values: Iterable[Any]) -> list[str]:
    return [value_text(value) for value in values]


def numbers(values: Iterable[Any], number_format: str = ",.0f") -> list[str]:
    return [MISSING if isna(value) else format(value, number_format) for value in values]


def p_values(values: Iterable[float]) -> list[str]:
    return ["<0.001" if p < 0.001 else f"{p:.3f}" for p in values]


def yes_or_no(answers: Iterable[bool]) -> list[str]:
    return ["yes" if answer else "no" for answer in answers]


def intervals(
    frame: DataFrame, column: str, measure: str | None = None, signed: bool = False
) -> list[str]:
    """Cells such as "0.520 (0.489, 0.551)", from a column and its `_low` and `_high`.

    `measure` sets the decimals, if the column is not itself a measure. A published result may
    have only its value, or only a range.
    """
    number_format = _FORMATS[measure or column]
    if signed:
        number_format = f"+{number_format}"
    cells = []
    for row in zip(frame[column], frame[f"{column}_low"], frame[f"{column}_high"], strict=True):
        value, low, high = numbers(row, number_format)
        if MISSING in (low, high):
            cells.append(value)
        elif value == MISSING:
            cells.append(f"{low} to {high}")
        else:
            cells.append(f"{value} ({low}, {high})")
    return cells


def directions(lows: Iterable[Any], highs: Iterable[Any], above: str, below: str) -> list[str]:
    """For each interval of a difference, on which side of zero it lies."""
    cells = []
    for low, high in zip(lows, highs, strict=True):
        if isna(low):
            cells.append(MISSING)
        elif low > 0:
            cells.append(above)
        elif high < 0:
            cells.append(below)
        else:
            cells.append(NO_DIFFERENCE)
    return cells


def measure_columns(frame: DataFrame, objective: str = "win_rate") -> dict[str, list[str]]:
    """The games, the win rate, and the objective. If that is the win rate, the mean score."""
    second = "mean_score" if objective == "win_rate" else objective
    return {
        "games": numbers(frame["games"]),
        "win rate (95%)": intervals(frame, "win_rate"),
        f"{MEASURE_NAMES[second]} (95%)": intervals(frame, second),
    }


def setting_caption(
    agent: Agent, lineups: Sequence[Lineup], rules: str, varied: Sequence[str] = ()
) -> str:
    """Who played whom, and with which budgets, so that a figure or table stands alone."""
    opponents = "; ".join(f"{lineup.name} ({lineup.players} players)" for lineup in lineups)
    budget = "its budget varies" if set(varied) & set(budgets.KEYS) else agent.budget_text
    caption = f"{agent.name} against {opponents}; {rules} rules; {budget}"
    their_budgets = [opponent.budget_text for lineup in lineups for opponent in lineup.opponents]
    if set(their_budgets) - {budget, "no search"}:
        caption += f" (opponents: {', '.join(dict.fromkeys(their_budgets))})"
    return caption


def sweep_caption(sweep: "Sweep", agent: Agent) -> str:
    """The same for a study, with any values that its conditions fix."""
    varied = [*sweep.varied, *sweep.fixed_by_conditions]
    caption = setting_caption(agent, sweep.lineups, sweep.rules_text, varied)
    if fixed := fixed_texts(sweep):
        caption += f"; the agent has {', and '.join(fixed)}"
    if len(sweep.conditions) > 1:
        caption += "; conditions are pooled unless named"
    return caption


def fixed_texts(sweep: "Sweep") -> list[str]:
    fixed = sweep.fixed_by_conditions
    return [f"{name} = {' or '.join(value_texts(values))}" for name, values in fixed.items()]
