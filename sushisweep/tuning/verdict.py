"""A study's conclusion and its warnings, in sentences."""

import math
from collections.abc import Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import MEASURE_NAMES, Tally
from sushisweep.tuning.space import grid_size
from sushisweep.tuning.sweep import Sweep


def gain_over_start(
    sweep: Sweep, best: Agent, sides: Mapping[str, Tally]
) -> dict[str, float | bool]:
    """The best agent's objective less the starting agent's, with its 95% interval.

    `sides` has the fresh games of the two, under "best" and "start".
    """
    if best == sweep.agent:
        return {"value": 0.0, "low": 0.0, "high": 0.0, "better": False}
    gain = difference(sides["best"], sides["start"], sweep.study.objective)
    is_better = gain.low > 0 if sweep.study.sign > 0 else gain.high < 0
    return {"value": gain.value, "low": gain.low, "high": gain.high, "better": bool(is_better)}


def is_significantly_worse(sweep: Sweep, best: Agent, sides: Mapping[str, Tally]) -> bool:
    gain = gain_over_start(sweep, best, sides)
    is_significant = gain["low"] > 0 or gain["high"] < 0
    return is_significant and not gain["better"]


def verdict(
    sweep: Sweep,
    best: Agent | None,
    sides: Mapping[str, Tally],
    finished: bool,
    rejected: Mapping[str, Any] | None,
    leader: str,
) -> str:
    """`rejected` is as in the summary, and `leader` is the name of the best experiment."""
    if best is None:
        finding = "No trial has finished yet."
    elif sides:
        finding = _confirmed_finding(sweep, best, sides, rejected)
    elif sweep.experiments:
        finding = (
            f"{leader!r} has the best {MEASURE_NAMES[sweep.study.objective]}. The best of several "
            "results tends to be an overestimate; `match` measures it on fresh games."
        )
    else:
        finding = "The leading agent has not been confirmed on fresh games."
    if finished:
        return finding
    return f"This study is unfinished; run its sweep again to resume it. {finding}"


def _confirmed_finding(
    sweep: Sweep, best: Agent, sides: Mapping[str, Tally], rejected: Mapping[str, Any] | None
) -> str:
    objective = sweep.study.objective
    estimate = sides["best"].estimate(objective)
    result = (
        f"a {MEASURE_NAMES[objective]} of {estimate.value:.3f} "
        f"{_interval('95% interval {:.3f} to {:.3f}', estimate.low, estimate.high)} "
        f"in {sides['best'].games:,} fresh games"
    )
    if rejected:
        return (
            "The search's answer is significantly worse than the starting agent: a difference of "
            f"{interval_text(rejected['difference'])}. So the starting agent is kept as the best. "
            f"It had {result}."
        )
    if best == sweep.agent:
        return f"The search found no better agent than the starting agent. It had {result}."
    gain = gain_over_start(sweep, best, sides)
    if gain["better"]:
        opening = "The best agent is significantly better than the starting agent. It had"
    else:
        opening = (
            "There is no significant difference between the best agent and the starting agent. "
            "The best agent had"
        )
    return (
        f"{opening} {result}, against {getattr(sides['start'], objective):.3f} for the starting "
        f"agent: a difference of {interval_text(gain)}."
    )


def interval_text(gain: Mapping[str, float]) -> str:
    return f"{gain['value']:+.3f} {_interval('{:+.3f} to {:+.3f}', gain['low'], gain['high'])}"


def _interval(template: str, low: float, high: float) -> str:
    if math.isnan(low):
        return "(too few games for an interval)"
    return f"({template.format(low, high)})"


def warnings(sweep: Sweep) -> list[str]:
    found = sweep.inactive_notes()
    if sweep.study.sampler == "grid" and sweep.study.trials < (points := grid_size(sweep.space)):
        found.append(f"Only a part of the grid's {points:,} points is played; raise `trials`.")
    conditions = len(sweep.conditions)
    if min(sweep.study.games, sweep.study.confirm_games) < conditions:
        found.append(f"There are too few games to play all {conditions} conditions.")
    if len({sweep.lineups_of(trial) for trial in range(len(sweep.experiments))}) > 1:
        found.append(
            "The experiments have different opponents or numbers of players, "
            "so not all of their win rates can be compared."
        )
    return found
