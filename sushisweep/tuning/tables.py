"""The ledger's tallies as tables. RunRecord documents their columns."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pandas import DataFrame

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import Tally, wilson
from sushisweep.comparing.measures import MEASURES, frame, measures
from sushisweep.tuning.inference import FALSE_ALARMS, cost_ratio, holm, two_sided, weighted_win_rate
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Published

_PUBLISHED = [
    f"published_{name}" for name in MEASURES if name.startswith(("win_rate", "mean_score"))
]


def trial_table(study: Study) -> DataFrame:
    sweep, rows = study.sweep, []
    varied = sweep.varied
    for trial in study.trials:
        row = {"trial": trial.index, "state": trial.state, "seconds": trial.tally.seconds}
        row |= trial.values | {"generation": trial.generation, "from_revision": trial.revision}
        if sweep.experiments:
            agent = sweep.experiments[trial.index].agent
            row |= {name: plain(agent[name]) for name in varied if name in agent}
            row["name"] = sweep.experiments[trial.index].name
        rows.append(row | measures(trial.tally))
    named, origin = (["name"], []) if sweep.experiments else ([], ["generation", "from_revision"])
    return frame(rows, "trial", "state", *named, *varied, *MEASURES, "seconds", *origin)


def revision_rows(study: Study) -> list[dict[str, Any]]:
    """Up to its own. Each is compared with the last before it that had other results."""
    rows, before = [], None
    for one in map(study.at, range(1, study.revision.number + 1)):
        revision, tally = one.revision, one.sides.get("best")
        new, reused = games_of(one)
        won = tally.estimate()[:3] if tally else [None] * 3
        row = {"revision": revision.number, "change": revision.change}
        row |= {"search_games": new, "reused_games": reused}
        row |= dict(zip(("win_rate", "win_rate_low", "win_rate_high"), won, strict=True))
        row["against"] = " / ".join(lineup.name for lineup in one.sweep.lineups)
        row |= {"rules": one.sweep.rules, "comparable": revision.setting == study.revision.setting}
        gain: Sequence[float | None] = [None] * 3
        if tally and before and before.revision.setting == revision.setting:
            agents = [
                (own.revision.since.engine, own.best and own.best.identity) for own in (before, one)
            ]
            if agents[0] != agents[1]:  # else any gain would be luck
                gain = difference(tally, before.sides["best"])[:3]
        rows.append(row | dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True)))
        before = one if tally else before
    return rows


def games_of(study: Study) -> tuple[int, int]:
    """Those of its search or its experiments that it played itself, and those that it kept."""
    number, trials = study.revision.number, study.trials
    if study.sweep.space:
        new = sum(one.tally.games for one in trials if one.revision == number)
        return new, sum(one.tally.games for one in trials if one.revision < number)
    plans, stored = study.ledger.plans, Counter[str]()
    for earlier in study.revisions[: number - 1]:
        stored |= {row.key: row.games for row in plans.get(earlier.table("experiments"), ())}
    rows = plans.get(study.revision.table("experiments"), ())
    reused = sum(min(row.games, stored[row.key]) for row in rows)
    return max(0, sum(one.tally.games for one in trials) - reused), reused


def value_of(agent: Agent, name: str) -> Plain:
    """What the agent plays: for a budget that it does not have, the one that it has."""
    return (
        agent.budget_text
        if name in budgets.KEYS and not agent[name]
        else plain(agent.get(name, ""))
    )


def ablation_table(study: Study) -> DataFrame:
    sweep, best = study.sweep, study.centre
    confirmed = (study.sides if study.has("kept") else study.confirmation).get("best")
    rows: list[dict[str, Any]] = []
    for labels, tally in study.measured("ablation"):
        name = labels["parameter"]
        if best is not None and confirmed is not None:
            gain = difference(confirmed, tally, sweep.study.objective)
            row = {"best_value": value_of(best, name), "start_value": value_of(sweep.agent, name)}
            row |= {"gain": gain.value, "gain_low": gain.low, "gain_high": gain.high}
            rows.append(labels | row | measures(tally) | {"p_value": two_sided(gain)})
    for row, p_value in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        row |= {"p_value": p_value, "significant": p_value < FALSE_ALARMS}
    gains = ("gain", "gain_low", "gain_high", "p_value", "significant")
    return frame(rows, "parameter", "best_value", "start_value", *gains, *MEASURES)


def points_table(sides: Mapping[str, Tally]) -> DataFrame:
    rows = [
        {"source": source, "best": points, "start": sides["start"].points[source]}
        for source, points in (sides["best"].points.items() if sides else ())
    ]
    return frame(rows, "source", "best", "start")


def experiment_table(study: Study) -> DataFrame:
    sweep, rows = study.sweep, []
    for labels, tally in study.measured("experiments"):
        index = labels["trial"]
        experiment = sweep.experiments[index]
        row = {
            "trial": index,
            "name": experiment.name,
            "lineups": "; ".join(lineup.name for lineup in sweep.lineups_of(index)),
            "fitted": experiment.fitted,
            "seconds": tally.seconds,
            "games_per_second": tally.games / tally.seconds if tally.seconds else math.nan,
            "branching": tally.branching,
            "tree_depth": tally.tree_depth,
        }
        rows.append(row | measures(tally) | _published(experiment.published))
    return frame(
        rows,
        *("trial", "name", "lineups", "fitted", *MEASURES),
        *("seconds", "games_per_second", "branching", "tree_depth"),
        *("published_games", "published_tier", *_PUBLISHED),
    )


def _published(published: Published) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(_PUBLISHED, math.nan)
    row |= {"published_games": published.games or math.nan, "published_tier": published.tier}
    for name, ends in (("win_rate", published.win_rate), ("mean_score", published.mean_score)):
        if ends is None:
            continue
        low, high = ends
        if low == high:
            row[f"published_{name}"] = low
            if name != "win_rate" or published.games is None:
                continue
            interval = wilson(low * published.games, published.games)
            low, high = interval.low, interval.high
        row |= {f"published_{name}_low": low, f"published_{name}_high": high}
    return row


def contrast_table(study: Study) -> DataFrame:
    sweep = study.sweep
    played = {sweep.experiments[row["trial"]].name: t for row, t in study.measured("experiments")}
    columns = ("name", "difference", "low", "high", "cost_ratio")
    rows = []
    for contrast in sweep.contrasts:
        if contrast.weights.keys() <= played.keys():
            terms = [(weight, played[name]) for name, weight in contrast.weights.items()]
            cells = (contrast.name, *weighted_win_rate(terms), cost_ratio(terms))
            rows.append(dict(zip(columns, cells, strict=True)))
    return frame(rows, *columns)
