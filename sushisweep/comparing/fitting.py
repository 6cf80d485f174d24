"""Fitting a sensitivity curve: its posterior, its 95% band, and a test of whether it is flat.

A mean score or rank is smoothed directly (see `smoothing.py`). A win rate uses a probit model: if a
game's margin were normal, the win rate would be Phi(mean margin / standard deviation). The margin
says more than who won, so the fit has two parts:

    probit(win rate) = smooth(standardised margin) + correction

The correction is fitted to what the wins show beyond the margin, and its prior is nearly flat. The
sampling errors of the two parts are almost independent.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pandas import DataFrame
from scipy.special import ndtr, ndtri

from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import Tally
from sushisweep.comparing.flatness import flatness_p_value
from sushisweep.comparing.measures import MEASURES, frame, measures
from sushisweep.comparing.smoothing import (
    Mixture,
    Numbers,
    correction_prior,
    ordered_prior,
    posterior_draws,
    unordered_prior,
)

FITTED = ("fitted", "fitted_low", "fitted_high", "near_best", "p_best")

# With fewer or more points than these, each is fitted on its own.
_FEWEST_ORDERED = 4
_MOST_ORDERED = 100
_FEWEST_DEGREES_OF_FREEDOM = 30  # to estimate the margin's variance
_RAREST = 0.01  # a win rate nearer to 0 or 1 is given the variance of this one
_MARGIN_TEST_WEIGHT = 0.85  # its share of the error rate; the test of the wins gets the rest
_WIDENING = 1.03  # of the posterior, to allow for shapes that the prior lacks


class _Fit(NamedTuple):
    heights: Numbers
    p_flat: float


@dataclass(frozen=True)
class Curve:
    """The results at several values of one parameter."""

    parameter: str
    values: Sequence[Plain]
    tallies: Sequence[Tally]
    measure: str = "win_rate"
    places: Sequence[float] | None = None  # of the values, from 0 to 1; by default evenly spaced

    @property
    def games(self) -> Numbers:
        return np.array([tally.games for tally in self.tallies], float)

    @functools.cached_property
    def heights(self) -> Numbers:
        """Posterior draws, one in each row, in standard deviations of a game. Higher is better."""
        heights = self._fit.heights
        return np.asarray(heights + (_WIDENING - 1) * (heights - heights.mean(axis=0)))

    @property
    def draws(self) -> Numbers:
        """The same draws, in the measure's own units."""
        if self.measure == "win_rate":
            return np.asarray(ndtr(self.heights))
        _, unit = self._standardised(self.measure)
        return self.heights * unit

    @property
    def p_flat(self) -> float:
        """The p-value of the hypothesis that the parameter has no effect."""
        return self._fit.p_flat

    def rows(self) -> list[dict[str, object]]:
        """For each value, its measures and the columns in FITTED."""
        draws = self.draws
        fitted = draws.mean(axis=0)
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        p_best = self._p_best()
        if self.measure != "win_rate" and self.games.max() == 1:  # the variance is unknown
            low = high = np.full(len(fitted), np.nan)
            p_best = np.ones(len(fitted))
        # Bonferroni's correction, since any of the other values may be ahead by chance.
        threshold = 0.05 / max(2, len(self.values) - 1)
        return [
            {
                "parameter": self.parameter,
                "value": value,
                **measures(self.tallies[point]),
                "fitted": float(fitted[point].round(9)),
                "fitted_low": float(low[point].round(9)),
                "fitted_high": float(high[point].round(9)),
                "near_best": bool(p_best[point] > threshold),
                "p_best": float(p_best[point]),
            }
            for point, value in enumerate(self.values)
        ]

    def _p_best(self) -> Numbers:
        """For each point, the least probability that it is better than any one other point."""
        mean = self.heights.mean(axis=0)
        covariance = np.atleast_2d(np.cov(self.heights.T))
        variances = covariance.diagonal()
        variances_of_gaps = variances + variances[:, None] - 2 * covariance
        z = (mean[:, None] - mean) / np.sqrt(variances_of_gaps.clip(1e-24))
        return np.asarray(ndtr(z).min(axis=1))

    @property
    def _ordered_places(self) -> tuple[float, ...] | None:
        if len(self.values) < _FEWEST_ORDERED or isinstance(self.values[0], str):
            return None
        return tuple(self.places or np.linspace(0, 1, len(self.values)).tolist())

    @functools.cached_property
    def _fit(self) -> _Fit:
        places = self._ordered_places
        if places and len(places) <= _MOST_ORDERED:
            prior = ordered_prior(places)
        else:
            prior = unordered_prior(len(self.values))
        rng = np.random.default_rng(0)
        if self.measure == "win_rate":
            return self._fit_win_rate(prior, rng)
        return self._fit_mean(self.measure, prior, rng)

    def _fit_mean(self, measure: str, prior: Mixture, rng: np.random.Generator) -> _Fit:
        means, _ = self._standardised(measure)
        errors = self.games**-0.5
        return _Fit(
            posterior_draws(prior, means, errors, rng),
            flatness_p_value(means, errors, self._ordered_places),
        )

    def _fit_win_rate(self, prior: Mixture, rng: np.random.Generator) -> _Fit:
        games = self.games
        errors = games**-0.5
        wins = np.array([tally.wins for tally in self.tallies], float)
        rates = wins / games
        pooled_rate = (wins.sum() + 0.5) / (games.sum() + 1)
        rate_errors = errors * math.sqrt(pooled_rate * (1 - pooled_rate))
        p_wins = flatness_p_value(rates, rate_errors, self._ordered_places)

        has_margins = any(tally.margin_squares for tally in self.tallies)
        if not has_margins or games.sum() - len(games) < _FEWEST_DEGREES_OF_FREEDOM:
            shrunk_rates = (wins + 4 * pooled_rate) / (games + 4)
            probits, variances = _linearised_probit(rates, ndtri(shrunk_rates))
            return _Fit(posterior_draws(prior, probits, errors * np.sqrt(variances), rng), p_wins)

        margins, _ = self._standardised("mean_margin")
        margin_fit = self._fit_mean("mean_margin", prior, rng)
        margin_curve = margin_fit.heights.mean(axis=0)
        centred_margin = margin_curve - np.average(margin_curve, weights=games)
        corrections = correction_prior(prior, margin_curve)
        estimate = centred_margin + ndtri(pooled_rate)
        for _ in range(2):  # the wins' variance depends on the rate, which the first pass finds
            probits, variances = _linearised_probit(rates, estimate)
            # The margin already accounts for 1 of each game's variance.
            residual_errors = errors * np.sqrt(variances - 1)
            correction = posterior_draws(corrections, probits - margins, residual_errors, rng)
            heights = margin_fit.heights + correction
            estimate = heights.mean(axis=0)

        # An effect on the margin counts only if the win rate almost surely moves the same way.
        moves_together = np.mean(heights @ (games * centred_margin) > 0) > 0.99
        p_margin = margin_fit.p_flat / _MARGIN_TEST_WEIGHT if moves_together else 1
        return _Fit(heights, min(1.0, p_margin, p_wins / (1 - _MARGIN_TEST_WEIGHT)))

    def _standardised(self, measure: str) -> tuple[Numbers, float]:
        """The points' means divided by a unit, and that unit.

        The unit is one game's pooled standard deviation, made negative where lower is better.
        """
        games = self.games
        totals, squares = np.array([tally.sums(measure) for tally in self.tallies], float).T
        variance = ((squares - totals**2 / games).sum() + 1e-6) / max(1, (games - 1).sum())
        unit = -math.sqrt(variance) if measure == "mean_rank" else math.sqrt(variance)
        return totals / games / unit, unit


def curve_table(curves: Iterable[Curve]) -> DataFrame:
    rows = [row for curve in curves for row in curve.rows()]
    return frame(rows, "parameter", "value", *MEASURES, *FITTED)


def _linearised_probit(rates: Numbers, estimate: Numbers) -> tuple[Numbers, Numbers]:
    """The rates on the probit scale, by its tangent at `estimate`, and one game's variance there.

    This is the working response of iteratively reweighted least squares.
    """
    estimate = estimate.clip(ndtri(_RAREST), ndtri(1 - _RAREST))
    expected = ndtr(estimate)
    density = np.exp(-(estimate**2) / 2) / math.sqrt(2 * math.pi)
    return estimate + (rates - expected) / density, expected * (1 - expected) / density**2
