"""Sums over games. They are whole numbers, so the order of adding never changes a result."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import NormalDist
from typing import Any, NamedTuple

from sushisweep.cards import POINT_SOURCES

OPPONENT_SHARES = 12  # divisible by every number of opponents
CLOSE = 10  # points of margin beyond which a game was simply won or lost
MEASURE_NAMES = {"win_rate": "win rate", "mean_score": "mean score", "mean_rank": "mean rank"}
SIGNATURE_RANGE = 2**48


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    error: float  # one standard error


def z_score(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


@functools.lru_cache(maxsize=1024)
def t_score(confidence: float, freedom: int) -> float:
    from scipy.special import stdtrit  # slow to import, and only means need it

    return float(stdtrit(freedom, (1 + confidence) / 2))


def wilson(wins: float, games: int, confidence: float = 0.95) -> Estimate:
    if games == 0:
        return Estimate(math.nan, 0.0, 1.0, math.nan)
    rate, z = wins / games, z_score(confidence)
    variance, pull = rate * (1 - rate) / games, z * z / games
    centre = (rate + pull / 2) / (1 + pull)
    reach = z * math.sqrt(variance + pull / (4 * games)) / (1 + pull)
    low, high = max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))
    return Estimate(rate, low, high, math.sqrt(variance))


@dataclass(frozen=True)
class Tally:
    """The measured agent's results."""

    games: int = 0
    wins: int = 0
    draws: int = 0
    score: int = 0
    score_squares: int = 0
    margin: int = 0  # over the best opponent
    margin_squares: int = 0
    close_margin: int = 0  # each game's held within CLOSE
    close_margin_squares: int = 0
    half_ranks: int = 0  # shared places take their mean, so ranks are counted in halves
    half_rank_squares: int = 0
    opponent_score_shares: int = 0
    point_totals: tuple[int, ...] = (0,) * len(POINT_SOURCES)
    style: tuple[int, ...] = ()  # see `played.style_of`; empty unless the games were watched
    iterations: int = 0  # of all seats
    own_iterations: int = 0
    depth: int = 0
    nodes: int = 0
    branches: int = 0
    signature: int = 0  # a hash of every pick in every game
    seconds: float = field(default=0.0, compare=False)  # processor time, summed over threads
    played: tuple[Any, ...] = field(default=(), compare=False)  # each batch's Played, if kept

    def __add__(self, other: "Tally") -> "Tally":
        sums = {name: value + getattr(other, name) for name, value in vars(self).items()}
        for name in ("point_totals", "style"):
            pairs = zip_longest(getattr(self, name), getattr(other, name), fillvalue=0)
            sums[name] = tuple(a + b for a, b in pairs)
        sums["signature"] %= SIGNATURE_RANGE
        return Tally(**sums)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "played"}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Tally":
        parts: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()
        }
        return cls(**parts)

    def sums(self, measure: str) -> tuple[float, float]:
        """Of a measure over the games, and of its square."""
        return {
            "win_rate": (self.wins, self.wins),
            "mean_score": (self.score, self.score_squares),
            "mean_margin": (self.margin, self.margin_squares),
            "close_margin": (self.close_margin, self.close_margin_squares),
            "mean_rank": (self.half_ranks / 2, self.half_rank_squares / 4),
        }[measure]

    def estimate(self, measure: str = "win_rate", confidence: float = 0.95) -> Estimate:
        if measure == "win_rate":
            return wilson(self.wins, self.games, confidence)
        total, squares = self.sums(measure)
        mean = _ratio(total, self.games)
        variance = _ratio(max(0.0, squares - total * mean), max(0, self.games - 1))
        error = math.sqrt(_ratio(variance, self.games))
        reach = t_score(confidence, self.games - 1) * error
        return Estimate(mean, mean - reach, mean + reach, error)

    @property
    def win_rate(self) -> float:
        return _ratio(self.wins, self.games)

    @property
    def mean_score(self) -> float:
        return _ratio(self.score, self.games)

    @property
    def opponent_mean_score(self) -> float:
        return _ratio(self.opponent_score_shares, self.games * OPPONENT_SHARES)

    @property
    def mean_margin(self) -> float:
        return _ratio(self.margin, self.games)

    @property
    def mean_rank(self) -> float:
        return _ratio(self.half_ranks, 2 * self.games)

    @property
    def points(self) -> dict[str, float]:
        means = (_ratio(total, self.games) for total in self.point_totals)
        return dict(zip(POINT_SOURCES, means, strict=True))

    @property
    def branching(self) -> float:
        """Choices offered by a node of the agent's trees, when it is first passed through."""
        return _ratio(self.branches, self.nodes)

    @property
    def tree_depth(self) -> float:
        """Choices that a playout makes inside the tree."""
        return _ratio(self.depth, self.own_iterations)


def _ratio(total: float, count: int) -> float:
    return total / count if count else math.nan
