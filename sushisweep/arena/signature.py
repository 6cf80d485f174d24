"""The signature: a hash of fixed games, which tells a change in play from a refactoring."""

import functools
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.arena.batch import Batch
from sushisweep.arena.matchup import Lineup, derive_seed
from sushisweep.cards import RULE_SETS

# Of this version. Result folders record it, and a test holds it to `signature()`.
SIGNATURE = "197473096ec8b8"
_FILE = """
def evaluate(game, me, maki=0.5):
    return me.base_value + maki * (me.table.maki - max(r.hand.maki3 for r in me.rivals)) / 50
"""
_CARD_VALUE = """
def card_value(game, me, card):
    return {"squid": 3, "tempura": 5 * (me.table.tempura % 2)}.get(card, 1) / 50
"""
_SEARCH = """
import math
import random
def select(child, node):
    return random.gauss(child.amaf_value + child.prior, node.high - node.low) / (1 + child.visits)
def widen(node):
    return (node.visits + 1) ** 0.4
def rollout_weight(game, me, card):
    return math.exp(me.amaf_value[card]) + math.tanh(game.unseen[card] % 2.5 + me.taken[card])
def final(child, node):
    return child.my_value
"""
_WHOLE_SEARCH = """
import random
def allow(child, node):
    return child.wins + node.me.hand[child.card] + random.random() > child.visits / 2
def stop_rollout(game, me):
    return me.score % 5 + random.random() < game.playout.rollout_picks / 3
def backup(node, playout):
    node.chosen.wins += playout.reward > node.value
    node.children[0].wins += playout.laid[node.chosen.card] * random.random()
def select(child, node):
    return random.betavariate(1 + child.wins, 1 + child.visits)
"""
_TAG = {"search": "tag_mcts"}
_RHEA = {"search": "rhea", "iterations": 3, "horizon": 4}
# Between them these use every search and option. They name no preset, which may be retuned.
PROBES: list[dict[str, Any]] = [
    {},
    {"search": "none"},
    {"evaluation": "paper", "k": 0.3, "selection": "ucb1_tuned", "rave_k": 20, "bias_weight": 1},
    {
        "evaluation": "paper",
        "rollout_policy": "heuristic",
        "end_value": "score",
        "k": 0.1,
        "opponent_score_weight": 0.3,
        "opponent_pudding_weight": 1,
        "rollout_length": 5,
    },
    {"evaluation": "leader", "k": 5, "action_graph": "heuristic", "graph_widening": 5},
    {"evaluation": "score", "k": 3, "action_graph": "dominance", "k_end_factor": 0.2},
    {"evaluation": "win_only", "information_set": True, "rollout_until": "game"},
    {
        "evaluation": "win_chance",
        "information_set": True,
        "opponent_model": "selfish",
        "root_policy": "halving",
        "rollout_until": "round",
        "rollout_policy": "guided",
        "adaptation": 0.3,
        "action_graph": "exact",
        "max_depth": 1,
    },
    {"search": "first"},
    {"search": "none", "rollout_policy": "learned"},
    {
        "rollout_policy": "learned",
        "adaptation": 1,
        "root_policy": "halving",
        "root_prior": 0.4,
        "voters": 3,
        "action_graph": "heuristic",
        "preferences": ["pudding > egg"],
    },
    {"heuristic_source": _FILE, "rollout_policy": "heuristic", "bias_weight": 2, "iterations": 15},
    {
        "heuristic_source": _FILE + _CARD_VALUE,
        "rollout_policy": "guided",
        "bias_weight": 2,
        "iterations": 0,
        "budget_ms": 3,
    },
    {"iterations": 0, "budget_calls": 500, "voters": 4, "evaluation": "win_plus"},
    {**_TAG, "information_set": True, "tree_policy": "ucb_tuned", "evaluation": "leader"},
    {
        **_TAG,
        "tree_policy": "ucb_tuned",
        "normalise_rewards": False,
        "final_choice": "robust",
        "paranoid": True,
        "rollout_termination": "end_turn",
        "voters": 2,
    },
    {
        **_TAG,
        "opponent_tree": "multi_tree",
        "tree_policy": "alpha_go",
        "evaluation": "ordinal",
        "information_set": True,
        "rollout_termination": "end_action",
    },
    {
        **_TAG,
        "opponent_tree": "self_only",
        "rollout_unit": "turn",
        "rollout_per_player": True,
        "rollout_length": 2,
        "rollout_termination": "start_action",
    },
    {**_TAG, "rollout_unit": "round", "rollout_length": 1, "rollout_policy": "guided"},
    {**_TAG, "rollout_termination": "end_round", "iterations": 0, "budget_calls": 600},
    {**_RHEA, "evaluation": "pure_score"},
    {**_RHEA, "parent_selection": "rank", "crossover": "one_point", "shift_left": True},
    {**_RHEA, "crossover": "two_point", "mutation_count": 2, "heuristic_source": _FILE},
    {**_RHEA, "crossover": "none", "iterations": 0, "budget_ms": 8},
    {"heuristic_source": _SEARCH, "expansion": "select", "voters": 2},
    {**_TAG, "heuristic_source": _SEARCH, "expansion": "best_first", "opponent_tree": "multi_tree"},
    {"opponent_model": "max_n", "rollouts_per_leaf": 3, "rave_k": 20, "k": 0.2},
    {"opponent_model": "decoupled", "information_set": True, "k": 0.1},
    {"opponent_model": "decoupled", "heuristic_source": _SEARCH, "without": "widen"},
    {**_TAG, "first_play_urgency": 0.9, "k": 0.2},
    {**_TAG, "rollout_type": "mast", "mast_decay": 0.5, "information_set": True},
    {**_TAG, "rollout_type": "mast", "opponent_rollout_type": "random", "mast": "rollout"},
    {**_TAG, "opponent_rollout_type": "mast", "mast": "tree", "mast_default": 0.5},
    {"heuristic_source": _WHOLE_SEARCH, "opponent_model": "decoupled", "without": "select"},
    {**_TAG, "heuristic_source": _WHOLE_SEARCH, "information_set": True, "rollouts_per_leaf": 2},
    {"selection": "ucb1_tuned", "k": 0.3, "iterations": 300},  # enough for the variance to count
]


@functools.cache
def signature() -> str:
    """A hash of every pick in a fixed set of games, for 2 to 5 players and all rule sets."""
    agents = [Agent({"iterations": 40, **changes}) for changes in PROBES]
    traces = []
    for index, agent in enumerate(agents):
        players = 2 + index % 4
        opponents = tuple(agents[(index + seat) % len(agents)] for seat in range(1, players))
        rules = list(RULE_SETS)[index % 3]
        games = range(index, index + 16 * players, players)
        tally = Batch(agent, Lineup(opponents, True), rules, 1, games).play()
        traces.append((tally.signature, tally.score, tally.wins, tally.iterations))
    return f"{derive_seed(0, *traces):014x}"
