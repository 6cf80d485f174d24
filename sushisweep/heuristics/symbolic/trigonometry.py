"""`sin`, `cos` and `atan2` from the graph's operations: a range reduction, then a Taylor series."""

import math

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.maths import Check, is_odd, polynomial
from sushisweep.heuristics.symbolic.opcodes import Op

_LARGEST_ANGLE = 1_000_000
# Pi in three parts, for Cody and Waite's reduction. The first two have exact products.
_PI_HIGH = math.ldexp(round(math.ldexp(math.pi, 29)), -29)
_PI_PARTS = _PI_HIGH, math.pi - _PI_HIGH, 1.2246467991473532e-16


def sin(check: Check, x: Node) -> Node:
    half_turns = (x / math.pi + 0.5).floor()
    sine = _sine_after(check, x, half_turns)
    return is_odd(half_turns).select(-sine, sine)


def cos(check: Check, x: Node) -> Node:
    half_turns = (x / math.pi).floor()
    sine = _sine_after(check, x, half_turns + 0.5)
    return is_odd(half_turns).select(sine, -sine)


def _sine_after(check: Check, x: Node, half_turns: Node) -> Node:
    """sin(x - half_turns * pi), where that angle is at most a right one."""
    check(~(abs(x) <= _LARGEST_ANGLE), f"an angle must be at most {_LARGEST_ANGLE:,}")
    for part in _PI_PARTS:
        x -= half_turns * part
    angle = x.assume_range(-1.6, 1.6)
    series = [(-1) ** n / math.factorial(2 * n + 1) for n in range(11)]
    return (angle * polynomial(angle * angle, series)).minimum(1).maximum(-1)


def atan2(check: Check, y: Node, x: Node) -> Node:
    """The angle is reflected into the first eighth of the circle, and halved twice."""
    smaller, larger = abs(x).minimum(abs(y)), abs(x).maximum(abs(y))
    slope = smaller.equals(larger).select(larger > 0, smaller / larger).assume_range(0, 1)
    for _ in range(2):
        slope /= 1 + (1 + slope * slope).apply(Op.SQRT)
    angle = 4 * slope * polynomial(slope * slope, [(-1) ** n / (2 * n + 1) for n in range(12)])
    angle = (abs(y) > abs(x)).select(math.pi / 2 - angle, angle)
    angle = (x < 0).select(math.pi - angle, angle)
    return (y < 0).select(-angle, angle)
