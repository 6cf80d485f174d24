"""What a tournament keeps of its games: sums for each agent, and how often each finish came up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sushisweep.arena.played import STYLE_SIZE, Counts, Played
from sushisweep.arena.tally import Estimate, wilson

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

    def by_seat(self, agent: int) -> tuple[int, Estimate]:
        """Its seats that shared first place, and the share of its seats that won alone."""
        rows = []
        for finish, games in self.finishes.items():
            firsts = [one for ahead, one in finish if ahead == 0]
            own_firsts, seats = firsts.count(agent), sum(one == agent for _, one in finish)
            rows.append((games, seats, firsts == [agent], own_firsts * (len(firsts) > 1)))
        games, seats, wins, draws = np.array(sorted(rows), np.int64).T
        rate = (games @ wins) / (games @ seats)
        # Seats of one game are not independent. Wilson's interval gets the games that they equal.
        variance = games @ (wins - rate * seats) ** 2 / (games @ seats) ** 2
        worth = round(rate * (1 - rate) / variance if variance > 1e-20 else games @ (seats > 0))
        return int(games @ draws), wilson(rate * worth, worth)

    def add(self, other: "Outcomes") -> None:
        self.sums += other.sums
        self.finishes.update(other.finishes)

    def to_dict(self) -> dict[str, Any]:
        return {"sums": self.sums.tolist(), "finishes": sorted(self.finishes.items())}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Outcomes":
        finishes = {tuple(map(tuple, finish)): count for finish, count in data["finishes"]}
        return cls(np.array(data["sums"], np.int64), Counter(finishes))
