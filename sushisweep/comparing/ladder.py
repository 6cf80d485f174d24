"""Win rate against the search budget, and the budget at which one agent matches another.

Each budget is a rung of the ladder. Between two rungs, the win rate is taken to be linear in the
budget's logarithm. The intervals come from drawing every rung's win rate from its posterior,
Beta(wins + 1/2, other games + 1/2) under Jeffreys' prior, and interpolating again.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pandas import DataFrame

from sushisweep.agents.parameters import PARAMETERS
from sushisweep.comparing.display import Displayed
from sushisweep.comparing.measures import Points, labelled_table
from sushisweep.errors import InputError
from sushisweep.io import limits
from sushisweep.io.values import finite_or_none, items

_DRAWS = 1000
_DEFAULT_RUNGS = (25, 50, 100, 200, 400, 800)


@dataclass(frozen=True, eq=False, repr=False)
class Ladder(Displayed):
    """Intervals are 95%. If the rungs are in milliseconds, read `budget_ms` for `iterations`."""

    rungs: DataFrame
    """name, iterations, games, wins, draws, and win_rate, mean_score, mean_margin and mean_rank,
    each with `_low` and `_high`."""
    matches: DataFrame
    """name, rival, rival_iterations, and needs with `_low` and `_high`. `needs` is the iterations
    at which the agent first wins as often as the rival. It is 0 if the lowest rung is enough, and
    infinite if the highest is not."""

    @property
    def budget(self) -> str:
        """The name of the rungs' column."""
        return str(self.rungs.columns[1])

    def to_dict(self) -> list[dict[str, Any]]:
        """The rungs, each with the budget that every other agent needs to match it."""
        rows: list[dict[Any, Any]] = self.rungs.to_dict("records")
        rival_columns = ["rival", f"rival_{self.budget}"]
        for row in rows:
            is_rival = (self.matches[rival_columns] == [row["name"], row[self.budget]]).all(axis=1)
            matches = self.matches[is_rival].drop(columns=rival_columns)
            row["matched_by"] = matches.to_dict("records")
        return list(finite_or_none(rows))

    def __repr__(self) -> str:
        return self.rungs[["name", self.budget, "games", "win_rate"]].to_string(index=False)


def ladder_rungs(
    iterations: Iterable[object] | None, budget_ms: Iterable[object] | None
) -> tuple[str, tuple[float, ...]]:
    """The name of the budget that varies, and its values in rising order."""
    if iterations is not None and budget_ms is not None:
        raise InputError("an agent has one budget, so give rungs of iterations or of budget_ms")
    if budget_ms is not None:
        name, given = "budget_ms", budget_ms
    else:
        name, given = "iterations", _DEFAULT_RUNGS if iterations is None else iterations
    listed = items(list(given), name, 1, limits.RUNGS)
    rungs: set[Any] = {PARAMETERS[name].read(rung) for rung in listed}
    if min(rungs) <= 0:
        raise InputError(f"each rung of {name} must be above 0")
    return name, tuple(sorted(rungs))


def ladder_of(points: Points, budget: str) -> Ladder:
    rungs = labelled_table(points, "name", "value").rename(columns={"value": budget})
    names = rungs["name"].unique().tolist()
    budgets = rungs[budget].unique().tolist()
    wins = rungs["wins"].to_numpy().reshape(len(names), len(budgets))
    matches = matching_budgets(names, budgets, wins, int(rungs["games"].iloc[0]))
    return Ladder(rungs, matches.rename(columns={"rung": f"rival_{budget}"}))


def matching_budgets(
    names: Sequence[str], budgets: Sequence[float], wins: NDArray[Any], games: int
) -> DataFrame:
    """What each agent needs to match each other at each rung. `wins` is by agent and rung."""
    rng = np.random.default_rng(0)
    drawn_rates = rng.beta(wins + 0.5, games - wins + 0.5, (_DRAWS, *wins.shape))
    rates = np.concatenate([[wins / games], drawn_rates])  # the measured ones first
    rows = []
    for agent, rival in itertools.permutations(range(len(names)), 2):
        for rung, budget in enumerate(budgets):
            needed = _first_reached(rates[:, agent], rates[:, rival, rung], budgets)
            estimate = needed[0]
            low, high = np.quantile(needed[1:], [0.025, 0.975], method="nearest")
            interval = min(low, estimate), max(high, estimate)
            rows.append((names[agent], names[rival], budget, estimate, *interval))
    return DataFrame(rows, columns=["name", "rival", "rung", "needs", "needs_low", "needs_high"])


def _first_reached(
    rates: NDArray[Any], targets: NDArray[Any], budgets: Sequence[float]
) -> NDArray[np.float64]:
    """For each row of win rates by rung, the budget at which it first reaches its target."""
    rows = np.arange(len(rates))
    is_reached = rates >= targets[:, None]
    upper = is_reached.argmax(axis=1)
    lower = np.maximum(upper - 1, 0)
    rise = rates[rows, upper] - rates[rows, lower]
    share = (targets - rates[rows, lower]) / np.where(upper > 0, rise, 1)
    logs = np.log(budgets)
    needed = np.exp(logs[lower] + share * (logs[upper] - logs[lower]))
    needed = needed.round(1 if min(budgets) >= 1 else 4)
    needed[upper == 0] = 0
    needed[~is_reached.any(axis=1)] = math.inf
    return np.asarray(needed)
