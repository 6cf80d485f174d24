"""One regression through every candidate's result, from which the search moves and answers.

It has a few terms for each parameter, products of the strongest parameters, and a level for each
line-up. How large each parameter's effects may be is learnt too, so the idle ones add no noise.
Early generations count for less, as the search has since moved away from them.
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from sushisweep.space import Dimension, Plain
from sushisweep.study.tuner.axes import WIDEST, Caution, Numbers, Range, axes_of

FORGETTING = 1.5  # a result's weight is its place in the study so far, to this power
INTERACTING = 8  # parameters
USUAL_EFFECT = 0.25  # of a parameter within its samples' spread, until its own is known
INTERACTION_SHARE = 0.3  # of two parameters' variances, for their product
DRIFT = 0.5  # the spread of what generations differ by, beyond the model


class Model:
    def __init__(self, space: Sequence[Dimension], start: dict[str, Plain], lineups: int) -> None:
        self.axes, self._lineups = axes_of(space, start), lineups
        self._variances = np.full(len(self.axes), (2 * USUAL_EFFECT) ** 2)
        self._noise = 1.0
        self._places: list[Numbers] = []  # these four by generation
        self._tables: list[Numbers] = []
        self._results: list[Numbers] = []
        self._games: list[Numbers] = []
        self.slopes: dict[str, float] = {}  # across the samples, in standard errors

    @property
    def answer(self) -> dict[str, Plain]:
        return {axis.dimension.name: axis.answer for axis in self.axes}

    def propose(self, count: int, dice: np.random.Generator) -> list[dict[str, Plain]]:
        """A Latin hypercube: each parameter's samples cover its distribution evenly."""
        columns = {}
        for axis in self.axes:
            shares = (dice.random(count).argsort() + dice.random(count)) / count
            columns[axis.dimension.name] = axis.sample(shares)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def learn(
        self,
        candidates: Sequence[Mapping[str, Plain]],
        lineups: Sequence[int],
        results: Sequence[float],
        games: Sequence[int],
        deviation: float,
    ) -> None:
        """Add a generation's mean results, refit, and move. `deviation` is that of one game."""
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
        self._games.append(np.array(games, float))
        played = np.concatenate(self._games)
        sizes = np.array([len(one) for one in self._results])
        recency = np.repeat(
            (played.cumsum()[sizes.cumsum() - 1] / played.sum()) ** FORGETTING, sizes
        )
        weights = recency * played / 64

        terms, owners, other_variances = self._terms()
        scaled = np.concatenate(self._results) * 8 / deviation
        rows = (
            _centred(np.column_stack([terms, scaled]), weights, sizes) * np.sqrt(weights)[:, None]
        )
        effects, covariance = self._fit(rows.T @ rows, recency.sum(), owners, other_variances)
        caution = Caution.after(weights.sum(), len(self.axes))
        for index, axis in enumerate(self.axes):
            own = np.flatnonzero(owners == index)
            if isinstance(axis, Range):
                self.slopes[axis.dimension.name] = axis.slope(effects[own], covariance[own][:, own])
            axis.move(effects[own], caution)

    def _terms(self) -> tuple[Numbers, Numbers, list[float]]:
        """All terms; the axis of each of the first; and the prior variances of the rest."""
        places = np.concatenate(self._places).T
        own = [axis.terms(column) for axis, column in zip(self.axes, places, strict=True)]
        owners = np.repeat(np.arange(len(own)), [terms.shape[1] for terms in own])
        strength = self._variances * [(WIDEST / axis.spread) ** 2 for axis in self.axes]
        strongest = np.argsort(-strength.round(9), kind="stable")[:INTERACTING]
        offsets = {index: self.axes[index].offset(places[index]) for index in strongest}
        pairs = list(itertools.combinations(strongest, 2)) if len(self._places) > 1 else []
        products = [offsets[a] * offsets[b] for a, b in pairs]
        variances = [INTERACTION_SHARE * np.sqrt(self._variances[[a, b]].prod()) for a, b in pairs]
        terms = np.column_stack([*own, *products, np.concatenate(self._tables)])
        return terms, owners.astype(float), variances + [1e3] * self._lineups

    def _fit(
        self, products: Numbers, count: float, owners: Numbers, other_variances: list[float]
    ) -> tuple[Numbers, Numbers]:
        """Bayesian ridge regression, with MacKay's updates of the variances and the noise."""
        gram, cross, total = products[:-1, :-1], products[:-1, -1], products[-1, -1]
        owned, owner = len(owners), owners.astype(int)
        for _ in range(2):
            prior = np.concatenate([self._variances[owner], other_variances])
            factor = cho_factor(gram / self._noise + np.diag(1 / prior), check_finite=False)
            covariance = cho_solve(factor, np.eye(len(prior)), check_finite=False)
            effects = covariance @ cross / self._noise
            learnt = 1 - covariance.diagonal() / prior  # how far each term is set by the data
            squares = np.bincount(owner, effects[:owned] ** 2) + USUAL_EFFECT**2 / 2
            self._variances = squares / (np.bincount(owner, learnt[:owned]) + 0.5)
            misfit = total - 2 * effects @ cross + effects @ gram @ effects
            self._noise = max(1, (misfit + 5) / (max(count - learnt.sum(), 0) + 5))
        return effects, covariance


def _centred(rows: Numbers, weights: Numbers, sizes: Numbers) -> Numbers:
    """Less their mean, and less most of their generation's: it has moved in every way at once."""
    rows, counts = rows - np.average(rows, axis=0, weights=weights), sizes.astype(int)
    means = np.add.reduceat(rows, counts.cumsum() - counts) / sizes[:, None]
    shares = 1 - 1 / np.sqrt(1 + sizes * DRIFT**2)
    return np.asarray(rows - np.repeat(shares[:, None] * means, counts, axis=0))
