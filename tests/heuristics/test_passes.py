"""The compiler's optimisations apply where they should, and change no value and no game."""

import statistics
from pathlib import Path

import pytest
from engine_bridge import engine_values, examples, games_at_many_turns, player_counts, seeds
from engine_numbers import engine_and_twin
from hypothesis import given
from hypothesis import strategies as st
from in_cpython import python_value
from naive_game import NaiveGame

from sushisweep import Agent, InputError
from sushisweep.arena.batch import Batch
from sushisweep.arena.matchup import lineup
from sushisweep.engine import routines
from sushisweep.heuristics.machine import child_loop, codegen
from sushisweep.heuristics.machine.lookup_tables import TableFinder
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic import routines as symbolic
from sushisweep.heuristics.symbolic.graph import Graph, in_dependency_order
from sushisweep.heuristics.symbolic.inputs import ANY, GameSetup
from sushisweep.heuristics.symbolic.normal_draws import gauss
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.proofs import Prover

CASES = Path(__file__).parents[1] / "data" / "cases"
FACTS = "me.score", "me.table.maki", "me.rivals[0].score", "me.hand.tempura", "game.turn"
HALVES = st.recursive(
    st.sampled_from([*FACTS, "2.5", "-0.25", "3", "700.5", "6 / (1 + me.table.sashimi % 3)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *(f"({{}} {operator} {{}})" for operator in ("+", "-", "*", "<", "<=", "==")),
                "max({}, {})",
                "min({} / 2, abs({}))",
                "({} if me.table.maki > 1 else {})",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)
SHARED_PRIZE = """
def evaluate(game, me):
    icons = [seat.table.maki for seat in game.seats]
    if me.table.maki == max(icons):
        return 6 / sum(n {} max(icons) for n in icons)
    return 0
"""
TWO_DRAWS = """
import random

def select(child, node):
    shape = random.gammavariate(0.4 * child.visits, 1) + 0.1
    return child.value + (random.betavariate(shape, 2) if child.visits < 5 else 0)
"""
BACKUP = """
def select(child, node):
    return child.value + child.credit / child.visits

def backup(node, playout):
    for child in node.children:
        child.credit += {}
"""


def outputs_of(source, purpose):
    description = Agent({"heuristic_source": source}).description
    spec = routines.spec_of(description, purpose, GameSetup(3, "official"))
    return dict(symbolic.build_routine(spec).outputs)


@examples(30)
@given(HALVES, seeds, player_counts)
def test_halves_and_tables_of_keywords_keep_pythons_bits(expression, seed, players):
    source = f"""
import math

def evaluate(game, me, scale=1.0):
    x = {expression}
    return min(x, 1e9) + math.sqrt(abs(x) / scale) / 3
"""
    games = games_at_many_turns("official", players, seed)
    for scale in (0.7, 11.0):  # one routine, with a table for each agent
        agent = Agent({"heuristic_source": source, "scale": scale})
        written = source.replace("scale=1.0", f"scale={scale}")
        expected = [python_value(written, agent, game, 1) for game in games]
        assert engine_values(agent, games, 1) == expected, source


def test_a_test_on_doubles_is_never_the_key_of_a_lookup():
    """Here that is the check that the result is finite."""
    source = "def evaluate(game, me, x=0.1):\n    return me.score / x\n"
    roots = codegen.in_fixed_point(list(outputs_of(source, Purpose.VALUE).values()))
    lookups = [node for node in in_dependency_order(roots) if node.op is Op.LOOK_UP]
    assert not any(lookup.depends_on_float for lookup in lookups)


def test_only_a_fault_that_cannot_happen_is_left_unchecked():
    assert outputs_of(SHARED_PRIZE.format("=="), Purpose.VALUE)["frame", "failed"].is_always(0)
    agent = Agent({"heuristic_source": SHARED_PRIZE.format("<")})
    with pytest.raises(InputError, match="line 5: division by zero"):
        engine_values(agent, [NaiveGame("official", 3, 0)], 0)


@pytest.mark.parametrize(
    ("credit", "is_rerolled"),
    {
        "playout.laid[child.card] * playout.reward / (1 + child.visits)": True,
        "playout.reward if child == node.chosen else 0": True,
        "node.children[0].credit / 2 + 1": False,
        "child.visits == max(other.visits for other in node.children)": False,
    }.items(),
)
def test_a_backup_is_rerolled_if_it_treats_children_alike(credit, is_rerolled):
    places = outputs_of(BACKUP.format(credit), Purpose.BACKUP)
    assert any(ANY in place for place in places) == is_rerolled


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ((CASES / "search" / "weighted.py").read_text(), {"rollout_length": 6}),
        ((CASES / "search" / "beta-thompson.py").read_text(), {}),
        (TWO_DRAWS, {}),
        ((CASES / "search" / "node-rave.py").read_text(), {"action_graph": "exact"}),
        (BACKUP.format("playout.reward if child == node.chosen else 0.1"), {}),
    ],
    ids=["weights", "beta", "two draws", "RAVE", "chosen"],
)
def test_the_games_are_the_same_without_the_passes(source, changes, monkeypatch):
    def trace(comment):  # another text makes other routines
        agent = Agent({"heuristic_source": f"{source}\n# {comment}", "iterations": 40, **changes})
        return Batch(agent, lineup([agent], 3), "official", 1, range(16)).play().signature

    expected = trace("with")
    monkeypatch.setattr(codegen, "in_fixed_point", lambda roots: roots)
    monkeypatch.setattr(codegen, "in_two_passes", lambda scoring: [scoring])
    monkeypatch.setattr(child_loop, "_last_singles", lambda _: [])
    monkeypatch.setattr(TableFinder, "lookup_for", lambda *_: None)
    monkeypatch.setattr(Prover, "_is_impossible", lambda *_: False)
    monkeypatch.setattr(Graph, "alias", lambda _, node: node)
    monkeypatch.setattr(symbolic, "rerolled", lambda *_: None)
    assert trace("without") == expected


def test_a_child_may_choose_the_seat_that_it_reads():
    source = "def select(child, node):\n    return node.game.seats[child.visits % 2].score\n"
    agent = Agent({"heuristic_source": source, "iterations": 30})
    engine, twin = engine_and_twin(agent, NaiveGame("official", 3, 1).played(12), 0)
    assert engine == twin


@examples(200)
@given(st.integers(0, 2**31 - 1) | st.integers(0, 10_000), st.booleans())
def test_gauss_is_the_quantile_of_its_uniform_number(bits, is_mirrored):
    uniform = (2**31 - 1 - bits if is_mirrored else bits) / 2**31
    draw = gauss(Graph().node(uniform))
    assert draw.low == pytest.approx(statistics.NormalDist().inv_cdf(uniform + 2**-32), abs=2e-5)
