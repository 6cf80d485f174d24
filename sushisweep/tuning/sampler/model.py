"""Where the search stands, how it samples there, and how it moves on.

Ranges are sampled from a normal distribution whose shape follows the surface's bend: narrow across
a ridge and wide along it. Its centre takes damped Newton steps, and is the search's answer.
Gains and costs are in units of one trial's noise.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution
from scipy.special import ndtri

from sushisweep.tuning.sampler.axes import Choice, Range, axis_of
from sushisweep.tuning.sampler.observations import Observation
from sushisweep.tuning.sampler.regression import Numbers
from sushisweep.tuning.sampler.surface import Generation, Surface, Surveyor

# Spreads, as shares of a lone range. Among many they are narrower, as their losses add up.
_FIRST_SPREAD, _WIDEST, _NARROWEST = 0.21, 0.29, 0.001
# What sampling away from the centre may lose on average: in each direction, and shared by all.
_EXPLORING_COST, _SHARED_EXPLORING_COST = 0.07, 0.8
_RESHAPING = 0.2  # how far the distribution's shape moves towards its goal in one generation
_DAMPING, _LONGEST_STEP = 3.3, 2  # the latter in spreads
_FIRST_DOUBT = 0.19  # how far from the expected place the best is thought to be, before any result
_TOWARDS_MIDDLE = 0.5  # of the expected place, from the start: a range says something too
_OPTION_COST, _RAREST = 0.025, 0.05  # the least that an option gets is this much of an even share
_KEPT_WEIGHT = 0.4  # of an earlier search's results, which lie to one side of a changed range
_OTHERS_WEIGHT = 0.2  # of the results with another option, once a search keeps to one
_STIFFNESS, _FEWEST_RESULTS = 0.3, 30  # for judging where the ranges would lie with another option
_LUCK = 1  # how far an option may have been unlucky, in standard errors
_HOPE = 0.5  # what tuning a parameter may yet gain, in standard errors of its slope


class Model:
    """`start` may lack any parameter."""

    def __init__(self, space: Mapping[str, BaseDistribution], start: Mapping[str, Any]) -> None:
        self.space = dict(space)
        # By name: the order in which they were declared must not change the trials.
        axes = {name: axis_of(space[name]) for name in sorted(space) if not space[name].single()}
        self._ranges = {name: axis for name, axis in axes.items() if isinstance(axis, Range)}
        self._choices = {name: axis for name, axis in axes.items() if isinstance(axis, Choice)}
        options = [len(axis.options) for axis in self._choices.values()]
        self._surveyor = Surveyor(len(self._ranges), options)
        self._centre = np.nan_to_num(_places(self._ranges, [start])[0], nan=0.5)
        self._expected = self._centre + _TOWARDS_MIDDLE * (0.5 - self._centre)
        self._first = self._chosen = np.nan_to_num(_places(self._choices, [start])[0]).astype(int)
        self._shares = [np.full(count, 1 / count) for count in options]
        spread = _FIRST_SPREAD * max(len(self._ranges), 1) ** -0.07
        self._precision = np.eye(len(self._ranges)) / spread**2
        # By choice: the most that its other options have seemed to gain from ranges of their own,
        # and how far those lay from the centre.
        self.strains = dict.fromkeys(self._choices, 0.0)
        self._shifts = {name: np.zeros(len(self._ranges)) for name in self._choices}
        self.pinned: dict[str, int] = {}  # choices that keep one option
        self.noise = 0.0
        self._calm = 1.0  # falls while the samples reach a cliff, which the fit takes for noise
        self.level: float | None = None
        self.slopes: dict[str, float] = {}  # across the trials, in standard errors

    @property
    def answer(self) -> dict[str, Any]:
        return self._values(self._centre, self._chosen)

    def propose(self, count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
        """From a Latin hypercube, so that each parameter's samples cover its distribution."""
        shape = count, len(self._ranges) + len(self._choices)
        even = (rng.random(shape).argsort(axis=0) + rng.random(shape)) / count
        for_ranges, for_choices = np.split(even, [len(self._ranges)], axis=1)
        places = self._centre + ndtri(for_ranges) @ np.linalg.cholesky(self._covariance()).T
        mirrored = (1 - abs(1 - abs(places))).clip(0, 1)
        borders = [shares.cumsum()[:-1].round(9) for shares in self._shares]
        return [
            self._values(row, [*map(np.searchsorted, borders, draws)])
            for row, draws in zip(mirrored, for_choices, strict=True)
        ]

    def learn(self, results: Sequence[Observation]) -> None:
        self._surveyor.generations.append(self._generation(results))
        if self._ranges or self._choices:
            surface, spreads = self._survey()
            self._move(surface, spreads)
            self._note_strains(surface, spreads)
            self._reshape(surface, spreads, _RESHAPING)

    def recall(
        self,
        space: Mapping[str, BaseDistribution],
        similar: Sequence[Sequence[Observation]],
        kept: Sequence[Sequence[Observation]],
    ) -> None:
        """Go on from a search of another `space`, whose answer is the start.

        Its `similar` generations show which parameters matter and how the surface bends. Only the
        `kept` ones count as results. A range that is new or changed is explored afresh.
        """
        is_same = np.array([space.get(name) == self.space[name] for name in self._ranges], bool)
        first, self._surveyor.generations = self._precision, [*map(self._generation, similar)]
        for _ in range(5 if similar and (self._ranges or self._choices) else 0):
            self._reshape(*self._survey(), 0.5)
        self._precision = np.where(np.outer(is_same, is_same), self._precision, first)
        earlier = [
            one._replace(weights=_KEPT_WEIGHT * one.weights) for one in map(self._generation, kept)
        ]
        self._surveyor.start_over(earlier, np.flatnonzero(~is_same))
        if not kept:  # then nothing else would hold the search at its answer
            self._expected = np.where(is_same, self._centre, self._expected)
        self._centre = np.where(is_same, self._centre, (self._centre + self._expected) / 2)

    def split(self, name: str) -> "Model":
        """Keep this choice's best option, and return a copy that keeps the next best."""
        index = [*self._choices].index(name)
        self.pinned[name], shares = self._chosen[index], self._shares[index].copy()
        other, shares[self._chosen[index]] = copy.deepcopy(self), 0
        other._chosen[index] = other.pinned[name] = int(shares.round(9).argmax())
        other._centre = (self._centre + self._shifts[name]).clip(0, 1).round(7)
        for one in (self, other):
            one._shares[index] = np.eye(len(shares))[one.pinned[name]]
        other._surveyor.start_over(
            [
                one._replace(
                    weights=one.weights
                    * np.where(one.options[:, index] == other.pinned[name], 1, _OTHERS_WEIGHT)
                )
                for one in other._surveyor.generations
            ],
            np.arange(0),
        )
        return other

    def _survey(self) -> tuple[Surface, Numbers]:
        spreads = np.sqrt(self._covariance().diagonal())
        return self._surveyor.survey(self._centre, spreads, self._chosen), spreads

    def _covariance(self) -> Numbers:
        covariance = np.linalg.inv(self._precision)
        gaps = [*map(Range.gap, self._ranges.values(), self._centre.tolist())]
        least = np.maximum(_NARROWEST, 0.6 * np.array(gaps)) ** 2
        return np.asarray(covariance + np.diag((least - covariance.diagonal()).clip(0)))

    def _move(self, surface: Surface, spreads: Numbers) -> None:
        """Few results keep the search near where the best is expected; many set it free."""
        temperature = 0.06 + 3 / surface.results  # the gain that makes a place e times as likely
        pull = (spreads / (_FIRST_DOUBT * (1 + surface.results / 200) ** 0.3)) ** 2
        damping = _DAMPING * np.linalg.inv(self._covariance()) * np.outer(spreads, spreads)
        step = np.linalg.solve(
            surface.bend / temperature + damping + np.diag(pull),
            surface.slope / temperature + pull * (self._expected - self._centre) / spreads,
        ).clip(-_LONGEST_STEP, _LONGEST_STEP)
        self._centre = (self._centre + spreads * step).clip(0, 1).round(7)
        self._choose(surface, step, temperature)
        self.level, self.noise = surface.level, surface.noise
        self.slopes = dict(zip(self._ranges, surface.trend.round(2).tolist(), strict=True))

    def _note_strains(self, surface: Surface, spreads: Numbers) -> None:
        shifts = np.linalg.solve(surface.bend + _STIFFNESS * np.eye(len(spreads)), surface.tilt.T).T
        for name, shift, tilt in zip(self._choices, shifts, surface.tilt, strict=True):
            strain = round(shift @ tilt / 2, 6)
            if strain > self.strains[name] and surface.results > _FEWEST_RESULTS:
                self.strains[name] = strain
                self._shifts[name] = spreads * shift.clip(-_LONGEST_STEP, _LONGEST_STEP) / 2

    def _choose(self, surface: Surface, step: Numbers, temperature: float) -> None:
        """An option is sampled less the worse it seems, once its own parameters are tuned."""
        places, options = (
            np.concatenate([one[part] for one in self._surveyor.generations]) for part in (0, 1)
        )
        chosen = []
        for index, (name, worth) in enumerate(zip(self._choices, surface.worth, strict=True)):
            if name in self.pinned:
                chosen.append(self.pinned[name])
                continue
            each = np.arange(len(worth))
            worth = worth + (each != self._chosen[index]) * (surface.tilt[index] @ step)
            bonus = temperature / 2 * (each == self._first[index])
            chosen.append(best := int((worth + bonus).round(9).argmax()))
            is_other = options[:, index] != each[:, None]
            is_behind = ~(is_other @ ~np.isnan(places))  # by option: never active without it
            doubt = (1 + len(options) - is_other.sum(axis=1)) ** -0.5
            hope = _HOPE * (is_behind @ surface.slope_errors) + _LUCK * doubt
            losses = worth[best] - worth - hope
            shares = (_OPTION_COST / losses.clip(1e-9)).clip(_RAREST, 1) / len(each)
            shares[best] += 1 - shares.sum()
            self._shares[index] = shares
        self._chosen = np.array(chosen, int)

    def _reshape(self, surface: Surface, spreads: Numbers, share: float) -> None:
        cost = _EXPLORING_COST + _SHARED_EXPLORING_COST / max(len(spreads), 1)
        self._calm = min(1, self._calm * (0.85 if surface.skew < -1 else 1.03))
        widest = _WIDEST * self._calm * max(len(spreads), 1) ** -0.22
        goal = surface.bend / np.outer(spreads, spreads) / (2 * cost)
        self._precision += share * (goal + np.eye(len(spreads)) / widest**2 - self._precision)

    def _generation(self, results: Sequence[Observation]) -> Generation:
        values, objective, signal, weights, groups = zip(*results, strict=True)
        places, options = _places(self._ranges, values), _places(self._choices, values)
        return Generation(
            places, options, np.array(objective), np.array(signal), np.array(weights), groups
        )

    def _values(self, places: Numbers, options: Any) -> dict[str, Any]:
        pairs = zip(
            (self._ranges | self._choices).items(), [*places.tolist(), *options], strict=True
        )
        return {name: axis.value(place) for (name, axis), place in pairs}


def _places(axes: Mapping[str, Range | Choice], rows: Sequence[Mapping[str, Any]]) -> Numbers:
    places = [
        [axes[name].place(row[name]) if name in row else np.nan for name in axes] for row in rows
    ]
    return np.array(places, float).reshape(len(rows), len(axes))
