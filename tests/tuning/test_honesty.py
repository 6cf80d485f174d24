"""Studies of a space in which nothing matters must not find anything."""

from unittest import mock

import numpy as np
import pytest
from simulated import Simulated, flat, true_win_rate, tuning

from sushisweep.arena.arena import Arena
from sushisweep.tuning.candidates import quiet_optuna
from sushisweep.tuning.curves import fitted_curves, importance
from sushisweep.tuning.fresh import FreshGames
from sushisweep.tuning.revisions import Revision, Since
from sushisweep.tuning.search import Search
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep_file import load_sweep
from sushisweep.tuning.trials import StudyLedger

STUDIES = 100


def test_confirmed_intervals_cover_the_truth_and_no_parameter_is_important():
    space = {"k": {"choices": [0.1, 0.7, 2]}, "hand_weight": {"choices": [0, 1, 2]}}
    settings = {"trials": 8, "games": 128, "confirm_games": 128, "curve_games": 64}
    base = load_sweep(tuning(space, {"players": 2}, sampler="random", **settings))
    truth = true_win_rate(flat, base.agent)
    claimed = []
    confirmed = []
    false_alarms = 0
    for seed in range(STUDIES):
        revision = Revision(1, base.model_copy(update={"seed": seed}), "", Since(1, 1, 1), {})
        study = Study([revision], revision, StudyLedger())
        arena = Arena(Simulated(flat))
        with quiet_optuna():
            Search(study, arena, mock.Mock()).play()
        FreshGames(study, arena).confirm_and_explain()
        claimed.append(study.winner.tally.win_rate)
        confirmed.append(study.sides["best"].estimate("win_rate"))
        false_alarms += any(row.important for row in importance(fitted_curves(study)))
    assert np.mean(claimed) > truth + 0.03  # the winner's curse is there to be removed
    assert np.mean([rate.value for rate in confirmed]) == pytest.approx(truth, abs=0.012)
    assert 0.9 <= np.mean([rate.low <= truth <= rate.high for rate in confirmed]) <= 0.99
    assert false_alarms <= 0.05 * STUDIES
