"""What a tournament keeps of its games: each agent's sums, and how often each finish came up."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sushisweep.arena.played import STYLE_SIZE, Counts, Played

# A game's result. For each seat, in sorted order: the number of seats ahead of it, and its agent.
Finish = tuple[tuple[int, int], ...]

# An agent's score in a game is the mean over its 1 to 5 seats. In sixtieths it is a whole number.
SCORE_UNITS = 60


class Sums(NamedTuple):
    """Over one agent's games."""

    games: int
    wins: int
    draws: int
    seats: int
    score: int  # in SCORE_UNITS
    score_squares: int


_SUMS = len(Sums._fields)


@dataclass
class Outcomes:
    """All are whole numbers, so the order of adding changes nothing."""

    sums: Counts  # a row for each agent: its Sums, and then its style of picking
    finishes: Counter[Finish] = field(default_factory=Counter)

    @classmethod
    def empty(cls, agents: int) -> "Outcomes":
        return cls(np.zeros((agents, _SUMS + STYLE_SIZE), np.int64))

    def sums_of(self, agent: int) -> Sums:
        return Sums(*self.sums[agent, :_SUMS].tolist())

    def style_of(self, agent: int) -> list[int]:
        return list(self.sums[agent, _SUMS:].tolist())

    def add_games(self, seating: Counts, played: Played) -> None:
        """`seating` gives the agent in each game and seat."""
        scores = played.scores
        for agent in np.unique(seating):
            is_own = seating == agent
            seats = is_own.sum(axis=1)
            own_scores = (scores * is_own).sum(axis=1) * SCORE_UNITS // np.maximum(seats, 1)
            wins = (played.won & is_own).sum()
            first_places = ((played.ahead == 0) & is_own).any(axis=1).sum()
            sums = Sums(
                games=(seats > 0).sum(),
                wins=wins,
                draws=first_places - wins,
                seats=seats.sum(),
                score=own_scores.sum(),
                score_squares=own_scores @ own_scores,
            )
            self.sums[agent] += [*sums, *played.style[is_own].sum(axis=0)]
        for ahead, agents in zip(played.ahead.tolist(), seating.tolist(), strict=True):
            self.finishes[tuple(sorted(zip(ahead, agents, strict=True)))] += 1

    def add(self, other: "Outcomes") -> None:
        self.sums += other.sums
        self.finishes.update(other.finishes)

    def to_dict(self, present: Counts) -> dict[str, Any]:
        """Agents are numbered among those `present`, so that later entrants change nothing."""
        numbers = {agent: number for number, agent in enumerate(present.tolist())}
        finishes = _renumbered(self.finishes.items(), numbers)
        return {"sums": self.sums[present].tolist(), "finishes": sorted(finishes.items())}

    @classmethod
    def from_dict(cls, data: dict[str, Any], present: Counts, agents: int) -> "Outcomes":
        outcomes = cls.empty(agents)
        outcomes.sums[present] = data["sums"]
        outcomes.finishes.update(_renumbered(data["finishes"], dict(enumerate(present.tolist()))))
        return outcomes


# Groups of games, each with the weight of one of its games.
Weighted = Sequence[tuple[float, Outcomes]]


def _renumbered(
    counts: Iterable[tuple[Finish, int]], numbers: Mapping[int, int]
) -> dict[Finish, int]:
    return {
        tuple((ahead, numbers[agent]) for ahead, agent in finish): games for finish, games in counts
    }
