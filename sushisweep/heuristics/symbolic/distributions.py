"""Normal, gamma and beta draws from uniform ones, in a fixed number of operations.

Normal numbers come from the Box-Muller transform (1958). Gamma numbers come from the rejection
method of Marsaglia and Tsang (ACM TOMS, 2000). For a shape a >= 1, with d = a - 1/3, a normal z, a
uniform u and t = z / sqrt(9 d), it accepts d (1 + t)**3 if

    log(u) < 3 d (log(1 + t) - t + t**2/2 - t**3/3).

A smaller shape takes a draw for a + 1, times u**(1/a). A beta number is X / (X + Y) for two gamma
numbers.

A routine cannot loop, so it makes four attempts and then takes d. At least 95% of the attempts are
accepted, so that happens in at most 6 draws of a million.
"""

import math

from sushisweep.heuristics.symbolic import maths
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import Inputs
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.state import State

_RETRIES = 3
_LARGEST_SHAPE = 1e15
_LARGEST_NORMAL = 7  # that uniform numbers of 31 bits can give


class Distributions:
    def __init__(self, state: State, inputs: Inputs) -> None:
        self._state = state
        self._uniform = inputs.draw

    def gauss(self) -> Node:
        radius, sine = self._radius_and_sine()
        return radius * sine

    def gamma(self, shape: Node) -> Node:
        """With a scale of 1."""
        return self._gamma(shape, self.gauss())

    def beta(self, alpha: Node, beta: Node) -> Node:
        """One transform gives both first normal numbers, by the double-angle formulas."""
        radius, sine = self._radius_and_sine()
        cosine = (1 - sine * sine).maximum(0).apply(Op.SQRT)
        x = self._gamma(alpha, radius * (2 * sine * cosine))
        y = self._gamma(beta, radius * (1 - 2 * sine * sine))
        return (x / (x + y).maximum(maths.SMALLEST_NORMAL_FLOAT)).assume_range(0, 1)

    def _radius_and_sine(self) -> tuple[Node, Node]:
        """Of a random point of the right half-plane."""
        first = self._uniform()
        angle = (self._uniform() - 0.5) * math.pi
        sine_series = [(-1) ** n / math.factorial(2 * n + 1) for n in range(9)]
        sine_over_angle = maths.polynomial(angle * angle, sine_series)
        radius = (-2 * maths.unchecked_log(1 - first)).assume_range(0, 50).apply(Op.SQRT)
        return radius, angle * sine_over_angle

    def _gamma(self, shape: Node, first_normal: Node) -> Node:
        state = self._state
        is_valid = (shape > 0) & (shape <= _LARGEST_SHAPE)
        state.check(~is_valid, f"alpha and beta must be above 0, and at most {_LARGEST_SHAPE:g}")
        is_small = shape < 1
        d = (is_small.select(shape + 1, shape) - 1 / 3).assume_range(0.5, _LARGEST_SHAPE)
        scale = 1 / (9 * d).apply(Op.SQRT)
        normals = [first_normal, *(self.gauss() for _ in range(_RETRIES))]
        attempts = [
            (normal.assume_range(-_LARGEST_NORMAL, _LARGEST_NORMAL) * scale, self._uniform())
            for normal in normals
        ]
        is_wanted = state.graph.all_of(state.path)
        draw = _first_accepted(d, attempts, is_wanted)
        factor = maths.unchecked_exp(maths.unchecked_log(1 - self._uniform()) / shape)
        draw = (is_wanted & is_small).select_rarely(draw * factor, draw)
        return draw.assume_range(0, 2 * _LARGEST_SHAPE)


def _first_accepted(d: Node, attempts: list[tuple[Node, Node]], is_wanted: Node) -> Node:
    """A test without logarithms nearly always settles it, and the machine code skips the rest."""
    if not attempts:
        return d
    (t, uniform), *later = attempts
    proposal = d * ((1 + t) * (1 + t) * (1 + t))
    is_doubtful = is_wanted & _fails_squeeze(d, t, uniform)
    is_rejected = is_doubtful & ~_is_accepted(d, t, uniform)
    settled = is_rejected.select(_first_accepted(d, later, is_rejected), proposal)
    return is_doubtful.select_rarely(settled, proposal)


def _is_accepted(d: Node, t: Node, uniform: Node) -> Node:
    remainder = maths.unchecked_log(1 + t) - t + t * t * (0.5 - t * (1 / 3))
    return (t > -1) & (maths.unchecked_log(1 - uniform) < 3 * d * remainder)


def _fails_squeeze(d: Node, t: Node, uniform: Node) -> Node:
    """The remainder of the logarithm's series is at least -t**4 / (4 (1 + min(t, 0)))."""
    return uniform * (1 + t.minimum(0)) <= 0.75 * d * (t * t) * (t * t)
