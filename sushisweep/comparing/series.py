"""A ladder or a curve: some agents, each measured at several values of one parameter."""

import itertools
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
from sushisweep.arena.matchup import Lineup, Matchup, derive_seed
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
        lineup = self.setting.lineup
        return {
            "agents": [stored_agent(agent) for agent in self.agents],
            "parameter": self.parameter,
            "values": self.values,
            "opponents": [stored_agent(agent) for agent in lineup.opponents],
            "fixed_order": lineup.fixed_order,
            "rules": self.setting.rules,
            "seed": self.setting.seed,
            "games": self.games,
        }

    @classmethod
    def from_dict(cls, kind: str, data: dict[str, Any]) -> "Series":
        lineup = Lineup(tuple(map(load_agent, data["opponents"])), data["fixed_order"])
        return cls(
            kind=kind,
            agents=tuple(map(load_agent, data["agents"])),
            parameter=data["parameter"],
            values=tuple(data["values"]),
            setting=Setting(lineup, data["rules"], data["seed"]),
            games=data["games"],
        )

    def matchup(self, agent: Agent, value: Plain) -> Matchup:
        """The games of one agent at one value, which no other point shares."""
        stream = (agent.name, value) if self.kind == "ladder" else (self.parameter, repr(value))
        varied = agent.replace({self.parameter: value})
        return self.setting.matchup(varied, self.games, self.kind, *stream)


class CurveTable(Displayed, DataFrame):
    """A curve that shows its figure in a notebook. Tables derived from it are plain ones."""


def varying(agent: Agent, parameter: str, by: str) -> Agent:
    """Prepare an agent for having a parameter varied, and say which of its settings that replaces.

    `by` names what varies it, for the messages.
    """
    [(own_budget, size)] = agent.budget.items()
    if parameter in budgets.KEYS and parameter != own_budget:
        was_set = own_budget in agent.changes
        if was_set and own_budget != "iterations":
            raise InputError(
                f"an agent has one budget, but {own_budget} = {size:g} is set and {parameter} "
                f"comes from {by}; remove one"
            )
        if was_set or own_budget != "iterations":
            message = "%s: %s = %g is not used; %s comes from %s."
            log.warning(message, agent.name, own_budget, size, parameter, by)
    elif parameter in agent.changes:
        log.info("%s: its own %s is replaced by the values of %s.", agent.name, parameter, by)
    return agent.without_change_of(parameter)


def play_series(
    series: Series, arena: Arena, folder: Path | None, stored: Manifest | None
) -> Points:
    """Measure every point. A folder's stored games are reused, also those of an earlier series."""
    lineup, rules = series.setting.lineup, series.setting.rules
    rows = []
    fingerprints = []
    for agent, value in itertools.product(series.agents, series.values):
        matchup = series.matchup(agent, value)
        table = [matchup.agent, *lineup.opponents]
        fingerprint = None
        if folder:
            seated = [(player, lineup.players) for player in table]
            fingerprint = "".join(play_fingerprint([seat], rules) for seat in seated)
        fingerprints.append(fingerprint)
        identities = [player.identity for player in table]
        key = derive_seed(matchup.seed, fingerprint, rules, lineup.fixed_order, *identities)
        labels = {"name": agent.name, "parameter": series.parameter, "value": value}
        rows.append((labels, f"{key:x}", matchup))
    if folder:
        _store_plan(series, f"{derive_seed(0, *fingerprints):014x}", folder, stored)
    ledger = Ledger(folder)
    measure(arena, ledger, series.kind, rows)
    return ledger.whole(series.kind)


def _store_plan(series: Series, fingerprint: str, folder: Path, stored: Manifest | None) -> None:
    plan = json.loads(json.dumps(series.to_dict()))  # as it will be read back
    if stored:
        if stored.plan == plan and stored.stamp["fingerprint"] == fingerprint:
            return
        Ledger(folder).forget("plan")
    start(folder, series.kind, plan, fingerprint)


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
