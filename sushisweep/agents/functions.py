"""Which functions of heuristic files an agent's play calls, and which it cannot have together."""

import re
from collections.abc import Mapping
from typing import Any

from sushisweep.agents import budgets
from sushisweep.errors import InputError, fold
from sushisweep.heuristics.file import HeuristicFile
from sushisweep.heuristics.purposes import Purpose

TREES = ("mcts", "tag_mcts")
_SEARCHES_WITH = {
    "select": TREES,
    "widen": TREES,
    "final": TREES,
    "rollout_weight": (*TREES, "none"),
}
_RECIPES = {
    "^(progressive)?(widen|unprun)|^pw": "progressive-widening", "puct": "puct",
    "^fpu|firstplay|urgency": "first-play-urgency", "amaf|^rave(beta|alpha|blend|schedule)": "rave",
    "thompson": "thompson-sampling", "epsilon|greedy": "greedy-rollouts", "^(use)?mast": "mast",
    "frequenc": "opponents-by-their-frequencies", "determini[sz]ations": "pooled-determinisations",
}  # fmt: skip


def purposes_of(agent: Mapping[str, Any], file: HeuristicFile | None) -> set[Purpose]:
    search, own = agent["search"], file.functions if file else {}
    is_biased = search == "mcts" and "select" not in own and agent["bias_weight"] > 0
    is_plain = (
        search == "mcts" and not is_biased and agent["selection"] == "ucb1" and not agent["rave_k"]
    )
    reads_prior = is_biased or bool(
        file and "prior" in file.attributes and own.keys() & {"select", "final"}
    )
    is_ranked = agent["expansion"] == "best_first" or (
        agent["expansion"] == "select" and (reads_prior or "widen" in own)
    )
    is_ranked |= reads_prior and search == "tag_mcts" and agent["opponent_tree"] == "multi_tree"
    is_greedy = agent["rollout_policy"] in ("heuristic", "guided") and "rollout_weight" not in own
    asked = {
        Purpose.VALUE: search in budgets.SEARCHES,
        Purpose.PRIOR: search in TREES and reads_prior and not is_ranked,
        Purpose.PRIORS: search in TREES and is_ranked,
        Purpose.FAVOURITES: search in (*TREES, "none") and is_greedy,
        Purpose.WEIGHTED_PICK: "rollout_weight" in own,
        Purpose.SELECT: "select" in own or (search in TREES and not is_plain),
        Purpose.WIDEN: "widen" in own,
        Purpose.FINAL: "final" in own,
    }
    return {purpose for purpose, is_asked in asked.items() if is_asked}


def check_functions(agent: Mapping[str, Any], file: HeuristicFile | None) -> None:
    search, own = agent["search"], file.functions if file else {}
    for name, searches in _SEARCHES_WITH.items():
        if name in own and search not in searches:
            raise InputError(
                f'{agent["heuristic"]} has `{name}`, which search = "{search}" never calls; use '
                f"{' or '.join(searches)}, or remove the function"
            )
    if "final" in own and search == "mcts" and agent["root_policy"] == "halving":
        raise InputError(
            f'{agent["heuristic"]} has `final`, but root_policy = "halving" plays its own '
            'survivor; set root_policy = "ucb", or remove the function'
        )
    if search in TREES and agent["expansion"] == "select" and "select" not in own:
        raise InputError(
            'expansion = "select" needs a heuristic file whose `select` can score a child with no '
            "visits; see docs/search.md"
        )


def recipe_for(name: str) -> str | None:
    """The section of the manual that has what this unknown parameter is after."""
    return next(
        (recipe for words, recipe in _RECIPES.items() if re.search(words, fold(name))), None
    )
