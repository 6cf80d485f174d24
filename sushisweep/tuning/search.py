"""The one loop: ask a sampler for candidates, play them, and tell it the results.

A generation is asked for while the one before it is still being played. So the cores never wait
for the sampler, and nothing depends on the order in which games finish. After a break the loop
runs again from its start, with the stored results in place of games.
"""

import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import optuna
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import TrialState

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import Matchup, derive_seed
from sushisweep.arena.tally import Tally
from sushisweep.tuning.candidates import Grid, LightStorage, Space
from sushisweep.tuning.journal import Journal
from sushisweep.tuning.sampler.learner import generation_size
from sushisweep.tuning.sampler.sampler import Sampler
from sushisweep.tuning.spending import games_to_come, kept_points
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import OURS, Sweep
from sushisweep.tuning.trials import Generation, Trial


def is_ours(sweep: Sweep, sampler: BaseSampler | None) -> bool:
    return sweep.study.sampler == OURS or isinstance(sampler, Sampler)


@contextmanager
def _taking_short_turns() -> Iterator[None]:
    """A thread that plays needs Python for moments, and would wait 5 ms each time for this one."""
    usual = sys.getswitchinterval()
    # Windows counts a wait in whole milliseconds. With less, a waiting thread would spin.
    sys.setswitchinterval(min(usual, 1e-3 if sys.platform == "win32" else 1e-4))
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@dataclass(eq=False)
class _Candidate:
    asked: optuna.Trial | None  # None for stored values that the sampler no longer proposes
    values: dict[str, Plain]
    agent: Agent
    group: str = ""
    tally: Tally = field(default_factory=Tally)


class Search:
    def __init__(
        self, study: Study, arena: Arena, journal: Journal, sampler: BaseSampler | None = None
    ) -> None:
        self._study, self._arena, self._journal = study, arena, journal
        self._sweep, self._space = study.sweep, Space(study.sweep)
        settings, self._lineups = study.sweep.study, study.sweep.lineups
        self._is_ours = is_ours(study.sweep, sampler)
        self._sampler = sampler or self._named_sampler()
        self._optuna = optuna.create_study(
            storage=LightStorage(), direction=self._space.direction, sampler=self._sampler
        )
        self._optuna.add_trials(map(self._space.frozen, study.kept))
        if isinstance(self._sampler, Sampler):
            earlier = study.earlier_search
            similar = [*map(self._space.frozen, earlier.trials if earlier else ())]
            then = Space(earlier.sweep).distributions if earlier else {}
            self._sampler.warm_start(
                self._optuna, self._space.distributions, study.start, similar, then
            )
        elif settings.sampler in ("tpe", "random"):
            self._optuna.enqueue_trial(self._space.inside(study.start))

    def _named_sampler(self) -> BaseSampler:
        sweep, since = self._sweep, self._study.revision.since.search
        seed = derive_seed(sweep.seed, "sampler", since) % 2**32
        if sweep.study.sampler == "grid":
            return Grid(sweep, kept_points(self._study))
        if sweep.study.sampler == OURS:
            return Sampler(seed)
        return TPESampler(seed=seed) if sweep.study.sampler == "tpe" else RandomSampler(seed)

    @_taking_short_turns()
    def play(self) -> None:
        flying: list[_Candidate] = []
        is_new = False
        for next_flying, next_is_new in itertools.chain(self._generations(), [([], False)]):
            self._land(flying, is_new)
            flying, is_new = next_flying, next_is_new

    def _generations(self) -> Iterator[tuple[list[_Candidate], bool]]:
        """Each as it takes off, and whether it is new."""
        settings, asked, left = self._sweep.study, 0, games_to_come(self._study, self._is_ours)
        for stored in self._study.generations:
            groups = stored.groups or [""] * len(stored.tallies)
            played = zip(stored.candidates, groups, stored.tallies, strict=True)
            yield [self._candidate(*one) for one in played], False
            asked += len(stored.tallies)
        number = len(self._study.ledger.trials)  # no two trials of a folder share their deals
        while left:
            size = max(generation_size(asked) if self._is_ours else 1, settings.parallel // 2)
            flying = []
            for games in left[:size]:
                flying.append(candidate := self._candidate())
                self._arena.submit(candidate, self._matchup(candidate, number, games))
                number += 1
            yield flying, True
            asked, left = asked + size, left[size:]

    def _candidate(
        self, values: dict[str, Plain] | None = None, group: str = "", tally: Tally | None = None
    ) -> _Candidate:
        """Stored values stand, whatever the sampler says now."""
        asked = self._optuna.ask(self._space.distributions)
        proposed = self._space.tidied(asked.params)
        if (values := values or proposed) != proposed:
            asked.set_user_attr("weight", 0)  # its values are not to blame
            self._optuna.tell(asked, state=TrialState.FAIL)
        agent = self._sweep.agent.replace(values)
        return _Candidate(
            asked if values == proposed else None, values, agent, group, tally or Tally()
        )

    def _matchup(self, candidate: _Candidate, number: int, games: int) -> Matchup:
        sweep, seed = self._sweep, derive_seed(self._sweep.seed, "candidate", number)
        if not self._is_ours:
            return Matchup(candidate.agent, self._lineups, sweep.rules, seed, games)
        # One seating fills the engine's lanes. Candidates take line-ups and seatings in turn.
        turn, place = divmod(number, len(self._lineups))
        lineup = self._lineups[place]
        game = turn % lineup.period
        candidate.group = f"{place}/{lineup.orders.index(lineup.order_of(game))}"
        return Matchup(candidate.agent, (lineup,), sweep.rules, seed, games, game, True)

    def _land(self, flying: list[_Candidate], is_new: bool) -> None:
        while not all(candidate.tally.games for candidate in flying):
            candidate, tally = self._arena.next_finished()
            candidate.tally = tally
        told = [*map(self._tell, flying)]
        if not is_new:
            return
        answer, slopes, estimate = None, dict[str, float](), None
        if isinstance(self._sampler, Sampler):
            found, estimate, slopes = self._sampler.answer(self._optuna)
            answer = self._space.tidied(found)
        self._study.ledger.store_generation(
            Generation(
                [one.values for one in flying],
                [one.tally for one in flying],
                answer,
                slopes,
                estimate,
                self._study.revision.number,
                [one.group for one in flying],
            )
        )
        self._journal.add(told)

    def _tell(self, candidate: _Candidate) -> tuple[Trial, dict[str, Any]]:
        trial = Trial(0, candidate.values, candidate.tally, group=candidate.group)
        notes = self._space.notes(trial, candidate.agent)
        if candidate.asked:
            for name, note in notes.items():
                candidate.asked.set_user_attr(name, note)
            self._optuna.tell(candidate.asked, self._space.value(trial))
        else:
            self._optuna.add_trial(self._space.frozen(trial))
        return trial, notes
