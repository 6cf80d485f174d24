"""Older formats of run.json, brought to today's in memory. The folder stays as it is."""

from typing import Any

from sushisweep.agent import Agent
from sushisweep.formats.sweep_file import load_sweep, sweep_table
from sushisweep.sweep import Sweep


def with_flat_budgets(sweep: Sweep, stored: Sweep) -> Sweep:
    """As format 1 read its TAG files: with every budget turned into the stored iterations."""
    table = sweep_table(sweep)
    for agent, earlier in zip(_agents_in(table), _agents_in(sweep_table(stored)), strict=False):
        if "iterations" not in agent and "iterations" in earlier:
            off = {"budget_ms": 0, "budget_calls": 0, "tag_speed": 1}
            agent |= off | {"iterations": earlier["iterations"]}
    return load_sweep(table)


def _agents_in(table: dict[str, Any]) -> list[dict[str, Any]]:
    entries = [table, *table["lineups"], *table["experiments"]]
    opponents = [one for entry in entries for one in entry.get("opponents", ())]
    return [*(entry["agent"] for entry in entries if "agent" in entry), *opponents]


def with_one_budget(agents: list[dict[str, Any]]) -> None:
    """Format 2 kept `iterations` beside another budget."""
    for agent in agents:
        if agent.get("budget_ms") or agent.get("budget_calls"):
            agent.pop("iterations", None)


def migrated(data: dict[str, Any]) -> dict[str, Any]:
    if data["format_version"] == 1:
        return data | {"sweep": _sweep_of_format_1(data["sweep"]), "flat_budgets": True}
    with_one_budget(_agents_in(data["sweep"]))
    return data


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
