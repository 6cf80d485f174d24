"""The learned policies, as data: how each of a few kinds of player ranks the cards of a hand.

A card's score is a sum of table entries, one for each of its features, and a player takes it with a
chance in proportion to exp(score / STEPS_PER_NAT). benchmarks/fit_policies.py fits the tables.
"""

import functools
import json
import math
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS
from sushisweep.engine.simd.layout import Many, Struct, allocate, field

POLICIES = 6  # the last is the searcher's own
OWN = POLICIES - 1
FEATURES = 9
LEVELS = 16  # of a feature, and of the noise: what one byte shuffle can look up
STEPS_PER_NAT = 8
STAGE_OF_SIZE = np.array([0, 0, 0, 1, 2, 3, 3, 4, 4, 4, 4], np.int64)  # by the cards in a hand
STAGES = 5


class LearnedPolicy(Struct):
    scores = field(np.int8, STAGES, CARDS, FEATURES, LEVELS)
    pair_bar = field(np.int8, STAGES)  # what a second card must beat, to be worth the chopsticks


@functools.cache
def learned_policies() -> Many[LearnedPolicy]:
    stored = json.loads((resources.files(__package__) / "learned.json").read_bytes())
    policies = allocate(LearnedPolicy, POLICIES)
    for index, policy in enumerate(stored.values()):
        policies[index].scores = policy["scores"]
        policies[index].pair_bar = policy["pair_bar"]
    return policies


def noise_table(temperature: float) -> NDArray[np.int8]:
    """Gumbel quantiles. The best of noisy scores is a draw from their softmax."""
    gumbel = (-math.log(-math.log((level + 0.5) / LEVELS)) for level in range(LEVELS))
    return np.array([round(STEPS_PER_NAT * temperature * quantile) for quantile in gumbel], np.int8)
