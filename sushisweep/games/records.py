"""Recorded games: the deals, the cards laid, and the result that the record claims."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sushisweep.cards import (
    CARD_NAMES,
    CHOPSTICKS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    ROUNDS,
    RULE_SETS,
    dealt_size,
)
from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.io import limits, values
from sushisweep.io.json_stream import json_records, source_name
from sushisweep.io.text import PathLike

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
    advice: list[dict[str, Any]] | None = None  # by turn, as `advise` prints it


@dataclass(frozen=True)
class RecordedGame:
    players: int
    rounds: tuple[RecordedRound, ...]
    winners: list[int] | None
    rules: str | None
    names: list[str] | None  # by seat
    seat: int | None  # of the measured agent
    number: int | None
    seed: int | None = None  # from which its agents' random numbers follow


def read_cards(names: object, what: str, fewest: int, most: int) -> Cards:
    listed = values.items(names, what, fewest, most)
    with located(what):
        return tuple(map(read_card, listed))


def read_card(name: object) -> int:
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
    game = values.keyed(
        record, ("players", "rounds", "winners", "rules", "names", "seat", "game", "seed")
    )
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
        _read_seed(game.get("seed")),
    )


def recorded_game(file: PathLike | None, number: object) -> tuple[int, Any]:
    """The line and the record with this number, or else with this place in the file."""
    wanted = None if number is None else values.whole_number(number, "game", 0, limits.SEED)
    for place, (line, record) in enumerate(json_records(file)):
        if wanted in (None, record.get("game", place) if isinstance(record, dict) else place):
            return line, record
    raise InputError(f"{source_name(file)} has no game {wanted or 0}; games count from 0")


def _read_seed(seed: object) -> int | None:
    if seed is not None and not re.fullmatch("[0-7]?[0-9a-fA-F]{1,15}", str(seed)):
        raise InputError(f"seed must be as `--record` wrote it, not {shown(seed)}; or leave it out")
    return None if seed is None else int(str(seed), 16)


def _read_advice(advice: object) -> dict[str, Any]:
    """Older records have no scores, and do not say what decided."""
    lists, criteria = ("candidates", "second_candidates"), ("decided_by", "second_decided_by")
    table = values.keyed(advice, ("cards", *lists, *criteria))
    read: dict[str, Any] = {key: str(table.get(key) or "") for key in criteria}
    for key in lists:
        candidates = values.items(table.get(key, []), key, 0, limits.CHOICES)
        read[key] = [_read_candidate(candidate) for candidate in candidates]
    return read


def _read_candidate(candidate: object) -> dict[str, Any]:
    figures, switches = ("value", "score", "prior"), ("wants_second", "close_call")
    table = values.keyed(candidate, ("cards", "visits", *figures, *switches))
    values.require(table, "cards", "visits")
    read: dict[str, Any] = {
        "cards": card_names(read_cards(table["cards"], "cards", 1, 2)),
        "visits": values.whole_number(table["visits"], "visits", 0, limits.GAMES),
    }
    for key in figures:
        figure = table.get(key)
        read[key] = None if figure is None else values.number(figure, key, -1e300, 1e300)
    for key in switches:
        read[key] = values.switch(table.get(key, False), key)
    return read


def _read_round(entry: object, players: int | None) -> RecordedRound:
    table = values.keyed(entry, ("hands", "turns", "scores", "advice"))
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
    if (advice := table.get("advice")) is not None:
        with located("advice"):
            advice = [*map(_read_advice, values.items(advice, "it", size, size))]
    return RecordedRound(hands, tuple(turns), scores, advice)


def table_after(turns: Iterable[Turn], seat: int) -> list[int]:
    """The cards laid, less chopsticks that were handed back."""
    table: list[int] = []
    for laid in turns:
        if len(laid[seat]) > 1:
            table.remove(CHOPSTICKS)
        table += laid[seat]
    return table
