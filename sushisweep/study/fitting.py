"""Smooth fits through the points of sensitivity curves."""

import math
from collections.abc import Sequence

import numpy as np

from sushisweep.arena.tally import Tally
from sushisweep.space import Dimension, Plain

FITTED = ("fitted", "fitted_low", "fitted_high", "near_best")


def fit_curve(
    values: Sequence[Plain],
    tallies: Sequence[Tally],
    measure: str = "win_rate",
    dimension: Dimension | None = None,
) -> list[dict[str, float]]:
    """The FITTED columns for each point, and `p`, the chance that it is as good as the best."""
    from sushisweep.study.smoothing import separate, smooth  # statsmodels is slow to import

    games, sign = np.array([tally.games for tally in tallies]), -1 if measure == "mean_rank" else 1
    totals, squares = np.array([tally.sums(measure) for tally in tallies], float).T
    if measure == "win_rate":  # on Anscombe's scale, whose noise is the same at every rate
        seen, errors = (
            np.arcsin(np.sqrt((totals + 3 / 8) / (games + 3 / 4))),
            0.5 / np.sqrt(games + 0.5),
        )
    else:
        variance = ((squares - totals**2 / games).sum() + 1e-9) / max(1, (games - 1).sum())
        seen, errors = sign * totals / games, np.sqrt(variance / games)
    if measure != "win_rate" and games.max() == 1:
        return [{"fitted": sign * mean, "near_best": True, "p": 1.0} for mean in seen]
    if len(values) < 4 or isinstance(values[0], str):
        fit = separate(seen, errors)
    else:
        fit = smooth(_places(values, dimension), tuple(seen), tuple(errors))
    if measure == "win_rate":
        fitted = np.sin(np.clip(fit[:3], 0, math.pi / 2)) ** 2
    else:
        fitted = np.array(fit[:3] if sign > 0 else [-fit.value, -fit.high, -fit.low])
    # The peak was picked from all the points, so one in twenty is shared between them.
    is_near = fit.shortfall_p > 0.05 / max(2, len(values) - 1)
    columns = zip(
        *fitted.round(9).tolist(), is_near.tolist(), fit.shortfall_p.tolist(), strict=True
    )
    return [dict(zip((*FITTED, "p"), row, strict=True)) for row in columns]


def _places(values: Sequence[Plain], dimension: Dimension | None) -> tuple[float, ...]:
    """Values that were listed by hand are as far apart as their author found natural."""
    if dimension is None or dimension.choices or not all(map(dimension.holds, values)):
        return tuple(np.linspace(0, 1, len(values)))
    return tuple(dimension.position(float(value)) for value in values)
