"""Turning TAG's budgets, in milliseconds or forward-model calls, into iterations."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from sushisweep import limits
from sushisweep.errors import InputError, fold, known_name, shown
from sushisweep.values import number, whole_number

log = logging.getLogger("sushisweep")

ITERATIONS_PER_MS = 11.0
TREE_CALLS = 3.5  # TAG counts a call for each level of the tree, and one for each rollout step
PLACEHOLDER = -999  # TAG's tuner replaces this budget with one from its command line
PLACEHOLDER_ITERATIONS = 200
JAVA_INT = 2**31 - 1
_KINDS = ("BUDGET_ITERATIONS", "BUDGET_TIME", "BUDGET_FM_CALLS")


@dataclass(frozen=True)
class _Rates:
    iterations_per_ms: float = ITERATIONS_PER_MS
    calls_per_iteration: float | None = None


# Ambient, because TAG files are reached through agents, opponents and sweeps alike.
_rates: ContextVar[_Rates] = ContextVar("tag_rates")


@contextmanager
def tag_rates(
    *, iterations_per_ms: float | None = None, calls_per_iteration: float | None = None
) -> Iterator[None]:
    """Inside this block, convert the budgets of TAG files at these rates."""
    outer = _rates.get(_Rates())
    rates = _Rates(
        outer.iterations_per_ms
        if iterations_per_ms is None
        else number(iterations_per_ms, "TAG's iterations per ms", 0.001, 100_000),
        outer.calls_per_iteration
        if calls_per_iteration is None
        else number(calls_per_iteration, "TAG's calls per iteration", 1, 100_000),
    )
    token = _rates.set(rates)
    try:
        yield
    finally:
        _rates.reset(token)


@dataclass(frozen=True)
class Budget:
    """A budget's kind, and the other settings on which its worth depends."""

    kind: str
    break_ms: int
    rollout_length: int
    max_depth: int

    def iterations(self, amount: object, origin: str) -> int:
        """The iterations that `amount` buys. Any conversion is reported."""
        if number(amount, "budget", -JAVA_INT, JAVA_INT) == PLACEHOLDER:
            log.warning(
                "%s: a budget of %d is TAG's placeholder; using %d iterations.",
                *(origin, PLACEHOLDER, PLACEHOLDER_ITERATIONS),
            )
            return PLACEHOLDER_ITERATIONS
        if self.kind == "BUDGET_ITERATIONS":
            return whole_number(amount, "budget", 1, limits.ITERATIONS)
        exact, spent, rate = self._convert(whole_number(amount, "budget", 1, JAVA_INT))
        iterations = max(1, round(exact))
        if iterations > limits.ITERATIONS:
            raise InputError(
                f"a budget of {spent} is {iterations:,} iterations at {rate}; "
                f"lower it to {limits.ITERATIONS:,} iterations or fewer"
            )
        log.warning(
            "%s: a budget of %s becomes %d iterations, at %s.", origin, spent, iterations, rate
        )
        return iterations

    def _convert(self, amount: int) -> tuple[float, str, str]:
        rates = _rates.get(_Rates())
        if self.kind == "BUDGET_TIME":
            spent = f"{amount} ms" + (f" less {self.break_ms} of breakMS" if self.break_ms else "")
            rate = (
                f"{rates.iterations_per_ms:g} iterations per ms (--tag-iterations-per-ms sets it)"
            )
            return (amount - self.break_ms) * rates.iterations_per_ms, spent, rate
        calls = rates.calls_per_iteration or self.rollout_length + min(self.max_depth, TREE_CALLS)
        rate = f"{calls:g} calls per iteration (--tag-calls-per-iteration sets it)"
        return amount / calls, f"{amount} forward-model calls", rate


def budget_kind(value: object) -> str:
    name = fold(str(value)).removeprefix("budget")
    if "copy" in name:
        raise InputError(
            f"budgetType {shown(value)} cannot be carried over, as TAG's Basic MCTS never stops "
            f"under it; use one of: {', '.join(_KINDS)}"
        )
    short_names = {fold(kind).removeprefix("budget"): kind for kind in _KINDS}
    return short_names.get(name) or known_name(value, _KINDS, "budgetType")
