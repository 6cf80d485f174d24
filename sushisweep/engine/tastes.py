"""The learned pick model, as data: how each of a few kinds of player ranks the cards of a hand.

A card's score is a sum of table entries, one for each of its traits, and a player takes it with a
chance in proportion to exp(score / STEPS_A_NAT). benchmarks/fit_tastes.py fits the tables.
"""

import functools
import json
import math
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS
from sushisweep.engine.layout import Many, Struct, allocate, field

TASTES = 6  # the last is the searcher's own
OWN = TASTES - 1
TRAITS = 9
LEVELS = 16  # of a trait, and of the noise: what one byte shuffle can look up
STEPS_A_NAT = 8
STAGE_OF_SIZE = np.array([0, 0, 0, 1, 2, 3, 3, 4, 4, 4, 4], np.int64)  # by the cards in a hand
STAGES = 5


class Taste(Struct):
    scores = field(np.int8, STAGES, CARDS, TRAITS, LEVELS)
    pair_bar = field(np.int8, STAGES)  # what a second card must beat, to be worth the chopsticks


@functools.cache
def learned_tastes() -> Many[Taste]:
    stored = json.loads((resources.files("sushisweep") / "data" / "tastes.json").read_bytes())
    tastes = allocate(Taste, TASTES)
    for index, taste in enumerate(stored.values()):
        tastes[index].scores, tastes[index].pair_bar = taste["scores"], taste["pair_bar"]
    return tastes


def noise_table(temperature: float) -> NDArray[np.int8]:
    """Gumbel quantiles. The best of noisy scores is a draw from their softmax."""
    gumbel = (-math.log(-math.log((level + 0.5) / LEVELS)) for level in range(LEVELS))
    return np.array([round(STEPS_A_NAT * temperature * one) for one in gumbel], np.int8)
