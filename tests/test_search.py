"""The selection formulas against a naive bandit, and legal play under any settings."""

import math
import random

import pytest
from engine_bridge import examples, player_counts, rule_sets, seeds
from hypothesis import given
from naive_game import table_points

from sushisweep.advice.advise import advise_position
from sushisweep.agent import Agent
from sushisweep.engine.session import Engine, Job
from sushisweep.parameters import PARAMETERS

# The other hand is all salmon, so two turns lay the root's card and then a salmon. Each root
# choice therefore has one fixed value, and the search is a bandit that can be followed by hand.
HAND = ["sashimi", "dumpling", "salmon", "squid", "pudding"]
TABLE = ["sashimi", "sashimi", "maki1", "maki1", "maki2"]
POSITION = {"seat": 0, "round": 1, "scores": [0, 0], "puddings": [0, 0]}
POSITION |= {"tables": [TABLE, ["tempura"] * 5], "hands": [HAND, ["salmon"] * 5]}


def naive_visits(p):
    value = {card: table_points([*TABLE, card, "salmon"], "official") / 50 for card in HAND}
    rise = {card: table_points([*TABLE, card], "official") / 50 for card in HAND}
    visits = dict.fromkeys(HAND, 1)

    def score(card):
        parent, n = sum(visits.values()), visits[card]
        laid_in = HAND if card == "salmon" else [card]
        rave = sum(visits[c] * value[c] for c in laid_in) / sum(visits[c] for c in laid_in)
        share = math.sqrt(p["rave_k"] / (3 * parent + p["rave_k"]))
        doubt = math.log(parent + 1) / n
        if p["selection"] == "ucb1_tuned":
            doubt *= min(0.25, math.sqrt(2 * doubt))  # fixed values have no variance
        mean = (1 - share) * value[card] + share * rave
        return mean + p["k"] * math.sqrt(doubt) + p["bias_weight"] * rise[card] / (1 + n)

    while sum(visits.values()) < p["iterations"]:
        visits[max(HAND, key=score)] += 1
    return visits


@pytest.mark.parametrize("selection", PARAMETERS["selection"].choices)
@pytest.mark.parametrize("rave_k", [0, 300])
@pytest.mark.parametrize("bias_weight", [0, 20])
def test_visits_follow_the_selection_formula(selection, rave_k, bias_weight):
    agent = Agent(
        {"selection": selection, "rave_k": rave_k, "bias_weight": bias_weight}
        | {"k": 0.6, "iterations": 700, "max_depth": 1, "rollout_length": 3}
    )
    visits = {c.cards[0]: c.visits for c in advise_position(agent, POSITION).candidates}
    assert visits == pytest.approx(naive_visits(agent), abs=1)  # the engine rounds to 32 bits
    for off in ({"selection": "ucb1"}, {"rave_k": 0}, {"bias_weight": 0}):
        if (without := agent.replace(off)) != agent:
            assert visits != pytest.approx(naive_visits(without), abs=1), off


def test_the_adversary_answers_with_the_searchers_worst_case():
    """Wasabi earns 9 only if the opponent passes the squid on, so the salmon is better."""
    table = ["maki2"] * 4 + ["tempura"] * 4
    position = {"seat": 0, "round": 1, "scores": [0, 0], "puddings": [0, 0]}
    position |= {"tables": [table] * 2, "hands": [["wasabi", "salmon"], ["squid", "sashimi"]]}
    agent = Agent({"evaluation": "score", "k": 5, "rollout_until": "round", "iterations": 500})
    assert advise_position(agent, position).cards == ["salmon"]
    assert advise_position(agent.replace({"opponent_model": "selfish"}), position).cards == [
        "wasabi"
    ]


def extreme_agent(dice):
    values = {}
    for name, parameter in PARAMETERS.items():
        if parameter.is_number:
            values[name] = dice.choice([parameter.low, parameter.high, *[parameter.default] * 2])
        elif parameter.choices or isinstance(parameter.default, bool):
            values[name] = dice.choice(parameter.choices or (True, False))
    values["lower_bound"], values["upper_bound"] = sorted(
        (values["lower_bound"], values["upper_bound"])
    )
    small = {"iterations": dice.choice([1, 2, 9, 30]), "graph_widening": dice.choice([0, 1, 4])}
    return Agent(values | small)


@examples(30)
@given(rule_sets, player_counts, seeds)
def test_any_valid_agents_finish_their_games_with_legal_picks(rules, players, seed):
    dice = random.Random(seed)
    engine = Engine(rules, players, [extreme_agent(dice) for _ in range(players)], games=8)
    engine.blocks["number"].flat[:8], engine.session["seed"] = range(8), seed
    engine.run(Job.PLAY)
    block = engine.blocks[0]
    # A card taken from a hand that lacked it would leave a count below zero for good.
    assert not block["game"]["hands"][..., :8].any()
    assert (block["pile"][:, :8].sum(axis=0) == 108 - 3 * players * (12 - players)).all()
