"""Where the search stands on one parameter, how it samples there, and how it moves on.

Effects are in units of one candidate's noise. An axis gives the regression a few terms, and gets
their fitted coefficients back.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, softmax

from sushisweep.agents.parameters import Plain
from sushisweep.tuning.space import Dimension

Numbers = NDArray[np.float64]

# What sampling away from the centre may lose on average: for each axis, and shared between all.
_EXPLORING_COST, _SHARED_EXPLORING_COST = 0.04, 0.6
WIDEST = 0.16  # of the samples' spread, as a share of the range
_NARROWEST = 0.002
_TOWARDS_MIDDLE = 0.3  # of the prior's centre, from the start: a range says something too
_RAREST = 0.15  # times an even share, for a choice that seems poor
_QUANTILES = ndtri((np.arange(15) + 0.5) / 15)


@dataclass(frozen=True)
class Caution:
    """Few results keep the search near the start and its samples wide; many set it free."""

    temperature: float  # the gain that makes a place e times as likely
    prior: float  # how far from the start the best value is expected, as a share of the range
    widest: float
    exploring_cost: float

    @classmethod
    def after(cls, results: float, axes: int) -> "Caution":
        return cls(
            temperature=max(24 / results, 0.015),
            prior=min(0.3 * math.sqrt(1 + results / 200), 1),
            widest=max(WIDEST * (1 + results / 300) ** -0.25, 0.1),
            exploring_cost=_EXPLORING_COST + _SHARED_EXPLORING_COST / axes,
        )


class Range:
    """Numbers, as positions from 0 to 1. Samples follow a normal curve cut off at the ends."""

    def __init__(self, dimension: Dimension, start: Plain) -> None:
        self.dimension = dimension
        self._ladder = sorted(dimension.choices, key=float)  # numbers that were listed one by one
        self.start = self.centre = self.place(start)
        self.spread = max(WIDEST, 0.6 * self._gap())

    def place(self, value: Plain) -> float:
        if self._ladder:
            ranks = (np.arange(len(self._ladder)) + 0.5) / len(self._ladder)
            return float(np.interp(float(value), np.array(self._ladder, float), ranks))
        ends = self.dimension.low, self.dimension.high
        return self.dimension.position(min(max(float(value), ends[0]), ends[1]))

    def value(self, place: float) -> Plain:
        if self._ladder:
            return self._ladder[min(int(place * len(self._ladder)), len(self._ladder) - 1)]
        return self.dimension.at(place)

    @property
    def answer(self) -> Plain:
        return self.value(round(self.centre, 4))

    def sample(self, shares: Numbers) -> list[Plain]:
        low, high = ndtr((np.array([0, 1]) - self.centre) / self.spread)
        places = self.centre + self.spread * ndtri(low + (high - low) * shares)
        # Coarser than a value's last digit, so that no processor's rounding can show.
        return [self.value(place) for place in places.clip(0, 1).round(4).tolist()]

    def terms(self, places: Numbers) -> Numbers:
        """A cubic around the centre, which levels off where far-away samples would rule it."""
        t = 3 * np.tanh((places - self.centre) / self.spread / 3)
        return np.stack([t, 0.5 * t * t, 0.13 * (t * t - 3) * t], axis=1)

    def offset(self, places: Numbers) -> Numbers:
        """The one term that interacts with other axes; 0 at the centre."""
        return self.terms(places)[:, 0]

    def slope(self, effects: Numbers, covariance: Numbers) -> float:
        """The fitted rise across the samples, in standard errors."""
        low, high = self.terms((self.centre + self.spread * _QUANTILES[[0, -1]]).clip(0, 1))
        rise = high - low
        return round(float(rise @ effects / math.sqrt(rise @ covariance @ rise)), 2)

    def move(self, effects: Numbers, caution: Caution) -> None:
        """To the mean of the places nearby, each weighted by its fitted worth and the prior."""
        reach = 3 * self.spread
        places = np.linspace(max(0, self.centre - reach), min(1, self.centre + reach), 61)
        expected = self.start + _TOWARDS_MIDDLE * (0.5 - self.start)
        prior = ((places - expected) / caution.prior) ** 2 + (
            (places - self.centre) / self.spread
        ) ** 2
        centre = softmax(self.terms(places) @ effects / caution.temperature - prior / 2) @ places
        around = self.terms((centre + self.spread * _QUANTILES).clip(0, 1)) @ effects
        cost = max(around[len(around) // 2] - around.mean(), 1e-9)
        spread = self.spread * min(max(caution.exploring_cost / cost, 0.3), 3) ** 0.25
        self.centre = float(centre)
        self.spread = float(max(min(spread, caution.widest), _NARROWEST, 0.6 * self._gap()))

    def _gap(self) -> float:
        """Between neighbouring values, which the samples must still reach."""
        if self._ladder:
            return 1 / len(self._ladder)
        if step := self.dimension.step or self.dimension.is_whole:
            value = self.dimension.at(self.centre)
            return self.dimension.position(value + step) - self.dimension.position(value)
        return 0


class Choice:
    """Options without an order. Each is sampled less often the worse it seems."""

    def __init__(self, dimension: Dimension, start: Plain) -> None:
        self.dimension, self._options = dimension, dimension.choices
        self.start = self.centre = self.place(start)
        self.spread = WIDEST
        self._shares = np.full(len(self._options), 1 / len(self._options))

    def place(self, value: Plain) -> float:
        return self._options.index(value) if value in self._options else 0

    @property
    def answer(self) -> Plain:
        return self._options[int(self.centre)]

    def sample(self, shares: Numbers) -> list[Plain]:
        return [
            self._options[index] for index in np.searchsorted(self._shares.cumsum()[:-1], shares)
        ]

    def terms(self, places: Numbers) -> Numbers:
        return np.asarray(1.4 * (places[:, None] == np.arange(len(self._options))), float)

    def offset(self, places: Numbers) -> Numbers:
        return np.asarray(1.4 * (places != self.centre), float)

    def move(self, effects: Numbers, caution: Caution) -> None:
        places: Any = np.arange(len(self._options))
        worth = self.terms(places) @ effects
        self.centre = best = int(
            np.argmax((worth + caution.temperature / 2 * (places == self.start)).round(9))
        )
        losses = worth.max() - worth + 1e-9
        shares = (caution.exploring_cost / losses).clip(_RAREST, 1) / len(places)
        shares[best] += 1 - shares.sum()
        self._shares = shares


Axis = Range | Choice


def axes_of(space: Sequence[Dimension], start: dict[str, Plain]) -> list[Axis]:
    """By name: the order of the lines in [space] must not change the candidates."""
    return [
        (Range if one.parameter.is_number and len(one.choices) not in (1, 2) else Choice)(
            one, start[one.name]
        )
        for one in sorted(space, key=lambda one: one.name)
    ]
