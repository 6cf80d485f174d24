"""Spending a budget, a generation of candidates at a time.

A generation is proposed from all but the one before it, which is still being played. So the cores
never wait for the model, and nothing depends on the order in which games finish. After a break,
the model is rebuilt from the stored generations.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from optuna.samplers import BaseSampler
from threadpoolctl import threadpool_limits

from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import Lineup, Matchup, derive_seed
from sushisweep.arena.tally import Tally
from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.sampling import OwnSampler
from sushisweep.tuning.sweep import StudySettings, Sweep
from sushisweep.tuning.trials import Generation, StudyLedger
from sushisweep.tuning.tuner.model import Model

GENERATIONS = 40
_FEWEST_CANDIDATES = 4  # in a generation
_ENOUGH_CANDIDATES = 4096  # beyond them, each plays more games instead


def candidate_games(study: StudySettings) -> int:
    assert study.budget is not None
    blocks = math.ceil(study.budget / (LANES * _ENOUGH_CANDIDATES))
    return min(LANES * blocks, study.games, study.budget)


def planned_trials(study: StudySettings) -> int:
    return study.budget // candidate_games(study) if study.budget else study.trials


def generation_size(study: StudySettings) -> int:
    assert study.budget is not None
    candidates = study.budget // candidate_games(study)
    return max(math.ceil(candidates / GENERATIONS), study.parallel // 2, _FEWEST_CANDIDATES)


def signal(study: StudySettings) -> str:
    """How close a game was says more about winning than who won it."""
    is_margin = study.objective == "win_rate" and study.signal == "margin"
    return "close_margin" if is_margin else study.objective


@dataclass
class _InFlight:
    index: int
    first: int  # its first candidate's number
    candidates: list[dict[str, Plain]]
    tallies: dict[int, Tally] = field(default_factory=dict)  # by candidate's number


class Tuner:
    """`meanwhile` is slow bookkeeping. It is called only while the cores have games to play."""

    def __init__(
        self,
        sweep: Sweep,
        ledger: StudyLedger,
        arena: Arena,
        meanwhile: Callable[[], None],
        sampler: BaseSampler | None = None,
    ) -> None:
        self._sweep, self._ledger, self._arena, self._meanwhile = sweep, ledger, arena, meanwhile
        self._lineups = sweep.lineups
        orders = (order for lineup in self._lineups for order in lineup.orders)
        self._tables = {order: index for index, order in enumerate(dict.fromkeys(orders))}
        start = {one.name: plain(sweep.agent[one.name]) for one in sweep.space}
        self._model = Model(sweep.space, start, len(self._tables))
        self._own = OwnSampler(sweep, sampler) if sampler else None
        self._flying: deque[_InFlight] = deque()
        self._candidates = self._spent = self._games_seen = 0
        self._squares = np.zeros(2)  # of the signal and the objective

    def play(self) -> None:
        # The model's matrices are small, and more threads would only take cores from the games.
        with threadpool_limits(1, "blas"):
            index = 0
            while self._launch(index) or self._flying:
                if index:
                    self._land(self._flying.popleft())
                index += 1

    def _launch(self, index: int) -> bool:
        study, first = self._sweep.study, self._candidates
        assert study.budget is not None
        games, stored = candidate_games(study), self._ledger.generations.get(index)
        count = min(generation_size(study), (study.budget - self._spent) // games)
        if stored:
            flight = _InFlight(
                index, first, stored.candidates, dict(enumerate(stored.tallies, first))
            )
            self._spent += sum(tally.games for tally in stored.tallies)
            if self._own:
                self._own.ask(len(stored.candidates), stored.candidates)
        elif count:
            rng = np.random.default_rng(derive_seed(self._sweep.seed, "generation", index))
            proposed = self._own.ask(count) if self._own else self._model.propose(count, rng)
            flight = _InFlight(index, first, proposed)
            self._spent += count * games
            for number, values in enumerate(proposed, first):
                self._arena.submit((flight, number), self._matchup(number, values, games))
        else:
            return False
        self._candidates += len(flight.candidates)
        self._flying.append(flight)
        return True

    def _matchup(self, number: int, values: dict[str, Plain], games: int) -> Matchup:
        (lineup, game), sweep = self._seating(number), self._sweep
        seed, agent = derive_seed(sweep.seed, "candidate", number), sweep.agent.replace(values)
        return Matchup(agent, (lineup,), sweep.rules, seed, games, game, one_seating=True)

    def _seating(self, number: int) -> tuple[Lineup, int]:
        """One seating fills the engine's lanes. Candidates take line-ups and seatings in turn."""
        turn, place = divmod(number, len(self._lineups))
        return self._lineups[place], turn % self._lineups[place].period

    def _land(self, flight: _InFlight) -> None:
        self._meanwhile()
        while len(flight.tallies) < len(flight.candidates):
            (owner, number), tally = self._arena.next_finished()
            owner.tallies[number] = tally
        study, numbers = self._sweep.study, sorted(flight.tallies)
        tallies, measures = [flight.tallies[n] for n in numbers], (signal(study), study.objective)
        games = np.array([[tally.games] for tally in tallies], float)
        totals, squares = np.array([[t.sums(one) for t in tallies] for one in measures], float).T
        self._squares += (squares - totals**2 / games).sum(axis=0)
        self._games_seen += int((games - 1).sum())
        deviations = np.sqrt((self._squares + 1) / (self._games_seen + 1)).tolist()
        results = (study.sign * totals / games).tolist()
        tables = [self._tables[Lineup.order_of(*self._seating(number))] for number in numbers]
        self._model.learn(flight.candidates, tables, results, games.ravel(), deviations)
        if self._own:
            self._own.tell(tallies)
        if flight.index not in self._ledger.generations:
            model = self._model
            generation = Generation(flight.candidates, tallies, model.answer, dict(model.slopes))
            self._ledger.store_generation(flight.index, generation)
