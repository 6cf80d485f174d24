"""Studies of a space in which nothing matters must not find anything."""

import functools

import numpy as np
import pytest
from simulated import Simulated, flat, true_win_rate, tuning
from sushisweep.tuning.sampling import quiet_optuna
from sushisweep.tuning.standings import leaders

from sushisweep.agents.agent import Agent
from sushisweep.arena.arena import Arena
from sushisweep.arena.tally import Tally
from sushisweep.tuning.fresh import FreshGames
from sushisweep.tuning.inference import importance
from sushisweep.tuning.search import Search
from sushisweep.tuning.sweep_file import load_sweep
from sushisweep.tuning.trials import StudyLedger

STUDIES = 150


@pytest.fixture
def agents_built_once(monkeypatch):
    """The studies meet the same nine agents thousands of times."""
    build = Agent.replace
    built = functools.cache(lambda agent, changes: build(agent, dict(changes)))
    monkeypatch.setattr(Agent, "replace", lambda agent, new: built(agent, tuple(new.items())))


@pytest.mark.usefixtures("agents_built_once")
def test_confirmed_intervals_cover_the_truth_and_no_parameter_is_important():
    space = {"k": {"choices": [0.1, 0.7, 2]}, "hand_weight": {"choices": [0, 1, 2]}}
    settings = {"trials": 8, "games": 128, "confirm_games": 128, "curve_games": 64}
    base = load_sweep(tuning(space, {"players": 2}, sampler="random", finalists=2, **settings))
    truth = true_win_rate(flat, base.agent)
    claimed, confirmed, alarms = [], [], 0
    for seed in range(STUDIES):
        ledger = StudyLedger()
        parts = base.model_copy(update={"seed": seed}), ledger, Arena(Simulated(flat)), lambda: None
        with quiet_optuna():
            Search(*parts).play()
        FreshGames(*parts).play()
        claimed.append(leaders(base, ledger.trials)[0].tally.win_rate)
        confirmed.append(ledger.measured("confirmation")[0][1].estimate("win_rate"))
        alarms += any(one.important for one in importance(ledger.measured("curves"), "win_rate"))
    assert np.mean(claimed) > truth + 0.03  # the winner's curse is there to be removed
    assert np.mean([rate.value for rate in confirmed]) == pytest.approx(truth, abs=0.01)
    assert 0.91 <= np.mean([rate.low <= truth <= rate.high for rate in confirmed]) <= 0.99
    assert alarms <= 0.05 * STUDIES


@pytest.mark.parametrize(("games", "rate"), [(16, 0.9), (1024, 0.5)])
def test_ten_idle_parameters_rarely_raise_an_alarm(games, rate):
    studies = np.random.default_rng(1).binomial(games, rate, (200, 10, 7)).tolist()
    alarms = 0
    for curves in studies:
        points = [
            ({"parameter": str(number)}, Tally(games=games, wins=wins))
            for number, curve in enumerate(curves)
            for wins in curve
        ]
        alarms += any(entry.important for entry in importance(points, "win_rate"))
    assert alarms <= 0.05 * len(studies)
