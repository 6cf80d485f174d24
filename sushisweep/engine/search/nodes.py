"""Showing each lane's node and its children to a file's `select`, `widen` or `final`."""

import numpy as np

from sushisweep.engine.plan import (
    LEGAL_VISITS,
    LONGEST_GAME,
    NODE_VALUES,
    REWARD_RANGE,
    Rewards,
    Trees,
)
from sushisweep.engine.scene import AMAF_FLOATS, run
from sushisweep.engine.search.tree import Tree, edge_to
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Mask, count_of, each, int32s, where
from sushisweep.heuristics.purposes import QUAD

_USUAL_QUADS = 3  # written whether or not a node has them, which spares a branch


@inline
def _mean_of_children(tree: Tree, node: int) -> float:
    total, visits = np.float32(0), np.float32(0)
    for child in range(tree.pages[node].children):
        total += tree.totals[edge_to(node, child)]
        visits += tree.visits[edge_to(node, child)]
    return total / max(visits, np.float32(1))  # type: ignore[return-value]


@kernel
def _describe_nodes(search: Search, here: Mask) -> None:
    tree, plan, playout, facts = (
        search.tree,
        search.player.plan,
        search.playout,
        search.evaluator.scene.node,
    )
    facts.mine = is_mine = playout.mover == search.decision.seat
    facts.depth, facts.singles = playout.tree_picks, tree.singles
    if plan.trees == Trees.ONE_EACH and not playout.is_at_root:  # see `start_counting`
        facts.depth = min(search.player.settings.max_depth, LONGEST_GAME - 1) + 1 - playout.depth_left
    facts.offered, facts.iteration = tree.offered, search.answer.effort.iterations
    if plan.statistics & REWARD_RANGE:
        seen = tree.reward_range
        low, high = (
            where(seen.lowest <= seen.highest, seen.lowest, 0.0),
            where(seen.lowest <= seen.highest, seen.highest, 0.0),
        )
        is_opposed = ~is_mine & (plan.rewards == Rewards.PARANOID)
        facts.low, facts.high = where(is_opposed, -high, low), where(is_opposed, -low, high)
    for lane in each(here) if plan.statistics & NODE_VALUES else each(0):
        facts.value[lane] = _mean_of_children(tree, tree.node[lane])


@kernel
def ask_about_nodes(search: Search, purpose: int, is_second: int, here: Mask) -> None:
    """Run one of those routines at `tree.node`, where `playout.mover` has `tree.offered`."""
    tree, scene, playout = search.tree, search.evaluator.scene, search.playout
    facts, pages, quads, count = scene.node, tree.pages, scene.quads, 0
    _describe_nodes(search, here)
    for lane in each(here):
        index, amaf = tree.node[lane], tree.reward_index[lane] * AMAF_FLOATS
        node = pages[index]
        facts.visits[lane], facts.pair_visits[lane] = node.node_visits, node.visits_without_pairs
        facts.choices[lane], scene.tops[lane] = count_of(tree.offered[lane]), -np.inf
        own = (node.children + QUAD - 1) // QUAD
        for place in range(_USUAL_QUADS):
            quad = quads[count + place]
            quad.edge, quad.lane, quad.first, quad.amaf = (
                edge_to(index, place * QUAD),
                lane,
                place * QUAD,
                amaf,
            )
        for place in range(_USUAL_QUADS, own):
            quad = quads[count + place]
            quad.edge, quad.lane, quad.first, quad.amaf = (
                edge_to(index, place * QUAD),
                lane,
                place * QUAD,
                amaf,
            )
        count += own
    if search.player.plan.statistics & LEGAL_VISITS:  # TAG leaves out a node's visit as a leaf
        facts.legal_visits = facts.visits - where(tree.edge != 0, int32s(1), 0)
        facts.pair_visits = facts.legal_visits - facts.pair_visits
    scene.quad_count, scene.bits, scene.me = count, int32s(tree.bits), playout.mover * 2 + is_second
    run(search.evaluator, search.player, purpose, playout.game, playout.stream, here)
