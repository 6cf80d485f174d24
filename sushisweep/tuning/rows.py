"""Plans the rows of a study's tables, with one row in the ledger for each condition.

Each table and agent has a random stream of its own, so no figure comes from games that chose it.
A row's key names all that its games depend on. So a later revision finds those that still apply.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.arena.matchup import derive_seed
from sushisweep.runs.measuring import Row
from sushisweep.tuning.conditions import Condition, identity_under, spread
from sushisweep.tuning.study import CONDITION, Study

Labels = dict[str, Any]


def fresh_rows(
    study: Study,
    table: str,
    labels: Labels,
    agent: Agent,
    games: int,
    conditions: Sequence[Condition] | None = None,
) -> list[Row]:
    """The games are divided among the conditions, which are the sweep's unless others are given."""
    sweep = study.sweep
    conditions = conditions or sweep.conditions

    def key(context: str | None) -> str:
        # Changes, not whole agents: a parameter added by a later release must move no seed.
        parts = [table, context, sweep.changes(agent), labels.get("parameter")]
        return json.dumps(parts, sort_keys=True)

    matchups = spread(conditions, agent, derive_seed(sweep.seed, "fresh", key(None)), games)
    if table in ("confirmation", "kept"):
        matchups = {place: replace(matchup, watch="style") for place, matchup in matchups.items()}
    context = f"{context_of(study, conditions, agent):x}"
    return [
        (
            labels | _place_label(place, conditions),
            key(context + _suffix(place, conditions)),
            matchup,
        )
        for place, matchup in matchups.items()
    ]


def experiment_rows(study: Study) -> list[Row]:
    """Their order and names change no game. Two equal experiments play different games."""
    sweep = study.sweep
    rows = []
    repeats = Counter[int]()
    for index, experiment in enumerate(sweep.experiments):
        conditions = sweep.conditions_of(index)
        context = context_of(study, conditions, experiment.agent)
        repeats[context] += 1
        players = [
            player.values_text
            for condition in conditions
            for player in (condition.applied_to(experiment.agent), *condition.lineup.opponents)
        ]
        seed = derive_seed(sweep.seed, "experiment", repeats[context], *players)
        key = f"experiment {context:x} {repeats[context]}"
        matchups = spread(conditions, experiment.agent, seed, sweep.study.games)
        for place, matchup in matchups.items():
            labels = {"trial": index} | _place_label(place, conditions)
            rows.append((labels, key + _suffix(place, conditions), matchup))
    return rows


def context_of(study: Study, conditions: Sequence[Condition], agent: Agent) -> int:
    """A hash of what decides this agent's games: the seed, engine, rules and players."""
    engine = study.revision.since.engine
    return derive_seed(study.sweep.seed, engine, *identity_under(conditions, agent))


def _place_label(place: int, conditions: Sequence[Condition]) -> Labels:
    return {CONDITION: place} if len(conditions) > 1 else {}


def _suffix(place: int, conditions: Sequence[Condition]) -> str:
    return f" under {place}" if len(conditions) > 1 else ""
