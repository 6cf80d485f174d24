"""A sensitivity curve's fit, its band, and whether it is flat.

A game's margin says more than who won it, so a win rate is fitted in two parts: the margin's
curve, and a correction for what the wins show beyond that. Their noise is all but independent.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from pandas import DataFrame
from scipy.special import chdtrc, ndtr, ndtri

from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import Tally
from sushisweep.comparing.measures import MEASURES, frame, measures
from sushisweep.comparing.smoothing import Numbers, any_shape, drawn, mostly_flat

FITTED = ("fitted", "fitted_low", "fitted_high", "near_best", "p_best")
_FEWEST_ORDERED = 4  # points; fewer share no shape
_MOST_ORDERED = 100  # beyond them, each is fitted alone
_FEWEST_GAMES = 30  # in all, to know the margin's spread
_RAREST = 0.01  # a rate nearer to 0 or 1 is taken to have this one's noise
_MARGINS_SHARE = 0.85  # of the false alarms; the wins alone get the rest
_WIDENING = 1.03  # of the draws around their mean, for shapes that the prior lacks


@dataclass(frozen=True)
class Curve:
    """`places` are from 0 to 1. Without them, the values are as far apart as was found natural."""

    parameter: str
    values: Sequence[Plain]
    tallies: Sequence[Tally]
    measure: str = "win_rate"
    places: Sequence[float] | None = None

    @property
    def games(self) -> Numbers:
        return np.array([tally.games for tally in self.tallies], float)

    @property
    def heights(self) -> Numbers:
        """Curves that may be the true one, in standard deviations of a game. Higher is better."""
        return self._fit[0]

    @property
    def draws(self) -> Numbers:
        """The same in the measure's own units."""
        if self.measure == "win_rate":
            return np.asarray(ndtr(self.heights))
        return self.heights * self._scaled(self.measure)[1]

    @property
    def p_flat(self) -> float:
        return self._fit[1]

    @functools.cached_property
    def _fit(self) -> tuple[Numbers, float]:
        games, rng, count = self.games, np.random.default_rng(0), len(self.values)
        is_ordered = count >= _FEWEST_ORDERED and not isinstance(self.values[0], str)
        x = tuple(self.places or np.linspace(0, 1, count).tolist()) if is_ordered else None
        shapes, errors = any_shape(x if x and count <= _MOST_ORDERED else count), games**-0.5
        if self.measure != "win_rate":
            seen = self._scaled(self.measure)[0]
            return _widened(drawn(shapes, seen, errors, rng)), _p_flat(seen, errors, x)
        wins = np.array([tally.wins for tally in self.tallies], float)
        rate = (wins.sum() + 0.5) / (games.sum() + 1)
        p_wins = _p_flat(wins / games, errors * math.sqrt(rate * (1 - rate)), x)
        if games.sum() - count < _FEWEST_GAMES or not any(t.margin_squares for t in self.tallies):
            guess = ndtri((wins + 4 * rate) / (games + 4))
            seen, variance = _as_heights(wins / games, guess)
            return _widened(drawn(shapes, seen, errors * np.sqrt(variance), rng)), p_wins
        margins = self._scaled("mean_margin")[0]
        by_margin = drawn(shapes, margins, errors, rng)
        lead = by_margin.mean(axis=0)
        guess = lead - np.average(lead, weights=games) + ndtri(rate)
        for _ in range(2):  # the wins' noise depends on the rate, which the first pass finds
            seen, variance = _as_heights(wins / games, guess)
            surprise = seen - margins, errors * np.sqrt(variance - 1)
            heights = by_margin + drawn(mostly_flat(shapes, lead), *surprise, rng)
            guess = heights.mean(axis=0)
        # A margin that moves counts only if the win rate moves with it.
        agrees = np.mean(heights @ (games * (lead - np.average(lead, weights=games))) > 0) > 0.99
        p_margin = _p_flat(margins, errors, x) / _MARGINS_SHARE if agrees else 1
        return _widened(heights), min(1.0, p_margin, p_wins / (1 - _MARGINS_SHARE))

    def _scaled(self, measure: str) -> tuple[Numbers, float]:
        """The points' means over a game's standard deviation, and that, signed to suit them."""
        games = self.games
        totals, squares = np.array([tally.sums(measure) for tally in self.tallies], float).T
        variance = ((squares - totals**2 / games).sum() + 1e-6) / max(1, (games - 1).sum())
        unit = math.sqrt(variance) * (-1 if measure == "mean_rank" else 1)
        return totals / games / unit, unit

    def rows(self) -> list[dict[str, object]]:
        """`p_best` is the chance that a point is as good as the one that most surely beats it."""
        heights, draws = self.heights, self.draws
        mean, doubt = heights.mean(axis=0), np.atleast_2d(np.cov(heights.T))
        variances = doubt.diagonal() + doubt.diagonal()[:, None] - 2 * doubt
        p_best = ndtr((mean[:, None] - mean) / np.sqrt(variances.clip(1e-24))).min(axis=1)
        fitted, low, high = draws.mean(axis=0), *np.quantile(draws, [0.025, 0.975], axis=0)
        if self.measure != "win_rate" and self.games.max() == 1:  # their spread is unknown
            low, high, p_best = low * np.nan, high * np.nan, np.ones(len(low))
        # Any other point may beat one by luck, so one in twenty is shared between them.
        is_near = p_best > 0.05 / max(2, len(self.values) - 1)
        columns = [*np.round([fitted, low, high], 9).tolist(), is_near.tolist(), p_best.tolist()]
        return [
            {"parameter": self.parameter, "value": value, **measures(tally)}
            | dict(zip(FITTED, fit, strict=True))
            for value, tally, *fit in zip(self.values, self.tallies, *columns, strict=True)
        ]


def curve_table(curves: Iterable[Curve]) -> DataFrame:
    rows = [*itertools.chain.from_iterable(curve.rows() for curve in curves)]
    return frame(rows, "parameter", "value", *MEASURES, *FITTED)


def _widened(heights: Numbers) -> Numbers:
    return np.asarray(heights + (_WIDENING - 1) * (heights - heights.mean(axis=0)))


def _as_heights(rates: Numbers, guess: Numbers) -> tuple[Numbers, Numbers]:
    """Win rates on the probit scale, along its tangent at a guess, and a game's variance."""
    guess = guess.clip(ndtri(_RAREST), ndtri(1 - _RAREST))
    rate, density = ndtr(guess), np.exp(-(guess**2) / 2) / math.sqrt(2 * math.pi)
    return guess + (rates - rate) / density, rate * (1 - rate) / density**2


def _p_flat(seen: Numbers, errors: Numbers, places: Sequence[float] | None) -> float:
    """Several tests share the false alarms: for a trend, a hill, an end, a step and any shape."""
    count, root = len(seen), 1 / errors

    def test(*terms: Numbers) -> float:
        basis = np.linalg.qr(np.column_stack([np.ones(count), *terms]) * root[:, None])[0]
        return float(chdtrc(len(terms), ((basis.T @ (seen * root))[1:] ** 2).sum()))

    if count < 2:
        return 1.0
    each = np.eye(count)
    if places is None:
        return test(*each[1:])
    x = np.array(places)
    tests = [
        (0.35, test(x)),
        (0.15, test(x, x * x)),
        (0.13, test(each[0])),
        (0.07, test(each[-1])),
        (0.2 / count, min(test(each[:gap].sum(axis=0)) for gap in range(1, count))),
        (0.1, test(*each[1:])),
    ]
    return min(1.0, *(p_value / share for share, p_value in tests))
