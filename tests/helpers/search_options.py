"""The agents on which the engine and the Java player are each compared with the twin."""

import random
from pathlib import Path

from naive_game import NaiveGame
from naive_search import IMPLEMENTED_CHOICES
from random_programs import EVERY_FACT, EVERY_FUNCTION

from sushisweep import Agent
from sushisweep.tuning.sweep_file import load_sweep

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "data" / "cases" / "search"
RECIPES = sorted(path.stem for path in (ROOT / "docs" / "examples" / "search").glob("*.py"))

OWN_CARD_VALUES = """
def card_value(game, me, card):
    return {"squid": 3, "salmon": 2, "maki3": 2, "chopsticks": 4}.get(card, 1) + me.table.maki % 2

def second_card_bar(game, me):
    return 1.5 + game.round / 2
"""
OWN_BAR = """
def evaluate(game, me):
    return me.score / 50

def second_card_bar(game, me):
    return (me.table.maki - 9) % 4 / 60
"""
FINAL_BY_PRIOR = """
def final(child, node):
    return 5 + child.prior + child.value - node.value + child.visits / 100
"""
TWO_CHILDREN = """
def widen(node):
    return 2
"""
OPTIMISTIC = """
def select(child, node):
    return child.value + 0.3 / (1 + child.visits)
"""
BY_LEGAL_VISITS = """
def select(child, node):
    return child.value + 0.02 * child.legal_visits / child.visits
"""
BY_RANK = """
def allow(child, node, keep=3):
    ranked = sorted(node.children, key=lambda other: other.prior, reverse=True)
    return child in ranked[: keep + node.visits // 20]
"""
UNTRIED_AT_THE_END = """
def allow(child, node):
    return child.visits == 0
"""
TWO_CHILDREN_BY_PRIOR = TWO_CHILDREN + FINAL_BY_PRIOR + OWN_CARD_VALUES + OWN_BAR.split("\n\n")[0]

# Each option is a change to some agent, and the tests check that the change has an effect.
BASIC = {"k": 0.1}
TAG = {"search": "tag_mcts", "evaluation": "leader", "information_set": True}
SHORT = TAG | {"rollout_length": 2}
GREEDY = BASIC | {"rollout_policy": "heuristic", "rollout_length": 5}
GRAPH = BASIC | {"action_graph": "heuristic"}
DECOUPLED = BASIC | {"opponent_model": "decoupled"}
MAST = TAG | {"rollout_type": "mast", "rollout_length": 12, "mast_temperature": 2}
LEGAL = {"heuristic_source": BY_LEGAL_VISITS + TWO_CHILDREN, "iterations": 60, "rollout_length": 4}
TWICE = {"rollouts_per_leaf": 2, "iterations": 20}
OPTIONS = {
    "k": (BASIC, {"k": 0.5}),
    "falling k": (BASIC, {"k_end_factor": 0.1}),
    "shallow": (BASIC, {"max_depth": 2, "rollout_length": 2}),
    "to the round's end": (BASIC, {"rollout_until": "round"}),
    "to the game's end": (BASIC, {"rollout_until": "game"}),
    "tuned": (BASIC, {"selection": "ucb1_tuned"}),
    "rave": (BASIC, {"rave_k": 40}),
    "bias": (BASIC, {"bias_weight": 2}),
    "best first": (BASIC, {"expansion": "best_first"}),
    "select": (BASIC | {"heuristic_source": OPTIMISTIC}, {"expansion": "select"}),
    "guessing hands": (BASIC, {"information_set": True}),
    "selfish": (BASIC | {"max_depth": 5}, {"opponent_model": "selfish"}),
    "legal visits": (LEGAL, {"information_set": True}),
    "legal visits, selfish": (LEGAL | {"max_depth": 9}, {"opponent_model": "selfish"}),
    "legal visits, halving": (LEGAL | {"information_set": True}, {"root_policy": "halving"}),
    "legal visits, decoupled": (LEGAL | {"information_set": True}, {"opponent_model": "decoupled"}),
    "legal visits, graph": (LEGAL | {"information_set": True}, {"action_graph": "heuristic"}),
    "max n": (BASIC, {"opponent_model": "max_n"}),
    "decoupled": (BASIC | {"k": 0.02, "iterations": 80}, {"opponent_model": "decoupled"}),
    "decoupled, guessing hands": (DECOUPLED | {"rave_k": 9}, {"information_set": True}),
    "decoupled, shallow": (DECOUPLED | {"k": 0, "rollout_length": 0}, {"max_depth": 1}),
    "decoupled, halving": (DECOUPLED | {"max_depth": 1}, {"root_policy": "halving"}),
    "decoupled, narrow": (DECOUPLED, {"heuristic_source": TWO_CHILDREN_BY_PRIOR}),
    "decoupled, calls": (DECOUPLED, {"budget_calls": 400}),
    "several rollouts": (BASIC | {"rave_k": 9, "bias_weight": 1}, {"rollouts_per_leaf": 3}),
    "several rollouts, calls": (
        BASIC | {"budget_calls": 600},
        {"rollouts_per_leaf": 3},
    ),
    "several rollouts, selfish": (GREEDY | {"opponent_model": "selfish"}, TWICE),
    "several rollouts, decoupled": (DECOUPLED, TWICE),
    "without": (
        BASIC | {"heuristic_source": TWO_CHILDREN_BY_PRIOR, "expansion": "best_first"},
        {"without": "card_value, final"},
    ),
    "voters": (BASIC | {"iterations": 45}, {"voters": 7}),
    "calls": (BASIC, {"budget_calls": 400}),
    "voters, calls": (BASIC | {"budget_calls": 500, "information_set": True}, {"voters": 3}),
    "final": (BASIC | {"voters": 4, "iterations": 14}, {"heuristic_source": FINAL_BY_PRIOR}),
    "greedy": (GREEDY | {"rollout_policy": "random"}, {"rollout_policy": "heuristic"}),
    "guided": (GREEDY, {"rollout_policy": "guided"}),
    "own card values": (GREEDY, {"heuristic_source": OWN_CARD_VALUES}),
    "own bar": (GREEDY, {"heuristic_source": OWN_BAR}),
    "own randomness": (GREEDY, {"own_randomness": 0.9}),
    "opponent randomness": (GREEDY, {"opponent_randomness": 0}),
    "action graph": (BASIC, {"action_graph": "heuristic"}),
    "exact graph": (BASIC | {"information_set": True}, {"action_graph": "exact"}),
    "dominance": (BASIC, {"action_graph": "dominance"}),
    "graph widening": (GRAPH, {"graph_widening": 3}),
    "preferences": (GRAPH, {"preferences": ["any > pudding", "sashimi > tempura"]}),
    "halving": (BASIC | {"information_set": True}, {"root_policy": "halving"}),
    "tag": (BASIC, TAG),
    "tag, open loop": (TAG, {"information_set": False}),
    "tag, paranoid": (TAG | {"iterations": 80}, {"paranoid": True}),
    "tag, tuned": (TAG, {"tree_policy": "ucb_tuned"}),
    "tag, raw rewards": (TAG | {"tree_policy": "ucb_tuned", "k": 4}, {"normalise_rewards": False}),
    "tag, alpha go": (TAG, {"tree_policy": "alpha_go"}),
    "tag, robust": (TAG | {"iterations": 18}, {"final_choice": "robust"}),
    "tag, self only": (SHORT, {"opponent_tree": "self_only"}),
    "tag, a tree each": (TAG, {"opponent_tree": "multi_tree"}),
    "tag, a shallow tree each": (TAG | {"opponent_tree": "multi_tree"}, {"max_depth": 1}),
    # Its trees grow deep, so that chopsticks are legal in only some visits to a node.
    "tag, narrow trees": (
        TAG | {"opponent_tree": "multi_tree", "rollout_length": 6, "iterations": 80},
        {"heuristic_source": TWO_CHILDREN},
    ),
    "tag, urgency": (SHORT | {"k": 0.2}, {"first_play_urgency": 1.1}),
    "tag, several rollouts": (SHORT | {"opponent_tree": "self_only"}, TWICE),
    "tag, mast": (MAST | {"rollout_type": "random"}, {"rollout_type": "mast"}),
    "tag, own mast": (MAST | {"paranoid": True}, {"opponent_rollout_type": "random"}),
    "tag, opponents' mast": (
        SHORT | {"opponent_tree": "self_only"},
        {"opponent_rollout_type": "mast"},
    ),
    "tag, mast of rollouts": (MAST | {"opponent_tree": "multi_tree"}, {"mast": "rollout"}),
    "tag, mast of the tree": (MAST | TWICE, {"mast": "tree"}),
    "tag, cold mast": (MAST | {"information_set": False}, {"mast_temperature": 0.01}),
    # Only a second decision shows the decay, and each search has a test of that.
    "tag, hopeful mast": (MAST | {"mast_decay": 0.5}, {"mast_default": 9}),
    "tag, per player": (SHORT, {"rollout_per_player": True}),
    "tag, turns": (TAG | {"rollout_length": 15}, {"rollout_unit": "turn"}),
    "tag, rounds": (TAG | {"rollout_length": 1}, {"rollout_unit": "round"}),
    "tag, end of turn": (TAG | {"rollout_length": 0}, {"rollout_termination": "end_turn"}),
    "tag, end of round": (SHORT, {"rollout_termination": "end_round"}),
    "tag, end of action": (SHORT, {"rollout_termination": "end_action"}),
    "tag, start of action": (SHORT, {"rollout_termination": "start_action"}),
}

# The searches in which `allow`, `stop_rollout` and `backup` are compared, all in one file.
WHOLE = {"heuristic_source": EVERY_FUNCTION, "iterations": 25, "rollout_length": 7}
UCB1 = {"without": "select, final, widen", "k": 0.2}
WHOLE_SEARCHES = {
    "adversary": WHOLE,
    "selfish": WHOLE | {"opponent_model": "selfish", "max_depth": 7},
    "max n": WHOLE | {"opponent_model": "max_n", "expansion": "select"},
    "decoupled": WHOLE | {"opponent_model": "decoupled", "information_set": True},
    "guessing hands": WHOLE | {"information_set": True, "expansion": "best_first", "voters": 2},
    "several rollouts": WHOLE | TWICE | {"rollout_until": "round"},
    "no rollouts": WHOLE | UCB1 | {"rollout_length": 0},
    "calls": WHOLE | UCB1 | {"iterations": 0, "budget_calls": 250},
    "no backup": WHOLE
    | {"without": "backup, allow, select, widen, final, rollout_weight"}
    | {"rollout_policy": "heuristic"},
    "graph": WHOLE | {"action_graph": "heuristic", "graph_widening": 4},
    "halving": WHOLE | {"root_policy": "halving", "without": "allow, final"},
    "tag": WHOLE | {"search": "tag_mcts", "information_set": True, "without": "select, final"},
    "tag, self only": WHOLE | {"search": "tag_mcts", "opponent_tree": "self_only"} | TWICE,
    "tag, a tree each": WHOLE
    | {"search": "tag_mcts", "opponent_tree": "multi_tree", "rollout_termination": "end_turn"},
    "pruning": {"heuristic": CASES / "pruning.py", "after": 8, "keep": 2, "k": 0.1},
    "early stop": {"heuristic": CASES / "early-stop.py", "clear": 3, "k": 0.1},
    "beta thompson": {"heuristic": CASES / "beta-thompson.py"},
    "node rave": {"heuristic": CASES / "node-rave.py"},
    "ranks": {"heuristic_source": BY_RANK, "k": 0.1},
    "only the untried at the end": {"heuristic_source": UNTRIED_AT_THE_END, "iterations": 3},
    "only the untried, and final": {
        "heuristic_source": UNTRIED_AT_THE_END + FINAL_BY_PRIOR,
        "iterations": 4,
        "voters": 2,
    },
}


def positions():
    """Each is a game, the seat to move, and the card that it has picked with chopsticks, if any."""
    for players, turns in ((2, 1), (3, 5), (3, 24), (4, 10), (5, 11)):
        game = NaiveGame("official", players, turns).played(turns)
        seat = max(range(players), key=lambda seat: "chopsticks" in game.tables[seat])
        yield game, seat, None
    yield game, seat, game.hands[seat][0]


def recipe(name):
    """With the settings that its sweep gives it, such as `expansion`."""
    return load_sweep(ROOT / "sweeps" / "recipes" / f"{name}.toml").agent


def combination(seed, **fixed):
    """An agent with a random choice for every option that is not `fixed`."""
    dice = random.Random(seed)
    values = {name: dice.choice(choices) for name, choices in IMPLEMENTED_CHOICES.items()}
    for name in ("information_set", "paranoid", "normalise_rewards", "rollout_per_player"):
        values[name] = dice.random() < 0.5
    values |= {
        "iterations": dice.choice([5, 20, 30]),
        "voters": dice.choice([1, 1, 2, 7]),
        "k": dice.choice([0.05, 0.7]),
        "k_end_factor": dice.choice([1, 0.2]),
        "rave_k": dice.choice([0, 30]),
        "bias_weight": dice.choice([0, 1.5]),
        "max_depth": dice.choice([1, 3, 100]),
        "graph_widening": dice.choice([0, 4]),
        "rollout_length": dice.choice([0, 1, 2, 5]),
        "own_randomness": dice.choice([0, 0.4]),
        "evaluation": dice.choice(["default", "leader", "score"]),
        "heuristic_source": dice.choice(["", "", OWN_CARD_VALUES, FINAL_BY_PRIOR]),
    }
    values |= {
        "rollouts_per_leaf": dice.choice([1, 1, 3]),
        "first_play_urgency": dice.choice([1e6, 0.8]),
    }
    values |= fixed
    if values["opponent_tree"] == "multi_tree":  # it has no one leaf to start from
        values["rollouts_per_leaf"] = 1
    if values["expansion"] == "select":  # it needs a file with `select`
        values["heuristic_source"] = EVERY_FACT
    if values["heuristic_source"] == FINAL_BY_PRIOR:  # halving makes the final choice itself
        values["root_policy"] = "ucb"
    calls_python = values["rollout_policy"] != "random" or values["heuristic_source"] == EVERY_FACT
    if calls_python and values["rollout_until"] == "game":  # which would take the twin too long
        values["rollout_until"] = "round"
    return Agent(values)
