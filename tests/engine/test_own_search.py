"""A file's `select`, `widen`, `rollout_weight` and `final`, against the twin that CPython runs."""

from pathlib import Path

import pytest
from engine_bridge import engine_visits
from engine_numbers import engine_and_twin
from naive_game import NaiveGame
from random_programs import EVERY_FACT
from search_options import positions

import sushisweep
from sushisweep import Agent, InputError, load_agent

CASES = Path(__file__).parents[1] / "data" / "cases" / "search"
RECIPES = Path(__file__).parents[2] / "docs" / "examples" / "search"
TAG = {"search": "tag_mcts", "information_set": True}
SEARCHES = {
    "random": {},
    "best first": {"expansion": "best_first"},
    "select": {"expansion": "select"},
    "information sets": {"expansion": "select", "information_set": True},
    "action graph": {"expansion": "best_first", "action_graph": "heuristic"},
    "halving": {"expansion": "select", "root_policy": "halving", "opponent_model": "selfish"},
    "tag": TAG,
    "tag, paranoid": TAG | {"paranoid": True, "expansion": "select"},
}
AGENTS = {
    **{name: {"heuristic_source": EVERY_FACT} | more for name, more in SEARCHES.items()},
    "amaf": {"heuristic": CASES / "amaf.py"},
    "thompson": {"heuristic": CASES / "thompson.py"},
    "thompson, voters": {"heuristic": CASES / "thompson.py", "voters": 4},
    "thompson, voters that try different choices": {
        "heuristic": CASES / "thompson.py",
        "voters": 4,
        "iterations": 12,
    },
    "widening": {"heuristic": CASES / "widening.py", "expansion": "best_first"},
}


@pytest.mark.parametrize("name", AGENTS)
def test_the_twin_makes_the_same_visits_and_move(name):
    agent = Agent({"iterations": 40} | AGENTS[name])
    for game, seat, first in positions():
        engine, twin = engine_and_twin(agent, game, seat, first)
        assert engine == twin, (game.players, game.turn, first)


@pytest.mark.parametrize("score", ["child.value", "child.visits"])
def test_a_constant_added_to_the_final_scores_changes_no_move(score):
    source = f"def final(child, node, shift=0.0):\n    return {score} + shift\n"
    agent = Agent({"heuristic_source": source, "voters": 16, "iterations": 48})
    matches = [
        sushisweep.match(agent.replace({"shift": shift}), against="random", games=24)
        for shift in (0, -3, 0.1, 1000.7)
    ]
    assert len({match.mean_score for match in matches}) == 1


def test_equal_scores_are_taken_at_random():
    agent = Agent(
        {"heuristic_source": "def select(child, node):\n    return 0\n", "iterations": 27_000}
    )
    visits, _ = engine_visits(agent, NaiveGame("official", 3, 0), 0)
    assert [*visits.values()] == pytest.approx([3000] * 9, rel=0.08)


def test_ucb1_as_a_file_wins_as_often_as_basic():
    agent = load_agent("basic", {"heuristic": RECIPES / "ucb1.py", "iterations": 50})
    against = load_agent("basic", {"iterations": 50})
    assert sushisweep.match(agent, against=against, games=3000).win_rate == pytest.approx(
        0.329, abs=0.025
    )


@pytest.mark.parametrize(
    ("function", "result", "cause"),
    [
        (
            "rollout_weight(game, me, card)",
            "2 - me.table.maki",
            "a weight must be finite, and 0 or more",
        ),
        ("select(child, node)", "math.inf * (child.visits - 3)", "the result is not a number"),
        ("select(child, node)", "1 / (node.depth - 1)", "division by zero"),
        ("select(child, node)", "1 / (child.amaf_visits - 4)", "division by zero"),
        ("widen(node)", "math.log(node.visits)", "the logarithm of zero"),
        ("final(child, node)", "math.sqrt(child.value - 1)", "the square root of a negative"),
    ],
)
def test_a_fault_stops_play_and_names_its_line(function, result, cause):
    agent = Agent({"heuristic_source": f"import math\ndef {function}:\n    return {result}\n"})
    with pytest.raises(InputError, match=f"line 3: {cause}"):
        sushisweep.match(agent, against="random", games=8)


@pytest.mark.parametrize(
    ("base", "changes", "message"),
    [
        ("rhea", {"heuristic": CASES / "amaf.py"}, "never calls"),
        ("random", {"heuristic": CASES / "widening.py"}, "never calls"),
        ("champion", {"heuristic": CASES / "thompson.py"}, "plays its own survivor"),
        ("basic", {"expansion": "select"}, "needs a heuristic file"),
        ("basic", {"progressive_widening": 2}, "docs/search.md"),
    ],
)
def test_a_combination_without_meaning_is_refused(base, changes, message):
    with pytest.raises(InputError, match=message):
        load_agent(base, changes)


def test_the_root_is_the_real_position_and_a_search_can_keep_to_its_round():
    source = (
        "def evaluate(game, me, real_round=1, real_turn=0):\n"
        "    assert (game.root_round, game.root_turn) == (real_round, real_turn)\n"
        "    assert game.round == real_round or game.turn == 0\n"
        "    return me.score / 50\n"
        "def allow(child, node):\n"
        "    assert node.game.round == node.game.root_round\n"
        "    return True\n"
    )
    game = NaiveGame("official", 3, 0).played(16)
    settings = {"heuristic_source": source, "real_round": 2, "real_turn": 7, "iterations": 500}
    assert engine_visits(Agent(settings | {"rollout_until": "round"}), game, 0)[0]
    with pytest.raises(InputError, match="the assertion failed"):
        engine_visits(Agent(settings), game, 0)


def test_outside_a_search_the_root_is_the_position_itself():
    source = "def evaluate(game, me):\n    return 10 * game.root_round + game.root_turn\n"
    position = NaiveGame("official", 3, 0).played(21).position(1)
    assert sushisweep.evaluate(Agent({"heuristic_source": source}), position) == 33
