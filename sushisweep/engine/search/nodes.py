"""Showing each lane's node and its children to a file's `select`, `widen` or `final`."""

import numpy as np

from sushisweep.agents.variants import Rewards, Trees
from sushisweep.cards import CARDS
from sushisweep.engine.plan import (
    CARDS_OF_CHILDREN,
    CHOICE_COUNTS,
    LEGAL_VISITS,
    LONGEST_GAME,
    NODE_PLACES,
    NODE_VALUES,
    REWARD_RANGE,
)
from sushisweep.engine.scene import EDGE, LANE, PLACE, TIE_ROWS, TIES, lane_of, note_fault, run
from sushisweep.engine.search.tree import CHOICES, PAGE_WORDS, Tree, edge_to
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.vectors import Mask, count_of, each, int32s, int64s, put, where
from sushisweep.heuristics.purposes import QUAD, Purpose


@inline
def _mean_of_children(tree: Tree, node: int) -> float:
    total, visits = np.float32(0), np.float32(0)
    for child in range(tree.pages[node].children):
        total += tree.totals[edge_to(node, child)]
        visits += tree.visits[edge_to(node, child)]
    return total / max(visits, np.float32(1))  # type: ignore[return-value]


@kernel
def _describe_nodes(search: Search, here: Mask) -> None:
    tree, player, playout = search.tree, search.player, search.playout
    plan, facts = player.plan, search.evaluator.scene.node
    is_mine, facts.offered = playout.mover == search.decision.seat, tree.offered
    if plan.statistics & NODE_PLACES:
        facts.mine, facts.iteration, facts.depth = (
            is_mine,
            search.answer.effort.iterations,
            playout.tree_picks,
        )
        if (
            player.selection.trees == Trees.MULTI_TREE and not playout.is_at_root
        ):  # see `start_counting`
            deepest = min(search.player.selection.max_depth, LONGEST_GAME - 1) + 1
            facts.depth = deepest - playout.depth_left
    if plan.statistics & CARDS_OF_CHILDREN:
        facts.amaf_start = int32s(playout.mover) * (CARDS * LANES)
    if plan.statistics & REWARD_RANGE:
        seen = tree.reward_range
        facts.low, facts.high = seen.lowest, seen.highest
        if player.backup.rewards == Rewards.PARANOID:
            facts.low, facts.high = (
                where(is_mine, seen.lowest, -seen.highest),
                where(is_mine, seen.highest, -seen.lowest),
            )
    if plan.statistics & NODE_VALUES:
        for lane in each(here):
            facts.value[lane] = _mean_of_children(tree, tree.node[lane])
    if plan.statistics & CHOICE_COUNTS:
        for lane in each(here):
            facts.choices[lane] = count_of(tree.offered[lane])


@kernel
def ask_about_nodes(search: Search, purpose: int, is_second: int, here: Mask) -> None:
    """Run one of those routines at `tree.node`, where `playout.mover` has `tree.offered`."""
    tree, scene, playout = search.tree, search.evaluator.scene, search.playout
    facts, pages, quads, count, place = scene.node, tree.pages, scene.quads, 0, 0
    next_quads, visit = int64s(scene.next_quads), purpose == Purpose.SELECT
    _describe_nodes(search, here)
    for lane in each(here):
        node, ties = pages[tree.node[lane]], tree.bits[lane] % TIE_ROWS * CHOICES
        facts.visits[lane], facts.pair_visits[lane] = node.node_visits, node.visits_with_pairs
        node.node_visits += visit
        first = tree.node[lane] * PAGE_WORDS * EDGE + ties * TIES + lane * LANE + place * PLACE
        put(
            quads, count, next_quads + first
        )  # whether or not it has them all, which spares a branch
        scene.scores[0][place] = -np.inf
        count, place = count + (node.children + QUAD - 1) // QUAD, place + 1
    quads[count] = quads[max(count - 1, 0)]  # for the loop's last turn
    if search.player.plan.statistics & LEGAL_VISITS:  # TAG leaves out a node's visit as a leaf
        facts.pairs = -1 << tree.singles
        facts.legal_visits = facts.visits - where(tree.edge != 0, int32s(1), 0)
        facts.pair_visits -= purpose != Purpose.FINAL  # this visit is counted already
    scene.quad_count, scene.me = count, playout.mover * 2 + is_second
    run(search.evaluator, search.player, purpose, playout.game, playout.stream, here)
    for quad in range(count if search.player.routines[purpose].children_fail else 0):
        if scene.failed_quads[quad]:
            note_fault(search.evaluator, purpose, playout.game, lane_of(quads[quad]))
