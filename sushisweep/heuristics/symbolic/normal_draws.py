"""`random.gauss`: the quantile of one uniform number, by linear interpolation in a table.

It is within 0.00002 of the exact quantile.
"""

import functools
import itertools
import math
from statistics import NormalDist

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.opcodes import RANDOM_BITS, Op

_LARGEST_NORMAL = 7  # that a uniform number of so many bits can give
_CELLS_PER_HALVING = 64  # of a tail's probability, so the table is finer where it is steeper


def gauss(uniform: Node) -> Node:
    centred = uniform + (2.0 ** -(RANDOM_BITS + 1) - 0.5)
    tail = 0.5 - abs(centred)
    halvings = tail.apply(Op.EXPONENT) + tail.apply(Op.MANTISSA) + RANDOM_BITS
    cell = halvings * _CELLS_PER_HALVING
    intercepts, slopes = _quantile_lines()
    distance = cell.look_up(intercepts) + cell.look_up(slopes) * tail
    normal = (centred < 0).select(-distance, distance)
    return normal.assume_range(-_LARGEST_NORMAL, _LARGEST_NORMAL)


@functools.cache
def _quantile_lines() -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Each cell's intercept and slope, for the distance from the mean by the tail's probability.

    The quantiles are rounded, because their last bits depend on the system's logarithm.
    """
    halvings = range(-RANDOM_BITS - 1, -1)
    steps = [1 + cell / _CELLS_PER_HALVING for cell in range(_CELLS_PER_HALVING)]
    tails = [*(math.ldexp(step, exponent) for exponent in halvings for step in steps), 0.5]
    points = [(tail, round(-NormalDist().inv_cdf(tail), 7)) for tail in tails]
    slopes = [(z1 - z0) / (p1 - p0) for (p0, z0), (p1, z1) in itertools.pairwise(points)]
    intercepts = (z - slope * tail for (tail, z), slope in zip(points, slopes, strict=False))
    return tuple(intercepts), tuple(slopes)
