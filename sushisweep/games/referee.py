"""Making given moves in one game, with the same compiled rules that matches use."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARD_NAMES, CARDS, NO_CARD
from sushisweep.engine.session import Engine, Job
from sushisweep.errors import InputError
from sushisweep.games.records import Cards, Turn, card_names

LANE = 0  # a single game is in the first lane of the engine's first block


def count_cards(cards: Iterable[int]) -> NDArray[np.intp]:
    """The copies of each card, which is how the engine holds a hand or a pile."""
    return np.bincount(np.fromiter(cards, np.intp), minlength=CARDS)


def list_cards(counts: Iterable[int]) -> Cards:
    """The inverse of `count_cards`. The cards come out sorted."""
    return tuple(card for card, copies in enumerate(counts) for _ in range(copies))


class Referee:
    """Moves an engine's game on. Kernels trust their input, so illegal moves are refused here."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.players = engine.players
        self.block = engine.blocks[0]
        self.game = self.block.game
        self.seats = self.game.seats.all

    def _hand_counts(self, seat: int) -> NDArray[np.int8]:
        """A view of the hand that the seat holds now. The engine keeps hands where they began."""
        hands: NDArray[np.int8] = self.game.hands
        return hands[(seat + int(self.game.turn)) % self.players, :, LANE]

    def hand(self, seat: int) -> Cards:
        return list_cards(self._hand_counts(seat).tolist())

    def give_hands(self, hands: Sequence[Iterable[int]]) -> None:
        for seat, hand in enumerate(hands):
            self._hand_counts(seat)[:] = count_cards(hand)

    def pick(self, turn: Turn) -> None:
        """Put every seat's cards face down."""
        for seat, cards in enumerate(turn):
            reason = self.why_illegal(seat, cards)
            if reason:
                raise InputError(
                    f"seat {seat} lays {' and '.join(card_names(cards))}, but {reason}"
                )
            self.seats.first[seat, LANE] = cards[0]
            self.seats.second[seat, LANE] = cards[1] if len(cards) > 1 else NO_CARD

    def why_illegal(self, seat: int, cards: Cards, verb: str = "has") -> str | None:
        """Why the seat cannot lay these cards, as in "has no egg in hand". None if it can."""
        copies = self._hand_counts(seat)
        for card in cards:
            if copies[card] < cards.count(card):
                amount = "only one" if copies[card] else "no"
                hand = ", ".join(card_names(self.hand(seat)))
                return f"{verb} {amount} {CARD_NAMES[card]} in hand; choose from: {hand}"
        if len(cards) > 1 and not self.seats.table.chopsticks[seat, LANE]:
            return f"{verb} no chopsticks on the table; list one card"
        return None

    def reveal(self) -> None:
        """Lay the picks on the tables, and pass the hands on."""
        self.engine.run(Job.REVEAL)

    def end_round(self) -> None:
        self.engine.run(Job.END_ROUND)

    def points_if_ended(self) -> list[list[int]]:
        """This round's points by seat and source, if the round ended now."""
        round_index = int(self.game.round)
        saved = self.engine.blocks.records.copy()
        self.end_round()
        points = self.block.participants.all.points[: self.players, round_index, :, LANE].tolist()
        self.engine.blocks.records[:] = saved
        return list(points)

    @property
    def scores(self) -> list[int]:
        """Each seat's points from the rounds that have ended."""
        return [int(points) for points in self.seats.banked[: self.players, LANE]]

    def winners(self) -> list[int]:
        """The seats that nobody finished ahead of."""
        seats_ahead = self.block.participants.all.ahead[:, LANE]
        return [seat for seat in range(self.players) if seats_ahead[seat] == 0]
