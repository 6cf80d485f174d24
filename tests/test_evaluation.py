"""Every evaluation against its naive twin."""

import random

import naive_evaluation
import pytest
from engine_bridge import examples, player_counts, rule_sets, seeds, write_game
from hypothesis import given
from naive_game import NaiveGame

from sushisweep.agent import Agent, preset
from sushisweep.engine.session import Engine, Job
from sushisweep.parameters import PARAMETERS


def engine_values(agent, games, seat):
    """The games may stand at different turns, as lanes do at the end of a playout."""
    engine = Engine(games[0].rules, games[0].players, [agent])
    search = engine.search
    search["player"], search["seat"] = engine.session["players"][0], seat
    for lane, game in enumerate(games):
        write_game(search["game"], lane, game)
    engine.run(Job.EVALUATE)
    return search["scratch"][: len(games)].tolist()


def shaken_constants(seed):
    """Distinct values everywhere, so that no two constants can be mixed up unnoticed."""
    dice, changes = random.Random(seed), {}
    for name, parameter in PARAMETERS.items():
        if not any(need.startswith("evaluation =") for need in parameter.needs):
            continue
        if parameter.choices or isinstance(parameter.default, bool):
            changes[name] = dice.choice(parameter.choices or (True, False))
        else:
            shaken = (parameter.default or 0.5) * dice.uniform(0.3, 1.7)
            changes[name] = type(parameter.default)(shaken)
    return changes


@pytest.mark.parametrize("evaluation", PARAMETERS["evaluation"].choices)
@examples(25)
@given(rules=rule_sets, players=player_counts, seed=seeds)
def test_evaluation_agrees_with_its_twin(evaluation, rules, players, seed):
    turns = [*random.Random(seed).sample(range(21), 4), 3 * (12 - players) - 1, 30]
    games = [NaiveGame(rules, players, seed + turn).played(turn) for turn in turns]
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
