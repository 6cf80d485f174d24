"""Whether a parameter's best value depends on a key of the conditions, or on another parameter.

The curves suggest a *crossover*: two levels, each with another best value. New games then play
both values at both levels. The dependence is significant if each level's own value is significantly
better there than the other's. This is an intersection-union test, as in Gail and Simon's test for
a qualitative interaction (1985), and its p-value is the larger of the two one-sided ones.

Each comparison stays within one level. So neither another baseline, nor an effect that is merely
weaker at one level, can look like an interaction.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pandas import DataFrame

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import Estimate, Tally
from sushisweep.comparing.fitting import Curve
from sushisweep.comparing.inference import ERROR_RATE, holm, two_sided_p_value
from sushisweep.comparing.measures import frame, interval_columns
from sushisweep.runs.measuring import Row
from sushisweep.tuning.conditions import levels_by_key
from sushisweep.tuning.curves import curves_by_level, has_curves_by_level, heat_map_curves
from sushisweep.tuning.rows import fresh_rows
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep

WITH_CONDITIONS = "interactions"  # the ledger's tables
WITH_PARAMETER = "parameter_interaction"

_LEAST_GAIN = 0.035  # that is worth a test, in heights: about 0.014 of win rate
_CELL_GAMES = 4  # times `curve_games`, for each of a test's two values at each of its two levels
SIDES = ("first", "second")
COLUMNS = (
    "parameter",
    "key",
    "p_value",
    "significant",
    "games",
    *(f"{side}_{name}" for side in SIDES for name in ("level", "value")),
    *(f"{side}_gain{end}" for side in SIDES for end in ("", "_low", "_high")),
)


class Crossover(NamedTuple):
    parameter: str
    key: str
    levels: tuple[Plain, Plain]
    values: tuple[Plain, Plain]  # that seem best at these levels
    gain: float  # the smaller of the two levels' gains from their own value, in heights


def crossovers_with_conditions(study: Study) -> list[Crossover]:
    return [
        crossover
        for (_, key), curves in curves_by_level(study).items()
        for crossover in _strongest(_crossovers(key, curves))
    ]


def crossovers_with_parameter(study: Study) -> list[Crossover]:
    """Between the two parameters of the heat map, in whichever direction seems stronger."""
    found = [
        crossover
        for other, curves in heat_map_curves(study).items()
        for crossover in _crossovers(other, curves)
    ]
    return _strongest(found)


def most_games(sweep: Sweep) -> int:
    """Of all tests together."""
    tests = len(_questions(sweep)) + (len(sweep.space) > 1)
    return tests * 4 * _CELL_GAMES * sweep.study.curve_games


def crossover_rows(study: Study, table: str, best: Agent, crossover: Crossover) -> Iterator[Row]:
    """Each level with its own value, and then with the other's."""
    sweep = study.sweep
    parameter, key, levels, values, _ = crossover
    games = _CELL_GAMES * sweep.study.curve_games
    for level, own_first in zip(levels, (values, values[::-1]), strict=True):
        conditions = sweep.conditions
        changes = {}
        if table == WITH_CONDITIONS:
            conditions = tuple(each for each in conditions if each.levels[key] == level)
        else:
            changes[key] = level
        for value in own_first:
            labels = {"parameter": parameter, "key": key, "level": level, "value": value}
            agent = best.replace(changes | {parameter: value})
            yield from fresh_rows(study, table, labels, agent, games, conditions)


def table_with_conditions(study: Study) -> DataFrame:
    questions = _questions(study.sweep) if has_curves_by_level(study) else []
    return _table(study, WITH_CONDITIONS, questions)


def table_with_parameter(study: Study) -> DataFrame:
    tested = [(row["parameter"], row["key"]) for row, _ in study.finished_table(WITH_PARAMETER)]
    drawn = [
        (row["x_parameter"], row["y_parameter"]) for row, _ in study.finished_table("heat_map")
    ]
    return _table(study, WITH_PARAMETER, (tested or drawn)[:1])


def _questions(sweep: Sweep) -> list[tuple[str, str]]:
    keys = [key for key, levels in levels_by_key(sweep.conditions).items() if len(levels) > 1]
    return list(itertools.product(sweep.varied, keys))


def _crossovers(key: str, curves: Mapping[Plain, Curve]) -> Iterator[Crossover]:
    """For each two levels. Their curves must have the same values."""
    heights = {level: curve.heights.mean(axis=0).round(6) for level, curve in curves.items()}
    for first, second in itertools.combinations(curves, 2):
        curve = curves[first]
        peak, other_peak = heights[first].argmax(), heights[second].argmax()
        gain = min(
            heights[first][peak] - heights[first][other_peak],
            heights[second][other_peak] - heights[second][peak],
        )
        if gain >= _LEAST_GAIN:
            values = curve.values[peak], curve.values[other_peak]
            yield Crossover(curve.parameter, key, (first, second), values, float(gain))


def _strongest(crossovers: Iterable[Crossover]) -> list[Crossover]:
    """One, or none."""
    return sorted(crossovers, key=lambda crossover: -crossover.gain)[:1]


def _table(study: Study, table: str, questions: Sequence[tuple[str, str]]) -> DataFrame:
    """Empty until its tests are played. A question that got no test has a p-value of 1."""
    if not study.is_complete(table):
        return frame([], *COLUMNS)
    rows: list[dict[str, Any]] = []
    for parameter, key in questions:
        cells = [
            (labels, tally)
            for labels, tally in study.measured(table)
            if (labels["parameter"], labels["key"]) == (parameter, key)
        ]
        untested = dict.fromkeys(COLUMNS) | {"p_value": 1.0, "games": 0}
        result = _result(cells, study.sweep) if cells else {}
        rows.append(untested | result | {"parameter": parameter, "key": key})
    for row, p_value in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        row |= {"p_value": p_value, "significant": p_value < ERROR_RATE}
    return frame(rows, *COLUMNS)


def _result(cells: Sequence[tuple[dict[str, Any], Tally]], sweep: Sweep) -> dict[str, Any]:
    result: dict[str, Any] = {"games": sum(tally.games for _, tally in cells)}
    p_values = []
    for side, ((labels, own), (_, other)) in zip(SIDES, (cells[:2], cells[2:]), strict=True):
        gain = difference(own, other, sweep.study.objective)
        result |= {f"{side}_level": labels["level"], f"{side}_value": labels["value"]}
        result |= interval_columns(f"{side}_gain", gain)
        p_values.append(_p_value_of_gain(gain, sweep.study.sign))
    return result | {"p_value": max(p_values)}


def _p_value_of_gain(gain: Estimate, sign: int) -> float:
    tail = two_sided_p_value(gain) / 2
    return tail if sign * gain.value > 0 else 1 - tail
