"""The games of an environment that began in the same step, and are played by one engine.

An engine moves all its games in lockstep. After a partial reset, an environment's games are at
different turns, so it keeps a cohort for each turn. It also splits a large cohort among threads.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sushisweep.arena.matchup import Lineup
from sushisweep.arena.observations import SeatView
from sushisweep.arena.stepped import OUTSIDE, Stepped

LEARNER = 0  # its seat; all seats pick at once, so none is better than another


class Results(NamedTuple):
    """The learner's result in each game."""

    is_sole_winner: NDArray[np.bool_]
    score: NDArray[np.int64]
    margin: NDArray[np.int64]  # its score minus the best other score


class Cohort:
    """`rows` says which of the environment's games these are.

    A game's deals follow from `seed` and its row, so they do not depend on the rest of its cohort.
    """

    def __init__(self, lineup: Lineup, rules: str, seed: int, rows: NDArray[np.int64]) -> None:
        opponents = list(dict.fromkeys(lineup.opponents))
        seatings = np.array([[OUTSIDE, *map(opponents.index, order)] for order in lineup.orders])
        self.rows = rows
        self._games = Stepped(opponents, seatings[rows % len(seatings)], rows, rules, seed)
        self._live = np.arange(len(rows))  # each row's index among the engine's games
        self._view = SeatView(self._games.engine, LEARNER)

    def __getstate__(self) -> dict[str, Any]:
        """The view points into the engine's memory, so a copy makes its own."""
        return {name: value for name, value in vars(self).items() if name != "_view"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._view = SeatView(self._games.engine, LEARNER)

    @property
    def hand_size(self) -> int:
        return self._view.hand_size

    @property
    def is_over(self) -> bool:
        return self.hand_size == 0

    def step(self, actions: NDArray[np.intp]) -> None:
        """Play one turn. `actions` has a legal action for every row of the environment."""
        self._games.decide()
        picks = self._view.picks(self._live, actions[self.rows])
        self._games.set_picks(LEARNER, self._live, picks)
        self._games.advance()
        self._view = SeatView(self._games.engine, LEARNER)

    def remove(self, is_removed: NDArray[np.bool_]) -> None:
        """Give up some games. `is_removed` has an entry for every row of the environment."""
        leaves = is_removed[self.rows]
        self._games.abandon(self._live[leaves])
        self._live = self._live[~leaves]
        self.rows = self.rows[~leaves]

    def observations(self) -> NDArray[np.float32]:
        return self._of_live_games(self._view.observations())

    def action_masks(self) -> NDArray[np.bool_]:
        return self._of_live_games(self._view.action_masks())

    def results(self) -> Results:
        engine = self._games.engine
        seats_ahead = engine.by_seat(lambda seat: seat.ahead)[self._live, LEARNER]
        seats_level = engine.by_seat(lambda seat: seat.level)[self._live, LEARNER]
        banked = engine.by_game(lambda block: block.game.seats.all.banked)
        scores = banked[self._live, : engine.players].astype(np.int64)
        best_other = np.delete(scores, LEARNER, axis=1).max(axis=1)
        return Results(
            is_sole_winner=(seats_ahead == 0) & (seats_level == 0),
            score=scores[:, LEARNER],
            margin=scores[:, LEARNER] - best_other,
        )

    def _of_live_games(self, by_game: NDArray[Any]) -> NDArray[Any]:
        # Indexing copies, which is worth avoiding for a large array of observations.
        return by_game if len(by_game) == len(self._live) else by_game[self._live]
