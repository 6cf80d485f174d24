"""Scoring a recorded game."""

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
    scores: list[list[int]]  # running totals by round and seat; the last includes puddings
    winners: list[int]  # more than one is a draw
    disagreement: str | None  # the first place where the record claims something else

    def to_dict(self) -> dict[str, Any]:
        return {"scores": self.scores, "winners": self.winners}


def replay_game(record: object, rules: str | None = None) -> Replay:
    return replay_read(read_game(record), rules)


def replay_read(
    game: RecordedGame, rules: str | None, after_turn: Callable[[Referee], None] | None = None
) -> Replay:
    """Play a record's moves. An illegal one raises InputError, naming its round and turn."""
    rules = known_name(rules or game.rules or "official", RULE_SETS, "rule set")
    referee = Referee(Engine(rules, game.players))
    scores = []
    for number, recorded in enumerate(game.rounds, start=1):
        referee.give_hands(recorded.hands)
        for turn, laid in enumerate(recorded.turns, start=1):
            with located(f"round {number}, turn {turn}"):
                referee.pick(laid)
            referee.reveal()
            if after_turn:
                after_turn(referee)
        referee.end_round()
        scores.append(referee.scores)
    check_deck((card for dealt in game.rounds for hand in dealt.hands for card in hand), rules)
    winners = referee.winners()
    return Replay(scores, winners, _disagreement(game, scores, winners, rules))


def _disagreement(
    game: RecordedGame, scores: list[list[int]], winners: list[int], rules: str
) -> str | None:
    claims = [
        (f"the scores after round {index + 1}", recorded.scores, scores[index])
        for index, recorded in enumerate(game.rounds)
    ]
    for what, claimed, computed in [*claims, ("the winners", game.winners, winners)]:
        if claimed is not None and claimed != computed:
            return (
                f"the record disagrees on {what}: it has {claimed}, "
                f"but the '{rules}' rules give {computed}"
            )
    return None
