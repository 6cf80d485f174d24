"""Refusing an evaluation whose differences the search would lose to rounding.

Statistics are kept in single precision, which has about seven digits. A child's total grows to
iterations * value, so a large value leaves few digits for the differences between states.
"""

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.agents.allowance import most_iterations
from sushisweep.errors import InputError

_SMALL = 100  # differences that are lost beside such values are too small to steer a search
_MOST_RATIO = 10_000  # of size to spread; UCB1 takes scores within four millionths as tied
_STEPS = 2**23  # between two powers of two, in single precision
_ROUNDING = 1e-13  # of double precision, after a few operations


def check_precision(agent: Agent, players: int, values: NDArray[np.float64]) -> None:
    """`values` has a row for each of some turns, with the evaluation in many random games."""
    sizes = np.median(np.abs(values), axis=1)
    spreads = values.std(axis=1)
    iterations = most_iterations(agent.description, players)
    most_ratio = min(_MOST_RATIO, _STEPS / iterations)
    varies = spreads > _ROUNDING * sizes
    is_lost = varies & (sizes > _SMALL) & (sizes > most_ratio * spreads)
    if 4 * is_lost.sum() > varies.sum():
        size = np.median(sizes[is_lost])
        spread = np.median(spreads[is_lost])
        raise InputError(
            f"{agent['heuristic']}: evaluate() gives values of about {size:.6g} that differ by "
            f"only about {spread:.2g}. The search keeps seven digits, so it would lose those "
            "differences. Remove the large constant, so that the values lie near 0. The agent is "
            f"{agent.name}."
        )
