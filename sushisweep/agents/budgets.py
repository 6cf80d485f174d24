"""The three parameters that can hold an agent's budget. It has one of them; the others are 0."""

import logging
from collections.abc import Mapping
from typing import Any

from sushisweep.agents.description import Description
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.variants import Algorithm, BudgetUnit
from sushisweep.errors import InputError

log = logging.getLogger("sushisweep")

KEYS = ("iterations", "budget_calls", "budget_ms")
NO_BUDGET = {"iterations": 0, "budget_calls": 0, "budget_ms": 0.0}


def budget_key(values: Mapping[str, Any]) -> str:
    return next(key for key in reversed(KEYS) if values[key])


def one_budget(current: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The values of KEYS after some changes. A new budget takes the place of the old one."""
    chosen = [key for key in KEYS if changes.get(key)]
    if "budget_calls" in chosen and "budget_ms" in chosen:
        raise InputError("budget_ms and budget_calls are both set; remove one")
    if chosen:
        key = chosen[-1]
        if len(chosen) > 1:
            log.warning(
                "iterations = %s is not used: an agent has one budget, and plays %s = %g.",
                changes["iterations"],
                key,
                changes[key],
            )
        return NO_BUDGET | {key: changes[key]}
    remaining = {key: changes.get(key, current[key]) for key in KEYS}
    if any(remaining.values()):
        return remaining
    return NO_BUDGET | {"iterations": PARAMETERS["iterations"].default}


def budget_text(description: Description) -> str:
    budget = description.budget
    if not description.searches:
        return "no search"
    if budget.unit == BudgetUnit.MILLISECONDS:
        return f"{budget.amount:g} ms"
    if budget.unit == BudgetUnit.FORWARD_MODEL_CALLS:
        return f"{budget.amount:,} forward-model calls"
    unit = "generations" if description.algorithm == Algorithm.RHEA else "iterations"
    return f"{budget.amount:,} {unit}"
