"""The ledger's tallies as tables. `RunRecord` documents their columns."""

import math
from collections.abc import Mapping
from typing import Any

from pandas import DataFrame

from sushisweep.agents.parameters import plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import Estimate, Tally, wilson
from sushisweep.comparing.inference import cost_ratio, weighted_win_rate
from sushisweep.comparing.measures import MEASURES, frame, labelled_table, measures
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Published

_PUBLISHED = [
    f"published_{name}" for name in MEASURES if name.startswith(("win_rate", "mean_score"))
]


def trial_table(study: Study) -> DataFrame:
    sweep = study.sweep
    varied = sweep.varied
    rows = []
    for trial in study.trials:
        row = {"trial": trial.index, "state": trial.state, "seconds": trial.tally.seconds}
        row |= trial.values | {"generation": trial.generation, "from_revision": trial.revision}
        if sweep.experiments:
            experiment = sweep.experiments[trial.index]
            agent = experiment.agent
            row |= {name: plain(agent[name]) for name in varied if name in agent}
            row["name"] = experiment.name
        rows.append(row | measures(trial.tally))
    if sweep.experiments:
        return frame(rows, "trial", "state", "name", *varied, *MEASURES, "seconds")
    return frame(
        rows, "trial", "state", *varied, *MEASURES, "seconds", "generation", "from_revision"
    )


def playoff_table(study: Study) -> DataFrame:
    """Only the folders of earlier releases have a play-off."""
    winner = study.winner if study.has("confirmation") else None
    rows = [
        (labels | {"winner": winner is not None and labels["trial"] == winner.index}, tally)
        for labels, tally in study.measured("playoff")
    ]
    return labelled_table(rows, "trial", "winner")


def revision_rows(study: Study) -> list[dict[str, Any]]:
    """For each revision up to the study's own."""
    rows = []
    last_confirmed: Study | None = None
    for number in range(1, study.revision.number + 1):
        version = study.at(number)
        tally = version.sides.get("best")
        new_games, reused_games = _new_and_reused_games(version)
        gain = _gain(last_confirmed, version) if tally and last_confirmed else None
        rows.append(
            {
                "revision": number,
                "change": version.revision.change,
                "search_games": new_games,
                "reused_games": reused_games,
                **_with_interval("win_rate", tally.estimate() if tally else None),
                "against": " / ".join(lineup.name for lineup in version.sweep.lineups),
                "rules": version.sweep.rules_text,
                "comparable": version.revision.conditions == study.revision.conditions,
                **_with_interval("gain", gain),
            }
        )
        if tally:
            last_confirmed = version
    return rows


def _gain(before: Study, after: Study) -> Estimate | None:
    """In confirmed win rate. None against other opponents, or where it could only be luck."""
    if before.revision.conditions != after.revision.conditions:
        return None
    assert before.best and after.best
    is_same_engine = before.revision.since.engine == after.revision.since.engine
    if is_same_engine and before.best.identity == after.best.identity:
        return None
    return difference(after.sides["best"], before.sides["best"])


def _with_interval(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    if estimate is None:
        return dict.fromkeys((name, f"{name}_low", f"{name}_high"))
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _new_and_reused_games(study: Study) -> tuple[int, int]:
    """Of its search or its experiments: those that it played, and those of earlier revisions."""
    number = study.revision.number
    trials = study.trials
    if study.sweep.space:
        new = sum(trial.tally.games for trial in trials if trial.revision == number)
        reused = sum(trial.tally.games for trial in trials if trial.revision < number)
        return new, reused
    plans = study.ledger.plans
    earlier_games: dict[str, int] = {}
    for revision in study.revisions[: number - 1]:
        for row in plans.get(revision.table("experiments"), ()):
            earlier_games[row.key] = max(row.games, earlier_games.get(row.key, 0))
    rows = plans.get(study.revision.table("experiments"), ())
    reused = sum(min(row.games, earlier_games.get(row.key, 0)) for row in rows)
    return max(0, sum(trial.tally.games for trial in trials) - reused), reused


def points_table(sides: Mapping[str, Tally]) -> DataFrame:
    rows = []
    if sides:
        for source, points in sides["best"].points.items():
            rows.append({"source": source, "best": points, "start": sides["start"].points[source]})
    return frame(rows, "source", "best", "start")


def experiment_table(study: Study) -> DataFrame:
    sweep = study.sweep
    rows = []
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
        rows.append(row | measures(tally) | _published_columns(experiment.published))
    labelling = ("trial", "name", "lineups", "fitted")
    costs = ("seconds", "games_per_second", "branching", "tree_depth")
    published = ("published_games", "published_tier", *_PUBLISHED)
    return frame(rows, *labelling, *MEASURES, *costs, *published)


def _published_columns(published: Published) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(_PUBLISHED, math.nan)
    row["published_games"] = published.games or math.nan
    row["published_tier"] = published.tier
    for name, ends in (("win_rate", published.win_rate), ("mean_score", published.mean_score)):
        if ends is None:
            continue
        column = f"published_{name}"
        low, high = ends
        if low != high:
            row |= {f"{column}_low": low, f"{column}_high": high}
            continue
        row[column] = low
        if name == "win_rate" and published.games is not None:
            interval = wilson(low * published.games, published.games)
            row |= {f"{column}_low": interval.low, f"{column}_high": interval.high}
    return row


def contrast_table(study: Study) -> DataFrame:
    """Of the contrasts whose experiments have all been played."""
    sweep = study.sweep
    tallies = {
        sweep.experiments[labels["trial"]].name: tally
        for labels, tally in study.measured("experiments")
    }
    rows = []
    for contrast in sweep.contrasts:
        if not all(name in tallies for name in contrast.weights):
            continue
        terms = [(weight, tallies[name]) for name, weight in contrast.weights.items()]
        value, low, high = weighted_win_rate(terms)
        rows.append(
            {
                "name": contrast.name,
                "difference": value,
                "low": low,
                "high": high,
                "cost_ratio": cost_ratio(terms),
            }
        )
    return frame(rows, "name", "difference", "low", "high", "cost_ratio")
