"""The draws of `random` have their distributions, in the engine, in its stand-in and in Java."""

import subprocess
from collections import defaultdict

import numpy as np
import pytest
from engine_bridge import examples, write_game
from engine_numbers import engine_and_twin
from hypothesis import given
from hypothesis import strategies as st
from in_cpython import DRAWS
from in_java import QUICK_START, Export, compile_exports, needs_java
from naive_game import NaiveGame
from scipy import stats
from search_options import positions

import sushisweep
from sushisweep import Agent, InputError
from sushisweep.engine import routines
from sushisweep.engine.session import Engine, Job
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic.inputs import GameSetup
from sushisweep.heuristics.symbolic.routines import build_routine

LANES = 64
CONTINUOUS = {
    "betavariate(1, 1)": stats.beta(1, 1),
    "betavariate(1, 30)": stats.beta(1, 30),
    "betavariate(0.3, 2.5)": stats.beta(0.3, 2.5),
    "betavariate(0.99999999, 0.5)": stats.beta(1, 0.5),
    "betavariate(200, 120)": stats.beta(200, 120),
    "gammavariate(0.2, 1)": stats.gamma(0.2),
    "gammavariate(1, 2)": stats.gamma(1, scale=2),
    "gammavariate(7.5, 0.1)": stats.gamma(7.5, scale=0.1),
    "gammavariate(1e6, 1)": stats.gamma(1e6),
    "gammavariate(1e8, 1)": stats.gamma(1e8),
    "normalvariate(2, 0.5)": stats.norm(2, 0.5),
    "expovariate(4)": stats.expon(scale=0.25),
    "triangular()": stats.triang(0.5),
    "triangular(1, 5, 2)": stats.triang(0.25, 1, 4),
}
DISCRETE = {"randint(-2, 3)": [-2, -1, 0, 1, 2, 3], "choice([4, 9, 5])": [4, 5, 9]}


def source_drawing(call):
    return f"import random\ndef evaluate(game, me):\n    return random.{call}\n"


def engine_draws(call, batches):
    return draws_of(Agent({"heuristic_source": source_drawing(call)}), batches)


def draws_of(agent, batches):
    """The values of its `evaluate`, and the key of each."""
    engine = Engine("official", 3, [agent])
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


def assert_fit(call, draws):
    if call in CONTINUOUS:
        assert stats.kstest(draws, CONTINUOUS[call].cdf).pvalue > 0.001, call
    else:
        outcomes, counts = np.unique(draws, return_counts=True)
        assert outcomes.tolist() == DISCRETE[call]
        assert stats.chisquare(counts).pvalue > 0.001, call


@pytest.mark.parametrize("call", CONTINUOUS | DISCRETE)
def test_a_draw_has_its_distribution(call):
    assert_fit(call, engine_draws(call, batches=1000)[0])


PRINTS_DRAWS = """
public class Draws {
    public static void main(String[] calls) {
        var heuristic = new team.draws.TunedHeuristic();
        heuristic.random = new java.util.Random(1);
        var text = new StringBuilder();
        for (heuristic.which = 0; heuristic.which < calls.length; heuristic.which++) {
            for (int draw = 0; draw < 30_000; draw++) {
                text.append(heuristic.widen(null)).append(" ");
            }
            text.append("\\n");
        }
        System.out.print(text);
    }
}
"""


@needs_java
def test_javas_draws_have_their_distributions(tmp_path):
    calls = [*CONTINUOUS, *DISCRETE]
    cases = "".join(f"    if which == {n}: return random.{call}\n" for n, call in enumerate(calls))
    source = f"import random\ndef widen(node, which: int = 0):\n{cases}    return 1\n"
    Export(Agent({"heuristic_source": source}), tmp_path, "draws")
    (tmp_path / "Draws.java").write_text(PRINTS_DRAWS)
    compile_exports(tmp_path)
    command = ["java", *QUICK_START, "-cp", tmp_path, "Draws", *calls]
    lines = subprocess.check_output(command, text=True).splitlines()
    for call, line in zip(calls, lines, strict=True):
        assert_fit(call, np.array(line.split(), dtype=float))


def test_a_select_that_draws_makes_the_twins_visits():
    """There the machine code branches past the attempts that no child needs."""
    source = (
        "import random\ndef select(child, node):\n"
        "    wins = 0.5 + child.visits * (child.value > node.value) / 2\n"
        "    return random.betavariate(wins, 1 + child.visits % 2) + random.choice([0, 0.01])\n"
    )
    agent = Agent({"heuristic_source": source, "iterations": 50})
    for game, seat, first in positions():
        engine, twin = engine_and_twin(agent, game, seat, first)
        assert engine == twin


@pytest.mark.parametrize("call", CONTINUOUS | DISCRETE)
def test_the_stand_in_makes_the_engines_draws(call):
    draws, keys = engine_draws(call, batches=10)
    expected = []
    for key in keys:
        DRAWS.start(key, 0)
        expected.append(eval(f"DRAWS.{call}"))
    is_by_polynomials = call.startswith(("beta", "gamma"))  # the stand-in's maths is exact
    tolerance = {"rel": 1e-4, "abs": 1e-6} if is_by_polynomials else {"rel": 1e-8}
    assert draws == pytest.approx(expected, **tolerance)


@examples(15)
@given(st.floats(0.01, 3) | st.floats(3, 1e6), st.floats(0.01, 300))
def test_the_machine_code_draws_the_bits_that_the_graph_defines(alpha, beta):
    """So single precision gives the same games on every processor."""
    source = "import random\ndef evaluate(game, me, a=1.0, b=1.0):\n"
    source += "    return random.betavariate(a, b) + random.gammavariate(a, 1) / a\n"
    agent = Agent({"heuristic_source": source, "a": alpha, "b": beta})
    spec = routines.spec_of(agent.description, Purpose.VALUE, GameSetup(3, "official"))
    for draw, key in zip(*draws_of(agent, batches=1), strict=True):
        inputs = {("keywords", "a"): alpha, ("keywords", "b"): beta, ("frame", "random_key"): key}
        outputs = dict(build_routine(spec, defaultdict(int, inputs).__getitem__).outputs)
        assert outputs["frame", "value"].low == draw


@pytest.mark.parametrize(
    ("call", "cause"),
    {
        "betavariate(me.table.maki, 1)": "must be above 0",
        "betavariate(1, me.table.maki * float('inf'))": "must be above 0",
        "betavariate(me.table.maki * float('inf'), 1)": "must be above 0",
        "gammavariate(2e8 + me.score, 1)": "at most 100,000,000",
        "gammavariate(1, me.table.maki)": "must be above 0",
        "randint(1, me.table.maki)": "smaller end first",
        "randint(0, me.score / 2)": "must be a whole number",
        "choice([1] * me.table.maki)": "an empty list",
    }.items(),
)
def test_a_draw_that_python_refuses_stops_play(call, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        sushisweep.match(Agent({"heuristic_source": source_drawing(call)}), games=3)


@pytest.mark.parametrize(
    ("score", "cause"),
    {
        "random.betavariate(1e7, 1e7) / (child.visits - 3)": "division by zero",
        "random.betavariate(1e7 * (3 - child.visits), 1e7)": "must be above 0",
    }.items(),
)
def test_a_select_that_draws_reports_its_faults(score, cause):
    """With such shapes no draw is tried again, so only the fault leads to the second pass."""
    source = f"import random\ndef select(child, node):\n    return {score}\n"
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        sushisweep.match(Agent({"heuristic_source": source}), games=3)


def test_a_shape_may_be_too_small_for_single_precision():
    source = "import random\ndef select(child, node):\n"
    source += "    draw = random.betavariate(child.visits * 1e-200, 1)\n"
    source += "    assert draw == 0\n    return child.value\n"
    assert sushisweep.match(Agent({"heuristic_source": source}), games=3).games == 3
