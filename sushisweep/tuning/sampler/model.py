"""The distribution that trials are drawn from, and how it moves after each generation.

Ranges are drawn from a multivariate normal distribution. Its mean, the centre, is the search's
answer. Each choice has a probability for each of its options. surface.py gives the gradient g and
the curvature C (minus the Hessian) at the centre, in units of one trial's noise.

The centre takes a damped Newton step d, as in the Levenberg-Marquardt method:

    (C / T + damping * P + R) d = g / T + R (prior mean - centre)

P is the sampling precision, the inverse of the covariance. So the damping keeps the step where the
trials are, and a trust region bounds it as well. R is the precision of a normal prior on the best
point, which holds the search back while results are few. The temperature T falls as they come in.

Sampling with variance v, in a direction of curvature c, loses c v / 2 on average. To spend a fixed
loss on exploring each direction, the precision moves towards

    C / (2 * loss) + I / (widest deviation)^2

So the distribution becomes narrow across a ridge, and stays wide along it.

The constants were chosen by experiment; docs/findings/tuner.md says on which objectives.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution
from scipy.special import ndtri

from sushisweep.tuning.sampler.axes import Axis, Choice, axis_of
from sushisweep.tuning.sampler.observations import Observation
from sushisweep.tuning.sampler.regression import Numbers
from sushisweep.tuning.sampler.surface import Sample, Surface, SurfaceFitter

# Standard deviations, as shares of a range. Among many ranges, the first two are narrower.
_FIRST_DEVIATION = 0.21
_WIDEST_DEVIATION = 0.29
_NARROWEST_DEVIATION = 0.001
_NARROWEST_IN_GAPS = 0.6  # so that the samples still reach the neighbours of a whole number

# The loss that exploring may cost, in units of the noise.
_LOSS_PER_RANGE = 0.07
_SHARED_LOSS = 0.8  # divided among the ranges
_LOSS_PER_OPTION = 0.025
_COVARIANCE_LEARNING_RATE = 0.2

_DAMPING = 3.3
_TRUST_RADIUS = 2  # in standard deviations, along each range
_PRIOR_DEVIATION = 0.19  # before any result
_PRIOR_SHIFT = 0.5  # from the start towards the middle, since the user's range says something too

# An option's upper confidence bound adds so many standard errors of these two.
_OPTION_BONUS = 1  # its own effect
_UNTUNED_BONUS = 0.5  # the gradient along each range that is active only with this option
_LEAST_SHARE = 0.05  # of an equal share, for the worst option

# For estimating what another option would gain from its own values of the ranges.
_RETUNING_DAMPING = 0.3
_RETUNING_SAMPLE_SIZE = 30

_KEPT_WEIGHT = 0.4  # of an earlier search's trials, which lie to one side of a changed range
_OTHER_OPTION_WEIGHT = 0.2  # of the trials with another option, once a model keeps to one


class Model:
    def __init__(self, space: Mapping[str, BaseDistribution], start: Mapping[str, Any]) -> None:
        """A parameter that `start` lacks begins in the middle, or at its first option."""
        self.space = dict(space)
        # Sorted, because the order in which they were declared must not change the trials.
        axes = {name: axis_of(space[name]) for name in sorted(space) if not space[name].single()}
        self._ranges = {name: axis for name, axis in axes.items() if not isinstance(axis, Choice)}
        self._choices = {name: axis for name, axis in axes.items() if isinstance(axis, Choice)}
        option_counts = [len(axis.options) for axis in self._choices.values()]
        self._fitter = SurfaceFitter(len(self._ranges), option_counts)

        self._centre = np.nan_to_num(_positions(self._ranges, [start])[0], nan=0.5)
        self._prior_mean = self._centre + _PRIOR_SHIFT * (0.5 - self._centre)
        deviation = _FIRST_DEVIATION * max(len(self._ranges), 1) ** -0.07
        self._precision = np.eye(len(self._ranges)) / deviation**2
        self._width_factor = 1.0  # of the widest deviation; it falls while the samples hit a cliff

        self._start_options = np.nan_to_num(_positions(self._choices, [start])[0]).astype(int)
        self._chosen = self._start_options.copy()
        self._probabilities = [np.full(count, 1 / count) for count in option_counts]
        self.pinned: dict[str, int] = {}  # the choices that keep to one option, after a race
        # By choice: the most that its other options have seemed to gain from their own values of
        # the ranges, and where those values lay from the centre.
        self.retuning_gains = dict.fromkeys(self._choices, 0.0)
        self._retuning_shifts = {name: np.zeros(len(self._ranges)) for name in self._choices}

        # From the last fit; see `Surface`.
        self.value: float | None = None
        self.noise = 0.0
        self.trends: dict[str, float] = {}

    @property
    def optimum(self) -> dict[str, Any]:
        return self._values(self._centre, self._chosen.tolist())

    def propose(self, count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
        """A Latin hypercube sample, in which each parameter's values cover its distribution."""
        shape = (count, len(self._ranges) + len(self._choices))
        strata = rng.random(shape).argsort(axis=0)
        quantiles = (strata + rng.random(shape)) / count
        for_ranges, for_choices = np.split(quantiles, [len(self._ranges)], axis=1)

        positions = self._centre + ndtri(for_ranges) @ np.linalg.cholesky(self._covariance()).T
        reflected = (1 - abs(1 - abs(positions))).clip(0, 1)  # at both ends of the range
        borders = [probabilities.cumsum()[:-1].round(9) for probabilities in self._probabilities]
        proposals = []
        for row, draws in zip(reflected, for_choices, strict=True):
            options = [own.searchsorted(draw) for own, draw in zip(borders, draws, strict=True)]
            proposals.append(self._values(row, options))
        return proposals

    def learn(self, generation: Sequence[Observation]) -> None:
        self._fitter.generations.append(self._sample_of(generation))
        if not self._ranges and not self._choices:
            return
        surface, deviations = self._fit()
        # The gain that makes a point e times as likely to be the best.
        temperature = 0.06 + 3 / surface.sample_size
        step = self._newton_step(surface, deviations, temperature)
        self._centre = _inside_ranges(self._centre + deviations * step)
        self._update_choices(surface, step, temperature)
        self._update_retuning_gains(surface, deviations)
        self._update_precision(surface, deviations, _COVARIANCE_LEARNING_RATE)
        self.value = surface.value
        self.noise = surface.noise
        self.trends = dict(zip(self._ranges, surface.trends.round(2).tolist(), strict=True))

    def warm_start(
        self,
        earlier_space: Mapping[str, BaseDistribution],
        similar: Sequence[Sequence[Observation]],
        kept: Sequence[Sequence[Observation]],
    ) -> None:
        """Go on from an earlier search, whose answer is this model's start.

        Its `similar` generations show which parameters matter, and how the surface curves. Only
        the `kept` ones count as results. A range that is new or changed is explored afresh.
        """
        is_same = np.array(
            [earlier_space.get(name) == self.space[name] for name in self._ranges], bool
        )
        first_precision = self._precision
        self._fitter.replace_generations([self._sample_of(generation) for generation in similar])
        if similar and (self._ranges or self._choices):
            for _ in range(5):
                surface, deviations = self._fit()
                self._update_precision(surface, deviations, learning_rate=0.5)
        self._precision = np.where(np.outer(is_same, is_same), self._precision, first_precision)

        samples = [self._sample_of(generation) for generation in kept]
        self._fitter.replace_generations(
            [sample._replace(weights=_KEPT_WEIGHT * sample.weights) for sample in samples]
        )
        self._fitter.forget(np.flatnonzero(~is_same))
        if not kept:  # then only the prior can hold the search at the earlier answer
            self._prior_mean = np.where(is_same, self._centre, self._prior_mean)
        self._centre = np.where(is_same, self._centre, (self._centre + self._prior_mean) / 2)

    def split(self, name: str) -> "Model":
        """Pin this choice to its best option, and return a copy that is pinned to the next best."""
        index = list(self._choices).index(name)
        best = int(self._chosen[index])
        probabilities = self._probabilities[index].copy()
        probabilities[best] = 0
        runner_up = int(probabilities.round(9).argmax())

        challenger = copy.deepcopy(self)
        self._pin(name, best)
        challenger._pin(name, runner_up)
        challenger._centre = _inside_ranges(self._centre + self._retuning_shifts[name])
        reweighted = []
        for sample in self._fitter.generations:
            factors = np.where(sample.options[:, index] == runner_up, 1, _OTHER_OPTION_WEIGHT)
            reweighted.append(sample._replace(weights=sample.weights * factors))
        challenger._fitter.replace_generations(reweighted)
        return challenger

    def _pin(self, name: str, option: int) -> None:
        index = list(self._choices).index(name)
        self.pinned[name] = option
        self._chosen[index] = option
        self._probabilities[index] = np.eye(len(self._probabilities[index]))[option]

    def _fit(self) -> tuple[Surface, Numbers]:
        """The surface, and the standard deviations that are its units of distance."""
        deviations = np.sqrt(self._covariance().diagonal())
        return self._fitter.fit(self._centre, deviations, self._chosen), deviations

    def _covariance(self) -> Numbers:
        covariance = np.linalg.inv(self._precision)
        axes = zip(self._ranges.values(), self._centre.tolist(), strict=True)
        gaps = np.array([axis.gap(position) for axis, position in axes])
        least_variances = np.maximum(_NARROWEST_DEVIATION, _NARROWEST_IN_GAPS * gaps) ** 2
        shortfalls = (least_variances - covariance.diagonal()).clip(0)
        return np.asarray(covariance + np.diag(shortfalls))

    def _newton_step(self, surface: Surface, deviations: Numbers, temperature: float) -> Numbers:
        """In standard deviations. The prior widens as results come in."""
        prior_deviation = _PRIOR_DEVIATION * (1 + surface.sample_size / 200) ** 0.3
        prior_precision = (deviations / prior_deviation) ** 2
        prior_gradient = prior_precision * (self._prior_mean - self._centre) / deviations
        damping = _DAMPING * np.linalg.inv(self._covariance()) * np.outer(deviations, deviations)
        step = np.linalg.solve(
            surface.curvature / temperature + damping + np.diag(prior_precision),
            surface.gradient / temperature + prior_gradient,
        )
        return step.clip(-_TRUST_RADIUS, _TRUST_RADIUS)

    def _update_choices(self, surface: Surface, step: Numbers, temperature: float) -> None:
        """Choose each choice's best option at the new centre, and how often to try the others.

        An option's probability is inversely proportional to how far its upper confidence bound
        falls short of the best option. It is never more than an equal share.
        """
        trials = self._fitter.trials
        for index, name in enumerate(self._choices):
            if name in self.pinned:
                continue
            options = np.arange(len(self._probabilities[index]))
            effects = surface.option_effects[index].copy()
            effects[options != self._chosen[index]] += surface.interactions[index] @ step
            with_prior = effects.copy()
            with_prior[self._start_options[index]] += temperature / 2
            best = int(with_prior.round(9).argmax())

            has_other_option = trials.options[:, index] != options[:, None]
            bonuses = _exploration_bonuses(has_other_option, trials, surface)
            shortfalls = effects[best] - effects - bonuses
            shares = (_LOSS_PER_OPTION / shortfalls.clip(1e-9)).clip(_LEAST_SHARE, 1)
            probabilities = shares / len(options)
            probabilities[best] += 1 - probabilities.sum()
            self._probabilities[index] = probabilities
            self._chosen[index] = best

    def _update_retuning_gains(self, surface: Surface, deviations: Numbers) -> None:
        """Another option adds m to the gradient. A Newton step d = C^-1 m would gain m'd / 2."""
        if surface.sample_size <= _RETUNING_SAMPLE_SIZE:
            return
        damped = surface.curvature + _RETUNING_DAMPING * np.eye(len(deviations))
        steps = np.linalg.solve(damped, surface.interactions.T).T
        for name, step, gradient in zip(self._choices, steps, surface.interactions, strict=True):
            gain = round(step @ gradient / 2, 6)
            if gain > self.retuning_gains[name]:
                self.retuning_gains[name] = gain
                bounded = step.clip(-_TRUST_RADIUS, _TRUST_RADIUS)
                self._retuning_shifts[name] = deviations * bounded / 2

    def _update_precision(
        self, surface: Surface, deviations: Numbers, learning_rate: float
    ) -> None:
        ranges = max(len(deviations), 1)
        loss = _LOSS_PER_RANGE + _SHARED_LOSS / ranges
        # A few results far below the fit mean a cliff, which the regression takes for noise.
        is_at_cliff = surface.skewness < -1
        self._width_factor = min(1, self._width_factor * (0.85 if is_at_cliff else 1.03))
        widest = _WIDEST_DEVIATION * self._width_factor * ranges**-0.22
        from_curvature = surface.curvature / np.outer(deviations, deviations) / (2 * loss)
        target = from_curvature + np.eye(len(deviations)) / widest**2
        self._precision += learning_rate * (target - self._precision)

    def _sample_of(self, generation: Sequence[Observation]) -> Sample:
        values, objectives, signals, weights, groups = zip(*generation, strict=True)
        return Sample(
            positions=_positions(self._ranges, values),
            options=_positions(self._choices, values),
            objective=np.array(objectives),
            signal=np.array(signals),
            weights=np.array(weights),
            groups=groups,
        )

    def _values(self, positions: Numbers, options: Sequence[Any]) -> dict[str, Any]:
        axes: dict[str, Axis] = {**self._ranges, **self._choices}
        pairs = zip(axes.items(), [*positions.tolist(), *options], strict=True)
        return {name: axis.value(position) for (name, axis), position in pairs}


def _exploration_bonuses(
    has_other_option: NDArray[np.bool_], trials: Sample, surface: Surface
) -> Numbers:
    """How much better than its estimate each option may be. The mask is by option and trial.

    It may have been unlucky. And the ranges that are active only with it may be poorly tuned.
    """
    tries = (~has_other_option).sum(axis=1)
    standard_errors = (1 + tries) ** -0.5
    is_active_without = has_other_option @ ~np.isnan(trials.positions)  # by option and range
    untuned = ~is_active_without @ surface.gradient_errors
    return np.asarray(_UNTUNED_BONUS * untuned + _OPTION_BONUS * standard_errors)


def _inside_ranges(positions: Numbers) -> Numbers:
    """Also rounded, so that the differences between processors cannot build up."""
    return positions.clip(0, 1).round(7)


def _positions(axes: Mapping[str, Axis], rows: Sequence[Mapping[str, Any]]) -> Numbers:
    """A matrix with a column for each axis. A value that a row lacks is NaN."""
    positions = [
        [axis.position(row[name]) if name in row else np.nan for name, axis in axes.items()]
        for row in rows
    ]
    return np.array(positions, float).reshape(len(rows), len(axes))
