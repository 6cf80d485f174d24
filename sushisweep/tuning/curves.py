"""A study's sensitivity curves: where their games go, and which parameters they show to matter.

The games are played in rounds. The first spreads them evenly, and the others follow a greedy
Bayesian experimental design. A curve's heights have a posterior covariance S, and we want to know
some linear functions q of them: each height, and the rise to the peak. Playing n more games at
point j would lower the variance of these, in all, by

    sum over q of (q'S_j)^2 / (S_jj + 1 / n)

Each block of games goes to the point with the largest reduction, and S is then updated as if the
block had been played. Heights are in standard deviations of one game; comparing/ fits them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import Tally
from sushisweep.comparing.fitting import Curve
from sushisweep.comparing.inference import SIGNIFICANCE_LEVEL, holm
from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.conditions import levels_by_key
from sushisweep.tuning.study import CONDITION, Rows, Study

CURVE_POINTS = 17
HEAT_MAP_SIDE = 5
# Each round's table in the ledger, and its share of the games.
ROUNDS = {"curves": 1 / 2, "curves_2": 1 / 4, "curves_3": 1 / 4}
_SMALLEST_RISE = 0.1  # that is worth finding, in heights: about 0.03 of win rate
_CONCLUSIVE_P_VALUE = 1e-6  # more games will not undo it
_RISE_WEIGHT = 3  # of settling whether a parameter matters, against narrowing its band


class Importance(NamedTuple):
    """A row of `RunRecord.importance`, which documents the fields."""

    parameter: str
    effect: float
    p_value: float
    important: bool
    span: float
    span_high: float


def fitted_curves(study: Study, rounds: int = len(ROUNDS)) -> list[Curve]:
    """From the games of so many rounds, as far as these are finished."""
    rows = [row for table in list(ROUNDS)[:rounds] for row in study.finished_table(table)]
    return _curves(study, rows)


def curves_by_level(study: Study) -> dict[tuple[str, str], dict[Plain, Curve]]:
    """By parameter and key, the curve at each level. It sums the conditions that have the level."""
    conditions = study.sweep.conditions
    rows = _rows_by_condition(study)
    curves: dict[tuple[str, str], dict[Plain, Curve]] = {}
    for key, levels in levels_by_key(conditions).items():
        for level in levels if len(levels) > 1 else ():
            own = [row for row in rows if conditions[row[0][CONDITION]].levels[key] == level]
            for curve in _curves(study, own):
                curves.setdefault((curve.parameter, key), {})[level] = curve
    return curves


def has_curves_by_level(study: Study) -> bool:
    return bool(_rows_by_condition(study))


def _rows_by_condition(study: Study) -> Rows:
    """Of the curves. None if a point had fewer games than there are conditions."""
    rows = [
        (labels, tally)
        for table in filter(study.is_complete, ROUNDS)
        for labels, tally in study.by_condition(table)
        if CONDITION in labels
    ]
    points = {(labels["parameter"], labels["value"]) for labels, _ in rows}
    played = {(labels["parameter"], labels["value"], labels[CONDITION]) for labels, _ in rows}
    return rows if len(played) == len(points) * len(study.sweep.conditions) else []


def heat_map_curves(study: Study) -> dict[str, dict[Plain, Curve]]:
    """For each of its two parameters: the other's curve at each of its values."""
    curves: dict[str, dict[Plain, Curve]] = {}
    for along, across in ("xy", "yx"):
        rows: dict[tuple[str, Plain], Rows] = {}
        for cell, tally in study.finished_table("heat_map"):
            labels = {"parameter": cell[f"{along}_parameter"], "value": cell[along]}
            rows.setdefault((cell[f"{across}_parameter"], cell[across]), []).append((labels, tally))
        for (name, value), own in rows.items():
            curves.setdefault(name, {})[value] = _curves(study, own)[0]
    return curves


def _curves(study: Study, rows: Rows) -> list[Curve]:
    tallies: dict[str, dict[Plain, Tally]] = {}  # by parameter and value
    for labels, tally in rows:
        points = tallies.setdefault(labels["parameter"], {})
        points[labels["value"]] = points.get(labels["value"], Tally()) + tally
    dimensions = {dimension.name: dimension for dimension in study.sweep.space}
    objective = study.sweep.study.objective
    curves = []
    for name, points in tallies.items():
        values = list(points)
        positions = dimensions[name].positions(values)
        curves.append(Curve(name, values, list(points.values()), objective, positions))
    return curves


def next_games(
    curves: Sequence[Curve], games: int, usual: int, conditions: int = 1
) -> dict[tuple[str, Plain], int]:
    """Divide so many games by parameter and value. `usual` is the mean for a point, in all."""
    # Each condition gets an equal part of a block, or their baselines would bend the curve.
    block = conditions * max(1, min(usual // 4 // conditions, LANES), games // 1000 // conditions)
    designs = [_Design(curve, block) for curve in curves if len(curve.values) > 1]
    if not designs:
        return {}
    allocation: dict[tuple[str, Plain], int] = {}
    for _ in range(games // block):
        design = max(designs, key=lambda design: design.scores.max())
        point = int(design.scores.argmax())
        design.add_block(point)
        key = (design.curve.parameter, design.curve.values[point])
        allocation[key] = allocation.get(key, 0) + block
    return allocation


class _Design:
    """One curve's covariance, as blocks of games are added to its points."""

    def __init__(self, curve: Curve, block: int) -> None:
        self.curve = curve
        self._block = block
        # The posterior may be too sure that a curve is flat, so each point gets a variance too.
        self._covariance = np.cov(curve.heights.T) + np.diag(0.02 / curve.games)
        self._targets = _targets(curve)
        self.scores = self._scores()

    def add_block(self, point: int) -> None:
        row = self._covariance[point]
        self._covariance -= np.outer(row, row) / (row[point] + 1 / self._block)
        self.scores = self._scores()

    def _scores(self) -> np.ndarray:
        """For each point, the log of the reduction. It is rounded, to be alike on any processor."""
        squares = ((self._targets @ self._covariance) ** 2).sum(axis=0)
        reductions = squares / (self._covariance.diagonal() + 1 / self._block)
        return np.asarray(np.log(reductions + 1e-300).round(6))


def _targets(curve: Curve) -> np.ndarray:
    """A row for each linear function of the heights that we want to know, times its weight."""
    mean = curve.heights.mean(axis=0)
    identity = np.eye(len(mean))
    # The rise to the peak, from the lowest point and from each end. It counts only while the curve
    # is not known to rise, and as far as it may rise by enough to matter.
    rises = identity[[mean.argmin(), 0, -1]] - identity[mean.argmax()]
    chance = 0.0
    if curve.p_flat > _CONCLUSIVE_P_VALUE:
        chance = float(np.mean(np.ptp(curve.heights, axis=1) > _SMALLEST_RISE))
    rises *= np.sqrt(_RISE_WEIGHT * chance * np.array([[1], [0.2], [0.2]]))
    targets = np.concatenate([identity / len(mean) ** 0.5, rises])
    if curve.measure == "win_rate":
        # The bands are in win rate, which changes with a height as the normal density does.
        targets *= np.exp(-(mean**2) / 2)
    return targets


def importance(
    curves: Sequence[Curve], ablation: Mapping[str, tuple[float, float]] | None = None
) -> list[Importance]:
    """Test each curve for being flat, with Holm's correction. The most important comes first.

    `ablation` has each parameter's gain and its p-value. Where that is significant, the parameter
    matters, whatever its curve shows.
    """
    curves = [curve for curve in curves if len(curve.values) > 1]
    p_values = holm([curve.p_flat for curve in curves])
    rows = []
    for curve, p_value in zip(curves, p_values, strict=True):
        fitted = curve.draws.mean(axis=0)
        effect = float(fitted.std(ddof=1))
        gain, p_value_of_gain = (ablation or {}).get(curve.parameter, (0, 1))
        if p_value_of_gain < SIGNIFICANCE_LEVEL:
            effect = max(effect, abs(gain) / 2)  # the deviation of the ablation's two results
            p_value = min(p_value, p_value_of_gain)
        rows.append(
            Importance(
                parameter=curve.parameter,
                effect=round(effect, 9),
                p_value=p_value,
                important=p_value < SIGNIFICANCE_LEVEL,
                span=round(float(np.ptp(fitted)), 9),
                span_high=round(float(np.quantile(np.ptp(curve.draws, axis=1), 0.95)), 9),
            )
        )
    return sorted(rows, key=lambda row: (not row.important, -row.span))
