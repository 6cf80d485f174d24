"""A tournament's outcomes as tables."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pandas import DataFrame, concat

from sushisweep.arena.tally import wilson, z_score
from sushisweep.comparing.display import Displayed
from sushisweep.comparing.pick_style import pick_rates, unfinished_sets
from sushisweep.comparing.tournament.outcomes import (
    SCORE_SHARES,
    SUMS,
    Outcomes,
    Weighted,
    by_seat,
    mean_score,
)
from sushisweep.comparing.tournament.plan import TournamentPlan
from sushisweep.comparing.tournament.ratings import Meetings, fit_ratings, meetings_of, shares_ahead
from sushisweep.io.values import finite_or_none

_MOST_NAMED_PAIRS = 3
_WEIGHTED = (
    "Some agents joined later, so win rates and scores weigh the games as if all had met equally "
    "often."
)


@dataclass(frozen=True, eq=False, repr=False)
class Tournament(Displayed):
    """Intervals are 95%, and agents come best first. Several numbers of players are pooled."""

    agents: DataFrame
    """name, games, seats, wins, draws; win_rate (by seat), mean_score and rating, each with
    `_low` and `_high`; and above_next, whether it is significantly stronger than the next."""
    by_players: DataFrame
    """players, and the same columns."""
    head_to_head: DataFrame
    """name, rival, games, and ahead with `_low` and `_high`: how often it finished ahead."""
    picks: DataFrame
    """name, round, card, offered, taken, rate."""
    unfinished: DataFrame
    """name, set, begun and unfinished (both a game), share."""
    summary: dict[str, Any]
    """Plain JSON data: agents, by_players, verdict, warnings, games, players, mode, seed, rules."""

    def to_dict(self) -> dict[str, Any]:
        return self.summary

    def __repr__(self) -> str:
        ranking = self.agents[["name", "games", "rating", "win_rate", "mean_score"]]
        return f"{ranking.to_string(index=False)}\n\n{self.summary['verdict']}"


def results_of(
    plan: TournamentPlan, outcomes: Mapping[tuple[int, int], Outcomes], stamp: dict[str, Any]
) -> Tournament:
    """`outcomes` is by wave and the number of players."""
    names, parts = plan.names, {key: (plan.weight(*key), one) for key, one in outcomes.items()}
    pooled = _pooled([*parts.values()])
    meetings, agents = meetings_of(pooled.finishes), _ranking(names, [*parts.values()])
    by_players = concat(
        [_ranking(names, [parts[key] for key in parts if key[1] == one]) for one in plan.players],
        keys=list(plan.players),
        names=["players", "place"],
    )
    by_players = by_players.reset_index("players").reset_index(drop=True)
    order = [*map(names.index, agents["name"])]
    styles = {
        names[agent]: (sums[SUMS.index("seats")], sums[len(SUMS) :])
        for agent, sums in zip(order, pooled.sums[order].tolist(), strict=True)
    }
    summary = {
        "kind": "tournament",
        "agents": agents.to_dict("records"),
        "by_players": by_players.to_dict("records"),
        "verdict": _verdict(agents),
        "warnings": [*plan.notes, *[_WEIGHTED] * bool(plan.last_wave)],
        "games": plan.total_games,
        "players": list(plan.players),
        "mode": plan.mode,
        "seed": plan.seed,
        "rules": plan.rules,
    }
    return Tournament(
        agents,
        by_players,
        _head_to_head(names, order, meetings),
        pick_rates(styles),
        unfinished_sets(styles),
        finite_or_none(summary | stamp),
    )


def _pooled(parts: Weighted) -> Outcomes:
    pooled = Outcomes.none(len(parts[0][1].sums))
    for _, part in parts:
        pooled.add(part)
    return pooled


def _ranking(names: list[str], parts: Weighted) -> DataFrame:
    """Ratings allow for who met whom. Win rates and scores need the weights."""
    outcomes, z = _pooled(parts), z_score(0.95)
    fit = fit_ratings(meetings_of(outcomes.finishes), len(names))
    order, rows = np.argsort(-fit.value, kind="stable").tolist(), []
    for agent, below in itertools.zip_longest(order, order[1:]):
        games, wins, _, seats = outcomes.sums[agent, :4].tolist()
        (draws, win_rate), score = by_seat(parts, agent), mean_score(parts, agent)
        rating, reach = float(fit.value[agent]), round(z * fit.error(agent), 6)
        estimates = {
            "win_rate": [*map(float, win_rate[:3])],
            "mean_score": [float(end) / SCORE_SHARES for end in score[:3]],
            "rating": (rating, rating - reach, rating + reach),
        }
        row = {"name": names[agent], "games": games, "seats": seats, "wins": wins, "draws": draws}
        for name, ends in estimates.items():
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
        is_above = below is None or rating - fit.value[below] > z * fit.error(agent, below)
        rows.append(row | {"above_next": bool(is_above)})
    return DataFrame(rows)


def _head_to_head(names: list[str], order: list[int], meetings: Meetings) -> DataFrame:
    games, ahead = shares_ahead(meetings, len(names))
    rows = []
    for pair in itertools.permutations(order, 2):
        met = int(games[pair])
        ends = wilson(ahead[pair] * met, met)[:3] if met else (np.nan, np.nan, np.nan)
        rows.append((names[pair[0]], names[pair[1]], met, *ends))
    return DataFrame(rows, columns=["name", "rival", "games", "ahead", "ahead_low", "ahead_high"])


def _verdict(agents: DataFrame) -> str:
    """Which neighbours in the ranking do not differ significantly."""
    names = list(agents["name"])
    # Each of these rows is not significantly above the next.
    close = [int(row) for row in agents.index[~agents["above_next"]]]
    if not close:
        return "Each agent is significantly stronger than the next."
    if len(close) <= _MOST_NAMED_PAIRS:
        pairs = "; ".join(f"{names[row]} and {names[row + 1]}" for row in close)
        return f"There is no significant difference between these neighbours: {pairs}."
    starts = [row + 1 for row in close if row - 1 not in close]
    ends = [row + 2 for row in close if row + 1 not in close]
    ranks = ", ".join(f"{start} to {end}" for start, end in zip(starts, ends, strict=True))
    return (
        f"{names[0]} has the highest rating. There is no significant difference between one agent "
        f"and the next within ranks {ranks}."
    )
