"""What a seat knows and may do, as arrays for a policy. docs/training.md describes them.

Both have the same size at any table. Arrays here have a row for each block, and lanes last.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, MAX_PLAYERS, MIN_PLAYERS, NO_CARD, ROUNDS, dealt_size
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
        self._size = dealt_size(engine.players) - self._turn if self._game.round[0] < ROUNDS else 0
        # The hand is sorted, so a place holds the card that as many kinds come before.
        hand = self._game.hands[:, (seat + self._turn) % engine.players]
        self._cards = np.zeros((len(hand), PLACES, LANES), np.int8)
        before = np.zeros_like(hand[:, :1])
        for card in range(CARDS):
            before += hand[:, card : card + 1]
            self._cards += before <= _PLACES

    def observations(self) -> NDArray[np.float32]:
        """Only what is not 0 at this table is copied, as turning lanes into rows takes the time."""
        game, players, blocks = self._game, self._engine.players, len(self._cards)
        seen = np.zeros((blocks, LANES, SIZE), np.float32)
        part = {name: seen[..., field].swapaxes(1, 2) for name, field in FIELDS.items()}
        starts = np.arange(blocks * LANES).reshape(blocks, 1, LANES) * SIZE + FIELDS["cards"].start
        places = starts + CARDS * np.arange(self._size)[:, None] + self._cards[:, : self._size]
        seen.reshape(-1)[places] = 1
        part["players"][:], part["round"][:], part["turn"][:] = players, game.round[0], self._turn
        seats, pile = game.seats.all, self._engine.blocks.all.pile
        # A seat comes as many places on as it takes passes to hold this seat's hand.
        others, known = (self._seat - np.arange(players)) % players, min(self._turn + 1, players)
        tables = np.stack([getattr(seats.table, name)[:, others] for name in Table.fields()], 2)
        hands = game.hands[:, (others + self._turn) % players]
        part["scores"][:, :players] = seats.banked[:, others]
        part["tables"][:, : players * tables.shape[2]] = tables.reshape(blocks, -1, LANES)
        part["known"][:, :known] = 1
        part["hands"][:, : known * CARDS] = hands[:, :known].reshape(blocks, -1, LANES)
        part["unseen"][:] = pile + hands[:, known:].sum(axis=1, dtype=np.int8)
        return seen.reshape(-1, SIZE)[: self._engine.games]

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
