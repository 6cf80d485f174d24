"""A file means what Python means: its values, and the lines at which it raises."""

import json
import math
from pathlib import Path

import pytest
from engine_bridge import engine_values, examples, games_at_many_turns, player_counts, seeds
from hypothesis import given
from hypothesis import strategies as st
from in_cpython import line_of, python_value
from language_samples import DRAFTS, SAMPLES, program_of
from mutated_programs import mutated_program
from naive_game import NaiveGame
from random_programs import random_program

import sushisweep
from sushisweep import Agent, InputError, load_agent

CASES = Path(__file__).parents[1] / "data" / "cases" / "python"
PYTHONS_ERRORS = ArithmeticError, LookupError, ValueError, TypeError, AssertionError, StopIteration


def compare_with_python(seed, players, is_exact, is_risky=False):
    source = random_program(seed, is_exact, is_risky)
    agent, seat, fine = Agent({"heuristic_source": source}), seed % players, {}
    for game in games_at_many_turns("official", players, seed):
        try:
            fine[game] = float(python_value(source, agent, game, seat))
        except PYTHONS_ERRORS as error:
            with pytest.raises(InputError) as raised:
                engine_values(agent, [game], seat)
            if "The position" not in str(raised.value):  # it is refused, as it fails in every game
                return
            assert f"line {line_of(error)}:" in str(raised.value), source
    tolerance = {"rel": 0, "abs": 0} if is_exact else {"rel": 1e-12}
    assert not fine or engine_values(agent, [*fine], seat) == pytest.approx(
        [*fine.values()], **tolerance
    ), source


@examples(18)
@given(seeds, player_counts, st.booleans())
def test_a_program_gives_pythons_own_value(seed, players, is_exact):
    compare_with_python(seed, players, is_exact)


@examples(15)
@given(seeds, player_counts)
def test_a_program_stops_at_the_line_where_python_raises(seed, players):
    compare_with_python(seed, players, True, is_risky=True)


@examples(60)
@given(seeds)
def test_a_mutated_program_gives_pythons_value_or_is_refused(seed):
    source, games = mutated_program(seed), games_at_many_turns("official", 3, 1)[:3]
    try:
        agent = Agent({"heuristic_source": source})
        values = engine_values(agent, games, 0)
    except InputError:
        return
    assert values == [float(python_value(source, agent, game, 0)) for game in games], source


@pytest.mark.parametrize("name", [*SAMPLES, *DRAFTS])
def test_ordinary_python_gives_pythons_value(name):
    source = DRAFTS.get(name) or program_of(SAMPLES[name])
    players = 2 + len(name) % 4
    agent = Agent({"heuristic_source": source})
    games = [game for seed in range(3) for game in games_at_many_turns("official", players, seed)]
    expected = [python_value(source, agent, game, 1) for game in games]
    assert engine_values(agent, games, 1) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("file", "value"),
    {
        "softmax": 0.99,
        "threshold": 1,
        "round-digits": 0.1,
        "empty-text": 3,
        "list-alias": 115,
        "dict-by-score": 2,
        "everyday": -3.5,
        "whole-keyword": 0.3,
        "mixed-table": 0,
    }.items(),
)
def test_an_ordinary_file(file, value):
    position = json.loads(
        (CASES / ("leading.jsonl" if file == "softmax" else "tied.jsonl")).read_text()
    )
    assert (
        sushisweep.evaluate(load_agent("basic", {"heuristic": CASES / f"{file}.py"}), position)
        == value
    )


NUMBERS = st.one_of(
    st.floats(-1000, 1000), st.integers(-2000, 2000).map(lambda n: n / 200), st.floats(-1e-5, 1e-5)
)


@pytest.mark.parametrize(
    ("expression", "tolerance"),
    {
        "x % y": 0,
        "x // y": 0,
        "round(x)": 0,
        "round(x, 2)": 0,
        "round(x * 100, -1)": 0,
        "int(x)": 0,
        "math.ceil(x)": 0,
        "math.exp(x) % 1e11 if x < 25 else math.log(math.exp(x))": 1e-12,
        "math.log(x)": 1e-12,
        "math.tanh(x)": 1e-12,
        "min(x ** y, 1e11)": 1e-12,
    }.items(),
)
@examples(40)
@given(NUMBERS, NUMBERS)
def test_arithmetic_on_any_numbers(expression, tolerance, x, y):
    """The score hides the keywords from the compiler, so that they reach the loop over lanes."""
    source = "import math\ndef evaluate(game, me, a=0.0, b=0.0):\n"
    source += f"    x, y = a + me.score, b + me.score\n    return {expression}\n"
    agent = Agent({"heuristic_source": source, "a": x, "b": y})
    try:
        expected = float(eval(expression, {"math": math, "x": x + 0.0, "y": y + 0.0}))
        assert abs(expected) <= 1e12
    except (ArithmeticError, ValueError, TypeError, AssertionError):
        with pytest.raises(InputError, match="line 4"):
            engine_values(agent, FRESH, 0)
    else:
        if "y" not in expression or tolerance or abs(x) < 1e15 * abs(y):
            assert engine_values(agent, FRESH, 0) == [
                pytest.approx(expected, rel=tolerance, abs=1e-300)
            ]


FRESH = [NaiveGame("official", 3, 0)]

# From every range in which a function changes its method, and from the edges of its domain.
SIZES = [0, 1e-9, 0.003, 0.09, 0.11, 0.5, 0.999, 1, 1.001, 1.99, 2, 2.5, 3, 8, 18, 25.5, 1000, 1e5]
OF_ONE = """acos acosh asin asinh atan atanh cbrt cos cosh degrees erf erfc exp2 expm1 fabs gamma
    lgamma log10 log1p log2 radians sin sinh tan trunc"""
OF_TWO = "atan2 copysign fmod hypot isclose pow remainder"


@pytest.mark.parametrize(
    "call",
    [f"{name}(x)" for name in OF_ONE.split()]
    + [f"{name}({pair})" for name in OF_TWO.split() for pair in ("x, -2", "0.5, x")],
)
def test_a_function_of_math_over_its_domain(call):
    """Each game's score chooses its argument."""
    arguments = sorted({sign * float(size) + 0 for size in SIZES for sign in (1, -1)})
    source = f"import math\nX = {arguments}\ndef evaluate(game, me):\n    x = X[me.score]\n"
    agent = Agent({"heuristic_source": f"{source}    return min(max(math.{call}, -1e11), 1e11)\n"})
    expected, outside = {}, []
    for score, x in enumerate(arguments):
        game = NaiveGame("official", 3, 0)
        game.banked[0] = score
        try:
            value = float(eval(f"math.{call}", {"math": math, "x": x}))
            expected[game] = min(max(value, -1e11), 1e11)
        except (ValueError, OverflowError):
            outside.append(game)
    values = engine_values(agent, [*expected], 0)
    margin = 1e-14 if "lgamma" in call else 1e-300  # lgamma is 0 at 1 and 2
    assert values == pytest.approx([*expected.values()], rel=1e-12, abs=margin)
    for game in outside[:1] + outside[-1:]:
        with pytest.raises(InputError, match="line 5"):
            engine_values(agent, [game], 0)
