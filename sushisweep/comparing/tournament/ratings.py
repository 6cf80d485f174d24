"""Plackett-Luce ratings on the Elo scale, fitted by rank breaking.

Under the Plackett-Luce model, agent i finishes ahead of agent j with the probability

    p_ij = 1 / (1 + exp(s_j - s_i))

whoever else is at the table. So each finishing order is broken into all its pairs (Azari Soufiani,
Parkes and Xia, 2014), and Newton's method maximises their Bradley-Terry likelihood. A tie counts
half for each side. The rating is 1500 + 400 / ln(10) * (s_i - mean s).

The pairs of one game are not independent. The covariance is therefore the sandwich estimator
H^-1 V H^-1, where H is the information matrix and V is the sum of the outer products of the games'
gradients.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from sushisweep.comparing.tournament.outcomes import Finish

Floats = NDArray[np.float64]

MEAN_RATING = 1500
ELO_SCALE = 400 / math.log(10)
_MOST_NEWTON_STEPS = 200


class Pairs(NamedTuple):
    """Each distinct finish, broken into its ordered pairs of different agents."""

    # By pair.
    finish: NDArray[np.int64]
    agent: NDArray[np.int64]
    rival: NDArray[np.int64]
    result: Floats  # 1 if the agent finished ahead, 1/2 if level, and 0 if behind
    # By finish.
    games: Floats


class Ratings(NamedTuple):
    value: Floats
    covariance: Floats

    def error(self, agent: int, rival: int | None = None) -> float:
        """The standard error of a rating, or of its difference from a rival's."""
        contrast = np.zeros(len(self.value))
        contrast[agent] = 1
        if rival is not None:
            contrast[rival] = -1
        return math.sqrt(max(0.0, float(contrast @ self.covariance @ contrast)))


def pairs_of(finishes: Mapping[Finish, int]) -> Pairs:
    """`finishes` counts the games that ended in each way."""
    distinct = sorted(finishes)
    rows = [
        (index, agent, rival, rival_place - place)
        for index, finish in enumerate(distinct)
        for place, agent in finish
        for rival_place, rival in finish
        if agent != rival
    ]
    indices, agents, rivals, leads = np.array(rows, np.int64).reshape(-1, 4).T
    games = np.array([finishes[finish] for finish in distinct], float)
    return Pairs(indices, agents, rivals, (1 + np.sign(leads)) / 2, games)


def fit_ratings(pairs: Pairs, agents: int) -> Ratings:
    # The prior is one drawn game for each agent, shared among its rivals. It keeps the rating
    # finite when an agent wins or loses every game.
    prior_wins = (1 - np.eye(agents)) / (2 * (agents - 1))
    wins = _sum_by_pair(pairs, pairs.result, agents) + prior_wins
    meetings = wins + wins.T
    strength = np.zeros(agents)
    for _ in range(_MOST_NEWTON_STEPS):
        expected = expit(strength[:, None] - strength)
        information = _laplacian(meetings * expected * expected.T)
        # It is singular, because adding a constant to all strengths changes nothing.
        inverse = np.linalg.pinv(information, rcond=1e-13, hermitian=True)
        step = inverse @ (wins - meetings * expected).sum(axis=1)
        if abs(step).max() < 1e-11:
            break
        strength += step / max(1, abs(step).max())

    residuals = pairs.result - expected[pairs.agent, pairs.rival]
    gradients = sparse.csr_array(
        (residuals * np.sqrt(pairs.games[pairs.finish]), (pairs.finish, pairs.agent)),
        shape=(len(pairs.games), agents),
    )
    variance = (gradients.T @ gradients).toarray()
    variance += _laplacian(prior_wins * (expected**2 + expected.T**2))
    ratings = np.round(MEAN_RATING + ELO_SCALE * (strength - strength.mean()), 6)
    return Ratings(ratings, ELO_SCALE**2 * inverse @ variance @ inverse)


def shares_ahead(pairs: Pairs, agents: int) -> tuple[Floats, Floats]:
    """By agent and rival: the games that seated both, and how often the agent finished ahead.

    Where an agent has several seats, its pairs with a rival share that one game.
    """
    keys = (pairs.finish * agents + pairs.agent) * agents + pairs.rival
    _, key_of_pair, counts = np.unique(keys, return_inverse=True, return_counts=True)
    pairs_in_game = counts[key_of_pair]
    games = _sum_by_pair(pairs, 1 / pairs_in_game, agents).round()
    ahead = _sum_by_pair(pairs, pairs.result / pairs_in_game, agents)
    return games, np.divide(ahead, games, out=np.full_like(ahead, np.nan), where=games > 0)


def _sum_by_pair(pairs: Pairs, values: Floats, agents: int) -> Floats:
    """The sum of a value over all games, by agent and rival."""
    sums = np.zeros((agents, agents))
    np.add.at(sums, (pairs.agent, pairs.rival), values * pairs.games[pairs.finish])
    return sums


def _laplacian(weights: Floats) -> Floats:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)
