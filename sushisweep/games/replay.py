"""Scoring a recorded game by replaying its moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sushisweep.cards import RULE_SETS
from sushisweep.engine.session import Engine
from sushisweep.errors import known_name, located
from sushisweep.games.records import RecordedGame, check_deck, read_game
from sushisweep.games.referee import Referee


@dataclass(frozen=True)
class Replay:
    """The result of a recorded game, as the rules give it."""

    scores: list[list[int]]  # running totals by round and seat; the last round includes puddings
    winners: list[int]  # the seats in first place; more than one is a draw
    disagreement: str | None  # the first score or winner that the record has wrong, if any

    def to_dict(self) -> dict[str, Any]:
        return {"scores": self.scores, "winners": self.winners}


def replay_game(record: object, rules: str | None = None) -> Replay:
    return replay_moves(read_game(record), rules)


def replay_moves(
    game: RecordedGame, rules: str | None, after_turn: Callable[[Referee], None] | None = None
) -> Replay:
    """Replay a game that has been read. An illegal move's error names its round and turn."""
    rules = known_name(rules or game.rules or "official", RULE_SETS, "rule set")
    referee = Referee(Engine(rules, game.players))
    scores = []
    for round_number, recorded in enumerate(game.rounds, start=1):
        referee.give_hands(recorded.hands)
        for turn_number, turn in enumerate(recorded.turns, start=1):
            with located(f"round {round_number}, turn {turn_number}"):
                referee.pick(turn)
            referee.reveal()
            if after_turn:
                after_turn(referee)
        referee.end_round()
        scores.append(referee.scores)
    dealt = [card for recorded in game.rounds for hand in recorded.hands for card in hand]
    check_deck(dealt, rules)
    winners = referee.winners()
    return Replay(scores, winners, _first_disagreement(game, scores, winners, rules))


def _first_disagreement(
    game: RecordedGame, scores: list[list[int]], winners: list[int], rules: str
) -> str | None:
    claims = [
        (f"the scores after round {index + 1}", recorded.scores, scores[index])
        for index, recorded in enumerate(game.rounds)
    ]
    claims.append(("the winners", game.winners, winners))
    for what, claimed, computed in claims:
        if claimed is not None and claimed != computed:
            return (
                f"the record disagrees on {what}: it has {claimed}, "
                f"but the '{rules}' rules give {computed}"
            )
    return None
