"""The final choice: which of the root's children is played."""

import numpy as np

from sushisweep.engine.game.occasions import TIE, occasion
from sushisweep.engine.plan import FinalChoice, Trees
from sushisweep.engine.search.options.halving import last_survivor
from sushisweep.engine.search.options.tag_rollouts import take_tree
from sushisweep.engine.search.tree import LINK_RANGE, Tree, edge_to, random_member
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.random_stream import random_bits, set_key
from sushisweep.engine.simd.vectors import each


@kernel
def final_choice(search: Search) -> None:
    """Set `tree.choice`. Ties fall at random."""
    tree, decision = search.tree, search.decision
    plan, stream = search.player.plan, search.playout.stream
    if plan.trees == Trees.ONE_EACH:
        for seat in each(decision.seats):
            take_tree(search.tag_count, search.playout, tree, seat, decision.seat == seat)
    set_key(stream, decision.seeds, search.answer.effort.iterations - 1)
    tree.bits = random_bits(stream, occasion(TIE, 0, 0, 0, 0))
    for lane in each(decision.asked != 0):
        leaders, offered = _most_visited(tree, lane), tree.pages[tree.root[lane]].offered
        if plan.final_choice == FinalChoice.HALVING:
            leaders = last_survivor(search.schedule, lane)
        elif plan.final_choice == FinalChoice.BEST_MEAN or (
            plan.final_choice == FinalChoice.ROBUST and leaders == offered
        ):
            leaders = _best_means(tree, lane, offered)
        tree.choice[lane] = random_member(leaders, tree.bits[lane])


@inline
def _most_visited(tree: Tree, lane: int) -> int:
    """The set of the root's choices that share the most visits."""
    root, most, leaders = tree.root[lane], np.float32(0), 0
    for child in range(tree.pages[root].children):
        edge = edge_to(root, child)
        visits = tree.visits[edge]
        if visits > most:
            most, leaders = visits, 0
        leaders |= (visits == most) << tree.links[edge] % LINK_RANGE
    return leaders


@inline
def _best_means(tree: Tree, lane: int, offered: int) -> int:
    """As in TAG, a choice that was never tried counts as 0."""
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
