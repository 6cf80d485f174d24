"""One game, moved by hand through the compiled rules that matches use."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARD_NAMES, CARDS, NO_CARD
from sushisweep.engine.session import Engine, Job
from sushisweep.errors import InputError
from sushisweep.games.records import Cards, Turn, card_names

LANE = 0  # the one lane in use


def count_cards(cards: Iterable[int]) -> NDArray[np.intp]:
    return np.bincount(np.fromiter(cards, np.intp), minlength=CARDS)


def list_cards(counts: Iterable[int]) -> Cards:
    return tuple(card for card, copies in enumerate(counts) for _ in range(copies))


class Referee:
    """Kernels trust their input, so the referee is where illegal moves are refused."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.players, self.block = engine.players, engine.blocks[0]
        self.game = self.block.game
        self.seats = self.game.seats.all

    def _held_by(self, seat: int) -> NDArray[np.int8]:
        hands: NDArray[np.int8] = self.game.hands
        return hands[(seat + int(self.game.turn)) % self.players, :, LANE]

    def hand(self, seat: int) -> Cards:
        return list_cards(self._held_by(seat).tolist())

    def give_hands(self, hands: Sequence[Iterable[int]]) -> None:
        for seat, hand in enumerate(hands):
            self._held_by(seat)[:] = count_cards(hand)

    def pick(self, turn: Turn) -> None:
        """Put every seat's cards face down."""
        for seat, cards in enumerate(turn):
            self.check(seat, cards)
            self.seats.first[seat, LANE] = cards[0]
            self.seats.second[seat, LANE] = cards[1] if len(cards) > 1 else NO_CARD

    def check(self, seat: int, cards: Cards) -> None:
        held = self._held_by(seat)
        laid = f"seat {seat} lays {' and '.join(card_names(cards))}"
        for card in cards:
            if held[card] < cards.count(card):
                raise InputError(
                    f"{laid}, but has {'only one' if held[card] else 'no'} {CARD_NAMES[card]} "
                    f"in hand; choose from: {', '.join(card_names(self.hand(seat)))}"
                )
        if len(cards) > 1 and not self.seats.table.chopsticks[seat, LANE]:
            raise InputError(f"{laid}, but has no chopsticks on the table; list one card")

    def reveal(self) -> None:
        self.engine.run(Job.REVEAL)

    def end_round(self) -> None:
        self.engine.run(Job.END_ROUND)

    def points_if_ended(self) -> list[list[int]]:
        """This round's points by seat and source, if it ended now."""
        records, index = self.engine.blocks.records, int(self.game.round)
        before = records.copy()
        self.end_round()
        participants = self.block.participants
        points = [
            participants[seat].points[index, :, LANE].tolist() for seat in range(self.players)
        ]
        records[:] = before
        return points

    @property
    def scores(self) -> list[int]:
        """The points of the rounds that have ended."""
        return [int(points) for points in self.seats.banked[: self.players, LANE]]

    def winners(self) -> list[int]:
        return [
            seat for seat in range(self.players) if not self.block.participants[seat].ahead[LANE]
        ]
