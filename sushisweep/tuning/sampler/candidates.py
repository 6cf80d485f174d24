"""Random points, from all over the space or from around given ones. Both follow the warp."""

import math

import numpy as np

from sushisweep.tuning.sampler.kernel import Kernel
from sushisweep.tuning.sampler.points import Columns
from sushisweep.tuning.sampler.regression import Numbers

_LONGEST_LENGTH = 1.5  # a parameter that matters less is moved no farther for that
_REACH = 1.5
_FREE_PARAMETERS = 6  # in one point, on average
_OTHERS_SIZE = 0.5


def local_share(columns: Columns, trials: int) -> float:
    """Near 1 while the trials are too few to fit a quadratic in all parameters, and later near 0.

    Until then the model cannot tell where else to look, so the search stays near its answer.
    """
    coefficients = columns.count**2 / 2
    return coefficients**2 / (coefficients**2 + max(trials, 1) ** 2)


def part_of(count: int, share: float, rng: np.random.Generator) -> int:
    """Rounded at random, so that it is right on average."""
    return math.floor(share * count + rng.random())


def anywhere(kernel: Kernel, centre: Numbers, count: int, rng: np.random.Generator) -> Numbers:
    """A Latin hypercube sample, in which each parameter's values are spread evenly.

    A point with dozens of random values is almost always poor, and shows little about any of them.
    So in a large space only a few parameters of each point go anywhere, and the others stay near
    the centre (Regis and Shoemaker's dynamic coordinate search, 2013).
    """
    columns = kernel.columns
    shape = (count, columns.count)
    quantiles = (rng.random(shape).argsort(axis=0) + rng.random(shape)) / count
    ranges, choices = np.split(quantiles, [columns.ranges], axis=1)
    spread = np.hstack([kernel.unwarped(ranges), np.floor(choices * columns.option_counts)])
    nearby = around(kernel, np.tile(centre, (count, 1)), _OTHERS_SIZE, rng)
    is_free = rng.random(shape) * columns.count < _FREE_PARAMETERS
    return columns.allowed(np.where(is_free, spread, nearby))


def around(
    kernel: Kernel, centres: Numbers, sizes: Numbers | float, rng: np.random.Generator
) -> Numbers:
    """One near each centre.

    A size is a distance in length scales, and also the chance that an option is drawn anew.
    """
    columns = kernel.columns
    sizes = np.reshape(sizes, (-1, 1))
    lengths = kernel.lengths[: columns.ranges].clip(max=_LONGEST_LENGTH)
    deviations = _REACH * sizes * lengths / np.sqrt(max(columns.count, 1))
    moves = deviations * kernel.unsheared(rng.standard_normal((len(centres), columns.ranges)))
    moved = kernel.warped(centres) + moves
    positions = kernel.unwarped(1 - abs(1 - abs(moved)))  # reflected at both ends of the range

    options = centres[:, columns.ranges :]
    is_redrawn = rng.random(options.shape) < sizes.clip(max=0.5)
    redrawn = np.floor(rng.random(options.shape) * columns.option_counts)
    return columns.allowed(np.hstack([positions, np.where(is_redrawn, redrawn, options)]))
