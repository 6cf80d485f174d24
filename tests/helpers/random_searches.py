"""Generated agents whose files have a few of the search's functions, each reading a few facts.

An export has only the Java that its agent uses, so every part must work without the others.
"""

import random

from search_options import combination

from sushisweep import InputError

_COUNTS = ("iteration", "tree_picks", "rollout_picks")
_SEAT = (
    *("score", "hand_size", "hand_known", "is_searching", "won", "lost", "base_value"),
    *("table.maki", "table.nigiri", "table.wasabi", "table.egg", "table['dumpling']"),
    *("hand.squid", "hand.get('egg', 0)", "cards.count('tempura')", "points.maki"),
    *("taken.maki2", "amaf_value.sashimi", "amaf_visits.tempura", "amaf_value['egg']"),
    *("rivals[0].score", "passes_to.table.puddings", "receives_from.hand_size"),
    *("after('squid').score", "after('tempura').hand_size"),
)
_GAME = (
    *("round", "turn", "players", "over", "unseen.wasabi", "dumpling_points[3]"),
    *("root_round", "root_turn"),
    *(f"playout.{count}" for count in _COUNTS),
)
_CHILD = (
    *("visits", "value", "variance", "my_value", "prior", "amaf_value", "amaf_visits"),
    *("legal_visits", "with_chopsticks", "card.count('a')"),
)
_NODE = (
    *("visits", "value", "depth", "choices", "mine", "iteration", "low", "high", "progress"),
    *("me.score", "me.amaf_value.egg", "game.turn", "game.root_turn", "game.playout.tree_picks"),
    *(f"children[-1].{fact}" for fact in ("visits", "prior", "amaf_value", "card.count('i')")),
)
_FACTS = {
    "game": _GAME,
    "me": _SEAT,
    "card": ("count('a')",),
    "child": _CHILD,
    "node": _NODE,
    "playout": (*_COUNTS, "reward", "my_reward", "laid.tempura"),
}
# Each function's arguments, and its body around a sum of facts.
_FUNCTIONS = {
    "evaluate": ("game, me", "return me.score / 32 + ({}) / 64"),
    "card_value": ("game, me, card", "return len(card) / 8 + {}"),
    "second_card_bar": ("game, me", "return ({}) / 64"),
    "rollout_weight": ("game, me, card", "return len(card) + abs({})"),
    "select": ("child, node", "return 1 / (1 + child.visits) + ({}) / 16"),
    "widen": ("node", "return 1.37 + abs({}) / 4"),
    "final": ("child, node", "return {}"),
    "allow": ("child, node", "return (0.137 + {}) % 3 < 2.1"),
    "stop_rollout": ("game, me", "return (0.137 + {}) % 3 < 1.1"),
    "backup": ("node, playout", "node.chosen.own += {}"),
}


def random_file(dice):
    names = dice.sample(list(_FUNCTIONS), dice.choice([1, 2, 3, 5]))
    if "backup" in names and "select" not in names:  # which shows what it has stored
        names.append("select")
    functions = []
    for name in names:
        arguments, body = _FUNCTIONS[name]
        owners = dice.choices(arguments.split(", "), k=dice.choice([1, 2, 3]))
        facts = [f"{owner}.{dice.choice(_FACTS[owner])}" for owner in owners]
        if name == "select" and "backup" in names:
            facts.append("child.own")
        functions.append(f"def {name}({arguments}):\n    {body.format(' + '.join(facts))}\n")
    return "\n".join(functions)


def random_search(seed, **fixed):
    dice = random.Random(f"search {seed}")
    while True:
        source = random_file(dice)
        orders = ["random", "best_first", *(["select"] if "def select" in source else [])]
        changes = {
            "heuristic_source": source,
            "expansion": dice.choice(orders),
            "iterations": dice.choice([6, 25]),
            "rollout_policy": dice.choice(["random", "random", "random", "heuristic", "guided"]),
            "rollout_until": dice.choice(["length", "length", "round"]),
            "mast_decay": dice.choice([0, 0.5]),
        }
        try:
            return combination(seed, **fixed).replace(changes)
        except InputError:  # such as a `second_card_bar` with nothing to rank the cards
            continue
