"""The agents to which tag_costs.py fits the cost model, and those on which it checks it."""

from pathlib import Path

from sushisweep import load_agent

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"
CASES = ROOT / "tests" / "data" / "cases"
LEAD = {"heuristic": EXAMPLES / "lead.py"}
PAPER = {"heuristic": CASES / "short-paper.py"}
THREAT = {"heuristic": CASES / "threat.py"}
RANKED = {
    "heuristic_source": (EXAMPLES / "lead.py").read_text(encoding="utf-8")
    + """
def card_value(game, me, card):
    copies = sum(getattr(seat.hand, card) for seat in game.seats)
    worth = {"squid": 3, "salmon": 2, "sashimi": 0.6 * copies, "tempura": 0.7 * copies}
    return worth.get(card, 1) * (2 if me.table.wasabi and card == "squid" else 1) / 50
"""
}
RACES = {
    "heuristic_source": """
def evaluate(game, me):
    total = me.score
    for seat in game.seats:
        icons = sorted(other.table.maki for other in seat.rivals)
        behind = [other for other in seat.rivals if other.table.puddings < seat.table.puddings]
        places = len(behind) + sum(n < seat.table.maki for n in icons)
        total += places * (1 if seat == me else -0.5)
    return total / 50
"""
}
LONG = {
    "heuristic_source": """
def evaluate(game, me):
    total = me.score
    for seat in game.seats:
        for copies in range(1, 30):
            total += min(seat.table.maki, copies) / (copies + seat.hand.squid) * (seat.score % 2)
    return total / 500
"""
}
SETS = {
    "heuristic_source": """
import math

def finishes(held, size, left):
    return (held % size) / size * (1 - math.exp(-left / 2))

def worth(game, seat):
    tempura = sum(other.hand.tempura for other in game.seats)
    sashimi = sum(other.hand.sashimi for other in game.seats)
    total = seat.score + 5 * finishes(seat.table.tempura, 2, tempura)
    total += 10 * finishes(seat.table.sashimi, 3, sashimi)
    if seat.table.wasabi:
        total += 4 if any(other.hand.squid for other in game.seats) else 1
    return total + 0.6 * seat.table.maki + seat.table.puddings

def evaluate(game, me):
    return (worth(game, me) - max(worth(game, rival) for rival in me.rivals)) / 50
"""
}
TABLES = {
    "heuristic_source": """
POINTS = {"squid": 3, "salmon": 2, "egg": 1, "maki3": 1.5, "maki2": 1, "pudding": 1, "dumpling": 2}

def evaluate(game, me):
    waiting = [points * getattr(me.hand, card) for card, points in POINTS.items()]
    scores = sorted([seat.score + seat.table.maki / 2 for seat in me.rivals])
    return (me.score + me.table.maki / 2 + 0.1 * max(waiting) - scores[-1]) / 50
"""
}
UNSEEN = {
    "heuristic_source": """
def evaluate(game, me):
    return (me.score + me.points.nigiri / 4 + me.table.wasabi * game.unseen.squid / 3) / 50
"""
}
CURVES = {
    "heuristic_source": """
import math

def evaluate(game, me):
    total = 0
    for seat in game.seats:
        hope = math.log(2 + seat.table.maki) + (1 + seat.score) ** 0.8 + math.tanh(seat.score / 9)
        total += math.exp(-hope / 40) * (-1 if seat == me else 0.5)
    return total
"""
}
PASSED = {
    "heuristic_source": """
def evaluate(game, me):
    coming = sum(len(seat.cards) for seat in me.rivals) + me.cards.count("squid")
    return (me.score + coming / 20) / 50
"""
}
BY_CARD = {
    "heuristic_source": """
WORTH = {"tempura": 2.5, "sashimi": 3.3, "dumpling": 2, "squid": 3, "salmon": 2, "pudding": 1.5}

def evaluate(game, me):
    waiting = {}
    for seat in game.seats:
        for card in WORTH:
            waiting[card] = waiting.get(card, 0) + seat.hand[card] * WORTH[card]
    return (me.score + 0.02 * sum(waiting[card] for card in WORTH if me.hand[card])) / 50
"""
}
GAMMA = {
    "heuristic_source": """
import random

def select(child, node):
    return child.value + random.gammavariate(2, 0.3 / child.visits)
"""
}
SOFT_RANKS = {
    "heuristic_source": """
import math

def standing(game, seat):
    return seat.score + 0.5 * seat.table.maki + math.log1p(seat.table.puddings) * game.round

def evaluate(game, me):
    mine = standing(game, me)
    return sum(1 / (1 + math.exp((standing(game, r) - mine) / 4)) for r in me.rivals)
"""
}
COUNTING = {
    "heuristic_source": """
from collections import Counter

def card_value(game, me, card):
    held = Counter(me.cards)
    base = {"squid": 3, "salmon": 2, "egg": 1, "dumpling": 1 + me.table.dumplings}
    if card.startswith("maki"):
        return int(card[-1]) * 0.8 / 50
    return (base.get(card, 1.5) + 0.3 * held[card]) / 50
"""
}
GREEDY = {"rollout_policy": "heuristic"}
ALL_GREEDY = GREEDY | {"own_randomness": 0, "opponent_randomness": 0}
GUIDED = {"rollout_policy": "guided"}
TUNED = {"selection": "ucb1_tuned"}
BEST_FIRST = {"expansion": "best_first"}
GUESSING = {"information_set": True}
FULL = {"search": "tag_mcts", "rollout_length": 30} | GUESSING
MAST = FULL | {"rollout_type": "mast"}


def recipe(name: str) -> dict:
    return {"heuristic": EXAMPLES / "search" / f"{name}.py"}


def case(name: str) -> dict:
    return {"heuristic": CASES / "search" / f"{name}.py"}


def draft(name: str) -> dict:
    return {"heuristic": CASES / "drafts" / f"{name}.py"}


# Each agent's changes to `basic`, and the players at its table.
FITTED = {
    "ucb1_tuned": (TUNED, 3),
    "ucb1_tuned, no rollout": (TUNED | {"rollout_length": 0}, 3),
    "ucb1_tuned, rollouts of 40": (TUNED | {"rollout_length": 40}, 3),
    "information sets": (GUESSING, 3),
    "RAVE, rollouts of 30": ({"rave_k": 50, "rollout_length": 30}, 3),
    "decoupled": ({"opponent_model": "decoupled"}, 3),
    "max_n, 4 rollouts for each leaf": ({"opponent_model": "max_n", "rollouts_per_leaf": 4}, 3),
    "full MCTS, voters": (FULL | {"voters": 2}, 3),
    "full MCTS, voters, MAST": (MAST | {"voters": 2}, 3),
    "full MCTS, lead.py, MAST": (MAST | LEAD, 3),
    "lead.py, bias": (LEAD | {"bias_weight": 1}, 3),
    "paper.py, best first": (PAPER | BEST_FIRST, 3),
    "greedy rollouts": (GREEDY, 3),
    "guided rollouts": (GUIDED, 3),
    "lead.py, greedy rollouts": (LEAD | GREEDY, 3),
    "lead.py, greedy rollouts, 5 players": (LEAD | GREEDY, 5),
    "paper.py, greedy rollouts": (PAPER | GREEDY, 3),
    "paper.py, greedy rollouts, 2 players": (PAPER | GREEDY | {"rollout_length": 5}, 2),
    "paper, greedy rollouts": (GREEDY | {"evaluation": "paper"}, 3),
    "races, greedy rollouts": (RACES | GREEDY, 3),
    "races, greedy rollouts, 4 players": (RACES | GREEDY | {"opponent_randomness": 0.1}, 4),
    "races, all greedy, 2 players": (RACES | ALL_GREEDY, 2),
    "races, all greedy, 5 players": (RACES | ALL_GREEDY, 5),
    "all greedy, 2 players": (ALL_GREEDY, 2),
    "all greedy, 5 players": (ALL_GREEDY, 5),
    "paper, all greedy, 4 players": (ALL_GREEDY | {"evaluation": "paper"}, 4),
    "everyday.py, all greedy": (draft("everyday") | ALL_GREEDY, 3),
    "sorted-hand.py, all greedy, 2 players": (draft("sorted-hand") | ALL_GREEDY, 2),
    "wishlist.py, greedy rollouts, 4 players": (draft("wishlist") | GREEDY, 4),
    "hand-as-list.py, all greedy": (draft("hand-as-list") | ALL_GREEDY, 3),
    "card-names.py, all greedy, 2 players": (draft("card-names") | ALL_GREEDY, 2),
    "curves, all greedy": (CURVES | ALL_GREEDY, 3),
    "passed cards, all greedy": (PASSED | ALL_GREEDY, 3),
    "totals by card, all greedy": (BY_CARD | ALL_GREEDY, 3),
    "gamma draws": (GAMMA, 3),
    "lead.py, 2 players": (LEAD, 2),
    "lead.py, 5 players": (LEAD, 5),
    "full MCTS, lead.py, 5 players": (FULL | LEAD, 5),
    "ucb1_tuned, 2 players": (TUNED, 2),
    "ucb1_tuned, 5 players": (TUNED, 5),
    "long loops, greedy rollouts": (LONG | GREEDY, 3),
    "card_value, guided rollouts": (RANKED | GUIDED, 3),
    "recipe frequencies": (recipe("frequencies") | {"rollout_length": 20}, 3),
    "recipe pruning": (recipe("pruning"), 3),
    "recipe rave_in_nodes": (recipe("rave_in_nodes"), 3),
}
CHECKED = {
    "threat.toml": (dict(load_agent(CASES / "threat.toml")), 3),
    "threat.py": (THREAT, 3),
    "threat.py, ucb1_tuned, RAVE, bias": (THREAT | TUNED | {"rave_k": 100, "bias_weight": 1}, 3),
    "threat.py, greedy rollouts, 4 players": (THREAT | GREEDY | {"rollout_length": 20}, 4),
    "paper, greedy rollouts to the round's end": (
        GREEDY | {"evaluation": "paper", "rollout_until": "round", "own_randomness": 0},
        3,
    ),
    "tag_mcts with paper.py": (dict(load_agent("tag_mcts", PAPER)), 3),
    "tag_mcts with threat.py, MAST": (MAST | THREAT | {"rollout_length": 20}, 3),
    "win_chance, RAVE, 2 players": ({"evaluation": "win_chance", "rave_k": 30, "k": 0.3}, 2),
    "sets, greedy rollouts": (SETS | GREEDY, 3),
    "sets, bias, 5 players": (SETS | {"bias_weight": 1}, 5),
    "tables, greedy rollouts, 4 players": (TABLES | GREEDY | {"own_randomness": 0.2}, 4),
    "unseen, greedy rollouts": (UNSEEN | GREEDY, 3),
    "amaf.py": (case("amaf"), 3),
    "widening.py": (case("widening") | BEST_FIRST, 3),
    "thompson.py, 8 voters": (case("thompson") | {"voters": 8}, 3),
    "node-rave.py, decoupled": (case("node-rave") | {"opponent_model": "decoupled"}, 3),
    "pruning.py, selfish": (case("pruning") | {"opponent_model": "selfish"} | GUESSING, 3),
    "early-stop.py, 2 rollouts for each leaf": (case("early-stop") | {"rollouts_per_leaf": 2}, 3),
    "threat.py, 5 players": (THREAT, 5),
    "tag_mcts with paper.py, 2 players": (dict(load_agent("tag_mcts", PAPER)), 2),
    "weighted.py, to the round's end": (case("weighted") | {"rollout_until": "round"}, 3),
    "beta-thompson.py, 4 players": (case("beta-thompson"), 4),
    "softmax-puct.py, 2 players": (case("softmax-puct"), 2),
    "maki-race.py, all greedy": (draft("maki-race") | ALL_GREEDY, 3),
    "set-collector.py, all greedy, 2 players": (draft("set-collector") | ALL_GREEDY, 2),
    "odds.py, greedy rollouts, 5 players": (draft("odds") | GREEDY, 5),
    "pass-the-hand.py, all greedy, 4 players": (draft("pass-the-hand") | ALL_GREEDY, 4),
    "greedy-draft.py, guided rollouts": (draft("greedy-draft") | GUIDED, 3),
    "soft ranks, all greedy, 4 players": (SOFT_RANKS | ALL_GREEDY, 4),
    "counting, all greedy, 2 players": (COUNTING | ALL_GREEDY, 2),
    "recipe thompson, 5 players": (recipe("thompson"), 5),
    "recipe puct": (recipe("puct") | {"expansion": "select"}, 3),
}
