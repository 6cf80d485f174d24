"""The games after the search: the confirmation, the specialists, the curves and their tests."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.arena import Arena
from sushisweep.runs.measuring import Row, measure
from sushisweep.tuning import interactions
from sushisweep.tuning.ablation import ablated_agents
from sushisweep.tuning.curves import (
    CURVE_POINTS,
    HEAT_MAP_SIDE,
    ROUNDS,
    fitted_curves,
    importance,
    next_games,
)
from sushisweep.tuning.interactions import WITH_CONDITIONS, WITH_PARAMETER, Crossover
from sushisweep.tuning.rows import Labels, experiment_rows, fresh_rows
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.specialists import tuned_specialists
from sushisweep.tuning.study import Study


@dataclass
class FreshGames:
    study: Study
    arena: Arena
    on_table: Callable[[str], None] = lambda table: None  # called before each table is played

    def play_experiments(self) -> None:
        self._measure("experiments", experiment_rows(self.study))

    def confirm_and_explain(self) -> None:
        """Measure the search's answer, and then what each of its values contributes."""
        study = self.study
        best, confirmation = self._confirm()
        if study.sweep.study.specialists:
            self._confirm_specialists(*tuned_specialists(study, best, self._measure))
        if not study.sweep.study.curve_games:
            return
        self._play_curves(best, confirmation)
        self._test(WITH_CONDITIONS, best, interactions.crossovers_with_conditions(study))
        self._play_ablation(best)
        self._play_heat_map(best)
        self._test(WITH_PARAMETER, best, interactions.crossovers_with_parameter(study))

    def _confirm(self) -> tuple[Agent, list[Row]]:
        """The best agent, and the rows that measured it."""
        study = self.study
        winner = study.winner
        assert winner is not None
        games = study.sweep.study.confirm_games
        start = study.sweep.agent
        answer = start.replace(winner.values)
        of_start = {"side": "start", "trial": winner.index}
        answer_rows = fresh_rows(study, "confirmation", of_start | {"side": "best"}, answer, games)
        start_rows = fresh_rows(study, "confirmation", of_start, start, games)
        self._measure("confirmation", [*answer_rows, *start_rows])
        if not study.is_rejected:
            return answer, answer_rows
        # These games have now chosen the starting agent, so others must measure it.
        kept_rows = fresh_rows(study, "kept", of_start, start, games)
        self._measure("kept", kept_rows)
        return start, kept_rows

    def _confirm_specialists(self, specialists: list[Agent], generalist: Agent) -> None:
        """Each plays as many games as the best agent did under its condition."""
        study = self.study
        sweep = study.sweep
        games = math.ceil(sweep.study.confirm_games / len(specialists))
        rows = []
        for place, specialist in enumerate(specialists):
            values = {name: plain(specialist[name]) for name in sweep.varied}
            labels = {"place": place, "values": values}
            condition = sweep.conditions[place]
            table = f"specialist {place}"
            rows += fresh_rows(study, table, labels, specialist, games, [condition])
        self._measure("specialists", rows)
        games = sweep.study.confirm_games
        self._measure("generalist", fresh_rows(study, "generalist", {}, generalist, games))

    def _play_curves(self, best: Agent, confirmation: list[Row]) -> None:
        """Every curve passes through the best agent. That point has the confirmation's games."""
        sweep = self.study.sweep
        games_per_point = sweep.study.curve_games
        first_round, *later_rounds = ROUNDS
        first_games = max(1, round(ROUNDS[first_round] * games_per_point))
        rows: list[Row] = []
        points = 0
        for dimension in sweep.space:
            best_value = plain(best[dimension.name])
            for value in _curve_values(dimension, best_value):
                if value == best_value:
                    rows += _relabelled(confirmation, {"parameter": dimension.name, "value": value})
                else:
                    rows += self._point(first_round, best, dimension.name, value, first_games)
                    points += 1
        self._measure(first_round, rows)

        for rounds_played, table in enumerate(later_rounds, start=1):
            curves = fitted_curves(self.study, rounds_played)
            total = int(ROUNDS[table] * games_per_point * points)
            allocation = next_games(curves, total, games_per_point, len(sweep.conditions))
            rows = []
            for (name, value), games in allocation.items():
                rows += self._point(table, best, name, value, games)
            self._measure(table, rows)

    def _point(self, table: str, best: Agent, name: str, value: Plain, games: int) -> list[Row]:
        labels = {"parameter": name, "value": value}
        return fresh_rows(self.study, table, labels, best.replace({name: value}), games)

    def _play_ablation(self, best: Agent) -> None:
        sweep = self.study.sweep
        games = sweep.study.curve_games
        rows = []
        for labels, agent, conditions in ablated_agents(sweep, best):
            rows += fresh_rows(self.study, "ablation", labels, agent, games, conditions)
        self._measure("ablation", rows)

    def _play_heat_map(self, best: Agent) -> None:
        """A grid of the two most important parameters."""
        sweep = self.study.sweep
        ranked = importance(fitted_curves(self.study))
        rows = []
        if len(ranked) >= 2:
            x_name = ranked[0].parameter
            y_name = ranked[1].parameter
            axes = {
                dimension.name: dimension.evenly_spaced(HEAT_MAP_SIDE)[: 2 * HEAT_MAP_SIDE]
                for dimension in sweep.space
            }
            for x, y in itertools.product(axes[x_name], axes[y_name]):
                labels = {"x_parameter": x_name, "x": x, "y_parameter": y_name, "y": y}
                agent = best.replace({x_name: x, y_name: y})
                rows += fresh_rows(self.study, "heat_map", labels, agent, sweep.study.curve_games)
        self._measure("heat_map", rows)

    def _test(self, table: str, best: Agent, crossovers: Iterable[Crossover]) -> None:
        rows: list[Row] = []
        for crossover in crossovers:
            rows += interactions.crossover_rows(self.study, table, best, crossover)
        self._measure(table, rows)

    def _measure(self, table: str, rows: list[Row]) -> None:
        self.on_table(table)
        measure(self.arena, self.study.ledger, self.study.revision.table(table), rows)


def _relabelled(confirmation: list[Row], labels: Labels) -> list[Row]:
    """The same games. Of their old labels only the condition stays."""
    return [
        ({name: own[name] for name in own.keys() - {"side", "trial"}} | labels, key, matchup)
        for own, key, matchup in confirmation
    ]


def _curve_values(dimension: Dimension, best_value: Plain) -> list[Plain]:
    values = dimension.evenly_spaced(CURVE_POINTS)
    has_other_budget = dimension.name == "iterations" and not best_value
    if best_value not in values and not has_other_budget:
        values.append(best_value)
    return values if isinstance(best_value, str) else sorted(values, key=float)
