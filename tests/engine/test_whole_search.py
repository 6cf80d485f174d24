"""A file's `allow`, `stop_rollout` and `backup`, and the facts that they read."""

import json

import pytest
from engine_numbers import engine_and_twin
from naive_game import NaiveGame
from search_options import CASES, WHOLE_SEARCHES

import sushisweep
from sushisweep import Agent, InputError, advise, load_agent
from sushisweep.agents.unused import file_notes

POSITION = {"seat": 0, "round": 1, "scores": [0, 0], "puddings": [0, 0]}
POSITION["tables"] = [["maki1"] * 6, ["maki2"] * 6]
POSITION["hands"] = [["squid", "egg", "egg", "pudding"], ["tempura"] * 4]
OWN_MEAN = """
import math

def backup(node, playout):
    child = node.chosen
    child.tries += 1
    child.mean += (playout.reward - child.mean) / child.tries

def select(child, node):
    return child.mean + math.sqrt(2 * math.log(node.visits + 1) / child.tries)
"""


def positions_of_five():
    """Each number of players is another compilation, and five have the shortest lists."""
    for turns in (1, 18, 11):
        game = NaiveGame("official", 5, turns).played(turns)
        seat = max(range(5), key=lambda seat: "chopsticks" in game.tables[seat])
        yield game, seat, None
    yield game, seat, game.hands[seat][0]


@pytest.mark.parametrize("name", WHOLE_SEARCHES)
def test_the_twin_makes_the_same_visits_and_move(name):
    agent = Agent({"iterations": 40} | WHOLE_SEARCHES[name])
    for game, seat, first in positions_of_five():
        engine, twin = engine_and_twin(agent, game, seat, first)
        assert engine == twin, (game.turn, first)


def test_the_twin_agrees_on_a_node_with_three_pages_of_children():
    games = (NaiveGame("official", 2, seed).played(1) for seed in range(99))
    game = next(game for game in games if "chopsticks" in game.tables[0])
    agent = Agent(WHOLE_SEARCHES["adversary"] | {"without": "widen", "iterations": 40})
    engine, twin = engine_and_twin(agent, game, 0)
    assert engine == twin


def test_a_backup_that_keeps_its_own_mean_wins_as_often_as_basic():
    basic = load_agent("basic", {"iterations": 50})
    own = basic.replace({"heuristic_source": OWN_MEAN})
    rates = [sushisweep.match(agent, against=basic, games=3000).win_rate for agent in (own, basic)]
    assert rates[0] == pytest.approx(rates[1], abs=0.03)


@pytest.mark.parametrize("model", ["adversary", "selfish", "max_n", "decoupled"])
def test_the_facts_fit_together_in_whole_games(model):
    source = """
def backup(node, playout):
    node.chosen.tries += 1
    assert node.chosen.tries == node.chosen.visits
    assert len(node.children) == node.choices
    assert node.me.hand[node.chosen.card] > 0 and playout.laid[node.chosen.card] > 0
    assert playout.tree_picks > node.game.playout.tree_picks
    assert playout.iteration == node.iteration and playout.rollout_picks <= 10
    assert node.mine == node.me.is_searching
    assert playout.reward == playout.my_reward or not node.mine

def allow(child, node):
    assert child.tries == child.visits and child in node.children
    return child.visits < 3

def stop_rollout(game, me):
    assert me.is_searching and not game.over and game.playout.rollout_picks > 0
    return game.playout.rollout_picks > 4
"""
    agent = Agent({"heuristic_source": source, "iterations": 30, "opponent_model": model})
    assert sushisweep.match(agent, against=[agent], players=4, games=40).games == 40


def test_a_move_that_is_not_allowed_is_not_played_and_the_advice_says_so():
    source = "def allow(child, node):\n    return child.card != 'squid' or node.visits < 150\n"
    agent = Agent({"heuristic_source": source, "k": 0.02})
    advice = advise(agent, POSITION)
    most_visited = advice.candidates[0]
    assert most_visited.cards == ["squid"] != advice.cards
    assert not most_visited.allowed and most_visited.score is None
    assert advise(agent.replace({"without": "allow"}), POSITION).cards == ["squid"]


def test_where_no_child_is_allowed_all_are():
    none = Agent({"heuristic_source": "def allow(child, node):\n    return False\n"})
    assert advise(none, POSITION) == advise("basic", POSITION)


def test_the_advice_shows_the_files_own_fields():
    advice = advise(Agent({"heuristic_source": OWN_MEAN}), POSITION).to_dict()
    for candidate in json.loads(json.dumps(advice))["candidates"]:
        expected = {"tries": candidate["visits"], "mean": candidate["value"]}
        assert candidate["fields"] == pytest.approx(expected, abs=1e-5)


def test_a_stopped_rollout_leaves_more_of_a_budget_of_calls():
    source = "def stop_rollout(game, me):\n    return True\n"
    agent = Agent({"heuristic_source": source, "budget_calls": 900})
    position = NaiveGame("official", 2, 0).position(0)

    def iterations(agent):
        return sum(candidate.visits for candidate in advise(agent, position).candidates)

    assert iterations(agent) > 2 * iterations(agent.replace({"without": "stop_rollout"}))


@pytest.mark.parametrize(
    "function",
    [
        "allow(child, node):\n    return node.me.table.maki < 99",
        "stop_rollout(game, me):\n    return me.table.maki > 99",
        "backup(node, playout):\n    node.chosen.points += node.me.score",
    ],
)
def test_a_budget_in_milliseconds_pays_for_each_function(function):
    def iterations(source):
        agent = Agent({"heuristic_source": source, "budget_ms": 40, "information_set": True})
        return sum(candidate.visits for candidate in advise(agent, POSITION).candidates)

    assert iterations(f"def {function}\n") < 0.99 * iterations("def widen(node):\n    return 24\n")


def test_outside_a_search_the_playouts_counts_are_0():
    source = "def evaluate(game, me):\n    so_far = game.playout\n"
    source += "    return so_far.iteration + so_far.tree_picks + so_far.rollout_picks\n"
    assert sushisweep.evaluate(Agent({"heuristic_source": source}), POSITION) == 0
    rhea = load_agent("rhea", {"heuristic_source": source})
    assert any("game.playout is always 0" in note for note in file_notes(rhea))


COUNTING = "def backup(node, playout):\n    node.chosen.tries += 1\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (COUNTING + "def allow(child, node):\n    return 1 / (child.tries - 2)", "4: division by"),
        (COUNTING + "def select(child, node):\n    return 1 / (child.tries - 2)", "4: division by"),
        (COUNTING + "    assert node.chosen.tries < 3, 'too many'", "3: too many"),
        (COUNTING + "    node.children[3].tries = 0", "3: an index is out of range"),
        (COUNTING + "    node.chosen.odd = 1e308 * 10 * node.depth", "3: `odd` would not be a num"),
        ("def stop_rollout(game, me):\n    return 1 / (game.turn - 4)", "2: division by zero"),
    ],
)
def test_a_fault_stops_play_and_names_its_line(source, message):
    with pytest.raises(InputError, match=f"line {message}"):
        sushisweep.match(Agent({"heuristic_source": source}), against="random", players=5, games=8)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            COUNTING + "".join(f"    node.chosen.{name} = 1\n" for name in "abcd"),
            "6: `d` passes the limit of 4 fields of your own; the file already has tries, a, b, c",
        ),
        (
            COUNTING + "def select(child, node):\n    return child.tires",
            "4: .* did you mean `tries`",
        ),
        ("def select(child, node):\n    return child.count", "2: a child has no `count`.*`backup`"),
        ("def select(child, node):\n    child.n = 1\n    return 0", "2: only `backup` .* `select`"),
        (
            "def bump(child):\n    child.n += 1\n    return child.n\n"
            "def backup(node, playout):\n    bump(node.chosen)\n"
            "def allow(child, node):\n    return bump(child)",
            "2: only `backup` .* this line runs in `allow`",
        ),
        ("def backup(node, playout):\n    node.chosen.visits = 1", "2: the search keeps `visits`"),
        ("def backup(node, playout):\n    node.wins = 1", "2: a node cannot be changed"),
        ("def backup(node, playout):\n    node.chosen.last = 'egg'", "2: .* a number is needed"),
        ("def backup(node, playout):\n    return playout.reward", "1: the result of `backup`"),
        ("def select(child, node):\n    return node.chosen.value", "2: only `backup` has"),
        (
            "def allow(child, node):\n    return child.card != 'wasaby'",
            "2: .* did you mean `wasabi`",
        ),
        ("def allow(child, node):\n    pass", "1: this gives no value"),
        ("def evaluate(game, me):\n    return game.playout.reward", "2: .* has no `reward`"),
        (
            COUNTING + "    tries = (child.tries for child in node.children)\n"
            "    node.chosen.tries = 0\n    node.chosen.most = max(tries)",
            "5: the source of this view or generator changes",
        ),
    ],
)
def test_a_mistake_is_named_with_its_line(source, message):
    with pytest.raises(InputError, match=f"line {message}"):
        sushisweep.match(Agent({"heuristic_source": source}), games=1)


@pytest.mark.parametrize(
    ("base", "file", "message"),
    [
        ("rhea", "pruning.py", r"defines allow\(\), which this agent never calls"),
        ("rhea", "early-stop.py", r"defines stop_rollout\(\), which this agent never calls"),
        ("random", "node-rave.py", r"which this agent never calls"),
        ("champion", "pruning.py", r'allow\(\), but root_policy = "halving"'),
    ],
)
def test_a_combination_without_meaning_is_refused(base, file, message):
    with pytest.raises(InputError, match=message):
        load_agent(base, {"heuristic": CASES / file})


def test_stop_rollout_without_rollouts_gets_a_note():
    agent = Agent({"heuristic": CASES / "early-stop.py", "rollout_length": 0})
    assert "stop_rollout() is not used, because rollout_length is 0" in " ".join(file_notes(agent))
