"""What a tournament keeps of its games: sums for each agent, and how often each finish came up."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sushisweep.arena.played import STYLE_SIZE, Counts, Played
from sushisweep.arena.tally import Estimate, Tally, wilson

Finish = tuple[tuple[int, int], ...]  # for each seat, sorted: the seats ahead of it, and its agent
SUMS = ("games", "wins", "draws", "seats", "shares", "share_squares")
SCORE_SHARES = 60  # an agent's score in a game is the mean of its 1 to 5 seats'


@dataclass
class Outcomes:
    """All are whole numbers, so the order of adding changes nothing."""

    sums: Counts  # by agent: SUMS, then its style
    finishes: Counter[Finish] = field(default_factory=Counter)

    @classmethod
    def none(cls, agents: int) -> "Outcomes":
        return cls(np.zeros((agents, len(SUMS) + STYLE_SIZE), np.int64))

    def add_games(self, seating: Counts, played: Played) -> None:
        scores, won, is_first = played.scores, played.won, played.ahead == 0
        for agent in np.unique(seating):
            own = seating == agent
            seats = own.sum(axis=1)
            shares = (scores * own).sum(axis=1) * SCORE_SHARES // np.maximum(seats, 1)
            wins, firsts = (won & own).sum(), (is_first & own).any(axis=1).sum()
            sums = (seats > 0).sum(), wins, firsts - wins, own.sum(), shares.sum(), shares @ shares
            self.sums[agent] += [*sums, *played.style[own].sum(axis=0)]
        games = zip(played.ahead.tolist(), seating.tolist(), strict=True)
        self.finishes.update(tuple(sorted(zip(*game, strict=True))) for game in games)

    def add(self, other: "Outcomes") -> None:
        self.sums += other.sums
        self.finishes.update(other.finishes)

    def to_dict(self, present: Counts) -> dict[str, Any]:
        """Agents are numbered among those `present`, so that later entrants change nothing."""
        numbers = {agent: number for number, agent in enumerate(present.tolist())}
        finishes = [(_renumbered(one, numbers), count) for one, count in self.finishes.items()]
        return {"sums": self.sums[present].tolist(), "finishes": sorted(finishes)}

    @classmethod
    def from_dict(cls, data: dict[str, Any], present: Counts, agents: int) -> "Outcomes":
        outcomes, numbers = cls.none(agents), dict(enumerate(present.tolist()))
        outcomes.sums[present] = data["sums"]
        outcomes.finishes.update({_renumbered(one, numbers): n for one, n in data["finishes"]})
        return outcomes


def _renumbered(finish: Finish, numbers: Mapping[int, int]) -> Finish:
    return tuple((ahead, numbers[agent]) for ahead, agent in finish)


Weighted = Sequence[tuple[float, Outcomes]]


def by_seat(parts: Weighted, agent: int) -> tuple[int, Estimate]:
    """Its seats that shared first place, and the share of its seats that won alone."""
    rows = []
    for weight, outcomes in parts:
        for finish, count in outcomes.finishes.items():
            firsts = [one for ahead, one in finish if ahead == 0]
            own_firsts, seats = firsts.count(agent), sum(one == agent for _, one in finish)
            rows.append((count, weight, seats, firsts == [agent], own_firsts * (len(firsts) > 1)))
    games, weights, seats, wins, draws = np.array(sorted(rows), float).T
    counted = games * weights
    rate = (counted @ wins) / (counted @ seats)
    # Seats of one game are not independent. Wilson's interval gets the games that they equal.
    variance = (counted * weights) @ (wins - rate * seats) ** 2 / (counted @ seats) ** 2
    worth = round(
        rate * (1 - rate) / variance if variance > 1e-20 else games @ (seats * weights > 0)
    )
    return int(games @ draws), wilson(rate * worth, worth)


def mean_score(parts: Weighted, agent: int) -> Estimate:
    """In SCORE_SHARES."""
    weights, columns = (
        np.array([weight for weight, _ in parts]),
        ("games", "shares", "share_squares"),
    )
    sums = np.array([one.sums[agent, [*map(SUMS.index, columns)]] for _, one in parts], float)
    # Scaled to the number of games of equal weight that would say as much.
    games, total, squares = weights @ sums * (weights @ sums[:, 0]) / (weights**2 @ sums[:, 0])
    worth = round(games)
    scaled: Any = total * worth / games, squares * worth / games
    return Tally(games=worth, score=scaled[0], score_squares=scaled[1]).estimate("mean_score")
