"""All that is known of older formats. They are brought to today's in memory, not on disk."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.errors import fold

log = logging.getLogger("sushisweep")

EARLIER_MANIFESTS = ("tournament.json",)  # of format 2
_RETIRED = ("racing", "finalists", "playoffgames")  # keys of [study], folded


def migrated(data: dict[str, Any]) -> dict[str, Any]:
    """A manifest."""
    if data["format_version"] == 1:
        data = data | {"sweep": _sweep_of_format_1(data["sweep"]), "fingerprint": "not stored"}
    elif data["format_version"] == 2:  # it kept `iterations` beside another budget
        for agent in (
            _agents_in(data["sweep"]) if "sweep" in data else data["tournament"]["entrants"]
        ):
            if agent.get("budget_ms") or agent.get("budget_calls"):
                agent.pop("iterations", None)
    elif data["format_version"] != 3:
        raise ValueError("its format_version is unknown")
    if "sweep" in data and "revisions" not in data:
        study = data["sweep"]["study"]
        study = {key: value for key, value in study.items() if fold(key) not in _RETIRED}
        if study.get("budget"):  # then our model gave the answer, whatever the key said
            study["sampler"] = "sushisweep" if study["sampler"] != "own" else "own"
        data["sweep"]["study"] = study
        data["revisions"] = [{"change": "the first version", "since": [1, 1, 1]}]
    return data


def migrated_sweep_file(table: Mapping[str, Any]) -> Mapping[str, Any]:
    for name, study in table.items():
        is_study = fold(str(name)) == "study" and isinstance(study, Mapping)
        if is_study and (retired := [key for key in study if fold(str(key)) in _RETIRED]):
            log.warning(
                "[study]: %s can go, as studies have no racing and no play-off.", ", ".join(retired)
            )
            return {**table, name: {key: study[key] for key in study if key not in retired}}
    return table


def migrated_trials(
    entries: list[tuple[str, str, Any]], of_experiments: bool
) -> list[tuple[str, str, Any]]:
    """A study's ledger. Without a budget, its trials were stored one by one."""
    trials = sorted((int(key), trial) for kind, key, trial in entries if kind == "trial")
    if not trials:
        return entries
    rest = [entry for entry in entries if entry[0] != "trial"]
    if of_experiments:
        rows = [
            {"labels": {"trial": number}, "key": f"trial {number}", "games": one["tally"]["games"]}
            for number, one in trials
        ]
        tallies = [("tally", f"trial {number}", one["tally"]) for number, one in trials]
        return [*tallies, ("plan", "experiments", rows), *rest]
    generation = {
        "candidates": [one["values"] for _, one in trials],
        "tallies": [one["tally"] for _, one in trials],
        "numbers": [number for number, _ in trials],
        "pruned": [number for number, one in trials if one["pruned"]],
    }
    return [("generation", "0", generation), *rest]


def sound_rows(table: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of a ledger's plan. Format 2 could set a budget back to one that the start never played."""
    return [
        row
        for row in rows
        if table != "ablation"
        or row["labels"]["parameter"] not in budgets.KEYS
        or not json.loads(row["key"])[2].keys() & budgets.KEYS
    ]


def _agents_in(sweep: dict[str, Any]) -> list[dict[str, Any]]:
    entries = [sweep, *sweep["lineups"], *sweep["experiments"]]
    opponents = [one for entry in entries for one in entry.get("opponents", ())]
    return [*(entry["agent"] for entry in entries if "agent" in entry), *opponents]


def _sweep_of_format_1(sweep: dict[str, Any]) -> dict[str, Any]:
    def agent(stored: dict[str, Any]) -> dict[str, Any]:
        name = Agent(stored["values"], stored["name"]).name  # it left changed presets their names
        return {"base": "basic", "name": name, **stored["values"]}

    def seats(opponents: list[dict[str, Any]]) -> dict[str, Any]:
        return {"players": len(opponents) + 1, "opponents": [*map(agent, opponents)]}

    def experiment(stored: dict[str, Any]) -> dict[str, Any]:
        is_own = stored["lineups"] != sweep["lineups"]
        return {
            "name": stored["name"],
            "fitted": stored["fitted"],
            "published": _given(stored["published"]),
            "agent": agent(stored["agent"]),
            **(seats(stored["lineups"][0]) if is_own else {}),
        }

    def dimension(stored: dict[str, Any]) -> dict[str, Any]:
        keys = ("choices",) if stored["choices"] else ("low", "high", "log", "step")
        return _given({key: stored[key] for key in keys})

    return sweep | {
        "fixed_order": True,  # that release seated opponents as listed
        "agent": agent(sweep["agent"]),
        "lineups": [*map(seats, sweep["lineups"])],
        "space": {stored["name"]: dimension(stored) for stored in sweep["space"]},
        "experiments": [*map(experiment, sweep["experiments"])],
    }


def _given(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}
