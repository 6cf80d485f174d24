"""A person's game in the terminal. All that it prints comes from the position of their seat."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from tabulate import tabulate

from sushisweep.agents.agent import Agent, preset
from sushisweep.arena.explaining import best_copies
from sushisweep.arena.matchup import Lineup
from sushisweep.arena.played import played_by
from sushisweep.arena.stepped import OUTSIDE
from sushisweep.cards import CARD_NAMES, POINT_SOURCES, ROUNDS, dealt_size
from sushisweep.errors import InputError, fold
from sushisweep.games.advice import advise_after
from sushisweep.games.game_log import GameLog
from sushisweep.games.records import Cards, card_names, read_card
from sushisweep.games.referee import LANE
from sushisweep.games.seated_game import SeatedGame

_SEAT, _HINTS = 0, 3
_HELP = "Type a card's number or name, two with chopsticks on your table, `hint` or `quit`."


class Left(Exception):
    """The person has left the game."""


class TerminalGame:
    def __init__(self, lineup: Lineup, rules: str, seed: int) -> None:
        agents, self._rules, self._seed = list(dict.fromkeys(lineup.opponents)), rules, seed
        self._game = SeatedGame(
            agents, [OUTSIDE, *map(agents.index, lineup.opponents)], rules, seed
        )
        self._names = ["you", *(one.name for one in lineup.opponents)]
        self._labels = ["you", *(f"{name} {seat}" for seat, name in enumerate(self._names) if seat)]

    def play(self, log: GameLog) -> None:
        game, labels = self._game, self._labels
        print(
            f"Sushi Go!, {self._rules} rules, seed {self._seed}. You pass to {labels[-1]}.\n{_HELP}"
        )
        while not game.stepped.is_over:
            position = game.position(_SEAT)
            self._show(position)
            cards = self._asked(position)
            game.stepped.decide()
            game.play(turn := (cards, *game.picks[1:]))
            laid = (
                f"{label}: {' and '.join(card_names(own))}"
                for label, own in zip(labels, turn, strict=True)
            )
            print(f"Laid. {'; '.join(laid)}.")
            if not game.referee.game.turn:
                print(f"\nAfter round {position['round']}\n{self._points(False)}")
        winners = [labels[seat] for seat in game.referee.winners()]
        print(f"\n{'The winner' if len(winners) == 1 else 'A draw'}: {' and '.join(winners)}.")
        stepped = game.stepped
        log.write(
            played_by(stepped.engine, stepped.seating, stepped.numbers, True),
            [self._names],
            [_SEAT],
        )

    def _show(self, position: dict[str, Any]) -> None:
        hands, size = position["hands"], dealt_size(len(self._labels))
        turn = size - len(hands[_SEAT]) + 1
        print(f"\nRound {position['round']} of {ROUNDS}, turn {turn} of {size}")
        print(
            self._points(True), "(Maki and puddings count as if the round ended now.)\n", sep="\n"
        )
        width = max(map(len, self._labels))
        for seat, label in enumerate(self._labels):
            puddings = position["puddings"][seat]
            kept = f" (puddings of earlier rounds: {puddings})" * bool(puddings)
            print(f"{label:{width}}  table: {_listed(position['tables'][seat]) or 'empty'}{kept}")
            held = _listed(hands[seat]) if hands[seat] else "not seen yet"
            if seat != _SEAT:
                print(f"{'':{width}}  hand:  {held}")
        print(
            "\nYour hand:",
            "  ".join(f"[{n}] {card}" for n, card in enumerate(hands[_SEAT], start=1)),
        )

    def _points(self, with_this_round: bool) -> str:
        referee = self._game.referee
        points = self._game.stepped.engine.by_seat(lambda one: one.points)[LANE].sum(
            axis=1, dtype=int
        )
        points += np.array(referee.points_if_ended()) if with_this_round else 0
        rows = [
            [label, *own, sum(own)]
            for label, own in zip(self._labels, points.tolist(), strict=True)
        ]
        return tabulate(rows, ["points", *POINT_SOURCES, "total"], "plain")

    def _asked(self, position: dict[str, Any]) -> Cards:
        referee = self._game.referee
        hand = referee.hand(_SEAT)
        prompt = (
            "Your card, or two: " if "chopsticks" in position["tables"][_SEAT] else "Your card: "
        )
        while len(hand) > 1:
            try:
                typed = input(prompt).strip()
            except EOFError:
                raise Left from None
            if fold(typed) in ("q", "quit", "exit"):
                raise Left
            try:
                if fold(typed) in ("h", "hint", "?"):
                    print(self._hint(preset("grandmaster")))
                    continue
                referee.check(_SEAT, cards := _cards_of(typed, hand))
                return cards
            except InputError as error:
                cause = (
                    str(error)
                    .replace(f"seat {_SEAT} lays", "You lay")
                    .replace("but has", "but have")
                )
                print(f"{cause[0].upper()}{cause[1:]}.")
        return hand

    def _hint(self, adviser: Agent) -> str:
        advice = advise_after(adviser, self._game.rounds, _SEAT, self._rules, self._seed)[0]
        played = advice.cards[0], len(advice.cards) > 1
        others = [other for other in best_copies(advice.candidates) if other.move != played]
        hint = f"{adviser.name} would lay {' and '.join(advice.cards)}."
        if others:
            hint += f" Its next choices: {', '.join(other.name for other in others[:_HINTS])}."
        return hint


def _listed(cards: Sequence[str]) -> str:
    return ", ".join(card + f" x{count}" * (count > 1) for card, count in Counter(cards).items())


def _cards_of(typed: str, hand: Cards) -> Cards:
    words = re.findall(r"maki ?\d|[^\s,+]+", typed.lower().replace(" and ", " "))
    if not 1 <= len(words) <= 2:
        raise InputError(_HELP.rstrip("."))
    if len(words) == 2 and words[0] == words[1] and words[0].isdecimal():
        raise InputError("that is one card twice; type two different numbers")
    cards = []
    for word in words:
        begun = {card for card in hand if CARD_NAMES[card].startswith(word)}
        if word.isdecimal() and not (len(word) < 3 and 1 <= int(word) <= len(hand)):
            raise InputError(f"your cards are numbered 1 to {len(hand)}")
        cards.append(
            hand[int(word) - 1]
            if word.isdecimal()
            else begun.pop()
            if len(begun) == 1
            else read_card(word)
        )
    return tuple(cards)
