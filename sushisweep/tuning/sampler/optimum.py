"""The answer: the point with the best lower confidence bound, found by pattern search.

The bound keeps the answer where trials have been played. Among many parameters, some seem to have
a slope by chance alone. So a normal prior on the best point also holds each range back from its
ends, less and less as results come in.

The search starts from the last answer or from the best region that has been played, whichever is
better now. So an answer can never stay behind on a lower peak.
"""

from collections.abc import Callable

import numpy as np

from sushisweep.tuning.sampler.candidates import local_share
from sushisweep.tuning.sampler.gaussian_process import GaussianProcess
from sushisweep.tuning.sampler.kernel import Kernel
from sushisweep.tuning.sampler.points import Pinned, pin
from sushisweep.tuning.sampler.regression import Numbers

_CAUTION = 0.5  # the lower confidence bound, in standard deviations
_LOCAL_CAUTION = 1.5  # so many more while the search is local
_PRIOR_STRENGTH = 2  # what a whole range's distance costs at first, in units of the noise
_PRIOR_POWER = 0.6  # of the number of trials, by which the prior fades
_FREE_RANGES = 3  # the prior has half its strength with so many, and little with fewer
_STARTING_TRIALS = 20
_STEPS = (0.3, 0.3, 0.15, 0.07, 0.035, 0.02)  # in length scales
_LONGEST_LENGTH = 0.6
_MOVES = np.array([-1, -0.35, 0.35, 1])  # in steps
_LEAST_GAIN = 1e-7  # above the rounding errors, in which processors differ

Merit = Callable[[Numbers], Numbers]


def merit_of(process: GaussianProcess, expected: Numbers) -> Merit:
    """What the answer maximises. `expected` are the values of v at which the prior is centred."""
    kernel = process.kernel
    trials = len(process.data.points)
    ranges = kernel.columns.ranges
    strength = _PRIOR_STRENGTH * kernel.noise / (1 + trials / 200) ** _PRIOR_POWER
    strength *= ranges**2 / (ranges**2 + _FREE_RANGES**2)
    caution = _CAUTION + _LOCAL_CAUTION * local_share(kernel.columns, trials)

    def merit(points: Numbers) -> Numbers:
        means, deviations = process.predict(points)
        distances = ((kernel.warped(points) - expected) ** 2).sum(axis=1)
        return np.asarray((means - caution * deviations - strength * distances).round(9))

    return merit


def best_point(process: GaussianProcess, last: Numbers, merit: Merit, pinned: Pinned) -> Numbers:
    kernel = process.kernel
    best_played = process.best_played(pinned)[:_STARTING_TRIALS]
    starts = np.vstack([last, kernel.columns.filled(best_played, last)])
    point = starts[merit(starts).argmax()]
    for step in _STEPS:
        point = _improved(point, step, merit, kernel, pinned)
    return np.asarray(point)


def _improved(point: Numbers, step: float, merit: Merit, kernel: Kernel, pinned: Pinned) -> Numbers:
    """Try moves of one parameter at a time, and then combine those that gain, best first."""
    columns = kernel.columns
    distances = step * kernel.lengths[: columns.ranges].clip(max=_LONGEST_LENGTH)
    positions = kernel.unwarped(kernel.warped(point) + _MOVES[:, None] * distances)
    moved_columns = np.r_[np.tile(np.arange(columns.ranges), len(_MOVES)), columns.option_columns]
    moves = np.tile(point, (len(moved_columns), 1))
    moves[np.arange(len(moves)), moved_columns] = np.r_[positions.ravel(), columns.option_indices]
    moves = pin(columns.allowed(moves), pinned)

    merits = merit(np.vstack([point, moves]))
    gains = merits[1:] - merits[0]
    if not (gains > _LEAST_GAIN).any():
        return point
    combined = [point]
    for move in np.argsort(-gains, kind="stable")[: (gains > _LEAST_GAIN).sum()]:
        column = moved_columns[move]
        if combined[-1][column] == point[column]:
            combined.append(combined[-1].copy())
            combined[-1][column] = moves[move, column]
    return np.asarray(combined[merit(np.array(combined)).argmax()])
