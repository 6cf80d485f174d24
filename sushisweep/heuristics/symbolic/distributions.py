"""Normal, gamma and beta draws from uniform ones, in a fixed number of operations.

`gauss` is the quantile of one uniform number, by linear interpolation in a table. It is within
0.00002 of the exact quantile. Gamma numbers come from the rejection method of Marsaglia and Tsang
(ACM TOMS, 2000). For a shape a >= 1, with d = a - 1/3, a normal z, a uniform u and
t = z / sqrt(9 d), it accepts d (1 + t)**3 if

    log(u) < 3 d (log(1 + t) - t + t**2/2 - t**3/3).

A smaller shape takes a draw for a + 1, times u**(1/a). A beta number is X / (X + Y) for two gamma
numbers. With s = sqrt(d) and w = z / 3, the draw is (s + w)**3 / s. It is kept as that fraction,
so a beta number takes just one division.

A routine cannot loop, so it makes four attempts and then takes d. At least 95% of the attempts are
accepted, so that happens in at most 6 draws of a million. Its normal numbers come from the
Box-Muller transform (1958), which gives the two of a beta number more quickly than the table.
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


class _Attempt(NamedTuple):
    w: Node
    uniform: Node


class _Gamma(NamedTuple):
    """A draw that has taken its random numbers."""

    shape: Node
    s: Node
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

    def _box_muller(self) -> Node:
        radius, sine = self._radius_and_sine()
        return radius * sine

    def gamma(self, shape: Node) -> Node:
        """With a scale of 1."""
        draw = self._begin_gamma(shape, self._box_muller())
        return (self._numerator(draw) / draw.s).assume_range(0, 2 * _LARGEST_SHAPE)

    def beta(self, alpha: Node, beta: Node) -> Node:
        """One transform gives both first normal numbers, by the double-angle formulas."""
        radius, sine = self._radius_and_sine()
        cosine = (1 - sine * sine).maximum(0).apply(Op.SQRT)
        first = self._begin_gamma(alpha, radius * (2 * sine * cosine))
        second = self._begin_gamma(beta, radius * (1 - 2 * sine * sine))
        x = self._numerator(first) * second.s
        y = self._numerator(second) * first.s
        return (x / (x + y).maximum(maths.SMALLEST_NORMAL_FLOAT)).assume_range(0, 1)

    def _radius_and_sine(self) -> tuple[Node, Node]:
        """Of a random point of the right half-plane."""
        first = self._uniform()
        angle = (self._uniform() - 0.5) * math.pi
        sine_series = [(-1) ** n / math.factorial(2 * n + 1) for n in range(9)]
        sine_over_angle = maths.polynomial(angle * angle, sine_series)
        radius = (-2 * _quick_log(1 - first)).assume_range(0, 50).apply(Op.SQRT)
        return radius, angle * sine_over_angle

    def _begin_gamma(self, shape: Node, first_normal: Node) -> _Gamma:
        is_valid = (shape > 0) & (shape <= _LARGEST_SHAPE)
        message = f"alpha and beta must be above 0, and at most {_LARGEST_SHAPE:g}"
        self._state.check(~is_valid, message)
        d = (shape + (shape < 1) - 1 / 3).assume_range(0.5, _LARGEST_SHAPE)
        s = d.apply(Op.SQRT)
        normals = [first_normal, *(self._box_muller() for _ in range(_RETRIES))]
        attempts = [
            _Attempt(z.assume_range(-_LARGEST_NORMAL, _LARGEST_NORMAL) * (1 / 3), self._uniform())
            for z in normals
        ]
        return _Gamma(shape, s, attempts, self._uniform())

    def _numerator(self, draw: _Gamma) -> Node:
        is_wanted = self._state.graph.all_of(self._state.path)
        cube = _first_accepted(draw.s, draw.attempts, is_wanted)
        factor = maths.unchecked_exp(maths.unchecked_log(1 - draw.boost) / draw.shape)
        cube = (is_wanted & (draw.shape < 1)).select_with_hint(cube * factor, cube, IN_SOME_FILES)
        return cube.assume_range(0, _LARGEST_SHAPE**2)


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


def _quick_log(x: Node) -> Node:
    """To within 1e-10, for x from 2**-31 to 1. The series is that of `maths.unchecked_log`."""
    mantissa = x.apply(Op.MANTISSA)
    s = (mantissa - math.sqrt(2)) / (mantissa + math.sqrt(2))
    series = s * maths.polynomial(s * s, [2 / power for power in range(1, 12, 2)])
    return ((x.apply(Op.EXPONENT) + 0.5) * math.log(2) + series).minimum(0)


def _first_accepted(s: Node, attempts: list[_Attempt], is_wanted: Node) -> Node:
    """A test without logarithms nearly always settles it, and the machine code skips the rest."""
    if not attempts:
        return s * s * s
    attempt, *later = attempts
    root = s + attempt.w
    proposal = root * root * root
    is_doubtful = is_wanted & _fails_squeeze(s, attempt)
    is_rejected = is_doubtful & ~_is_accepted(s, attempt)
    settled = is_rejected.select(_first_accepted(s, later, is_rejected), proposal)
    return is_doubtful.select_with_hint(settled, proposal, RARELY)


def _is_accepted(s: Node, attempt: _Attempt) -> Node:
    t = attempt.w / s
    remainder = maths.unchecked_log(1 + t) - t + t * t * (0.5 - t * (1 / 3))
    return (t > -1) & (_quick_log(1 - attempt.uniform) < 3 * s * s * remainder)


def _fails_squeeze(s: Node, attempt: _Attempt) -> Node:
    """The remainder of the logarithm's series is at least -t**4 / (4 (1 + min(t, 0)))."""
    w, uniform = attempt
    return uniform * s * (s + w.minimum(0)) <= 0.75 * (w * w) * (w * w)
