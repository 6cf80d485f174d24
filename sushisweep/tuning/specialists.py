"""The search for an agent for each condition, which goes on from the trials of the common search.

Its trials are rows of a table in the ledger. After an interruption it runs again from its start,
proposes the same trials, and finds their games stored.
"""

from collections.abc import Callable, Mapping

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.matchup import derive_seed
from sushisweep.runs.measuring import Row
from sushisweep.tuning.candidates import OptunaSpace, seated_trial
from sushisweep.tuning.conditions import Condition
from sushisweep.tuning.rows import context_of
from sushisweep.tuning.sampler.learner import generation_size
from sushisweep.tuning.sampler.observations import Observation, observation_of
from sushisweep.tuning.sampler.sampler import one_blas_thread
from sushisweep.tuning.sampler.specialists import Specialists
from sushisweep.tuning.spending import growing_trials
from sushisweep.tuning.study import Study
from sushisweep.tuning.trials import Trial

SPECIALIST_SEARCH = "specialist_search"  # the ledger's table

_LEAST_TRIALS = 2  # for each condition in a generation


def tuned_specialists(
    study: Study, best: Agent, measure: Callable[[str, list[Row]], None]
) -> tuple[list[Agent], Agent]:
    """An agent for each condition, and the *generalist*: the best for all, from the same games.

    `measure` plays a table's rows, and stores them.
    """
    sweep = study.sweep
    conditions = sweep.conditions
    space = OptunaSpace(sweep)
    common = {name: plain(best[name]) for name in sweep.varied}
    with one_blas_thread():
        model = Specialists(
            space.distributions,
            [_context(condition) for condition in conditions],
            common,
            [_observation(study, space, trial) for trial in study.trials],
        )

    def complete(values: Mapping[str, Plain]) -> dict[str, Plain]:
        return space.rounded({**common, **values})  # the model leaves out a single choice

    rows: list[Row] = []
    games_left = growing_trials(0, sweep.study.search_games, largest=sweep.study.games)
    while games_left:
        first = len(rows)
        count = max(_LEAST_TRIALS, generation_size(len(study.trials) + first) // len(conditions))
        rng = np.random.default_rng(derive_seed(sweep.seed, SPECIALIST_SEARCH, first))
        with one_blas_thread():
            proposals = [model.propose(place, count, rng) for place in range(len(conditions))]
        # The conditions take turns, as the numbers of the trials say.
        in_turn = [values for turn in zip(*proposals, strict=True) for values in turn]
        for values, games in zip(in_turn, games_left, strict=False):
            rows.append(_row(study, len(rows), complete(values), games))
        games_left = games_left[len(in_turn) :]
        measure(SPECIALIST_SEARCH, rows)
        trials = [
            Trial(0, labels["values"], tally, group=labels["group"])
            for labels, tally in study.measured(SPECIALIST_SEARCH)[first:]
        ]
        with one_blas_thread():
            model.learn([_observation(study, space, trial) for trial in trials])
    specialists = [best.replace(complete(model.answer(place))) for place in range(len(conditions))]
    with one_blas_thread():
        return specialists, best.replace(complete(model.answer_for_all()))


def _row(study: Study, number: int, values: dict[str, Plain], games: int) -> Row:
    sweep = study.sweep
    agent = sweep.agent.replace(values)
    seed = derive_seed(sweep.seed, SPECIALIST_SEARCH, number)
    group, matchup = seated_trial(sweep.conditions, agent, number, seed, games)
    key = f"{SPECIALIST_SEARCH} {context_of(study, sweep.conditions, agent):x} {number} of {games}"
    return {"values": values, "group": group}, key, matchup


def _context(condition: Condition) -> dict[str, Plain]:
    """Under names that no parameter can have."""
    return {f"the condition's {key}": level for key, level in condition.levels.items()}


def _observation(study: Study, space: OptunaSpace, trial: Trial) -> Observation:
    frozen = space.frozen(trial)
    observation = observation_of(frozen, study.sweep.study.sign * space.value(trial))
    conditions = space.conditions_of(trial)
    context = _context(conditions[0]) if len(conditions) == 1 else {}
    return observation._replace(values={**observation.values, **context})
