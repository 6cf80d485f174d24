"""A study's sensitivity curves: where their games go, and which parameters they show to matter."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import Tally
from sushisweep.comparing.fitting import Curve
from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.inference import FALSE_ALARMS, holm
from sushisweep.tuning.study import Study

# Each round's table, and its share of the games. The first spreads them evenly.
ROUNDS = {"curves": 1 / 2, "curves_2": 1 / 4, "curves_3": 1 / 4}
_WORTH_FINDING = 0.1  # a rise, in standard deviations of a game: about 0.03 of win rate
_SETTLED = 1e-6  # a p-value that more games will not undo
_URGENCY = 3  # of settling whether a parameter matters, beside narrowing its band


class Importance(NamedTuple):
    parameter: str
    effect: float
    p_value: float
    important: bool
    span: float
    span_high: float


def fitted_curves(study: Study, rounds: int = len(ROUNDS)) -> list[Curve]:
    """From all the games of these rounds, as far as they are finished."""
    points: dict[str, dict[Plain, Tally]] = {}
    for table in list(ROUNDS)[:rounds]:
        for row, tally in study.whole(table):
            curve = points.setdefault(row["parameter"], {})
            curve[row["value"]] = curve.get(row["value"], Tally()) + tally
    space, objective = {one.name: one for one in study.sweep.space}, study.sweep.study.objective
    return [
        Curve(name, [*curve], [*curve.values()], objective, space[name].places([*curve]))
        for name, curve in points.items()
    ]


def next_games(curves: Sequence[Curve], games: int, usual: int) -> dict[tuple[str, Plain], int]:
    """By parameter and value. Block by block, they go where they remove the most doubt.

    That is doubt of a curve's points, and above all of a rise that may or may not be there.
    """
    curves = [curve for curve in curves if len(curve.values) > 1]
    block = max(1, min(usual // 4, LANES), games // 1000)
    doubts, questions = [], []
    for curve in curves:
        heights, mean = curve.heights, curve.heights.mean(axis=0)
        # The draws may be too sure that a curve is flat.
        doubts.append(np.cov(heights.T) + np.diag(0.02 / curve.games))
        is_open = (curve.p_flat > _SETTLED) * np.mean(np.ptp(heights, axis=1) > _WORTH_FINDING)
        each = np.eye(len(mean))
        rises = each[[mean.argmin(), 0, -1]] - each[mean.argmax()]
        rises *= np.sqrt(_URGENCY * is_open * np.array([[1], [0.2], [0.2]]))
        # Bands are in the measure's units, and a win rate's are narrow near its ends.
        stretch = np.exp(-(mean**2) / 2) if curve.measure == "win_rate" else 1
        questions.append(np.concatenate([each / len(mean) ** 0.5, rises]) * stretch)

    def gains(index: int) -> np.ndarray:
        doubt = doubts[index]
        removed = ((questions[index] @ doubt) ** 2).sum(axis=0) / (doubt.diagonal() + 1 / block)
        return np.asarray(np.log(removed + 1e-300).round(6))  # alike on every processor

    wanted: dict[tuple[str, Plain], int] = {}
    offers = [*map(gains, range(len(curves)))]
    for _ in range(games // block if curves else 0):
        index = max(range(len(curves)), key=lambda index: offers[index].max())
        point, doubt, curve = int(offers[index].argmax()), doubts[index], curves[index]
        doubt -= np.outer(doubt[point], doubt[point]) / (doubt[point, point] + 1 / block)
        offers[index], key = gains(index), (curve.parameter, curve.values[point])
        wanted[key] = wanted.get(key, 0) + block
    return wanted


def importance(
    curves: Sequence[Curve], ablation: Mapping[str, tuple[float, float]] | None = None
) -> list[Importance]:
    """Test each curve for being flat, with Holm's correction. The most important comes first.

    A parameter whose ablation (its gain and p-value) is significant matters, whatever its curve.
    """
    curves, ranked = [curve for curve in curves if len(curve.values) > 1], []
    for curve, p_value in zip(curves, holm([curve.p_flat for curve in curves]), strict=True):
        fitted = curve.draws.mean(axis=0)
        effect, span = float(fitted.std(ddof=1)), float(np.ptp(fitted))
        gain, p_of_gain = (ablation or {}).get(curve.parameter, (0, 1))
        if p_of_gain < FALSE_ALARMS:  # the two values alone have this spread
            effect, p_value = max(effect, abs(gain) / 2), min(p_value, p_of_gain)
        bound = float(np.quantile(np.ptp(curve.draws, axis=1), 0.95))
        figures = round(effect, 9), p_value, p_value < FALSE_ALARMS, round(span, 9), round(bound, 9)
        ranked.append(Importance(curve.parameter, *figures))
    return sorted(ranked, key=lambda entry: (not entry.important, -entry.span))
