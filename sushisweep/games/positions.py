"""Positions: what one seat can see at the start of a turn."""

from collections import Counter
from dataclasses import dataclass

from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS, PUDDING, ROUNDS, RULE_SETS, dealt_size
from sushisweep.errors import InputError, located
from sushisweep.games.records import (
    MOST_POINTS,
    Cards,
    Turn,
    check_deck,
    read_cards,
    read_counts,
    read_turn,
)
from sushisweep.io import values

_REQUIRED = ("seat", "round", "scores", "puddings", "tables", "hands")


@dataclass(frozen=True)
class PastTurn:
    hand: Cards  # the one that the seat held, sorted
    laid: Turn


@dataclass(frozen=True)
class Position:
    rules: str
    seat: int
    round: int  # from 0
    scores: list[int]  # at the start of the round, like the puddings
    puddings: list[int]
    tables: tuple[Cards, ...]
    hands: tuple[Cards, ...]  # sorted; empty where unknown
    discarded: Cards
    history: tuple[PastTurn, ...]  # every earlier turn, or none

    @property
    def players(self) -> int:
        return len(self.hands)

    @property
    def hand(self) -> Cards:
        return self.hands[self.seat]

    @property
    def turn(self) -> int:
        return dealt_size(self.players) - len(self.hand)

    def has_seen(self, holder: int) -> bool:
        return (self.seat - holder) % self.players <= self.turn

    def seen_cards(self) -> list[int]:
        in_play = [card for cards in (*self.tables, *self.hands) for card in cards]
        return [*in_play, *self.discarded, *[PUDDING] * sum(self.puddings)]

    def unseen_cards(self) -> Cards:
        """The pile and the unknown hands together."""
        deck = Counter(dict(enumerate(RULE_SETS[self.rules].deck)))
        return tuple((deck - Counter(self.seen_cards())).elements())


def read_position(record: object, rules: str) -> Position:
    """A position that could arise in a game, or an error that says why it could not."""
    table = values.keyed(record, (*_REQUIRED, "discarded", "history"))
    values.require(table, *_REQUIRED)
    hands = values.items(table["hands"], "hands (one for each seat)", MIN_PLAYERS, MAX_PLAYERS)
    players, size, deck = len(hands), dealt_size(len(hands)), RULE_SETS[rules].deck
    tables = values.items(table["tables"], "tables (one for each seat)", players, players)
    discarded, history = table.get("discarded"), table.get("history")
    position = Position(
        rules=rules,
        seat=values.whole_number(table["seat"], "seat", 0, players - 1),
        round=values.whole_number(table["round"], "round", 1, ROUNDS) - 1,
        scores=read_counts(table["scores"], "scores", players, 0, MOST_POINTS),
        puddings=read_counts(table["puddings"], "puddings", players, 0, deck[PUDDING]),
        tables=tuple(
            read_cards(cards, f"the table of seat {seat}", 0, size)
            for seat, cards in enumerate(tables)
        ),
        hands=tuple(
            () if cards is None else _read_hand(cards, f"the hand of seat {seat}", 1, size)
            for seat, cards in enumerate(hands)
        ),
        discarded=() if discarded is None else read_cards(discarded, "discarded", 0, sum(deck)),
        history=() if history is None else _read_history(history, players),
    )
    _check_this_round(position)
    _check_earlier_rounds(position)
    check_deck(position.seen_cards(), rules)
    return position


def _read_hand(cards: object, what: str, fewest: int, most: int) -> Cards:
    return tuple(sorted(read_cards(cards, what, fewest, most)))


def _read_history(history: object, players: int) -> tuple[PastTurn, ...]:
    turns, size = [], dealt_size(players)
    for index, entry in enumerate(values.items(history, "history", 0, ROUNDS * size)):
        with located(f"history entry {index + 1}"):
            past = values.keyed(entry, ("hand", "laid"))
            values.require(past, "hand", "laid")
            hand = _read_hand(past["hand"], "hand", 1, size)
            turns.append(PastTurn(hand, read_turn(past["laid"], "laid", players)))
    return tuple(turns)


def _check_this_round(position: Position) -> None:
    seat, size, turn = position.seat, len(position.hand), position.turn
    if not size:
        raise InputError(f"the hand of seat {seat} is null, but that seat is to move; list it")
    for holder, hand in enumerate(position.hands):
        if hand and len(hand) != size:
            raise InputError(
                f"hands of unequal size: seat {seat} holds {size} cards and seat {holder} holds "
                f"{len(hand)}; give the hands as they are before anyone picks"
            )
    for holder, table in enumerate(position.tables):
        if len(table) != turn:
            raise InputError(
                f"the table of seat {holder} has {len(table)} cards, but {position.players} "
                f"players with hands of {size} have {turn} each; list this round's cards, "
                "less chopsticks that were handed back"
            )
    for holder, hand in enumerate(position.hands):
        if hand and not position.has_seen(holder):
            raise InputError(
                f"seat {seat} cannot have seen the hand of seat {holder} by turn {turn + 1}; "
                "write null for it (after a turn, seat s receives the hand of seat s + 1)"
            )


def _check_earlier_rounds(position: Position) -> None:
    earlier_turns = position.round * dealt_size(position.players)
    if position.round == 0 and any(position.scores + position.puddings):
        raise InputError(
            "scores and puddings are those at the start of the round, so in round 1 they are 0"
        )
    if PUDDING in position.discarded:
        raise InputError("a pudding is never discarded; count it under 'puddings'")
    used, dealt = len(position.discarded) + sum(position.puddings), earlier_turns * position.players
    if used > dealt:
        raise InputError(
            f"'discarded' and 'puddings' hold {used} cards, but only {dealt} were dealt before "
            f"round {position.round + 1}; list only the cards of earlier rounds"
        )
    if position.history and len(position.history) != earlier_turns + position.turn:
        raise InputError(
            f"history has {len(position.history)} entries, but {earlier_turns + position.turn} "
            "turns have been played; give every turn since the game began, or leave it out"
        )
