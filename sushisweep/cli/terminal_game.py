"""A person's game in the terminal. It shows only what their seat can see."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from tabulate import tabulate

from sushisweep.agents.agent import preset
from sushisweep.arena.explaining import best_copies
from sushisweep.arena.matchup import Lineup
from sushisweep.arena.played import read_results
from sushisweep.arena.stepped import OUTSIDE
from sushisweep.cards import CARD_NAMES, POINT_SOURCES, ROUNDS, dealt_size
from sushisweep.errors import InputError, fold
from sushisweep.games.advice import advise_after
from sushisweep.games.game_log import GameLog
from sushisweep.games.records import Cards, card_names, read_card
from sushisweep.games.referee import LANE
from sushisweep.games.seated_game import SeatedGame

_SEAT = 0  # the person's
_ADVISER = "grandmaster"
_ALTERNATIVES_IN_HINT = 3
_INSTRUCTIONS = (
    "Type a card's number or name, or two cards to use your chopsticks. "
    "You can also type `hint` or `quit`"
)


class PlayerQuit(Exception):
    """The person has left the game before its end."""


class TerminalGame:
    def __init__(self, lineup: Lineup, rules: str, seed: int) -> None:
        self._rules = rules
        self._seed = seed
        agents = list(dict.fromkeys(lineup.opponents))
        seating = [OUTSIDE, *(agents.index(opponent) for opponent in lineup.opponents)]
        self._game = SeatedGame(agents, seating, rules, seed)
        names = [opponent.name for opponent in lineup.opponents]
        self._names = ["you", *names]
        # Opponents may share a name, so the screen adds their seats.
        self._labels = ["you", *(f"{name} {seat}" for seat, name in enumerate(names, start=1))]

    def play(self, log: GameLog) -> None:
        """Play to the end and write the game to the log, or else raise PlayerQuit."""
        print(f"Sushi Go!, {self._rules} rules, seed {self._seed}. You pass to {self._labels[-1]}.")
        print(f"{_INSTRUCTIONS}.")
        stepped = self._game.stepped
        while not stepped.is_over:
            self._play_turn()
        winners = [self._labels[seat] for seat in self._game.referee.winners()]
        outcome = "The winner" if len(winners) == 1 else "A draw"
        print(f"\n{outcome}: {' and '.join(winners)}.")
        played = read_results(stepped.engine, stepped.seating, stepped.numbers, watched=True)
        log.write(played, [self._names], [_SEAT])

    def _play_turn(self) -> None:
        game = self._game
        position = game.position(_SEAT)
        self._show(position)
        own_cards = self._ask(has_chopsticks="chopsticks" in position["tables"][_SEAT])
        game.stepped.decide()
        turn = (own_cards, *game.picks[1:])
        game.play(turn)
        laid = [f"{self._labels[seat]}: {_joined(cards)}" for seat, cards in enumerate(turn)]
        print(f"Laid. {'; '.join(laid)}.")
        if game.referee.game.turn == 0:
            print(f"\nAfter round {position['round']}")
            print(self._points_table(includes_this_round=False))

    def _show(self, position: dict[str, Any]) -> None:
        hands = position["hands"]
        turns = dealt_size(len(hands))
        turn = turns - len(hands[_SEAT]) + 1
        print(f"\nRound {position['round']} of {ROUNDS}, turn {turn} of {turns}")
        print(self._points_table(includes_this_round=True))
        print("(Maki and puddings count as if the round ended now.)\n")

        width = max(len(label) for label in self._labels)
        for seat, label in enumerate(self._labels):
            table = _with_counts(position["tables"][seat]) or "empty"
            if position["puddings"][seat]:
                table += f" (puddings of earlier rounds: {position['puddings'][seat]})"
            print(f"{label:{width}}  table: {table}")
            if seat != _SEAT:
                hand = _with_counts(hands[seat]) if hands[seat] else "not seen yet"
                print(f"{'':{width}}  hand:  {hand}")
        numbered = [f"[{number}] {card}" for number, card in enumerate(hands[_SEAT], start=1)]
        print("\nYour hand:", "  ".join(numbered))

    def _points_table(self, includes_this_round: bool) -> str:
        by_round = self._game.stepped.engine.by_seat(lambda seat: seat.points)[LANE]
        points = by_round.sum(axis=1, dtype=int)
        if includes_this_round:
            points += np.array(self._game.referee.points_if_ended())
        rows = [
            [label, *by_source, sum(by_source)]
            for label, by_source in zip(self._labels, points.tolist(), strict=True)
        ]
        return tabulate(rows, ["points", *POINT_SOURCES, "total"], "plain")

    def _ask(self, has_chopsticks: bool) -> Cards:
        """Ask until the person types a legal move. The last card of a round plays itself."""
        hand = self._game.referee.hand(_SEAT)
        if len(hand) == 1:
            return hand
        while True:
            try:
                typed = input("Your card, or two: " if has_chopsticks else "Your card: ").strip()
            except EOFError:
                raise PlayerQuit from None
            if fold(typed) in ("q", "quit", "exit"):
                raise PlayerQuit
            if fold(typed) in ("h", "hint", "?"):
                print(self._hint())
                continue
            try:
                return self._legal_move(typed, hand)
            except InputError as error:
                print(_as_sentence(str(error)))

    def _legal_move(self, typed: str, hand: Cards) -> Cards:
        cards = _read_move(typed, hand)
        reason = self._game.referee.why_illegal(_SEAT, cards, verb="have")
        if reason:
            raise InputError(f"you lay {_joined(cards)}, but {reason}")
        return cards

    def _hint(self) -> str:
        adviser = preset(_ADVISER)
        advice, _ = advise_after(adviser, self._game.rounds, _SEAT, self._rules, self._seed)
        hint = f"{adviser.name} would lay {' and '.join(advice.cards)}."
        chosen = (advice.cards[0], len(advice.cards) > 1)
        others = [other.name for other in best_copies(advice.candidates) if other.move != chosen]
        if others:
            hint += f" Its next choices: {', '.join(others[:_ALTERNATIVES_IN_HINT])}."
        return hint


def _as_sentence(message: str) -> str:
    return f"{message[0].upper()}{message[1:]}."


def _joined(cards: Cards) -> str:
    return " and ".join(card_names(cards))


def _with_counts(names: Sequence[str]) -> str:
    """As in "tempura x2, egg"."""
    counts = Counter(names)
    return ", ".join(f"{name} x{count}" if count > 1 else name for name, count in counts.items())


def _read_move(typed: str, hand: Cards) -> Cards:
    """One or two cards, separated by spaces, a comma, "+" or "and". "maki 2" is one card."""
    words = re.findall(r"maki ?\d|[^\s,+]+", typed.lower().replace(" and ", " "))
    if len(words) not in (1, 2):
        raise InputError(_INSTRUCTIONS)
    if len(words) == 2 and words[0] == words[1] and words[0].isdecimal():
        raise InputError("that is the same card twice; type two different numbers")
    return tuple(_read_word(word, hand) for word in words)


def _read_word(word: str, hand: Cards) -> int:
    """A card's number in the hand, its name, or the start of a name that only one card has."""
    if word.isdecimal():
        if len(word) > 2 or not 1 <= int(word) <= len(hand):
            raise InputError(f"your cards are numbered 1 to {len(hand)}")
        return hand[int(word) - 1]
    matches = {card for card in hand if CARD_NAMES[card].startswith(word)}
    return matches.pop() if len(matches) == 1 else read_card(word)
