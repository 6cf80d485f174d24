"""Which Java can play an agent in TAG. The export and the cost model both go by this."""

from enum import Enum

from sushisweep.agents.budgets import KEYS
from sushisweep.agents.combinations import SEARCH_FUNCTIONS
from sushisweep.agents.description import Description
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag.tag_classes import CLASSES, HEURISTICS


class JavaPlayer(Enum):
    SIMPLE = "none"  # TAG's random or first-action player
    STOCK_SEARCH = "stock"  # one of TAG's searches, with a heuristic class of ours
    OWN_SEARCH = "search"  # java/templates/TreeNode.java.j2
    BRIDGE = "bridge"  # a player that asks `sushisweep advise`


def _weights_of(*files: str) -> list[str]:
    return [name for name, parameter in PARAMETERS.items() if parameter.file in files]


# What our Java search implements: each parameter, with its choices if it has any. An agent with
# anything else is exported with the bridge.
JAVA_SEARCH: dict[str, tuple[str, ...]] = {
    "k": (),
    "rollout_length": (),
    "rollouts_per_leaf": (),
    "max_depth": (),
    "information_set": (),
    "voters": (),
    "expansion": ("random", "best_first", "select"),
    "rollout_policy": ("random", "heuristic", "guided"),
    "own_randomness": (),
    "opponent_randomness": (),
    **dict.fromkeys(_weights_of("guided.py"), ()),
    "k_end_factor": (),
    "selection": ("ucb1", "ucb1_tuned"),
    "rave_k": (),
    "bias_weight": (),
    "rollout_until": ("length", "round", "game"),
    "opponent_model": ("adversary", "selfish", "max_n", "decoupled"),
    "tree_policy": ("ucb", "ucb_tuned", "alpha_go"),
    "first_play_urgency": (),
    "normalise_rewards": (),
    "final_choice": ("simple", "robust"),
    "opponent_tree": ("one_tree", "self_only", "multi_tree"),
    "paranoid": (),
    "rollout_per_player": (),
    "rollout_unit": ("pick", "turn", "round"),
    "rollout_termination": ("exact", "end_turn", "end_round", "end_action", "start_action"),
    "rollout_type": ("random", "mast"),
    "opponent_rollout_type": ("same", "random", "mast"),
    "mast": ("both", "rollout", "tree"),
    "mast_temperature": (),
    "mast_default": (),
    "mast_decay": (),
}
FACTS_KEPT_BY_SEARCH = frozenset({"taken", "amaf_value", "amaf_visits", "root_round", "root_turn"})
_IN_ANY_PLAYER_FILE = (
    "search",
    *KEYS,
    "tag_speed",
    "win_plus_scale",
    "heuristic_source",
    "without",
)
_IN_HEURISTIC_CLASS = ("evaluation", "heuristic", *_weights_of("paper.py", "win_chance.py"))


def stock_class(description: Description) -> str | None:
    """TAG's class of parameters for this kind of search."""
    search = description.algorithm.name.lower()
    return next((name for name, kind in CLASSES.items() if kind.search == search), None)


def lacking_in_tag(description: Description) -> list[str]:
    """The parameters that shape its play, and that no player file for stock TAG can set."""
    java_class = stock_class(description)
    in_tag = set(_IN_ANY_PLAYER_FILE)
    if java_class:
        in_tag.update(key.parameter for key in CLASSES[java_class].keys.values())
    changed = description.usage.changed
    if changed.get("evaluation") not in HEURISTICS:
        in_tag.discard("evaluation")
    return [name for name in PARAMETERS if name in changed and name not in in_tag]


def lacking_in_stock_search(description: Description) -> list[str]:
    """Of those, and of its file's functions and facts, what a heuristic class cannot add."""
    lacking = [name for name in lacking_in_tag(description) if name not in _IN_HEURISTIC_CLASS]
    if description.own_file:
        file = description.own_file.file
        lacking += [name for name in SEARCH_FUNCTIONS if name in file.functions]
        lacking += sorted(FACTS_KEPT_BY_SEARCH & file.attributes)
        if description.grows_tree and "playout" in file.attributes:  # elsewhere its counts are 0
            lacking.append("playout")
    return lacking


def lacking_in_java(description: Description) -> list[str]:
    """Of those, what our Java search lacks too."""
    lacking = lacking_in_stock_search(description)
    if not description.grows_tree:
        return lacking
    changed = description.usage.changed
    return [name for name in lacking if name in changed and not _has_java(name, changed[name])]


def _has_java(name: str, value: object) -> bool:
    return name in JAVA_SEARCH and (not PARAMETERS[name].choices or value in JAVA_SEARCH[name])


def java_player(description: Description) -> JavaPlayer:
    if lacking_in_java(description):
        return JavaPlayer.BRIDGE
    if lacking_in_stock_search(description):
        return JavaPlayer.OWN_SEARCH
    return JavaPlayer.STOCK_SEARCH if description.searches else JavaPlayer.SIMPLE
