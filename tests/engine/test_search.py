"""The search against its naive twin and a naive bandit, and legal play under any settings."""

import math
import random

import numpy as np
import pytest
from engine_bridge import examples, player_counts, rule_sets, seeds
from engine_numbers import (
    EngineNumbers,
    engine_and_twin,
    engine_decision,
    next_decision,
    outcome_of,
)
from hypothesis import given
from naive_game import NaiveGame, table_points
from naive_picks import PickState
from naive_rhea import NaiveRhea
from naive_search import NaiveDecision, refuse_unimplemented
from search_options import MAST, OPTIONS, combination, positions

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.arena.played import play_games
from sushisweep.errors import InputError
from sushisweep.games.advice import advise_position
from sushisweep.games.replay import replay_game
from sushisweep.games.seating import SeatedAgent


@pytest.mark.parametrize("option", OPTIONS)
def test_the_twin_makes_the_same_visits_and_move(option):
    base, change = OPTIONS[option]
    without = Agent({"iterations": 40} | base)
    has_effect = False
    for game, seat, first in positions():
        engine, twin = engine_and_twin(without.replace(change), game, seat, first)
        assert engine == twin, (game.players, game.turn, first)
        has_effect = has_effect or engine != engine_decision(without, game, seat, first)[0]
    assert has_effect


@pytest.mark.parametrize("seed", range(12))
def test_the_twin_agrees_on_combined_options(seed):
    agent = combination(seed)
    for game, seat, first in random.Random(seed).sample(list(positions()), 3):
        engine, twin = engine_and_twin(agent, game, seat, first)
        assert engine == twin, (agent, game.players, game.turn, first)


@pytest.mark.parametrize("voters", [1, 3])
def test_mast_keeps_a_share_of_its_counts_for_the_next_decision(voters):
    agent = Agent(MAST | {"mast_decay": 0.6, "iterations": 45, "voters": voters})
    game = NaiveGame("official", 3, 5).played(5)
    seated = SeatedAgent(agent, game.position(0, history=True), game.rules, 0)
    twin = None
    outcomes = []
    for _ in range(3):
        engine, seeds = next_decision(seated, voters)
        numbers = [EngineNumbers(agent, seed) for seed in seeds]
        twin = NaiveDecision(agent, PickState(game, 0), numbers, earlier=twin)
        assert engine == outcome_of(twin)
        outcomes.append(engine)
    assert outcomes[0] != outcomes[1]


def test_the_twin_names_what_it_lacks():
    agent = Agent({"rollout_policy": "learned", "adaptation": 1})
    with pytest.raises(NotImplementedError, match=r"rollout_policy = 'learned', adaptation = 1\.0"):
        refuse_unimplemented(agent)


@pytest.mark.parametrize("crossover", PARAMETERS["crossover"].choices)
@pytest.mark.parametrize("parents", PARAMETERS["parent_selection"].choices)
def test_the_twin_of_rhea_evolves_the_same_plans(crossover, parents):
    agent = Agent(
        {"search": "rhea", "evaluation": "pure_score", "crossover": crossover, "iterations": 3}
        | {"parent_selection": parents, "population_size": 4, "child_count": 4, "horizon": 7}
        | {"elite_count": 1, "mutation_count": 1 + (parents == "rank")}
    )
    for players, turns in ((2, 1), (3, 5), (3, 23), (5, 11)):
        game = NaiveGame("official", players, turns).played(turns)
        seat = max(range(players), key=lambda seat: "chopsticks" in game.tables[seat])
        seated = SeatedAgent(agent, game.position(seat), game.rules, 0)
        seated.ask()
        population = seated.engine.memory.populations[0]
        plans = [population.members[member] for member in population.ranked[:4]]
        twin = NaiveRhea(agent, game, seat, int(seated.engine.search.decision.seeds[0]))
        assert [(plan.fitness, plan.genes[0]) for plan in plans] == twin.survivors()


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


def test_an_opponent_under_max_n_seeks_its_own_points():
    """An adversary takes the tempura that the searcher needs. For itself, the squid is better."""
    tables = [["tempura"] + ["pudding"] * 3 + ["maki2"] * 4, ["dumpling"] * 8]
    position = {"seat": 0, "round": 1, "scores": [0, 0], "puddings": [0, 0], "tables": tables}
    position["hands"] = [["egg", "egg"], ["squid", "tempura"]]
    agent = Agent({"evaluation": "pure_score", "k": 1, "rollout_until": "round"})

    def value(model):
        advice = advise_position(agent.replace({"opponent_model": model}), position)
        return advice.candidates[0].value

    assert value("max_n") - value("adversary") == pytest.approx(5 - 3, abs=0.2)
    assert value("decoupled") == pytest.approx(value("max_n"), abs=0.2)


def test_no_seats_statistics_are_split_by_anothers_pick_of_the_same_turn():
    source = (
        "def select(child, node):\n"
        "    assert node.visits == node.iteration\n"
        "    return child.value + 1 / child.visits\n"
    )
    agent = Agent({"heuristic_source": source, "max_depth": 3, "opponent_model": "decoupled"})
    position = NaiveGame("official", 3, 0).position(0)
    assert sum(move.visits for move in advise_position(agent, position).candidates) == 200
    with pytest.raises(InputError, match="line 2"):
        advise_position(agent.replace({"opponent_model": "max_n"}), position)


def test_legal_visits_leaves_out_the_visits_without_that_card_in_the_hand():
    """An opponent's hand is guessed anew each time, and few hands have every kind of card."""
    source = (
        "def select(child, node):\n"
        "    assert child.visits <= child.legal_visits <= node.visits\n"
        "    assert node.mine or node.visits < 60 or child.legal_visits < node.visits - 1\n"
        "    return 1 / child.visits\n"
    )
    agent = Agent({"heuristic_source": source, "information_set": True, "max_depth": 2})
    advice = advise_position(
        agent.replace({"iterations": 900}), NaiveGame("official", 5, 0).position(0)
    )
    assert min(move.visits for move in advice.candidates) > 60


def test_several_rollouts_are_one_visit_with_a_steadier_value():
    position = NaiveGame("official", 2, 0).position(0)

    def spread(rollouts):
        agent = Agent({"iterations": 10, "rollouts_per_leaf": rollouts})
        moves = advise_position(agent, position).candidates
        assert [move.visits for move in moves] == [1] * 10
        return np.std([move.value for move in moves])

    assert spread(100) < 0.6 * spread(1)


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
    small |= {"budget_calls": dice.choice([0, 1, 300]), "budget_ms": 0}
    small["rollouts_per_leaf"] = (
        1 if values["opponent_tree"] == "multi_tree" else dice.choice([1, 4])
    )
    small["expansion"] = dice.choice(["random", "best_first"])
    small |= {name: min(values[name], 12) for name in ("population_size", "child_count", "horizon")}
    return Agent(values | small)


@examples(18)
@given(rule_sets, player_counts, seeds)
def test_any_valid_agents_finish_their_games_with_legal_picks(rules, players, seed):
    dice = random.Random(seed)
    agents, seating = [extreme_agent(dice) for _ in range(players)], np.indices((8, players)).sum(0)
    played = play_games(agents, seating % players, np.arange(8), rules, seed, watched=True)
    for game in range(8):
        assert replay_game(played.record(game), rules).disagreement is None
