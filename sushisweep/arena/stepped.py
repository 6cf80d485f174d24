"""Games that are played one turn at a time, so that Python code can pick for some seats."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import Policy
from sushisweep.arena.observations import ACTION_COUNT, SeatView
from sushisweep.cards import ROUNDS
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import LANES
from sushisweep.errors import InputError, located, shown

OUTSIDE = -1  # in a seating: the caller picks for this seat
_POLICY_LOCK = threading.RLock()  # few networks are safe to call from several threads


class Stepped:
    """Games that pause at each turn. They are the games that the engine would play in one go.

    In each turn, `decide` picks for the agents, `set_picks` picks for the OUTSIDE seats, and
    `advance` reveals the picks. The object can be copied or pickled between any two of these calls.

    `seating` has the shape (games, players), and holds an index into `agents`, or OUTSIDE.
    A game's deals follow from `seed` and its entry in `numbers`. Another thread can end the games
    early by setting `stop[0]`.
    """

    def __init__(
        self,
        agents: Sequence[Agent],
        seating: NDArray[np.int64],
        numbers: NDArray[np.int64],
        rules: str,
        seed: int,
        stop: NDArray[np.int8] | None = None,
    ) -> None:
        self.agents = agents
        self.seating = seating.copy()
        self.numbers = numbers
        self._rules = rules
        self._seed = seed
        self._stop = stop
        self.engine = Engine(rules, seating.shape[1], agents, len(numbers), stop)
        self.engine.seat_agents(seed, numbers, seating)
        self.engine.run(Job.BEGIN)

    def __reduce__(self) -> tuple[Any, ...]:
        """An engine holds addresses, so a copy builds its own and takes over the games' state."""
        arguments = (self.agents, self.seating, self.numbers, self._rules, self._seed)
        return Stepped, arguments, [array.tobytes() for array in self.engine.game_state]

    def __setstate__(self, state: list[bytes]) -> None:
        for array, saved in zip(self.engine.game_state, state, strict=True):
            array.view(np.uint8)[:] = np.frombuffer(saved, np.uint8)

    @property
    def is_over(self) -> bool:
        return bool(self.engine.blocks[0].game.round == ROUNDS or self._is_stopped)

    @property
    def _is_stopped(self) -> bool:
        return self._stop is not None and bool(self._stop[0])

    def decide(self, after_search: Callable[[int, bool], None] | None = None) -> None:
        """Let every agent put its picks face down.

        `after_search` is called with the agent's index, and whether it picked second cards.
        """
        for index, agent in enumerate(self.agents):
            if isinstance(agent, Policy):
                self._ask_policy(agent, self.seating == index)
                continue
            for job in (Job.FIRST_PICKS, Job.SECOND_PICKS):
                self.engine.search.decision.asked = 0
                self.engine.run(job, index)
                if after_search and not self._is_stopped:
                    after_search(index, job == Job.SECOND_PICKS)

    def set_picks(self, seat: int, games: NDArray[np.intp], picks: NDArray[np.int8]) -> None:
        """`picks` has a row of first cards and a row of second cards, which must be legal."""
        seats = self.engine.blocks.all.game.seats.all
        block, lane = np.divmod(games, LANES)
        seats.first[block, seat, lane] = picks[0]
        seats.second[block, seat, lane] = picks[1]

    def advance(self) -> None:
        """Reveal the picks, and begin the next turn."""
        if not self._is_stopped:  # after a stop, some seats have no picks
            self.engine.run(Job.NEXT_TURN)

    def abandon(self, games: NDArray[np.intp]) -> None:
        """Stop playing these games, so that no agent is asked about them again."""
        blocks = self.engine.blocks.all
        block, lane = np.divmod(games, LANES)
        blocks.live[block, lane] = 0
        blocks.participants.all.due[block, :, lane] = 0
        self.seating[games] = OUTSIDE

    def _ask_policy(self, policy: Policy, is_seated: NDArray[np.bool_]) -> None:
        for seat in np.flatnonzero(is_seated.any(axis=0)).tolist():
            games = np.flatnonzero(is_seated[:, seat])
            view = SeatView(self.engine, seat)
            observations = view.observations()[games]
            masks = view.action_masks()[games]
            with _POLICY_LOCK:
                answer = policy.function(observations, masks.copy())
            with located(policy.name):
                actions = checked_actions(answer, masks, self.numbers[games])
            self.set_picks(seat, games, view.picks(games, actions))


def checked_actions(
    given: Any, masks: NDArray[np.bool_], game_numbers: NDArray[Any]
) -> NDArray[np.intp]:
    """One action for each game. Kernels trust their input, so an illegal one is refused here.

    A finished game has no legal action, and whatever is given for it is ignored.
    """
    actions = np.asarray(given)
    if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
        raise InputError(
            f"expected {len(masks):,} whole numbers, an action for each game, not {shown(given)} "
            f"of shape {actions.shape}"
        )
    in_range = actions.astype(np.intp).clip(0, ACTION_COUNT - 1)
    is_legal = (in_range == actions) & masks[np.arange(len(masks)), in_range]
    is_unfinished = masks[:, 0]  # the first card in hand can always be laid
    illegal = np.flatnonzero(is_unfinished & ~is_legal)
    if len(illegal):
        row = illegal[0]
        raise InputError(
            f"game {game_numbers[row]}: action {actions[row]} is illegal; the mask allows "
            f"{shown(np.flatnonzero(masks[row]).tolist())}"
        )
    return in_range
