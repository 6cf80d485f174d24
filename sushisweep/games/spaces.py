"""The Gymnasium spaces of our environments.

Gymnasium's own action spaces take only masks of `int8`. Ours also take the boolean masks that the
environments give. Without a mask, they sample one of the cards in hand, which is always legal.
"""

import copy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sushisweep.arena.observations import ACTION_COUNT, FIELDS, OBSERVATION_SIZE
from sushisweep.cards import PUDDING_STAKE
from sushisweep.games.records import MOST_POINTS


def observation_space() -> spaces.Box:
    low = np.zeros(OBSERVATION_SIZE, np.float32)
    low[FIELDS["scores"]] = -PUDDING_STAKE  # no other card costs points
    return spaces.Box(low, MOST_POINTS, dtype=np.float32)


class ActionSpace(spaces.Discrete[np.int64]):
    """The actions of one game. Its environment keeps `hand_size` up to date."""

    def __init__(self, hand_size: int) -> None:
        super().__init__(ACTION_COUNT)
        self.hand_size = hand_size

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None:
            return np.int64(self.np_random.integers(max(self.hand_size, 1)))
        return super().sample(None if mask is None else _as_int8(mask), probability)


class BatchedActionSpace(spaces.MultiDiscrete):
    """The actions of many games. Our vector environment keeps `hand_sizes` up to date."""

    def __init__(self, single: ActionSpace, games: int) -> None:
        super().__init__(np.full(games, ACTION_COUNT), seed=copy.deepcopy(single.np_random))
        self.hand_sizes = np.full(games, single.hand_size)

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[np.int64]:
        if mask is None and probability is None:
            return np.asarray(self.np_random.integers(np.maximum(self.hand_sizes, 1)))
        return super().sample(None if mask is None else tuple(map(_as_int8, mask)), probability)


@batch_space.register(ActionSpace)
def _batch_actions(space: ActionSpace, n: int = 1) -> BatchedActionSpace:
    """This gives Gymnasium's sync and async vector environments our action space too."""
    return BatchedActionSpace(space, n)


def _as_int8(mask: Any) -> NDArray[np.int8]:
    """Only a boolean mask is converted, so that Gymnasium still refuses any other type."""
    array = np.asarray(mask)
    return array.astype(np.int8) if array.dtype == bool else array
