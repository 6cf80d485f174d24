"""What a seat knows and may do, as arrays for a policy. docs/training.md describes them.

Both have the same size at any table. Arrays here have a row for each block, and lanes last.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, MAX_PLAYERS, MIN_PLAYERS, NO_CARD, dealt_size
from sushisweep.engine.game.state import Table
from sushisweep.engine.session import Engine
from sushisweep.engine.simd.layout import LANES

PLACES = dealt_size(MIN_PLAYERS)  # in a hand
ACTIONS = PLACES + PLACES * PLACES
_SIZES = {
    "cards": PLACES * CARDS,
    **dict.fromkeys(("players", "round", "turn"), 1),
    "scores": MAX_PLAYERS,
    "tables": MAX_PLAYERS * len(Table.fields()),
    "known": MAX_PLAYERS,
    "hands": MAX_PLAYERS * CARDS,
    "unseen": CARDS,
}
*_STARTS, SIZE = itertools.accumulate(_SIZES.values(), initial=0)
FIELDS = {name: slice(at, at + _SIZES[name]) for name, at in zip(_SIZES, _STARTS, strict=True)}
_PLACES = np.arange(PLACES, dtype=np.int8)[:, None]
_PAIRS = np.array([
    [max(one, other) < size and one != other for one in range(PLACES) for other in range(PLACES)]
    for size in range(PLACES + 1)
])  # fmt: skip


class Sight:
    """One seat's, in every game of an engine, at the start of a turn."""

    def __init__(self, engine: Engine, seat: int) -> None:
        self._engine, self._seat, self._game = engine, seat, engine.blocks.all.game
        self._turn = int(self._game.turn[0])
        self._size = dealt_size(engine.players) - self._turn
        # The hand is sorted, so a place holds the card that as many kinds come before.
        hand, self._cards = (
            self._hand_of(seat),
            np.zeros((len(engine.blocks), PLACES, LANES), np.int8),
        )
        before = np.zeros_like(hand[:, :1])
        for card in range(CARDS):
            before += hand[:, card : card + 1]
            self._cards += before <= _PLACES

    def _hand_of(self, seat: int) -> NDArray[np.int8]:
        return np.asarray(self._game.hands[:, (seat + self._turn) % self._engine.players])

    def _by_game(self, rows: NDArray[Any], kind: type) -> NDArray[Any]:
        games: NDArray[Any] = np.empty((len(rows), LANES, rows.shape[1]), kind)
        games[:] = rows.swapaxes(1, 2)
        return games.reshape(-1, rows.shape[1])[: self._engine.games]

    def observations(self) -> NDArray[np.float32]:
        game, players = self._game, self._engine.players
        rows = np.zeros((len(self._cards), SIZE, LANES), np.int16)
        part = {name: rows[:, field] for name, field in FIELDS.items()}
        for card in range(CARDS):
            part["cards"][:, card::CARDS] = self._cards == card
        part["players"][:], part["round"][:], part["turn"][:] = players, game.round[0], self._turn
        part["unseen"][:] = self._engine.blocks.all.pile
        for passes in range(players):  # until that seat holds this seat's hand
            other, seat = (self._seat - passes) % players, game.seats.all
            part["scores"][:, passes] = seat.banked[:, other]
            for place, name in enumerate(Table.fields(), passes * len(Table.fields())):
                part["tables"][:, place] = getattr(seat.table, name)[:, other]
            if passes <= self._turn:
                part["known"][:, passes] = 1
                part["hands"][:, passes * CARDS : (passes + 1) * CARDS] = self._hand_of(other)
            else:
                part["unseen"] += self._hand_of(other)
        return self._by_game(rows, np.float32)

    def masks(self) -> NDArray[np.bool_]:
        chopsticks = self._game.seats.all.table.chopsticks[:, self._seat]
        singles = np.arange(PLACES) < self._size
        either = [np.append(singles, _PAIRS[size]) for size in (0, self._size)]
        return np.asarray(
            np.array(either)[np.minimum(chopsticks, 1).reshape(-1)[: self._engine.games]]
        )

    def picks(self, games: NDArray[np.intp], actions: NDArray[np.intp]) -> NDArray[np.int8]:
        """The first and the second card of legal actions."""
        first, second = np.divmod(actions - PLACES, PLACES)
        is_pair, (block, lane) = actions >= PLACES, np.divmod(games, LANES)
        cards = self._cards[block, np.where(is_pair, first, actions), lane]
        return np.stack([cards, np.where(is_pair, self._cards[block, second, lane], NO_CARD)])
