"""The ledger's tallies as tables. RunRecord documents their columns."""

import math
from collections.abc import Mapping
from typing import Any

from pandas import DataFrame

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import Tally, wilson
from sushisweep.comparing.measures import MEASURES, frame, measures
from sushisweep.tuning.inference import FALSE_ALARMS, cost_ratio, holm, two_sided, weighted_win_rate
from sushisweep.tuning.sweep import Published, Sweep
from sushisweep.tuning.trials import StudyLedger

_PUBLISHED = [
    f"published_{name}" for name in MEASURES if name.startswith(("win_rate", "mean_score"))
]


def trial_table(sweep: Sweep, ledger: StudyLedger) -> DataFrame:
    varied, rows = sweep.varied, []
    for index, trial in sorted(ledger.trials.items()):
        row = {"trial": index, "state": trial.state, "seconds": trial.tally.seconds}
        row |= trial.values
        if sweep.experiments:
            agent = sweep.experiments[index].agent
            row |= {name: plain(agent[name]) for name in varied if name in agent}
            row["name"] = sweep.experiments[index].name
        rows.append(row | measures(trial.tally))
    named = ["name"] if sweep.experiments else []
    table = frame(rows, "trial", "state", *named, *varied, *MEASURES, "seconds")
    if sweep.study.budget:
        sizes = [len(generation.tallies) for generation in ledger.generations.values()]
        table["generation"] = [index for index, size in enumerate(sizes) for _ in range(size)]
    return table


def value_of(agent: Agent, name: str) -> Plain:
    """What the agent plays: for a budget that it does not have, the one that it has."""
    return (
        agent.budget_text
        if name in budgets.KEYS and not agent[name]
        else plain(agent.get(name, ""))
    )


def ablation_table(
    sweep: Sweep, ledger: StudyLedger, best: Agent | None, confirmed: Tally | None
) -> DataFrame:
    rows: list[dict[str, Any]] = []
    for labels, tally in ledger.measured("ablation"):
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


def experiment_table(sweep: Sweep, ledger: StudyLedger) -> DataFrame:
    rows = []
    for index, experiment in enumerate(sweep.experiments):
        if index not in ledger.trials:
            continue
        tally = ledger.trials[index].tally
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


def contrast_table(sweep: Sweep, ledger: StudyLedger) -> DataFrame:
    played = {
        experiment.name: ledger.trials[index].tally
        for index, experiment in enumerate(sweep.experiments)
        if index in ledger.trials
    }
    columns = ("name", "difference", "low", "high", "cost_ratio")
    rows = []
    for contrast in sweep.contrasts:
        if contrast.weights.keys() <= played.keys():
            terms = [(weight, played[name]) for name, weight in contrast.weights.items()]
            cells = (contrast.name, *weighted_win_rate(terms), cost_ratio(terms))
            rows.append(dict(zip(columns, cells, strict=True)))
    return frame(rows, *columns)
