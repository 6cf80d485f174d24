"""An agent's win rate and mean score in a tournament, with 95% intervals.

Games may have unequal weights, and the seats of one game are not independent. So each interval is
the usual one (Wilson's, or Student's t) for an effective number of independent games (Kish, "Survey
Sampling", 1965).
"""

from typing import Any

import numpy as np

from sushisweep.arena.tally import Estimate, Tally, wilson
from sushisweep.comparing.tournament.outcomes import SCORE_UNITS, Finish, Weighted


def win_rate(groups: Weighted, agent: int) -> Estimate:
    """The share of the agent's seats that took first place alone.

    Its variance v is that of a ratio estimator with the game as the cluster, and the effective
    number of games is rate * (1 - rate) / v.
    """
    rows = []
    for weight, outcomes in groups:
        for finish, count in outcomes.finishes.items():
            own_seats = sum(seated == agent for _, seated in finish)
            rows.append((count, weight, own_seats, _in_first_place(finish) == [agent]))
    games, weights, seats, wins = np.array(sorted(rows), float).T
    weighted_games = games * weights
    weighted_seats = weighted_games @ seats
    rate = (weighted_games @ wins) / weighted_seats
    variance = (weighted_games * weights) @ (wins - rate * seats) ** 2 / weighted_seats**2
    if variance > 1e-20:
        effective_games = round(rate * (1 - rate) / variance)
    else:
        effective_games = round(games @ (seats * weights > 0))
    return wilson(rate * effective_games, effective_games)


def drawn_seats(groups: Weighted, agent: int) -> int:
    """How many of the agent's seats shared first place."""
    seats = 0
    for _, outcomes in groups:
        for finish, games in outcomes.finishes.items():
            leaders = _in_first_place(finish)
            if len(leaders) > 1:
                seats += games * leaders.count(agent)
    return seats


def mean_score(groups: Weighted, agent: int) -> Estimate:
    """The effective number of games is (sum of weights)^2 / (sum of squared weights)."""
    weights = np.array([weight for weight, _ in groups])
    own_sums = [outcomes.sums_of(agent) for _, outcomes in groups]
    sums = np.array([(own.games, own.score, own.score_squares) for own in own_sums], float)
    games = sums[:, 0]
    effective_games, score, squares = weights @ sums * (weights @ games) / (weights**2 @ games)
    whole_games = round(effective_games)
    scaled: dict[str, Any] = {
        "score": score * whole_games / effective_games,
        "score_squares": squares * whole_games / effective_games,
    }
    in_units = Tally(games=whole_games, **scaled).estimate("mean_score")
    return Estimate(*(float(figure) / SCORE_UNITS for figure in in_units))


def _in_first_place(finish: Finish) -> list[int]:
    return [agent for ahead, agent in finish if ahead == 0]
