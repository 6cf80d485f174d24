"""How TAG's full MCTS scores children, and which of the root's it plays."""

import numpy as np

from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import Struct, field, lanes
from sushisweep.engine.search.tree import EMPTY, LINK_RANGE, Tree, choices_of, edge_to, most_visited
from sushisweep.engine.settings import ALPHA_GO, ROBUST, Player, Settings
from sushisweep.engine.vectors import (
    Lanes,
    Mask,
    count_of,
    each,
    maximum,
    minimum,
    sqrt,
    where,
)

_LARGEST_VARIANCE = 0.25
_LEAST_RANGE = 1e-6


class Rewards(Struct):
    """The range of all seats' values so far in each lane's search."""

    lowest = lanes(np.float32)
    highest = lanes(np.float32)
    scale = lanes(np.float32)  # one over the range, or 0 if there is none
    singles = field(np.int32)  # at the level being chosen, the choices without chopsticks


@inline
def reset_rewards(rewards: Rewards) -> None:
    rewards.lowest, rewards.highest = np.inf, -np.inf


@kernel
def widen_rewards(rewards: Rewards, tree: Tree, players: int, running: Mask) -> None:
    for seat in range(players):
        rewards.lowest = where(running, minimum(rewards.lowest, tree.payout[seat]), rewards.lowest)
        rewards.highest = where(
            running, maximum(rewards.highest, tree.payout[seat]), rewards.highest
        )
    span = rewards.highest - rewards.lowest
    rewards.scale = where(span > 0.0, 1.0 / maximum(span, _LEAST_RANGE), 0.0)


@kernel
def count_visits_without_pairs(tree: Tree, unpaired: Mask) -> None:
    """A choice is compared by the visits in which it was legal, and chopsticks come and go."""
    for lane in each(unpaired):
        tree.pages[tree.node[lane]].offered += 1


@inline
def tag_scores(
    tree: Tree, player: Player, rewards: Rewards, first: int, index: int, lane: int
) -> Lanes:
    settings, node, page = player.settings, tree.pages[first], tree.pages[index]
    is_pair = choices_of(page) >= rewards.singles
    visits, pair_visits = node.node_visits, max(node.node_visits - node.offered, 1)
    per_visit = 1.0 / page.visits
    value = mean = where(page.total > EMPTY, page.total, 0.0) * per_visit
    scale = rewards.scale[lane] if settings.normalise_rewards else np.float32(1)
    if settings.normalise_rewards:
        value = (mean - rewards.lowest[lane]) * scale
    if settings.tree_policy == ALPHA_GO:
        legal = where(is_pair, np.float32(pair_visits), np.float32(visits))
        return value + settings.k * sqrt(legal) * per_visit
    spread = where(is_pair, tree.root_logs[pair_visits - 1], tree.root_logs[visits - 1]) * sqrt(
        per_visit
    )
    if not player.plan.uses_squares:
        return value + spread  # TAG's UCB ignores K
    variance = maximum(tree.extras[index].squares * per_visit - mean * mean, 0.0) * (scale * scale)
    largest = np.float32(_LARGEST_VARIANCE)
    if not settings.normalise_rewards:
        largest = np.float32(
            np.sqrt(max(rewards.highest[lane] - rewards.lowest[lane], _LEAST_RANGE) / 2)
        )
    return value + settings.k * spread * sqrt(minimum(variance + np.sqrt(2.0) * spread, largest))


@kernel
def final_choices(tree: Tree, settings: Settings, lane: int, offered: int) -> int:
    """The set of the root's best choices. One that was never tried counts as 0."""
    if settings.final_choice == ROBUST and count_of(most_visited(tree, lane)) < count_of(offered):
        return most_visited(tree, lane)
    root = tree.root[lane]
    leaders = offered & ~tree.pages[root].tried
    best = np.float32(0) if leaders else np.float32(-np.inf)
    for child in range(tree.pages[root].children):
        edge = edge_to(root, child)
        mean = tree.totals[edge] / tree.visits[edge]
        if mean > best:
            best, leaders = mean, 0
        leaders |= (mean == best) << tree.links[edge] % LINK_RANGE
    return leaders or offered
