"""All that is known of older formats. They are brought to today's in memory, not on disk."""

import json
import logging
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.arena.signature import PROBES, play_fingerprint

log = logging.getLogger("sushisweep")

EARLIER_MANIFESTS = ("tournament.json",)  # of format 2
_FORMAT_1_PROBES, _FORMAT_1_PLAY = 8, "1f141be945c729"


def migrated(data: dict[str, Any]) -> dict[str, Any]:
    """A manifest."""
    if data["format_version"] == 1:
        sweep = _sweep_of_format_1(data["sweep"])
        return data | {"sweep": sweep, "fingerprint": None, "flat_budgets": True}
    if data["format_version"] == 2:  # it kept `iterations` beside another budget
        for agent in (
            _agents_in(data["sweep"]) if "sweep" in data else data["tournament"]["entrants"]
        ):
            if agent.get("budget_ms") or agent.get("budget_calls"):
                agent.pop("iterations", None)
    elif data["format_version"] != 3:
        raise ValueError("its format_version is unknown")
    return data


def sound_rows(table: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of a ledger's plan. Format 2 could set a budget back to one that the start never played."""
    return [
        row
        for row in rows
        if table != "ablation"
        or row["labels"]["parameter"] not in budgets.KEYS
        or not json.loads(row["key"])[2].keys() & budgets.KEYS
    ]


def fingerprint_of(stamp: dict[str, Any], today: str) -> str:
    """Format 1 stored none. Its agents play as they did if all of its features do."""
    if stamp["fingerprint"]:
        return str(stamp["fingerprint"])
    play = play_fingerprint(map(Agent, PROBES[:_FORMAT_1_PROBES]), "official")
    return today if play == _FORMAT_1_PLAY else "that of format 1"


def as_first_read(
    sweep: dict[str, Any], stored: dict[str, Any], stamp: dict[str, Any]
) -> dict[str, Any]:
    """A sweep that resumes a folder. Format 1 turned every budget of TAG's into iterations."""
    for agent, earlier in zip(_agents_in(sweep), _agents_in(stored), strict=False):
        if stamp.get("flat_budgets") and "iterations" not in agent:
            log.warning("%s keeps the iterations that its budget first became.", agent["name"])
            agent |= {"budget_ms": 0, "budget_calls": 0, "tag_speed": 1}
            agent["iterations"] = earlier["iterations"]
    return sweep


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
