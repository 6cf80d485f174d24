"""Reading recorded games: their deals, moves and claimed result. docs/games.md has the format."""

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
Turn = tuple[Cards, ...]  # by seat, the one or two cards laid, in order

MOST_POINTS = 1_000  # far more than any game gives
_GAME_KEYS = ("players", "rounds", "winners", "rules", "names", "seat", "game", "seed")
_CARD_NUMBERS = {name: card for card, name in enumerate(CARD_NAMES)}
_TAG_CARD_NAMES = {"eggnigiri": "egg", "salmonnigiri": "salmon", "squidnigiri": "squid"}
_SEED = re.compile("[0-7]?[0-9a-fA-F]{1,15}")  # at most 63 bits, in hexadecimal


@dataclass(frozen=True)
class RecordedRound:
    hands: tuple[Cards, ...]  # as dealt, by seat
    turns: tuple[Turn, ...]
    scores: list[int] | None  # the running totals after the round, by seat
    advice: list[dict[str, Any]] | None = None  # by turn, as `advise` prints it


@dataclass(frozen=True)
class RecordedGame:
    """A field is None where the record leaves it out."""

    players: int
    rounds: tuple[RecordedRound, ...]
    winners: list[int] | None
    rules: str | None
    names: list[str] | None  # of the agents, by seat
    seat: int | None  # of the measured agent
    number: int | None
    seed: int | None = None  # of the agents' random numbers


def card_names(cards: Iterable[int]) -> list[str]:
    return [CARD_NAMES[card] for card in cards]


def table_after(turns: Iterable[Turn], seat: int) -> list[int]:
    """The seat's table after these turns. Used chopsticks have gone back into a hand."""
    table: list[int] = []
    for turn in turns:
        if len(turn[seat]) > 1:
            table.remove(CHOPSTICKS)
        table += turn[seat]
    return table


def check_deck(cards: Iterable[int], rules: str) -> None:
    """Refuse more copies of a card than the rule set's deck has."""
    for card, copies in sorted(Counter(cards).items()):
        in_deck = RULE_SETS[rules].deck[card]
        if copies > in_deck:
            raise InputError(
                f"too many {CARD_NAMES[card]}: there are {copies}, but the '{rules}' deck has "
                f"{in_deck}; check the cards and the rule set"
            )


def read_card(name: object) -> int:
    """A card from our name for it or TAG's, in any letter case."""
    if isinstance(name, str):
        if name in _CARD_NUMBERS:  # the usual case, and much faster than the search below
            return _CARD_NUMBERS[name]
        name = _TAG_CARD_NAMES.get(fold(name), name)
    return _CARD_NUMBERS[known_name(name, CARD_NAMES, "card")]


def read_cards(names: object, what: str, fewest: int, most: int) -> Cards:
    """A list of cards. Here and below, `what` is how an error refers to the value."""
    listed = values.items(names, what, fewest, most)
    with located(what):
        return tuple(read_card(name) for name in listed)


def read_turn(turn: object, what: str, players: int) -> Turn:
    by_seat = values.items(turn, f"{what} (one list for each seat)", players, players)
    return tuple(
        read_cards(cards, f"the cards of seat {seat}", 1, 2) for seat, cards in enumerate(by_seat)
    )


def read_counts(counts: object, what: str, players: int, low: int, high: int) -> list[int]:
    """A whole number for each seat."""
    by_seat = values.items(counts, f"{what} (one for each seat)", players, players)
    return [values.whole_number(count, f"each of {what}", low, high) for count in by_seat]


def find_game(file: PathLike | None, number: object) -> tuple[int, Any]:
    """The line and the record of the game with this number, or of the first game for None.

    A record without a number counts by its place in the file.
    """
    wanted = None if number is None else values.whole_number(number, "game", 0, limits.SEED)
    for place, (line, record) in enumerate(json_records(file)):
        found = record.get("game", place) if isinstance(record, dict) else place
        if wanted is None or found == wanted:
            return line, record
    raise InputError(f"{source_name(file)} has no game {wanted or 0}; games count from 0")


def read_game(record: object) -> RecordedGame:
    """Check a record's format. Whether its moves are legal shows only when it is replayed."""
    given = values.keyed(record, _GAME_KEYS)
    values.require(given, "rounds")
    rounds = _read_rounds(given["rounds"], given.get("players"))
    players = len(rounds[0].hands)

    winners = given.get("winners")
    if winners is not None:
        seats = values.items(winners, "winners", 0, players)
        winners = sorted(values.whole_number(seat, "a winner", 0, players - 1) for seat in seats)
    rules = given.get("rules")
    if rules is not None:
        rules = known_name(rules, RULE_SETS, "rules")
    names = given.get("names")
    if names is not None:
        names = [str(name) for name in values.items(names, "names", players, players)]
    seat = given.get("seat")
    if seat is not None:
        seat = values.whole_number(seat, "seat", 0, players - 1)
    number = given.get("game")
    if number is not None:
        number = values.whole_number(number, "game", 0, limits.SEED)
    seed = _read_seed(given.get("seed"))
    return RecordedGame(players, rounds, winners, rules, names, seat, number, seed)


def _read_seed(seed: object) -> int | None:
    if seed is None:
        return None
    if not _SEED.fullmatch(str(seed)):
        raise InputError(
            f"seed must be the hexadecimal text that `--record` wrote, not {shown(seed)}; "
            "correct it, or leave it out"
        )
    return int(str(seed), 16)


def _read_rounds(entries: object, stated_players: object) -> tuple[RecordedRound, ...]:
    """Where the record does not state the number of players, its first round decides."""
    players = None
    if stated_players is not None:
        players = values.whole_number(stated_players, "players", MIN_PLAYERS, MAX_PLAYERS)
    rounds = []
    for number, entry in enumerate(values.items(entries, "rounds", ROUNDS, ROUNDS), start=1):
        with located(f"round {number}"):
            rounds.append(_read_round(entry, players))
        players = len(rounds[-1].hands)
    return tuple(rounds)


def _read_round(entry: object, players: int | None) -> RecordedRound:
    given = values.keyed(entry, ("hands", "turns", "scores", "advice"))
    values.require(given, "hands", "turns")
    dealt = values.items(given["hands"], "hands", players or MIN_PLAYERS, players or MAX_PLAYERS)
    players = len(dealt)
    size = dealt_size(players)
    hands = tuple(
        read_cards(hand, f"the hand of seat {seat}", size, size) for seat, hand in enumerate(dealt)
    )
    turns = []
    for number, turn in enumerate(values.items(given["turns"], "turns", size, size), start=1):
        with located(f"turn {number}"):
            turns.append(read_turn(turn, "a turn", players))
    scores = given.get("scores")
    if scores is not None:
        scores = read_counts(scores, "scores", players, -MOST_POINTS, MOST_POINTS)
    advice = given.get("advice")
    if advice is not None:
        by_turn = values.items(advice, "advice", size, size)
        with located("advice"):
            advice = [_read_advice(move) for move in by_turn]
    return RecordedRound(hands, tuple(turns), scores, advice)


def _read_advice(advice: object) -> dict[str, Any]:
    """Older records have no scores, and do not say what decided."""
    list_keys = ("candidates", "second_candidates")
    criterion_keys = ("decided_by", "second_decided_by")
    given = values.keyed(advice, ("cards", *list_keys, *criterion_keys))
    read: dict[str, Any] = {key: str(given.get(key) or "") for key in criterion_keys}
    for key in list_keys:
        candidates = values.items(given.get(key, []), key, 0, limits.CHOICES)
        read[key] = [_read_candidate(candidate) for candidate in candidates]
    return read


def _read_candidate(candidate: object) -> dict[str, Any]:
    number_keys = ("value", "score", "prior")
    switch_keys = ("wants_second", "close_call")
    keys = ("cards", "visits", "allowed", "fields", *number_keys, *switch_keys)
    given = values.keyed(candidate, keys)
    values.require(given, "cards", "visits")
    read: dict[str, Any] = {
        "cards": card_names(read_cards(given["cards"], "cards", 1, 2)),
        "visits": values.whole_number(given["visits"], "visits", 0, limits.GAMES),
    }
    for key in number_keys:
        read[key] = _number_or_none(given.get(key), key)
    for key in switch_keys:
        read[key] = values.switch(given.get(key, False), key)
    read["allowed"] = values.switch(given.get("allowed", True), "allowed")
    fields = given.get("fields", {})
    if not isinstance(fields, dict) or len(fields) > limits.HEURISTIC_FIELDS:
        raise InputError(
            f"fields must be a table of at most {limits.HEURISTIC_FIELDS} names and numbers"
        )
    read["fields"] = {
        values.text(name, "a field's name"): _number_or_none(number, "a field")
        for name, number in fields.items()
    }
    return read


def _number_or_none(number: object, name: str) -> float | None:
    return None if number is None else values.number(number, name, -1e300, 1e300)
