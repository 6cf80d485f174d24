"""Refusing the combinations of parameters and functions that have no meaning."""

from sushisweep.agents.description import Description
from sushisweep.agents.variants import RootPolicy, Trees
from sushisweep.errors import InputError
from sushisweep.heuristics.file import HeuristicFile

# A file may well hold an evaluation that some agent leaves unused. These would change the search.
SEARCH_FUNCTIONS = ("rollout_weight", "select", "widen", "final", "allow", "stop_rollout", "backup")


def check_combination(description: Description, file: HeuristicFile | None) -> None:
    functions = description.usage.functions
    file_name = file.name if file else ""
    # A tree search gets only a note, since a sweep may reach a rollout or a depth that needs none.
    for name in () if description.grows_tree else SEARCH_FUNCTIONS:
        if name in functions and not functions[name].holds:
            raise InputError(
                f"{file_name} defines {name}(), which this agent never calls, because "
                f"{functions[name].reason}. Set {functions[name].needs}, or remove the function"
            )
    if "final" in functions and description.selection.root_policy == RootPolicy.HALVING:
        raise InputError(
            f'{file_name} defines final(), but root_policy = "halving" plays its own survivor. '
            'Set root_policy = "ucb", or remove the function'
        )
    if "allow" in functions and description.selection.root_policy == RootPolicy.HALVING:
        raise InputError(
            f'{file_name} defines allow(), but root_policy = "halving" decides itself which moves '
            'are tried and played. Set root_policy = "ucb", or remove the function'
        )
    if description.rollout.per_leaf > 1 and description.selection.trees == Trees.MULTI_TREE:
        raise InputError(
            'rollouts_per_leaf needs one leaf to start from, but with opponent_tree = "multi_tree" '
            "each seat leaves its tree at a different time. Set rollouts_per_leaf = 1, or choose "
            "another opponent_tree"
        )
    if description.usage.changed.get("expansion") == "select" and "select" not in functions:
        raise InputError(
            'expansion = "select" needs a heuristic file whose select() can score a child with no '
            "visits; see docs/search.md"
        )
