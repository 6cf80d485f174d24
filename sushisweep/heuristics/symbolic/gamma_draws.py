"""Gamma and beta draws from random integers, in a fixed number of operations.

Gamma numbers come from the rejection method of Marsaglia and Tsang (ACM TOMS, 2000). For a shape
a >= 1, with d = a - 1/3, a normal z, a uniform u and t = z / sqrt(9 d), it accepts d (1 + t)**3 if

    log(u) < 3 d (log(1 + t) - t + t**2/2 - t**3/3).

A smaller shape takes a draw for a + 1, *boosted* by the factor u**(1/a). A beta number is
X / (X + Y) for two gamma numbers. Those are accepted or rejected together, by one u against the
sum of their right sides.

A routine cannot loop, so it makes five attempts and then takes d. At least 90% of the attempts are
accepted, so that happens in at most 8 draws of a million. The normal numbers come from the
Box-Muller transform (1958), which makes two at a time. They are right to about five digits, so
single precision is enough for the proposals.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from sushisweep.heuristics.symbolic import maths
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import Inputs
from sushisweep.heuristics.symbolic.opcodes import IN_SOME_FILES, RANDOM_BITS, RARELY, Op
from sushisweep.heuristics.symbolic.state import State

_ATTEMPTS = 5
_TINY_SHAPE = 1e-30  # near the smallest number in single precision
_LARGEST_SHAPE = 1e8  # beyond it, single precision would lose the draw's spread
# Minimax polynomials, from the constant term up. Each function is within 0.00001.
_LOG1P_OVER_X = (0.999992258, -0.501020633, 0.311667068, -0.414589719, -0.336762863, -0.866919725)
# These two take the square of x, an angle in whole turns.
_SINE_OVER_X = (6.2830558, -41.3312143, 81.3668153, -74.4780045, 32.7814008)
_COSINE = (0.999999222, -19.7389825, 64.9287266, -85.272397, 58.7940387, -21.0767821)


class _Proposal(NamedTuple):
    d: Node
    t: Node


class GammaDraws:
    def __init__(self, state: State, inputs: Inputs) -> None:
        self._state = state
        self._graph = state.graph
        self._inputs = inputs

    def gamma(self, shape: Node) -> Node:
        """With a scale of 1."""
        plain = self._by_rejection([shape], lambda number: number)
        boosted = plain * self._boost(shape)
        return self._if_boosted([shape], boosted, plain).assume_range(0, 2 * _LARGEST_SHAPE)

    def beta(self, alpha: Node, beta: Node) -> Node:
        plain = self._by_rejection([alpha, beta], _share)
        x, y = plain * self._boost(alpha), (1 - plain) * self._boost(beta)
        boosted = x / (x + y).maximum(maths.SMALLEST_NORMAL_FLOAT)
        return self._if_boosted([alpha, beta], boosted, plain).assume_range(0, 1)

    def _by_rejection(self, shapes: list[Node], result_of: Callable[..., Node]) -> Node:
        """`result_of` takes a gamma number for each of the one or two shapes."""
        self._check(shapes[0], shapes[-1])
        with self._graph.single_precision():
            ds = [a + (self._is_small(a) - 1 / 3) for a in shapes]
        ds = [d.assume_range(0.5, _LARGEST_SHAPE) for d in ds]

        def first_accepted(attempts_left: int, is_wanted: Node) -> Node:
            """The squeeze nearly always settles it, and the machine code skips the rest."""
            if not attempts_left:
                return result_of(*ds)
            radius, angle, slack = (self._inputs.draw_integer() for _ in range(3))
            with self._graph.single_precision():
                proposals = _propose(ds, radius, angle)
                numbers = list(map(_gamma_number, proposals))
                is_doubtful = is_wanted & _fails_squeeze(proposals, slack)
            result = result_of(*numbers)
            is_rejected = is_doubtful & ~_is_accepted(proposals, slack)
            settled = is_rejected.select(first_accepted(attempts_left - 1, is_rejected), result)
            return is_doubtful.select_with_hint(settled, result, RARELY)

        return first_accepted(_ATTEMPTS, self._is_wanted).assume_range(0, 2 * _LARGEST_SHAPE)

    def _check(self, first: Node, last: Node) -> None:
        """A test in single precision is quicker, and clears all but the most extreme shapes."""
        with self._graph.single_precision():
            # These keep a NaN only if it comes first, so each shape comes first once.
            smallest, largest = first.minimum(last), last.maximum(first)
            is_extreme = self._is_wanted & ~((smallest > _TINY_SHAPE) & (largest < _LARGEST_SHAPE))
        is_valid = self._graph.all_of((a > 0) & (a <= _LARGEST_SHAPE) for a in (first, last))
        is_refused = is_extreme.select_with_hint(~is_valid, self._graph.false, RARELY)
        message = f"alpha and beta must be above 0, and at most {_LARGEST_SHAPE:,.0f}"
        self._state.check(is_refused, message)

    def _is_small(self, shape: Node) -> Node:
        with self._graph.single_precision():
            return shape < 1

    def _boost(self, shape: Node) -> Node:
        """The factor that turns a draw for a + 1 into one for a shape a below 1."""
        factor = maths.unchecked_exp(maths.unchecked_log(1 - self._inputs.draw()) / shape)
        return self._is_small(shape).select(factor.assume_range(0, 1), 1)

    def _if_boosted(self, shapes: list[Node], boosted: Node, plain: Node) -> Node:
        with self._graph.single_precision():
            needs_boost = self._is_wanted & self._is_small(shapes[0].minimum(shapes[-1]))
        return needs_boost.select_with_hint(boosted, plain, IN_SOME_FILES)

    @property
    def _is_wanted(self) -> Node:
        return self._graph.all_of(self._state.path)


def _log_of_uniform(integer: Node, factor: float = 1) -> Node:
    """Times the factor. The uniform number is the middle of the random integer's step."""
    middle = integer + 0.5
    x = middle.apply(Op.MANTISSA) - 2  # twice the argument of log1p
    halvings = middle.apply(Op.EXPONENT) + (1 - RANDOM_BITS)
    terms = [factor * term / 2**power for power, term in enumerate(_LOG1P_OVER_X, start=1)]
    return halvings * (factor * math.log(2)) + x * maths.polynomial(x, terms)


def _propose(ds: list[Node], radius: Node, angle: Node) -> list[_Proposal]:
    """From two random integers.

    z is sqrt(-2 log u) times the angle's cosine or sine, so t needs only one square root.
    """
    square = _log_of_uniform(radius, factor=-2 / 9).maximum(0)
    turns = angle * 2.0**-RANDOM_BITS - 0.5
    cosine = maths.polynomial(turns * turns, _COSINE)
    sine = turns * maths.polynomial(turns * turns, _SINE_OVER_X)
    return [
        _Proposal(d, direction * (square * (1 / d)).apply(Op.SQRT))
        for d, direction in zip(ds, (cosine, sine), strict=False)
    ]


def _gamma_number(proposal: _Proposal) -> Node:
    root = 1 + proposal.t
    return proposal.d * root * (root * root)


def _share(x: Node, y: Node) -> Node:
    """In double precision, as a file may take the logarithm of 1 less this."""
    return x / (x + y)


def _is_accepted(proposals: list[_Proposal], slack: Node) -> Node:
    """`slack` is a random integer that stands for 1 - u."""
    are_positive, bound = slack.graph.true, slack.graph.zero
    for d, t in proposals:
        are_positive &= t > -1
        root = (1 + t).assume_range(1e-9, 10)  # so the logarithm needs no special cases
        bound += 3 * d * (maths.unchecked_log(root) - t + t * t * (0.5 - t * (1 / 3)))
    return are_positive & (_log_of_uniform(2**RANDOM_BITS - 1 - slack) < bound)


def _fails_squeeze(proposals: list[_Proposal], slack: Node) -> Node:
    """A test without logarithms, which finds the few proposals that may be rejected.

    The others have 1 - u above the sum of 0.75 d t**4 / (1 + min(t, 0)), a bound on the rest of
    the logarithm's series. That is multiplied out here, which spares the divisions.
    """
    margin, denominator = slack * (2.0**-RANDOM_BITS / 0.75), slack.graph.node(1)
    for d, t in proposals:
        divisor = (1 + t).minimum(1).maximum(0)
        margin = margin * divisor - d * denominator * (t * t * (t * t))
        denominator *= divisor
    return margin <= 0
