"""Games that stop at each turn for picks from outside the engine, and then go on."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import Policy
from sushisweep.arena.observations import ACTIONS, Sight
from sushisweep.cards import ROUNDS
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import LANES
from sushisweep.errors import InputError, located, shown

OUTSIDE = -1  # in a seating: the caller picks for this seat
_ONE_AT_A_TIME = threading.RLock()  # few networks can be called from several threads


class Stepped:
    """Each turn, `decide` and the caller put every seat's picks down, and `advance` reveals them.

    The games are those that the engine would play at a stretch.
    """

    def __init__(
        self,
        agents: Sequence[Agent],
        seating: NDArray[np.int64],
        numbers: NDArray[np.int64],
        rules: str,
        seed: int,
        stop: NDArray[np.int8] | None = None,
        lasts: bool = False,
    ) -> None:
        self.agents, self.seating, self.numbers = agents, seating, numbers
        self.engine = Engine(rules, seating.shape[1], agents, len(numbers), stop, lasts=lasts)
        self.engine.seat_agents(seed, numbers, seating)
        self.engine.run(Job.BEGIN)
        self._stop = stop

    @property
    def is_over(self) -> bool:
        return bool(self.engine.blocks[0].game.round == ROUNDS or self._is_stopped)

    @property
    def _is_stopped(self) -> bool:
        return self._stop is not None and bool(self._stop[0])

    def decide(self, after_search: Callable[[int, bool], None] | None = None) -> None:
        """`after_search` gets the agent's number, and whether it has picked its second cards."""
        for number, agent in enumerate(self.agents):
            if isinstance(agent, Policy):
                self._call(agent, self.seating == number)
                continue
            for job in (Job.FIRST_PICKS, Job.SECOND_PICKS):
                self.engine.search.decision.asked = 0
                self.engine.run(job, number)
                if after_search and not self._is_stopped:
                    after_search(number, job == Job.SECOND_PICKS)

    def put_down(self, seat: int, games: NDArray[np.intp], picks: NDArray[np.int8]) -> None:
        """`picks` has the first cards and the second, which must be legal."""
        seats, (block, lane) = self.engine.blocks.all.game.seats.all, np.divmod(games, LANES)
        seats.first[block, seat, lane], seats.second[block, seat, lane] = picks

    def advance(self) -> None:
        if not self._is_stopped:  # then some seats have no picks
            self.engine.run(Job.NEXT_TURN)

    def _call(self, policy: Policy, is_own: NDArray[np.bool_]) -> None:
        for seat in np.flatnonzero(is_own.any(axis=0)).tolist():
            games, sight = np.flatnonzero(is_own[:, seat]), Sight(self.engine, seat)
            observations, masks = sight.observations()[games], sight.masks()[games]
            with _ONE_AT_A_TIME:
                given = policy.function(observations, masks.copy())
            with located(policy.name):
                actions = legal_actions(given, masks, self.numbers[games])
            self.put_down(seat, games, sight.picks(games, actions))


def legal_actions(given: Any, masks: NDArray[np.bool_], games: NDArray[Any]) -> NDArray[np.intp]:
    """Kernels trust their input, so this is where an illegal action is refused."""
    actions = np.asarray(given)
    if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
        raise InputError(
            f"expected {len(masks):,} whole numbers, an action for each game, not {shown(given)} "
            f"of shape {actions.shape}"
        )
    inside = actions.astype(np.intp).clip(0, ACTIONS - 1)
    for row in np.flatnonzero((inside != actions) | ~masks[np.arange(len(masks)), inside])[:1]:
        raise InputError(
            f"game {games[row]}: action {actions[row]} is illegal; the mask allows "
            f"{shown(np.flatnonzero(masks[row]).tolist())}"
        )
    return inside
