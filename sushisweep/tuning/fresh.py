"""The fresh games: those of the experiments, confirmation, curves, ablation and heat map.

Each table and agent has a random stream of its own, so no figure comes from games that chose it.
A row's key names all that its games depend on. So a later revision finds those that still apply.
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

CURVE_POINTS = 17
HEAT_MAP_SIDE = 5

Labels = dict[str, Any]


def expected_games(sweep: Sweep) -> dict[str, int]:
    """Roughly the games of each table, for the progress bar."""
    settings = sweep.study
    if sweep.experiments:
        return {"experiments": len(sweep.experiments) * settings.games}
    points = sum(len(dimension.evenly_spaced(CURVE_POINTS)) for dimension in sweep.space)
    cells = HEAT_MAP_SIDE**2 if len(sweep.space) > 1 else 0
    return {
        "confirmation": 2 * settings.confirm_games,
        **{table: round(share * points * settings.curve_games) for table, share in ROUNDS.items()},
        "ablation": len(sweep.space) * settings.curve_games,
        "heat_map": cells * settings.curve_games,
    }


def _context(study: Study, agent: Agent, trial: int = 0) -> int:
    """A hash of what decides this agent's games: the seed, engine, rules and players."""
    sweep = study.sweep
    engine = study.revision.since.engine
    opponents = [lineup.identity for lineup in sweep.lineups_of(trial)]
    return derive_seed(sweep.seed, engine, sweep.rules, agent.identity, *opponents)


def experiment_rows(study: Study) -> list[Row]:
    """Their order and names change no game. Two equal experiments play different games."""
    sweep = study.sweep
    rows = []
    repeats = Counter[int]()
    for index, experiment in enumerate(sweep.experiments):
        agent = experiment.agent
        lineups = sweep.lineups_of(index)
        context = _context(study, agent, index)
        repeats[context] += 1
        players = [
            player.values_text for lineup in lineups for player in (agent, *lineup.opponents)
        ]
        seed = derive_seed(sweep.seed, "experiment", repeats[context], *players)
        matchup = Matchup(agent, lineups, sweep.rules, seed, sweep.study.games)
        rows.append(({"trial": index}, f"experiment {context:x} {repeats[context]}", matchup))
    return rows


@dataclass
class FreshGames:
    study: Study
    arena: Arena
    on_table: Callable[[str], None] = lambda table: None  # called before each table is played

    def play_experiments(self) -> None:
        self._measure("experiments", experiment_rows(self.study))

    def confirm_and_explain(self) -> None:
        """Measure the search's answer, and then what each of its values contributes."""
        best, confirmation = self._confirm()
        games = self.study.sweep.study.curve_games
        if not games:
            return
        self._play_curves(best, confirmation)
        self._measure_agents("ablation", self._ablated_agents(best), games)
        self._measure_agents("heat_map", self._heat_map_agents(best), games)

    def _confirm(self) -> tuple[Agent, Row]:
        """The best agent, and the row that measured it."""
        sweep = self.study.sweep
        winner = self.study.winner
        assert winner is not None
        games = sweep.study.confirm_games
        answer = sweep.agent.replace(winner.values)
        of_start = {"side": "start", "trial": winner.index}
        answer_row = self._row("confirmation", of_start | {"side": "best"}, answer, games)
        start_row = self._row("confirmation", of_start, sweep.agent, games)
        self._measure("confirmation", [answer_row, start_row])
        if not self.study.is_rejected:
            return answer, answer_row
        # These games have now chosen the starting agent, so others must measure it.
        kept_row = self._row("kept", of_start, sweep.agent, games)
        self._measure("kept", [kept_row])
        return sweep.agent, kept_row

    def _play_curves(self, best: Agent, confirmation: Row) -> None:
        """Every curve passes through the best agent. That point has the confirmation's games."""
        sweep = self.study.sweep
        games_per_point = sweep.study.curve_games
        first_round, *later_rounds = ROUNDS
        first_games = max(1, round(ROUNDS[first_round] * games_per_point))
        _, confirmation_key, confirmation_matchup = confirmation
        rows = []
        points = 0
        for dimension in sweep.space:
            best_value = plain(best[dimension.name])
            for value in _curve_values(dimension, best_value):
                if value == best_value:
                    labels = {"parameter": dimension.name, "value": value}
                    rows.append((labels, confirmation_key, confirmation_matchup))
                else:
                    rows.append(self._point(first_round, best, dimension.name, value, first_games))
                    points += 1
        self._measure(first_round, rows)

        for rounds_played, table in enumerate(later_rounds, start=1):
            curves = fitted_curves(self.study, rounds_played)
            total = int(ROUNDS[table] * games_per_point * points)
            rows = [
                self._point(table, best, name, value, games)
                for (name, value), games in next_games(curves, total, games_per_point).items()
            ]
            self._measure(table, rows)

    def _point(self, table: str, best: Agent, name: str, value: Plain, games: int) -> Row:
        labels = {"parameter": name, "value": value}
        return self._row(table, labels, best.replace({name: value}), games)

    def _ablated_agents(self, best: Agent) -> list[tuple[Labels, Agent]]:
        """The best agent with one tuned value set back to the start's, for each such value."""
        start = self.study.sweep.agent
        names: dict[Agent, str] = {}
        for name in self.study.sweep.varied:
            if start[name] != best[name]:
                with suppress(InputError):  # a lower bound may not fit the tuned upper one
                    names.setdefault(best.set_back(name, start), name)
        return [({"parameter": name}, agent) for agent, name in names.items()]

    def _heat_map_agents(self, best: Agent) -> list[tuple[Labels, Agent]]:
        """A grid of the two most important parameters."""
        ranked = importance(fitted_curves(self.study))
        if len(ranked) < 2:
            return []
        x_name = ranked[0].parameter
        y_name = ranked[1].parameter
        axes = {
            dimension.name: dimension.evenly_spaced(HEAT_MAP_SIDE)[: 2 * HEAT_MAP_SIDE]
            for dimension in self.study.sweep.space
        }
        cells = []
        for x, y in itertools.product(axes[x_name], axes[y_name]):
            labels = {"x_parameter": x_name, "x": x, "y_parameter": y_name, "y": y}
            cells.append((labels, best.replace({x_name: x, y_name: y})))
        return cells

    def _row(self, table: str, labels: Labels, agent: Agent, games: int) -> Row:
        sweep = self.study.sweep

        def key(context: str | None) -> str:
            # Changes, not whole agents: a parameter added by a later release must move no seed.
            parts = [table, context, sweep.changes(agent), labels.get("parameter")]
            return json.dumps(parts, sort_keys=True)

        seed = derive_seed(sweep.seed, "fresh", key(context=None))
        watch = "style" if table in ("confirmation", "kept") else ""
        matchup = Matchup(agent, sweep.lineups, sweep.rules, seed, games, watch=watch)
        return labels, key(context=f"{_context(self.study, agent):x}"), matchup

    def _measure_agents(self, table: str, agents: list[tuple[Labels, Agent]], games: int) -> None:
        self._measure(table, [self._row(table, labels, agent, games) for labels, agent in agents])

    def _measure(self, table: str, rows: list[Row]) -> None:
        self.on_table(table)
        measure(self.arena, self.study.ledger, self.study.revision.table(table), rows)


def _curve_values(dimension: Dimension, best_value: Plain) -> list[Plain]:
    values = dimension.evenly_spaced(CURVE_POINTS)
    has_other_budget = dimension.name == "iterations" and not best_value
    if best_value not in values and not has_other_budget:
        values.append(best_value)
    return values if isinstance(best_value, str) else sorted(values, key=float)
