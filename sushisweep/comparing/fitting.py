"""Smooth fits through the points of sensitivity curves."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from pandas import DataFrame

from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import Tally
from sushisweep.comparing.measures import MEASURES, Points, frame, measures
from sushisweep.comparing.smoothing import separate, smooth

FITTED = ("fitted", "fitted_low", "fitted_high", "near_best", "p_best")


def fit_curve(
    values: Sequence[Plain],
    tallies: Sequence[Tally],
    measure: str = "win_rate",
    places: Sequence[float] | None = None,
) -> list[dict[str, float]]:
    """The FITTED columns for each point; `p_best` is the chance that it is as good as the best.

    Without `places`, the values are as far apart as their author found natural.
    """
    games, sign = np.array([tally.games for tally in tallies]), -1 if measure == "mean_rank" else 1
    totals, squares = np.array([tally.sums(measure) for tally in tallies], float).T
    if measure == "win_rate":  # on Anscombe's scale, whose noise is the same at every rate
        seen = np.arcsin(np.sqrt((totals + 3 / 8) / (games + 3 / 4)))
        errors = 0.5 / np.sqrt(games + 0.5)
    else:
        variance = ((squares - totals**2 / games).sum() + 1e-9) / max(1, (games - 1).sum())
        seen, errors = sign * totals / games, np.sqrt(variance / games)
    if measure != "win_rate" and games.max() == 1:
        return [{"fitted": sign * mean, "near_best": True, "p_best": 1.0} for mean in seen]
    if len(values) < 4 or isinstance(values[0], str):
        fit = separate(seen, errors)
    else:
        fit = smooth(tuple(places or np.linspace(0, 1, len(values))), tuple(seen), tuple(errors))
    if measure == "win_rate":
        fitted = np.sin(np.clip(fit[:3], 0, math.pi / 2)) ** 2
    else:
        fitted = np.array(fit[:3] if sign > 0 else [-fit.value, -fit.high, -fit.low])
    # The peak was picked from all the points, so one in twenty is shared between them.
    is_near = fit.shortfall_p > 0.05 / max(2, len(values) - 1)
    columns = zip(
        *fitted.round(9).tolist(), is_near.tolist(), fit.shortfall_p.tolist(), strict=True
    )
    return [dict(zip(FITTED, row, strict=True)) for row in columns]


def curve_table(
    points: Points,
    measure: str = "win_rate",
    places: Mapping[str, Callable[[Sequence[Plain]], list[float] | None]] | None = None,
) -> DataFrame:
    """The fit is of `measure`. `places` puts a parameter's values between 0 and 1."""
    rows = []
    for name, curve in itertools.groupby(points, key=lambda point: point[0]["parameter"]):
        labels, tallies = zip(*curve, strict=True)
        tried = [row["value"] for row in labels]
        fits = fit_curve(tried, tallies, measure, places[name](tried) if places else None)
        rows += [row | measures(t) | fit for row, t, fit in zip(labels, tallies, fits, strict=True)]
    return frame(rows, "parameter", "value", *MEASURES, *FITTED)
