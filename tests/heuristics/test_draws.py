"""The draws of `random` have their distributions, in the engine and in its stand-in."""

import numpy as np
import pytest
from engine_bridge import write_game
from in_cpython import DRAWS
from naive_game import NaiveGame
from scipy import stats

import sushisweep
from sushisweep import Agent, InputError
from sushisweep.engine.session import Engine, Job

LANES = 64
CONTINUOUS = {
    "betavariate(1, 1)": stats.beta(1, 1),
    "betavariate(1, 30)": stats.beta(1, 30),
    "betavariate(0.3, 2.5)": stats.beta(0.3, 2.5),
    "betavariate(200, 120)": stats.beta(200, 120),
    "gammavariate(0.2, 1)": stats.gamma(0.2),
    "gammavariate(1, 2)": stats.gamma(1, scale=2),
    "gammavariate(7.5, 0.1)": stats.gamma(7.5, scale=0.1),
}
DISCRETE = {"randint(-2, 3)": [-2, -1, 0, 1, 2, 3], "choice([4, 9, 5])": [4, 5, 9]}


def source_drawing(call):
    return f"import random\ndef evaluate(game, me):\n    return random.{call}\n"


def engine_draws(call, batches):
    """The draws, and the key of each."""
    engine = Engine("official", 3, [Agent({"heuristic_source": source_drawing(call)})])
    search, game = engine.search, NaiveGame("official", 3, 0)
    search.decision.asked[:] = 1
    for lane in range(LANES):
        write_game(search.playout.game, lane, game)
    draws, keys = [], []
    for batch in range(batches):
        search.decision.seeds[:] = np.arange(LANES) + batch * LANES
        engine.run(Job.EVALUATE, 0)
        draws += search.caller.frame.value[:].tolist()
        keys += search.caller.frame.random_key[:].tolist()
    return draws, keys


@pytest.mark.parametrize("call", CONTINUOUS)
def test_a_draw_has_its_distribution(call):
    draws, _ = engine_draws(call, batches=2000)
    assert stats.kstest(draws, CONTINUOUS[call].cdf).pvalue > 0.001


@pytest.mark.parametrize("call", DISCRETE)
def test_each_outcome_is_equally_likely(call):
    outcomes, counts = np.unique(engine_draws(call, batches=200)[0], return_counts=True)
    assert outcomes.tolist() == DISCRETE[call]
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("call", CONTINUOUS | DISCRETE)
def test_the_stand_in_makes_the_engines_draws(call):
    draws, keys = engine_draws(call, batches=10)
    expected = []
    for key in keys:
        DRAWS.start(key, 0)
        expected.append(eval(f"DRAWS.{call}"))
    assert draws == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("call", "cause"),
    {
        "betavariate(me.table.maki, 1)": "must be above 0",
        "gammavariate(1, me.table.maki)": "must be above 0",
        "randint(1, me.table.maki)": "smaller end first",
        "randint(0, me.score / 2)": "must be a whole number",
        "choice([1] * me.table.maki)": "an empty list",
    }.items(),
)
def test_a_draw_that_python_refuses_stops_play(call, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        sushisweep.match(Agent({"heuristic_source": source_drawing(call)}), games=3)
