"""The games outside the search: experiments, confirmation, curves, ablation and heat map.

Each table and agent has a random stream of its own, so no figure comes from games that chose it.
A row's key names all that its games depend on, so a later revision keeps those that still apply.
"""

import itertools
import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import Matchup, derive_seed
from sushisweep.errors import InputError
from sushisweep.runs.measuring import Row, measure
from sushisweep.tuning.curves import ROUNDS, fitted_curves, importance, next_games
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep

CURVE_POINTS, HEAT_MAP_SIDE = 17, 5


def expected_games(sweep: Sweep) -> dict[str, int]:
    """About what each table will cost, for the progress bar."""
    study, tuned = sweep.study, len(sweep.space)
    if sweep.experiments:
        return {"experiments": len(sweep.experiments) * study.games}
    points = sum(len(dimension.spread(CURVE_POINTS)) for dimension in sweep.space)
    return {
        "confirmation": 2 * study.confirm_games,
        **{table: round(share * points * study.curve_games) for table, share in ROUNDS.items()},
        "ablation": tuned * study.curve_games,
        "heat_map": (tuned > 1) * HEAT_MAP_SIDE**2 * study.curve_games,
    }


def _context(study: Study, agent: Agent, trial: int = 0) -> int:
    sweep, engine = study.sweep, study.revision.since.engine
    opponents = (seats.identity for seats in sweep.lineups_of(trial))
    return derive_seed(sweep.seed, engine, sweep.rules, agent.identity, *opponents)


def experiment_rows(study: Study) -> list[Row]:
    """Neither their order nor their names matter, and equal ones have games of their own."""
    sweep, rows, met = study.sweep, [], Counter[int]()
    for index, agent in enumerate(one.agent for one in sweep.experiments):
        lineups, context = sweep.lineups_of(index), _context(study, agent, index)
        met[context] += 1
        seated = (one.values_text for lineup in lineups for one in (agent, *lineup.opponents))
        seed = derive_seed(sweep.seed, "experiment", met[context], *seated)
        matchup = Matchup(agent, lineups, sweep.rules, seed, sweep.study.games)
        rows.append(({"trial": index}, f"experiment {context:x} {met[context]}", matchup))
    return rows


@dataclass
class FreshGames:
    study: Study
    arena: Arena
    on_table: Callable[[str], None] = lambda _: None

    def play_experiments(self) -> None:
        self._measure("experiments", experiment_rows(self.study))

    def confirm_and_explain(self) -> None:
        study, sweep, winner = self.study, self.study.sweep, self.study.winner
        assert winner is not None
        games, best = sweep.study.confirm_games, sweep.agent.replace(winner.values)
        confirmed, start = (
            self._row("confirmation", {"side": side, "trial": winner.index}, agent, games)
            for side, agent in (("best", best), ("start", sweep.agent))
        )
        self._measure("confirmation", [confirmed, start])
        if study.is_rejected:  # these games have now chosen the start, so others must measure it
            best, confirmed = sweep.agent, self._row("kept", start[0], sweep.agent, games)
            self._measure("kept", [confirmed])
        if games := sweep.study.curve_games:
            self._play_curves(best, confirmed)
            for table, rows in (("ablation", self._ablated), ("heat_map", self._heat_map)):
                self._measure(table, [self._row(table, *row, games) for row in rows(best)])

    def _play_curves(self, best: Agent, confirmed: Row) -> None:
        """Every curve passes through the best agent, whose confirmation is that point."""
        sweep, (first, *later) = self.study.sweep, ROUNDS
        rows, each = [], sweep.study.curve_games
        for dimension in sweep.space:
            own = plain(best[dimension.name])
            for value in self._curve_values(dimension, own):
                row = self._point(
                    first, best, dimension.name, value, max(1, round(ROUNDS[first] * each))
                )
                rows.append((row[0], *confirmed[1:]) if value == own else row)
        self._measure(first, rows)
        points = sum(key != confirmed[1] for _, key, _ in rows)
        for done, table in enumerate(later, start=1):
            curves = fitted_curves(self.study, done)
            wanted = next_games(curves, int(ROUNDS[table] * each * points), each)
            self._measure(
                table, [self._point(table, best, *point, n) for point, n in wanted.items()]
            )

    def _point(self, table: str, best: Agent, name: str, value: Plain, games: int) -> Row:
        labels = {"parameter": name, "value": value}
        return self._row(table, labels, best.replace({name: value}), games)

    def _curve_values(self, dimension: Dimension, best: Plain) -> list[Plain]:
        own = [] if dimension.name == "iterations" and not best else [best]  # of another budget
        values = list(dict.fromkeys([*dimension.spread(CURVE_POINTS), *own]))
        return values if isinstance(best, str) else sorted(values, key=float)

    def _ablated(self, best: Agent) -> list[tuple[dict[str, Any], Agent]]:
        start = self.study.sweep.agent
        rows: dict[Agent, dict[str, Any]] = {}
        for name in self.study.sweep.varied:
            if start[name] != best[name]:
                with suppress(InputError):  # a lower bound may not fit the tuned upper one
                    rows.setdefault(best.set_back(name, start), {"parameter": name})
        return [(labels, agent) for agent, labels in rows.items()]

    def _heat_map(self, best: Agent) -> list[tuple[dict[str, Any], Agent]]:
        ranked = importance(fitted_curves(self.study))
        if len(ranked) < 2:
            return []
        x, y = (entry.parameter for entry in ranked[:2])
        axes = {
            one.name: one.spread(HEAT_MAP_SIDE)[: 2 * HEAT_MAP_SIDE]
            for one in self.study.sweep.space
        }
        return [
            (
                {"x_parameter": x, "x": across, "y_parameter": y, "y": up},
                best.replace({x: across, y: up}),
            )
            for across, up in itertools.product(axes[x], axes[y])
        ]

    def _row(self, table: str, labels: dict[str, Any], agent: Agent, games: int) -> Row:
        sweep = self.study.sweep
        # Changes, not whole agents: a parameter added by a later release must move no seed.
        parts = [table, None, sweep.changes(agent), labels.get("parameter")]
        seed = derive_seed(sweep.seed, "fresh", json.dumps(parts, sort_keys=True))
        parts[1] = f"{_context(self.study, agent):x}"
        watch = "style" if table in ("confirmation", "kept") else ""
        matchup = Matchup(agent, sweep.lineups, sweep.rules, seed, games, watch=watch)
        return labels, json.dumps(parts, sort_keys=True), matchup

    def _measure(self, table: str, rows: list[Row]) -> None:
        self.on_table(table)
        measure(self.arena, self.study.ledger, self.study.revision.table(table), rows)
