"""One game that is played a turn at a time, and the position that a seat then sees."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.arena.stepped import Stepped
from sushisweep.cards import NO_CARD, PUDDING, dealt_size
from sushisweep.games.records import Cards, RecordedRound, Turn, card_names, table_after
from sushisweep.games.referee import LANE, Referee, count_cards


class SeatedGame:
    """`seating` has each seat's number among the agents, or OUTSIDE."""

    def __init__(
        self, agents: Sequence[Agent], seating: Sequence[int], rules: str, seed: int
    ) -> None:
        self.stepped = Stepped(agents, np.array([seating]), np.zeros(1, np.int64), rules, seed)
        self.referee, self.seats = Referee(self.stepped.engine), range(len(seating))
        self.turns: list[list[Turn]] = [[]]  # by round
        self.held: list[list[Cards]] = []  # every seat's hand at each earlier turn

    def deal(self, hands: Sequence[Cards]) -> None:
        """In place of the engine's own deal."""
        pile = self.referee.block.pile
        for seat, hand in enumerate(hands):
            pile[:, LANE] += count_cards(self.referee.hand(seat)) - count_cards(hand)
        self.referee.give_hands(hands)

    @property
    def picks(self) -> Turn:
        """Those that lie face down."""
        down = zip(
            self.referee.seats.first[:, LANE], self.referee.seats.second[:, LANE], strict=True
        )
        return tuple(tuple(int(card) for card in two if card != NO_CARD) for two in down)[
            : len(self.seats)
        ]

    def play(self, turn: Turn) -> None:
        self.referee.pick(turn)
        self.held.append([*map(self.referee.hand, self.seats)])
        self.turns[-1].append(turn)
        self.stepped.advance()
        if not self.referee.game.turn and not self.stepped.is_over:
            self.turns.append([])

    @property
    def rounds(self) -> list[RecordedRound]:
        """So far."""
        deals = [*self.held, [*map(self.referee.hand, self.seats)]][:: dealt_size(len(self.seats))]
        return [
            RecordedRound(tuple(hands), tuple(turns), None)
            for hands, turns in zip(deals, self.turns, strict=False)
        ]

    def position(self, seat: int) -> dict[str, Any]:
        """As `advise` reads it."""
        turns, past = self.turns[-1], [turn for one in self.turns for turn in one]
        before = past[: len(past) - len(turns)]
        puddings = (table_after(before, one).count(PUDDING) for one in self.seats)
        seen = [(seat - holder) % len(self.seats) <= len(turns) for holder in self.seats]
        return {
            "seat": seat,
            "round": len(self.turns),
            "scores": self.referee.scores,
            "puddings": [*puddings],
            "tables": [card_names(table_after(turns, one)) for one in self.seats],
            "hands": [
                card_names(self.referee.hand(one)) if seen[one] else None for one in self.seats
            ],
            "history": [
                {"hand": card_names(hands[seat]), "laid": [*map(card_names, turn)]}
                for hands, turn in zip(self.held, past, strict=True)
            ],
        }
