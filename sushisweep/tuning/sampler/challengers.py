"""The best point for each option that the answer does not have, and which of them to try next.

A search tunes the ranges for whichever option leads early. Another option may be better with other
values, but it looks poor at these, so it would never get its turn. So each option keeps a best
point of its own. The challenger is the one that could beat the answer by most, on a very optimistic
view, and a share of the trials goes on improving it.
"""

from typing import NamedTuple

import numpy as np

from sushisweep.tuning.sampler.gaussian_process import GaussianProcess
from sushisweep.tuning.sampler.optimum import Merit, best_point
from sushisweep.tuning.sampler.points import Columns, Pinned
from sushisweep.tuning.sampler.regression import Numbers

_CHALLENGER_OPTIMISM = 3  # in standard deviations
_TUNING_BONUS = 3  # for an option that has had as many trials as there are ranges


class Challengers(NamedTuple):
    points: Numbers  # a row for each option of each choice
    chosen: int | None = None  # the challenger's row
    turn: int = 0

    @classmethod
    def starting_at(cls, columns: Columns, start: Numbers) -> "Challengers":
        return cls(_with_each_option(columns, start))

    def updated(self, process: GaussianProcess, answer: Numbers, merit: Merit) -> "Challengers":
        """To save time, only the challenger's point is improved, and one other in its turn."""
        columns = process.kernel.columns
        is_other = answer[columns.option_columns] != columns.option_indices
        others = np.flatnonzero(is_other).tolist()
        if not others:
            return self
        switched = _with_each_option(columns, answer)
        is_outdated = process.predict(switched)[0].round(9) > process.predict(self.points)[0].round(
            9
        )
        points = np.where((is_outdated | ~is_other)[:, None], switched, self.points)
        for row in {others[self.turn % len(others)], self.chosen} & set(others):
            assert row is not None
            points[row] = best_point(process, points[row], merit, pinned_option(columns, row))

        leads, deviations = process.differences(points, np.tile(answer, (len(points), 1)))
        bounds = leads + _CHALLENGER_OPTIMISM * deviations + _tuning_bonuses(process)
        bounds = np.where(is_other, bounds, 0).round(7)
        return Challengers(
            points, int(bounds.argmax()) if bounds.max() > 0 else None, self.turn + 1
        )


def _tuning_bonuses(process: GaussianProcess) -> Numbers:
    """What each option might gain from values of its own, in standard deviations of the results.

    The more a choice matters, the less the other options' trials say about this one's best values.
    """
    columns = process.kernel.columns
    relevances = (1 / process.kernel.lengths[columns.option_columns]).clip(max=1)
    trials = columns.indicators(process.data.points).sum(axis=0)
    return np.asarray(_TUNING_BONUS * relevances * np.sqrt(columns.ranges / (1 + trials)))


def pinned_option(columns: Columns, row: int) -> Pinned:
    return {int(columns.option_columns[row]): int(columns.option_indices[row])}


def _with_each_option(columns: Columns, point: Numbers) -> Numbers:
    points = np.tile(point, (len(columns.option_columns), 1))
    points[np.arange(len(points)), columns.option_columns] = columns.option_indices
    return points
