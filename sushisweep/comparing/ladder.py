"""Win rate against the search budget, and the budget at which one agent matches another."""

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

_RESAMPLES = 1000
_USUAL_RUNGS = (25, 50, 100, 200, 400, 800)


@dataclass(frozen=True, eq=False, repr=False)
class Ladder(Displayed):
    """Intervals are 95%. With rungs in milliseconds, `budget_ms` stands for `iterations`."""

    rungs: DataFrame
    """name, iterations, games, wins, draws, and win_rate, mean_score, mean_margin and mean_rank,
    each with `_low` and `_high`."""
    matches: DataFrame
    """name, rival, rival_iterations, and needs with `_low` and `_high`: the iterations at which
    it first wins as often as the rival. 0 is below the lowest rung, and infinity above the top."""

    @property
    def budget(self) -> str:
        """The name of the rungs' column."""
        return str(self.rungs.columns[1])

    def to_dict(self) -> list[dict[str, Any]]:
        """The rungs, each with what every other agent needs to match it."""
        rows: list[dict[Any, Any]] = self.rungs.to_dict("records")
        rung = ["rival", f"rival_{self.budget}"]
        for row in rows:
            is_own = (self.matches[rung] == [row["name"], row[self.budget]]).all(axis=1)
            row["matched_by"] = self.matches[is_own].drop(columns=rung).to_dict("records")
        return list(finite_or_none(rows))

    def __repr__(self) -> str:
        return self.rungs[["name", self.budget, "games", "win_rate"]].to_string(index=False)


def ladder_rungs(
    iterations: Iterable[object] | None, budget_ms: Iterable[object] | None
) -> tuple[str, tuple[float, ...]]:
    """The budget that varies, and its values in rising order."""
    if iterations is not None and budget_ms is not None:
        raise InputError("an agent has one budget, so give rungs of iterations or of budget_ms")
    name, given = ("iterations", iterations) if budget_ms is None else ("budget_ms", budget_ms)
    listed = items(list(_USUAL_RUNGS if given is None else given), name, 1, limits.RUNGS)
    rungs: list[Any] = [*map(PARAMETERS[name].read, listed)]
    if min(rungs) <= 0:
        raise InputError(f"each rung of {name} must be above 0")
    return name, tuple(sorted({*rungs}))


def ladder_of(points: Points, budget: str) -> Ladder:
    rungs = labelled_table(points, "name", "value").rename(columns={"value": budget})
    names, budgets = (rungs[column].unique().tolist() for column in ("name", budget))
    wins = rungs["wins"].to_numpy().reshape(len(names), len(budgets))
    found = matches(names, budgets, wins, int(rungs["games"].iloc[0]))
    return Ladder(rungs, found.rename(columns={"rung": f"rival_{budget}"}))


def matches(
    names: Sequence[str], budgets: Sequence[float], wins: NDArray[Any], games: int
) -> DataFrame:
    """`wins` is by agent and rung. The intervals come from resampling every rung."""
    shape = _RESAMPLES, *wins.shape
    resampled = np.random.default_rng(0).beta(wins + 0.5, games - wins + 0.5, shape)
    rates, rows = np.concatenate([wins[None] / games, resampled]), []
    for one, rival in itertools.permutations(range(len(names)), 2):
        for rung, budget in enumerate(budgets):
            needs, *others = _first_reached(rates[:, one], rates[:, rival, rung], budgets)
            low, high = np.quantile(others, [0.025, 0.975], method="nearest")
            rows.append(
                (names[one], names[rival], budget, needs, min(low, needs), max(high, needs))
            )
    return DataFrame(rows, columns=["name", "rival", "rung", "needs", "needs_low", "needs_high"])


def _first_reached(
    rates: NDArray[Any], targets: NDArray[Any], budgets: Sequence[float]
) -> NDArray[np.float64]:
    """For each row of rates. Between two rungs, the rate is linear in the budget's logarithm."""
    reached, rows, logs = rates >= targets[:, None], np.arange(len(rates)), np.log(budgets)
    upper = reached.argmax(axis=1)
    lower = np.maximum(upper - 1, 0)
    rise = rates[rows, upper] - rates[rows, lower]
    share = (targets - rates[rows, lower]) / np.where(upper > 0, rise, 1)
    needs = np.exp(logs[lower] + share * (logs[upper] - logs[lower]))
    return np.select(
        [~reached.any(axis=1), upper == 0],
        [math.inf, 0],
        needs.round(1 if min(budgets) >= 1 else 4),
    )
