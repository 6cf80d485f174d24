"""A ladder or a curve: some agents, each measured at several values of one parameter."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pandas import DataFrame

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import load_agent, stored_agent
from sushisweep.agents.parameters import Plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.fingerprint import play_fingerprint
from sushisweep.arena.matchup import Lineup, derive_seed
from sushisweep.comparing.display import Displayed
from sushisweep.comparing.fitting import Curve, curve_table
from sushisweep.comparing.ladder import Ladder, ladder_of
from sushisweep.comparing.measures import Points
from sushisweep.comparing.setting import Setting
from sushisweep.errors import InputError
from sushisweep.runs.folder import start
from sushisweep.runs.ledger import Ledger
from sushisweep.runs.manifest import Manifest
from sushisweep.runs.measuring import measure

log = logging.getLogger("sushisweep")


@dataclass(frozen=True)
class Series:
    kind: str  # "ladder" or "curve"
    agents: tuple[Agent, ...]
    parameter: str
    values: tuple[Plain, ...]
    setting: Setting
    games: int  # at each value

    @property
    def total_games(self) -> int:
        return self.games * len(self.agents) * len(self.values)

    def to_dict(self) -> dict[str, Any]:
        seats = self.setting.lineup
        return {
            "agents": [*map(stored_agent, self.agents)],
            "parameter": self.parameter,
            "values": self.values,
            "opponents": [*map(stored_agent, seats.opponents)],
            "fixed_order": seats.fixed_order,
            "rules": self.setting.rules,
            "seed": self.setting.seed,
            "games": self.games,
        }

    @classmethod
    def from_dict(cls, kind: str, data: dict[str, Any]) -> "Series":
        agents, opponents = (tuple(map(load_agent, data[key])) for key in ("agents", "opponents"))
        setting = Setting(Lineup(opponents, data["fixed_order"]), data["rules"], data["seed"])
        return cls(kind, agents, data["parameter"], tuple(data["values"]), setting, data["games"])


class CurveTable(Displayed, DataFrame):
    """Any table that is made from it is a plain one."""


def varying(agent: Agent, name: str, by: str) -> Agent:
    """An agent whose parameter is about to be varied. Its own value is named as unused."""
    ((key, size),) = agent.budget.items()
    if name in budgets.KEYS and name != key:
        if key in agent.changes and key != "iterations":
            raise InputError(
                f"an agent has one budget, but {key} = {size:g} is set and {name} comes from "
                f"{by}; remove one"
            )
        if key != "iterations" or key in agent.changes:
            log.warning(
                "%s: %s = %g is not used; %s comes from %s.", agent.name, key, size, name, by
            )
    elif name in agent.changes:
        log.info("%s: its own %s gives way to %s.", agent.name, name, by)
    return agent.without_change_of(name)


def play_series(
    series: Series, arena: Arena, folder: Path | None, stored: Manifest | None
) -> Points:
    """In a folder, every row that it has from any earlier series is kept."""
    setting, seats, rows, prints = series.setting, series.setting.lineup, [], []
    for agent in series.agents:
        for value in series.values:
            varied = agent.replace({series.parameter: value})
            stream = (
                (agent.name, value) if series.kind == "ladder" else (series.parameter, repr(value))
            )
            matchup = setting.matchup(varied, series.games, series.kind, *stream)
            table = [varied, *seats.opponents]
            prints.append(
                folder
                and play_fingerprint([(player, seats.players) for player in table], setting.rules)
            )
            identities = (one.identity for one in table)
            key = derive_seed(
                matchup.seed, prints[-1], setting.rules, seats.fixed_order, *identities
            )
            labels = {"name": agent.name, "parameter": series.parameter, "value": value}
            rows.append((labels, f"{key:x}", matchup))
    plan, fingerprint = json.loads(json.dumps(series.to_dict())), f"{derive_seed(0, *prints):014x}"
    is_new = not stored or (stored.plan, stored.stamp["fingerprint"]) != (plan, fingerprint)
    if folder and is_new:
        if stored:
            Ledger(folder).forget("plan")
        start(folder, series.kind, plan, fingerprint)
    ledger = Ledger(folder)
    measure(arena, ledger, series.kind, rows)
    return ledger.whole(series.kind)


def results_of(series: Series, points: Points) -> Ladder | DataFrame:
    if series.kind == "ladder":
        return ladder_of(points, series.parameter)
    curve = Curve(series.parameter, series.values, [tally for _, tally in points])
    return CurveTable(curve_table([curve]))


def read_series(manifest: Manifest) -> tuple[Series, Points]:
    folder, kind = manifest.path.parent, manifest.kind
    if not (points := Ledger(folder).whole(kind)):
        raise InputError(f"{folder}: this {kind} is unfinished; run the same command to finish it")
    return manifest.parsed(lambda plan: Series.from_dict(kind, plan)), points
