"""Sums over games, and the estimates that follow from them.

The sums are whole numbers, so the order in which batches finish never changes a result.

A win rate p over n games gets the score interval of Wilson (1927), with z the normal quantile:

    (p + z^2 / 2n  +-  z * sqrt(p * (1 - p) / n + z^2 / 4n^2)) / (1 + z^2 / n)

A mean gets Student's interval, mean +- t * s / sqrt(n), with s the sample's standard deviation.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import NormalDist
from typing import Any, NamedTuple

from sushisweep.cards import POINT_SOURCES

# The opponents' mean score is counted in twelfths, which is exact for one to four opponents.
OPPONENT_SHARES = 12
CLOSE = 10  # `close_margin` clips each game's margin to this many points either way
MEASURE_NAMES = {"win_rate": "win rate", "mean_score": "mean score", "mean_rank": "mean rank"}
SIGNATURE_RANGE = 2**48


class Estimate(NamedTuple):
    value: float
    low: float  # the ends of its confidence interval
    high: float
    error: float  # one standard error


def z_score(confidence: float) -> float:
    """The normal quantile for a two-sided interval: 1.96 for a confidence of 0.95."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


@functools.lru_cache(maxsize=1024)
def t_score(confidence: float, degrees_of_freedom: int) -> float:
    """The same quantile of Student's t distribution."""
    from scipy.special import stdtrit  # slow to import, and only means need it

    return float(stdtrit(degrees_of_freedom, (1 + confidence) / 2))


def wilson(wins: float, games: int, confidence: float = 0.95) -> Estimate:
    if games == 0:
        return Estimate(math.nan, 0.0, 1.0, math.nan)
    rate = wins / games
    variance = rate * (1 - rate) / games
    z = z_score(confidence)
    shrinkage = z * z / games
    centre = (rate + shrinkage / 2) / (1 + shrinkage)
    half_width = z * math.sqrt(variance + shrinkage / (4 * games)) / (1 + shrinkage)
    # Rounding must not push an end outside [0, 1], or past the rate itself.
    low = max(0.0, min(rate, centre - half_width))
    high = min(1.0, max(rate, centre + half_width))
    return Estimate(rate, low, high, math.sqrt(variance))


@dataclass(frozen=True)
class Tally:
    """The measured agent's results, summed over games. Result folders store these field names."""

    games: int = 0
    wins: int = 0  # first place alone
    draws: int = 0  # shared first place
    score: int = 0
    score_squares: int = 0
    margin: int = 0  # its score minus the best opponent's
    margin_squares: int = 0
    close_margin: int = 0  # see CLOSE
    close_margin_squares: int = 0
    half_ranks: int = 0  # twice the rank, because tied seats get their mean rank
    half_rank_squares: int = 0
    opponent_score_shares: int = 0  # see OPPONENT_SHARES
    point_totals: tuple[int, ...] = (0,) * len(POINT_SOURCES)
    style: tuple[int, ...] = ()  # see `played.style_of`; empty unless the games were watched
    iterations: int = 0  # of the searches of all seats
    own_iterations: int = 0  # this and the next three count only its own searches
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
            sums[name] = tuple(sum(pair) for pair in pairs)
        sums["signature"] %= SIGNATURE_RANGE
        return Tally(**sums)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "played"}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Tally":
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        return cls(**fields)

    def sums(self, measure: str) -> tuple[float, float]:
        """The sum of a measure over the games, and the sum of its squares."""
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
        half_width = t_score(confidence, self.games - 1) * error
        return Estimate(mean, mean - half_width, mean + half_width, error)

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
        """The mean number of choices at a node of the agent's trees, at the node's first visit."""
        return _ratio(self.branches, self.nodes)

    @property
    def tree_depth(self) -> float:
        """The mean number of choices that a playout makes inside the tree."""
        return _ratio(self.depth, self.own_iterations)


def _ratio(total: float, count: int) -> float:
    return total / count if count else math.nan
