"""Basic MCTS's selection formula with its options, in the engine and as a file to start from."""

from types import SimpleNamespace

import pytest
from engine_numbers import engine_and_twin
from hypothesis import given
from hypothesis import strategies as st
from naive_formulas import basic_mcts_score
from naive_game import NaiveGame
from search_options import CASES

from sushisweep import Agent
from sushisweep.heuristics.shipped import ucb

EVERYTHING = {"selection": "ucb1_tuned", "rave_k": 100, "bias_weight": 1}


def test_ucb1_tuned_reads_the_variance_once_a_child_has_many_visits():
    agent = Agent({"selection": "ucb1_tuned", "k": 0.4, "iterations": 900})
    engine, twin = engine_and_twin(agent, NaiveGame("official", 2, 3).played(6), 0)
    assert engine == twin


def test_the_twin_agrees_on_a_node_with_three_pages_of_children():
    games = (NaiveGame("official", 2, seed).played(1) for seed in range(99))
    game = next(game for game in games if "chopsticks" in game.tables[0])
    engine, twin = engine_and_twin(Agent(EVERYTHING | {"iterations": 80}), game, 0)
    assert engine == twin


def test_rave_and_a_file_can_both_read_amaf_values():
    values = {"heuristic": CASES / "amaf.py", "without": "select", "iterations": 80}
    engine, twin = engine_and_twin(Agent(EVERYTHING | values), NaiveGame("official", 4, 1), 2)
    assert engine == twin


def test_the_file_for_init_plays_as_python_runs_it():
    agent = Agent({"heuristic": ucb.__file__, "iterations": 60}).replace(EVERYTHING)
    engine, twin = engine_and_twin(agent, NaiveGame("official", 3, 2).played(2), 1)
    assert engine == twin


values = st.floats(-2, 2)
counts = st.integers(1, 5000)
children = st.builds(
    SimpleNamespace,
    value=values,
    visits=counts,
    variance=st.floats(0, 0.3),
    prior=values,
    amaf_value=values,
    amaf_visits=st.integers(0, 3),
)
nodes = st.builds(SimpleNamespace, visits=counts, progress=st.floats(0, 1))
settings = st.fixed_dictionaries(
    {name: st.floats(0, 10) for name in ("k", "k_end_factor", "rave_k", "bias_weight")}
    | {"selection": st.sampled_from(["ucb1", "ucb1_tuned"])}
)


@given(children, nodes, settings)
def test_the_file_for_init_has_the_same_formula(child, node, parameters):
    expected = basic_mcts_score(parameters, child, node)
    assert ucb.select(child, node, **parameters) == pytest.approx(expected, abs=1e-9)
