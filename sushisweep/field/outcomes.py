"""What a tournament keeps of its games: sums for each agent, and how often each finish came up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sushisweep.arena.played import STYLE_SIZE, Counts, Played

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

    def to_dict(self) -> dict[str, Any]:
        return {"sums": self.sums.tolist(), "finishes": sorted(self.finishes.items())}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Outcomes":
        finishes = {tuple(map(tuple, finish)): count for finish, count in data["finishes"]}
        return cls(np.array(data["sums"], np.int64), Counter(finishes))
