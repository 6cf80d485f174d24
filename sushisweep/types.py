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
    egg: int
    salmon: int
    squid: int
    maki1: int
    maki2: int
    maki3: int

    def __getitem__(self, name: str) -> int: ...


class Hand(Protocol):
    """A count for each card."""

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

    def __getitem__(self, card: str) -> int: ...


class CardValues(Protocol):
    tempura: float
    sashimi: float
    dumpling: float
    maki1: float
    maki2: float
    maki3: float
    egg: float
    salmon: float
    squid: float
    wasabi: float
    chopsticks: float
    pudding: float

    def __getitem__(self, card: str) -> float: ...


class Points(Protocol):
    tempura: int
    sashimi: int
    dumpling: int
    nigiri: int
    maki: int
    pudding: int

    def __getitem__(self, source: str) -> int: ...


class Seat(Protocol):
    score: int
    """Finished rounds, plus this round's sets, dumplings and nigiri."""
    table: Table
    hand: Hand
    """Guessed where the hand is not known."""
    cards: list[str]
    """Its hand as a new list of names, one for each copy, in the order of `Hand`."""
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
    points: Points
    """Its score, by source."""
    taken: Hand
    """What it has laid in the real game so far."""
    is_searching: bool
    amaf_value: CardValues
    """Its mean value over this search's playouts in which it laid the card; 0 before any."""
    amaf_visits: Hand

    def after(self, card: str) -> "Seat":
        """The seat with this card on its table, taken from its hand if it holds one."""


class PlayoutSoFar(Protocol):
    """Outside a tree search, all three are 0."""

    iteration: int
    """From 0."""
    tree_picks: int
    """Those that any seat made before the rollout."""
    rollout_picks: int


class Game(Protocol):
    round: int
    """1 to 3."""
    turn: int
    """Turns finished in this round."""
    root_round: int
    """The real game's `round`, at the decision that is being searched."""
    root_turn: int
    """The real game's `turn`."""
    players: int
    over: bool
    seats: Sequence[Seat]
    unseen: Hand
    """The copies that the searching seat has not seen."""
    dumpling_points: Sequence[int]
    """What 0 to 15 dumplings score, under the rules in play."""
    playout: PlayoutSoFar


class Child(Protocol):
    """One choice at a node of the search's tree. `backup` may give it four more fields."""

    visits: int
    value: float
    """For the seat that moves here, like `variance`."""
    variance: float
    my_value: float
    """For the searching seat."""
    prior: float
    """The mover's `card_value`, or how much its evaluation rises with the card."""
    amaf_value: float
    amaf_visits: int
    legal_visits: int
    """The visits to the node in which this choice was legal, as TAG counts them."""
    card: str
    with_chopsticks: bool
    """A second card will follow."""


class Node(Protocol):
    visits: int
    value: float
    """For the seat that moves here, like `low` and `high`."""
    depth: int
    """0 at the root."""
    choices: int
    mine: bool
    """The searching seat moves here."""
    iteration: int
    low: float
    """Of the values seen in this search."""
    high: float
    progress: float
    """Of the real game: 0 at its first turn, and 1 at its last."""
    children: Sequence[Child]
    """The legal ones, tried or not."""
    game: Game
    """The state here, in this playout."""
    me: Seat
    """The seat that moves here."""
    chosen: Child
    """The child that the playout took. Only `backup` has it."""


class Playout(Protocol):
    """One that has ended, as `backup` sees it from a node."""

    iteration: int
    tree_picks: int
    rollout_picks: int
    reward: float
    """For the seat that moves at the node."""
    my_reward: float
    """For the searching seat."""
    laid: Hand
    """By the seat that moves at the node, from there on."""
