"""Win rate against the search budget, and the budget at which one agent matches another."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pandas import DataFrame

from sushisweep.comparing.measures import Points, labelled_table
from sushisweep.io.values import finite_or_none

_RESAMPLES = 1000
_MATCH_COLUMNS = ("name", "rival", "rival_iterations", "needs", "needs_low", "needs_high")


@dataclass(frozen=True, eq=False, repr=False)
class Ladder:
    """Intervals are 95%."""

    rungs: DataFrame
    """name, iterations, games, wins, draws, and win_rate, mean_score, mean_margin and mean_rank,
    each with `_low` and `_high`."""
    matches: DataFrame
    """name, rival, rival_iterations, and needs with `_low` and `_high`: the iterations at which
    it first wins as often as the rival. 0 is below the lowest rung, and infinity above the top."""

    def to_dict(self) -> list[dict[str, Any]]:
        """The rungs, each with what every other agent needs to match it."""
        rows: list[dict[Any, Any]] = self.rungs.to_dict("records")
        for row in rows:
            is_own = self.matches[["rival", "rival_iterations"]] == [row["name"], row["iterations"]]
            matched = self.matches[is_own.all(axis=1)]
            row["matched_by"] = matched.drop(columns=["rival", "rival_iterations"]).to_dict(
                "records"
            )
        return list(finite_or_none(rows))

    def __repr__(self) -> str:
        return self.rungs[["name", "iterations", "games", "win_rate"]].to_string(index=False)


def ladder_of(points: Points) -> Ladder:
    rungs = labelled_table(points, "name", "value").rename(columns={"value": "iterations"})
    names, budgets = (rungs[column].unique().tolist() for column in ("name", "iterations"))
    wins = rungs["wins"].to_numpy().reshape(len(names), len(budgets))
    return Ladder(rungs, matches(names, budgets, wins, int(rungs["games"].iloc[0])))


def matches(
    names: Sequence[str], budgets: Sequence[int], wins: NDArray[Any], games: int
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
    return DataFrame(rows, columns=list(_MATCH_COLUMNS))


def _first_reached(
    rates: NDArray[Any], targets: NDArray[Any], budgets: Sequence[int]
) -> NDArray[np.float64]:
    """For each row of rates. Between two rungs, the rate is linear in the budget's logarithm."""
    reached, rows, logs = rates >= targets[:, None], np.arange(len(rates)), np.log(budgets)
    upper = reached.argmax(axis=1)
    lower = np.maximum(upper - 1, 0)
    rise = rates[rows, upper] - rates[rows, lower]
    share = (targets - rates[rows, lower]) / np.where(upper > 0, rise, 1)
    needs = np.exp(logs[lower] + share * (logs[upper] - logs[lower]))
    return np.select([~reached.any(axis=1), upper == 0], [math.inf, 0], needs.round(1))
