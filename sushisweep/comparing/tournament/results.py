"""A tournament's outcomes as tables."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pandas import DataFrame, concat
from scipy.special import ndtr

from sushisweep.arena.tally import Estimate, wilson, z_score
from sushisweep.comparing.display import Displayed
from sushisweep.comparing.inference import ERROR_RATE, holm
from sushisweep.comparing.measures import interval_columns
from sushisweep.comparing.pick_style import pick_rates, unfinished_sets
from sushisweep.comparing.tournament.estimates import drawn_seats, mean_score, win_rate
from sushisweep.comparing.tournament.outcomes import Outcomes, Weighted
from sushisweep.comparing.tournament.plan import TournamentPlan
from sushisweep.comparing.tournament.ratings import fit_ratings, pairs_of, shares_ahead
from sushisweep.io.values import finite_or_none

_MOST_NAMED_PAIRS = 3
_WEIGHTING_NOTE = (
    "Some agents joined later, so the win rates and scores are weighted as if all had met equally "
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
    """name, rival, games, and ahead with `_low` and `_high`: how often it finished ahead.
    These are NaN for a pair that never met."""
    picks: DataFrame
    """name, round, card, offered, taken, rate."""
    unfinished: DataFrame
    """name, set, begun and unfinished (both per game), share."""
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
    """`outcomes` is by wave and by the number of players."""
    names = plan.names
    groups = []
    groups_by_players = defaultdict(list)
    for (wave, players), group_outcomes in outcomes.items():
        group = plan.weight(wave, players), group_outcomes
        groups.append(group)
        groups_by_players[players].append(group)

    agents = _ranking(names, groups)
    rankings = [_ranking(names, groups_by_players[players]) for players in plan.players]
    by_players = concat(rankings, keys=list(plan.players), names=["players", "place"])
    by_players = by_players.reset_index("players").reset_index(drop=True)

    pooled = _pooled(groups)
    order = [names.index(name) for name in agents["name"]]
    styles = {
        names[agent]: (pooled.sums_of(agent).seats, pooled.style_of(agent)) for agent in order
    }
    warnings = list(plan.notes)
    if plan.last_wave:
        warnings.append(_WEIGHTING_NOTE)
    summary = {
        "kind": "tournament",
        "agents": agents.to_dict("records"),
        "by_players": by_players.to_dict("records"),
        "verdict": " ".join([_verdict(agents), *_reversals(names, order, groups_by_players)]),
        "warnings": warnings,
        "games": plan.total_games,
        "players": list(plan.players),
        "mode": plan.mode,
        "seed": plan.seed,
        "rules": plan.rules,
    }
    return Tournament(
        agents=agents,
        by_players=by_players,
        head_to_head=_head_to_head(names, order, pooled),
        picks=pick_rates(styles),
        unfinished=unfinished_sets(styles),
        summary=finite_or_none(summary | stamp),
    )


def _pooled(groups: Weighted) -> Outcomes:
    """All the games, without their weights."""
    _, first = groups[0]
    pooled = Outcomes.empty(agents=len(first.sums))
    for _, outcomes in groups:
        pooled.add(outcomes)
    return pooled


def _ranking(names: list[str], groups: Weighted) -> DataFrame:
    """Ratings allow for who met whom, so only win rates and scores need the weights."""
    pooled = _pooled(groups)
    ratings = fit_ratings(pairs_of(pooled.finishes), len(names))
    z = z_score(0.95)
    order = np.argsort(-ratings.value, kind="stable").tolist()
    rows = []
    for agent, next_agent in itertools.zip_longest(order, order[1:]):
        sums = pooled.sums_of(agent)
        rating = float(ratings.value[agent])
        error = ratings.error(agent)
        half_width = round(z * error, 6)
        rating_estimate = Estimate(rating, rating - half_width, rating + half_width, error)
        is_above_next = True
        if next_agent is not None:
            lead = rating - ratings.value[next_agent]
            is_above_next = bool(lead > z * ratings.error(agent, next_agent))
        rows.append(
            {
                "name": names[agent],
                "games": sums.games,
                "seats": sums.seats,
                "wins": sums.wins,
                "draws": drawn_seats(groups, agent),
                **interval_columns("win_rate", win_rate(groups, agent)),
                **interval_columns("mean_score", mean_score(groups, agent)),
                **interval_columns("rating", rating_estimate),
                "above_next": is_above_next,
            }
        )
    return DataFrame(rows)


def _head_to_head(names: list[str], order: list[int], outcomes: Outcomes) -> DataFrame:
    games_by_pair, shares = shares_ahead(pairs_of(outcomes.finishes), len(names))
    rows = []
    for agent, rival in itertools.permutations(order, 2):
        games = int(games_by_pair[agent, rival])
        row = {"name": names[agent], "rival": names[rival], "games": games}
        if games:
            row |= interval_columns("ahead", wilson(shares[agent, rival] * games, games))
        rows.append(row)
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
        f"and the next within ranks {ranks}. Agents further apart may still differ."
    )


def _reversals(
    names: list[str], order: list[int], groups_by_players: Mapping[int, Weighted]
) -> list[str]:
    """Sentences on the numbers of players at which the pooled order does not hold."""
    if len(groups_by_players) < 2:
        return []
    cases = []
    p_values = []
    for players, groups in sorted(groups_by_players.items()):
        ratings = fit_ratings(pairs_of(_pooled(groups).finishes), len(names))
        for upper, lower in itertools.combinations(order, 2):
            lead = ratings.value[upper] - ratings.value[lower]
            cases.append((players, f"{names[lower]} is significantly stronger than {names[upper]}"))
            p_values.append(float(ndtr(lead / max(ratings.error(upper, lower), 1e-9))))
    found = [case for case, p in zip(cases, holm(p_values), strict=True) if p < ERROR_RATE]
    if not found:
        return ["At no number of players is this order significantly reversed."]
    sentences = ["The order depends on the number of players."]
    for players, own in itertools.groupby(found, key=lambda case: case[0]):
        pairs = [text for _, text in own]
        named = "; ".join(pairs[:_MOST_NAMED_PAIRS])
        more = len(pairs) - _MOST_NAMED_PAIRS
        rest = f"; and {more} more of the pairs change places" if more > 0 else ""
        sentences.append(f"With {players} players, {named}{rest}.")
    return sentences
