"""Normal, gamma and beta draws from uniform ones, in a fixed number of operations.

`gauss` is the quantile of one uniform number, by linear interpolation in a table. It is within
0.00002 of the exact quantile. Gamma numbers come from the rejection method of Marsaglia and Tsang
(ACM TOMS, 2000). For a shape a >= 1, with d = a - 1/3, a normal z, a uniform u and
t = z / sqrt(9 d), it accepts d (1 + t)**3 if

    log(u) < 3 d (log(1 + t) - t + t**2/2 - t**3/3).

A smaller shape takes a draw for a + 1, times u**(1/a). A beta number is X / (X + Y) for two gamma
numbers. The draw is kept as the fraction (d + d t)**3 / d**2, so a beta number takes one division.

A routine cannot loop, so it makes four attempts and then takes d. At least 95% of the attempts are
accepted, so that happens in at most 6 draws of a million. Its normal numbers come from the
Box-Muller transform (1958), which gives the two of a beta number more quickly than the table. They
are right to about five digits. That transform gives z = sqrt(-2 log u) cos(angle), and d t is
z sqrt(d) / 3, so the two square roots are taken as one.
"""

import functools
import itertools
import math
from statistics import NormalDist
from typing import NamedTuple

from sushisweep.heuristics.symbolic import maths
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import Inputs
from sushisweep.heuristics.symbolic.opcodes import IN_SOME_FILES, RARELY, Op
from sushisweep.heuristics.symbolic.state import State

_RETRIES = 3
_LARGEST_SHAPE = 1e15
_UNIFORM_BITS = 31
_LARGEST_NORMAL = 7  # that such numbers can give
_CELLS_PER_HALVING = 64  # of a tail's probability, so the table is finer where it is steeper
# Minimax polynomials, from the constant term up. Each function is within 0.00001.
_LOG1P_OVER_X = (0.999992258, -0.501020633, 0.311667068, -0.414589719, -0.336762863, -0.866919725)
# These two take the square of x, an angle in whole turns.
_SINE_OVER_X = (6.2830558, -41.3312143, 81.3668153, -74.4780045, 32.7814008)
_COSINE = (0.999999222, -19.7389825, 64.9287266, -85.272397, 58.7940387, -21.0767821)


class _Normal(NamedTuple):
    """z / 3 is the direction times the root of the square."""

    square: Node
    direction: Node


class _Attempt(NamedTuple):
    normal: _Normal
    uniform: Node


class _Gamma(NamedTuple):
    """A draw that has taken its random numbers."""

    shape: Node
    d: Node
    attempts: list[_Attempt]
    boost: Node  # the uniform number for a shape below 1


class Distributions:
    def __init__(self, state: State, inputs: Inputs) -> None:
        self._state = state
        self._uniform = inputs.draw

    def gauss(self) -> Node:
        centred = self._uniform() + (2.0 ** -(_UNIFORM_BITS + 1) - 0.5)
        tail = 0.5 - abs(centred)
        halvings = tail.apply(Op.EXPONENT) + tail.apply(Op.MANTISSA) + _UNIFORM_BITS
        cell = halvings * _CELLS_PER_HALVING
        intercepts, slopes = _quantile_lines()
        distance = cell.look_up(intercepts) + cell.look_up(slopes) * tail
        normal = (centred < 0).select(-distance, distance)
        return normal.assume_range(-_LARGEST_NORMAL, _LARGEST_NORMAL)

    def gamma(self, shape: Node) -> Node:
        """With a scale of 1."""
        draw = self._begin_gamma(shape, self._box_muller()[0])
        unboosted = self._numerator(draw) / (draw.d * draw.d)
        result = self._if_boosted([draw], unboosted * _boost(draw), unboosted)
        return result.assume_range(0, 2 * _LARGEST_SHAPE)

    def beta(self, alpha: Node, beta: Node) -> Node:
        normals = self._box_muller()
        first, second = self._begin_gamma(alpha, normals[0]), self._begin_gamma(beta, normals[1])
        x = self._numerator(first) * (second.d * second.d)
        y = self._numerator(second) * (first.d * first.d)
        boosted = _share(x * _boost(first), y * _boost(second))
        return self._if_boosted([first, second], boosted, _share(x, y)).assume_range(0, 1)

    def _box_muller(self) -> tuple[_Normal, _Normal]:
        square = (_log_of_uniform(self._uniform()) * (-2 / 9)).assume_range(0, _LARGEST_NORMAL)
        angle = self._uniform() - 0.5
        sine = angle * maths.polynomial(angle * angle, _SINE_OVER_X)
        cosine = maths.polynomial(angle * angle, _COSINE)
        return _Normal(square, sine), _Normal(square, cosine)

    def _begin_gamma(self, shape: Node, first_normal: _Normal) -> _Gamma:
        is_valid = (shape > 0) & (shape <= _LARGEST_SHAPE)
        message = f"alpha and beta must be above 0, and at most {_LARGEST_SHAPE:g}"
        self._state.check(~is_valid, message)
        d = (shape + (shape < 1) - 1 / 3).assume_range(0.5, _LARGEST_SHAPE)
        normals = [first_normal, *(self._box_muller()[0] for _ in range(_RETRIES))]
        attempts = [_Attempt(normal, self._uniform()) for normal in normals]
        return _Gamma(shape, d, attempts, self._uniform())

    def _numerator(self, draw: _Gamma) -> Node:
        cube = _first_accepted(draw.d, draw.attempts, self._is_wanted)
        return cube.assume_range(0, 2 * _LARGEST_SHAPE**3)

    def _if_boosted(self, draws: list[_Gamma], boosted: Node, plain: Node) -> Node:
        has_small_shape = self._state.graph.any_of(draw.shape < 1 for draw in draws)
        return (self._is_wanted & has_small_shape).select_with_hint(boosted, plain, IN_SOME_FILES)

    @property
    def _is_wanted(self) -> Node:
        return self._state.graph.all_of(self._state.path)


def _boost(draw: _Gamma) -> Node:
    """The factor that turns a draw for a + 1 into one for a shape a below 1."""
    factor = maths.unchecked_exp(maths.unchecked_log(1 - draw.boost) / draw.shape)
    return (draw.shape < 1).select(factor, 1)


def _share(x: Node, y: Node) -> Node:
    return x / (x + y).maximum(maths.SMALLEST_NORMAL_FLOAT)


@functools.cache
def _quantile_lines() -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Each cell's intercept and slope, for the distance from the mean by the tail's probability.

    The quantiles are rounded, because their last bits depend on the system's logarithm.
    """
    halvings = range(-_UNIFORM_BITS - 1, -1)
    steps = [1 + cell / _CELLS_PER_HALVING for cell in range(_CELLS_PER_HALVING)]
    tails = [*(math.ldexp(step, exponent) for exponent in halvings for step in steps), 0.5]
    points = [(tail, round(-NormalDist().inv_cdf(tail), 7)) for tail in tails]
    slopes = [(z1 - z0) / (p1 - p0) for (p0, z0), (p1, z1) in itertools.pairwise(points)]
    intercepts = (z - slope * tail for (tail, z), slope in zip(points, slopes, strict=False))
    return tuple(intercepts), tuple(slopes)


def _log_of_uniform(uniform: Node) -> Node:
    """Of the middle of the number's step, which is neither 0 nor 1. It needs no division."""
    middle = uniform + 2.0 ** -(_UNIFORM_BITS + 1)
    x = middle.apply(Op.MANTISSA) * 0.5 - 1  # from -0.5 to 0
    return (middle.apply(Op.EXPONENT) + 1) * math.log(2) + x * maths.polynomial(x, _LOG1P_OVER_X)


def _first_accepted(d: Node, attempts: list[_Attempt], is_wanted: Node) -> Node:
    """A test without logarithms nearly always settles it, and the machine code skips the rest."""
    if not attempts:
        return d * d * d
    attempt, *later = attempts
    step = attempt.normal.direction * (attempt.normal.square * d).apply(Op.SQRT)  # d t
    root = d + step
    proposal = root * root * root
    is_doubtful = is_wanted & _fails_squeeze(d, step, attempt)
    is_rejected = is_doubtful & ~_is_accepted(d, step / d, attempt.uniform)
    settled = is_rejected.select(_first_accepted(d, later, is_rejected), proposal)
    return is_doubtful.select_with_hint(settled, proposal, RARELY)


def _is_accepted(d: Node, t: Node, uniform: Node) -> Node:
    remainder = maths.unchecked_log(1 + t) - t + t * t * (0.5 - t * (1 / 3))
    return (t > -1) & (_log_of_uniform(uniform) < 3 * d * remainder)


def _fails_squeeze(d: Node, step: Node, attempt: _Attempt) -> Node:
    """The remainder of the logarithm's series is at least -t**4 / (4 (1 + min(t, 0)))."""
    (square, direction), uniform = attempt
    d_t_squared = square * direction * direction
    return (1 - uniform) * (d + step.minimum(0)) <= 0.75 * d_t_squared * d_t_squared
