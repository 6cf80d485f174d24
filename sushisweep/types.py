"""What a heuristic file can read, for editors: `from sushisweep.types import Game, Seat`."""

from collections.abc import Sequence
from typing import Literal, Protocol

Card = Literal[
    "tempura", "sashimi", "dumpling", "maki1", "maki2", "maki3",
    "egg", "salmon", "squid", "wasabi", "chopsticks", "pudding",
]  # fmt: skip


class Table(Protocol):
    """What lies in front of a seat."""

    tempura: int
    sashimi: int
    dumplings: int
    maki: int
    """Icons."""
    nigiri: int
    """Points, wasabi included."""
    wasabi: int
    """Still free."""
    chopsticks: int
    puddings: int
    """Of the whole game."""


class Hand(Protocol):
    """Copies of each card; guessed where the hand is not known."""

    tempura: int
    sashimi: int
    dumpling: int
    maki1: int
    maki2: int
    maki3: int
    egg: int
    salmon: int
    squid: int
    wasabi: int
    chopsticks: int
    pudding: int


class Seat(Protocol):
    score: int
    """Finished rounds, plus this round's sets, dumplings and nigiri."""
    table: Table
    hand: Hand
    hand_size: int
    hand_known: bool
    """To the searching seat."""
    won: bool
    lost: bool
    rivals: Sequence["Seat"]
    """In seat order."""
    passes_to: "Seat"
    receives_from: "Seat"
    base_value: float
    """What the agent's `evaluation` gives."""


class Game(Protocol):
    round: int
    """1 to 3."""
    turn: int
    """Turns finished in this round."""
    players: int
    over: bool
    seats: Sequence[Seat]
