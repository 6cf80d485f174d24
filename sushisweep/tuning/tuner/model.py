"""One regression through every candidate's result, from which the search moves and answers.

It has a few terms for each parameter, products of the strongest parameters, and a level for each
line-up. How large each parameter's effects may be is learnt too, so the idle ones add no noise.
Early generations count for less, as the search has since moved away from them.

The results are a signal, such as the margin, with less noise than the objective. Yet a parameter
may widen the margin and lose games, so a second, warier regression fits what the signal misses.
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from sushisweep.agents.parameters import Plain
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.tuner.axes import WIDEST, Caution, Numbers, Range, axes_of
from sushisweep.tuning.tuner.regression import Regression

FORGETTING = 1.5  # a result's weight is its place in the study so far, to this power
INTERACTING = 8  # parameters
USUAL_EFFECT = 0.25  # of a parameter within its samples' spread, until its own is known
USUAL_SURPRISE = 0.05  # the same for its effect on the objective, beyond what the signal tells
AGREEMENT = 0.85  # the correlation of one game's signal and objective
_SURPRISE_NOISE = (AGREEMENT**-2 - 1) ** 0.5
DRIFT = 0.5  # the spread of what generations differ by, beyond the model


class Model:
    def __init__(self, space: Sequence[Dimension], start: dict[str, Plain], lineups: int) -> None:
        self.axes, self._lineups = axes_of(space, start), lineups
        self._signal = Regression(len(self.axes), USUAL_EFFECT)
        self._surprise = Regression(len(self.axes), USUAL_SURPRISE)
        self._places: list[Numbers] = []  # these four by generation
        self._tables: list[Numbers] = []
        self._results: list[Numbers] = []
        self._games: list[Numbers] = []
        self.slopes: dict[str, float] = {}  # across the samples, in standard errors

    @property
    def answer(self) -> dict[str, Plain]:
        return {axis.dimension.name: axis.answer for axis in self.axes}

    def propose(self, count: int, rng: np.random.Generator) -> list[dict[str, Plain]]:
        """A Latin hypercube: each parameter's samples cover its distribution evenly."""
        columns = {}
        for axis in self.axes:
            shares = (rng.random(count).argsort() + rng.random(count)) / count
            columns[axis.dimension.name] = axis.sample(shares)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def learn(
        self,
        candidates: Sequence[Mapping[str, Plain]],
        lineups: Sequence[int],
        results: Sequence[Sequence[float]],
        games: Numbers,
        deviations: Sequence[float],
    ) -> None:
        """Add a generation's mean signals and objectives, and move. `deviations` are one game's."""
        self._places.append(
            np.array(
                [
                    [axis.place(one[axis.dimension.name]) for axis in self.axes]
                    for one in candidates
                ],
                float,
            )
        )
        self._tables.append(np.eye(self._lineups)[list(lineups)])
        self._results.append(np.array(results))
        self._games.append(games)
        played = np.concatenate(self._games)
        sizes = np.array([len(one) for one in self._results])
        recency = np.repeat(
            (played.cumsum()[sizes.cumsum() - 1] / played.sum()) ** FORGETTING, sizes
        )
        weights = recency * played / 64

        terms, owners, pairs = self._terms()
        signal, objective = (np.concatenate(self._results) * 8 / deviations).T
        surprise = (objective / AGREEMENT - signal) / _SURPRISE_NOISE
        rows = _centred(np.column_stack([terms, signal, surprise]), weights, sizes)
        products = rows.T @ (rows * weights[:, None])

        def fitted(regression: Regression, column: int) -> tuple[Numbers, Numbers]:
            sums = products[:-2, :-2], products[:-2, column], products[column, column]
            return regression.fit(*sums, recency.sum(), owners, pairs)

        effects, covariance = fitted(self._signal, -2)
        if not np.array_equal(signal, objective):
            effects += _SURPRISE_NOISE * fitted(self._surprise, -1)[0]
        caution = Caution.after(weights.sum(), len(self.axes))
        for index, axis in enumerate(self.axes):
            own = np.flatnonzero(np.equal(owners, index))
            if isinstance(axis, Range):
                self.slopes[axis.dimension.name] = axis.slope(effects[own], covariance[own][:, own])
            axis.move(effects[own], caution)

    def _terms(self) -> tuple[Numbers, list[int], list[list[int]]]:
        """All terms; the axis of each of the first; and the axes of each product."""
        places = np.concatenate(self._places).T
        own = [axis.terms(column) for axis, column in zip(self.axes, places, strict=True)]
        owners = np.repeat(np.arange(len(own)), [terms.shape[1] for terms in own])
        strength = self._signal.variances * [(WIDEST / axis.spread) ** 2 for axis in self.axes]
        strongest = np.argsort(-strength.round(9), kind="stable")[:INTERACTING]
        offsets = {index: self.axes[index].offset(places[index]) for index in strongest}
        pairs = [*map(list, itertools.combinations(strongest, 2))] if len(self._places) > 1 else []
        products = [offsets[a] * offsets[b] for a, b in pairs]
        terms = np.column_stack([*own, *products, np.concatenate(self._tables)])
        return terms, owners.tolist(), pairs


def _centred(rows: Numbers, weights: Numbers, sizes: Numbers) -> Numbers:
    """Less their mean, and less most of their generation's: it has moved in every way at once."""
    rows, counts = rows - np.average(rows, axis=0, weights=weights), sizes.astype(int)
    means = np.add.reduceat(rows, counts.cumsum() - counts) / sizes[:, None]
    shares = 1 - 1 / np.sqrt(1 + sizes * DRIFT**2)
    return np.asarray(rows - np.repeat(shares[:, None] * means, counts, axis=0))
