"""TAG's budgets as ours, and the rates at which a user may convert them to iterations instead."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.errors import InputError, fold, known_name, shown
from sushisweep.io import limits
from sushisweep.io.values import number, whole_number

log = logging.getLogger("sushisweep")

ITERATIONS_PER_MS = 11.0  # of `basic`, at `tag_speed = 1`
PLACEHOLDER = -999  # TAG's tuner replaces this budget with one from its command line
JAVA_INT = 2**31 - 1
_KINDS = ("BUDGET_ITERATIONS", "BUDGET_TIME", "BUDGET_FM_CALLS", "BUDGET_COPY_CALLS")


@dataclass(frozen=True)
class _Rates:
    iterations_per_ms: float | None = None
    calls_per_iteration: float | None = None
    speed: float | None = None


# Ambient, because TAG files are reached through agents, opponents and sweeps alike.
_rates: ContextVar[_Rates] = ContextVar("tag_rates")


@contextmanager
def tag_rates(
    *,
    iterations_per_ms: float | None = None,
    calls_per_iteration: float | None = None,
    speed: float | None = None,
) -> Iterator[None]:
    """Inside this block, turn the budgets of TAG files into iterations at these flat rates.

    `speed` instead becomes the `tag_speed` of each agent with a time budget that has none.
    """
    outer = _rates.get(_Rates())
    rates = _Rates(
        outer.iterations_per_ms
        if iterations_per_ms is None
        else number(iterations_per_ms, "TAG's iterations per ms", 0.001, 100_000),
        outer.calls_per_iteration
        if calls_per_iteration is None
        else number(calls_per_iteration, "TAG's calls per iteration", 1, 100_000),
        outer.speed if speed is None else float(str(PARAMETERS["tag_speed"].read(speed))),
    )
    token = _rates.set(rates)
    try:
        yield
    finally:
        _rates.reset(token)


def ambient_speed(agent: Agent) -> dict[str, float]:
    speed = _rates.get(_Rates()).speed
    return (
        {"search.tag_speed": speed}
        if speed and agent["budget_ms"] and agent.built_in["tag_speed"] == 1
        else {}
    )


def budget_values(
    kind: str, amount: object, break_ms: int, agent: Mapping[str, Any], origin: str
) -> dict[str, Any]:
    """Our parameters for a budget."""
    is_rhea = agent["search"] == "rhea"
    rates = _rates.get(_Rates())
    if number(amount, "budget", -JAVA_INT, JAVA_INT) == PLACEHOLDER:
        count, unit = (10, "generations") if is_rhea else (200, "iterations")
        log.warning(
            "%s: a budget of %d is TAG's placeholder; using %d %s.",
            origin,
            PLACEHOLDER,
            count,
            unit,
        )
        return {"iterations": count}
    if kind in ("BUDGET_ITERATIONS", "BUDGET_COPY_CALLS"):  # full MCTS copies once an iteration
        return {"iterations": whole_number(amount, "budget", 1, limits.ITERATIONS)}
    count = whole_number(amount, "budget", 1, JAVA_INT)
    if kind == "BUDGET_TIME":
        spent = f"{count} ms" + (f" less {break_ms} of breakMS" if break_ms else "")
        live = {"budget_ms": max(count - break_ms, 0.001)}
        flat = rates.iterations_per_ms
        how = "is modelled on TAG's speed; --tag-speed scales that to your machine"
    else:
        spent = f"{count} forward-model calls"
        how = "is counted as the search runs"
        live = {"budget_calls": count}
        flat = rates.calls_per_iteration
    if flat and is_rhea and kind == "BUDGET_TIME":  # its generations are not those iterations
        live["tag_speed"] = flat / ITERATIONS_PER_MS
    if not flat or is_rhea:
        log.warning("%s: a budget of %s %s.", origin, spent, how)
        return live
    exact = count / flat
    rate = f"{flat:g} calls per iteration"
    if kind == "BUDGET_TIME":
        exact = (count - break_ms) * flat
        rate = f"{flat:g} iterations per ms"
    iterations = max(1, round(exact))
    if iterations > limits.ITERATIONS:
        raise InputError(
            f"a budget of {spent} is {iterations:,} iterations at {rate}; "
            f"lower it to {limits.ITERATIONS:,} iterations or fewer"
        )
    log.warning("%s: a budget of %s becomes %d iterations, at %s.", origin, spent, iterations, rate)
    return {"iterations": iterations}


def budget_kind(value: object, search: str) -> str:
    name = fold(str(value)).removeprefix("budget")
    if "copy" in name and (search, name) != ("tag_mcts", "copycalls"):
        why = (
            "TAG's Basic MCTS never stops under it"
            if search == "mcts"
            else "copies are not counted here"
        )
        raise InputError(
            f"budgetType {shown(value)} cannot be carried over, as {why}; "
            f"use one of: {', '.join(_KINDS[:3])}"
        )
    short_names = {fold(kind).removeprefix("budget"): kind for kind in _KINDS}
    return short_names.get(name) or known_name(value, _KINDS, "budgetType")
