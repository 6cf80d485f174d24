"""Passing each lane's node and its children to a file's `select`, `widen` or `final`."""

import numpy as np

from sushisweep.agents.variants import Rewards, Trees
from sushisweep.cards import CARDS
from sushisweep.engine.call_frame import EDGE, LANE, PLACE, TIE_ROWS, TIES, lane_of
from sushisweep.engine.calls import call_routine, note_fault
from sushisweep.engine.plan import (
    CARDS_OF_CHILDREN,
    CHOICE_COUNTS,
    LEGAL_COUNTS,
    LEGAL_VISITS,
    LONGEST_GAME,
    NODE_PLACES,
    NODE_VALUES,
    REWARD_RANGE,
)
from sushisweep.engine.search.progress import pick_number
from sushisweep.engine.search.tree import CHOICES, PAGE_WORDS, Tree, edge_to, write_legal_visits
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.vectors import Mask, count_of, each, int32s, int64s, put, where
from sushisweep.heuristics.purposes import QUAD, Purpose


@inline
def _mean_of_children(tree: Tree, node: int) -> float:
    total = np.float32(0)
    visits = np.float32(0)
    for child in range(tree.pages[node].children):
        total += tree.totals[edge_to(node, child)]
        visits += tree.visits[edge_to(node, child)]
    return total / max(visits, np.float32(1))  # type: ignore[return-value]


@kernel
def _describe_nodes(search: Search, here: Mask) -> None:
    tree, player, playout = search.tree, search.player, search.playout
    plan, facts = player.plan, search.caller.frame.node
    is_mine = playout.mover == search.decision.seat
    facts.offered = tree.offered
    if plan.statistics & NODE_PLACES:
        facts.mine = is_mine
        facts.iteration = search.answer.effort.iterations
        facts.depth = playout.tree_picks
        if player.selection.trees == Trees.DECOUPLED:  # picks would tell of others' chopsticks
            facts.depth = search.joint.depth
        elif player.selection.trees == Trees.MULTI_TREE and not playout.is_at_root:
            # See `start_counting`.
            deepest = min(search.player.selection.max_depth, LONGEST_GAME - 1) + 1
            facts.depth = deepest - playout.depth_left
    if plan.statistics & CARDS_OF_CHILDREN:
        facts.amaf_start = int32s(playout.mover) * (CARDS * LANES)
    if plan.statistics & REWARD_RANGE:
        seen = tree.reward_range
        facts.low = seen.lowest
        facts.high = seen.highest
        if player.backup.rewards == Rewards.PARANOID:
            facts.low = where(is_mine, seen.lowest, -seen.highest)
            facts.high = where(is_mine, seen.highest, -seen.lowest)
    if plan.statistics & NODE_VALUES:
        for lane in each(here):
            facts.value[lane] = _mean_of_children(tree, tree.node[lane])
    if plan.statistics & CHOICE_COUNTS:
        for lane in each(here):
            facts.choices[lane] = count_of(tree.offered[lane])


@kernel
def call_on_nodes(search: Search, purpose: int, is_second: int, here: Mask) -> None:
    """Run one of those routines at `tree.node`, where `playout.mover` has `tree.offered`."""
    tree, frame, playout = search.tree, search.caller.frame, search.playout
    facts, pages, quads = frame.node, tree.pages, frame.quads
    next_quads = int64s(frame.next_quads)
    counts_visit = purpose == Purpose.SELECT
    _describe_nodes(search, here)
    count = 0
    place = 0
    for lane in each(here):
        node = pages[tree.node[lane]]
        facts.visits[lane] = node.node_visits
        facts.pair_visits[lane] = node.visits_with_pairs
        node.node_visits += counts_visit
        ties = tree.bits[lane] % TIE_ROWS * CHOICES
        first = tree.node[lane] * PAGE_WORDS * EDGE + ties * TIES + lane * LANE + place * PLACE
        # Room for the most children is always filled, which spares a branch.
        put(quads, count, next_quads + first)
        frame.scores[0][place] = -np.inf
        count += (node.children + QUAD - 1) // QUAD
        place += 1  # noqa: SIM113 (kernels have no enumerate)
    quads[count] = quads[max(count - 1, 0)]  # the routine's unrolled loop may read one too many
    if search.player.plan.statistics & LEGAL_VISITS:  # TAG leaves out a node's visit as a leaf
        facts.pairs = -1 << tree.singles
        facts.legal_visits = facts.visits - where(tree.edge != 0, int32s(1), 0)
        facts.pair_visits -= purpose != Purpose.FINAL  # this visit is counted already
    if search.player.plan.statistics & LEGAL_COUNTS:
        write_legal_visits(tree, here, int(purpose != Purpose.FINAL))
    frame.quad_count = count
    frame.me = pick_number(playout.mover, is_second)
    call_routine(search.caller, search.player, purpose, playout.game, playout.stream, here)
    if search.player.routines[purpose].children_fail:
        for quad in range(count):
            if frame.failed_quads[quad]:
                note_fault(search.caller, purpose, playout.game, lane_of(quads[quad]))
