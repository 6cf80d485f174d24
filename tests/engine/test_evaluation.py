"""Every evaluation against its naive twin."""

import naive_evaluation
import pytest
from engine_bridge import (
    engine_values,
    examples,
    games_at_many_turns,
    player_counts,
    rule_sets,
    seeds,
    shaken_constants,
)
from hypothesis import given
from naive_game import NaiveGame

from sushisweep.agents.agent import Agent, preset
from sushisweep.agents.parameters import PARAMETERS


@pytest.mark.parametrize("evaluation", PARAMETERS["evaluation"].choices)
@examples(25)
@given(rules=rule_sets, players=player_counts, seed=seeds)
def test_evaluation_agrees_with_its_twin(evaluation, rules, players, seed):
    games = games_at_many_turns(rules, players, seed)
    seat = seed % players
    for changes in ({}, shaken_constants(seed)):
        agent = Agent(changes | {"evaluation": evaluation})
        expected = [naive_evaluation.evaluate(agent, game, seat) for game in games]
        assert engine_values(agent, games, seat) == pytest.approx(expected, rel=2e-4, abs=1e-5)


@pytest.mark.parametrize(
    ("evaluation", "value"), [("default", 0), ("paper", 0), ("score", 40), ("win_only", 0.5)]
)
def test_a_shared_first_place_is_neither_a_win_nor_a_loss(evaluation, value):
    game = NaiveGame("official", 3, 0).played()
    game.banked, game.old_puddings = [40, 40, 30], [2, 2, 5]
    assert engine_values(Agent({"evaluation": evaluation}), [game], 0) == [value]


def test_the_paper_preset_on_a_worked_example():
    game = NaiveGame("official", 2, 0)
    game.turn = 4
    game.tables = [["tempura", "wasabi", "maki2", "pudding"], ["maki3", "squid", "egg", "sashimi"]]
    game.hands = [
        ["tempura", "squid", "chopsticks", *["egg"] * 3],
        ["dumpling"] * 2 + ["maki1"] * 4,
    ]
    played = 2.5 + 2 * 1.3 + 2 * 0.8 + 0.6
    hand = 5 * 0.5 + 9 * 0.7 * 1.3 + 2.5 * 1.4
    opponent = 0.15 * (3 + 4 + 2) + 0.125 * (3 * 0.6)
    [value] = engine_values(preset("paper"), [game], 0)
    assert value == pytest.approx((played + hand - opponent) / 50)
