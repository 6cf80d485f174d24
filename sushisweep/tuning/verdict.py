"""A study's conclusion and its cautions, in plain words."""

import math
from collections.abc import Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import MEASURE_NAMES, Tally
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import StudyLedger

_EDGE = 0.05  # of a range's width


def compared(sweep: Sweep, best: Agent, sides: Mapping[str, Tally]) -> dict[str, float | bool]:
    """The best agent less the start, in the objective."""
    if best == sweep.agent:
        return {"value": 0.0, "low": 0.0, "high": 0.0, "better": False}
    gap = difference(sides["best"], sides["start"], sweep.study.objective)
    better = bool(gap.low > 0 if sweep.study.sign > 0 else gap.high < 0)
    return {"value": gap.value, "low": gap.low, "high": gap.high, "better": better}


def is_worse(sweep: Sweep, best: Agent, sides: Mapping[str, Tally]) -> bool:
    gap = compared(sweep, best, sides)
    return not gap["better"] and (gap["low"] > 0 or gap["high"] < 0)


def verdict(
    sweep: Sweep,
    best: Agent | None,
    sides: Mapping[str, Tally],
    finished: bool,
    rejected: Mapping[str, Any] | None = None,
) -> str:
    opening = "" if finished else "This study is unfinished; run its sweep again to resume it. "
    if best is None:
        return f"{opening}No trial has finished yet."
    if not sides:
        return f"{opening}The leading agent has not been confirmed on fresh games."
    objective, games = sweep.study.objective, sides["best"].games
    won = sides["best"].estimate(objective)
    interval = _interval("95% interval {:.3f} to {:.3f}", won.low, won.high)
    result = f"a {MEASURE_NAMES[objective]} of {won.value:.3f} {interval} in {games:,} fresh games"
    if rejected:
        gap = rejected["difference"]
        return (
            f"{opening}The search's answer is significantly worse than the starting agent, by "
            f"{gap['value']:+.3f} ({gap['low']:+.3f} to {gap['high']:+.3f}). So the starting agent "
            f"is kept as the best. It had {result}."
        )
    if best == sweep.agent:
        return f"{opening}Nothing beat the starting agent. It had {result}."
    gap = compared(sweep, best, sides)
    if gap["better"]:
        finding = "The best agent is significantly better than the starting agent."
    else:
        finding = "The best agent is not shown to be better than the starting agent."
    return (
        f"{opening}{finding} It had {result}, against {getattr(sides['start'], objective):.3f} "
        f"for the starting agent: a difference of {gap['value']:+.3f} "
        f"{_interval('{:+.3f} to {:+.3f}', gap['low'], gap['high'])}."
    )


def _interval(form: str, low: float, high: float) -> str:
    return "(too few games for an interval)" if math.isnan(low) else f"({form.format(low, high)})"


def warnings(sweep: Sweep, ledger: StudyLedger, best: Agent | None) -> list[str]:
    found: list[str | None] = [*sweep.inactive_notes()]
    if best is not None and not sweep.study.budget:  # with one, `convergence` says this
        for dimension in sweep.active_space:
            found.append(
                _at_edge(dimension, best) or _curve_beats_best(sweep, ledger, dimension, best)
            )
    if sweep.space and not sweep.study.budget and sweep.study.sampler == "grid":
        points = math.prod(len(dimension.grid()) for dimension in sweep.space)
        if sweep.study.trials < points:
            found.append(f"Only a part of the grid's {points:,} points is played; raise `trials`.")
    lineups = len(sweep.lineups)
    if min(sweep.study.games, sweep.study.confirm_games) < lineups:
        found.append(f"There are too few games to reach all {lineups} line-ups.")
    if len({sweep.lineups_of(trial) for trial in range(len(sweep.experiments))}) > 1:
        found.append(
            "The experiments have different opponents or numbers of players, "
            "so not all of their win rates can be compared."
        )
    return [warning for warning in found if warning]


def _at_edge(dimension: Dimension, best: Agent) -> str | None:
    parameter = dimension.parameter
    if not parameter.is_number or 0 < len(dimension.choices) < 3:
        return None
    value = float(plain(best[dimension.name]))
    ends = [float(end) for end in dimension.choices] or [dimension.low, dimension.high]
    low, high = min(ends), max(ends)
    where = f"its range ({low:g} to {high:g})"
    if not low <= value <= high:
        return f"The best {dimension.name}, {value:g}, is the start's, outside {where}."
    if dimension.choices:
        at_low, at_high = value == low, value == high
    else:
        at_low, at_high = dimension.position(value) <= _EDGE, dimension.position(value) >= 1 - _EDGE
    if not at_low and not at_high:
        return None
    can_widen = low > parameter.low if at_low else high < parameter.high
    advice = "a wider range may do better" if can_widen else "the parameter goes no further"
    side = "lower" if at_low else "upper"
    return f"The best {dimension.name}, {value:g}, lies at the {side} edge of {where}; {advice}."


def _curve_beats_best(
    sweep: Sweep, ledger: StudyLedger, dimension: Dimension, best: Agent
) -> str | None:
    """Whether the search stopped short: a point that is better beyond the luck of many points."""
    points, name, study = ledger.measured("curves"), dimension.name, sweep.study
    curve = {row["value"]: tally for row, tally in points if row["parameter"] == name}
    own = curve.get(plain(best[name]))
    if own is None:
        return None
    peak = max(curve, key=lambda value: study.sign * getattr(curve[value], study.objective))
    gap = difference(curve[peak], own, study.objective, confidence=1 - 0.05 / len(points))
    if not min(study.sign * gap.low, study.sign * gap.high) > 0:
        return None
    limits = dimension.parameter.low, dimension.parameter.high
    if not dimension.choices and peak in (dimension.low, dimension.high) and peak not in limits:
        return f"The curve of {name} is clearly better at {peak}, the edge of its range; widen it."
    return f"The curve of {name} is clearly better at {peak}; more trials may do better."
