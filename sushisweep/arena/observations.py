"""What a seat knows and may do, as arrays for a policy. docs/training.md describes them.

Observations and action masks have the same size for any number of players. The engine keeps its
games in blocks of 64 lanes, so the arrays read from it have the shape (blocks, ..., lanes).
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, MAX_PLAYERS, MIN_PLAYERS, NO_CARD, ROUNDS, dealt_size
from sushisweep.engine.game.state import Table
from sushisweep.engine.session import Engine
from sushisweep.engine.simd.layout import LANES

MAX_HAND_SIZE = dealt_size(MIN_PLAYERS)
ACTION_COUNT = MAX_HAND_SIZE + MAX_HAND_SIZE**2  # single cards, then ordered pairs

_FIELD_SIZES = {
    "cards": MAX_HAND_SIZE * CARDS,
    "players": 1,
    "round": 1,
    "turn": 1,
    "scores": MAX_PLAYERS,
    "tables": MAX_PLAYERS * len(Table.fields()),
    "known": MAX_PLAYERS,
    "hands": MAX_PLAYERS * CARDS,
    "unseen": CARDS,
}
OBSERVATION_SIZE = sum(_FIELD_SIZES.values())
_FIELD_BOUNDS = itertools.pairwise(itertools.accumulate(_FIELD_SIZES.values(), initial=0))
FIELDS = {name: slice(*bounds) for name, bounds in zip(_FIELD_SIZES, _FIELD_BOUNDS, strict=True)}


def _action_mask_table() -> NDArray[np.bool_]:
    """Every possible mask, by hand size and then by whether chopsticks are on the table."""
    masks = np.zeros((MAX_HAND_SIZE + 1, 2, ACTION_COUNT), bool)
    for hand_size in range(MAX_HAND_SIZE + 1):
        masks[hand_size, :, :hand_size] = True
        for first, second in itertools.permutations(range(hand_size), 2):
            masks[hand_size, 1, MAX_HAND_SIZE + MAX_HAND_SIZE * first + second] = True
    return masks


_ACTION_MASKS = _action_mask_table()


class SeatView:
    """One seat's view of every game in an engine. It is valid until the turn ends."""

    def __init__(self, engine: Engine, seat: int) -> None:
        self._engine = engine
        self._seat = seat
        self._game = engine.blocks.all.game
        self._turn = int(self._game.turn[0])
        is_over = self._game.round[0] == ROUNDS
        self.hand_size = 0 if is_over else dealt_size(engine.players) - self._turn
        self._hand = _sorted_cards(self._game.hands[:, (seat + self._turn) % engine.players])

    def observations(self) -> NDArray[np.float32]:
        """An array of shape (games, OBSERVATION_SIZE).

        Turning lanes into rows takes most of the time, so entries that stay 0 are not written.
        """
        game = self._game
        players = self._engine.players
        blocks = len(self._hand)
        observations = np.zeros((blocks, LANES, OBSERVATION_SIZE), np.float32)
        fields = {name: observations[..., part].swapaxes(1, 2) for name, part in FIELDS.items()}

        row_starts = np.arange(blocks * LANES).reshape(blocks, 1, LANES) * OBSERVATION_SIZE
        place_starts = FIELDS["cards"].start + CARDS * np.arange(self.hand_size)[:, None]
        observations.reshape(-1)[row_starts + place_starts + self._hand[:, : self.hand_size]] = 1
        fields["players"][:] = players
        fields["round"][:] = game.round[0]
        fields["turn"][:] = self._turn

        # Seats are listed in the order in which they will hold this seat's hand.
        order = (self._seat - np.arange(players)) % players
        seats = game.seats.all
        fields["scores"][:, :players] = seats.banked[:, order]
        counts = [getattr(seats.table, name)[:, order] for name in Table.fields()]
        tables = np.stack(counts, axis=2).reshape(blocks, -1, LANES)
        fields["tables"][:, : tables.shape[1]] = tables

        known = min(self._turn + 1, players)
        hands = game.hands[:, (order + self._turn) % players]
        fields["known"][:, :known] = 1
        fields["hands"][:, : known * CARDS] = hands[:, :known].reshape(blocks, -1, LANES)
        in_unknown_hands = hands[:, known:].sum(axis=1, dtype=np.int8)
        fields["unseen"][:] = self._engine.blocks.all.pile + in_unknown_hands
        return observations.reshape(-1, OBSERVATION_SIZE)[: self._engine.games]

    def action_masks(self) -> NDArray[np.bool_]:
        """An array of shape (games, ACTION_COUNT), which is True for the legal actions."""
        chopsticks = self._game.seats.all.table.chopsticks[:, self._seat]
        has_chopsticks = np.minimum(chopsticks, 1).reshape(-1)[: self._engine.games]
        return np.asarray(_ACTION_MASKS[self.hand_size, has_chopsticks])

    def picks(self, games: NDArray[np.intp], actions: NDArray[np.intp]) -> NDArray[np.int8]:
        """The cards that legal actions lay: a row of first cards, and a row of second cards."""
        block, lane = np.divmod(games, LANES)
        is_pair = actions >= MAX_HAND_SIZE
        first_place, second_place = np.divmod(actions - MAX_HAND_SIZE, MAX_HAND_SIZE)
        first = self._hand[block, np.where(is_pair, first_place, actions), lane]
        second = np.where(is_pair, self._hand[block, second_place, lane], NO_CARD)
        return np.stack([first, second])


def _sorted_cards(counts: NDArray[np.int8]) -> NDArray[np.int8]:
    """The card in each place of a sorted hand, from the hand's copies of each card.

    A card's number is the number of kinds whose copies all come before its place.
    """
    places = np.arange(MAX_HAND_SIZE, dtype=np.int8)[:, None]
    cards = np.zeros((len(counts), MAX_HAND_SIZE, LANES), np.int8)
    copies_so_far = np.zeros_like(counts[:, :1])
    for card in range(CARDS):
        copies_so_far += counts[:, card : card + 1]
        cards += copies_so_far <= places
    return cards
