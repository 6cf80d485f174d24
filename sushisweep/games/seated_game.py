"""One game that is played a turn at a time, and that remembers its moves."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.arena.stepped import Stepped
from sushisweep.cards import NO_CARD, PUDDING, dealt_size
from sushisweep.games.positions import has_seen_hand
from sushisweep.games.records import Cards, RecordedRound, Turn, card_names, table_after
from sushisweep.games.referee import LANE, Referee, count_cards


class SeatedGame:
    """`seating` has an index into `agents` for each seat, or OUTSIDE where the caller picks."""

    def __init__(
        self, agents: Sequence[Agent], seating: Sequence[int], rules: str, seed: int
    ) -> None:
        self.stepped = Stepped(agents, np.array([seating]), np.array([0]), rules, seed)
        self.referee = Referee(self.stepped.engine)
        self._seats = range(len(seating))
        self._turns_per_round = dealt_size(len(seating))
        self._turns: list[Turn] = []  # of all rounds so far
        self._hands_by_turn: list[tuple[Cards, ...]] = []  # before each of those turns

    def deal(self, hands: Sequence[Cards]) -> None:
        """Put the hands that the engine dealt back on the pile, and deal these instead."""
        pile = self.referee.block.pile
        for seat, hand in enumerate(hands):
            pile[:, LANE] += count_cards(self.referee.hand(seat)) - count_cards(hand)
        self.referee.give_hands(hands)

    @property
    def picks(self) -> Turn:
        """The cards that lie face down, by seat."""
        seats = self.referee.seats
        pairs = [(seats.first[seat, LANE], seats.second[seat, LANE]) for seat in self._seats]
        return tuple(tuple(int(card) for card in pair if card != NO_CARD) for pair in pairs)

    def play(self, turn: Turn) -> None:
        """Lay these cards for all the seats, and go on to the next turn."""
        self.referee.pick(turn)
        self._hands_by_turn.append(self._hands())
        self._turns.append(turn)
        self.stepped.advance()

    @property
    def rounds(self) -> list[RecordedRound]:
        """The rounds of a game that is under way. The last one is unfinished."""
        hands_by_turn = [*self._hands_by_turn, self._hands()]
        size = self._turns_per_round
        return [
            RecordedRound(hands_by_turn[start], tuple(self._turns[start : start + size]), None)
            for start in range(0, len(hands_by_turn), size)
        ]

    def position(self, seat: int) -> dict[str, Any]:
        """What the seat sees now, in the format that `advise` reads."""
        round_index, turn_index = divmod(len(self._turns), self._turns_per_round)
        round_start = round_index * self._turns_per_round
        earlier_rounds = self._turns[:round_start]
        this_round = self._turns[round_start:]
        players = len(self._seats)
        return {
            "seat": seat,
            "round": round_index + 1,
            "scores": self.referee.scores,
            "puddings": [
                table_after(earlier_rounds, owner).count(PUDDING) for owner in self._seats
            ],
            "tables": [card_names(table_after(this_round, owner)) for owner in self._seats],
            "hands": [
                card_names(hand) if has_seen_hand(seat, holder, players, turn_index) else None
                for holder, hand in enumerate(self._hands())
            ],
            "history": [
                {"hand": card_names(hands[seat]), "laid": [card_names(cards) for cards in turn]}
                for hands, turn in zip(self._hands_by_turn, self._turns, strict=True)
            ],
        }

    def _hands(self) -> tuple[Cards, ...]:
        return tuple(self.referee.hand(seat) for seat in self._seats)
