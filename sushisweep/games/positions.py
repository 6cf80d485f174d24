"""Positions: what one seat can see at the start of a turn. docs/advise.md has their format."""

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

_REQUIRED_KEYS = ("seat", "round", "scores", "puddings", "tables", "hands")


def has_seen_hand(seat: int, holder: int, players: int, turn: int) -> bool:
    """Whether `seat` has had the hand that `holder` has at this turn of a round (from 0).

    After each turn, seat s receives the hand of seat s + 1.
    """
    return (seat - holder) % players <= turn


@dataclass(frozen=True)
class PastTurn:
    hand: Cards  # the hand that the seat held, sorted
    laid: Turn


@dataclass(frozen=True)
class Position:
    rules: str
    seat: int  # the seat that is to move
    round: int  # from 0
    scores: list[int]  # by seat, at the start of the round
    puddings: list[int]  # by seat, at the start of the round
    tables: tuple[Cards, ...]  # by seat, this round's cards in the order laid
    hands: tuple[Cards, ...]  # by seat, sorted; empty where unknown
    discarded: Cards  # in earlier rounds
    history: tuple[PastTurn, ...]  # every earlier turn of the game, or none at all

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
        return has_seen_hand(self.seat, holder, self.players, self.turn)

    def seen_cards(self) -> list[int]:
        in_play = [card for cards in (*self.tables, *self.hands) for card in cards]
        kept_puddings = [PUDDING] * sum(self.puddings)
        return [*in_play, *self.discarded, *kept_puddings]

    def unseen_cards(self) -> Cards:
        """The cards in the draw pile and in the unknown hands."""
        deck = Counter(dict(enumerate(RULE_SETS[self.rules].deck)))
        return tuple((deck - Counter(self.seen_cards())).elements())


def read_position(record: object, rules: str) -> Position:
    """Read a position. If it could not arise in a game, the error says why."""
    given = values.keyed(record, (*_REQUIRED_KEYS, "discarded", "history"))
    values.require(given, *_REQUIRED_KEYS)
    hands = values.items(given["hands"], "hands (one for each seat)", MIN_PLAYERS, MAX_PLAYERS)
    players = len(hands)
    size = dealt_size(players)
    deck = RULE_SETS[rules].deck
    tables = values.items(given["tables"], "tables (one for each seat)", players, players)
    discarded = given.get("discarded")
    history = given.get("history")
    position = Position(
        rules=rules,
        seat=values.whole_number(given["seat"], "seat", 0, players - 1),
        round=values.whole_number(given["round"], "round", 1, ROUNDS) - 1,
        scores=read_counts(given["scores"], "scores", players, 0, MOST_POINTS),
        puddings=read_counts(given["puddings"], "puddings", players, 0, deck[PUDDING]),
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
    size = dealt_size(players)
    turns = []
    for index, entry in enumerate(values.items(history, "history", 0, ROUNDS * size)):
        with located(f"history entry {index + 1}"):
            past = values.keyed(entry, ("hand", "laid"))
            values.require(past, "hand", "laid")
            hand = _read_hand(past["hand"], "hand", 1, size)
            turns.append(PastTurn(hand, read_turn(past["laid"], "laid", players)))
    return tuple(turns)


def _check_this_round(position: Position) -> None:
    seat = position.seat
    size = len(position.hand)
    turn = position.turn
    if size == 0:
        raise InputError(
            f"the hand of seat {seat} is null, but that seat is to move; list its cards"
        )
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
                "without chopsticks that were used"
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
    used = len(position.discarded) + sum(position.puddings)
    dealt = earlier_turns * position.players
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
