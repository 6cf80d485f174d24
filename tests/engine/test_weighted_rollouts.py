"""Rollouts by `rollout_weight` draw in single precision, and the twin with Python's floats."""

import pytest
from engine_bridge import examples
from engine_numbers import engine_and_twin
from hypothesis import given
from hypothesis import strategies as st
from naive_game import NaiveGame
from search_options import positions

import sushisweep
from sushisweep import Agent, InputError
from sushisweep.engine import routines
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic.inputs import GameSetup

HEAD = """import math
def rollout_weight(game, me, card, x=1.0):
    size = len(card) + me.table.maki
    return """
# Each weight, whether the routine gives its logarithm, and whether a playout needs it only once.
WEIGHTS = {
    "x * size": (False, False),
    "x * len(card) * (card != 'egg')": (False, True),
    "x * me.amaf_visits[card]": (False, True),
    "x if card == 'squid' else 1e-200 * size": (False, False),
    "math.exp(x * me.amaf_value[card])": (True, True),
    "math.exp(me.amaf_value[card] / x)": (True, True),
    "math.exp(x + size / 3)": (True, False),
    "0 if card == 'egg' else math.exp(x - size)": (True, False),
    "math.exp(x * me.amaf_value[card]) + 0.1": (False, True),
}


def weighing(weight, **changes):
    return Agent({"heuristic_source": HEAD + weight, "iterations": 30} | changes)


def assert_twin_agrees(agent):
    for game, seat, first in positions():
        engine, twin = engine_and_twin(agent, game, seat, first)
        assert engine == twin, (game.players, game.turn, first)


@pytest.mark.parametrize("weight", WEIGHTS)
def test_each_form_of_weight_draws_the_cards_that_python_would(weight):
    agent = weighing(weight, x=2.5)
    assert_twin_agrees(agent)
    code = routines.linked(agent.description, Purpose.WEIGHTED_PICK, GameSetup(3, "official"))
    assert (code.routine.gives_logits, code.routine.lasts_for_playout) == WEIGHTS[weight]


@pytest.mark.parametrize(
    ("weight", "x"),
    [
        ("x * 1e290 * size", 1.0),
        ("x * size", 1e-300),
        ("x * size", 0.0),
        ("x * 1e200 if card == 'squid' else 1e-200 * size", 1.0),
        ("math.exp(x + size / 3)", 650.0),
        ("math.exp(x + size / 3)", -700.0),
        ("math.exp(x + size / 3)", -800.0),
        ("math.exp(x * me.amaf_value[card])", -400.0),
        ("math.exp(x * 1e308 * min(me.amaf_value[card], 0))", 1.7),
        ("math.exp(min(me.amaf_value[card], 0) / x)", 1e-320),
        ("math.exp(size * 1e-320 / x)", 1.5e-320),
    ],
)
def test_weights_beyond_single_precision_keep_their_proportions(weight, x):
    assert_twin_agrees(weighing(weight, x=x))


@given(st.integers(-280, 280), st.sampled_from([1, 5, 9, 20]), st.integers(0, 99))
@examples(12)
def test_a_voter_draws_alike_whatever_the_size_of_the_other_voters_weights(power, voters, seed):
    weight = "size * (10**x if me.hand.tempura else 1)"
    agent = weighing(weight, x=float(power), voters=voters, iterations=6 * voters)
    engine, twin = engine_and_twin(agent, NaiveGame("official", 3, seed).played(seed % 7), 1)
    assert engine == twin


@pytest.mark.parametrize(
    ("weight", "cause"),
    [
        ("3 - me.table.maki", "a weight must be finite, and 0 or more"),
        ("-1 if card == 'egg' else 1", "a weight must be finite, and 0 or more"),
        ("1e300 * size", "a weight must be finite, and 0 or more"),
        ("math.inf * me.amaf_value[card]", "a weight must be finite, and 0 or more"),
        ("math.exp(x * math.inf * me.amaf_value[card])", "a weight must be finite, and 0 or more"),
        ("math.exp(695 + me.amaf_value[card])", "a weight must be finite, and 0 or more"),
        ("math.exp(9000 * me.amaf_value[card])", r"exp\(\) overflows"),
        ("math.exp(me.amaf_value[card] / (x - 1))", "division by zero"),
        ("math.exp(1 / (me.table.maki - 3))", "division by zero"),
        ("1 / abs(me.amaf_visits[card] - 5)", "division by zero"),
    ],
)
def test_a_fault_in_a_held_card_s_weight_stops_play_and_names_its_line(weight, cause):
    with pytest.raises(InputError, match=f"line 4: {cause}"):
        sushisweep.match(weighing(weight), against="random", games=24)


@pytest.mark.parametrize(
    "weight", ["1 / me.hand[card]", "math.exp(1e9 * (1 - min(me.hand[card], 1)))"]
)
def test_the_weight_of_a_card_that_is_not_held_may_be_invalid(weight):
    assert_twin_agrees(weighing(weight))


@pytest.mark.parametrize("first", ["1.0", "math.exp(me.amaf_value[card])"])
def test_a_weight_may_pass_through_many_branches(first):
    source = f"""import math
def rollout_weight(game, me, card):
    weight = {first}
    for iteration in range(1100):
        if game.playout.iteration == iteration + 3:
            weight = 1.0 + iteration % 7
    return weight
"""
    agent = Agent({"heuristic_source": source, "iterations": 12})
    engine, twin = engine_and_twin(agent, NaiveGame("official", 2, 0), 0)
    assert engine == twin
