"""Recorded games: the deals, the cards laid, and the result that the record claims."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from sushisweep.cards import CARD_NAMES, MAX_PLAYERS, MIN_PLAYERS, ROUNDS, RULE_SETS, dealt_size
from sushisweep.errors import InputError, fold, known_name, located
from sushisweep.io import limits, values

Cards = tuple[int, ...]
Turn = tuple[Cards, ...]  # what each seat laid, in order

MOST_POINTS = 1_000
_TAGS_NAMES = {f"{card}nigiri": card for card in ("egg", "salmon", "squid")}
_CARD_OF = {name: card for card, name in enumerate(CARD_NAMES)}


@dataclass(frozen=True)
class RecordedRound:
    hands: tuple[Cards, ...]
    turns: tuple[Turn, ...]
    scores: list[int] | None


@dataclass(frozen=True)
class RecordedGame:
    players: int
    rounds: tuple[RecordedRound, ...]
    winners: list[int] | None
    rules: str | None
    names: list[str] | None  # by seat
    seat: int | None  # of the measured agent
    number: int | None


def read_cards(names: object, what: str, fewest: int, most: int) -> Cards:
    listed = values.items(names, what, fewest, most)
    with located(what):
        return tuple(map(_read_card, listed))


def _read_card(name: object) -> int:
    is_plain = isinstance(name, str) and name in _CARD_OF  # loose spelling is slow to match
    name = _TAGS_NAMES.get(fold(name), name) if isinstance(name, str) and not is_plain else name
    return _CARD_OF[str(name) if is_plain else known_name(name, CARD_NAMES, "card")]


def card_names(cards: Iterable[int]) -> list[str]:
    return [CARD_NAMES[card] for card in cards]


def read_turn(turn: object, what: str, players: int) -> Turn:
    by_seat = enumerate(values.items(turn, f"{what} (one list for each seat)", players, players))
    return tuple(read_cards(cards, f"the cards of seat {seat}", 1, 2) for seat, cards in by_seat)


def read_counts(counts: object, what: str, players: int, low: int, high: int) -> list[int]:
    by_seat = values.items(counts, f"{what} (one for each seat)", players, players)
    return [values.whole_number(count, f"each of {what}", low, high) for count in by_seat]


def check_deck(cards: Iterable[int], rules: str) -> None:
    """Refuse more copies of a card than the rule set's deck has."""
    for card, copies in sorted(Counter(cards).items()):
        in_deck = RULE_SETS[rules].deck[card]
        if copies > in_deck:
            raise InputError(
                f"too many {CARD_NAMES[card]}: there are {copies}, but the '{rules}' deck has "
                f"{in_deck}; check the cards and the rule set"
            )


def read_game(record: object) -> RecordedGame:
    """Check a record's shape. Whether its moves are legal shows only when it is replayed."""
    game = values.keyed(record, ("players", "rounds", "winners", "rules", "names", "seat", "game"))
    values.require(game, "rounds")
    players = game.get("players")
    if players is not None:
        players = values.whole_number(players, "players", MIN_PLAYERS, MAX_PLAYERS)
    rounds = []
    for number, entry in enumerate(values.items(game["rounds"], "rounds", ROUNDS, ROUNDS), 1):
        with located(f"round {number}"):
            rounds.append(_read_round(entry, players))
        players = len(rounds[-1].hands)
    players, winners = len(rounds[0].hands), game.get("winners")
    if winners is not None:
        seats = values.items(winners, "winners", 0, players)
        winners = sorted(values.whole_number(seat, "a winner", 0, players - 1) for seat in seats)
    rules, names, seat, label = map(game.get, ("rules", "names", "seat", "game"))
    return RecordedGame(
        players,
        tuple(rounds),
        winners,
        None if rules is None else known_name(rules, RULE_SETS, "rules"),
        None if names is None else [*map(str, values.items(names, "names", players, players))],
        None if seat is None else values.whole_number(seat, "seat", 0, players - 1),
        None if label is None else values.whole_number(label, "game", 0, limits.SEED),
    )


def _read_round(entry: object, players: int | None) -> RecordedRound:
    table = values.keyed(entry, ("hands", "turns", "scores"))
    values.require(table, "hands", "turns")
    dealt = values.items(table["hands"], "hands", players or MIN_PLAYERS, players or MAX_PLAYERS)
    players, size = len(dealt), dealt_size(len(dealt))
    hands = tuple(
        read_cards(hand, f"the hand of seat {seat}", size, size) for seat, hand in enumerate(dealt)
    )
    turns = []
    for number, turn in enumerate(values.items(table["turns"], "turns", size, size), 1):
        with located(f"turn {number}"):
            turns.append(read_turn(turn, "a turn", players))
    scores = table.get("scores")
    if scores is not None:
        scores = read_counts(scores, "scores", players, -MOST_POINTS, MOST_POINTS)
    return RecordedRound(hands, tuple(turns), scores)
