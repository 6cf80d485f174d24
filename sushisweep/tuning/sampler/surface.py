"""The shape of the objective around the search's centre, from one regression through all trials.

Each range has a cubic, and each choice a level for every option. The strongest ranges also have
products, with each other and with the choices. Where a parameter was inactive, its terms are 0.

Trials may come with a signal, such as the margin, that has less noise than the objective. Yet a
parameter may widen the margin and lose games, so a second, warier regression fits what it misses.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sushisweep.tuning.sampler.regression import Indices, Numbers, Regression, Terms

_USUAL_EFFECT = 0.19  # of a parameter within its samples' spread, in units of a trial's noise
_USUAL_SURPRISE = 0.02  # the same for its effect on the objective, beyond what the signal tells
_INTERACTING = 26  # ranges
_DRIFT = 0.2  # the spread of what generations differ by, beyond the model
_REACH = 5  # spreads, at which the terms level off, so that far-away trials do not rule them
_RECENT, _TOLERANCE = 24, 3  # trials, and how many times their squared misses others' may be
# Each kind of term's share of its parameters' variance.
_LINE, _BEND, _SKEW, _OPTION, _RANGE_PAIR, _MIXED_PAIR, _GROUP = 1, 0.5, 0.5, 2, 0.08, 0.7, 1e5


class Generation(NamedTuple):
    """A row for each trial. What was inactive is not a number."""

    places: Numbers  # by range
    options: Numbers  # by choice
    objective: Numbers  # more is better
    signal: Numbers
    weights: Numbers
    groups: Any  # trials of one group share a level


class Surface(NamedTuple):
    """Effects are in units of a trial's noise, and distances in spreads."""

    slope: Numbers
    trend: Numbers  # the slope across all trials, in standard errors
    slope_errors: Numbers
    bend: Numbers  # a matrix: how fast the slope falls
    worth: list[Numbers]  # of each choice's options, over the centre's
    tilt: Numbers  # by choice and range: what any other option adds to the slope
    results: float  # the weight of all trials, less what is forgotten
    level: float  # the objective at the centre, in its own units
    noise: float  # of one trial, in the same
    skew: float  # of what the fit misses


class Surveyor:
    def __init__(self, ranges: int, options: Sequence[int]) -> None:
        self.generations: list[Generation] = []
        self._trust = np.empty(0)  # in each generation
        self._options = np.array(options, np.intp)
        self._signal = Regression(ranges + len(options), _USUAL_EFFECT)
        self._surprise = Regression(ranges + len(options), _USUAL_SURPRISE)

    def start_over(self, generations: list[Generation], unknown: Indices) -> None:
        """With what it has learnt of each parameter's strength, but for these ranges."""
        self._signal.variances[unknown] = np.maximum(
            self._signal.variances[unknown], (2 * _USUAL_EFFECT) ** 2
        )
        self.generations, self._trust = generations, np.empty(0)

    def survey(self, centre: Numbers, spreads: Numbers, chosen: Indices) -> Surface:
        trials = Generation(*map(np.concatenate, zip(*self.generations, strict=True)))
        sizes = np.array([len(one.weights) for one in self.generations])
        # Early generations count for less, as the search has since moved away from them.
        ages = trials.weights.cumsum()[sizes.cumsum() - 1] / trials.weights.sum()
        recency = np.repeat(ages * np.append(self._trust, np.ones(len(sizes)))[: len(sizes)], sizes)
        weights = recency * trials.weights

        x = _REACH * np.tanh(np.nan_to_num((trials.places - centre) / spreads) / _REACH)
        kinds = self._kinds(trials, x, spreads, chosen)
        columns, firsts, seconds, shares = zip(*kinds, strict=True)
        ends = np.cumsum(counts := [*map(len, firsts)])
        terms = Terms(np.concatenate(firsts), np.concatenate(seconds), np.repeat(shares, counts))
        rows = np.column_stack([*columns, trials.signal, trials.objective])
        latest = np.average(rows, axis=0, weights=weights * recency**3)
        rows = _centred(rows, weights, sizes)
        effects, errors, noise = self._fitted(rows, weights, recency.sum(), terms, ends[3])
        misses = rows[:, -1] - rows[:, :-2] @ effects
        self._trust = _trust(trials.weights * misses**2, sizes)

        slope, bends, _, worth, pairs, mixed, _ = np.split(effects / noise, ends[:-1])
        curvature, tilt = np.diag(bends), np.zeros((len(chosen), len(centre)))
        curvature[firsts[4], seconds[4]] = curvature[seconds[4], firsts[4]] = pairs
        tilt[firsts[5] - len(centre), seconds[5]] = mixed
        # A fitted saddle would lead the search on for ever, so beyond the trials it bends down.
        steepness, directions = np.linalg.eigh(curvature)
        bend = directions * abs(steepness) @ directions.T
        by_choice = np.split(worth, self._options.cumsum())
        return Surface(
            slope=slope + (curvature + bend) @ np.average(x, axis=0, weights=weights),
            trend=_trend(rows[:, : ends[2]], effects[: ends[2]], misses, weights) / noise,
            slope_errors=errors[: len(centre)],
            bend=bend,
            worth=[own - own[option] for own, option in zip(by_choice, chosen, strict=False)],
            tilt=tilt,
            results=weights.sum(),
            level=latest[-1] - latest[: ends[-2]] @ effects[: ends[-2]],
            noise=noise,
            skew=np.average((misses / noise) ** 3, weights=weights).round(6),
        )

    def _kinds(
        self, trials: Generation, x: Numbers, spreads: Numbers, chosen: Indices
    ) -> list[tuple[Any, Indices, Indices, float]]:
        """Of each kind of term: its columns, the two parameters of each, and its share."""
        ranges, choices = np.arange(len(spreads)), np.arange(len(chosen))
        options = np.where(np.isnan(trials.options), chosen, trials.options)
        owner = np.repeat(choices, self._options)
        option = np.concatenate([np.empty(0), *map(np.arange, self._options)])
        is_taken = (options[:, owner] == option).astype(float) - (chosen[owner] == option)
        strength = (self._signal.variances[ranges] / spreads**2).round(6)
        strong = np.argsort(-strength, kind="stable")[:_INTERACTING]
        one, other = (strong[side] for side in np.triu_indices(len(strong), 1))
        choice, tilted = np.repeat(choices, len(strong)), np.tile(strong, len(chosen))
        levels = np.array(trials.groups)[:, None] == np.unique(trials.groups)[1:]
        nowhere, first_choice = np.zeros(levels.shape[1], np.intp), len(ranges)
        return [
            (x, ranges, ranges, _LINE),
            (x * x / 2, ranges, ranges, _BEND),
            (0.13 * (x * x - 3) * x, ranges, ranges, _SKEW),  # its mean slope over the samples is 0
            (is_taken, first_choice + owner, first_choice + owner, _OPTION),
            (x[:, one] * x[:, other], one, other, _RANGE_PAIR),
            (
                (options != chosen)[:, choice] * x[:, tilted],
                first_choice + choice,
                tilted,
                _MIXED_PAIR,
            ),
            (levels, nowhere, nowhere - 1, _GROUP),  # no parameter's own, and all but free
        ]

    def _fitted(
        self, rows: Numbers, weights: Numbers, count: float, terms: Terms, own: int
    ) -> tuple[Numbers, Numbers, float]:
        """The last two columns are the signal and the objective. `own` terms precede the rest."""
        rows = rows * np.sqrt(weights)[:, None]
        signal, objective = rows[:, -2], rows[:, -1]
        signal[:] = (
            signal * (signal @ objective / (signal @ signal)) if signal @ signal else objective
        )
        objective -= signal
        products = rows.T @ rows
        effects, errors, noise = self._signal.fit(products, -2, count, terms)
        plain = Terms(terms.first[:own], terms.second[:own], terms.shares[:own])
        effects[:own] += self._surprise.fit(products, -1, count, plain).effects
        return effects, errors, noise


def _centred(rows: Numbers, weights: Numbers, sizes: Indices) -> Numbers:
    """Less their mean, and less a part of their generation's: it has moved in every way at once."""
    rows = rows - np.average(rows, axis=0, weights=weights)
    means = np.add.reduceat(rows, sizes.cumsum() - sizes) / sizes[:, None]
    shares = 1 - 1 / np.sqrt(1 + sizes * _DRIFT**2)
    return np.asarray(rows - np.repeat(shares[:, None] * means, sizes, axis=0))


def _trust(squared_misses: Numbers, sizes: Indices) -> Numbers:
    """A generation that the fit misses by far more than the latest is from another region."""
    misses = squared_misses + 1e-300
    by_generation = np.add.reduceat(misses, sizes.cumsum() - sizes) / sizes
    return np.asarray(
        np.minimum(1, _TOLERANCE * misses[-max(_RECENT, sizes[-1]) :].mean() / by_generation)
    )


def _trend(cubics: Numbers, effects: Numbers, misses: Numbers, weights: Numbers) -> Numbers:
    """A line through the results, less the effects of all but that one range."""
    by_power = (cubics * effects).reshape(len(cubics), 3, len(effects) // 3)
    lines, left = cubics[:, : by_power.shape[2]], by_power.sum(axis=1) + misses[:, None]
    return np.asarray(weights @ (lines * left) / np.sqrt(weights @ lines**2 + 1e-9))
