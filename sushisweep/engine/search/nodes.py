"""Showing each lane's node and its children to a file's `select`, `widen` or `final`."""

import numpy as np

from sushisweep.cards import CARDS
from sushisweep.engine.plan import (
    CHOICE_COUNTS,
    LEGAL_VISITS,
    LONGEST_GAME,
    NODE_VALUES,
    REWARD_RANGE,
    Rewards,
    Trees,
)
from sushisweep.engine.scene import TIE_ROWS, Quad, note_fault, run
from sushisweep.engine.search.tree import CHOICES, Tree, edge_to
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.vectors import Mask, count_of, each, int32s, where
from sushisweep.heuristics.purposes import QUAD, Purpose

_USUAL_QUADS = 3  # written whether or not a node has them, which spares a branch
_MOST_QUADS = CHOICES // QUAD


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
        facts.depth = (
            min(search.player.settings.max_depth, LONGEST_GAME - 1) + 1 - playout.depth_left
        )
    facts.offered, facts.iteration = tree.offered, search.answer.effort.iterations
    if plan.statistics & REWARD_RANGE:
        seen = tree.reward_range
        low, high = (
            where(seen.lowest <= seen.highest, seen.lowest, 0.0),
            where(seen.lowest <= seen.highest, seen.highest, 0.0),
        )
        is_opposed = ~is_mine & (plan.rewards == Rewards.PARANOID)
        facts.low, facts.high = where(is_opposed, -high, low), where(is_opposed, -low, high)
    if plan.statistics & NODE_VALUES:
        for lane in each(here):
            facts.value[lane] = _mean_of_children(tree, tree.node[lane])
    if plan.statistics & CHOICE_COUNTS:
        for lane in each(here):
            facts.choices[lane] = count_of(tree.offered[lane])


@inline
def _note_quad(quad: Quad, node: int, first: int, lane: int, ties: int, amaf: int) -> None:
    quad.edge, quad.lane, quad.ties, quad.amaf = edge_to(node, first), lane, ties + first, amaf


@kernel
def ask_about_nodes(search: Search, purpose: int, is_second: int, here: Mask) -> None:
    """Run one of those routines at `tree.node`, where `playout.mover` has `tree.offered`."""
    tree, scene, playout = search.tree, search.evaluator.scene, search.playout
    facts, pages, quads, count = scene.node, tree.pages, scene.quads, 0
    _describe_nodes(search, here)
    for lane in each(here):
        index, ties = tree.node[lane], tree.bits[lane] % TIE_ROWS * CHOICES
        node, amaf = pages[index], playout.mover[lane] * (CARDS * LANES) + lane
        facts.visits[lane], facts.pair_visits[lane] = node.node_visits, node.visits_with_pairs
        own = (node.children + QUAD - 1) // QUAD
        for place in range(_USUAL_QUADS):
            _note_quad(quads[count + place], index, place * QUAD, lane, ties, amaf)
        if own > _USUAL_QUADS:
            for place in range(_USUAL_QUADS, _MOST_QUADS):
                _note_quad(quads[count + place], index, place * QUAD, lane, ties, amaf)
        count += own
        tree.quads_end[lane] = count
    quads[count] = quads[max(count - 1, 0)]  # for the loop's last turn
    if search.player.plan.statistics & LEGAL_VISITS:  # TAG leaves out a node's visit as a leaf
        facts.legal_visits = facts.visits - where(tree.edge != 0, int32s(1), 0)
        facts.pair_visits -= purpose != Purpose.FINAL  # this visit is counted already
    scene.quad_count, scene.me = count, playout.mover * 2 + is_second
    run(search.evaluator, search.player, purpose, playout.game, playout.stream, here)
    for quad in range(count if search.player.routines[purpose].children_fail else 0):
        if scene.failed_quads[quad]:
            note_fault(search.evaluator, purpose, playout.game, quads[quad].lane)
