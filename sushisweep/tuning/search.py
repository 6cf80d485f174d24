"""The search's loop: ask a sampler for candidates, play them, and tell it the results.

Each generation is asked for while the one before it is still being played. So the cores never wait
for the sampler, and nothing depends on the order in which games finish. After an interruption the
loop runs again from its start, with the stored results in place of games.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import optuna
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.tally import Tally
from sushisweep.tuning.candidates import LightStorage, OptunaSpace, seated_trial
from sushisweep.tuning.conditions import spread
from sushisweep.tuning.grid import GridSampler
from sushisweep.tuning.journal import Journal
from sushisweep.tuning.sampler.learner import generation_size
from sushisweep.tuning.sampler.sampler import Sampler
from sushisweep.tuning.spending import games_to_come
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import OURS, Sweep
from sushisweep.tuning.trials import Generation, Trial


def uses_our_sampler(sweep: Sweep, sampler: BaseSampler | None) -> bool:
    return sweep.study.sampler == OURS or isinstance(sampler, Sampler)


@contextmanager
def _short_switch_interval() -> Iterator[None]:
    """A thread that plays needs the GIL only briefly, but would wait 5 ms for it each time."""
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
    games: int = 0  # those submitted for it


class _PendingGeneration(NamedTuple):
    """Candidates that the sampler has proposed, and whose results it has not been told yet."""

    candidates: list[_Candidate]
    is_stored: bool


class Search:
    def __init__(
        self, study: Study, arena: Arena, journal: Journal, sampler: BaseSampler | None = None
    ) -> None:
        self._study = study
        self._sweep = study.sweep
        self._arena = arena
        self._journal = journal
        self._space = OptunaSpace(study.sweep)
        self._conditions = study.sweep.conditions
        self._is_our_sampler = uses_our_sampler(study.sweep, sampler)
        self._sampler = sampler or self._named_sampler()
        self._optuna = optuna.create_study(
            storage=LightStorage(), direction=self._space.direction, sampler=self._sampler
        )
        self._optuna.add_trials(self._space.frozen(trial) for trial in study.kept)
        if isinstance(self._sampler, Sampler):
            self._warm_start(self._sampler)
        elif study.sweep.study.sampler in ("tpe", "random"):
            self._optuna.enqueue_trial(self._space.inside(study.start))

    @_short_switch_interval()
    def play(self) -> None:
        pending = None
        for generation in self._generations():
            if pending:
                self._collect(pending)
            pending = generation
        if pending:
            self._collect(pending)

    def _named_sampler(self) -> BaseSampler:
        name = self._sweep.study.sampler
        seed = derive_seed(self._sweep.seed, "sampler", self._study.revision.since.search) % 2**32
        if name == OURS:
            return Sampler(seed)
        if name == "grid":
            return GridSampler(self._study)
        if name == "tpe":
            return TPESampler(seed=seed)
        return RandomSampler(seed)

    def _warm_start(self, sampler: Sampler) -> None:
        similar = []
        their_space = {}
        if earlier := self._study.earlier_search:
            similar = [self._space.frozen(trial) for trial in earlier.trials]
            their_space = OptunaSpace(earlier.sweep).distributions
        space = self._space.distributions
        sampler.warm_start(self._optuna, space, self._study.start, similar, their_space)

    def _generations(self) -> Iterator[_PendingGeneration]:
        """First the stored ones, and then new ones, whose games have been submitted."""
        games_left = games_to_come(self._study, self._is_our_sampler)
        asked = 0
        for stored in self._study.generations:
            results = zip(stored.candidates, stored.group_of_each, stored.tallies, strict=True)
            candidates = [self._ask_again(values, group, tally) for values, group, tally in results]
            yield _PendingGeneration(candidates, is_stored=True)
            asked += len(candidates)

        # Numbered across all revisions, so that no two trials of a folder share their deals.
        number = len(self._study.ledger.trials)
        while games_left:
            # Two generations are in play at once.
            size = max(1, self._sweep.study.parallel // 2)
            if self._is_our_sampler:
                size = max(size, generation_size(asked))
            candidates = []
            for games in games_left[:size]:
                candidate = self._ask()
                self._submit(candidate, number, games)
                candidates.append(candidate)
                number += 1
            yield _PendingGeneration(candidates, is_stored=False)
            asked += size
            games_left = games_left[size:]

    def _ask(self) -> _Candidate:
        asked = self._optuna.ask(self._space.distributions)
        values = self._space.rounded(asked.params)
        return _Candidate(asked, values, self._sweep.agent.replace(values))

    def _ask_again(self, values: dict[str, Plain], group: str, tally: Tally) -> _Candidate:
        """For a stored trial. Its values stand, even if the sampler now proposes others."""
        asked = self._optuna.ask(self._space.distributions)
        agent = self._sweep.agent.replace(values)
        if self._space.rounded(asked.params) == values:
            return _Candidate(asked, values, agent, group, tally)
        asked.set_user_attr("weight", 0)  # so that the sampler does not avoid the proposed values
        self._optuna.tell(asked, state=TrialState.FAIL)
        return _Candidate(None, values, agent, group, tally)

    def _submit(self, candidate: _Candidate, number: int, games: int) -> None:
        seed = derive_seed(self._sweep.seed, "candidate", number)
        if self._is_our_sampler:
            candidate.group, matchup = seated_trial(
                self._conditions, candidate.agent, number, seed, games
            )
            matchups = [matchup]
        else:
            matchups = list(spread(self._conditions, candidate.agent, seed, games).values())
        candidate.games = games
        for matchup in matchups:
            self._arena.submit(candidate, matchup)

    def _collect(self, generation: _PendingGeneration) -> None:
        """Wait for its games, tell the sampler, and store the results if they are new."""
        candidates = generation.candidates
        while any(candidate.tally.games < candidate.games for candidate in candidates):
            finished, tally = self._arena.next_finished()
            finished.tally += tally
        told = [self._tell(candidate) for candidate in candidates]
        if not generation.is_stored:
            self._store(candidates)
            self._journal.add(told)

    def _tell(self, candidate: _Candidate) -> FrozenTrial:
        trial = Trial(0, candidate.values, candidate.tally, group=candidate.group)
        frozen = self._space.frozen(trial, candidate.agent)
        if candidate.asked:
            for name, value in frozen.user_attrs.items():
                candidate.asked.set_user_attr(name, value)
            self._optuna.tell(candidate.asked, frozen.value)
        else:
            self._optuna.add_trial(frozen)
        return frozen

    def _store(self, candidates: list[_Candidate]) -> None:
        answer = self._sampler.answer(self._optuna) if isinstance(self._sampler, Sampler) else None
        generation = Generation(
            candidates=[candidate.values for candidate in candidates],
            tallies=[candidate.tally for candidate in candidates],
            answer=self._space.rounded(answer.params) if answer else None,
            slopes=answer.slopes if answer else {},
            estimate=answer.value if answer else None,
            revision=self._study.revision.number,
            groups=[candidate.group for candidate in candidates],
        )
        self._study.ledger.store_generation(generation)
