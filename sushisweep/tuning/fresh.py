"""The games after the search: play-off, confirmation, curves, heat map and ablation.

Each table and agent has a random stream of its own, so no figure comes from games that chose it.
"""

import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import Matchup, derive_seed
from sushisweep.errors import InputError
from sushisweep.runs.measuring import measure
from sushisweep.tuning.inference import importance
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.standings import finalists, merit
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import StudyLedger, Trial
from sushisweep.tuning.verdict import is_worse

HEAT_MAP_SIDE = 5

_Row = tuple[dict[str, Any], Agent]


def _curve_points(sweep: Sweep) -> int:
    return 17 if sweep.study.budget else 7


def expected_games(sweep: Sweep) -> dict[str, int]:
    """About what each table will cost, for the progress bar."""
    study, tuned = sweep.study, len(sweep.space)
    points = sum(len(dimension.spread(_curve_points(sweep))) for dimension in sweep.space)
    return {
        "playoff": 0
        if study.budget
        else min(study.finalists + bool(tuned), study.trials) * study.playoff_games,
        "confirmation": 2 * study.confirm_games,
        "curves": (points + bool(tuned)) * study.curve_games,
        "heat_map": (tuned > 1) * HEAT_MAP_SIDE**2 * study.curve_games,
        "ablation": tuned * study.curve_games,
    }


@dataclass
class FreshGames:
    sweep: Sweep
    ledger: StudyLedger
    arena: Arena
    meanwhile: Callable[[], None]

    def play(self) -> None:
        winner = self.ledger.answer or self._play_off()
        best = self.sweep.agent_of(winner.index, winner.values)
        sides = {"best": best, "start": self.sweep.agent}
        rows = [({"side": side, "trial": winner.index}, agent) for side, agent in sides.items()]
        self._measure("confirmation", rows, self.sweep.study.confirm_games)
        confirmed = {row["side"]: tally for row, tally in self.ledger.measured("confirmation")}
        if is_worse(self.sweep, best, confirmed):
            # These games have now chosen the start agent, so others must measure it.
            best = self.sweep.agent
            self._measure("kept", rows[1:], self.sweep.study.confirm_games)
        if games := self.sweep.study.curve_games:
            self._measure("curves", self._curve_rows(best), games)
            self._measure("ablation", self._ablation_rows(best), games, winner.index)
            self._measure("heat_map", self._heat_map_rows(best), games)

    def _play_off(self) -> Trial:
        entrants = finalists(self.sweep, self.ledger.trials)
        rows = [
            ({"trial": one.index}, self.sweep.agent_of(one.index, one.values)) for one in entrants
        ]
        self._measure("playoff", rows if len(rows) > 1 else [], self.sweep.study.playoff_games)
        results = {labels["trial"]: tally for labels, tally in self.ledger.measured("playoff")}
        if not results:
            return entrants[0]
        return max(entrants, key=lambda one: merit(self.sweep, one.index, results[one.index]))

    def _curve_rows(self, best: Agent) -> list[_Row]:
        return [
            ({"parameter": dimension.name, "value": value}, best.replace({dimension.name: value}))
            for dimension in self.sweep.space
            for value in self._curve_values(dimension, plain(best[dimension.name]))
        ]

    def _curve_values(self, dimension: Dimension, best: Plain) -> list[Plain]:
        own = [] if dimension.name == "iterations" and not best else [best]  # of another budget
        values = list(dict.fromkeys([*dimension.spread(_curve_points(self.sweep)), *own]))
        return values if isinstance(best, str) else sorted(values, key=float)

    def _ablation_rows(self, best: Agent) -> list[_Row]:
        start = self.sweep.agent
        rows: dict[Agent, dict[str, Any]] = {}
        for name in self.sweep.varied:
            if name in start and start[name] != best.get(name, start[name]):
                with suppress(InputError):  # a lower bound may not fit the tuned upper one
                    rows.setdefault(best.set_back(name, start), {"parameter": name})
        return [(labels, agent) for agent, labels in rows.items()]

    def _heat_map_rows(self, best: Agent) -> list[_Row]:
        ranked = importance(self.ledger.measured("curves"), self.sweep.study.objective)
        if len(ranked) < 2:
            return []
        x, y = (entry.parameter for entry in ranked[:2])
        return [
            (
                {"x_parameter": x, "x": across, "y_parameter": y, "y": up},
                best.replace({x: across, y: up}),
            )
            for across, up in itertools.product(self._axis(x), self._axis(y))
        ]

    def _axis(self, name: str) -> list[Plain]:
        dimension = next(dimension for dimension in self.sweep.space if dimension.name == name)
        return dimension.spread(HEAT_MAP_SIDE)[: 2 * HEAT_MAP_SIDE]

    def _measure(self, table: str, rows: list[_Row], games: int, trial: int = 0) -> None:
        """Rows that name no trial are played against the opponents of `trial`."""
        keyed, watch = [], "style" if table in ("confirmation", "kept") else ""
        for labels, agent in rows:
            lineups = self.sweep.lineups_of(labels.get("trial", trial))
            # Changes, not whole agents: a parameter added by a later release must move no key.
            own_tables = None if lineups == self.sweep.lineups else labels.get("trial", trial)
            parts = [table, own_tables, self.sweep.changes(agent)]
            if self.sweep.study.budget:  # curves share no point, whose luck would show in them all
                parts.append(labels.get("parameter"))
            key = json.dumps(parts, sort_keys=True)
            seed = derive_seed(self.sweep.seed, "fresh", key)
            keyed.append(
                (labels, key, Matchup(agent, lineups, self.sweep.rules, seed, games, watch=watch))
            )
        measure(self.arena, self.ledger, table, keyed, self.meanwhile)
