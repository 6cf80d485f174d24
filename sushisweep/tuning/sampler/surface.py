"""The response surface: a weighted regression of the objective around the search's centre.

Let x_i be a trial's distance from the centre along range i, in standard deviations of the sampling
distribution. Let z_c be 1 where choice c has another option than at the centre. The model is

    y = sum of  g_i x_i + h_i x_i^2 / 2 + t_i (x_i^3 - 3 x_i)    over the ranges
      + an effect for each option of each choice
      + sum of  h_ij x_i x_j  and  m_ci z_c x_i                  over the strongest ranges
      + an offset for each group of trials

The search uses the gradient g and the Hessian h. The cubic term is a Hermite polynomial, whose mean
slope over the samples is 0. It only keeps a lopsided peak from biasing the other terms. Where a
parameter was inactive, its x or z is 0.

A trial may come with a signal that has less noise than the objective, such as the margin of a game
beside its outcome. The surface is then fitted to the signal, in the objective's units. But a
parameter may widen the margin and still lose games. So a second regression, with a much tighter
prior, fits the part of the objective that the signal leaves unexplained, and the two are added.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sushisweep.tuning.sampler.regression import Fit, Indices, Numbers, RidgeRegression, Terms

# The size expected of a coefficient, in units of one trial's noise.
_TYPICAL_EFFECT = 0.19
_TYPICAL_CORRECTION = 0.02  # in the second regression

_INTERACTING_RANGES = 26  # only so many have interactions, whose number grows as its square
_SATURATION = 5  # x levels off at this distance, so that far-away trials do not rule the fit
_GENERATION_EFFECT = 0.2  # a standard deviation, in units of the noise
_RECENT_TRIALS = 24
_MISFIT_TOLERANCE = 3  # times the mean squared residual of the recent trials


class Sample(NamedTuple):
    """Observations as arrays, with a row for each trial. An inactive parameter is NaN."""

    positions: Numbers  # a column for each range
    options: Numbers  # a column for each choice
    objective: Numbers  # more is better
    signal: Numbers
    weights: Numbers
    groups: Any


class Surface(NamedTuple):
    """The fit at the centre. Effects are in units of one trial's noise, and distances in x."""

    gradient: Numbers
    gradient_errors: Numbers
    curvature: Numbers  # minus the Hessian, made positive semi-definite
    option_effects: list[Numbers]  # for each choice, of each option against the centre's
    interactions: Numbers  # m, by choice and range: what another option adds to the gradient
    trends: Numbers  # each range's slope across all trials, in standard errors
    sample_size: float  # the total weight of the trials
    value: float  # of the objective at the centre, in its own units
    noise: float  # the standard deviation of one trial, in the same units
    skewness: float  # of the residuals


class _Block(NamedTuple):
    """The design matrix's columns for one kind of term. See `Terms` for the other fields."""

    columns: Any
    first: Indices
    second: Indices
    scale: float


class _Design(NamedTuple):
    # The main effects come first, because the second regression fits only those.
    linear: _Block
    quadratic: _Block
    cubic: _Block
    options: _Block
    range_pairs: _Block
    choice_range_pairs: _Block
    groups: _Block

    def terms(self) -> Terms:
        return Terms(
            np.concatenate([block.first for block in self]),
            np.concatenate([block.second for block in self]),
            np.concatenate([np.full(len(block.first), block.scale) for block in self]),
        )

    def columns_of(self, block: _Block) -> slice:
        start = 0
        for other in self:
            if other is block:
                break
            start += len(other.first)
        return slice(start, start + len(block.first))


class SurfaceFitter:
    """It keeps the trials, and what it has learnt of how much each parameter matters.

    Parameters are numbered with the ranges first, and then the choices.
    """

    def __init__(self, ranges: int, option_counts: Sequence[int]) -> None:
        self.generations: list[Sample] = []
        self._robust_weights = np.empty(0)  # by generation, from the last fit
        self._option_counts = np.array(option_counts, np.intp)
        parameters = ranges + len(option_counts)
        self._regression = RidgeRegression(parameters, _TYPICAL_EFFECT)
        self._correction = RidgeRegression(parameters, _TYPICAL_CORRECTION)

    @property
    def trials(self) -> Sample:
        """All generations together."""
        return Sample(*(np.concatenate(parts) for parts in zip(*self.generations, strict=True)))

    def replace_generations(self, generations: list[Sample]) -> None:
        self.generations = generations
        self._robust_weights = np.empty(0)

    def forget(self, ranges: Indices) -> None:
        """Allow again that these ranges matter."""
        self._regression.forget(ranges)

    def fit(self, centre: Numbers, deviations: Numbers, chosen: Indices) -> Surface:
        """Around these positions and options. `deviations` are the sampling distribution's."""
        trials = self.trials
        sizes = np.array([len(generation.weights) for generation in self.generations])
        relevance = self._relevance(trials.weights, sizes)
        weights = relevance * trials.weights

        distances = np.nan_to_num((trials.positions - centre) / deviations)
        x = _SATURATION * np.tanh(distances / _SATURATION)
        design = self._design(trials, x, deviations, chosen)
        blocks = [block.columns for block in design]
        table = np.column_stack([*blocks, trials.signal, trials.objective])
        recent_means = np.average(table, axis=0, weights=weights * relevance**3)
        table = _centred(table, weights, sizes)

        coefficients, errors, noise = self._regress(table, weights, relevance.sum(), design)
        residuals = table[:, -1] - table[:, :-2] @ coefficients
        self._robust_weights = _robust_weights(trials.weights * residuals**2, sizes)

        effects = coefficients / noise
        hessian = np.diag(effects[design.columns_of(design.quadratic)])
        pairs = design.range_pairs
        hessian[pairs.first, pairs.second] = effects[design.columns_of(pairs)]
        hessian[pairs.second, pairs.first] = effects[design.columns_of(pairs)]
        interactions = np.zeros((len(chosen), len(centre)))
        pairs = design.choice_range_pairs
        interactions[pairs.first - len(centre), pairs.second] = effects[design.columns_of(pairs)]

        # A saddle would lead the search on for ever. So every direction is made to curve down,
        # while the gradient at the trials' mean stays as it was fitted.
        eigenvalues, eigenvectors = np.linalg.eigh(hessian)
        curvature = (eigenvectors * abs(eigenvalues)) @ eigenvectors.T
        linear = design.columns_of(design.linear)
        flipped = hessian + curvature  # zero in the directions that curved down already
        gradient = effects[linear] + flipped @ np.average(x, axis=0, weights=weights)

        # The value at the centre is the recent trials' mean, less what their distance from the
        # centre explains. The groups' offsets stay in it.
        explained = slice(design.columns_of(design.groups).start)
        value = recent_means[-1] - recent_means[explained] @ coefficients[explained]
        polynomial = slice(design.columns_of(design.cubic).stop)
        trends = _trends(table[:, polynomial], coefficients[polynomial], residuals, weights)
        return Surface(
            gradient=gradient,
            gradient_errors=errors[linear],
            curvature=curvature,
            option_effects=self._by_choice(effects[design.columns_of(design.options)], chosen),
            interactions=interactions,
            trends=trends / noise,
            sample_size=weights.sum(),
            value=value,
            noise=noise,
            skewness=np.average((residuals / noise) ** 3, weights=weights).round(6),
        )

    def _relevance(self, weights: Numbers, sizes: Indices) -> Numbers:
        """For each trial, from 0 to 1. Early ones count less, as the search has since moved on."""
        progress = weights.cumsum()[sizes.cumsum() - 1] / weights.sum()
        robust_weights = np.ones(len(sizes))
        robust_weights[: len(self._robust_weights)] = self._robust_weights
        return np.repeat(progress * robust_weights, sizes)

    def _design(self, trials: Sample, x: Numbers, deviations: Numbers, chosen: Indices) -> _Design:
        ranges = np.arange(len(deviations))
        choices = np.arange(len(chosen))
        first_choice = len(ranges)
        options = np.where(np.isnan(trials.options), chosen, trials.options)

        # A column for each option of each choice, which is 0 at the centre.
        owners = np.repeat(choices, self._option_counts)
        indices = np.array([index for count in self._option_counts for index in range(count)])
        indicators = (options[:, owners] == indices).astype(float) - (chosen[owners] == indices)

        strengths = (self._regression.variances[ranges] / deviations**2).round(6)
        strongest = np.argsort(-strengths, kind="stable")[:_INTERACTING_RANGES]
        left, right = (strongest[side] for side in np.triu_indices(len(strongest), 1))
        pair_choices = np.repeat(choices, len(strongest))
        pair_ranges = np.tile(strongest, len(chosen))
        mixed = (options != chosen)[:, pair_choices] * x[:, pair_ranges]

        # The offsets have an almost flat prior. As interactions, they inform no variance.
        in_group = np.array(trials.groups)[:, None] == np.unique(trials.groups)[1:]
        any_parameter = np.zeros(in_group.shape[1], np.intp)
        return _Design(
            linear=_Block(x, ranges, ranges, scale=1),
            quadratic=_Block(x * x / 2, ranges, ranges, scale=0.5),
            cubic=_Block(0.13 * (x * x - 3) * x, ranges, ranges, scale=0.5),
            options=_Block(indicators, first_choice + owners, first_choice + owners, scale=2),
            range_pairs=_Block(x[:, left] * x[:, right], left, right, scale=0.08),
            choice_range_pairs=_Block(mixed, first_choice + pair_choices, pair_ranges, scale=0.7),
            groups=_Block(in_group, any_parameter, any_parameter - 1, scale=1e5),
        )

    def _regress(self, table: Numbers, weights: Numbers, count: float, design: _Design) -> Fit:
        """The table has the design's columns, then the signal, and then the objective."""
        table = table * np.sqrt(weights)[:, None]
        signal = table[:, -2]
        objective = table[:, -1]
        # The last two columns become what the signal predicts of the objective, and the rest.
        if signal @ signal:
            table[:, -2] = signal * (signal @ objective / (signal @ signal))
        else:
            table[:, -2] = objective
        table[:, -1] -= table[:, -2]

        gram = table.T @ table
        terms = design.terms()
        main_effects = design.columns_of(design.options).stop
        fit = self._regression.fit(gram, -2, count, terms)
        correction = self._correction.fit(gram, -1, count, terms.head(main_effects))
        fit.coefficients[:main_effects] += correction.coefficients
        return fit

    def _by_choice(self, effects: Numbers, chosen: Indices) -> list[Numbers]:
        parts = np.split(effects, self._option_counts.cumsum())[:-1]
        return [part - part[option] for part, option in zip(parts, chosen, strict=True)]


def _centred(table: Numbers, weights: Numbers, sizes: Indices) -> Numbers:
    """Each column less its mean, and less a share of its generation's mean.

    From one generation to the next, the search moves in every parameter at once, and the model
    cannot explain all that this changes. So a generation has a random effect, of deviation t.
    Generalised least squares then takes off the share 1 - 1 / sqrt(1 + n t^2), for n trials.
    """
    table = table - np.average(table, axis=0, weights=weights)
    shares = 1 - 1 / np.sqrt(1 + sizes * _GENERATION_EFFECT**2)
    means = np.add.reduceat(table, sizes.cumsum() - sizes) / sizes[:, None]
    return np.asarray(table - np.repeat(shares[:, None] * means, sizes, axis=0))


def _robust_weights(squared_residuals: Numbers, sizes: Indices) -> Numbers:
    """A generation that fits far worse than the recent trials is from another region."""
    squares = squared_residuals + 1e-300
    by_generation = np.add.reduceat(squares, sizes.cumsum() - sizes) / sizes
    recent = squares[-max(_RECENT_TRIALS, sizes[-1]) :].mean()
    return np.asarray(np.minimum(1, _MISFIT_TOLERANCE * recent / by_generation))


def _trends(
    columns: Numbers, coefficients: Numbers, residuals: Numbers, weights: Numbers
) -> Numbers:
    """For each range, the slope of a line through its partial residuals, over its standard error.

    The columns are the linear, quadratic and cubic terms. The noise is taken to be 1.
    """
    ranges = len(coefficients) // 3
    effects = (columns * coefficients).reshape(len(columns), 3, ranges).sum(axis=1)
    partial_residuals = effects + residuals[:, None]
    x = columns[:, :ranges]
    return np.asarray(weights @ (x * partial_residuals) / np.sqrt(weights @ x**2 + 1e-9))
