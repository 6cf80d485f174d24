"""A study's conclusion and its cautions, in plain words."""

import math
from collections.abc import Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import MEASURE_NAMES, Tally
from sushisweep.tuning.space import grid_size
from sushisweep.tuning.sweep import Sweep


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
    rejected: Mapping[str, Any] | None,
    leader: str,
) -> str:
    opening = "" if finished else "This study is unfinished; run its sweep again to resume it. "
    if best is None:
        return f"{opening}No trial has finished yet."
    if not sides and sweep.experiments:
        return (
            f"{opening}{leader!r} has the best {MEASURE_NAMES[sweep.study.objective]}. As the "
            "leader of several, its figure may be an overestimate; `match` measures it afresh."
        )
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


def warnings(sweep: Sweep) -> list[str]:
    found = sweep.inactive_notes()
    if sweep.study.sampler == "grid" and sweep.study.trials < (points := grid_size(sweep.space)):
        found.append(f"Only a part of the grid's {points:,} points is played; raise `trials`.")
    lineups = len(sweep.lineups)
    if min(sweep.study.games, sweep.study.confirm_games) < lineups:
        found.append(f"There are too few games to reach all {lineups} line-ups.")
    if len({sweep.lineups_of(trial) for trial in range(len(sweep.experiments))}) > 1:
        found.append(
            "The experiments have different opponents or numbers of players, "
            "so not all of their win rates can be compared."
        )
    return found
