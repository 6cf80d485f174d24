"""Plackett-Luce ratings on the Elo scale.

Each finishing order is broken into all its pairs, which estimates the same strengths and gives a
tie half to each side. The pairs of one game are not independent, so the errors are those of a
sandwich estimator with the game as its unit.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from sushisweep.comparing.tournament.outcomes import Finish

Reals = NDArray[np.float64]
_NEWTON_STEPS = 200
MEAN, ELO = 1500, 400 / math.log(10)


class Meetings(NamedTuple):
    """A row for each ordered pair of different agents in each distinct finish."""

    finish: NDArray[np.int64]
    agent: NDArray[np.int64]
    rival: NDArray[np.int64]
    result: Reals  # 1 ahead, 1/2 level, 0 behind
    games: Reals  # by finish


class Fit(NamedTuple):
    value: Reals
    covariance: Reals

    def error(self, one: int, other: int | None = None) -> float:
        """Of a rating, or of the difference of two."""
        weights = np.zeros(len(self.value))
        weights[one] = 1
        weights[[] if other is None else other] = -1
        return math.sqrt(max(0.0, float(weights @ self.covariance @ weights)))


def meetings_of(finishes: Mapping[Finish, int]) -> Meetings:
    listed = sorted(finishes)
    rows = [
        (index, agent, rival, 1 + (own < theirs) - (own > theirs))
        for index, finish in enumerate(listed)
        for own, agent in finish
        for theirs, rival in finish
        if agent != rival
    ]
    finish, agent, rival, halves = np.array(rows, np.int64).reshape(-1, 4).T
    return Meetings(
        finish, agent, rival, halves / 2, np.array([finishes[f] for f in listed], float)
    )


def _by_pair(meetings: Meetings, values: Reals, agents: int) -> Reals:
    sums = np.zeros((agents, agents))
    np.add.at(sums, (meetings.agent, meetings.rival), values * meetings.games[meetings.finish])
    return sums


def fit_ratings(meetings: Meetings, agents: int) -> Fit:
    # Each agent also has one imagined game, half won and half lost, shared among its rivals.
    # It keeps the rating and the interval of one that wins or loses everything finite.
    imagined = (1 - np.eye(agents)) / (2 * (agents - 1))
    ahead = _by_pair(meetings, meetings.result, agents) + imagined
    strength, met = np.zeros(agents), ahead + ahead.T
    for _ in range(_NEWTON_STEPS):
        expected = expit(strength[:, None] - strength)
        bread = np.linalg.pinv(_laplacian(met * expected * expected.T), rcond=1e-13, hermitian=True)
        step = bread @ (ahead - met * expected).sum(axis=1)
        if abs(step).max() < 1e-11:
            break
        strength += step / max(1, abs(step).max())
    surprises = meetings.result - expected[meetings.agent, meetings.rival]
    by_finish = sparse.csr_array(
        (surprises * np.sqrt(meetings.games[meetings.finish]), (meetings.finish, meetings.agent)),
        shape=(len(meetings.games), agents),
    )
    meat = (by_finish.T @ by_finish).toarray()
    meat += _laplacian(imagined * (expected**2 + expected.T**2))
    return Fit(
        np.round(MEAN + ELO * (strength - strength.mean()), 6), ELO**2 * bread @ meat @ bread
    )


def _laplacian(weights: Reals) -> Reals:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def shares_ahead(meetings: Meetings, agents: int) -> tuple[Reals, Reals]:
    """By agent and rival: the games with both, and the mean share of a game's pairs won."""
    _, pair, counts = np.unique(
        (meetings.finish * agents + meetings.agent) * agents + meetings.rival,
        return_inverse=True,
        return_counts=True,
    )
    games = _by_pair(meetings, 1 / counts[pair], agents).round()
    won = _by_pair(meetings, meetings.result / counts[pair], agents)
    return games, np.divide(won, games, out=np.full_like(won, np.nan), where=games > 0)
