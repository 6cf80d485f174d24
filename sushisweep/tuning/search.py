"""Playing the trials: waves of tuned agents, or a list of experiments.

A trial depends only on the waves before its own. So its stages wait for no other trial, and the
order in which games finish, or a break between them, changes nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import optuna
from optuna.samplers import BaseSampler
from optuna.trial import TrialState

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import Matchup, derive_seed
from sushisweep.arena.tally import Tally
from sushisweep.tuning import racing
from sushisweep.tuning.sampling import (
    ResumableSampler,
    direction,
    distributions,
    fixed_values,
    frozen,
    tidied,
)
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import StudyLedger, Trial
from sushisweep.tuning.tuner.generations import planned_trials


def trial_count(sweep: Sweep) -> int:
    """A grid can run out before `trials` does."""
    is_grid = sweep.space and not sweep.study.budget and sweep.study.sampler == "grid"
    return len(fixed_values(sweep)) if is_grid else planned_trials(sweep.study)


def _matchup(sweep: Sweep, index: int, agent: Agent, first: int, end: int) -> Matchup:
    seed = derive_seed(sweep.seed, "trial", index)
    return Matchup(agent, sweep.lineups_of(index), sweep.rules, seed, end - first, first)


def play_experiments(
    sweep: Sweep, ledger: StudyLedger, arena: Arena, meanwhile: Callable[[], None]
) -> None:
    for index, experiment in enumerate(sweep.experiments):
        if index not in ledger.trials:
            arena.submit(index, _matchup(sweep, index, experiment.agent, 0, sweep.study.games))
    while arena.pending:
        meanwhile()
        index, tally = arena.next_finished()
        changes = sweep.changes(sweep.experiments[index].agent)
        ledger.store_trial(Trial(index, changes, tally, {}))


@dataclass
class _Racer:
    asked: optuna.Trial
    values: dict[str, Plain]
    agent: Agent
    tally: Tally = field(default_factory=Tally)
    signals: dict[int, float] = field(default_factory=dict)


class Search:
    """An Optuna study in memory, rebuilt from the ledger, in which a trial's number is its index.

    `meanwhile` is slow bookkeeping. It is called only while the cores have games to play.
    """

    def __init__(
        self,
        sweep: Sweep,
        ledger: StudyLedger,
        arena: Arena,
        meanwhile: Callable[[], None],
        sampler: BaseSampler | None = None,
    ) -> None:
        self._sweep, self._ledger, self._arena, self._meanwhile = sweep, ledger, arena, meanwhile
        self._stages = racing.stages(sweep.study)
        self._fixed = fixed_values(sweep)
        self._study = optuna.create_study(
            direction=direction(sweep),
            sampler=sampler or ResumableSampler(sweep),
            pruner=racing.HalvingPruner(sweep.study),
        )

    def play(self) -> None:
        trials, parallel = trial_count(self._sweep), self._sweep.study.parallel
        for start in range(0, trials, parallel):
            wave = range(start, min(start + parallel, trials))
            if all(index in self._ledger.trials for index in wave):
                for index in wave:
                    self._recall(self._ledger.trials[index])
            else:
                self._play_wave(wave)

    def _play_wave(self, wave: range) -> None:
        racers = {}
        for index in wave:
            racers[index] = self._ask(index)
            if index not in self._ledger.trials:
                self._submit_stage(index, racers[index])
        self._meanwhile()
        while self._arena.pending:
            index, tally = self._arena.next_finished()
            self._end_stage(index, racers[index], tally)
        for index in wave:
            self._tell(racers[index], self._ledger.trials[index])

    def _ask(self, index: int) -> _Racer:
        known = self._fixed[index] if index < len(self._fixed) else None
        if index in self._ledger.trials:
            known = self._ledger.trials[index].values
        space = distributions(self._sweep, known)
        if known is not None:
            self._study.enqueue_trial({name: known[name] for name in space})
        asked = self._study.ask(space)
        values = known or tidied(self._sweep, asked.params)
        return _Racer(asked, values, self._sweep.agent.replace(values))

    def _submit_stage(self, index: int, racer: _Racer) -> None:
        first = racer.tally.games
        end = next(games for games in self._stages if games > first)
        self._arena.submit(index, _matchup(self._sweep, index, racer.agent, first, end))

    def _end_stage(self, index: int, racer: _Racer, tally: Tally) -> None:
        racer.tally += tally
        games = racer.tally.games
        racer.signals[games] = racing.signal(self._sweep.study, racer.tally)
        racer.asked.report(racer.signals[games], games)
        is_complete = games == self._stages[-1]
        if is_complete or racer.asked.should_prune():
            trial = Trial(index, racer.values, racer.tally, racer.signals, pruned=not is_complete)
            self._ledger.store_trial(trial)
        else:
            self._submit_stage(index, racer)

    def _tell(self, racer: _Racer, trial: Trial) -> None:
        for games, signal in trial.signals.items():
            if games not in racer.signals:  # it was played before a break
                racer.asked.report(signal, games)
        self._study.tell(racer.asked, racing.worth(self._sweep.study, trial.tally))

    def _recall(self, trial: Trial) -> None:
        told = frozen(self._sweep, trial)
        told.state, told.value = TrialState.COMPLETE, racing.worth(self._sweep.study, trial.tally)
        self._study.add_trial(told)
