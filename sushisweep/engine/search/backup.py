"""Backup: add a playout's reward to every node on its path.

Each node gets the reward of the seat that moved there. Visits and totals are always kept. The other
statistics are kept only where the plan says that they are read. After that, a file's
`backup` updates its own fields.
"""

import numpy as np

from sushisweep.agents.variants import RolloutPolicy, RootPolicy, Trees
from sushisweep.cards import NO_CARD
from sushisweep.engine.plan import (
    ANY_AMAF,
    CARDS_OF_CHILDREN,
    CHOSEN_PLACE,
    IN_EXTRAS,
    LABELS,
    LAID_CARDS,
    LISTED_FIELDS,
    NODE_VALUES,
    OWN_TOTALS,
    PRIORS,
    SQUARES,
    Plan,
)
from sushisweep.engine.search.child_list import (
    list_all_children,
    list_chosen_child,
    store_own_fields,
)
from sushisweep.engine.search.nodes import call_on_nodes
from sushisweep.engine.search.options.bias import store_priors
from sushisweep.engine.search.options.halving import record_playout
from sushisweep.engine.search.options.joint_nodes import clear_joint_tree
from sushisweep.engine.search.options.rave import back_up_amaf, label_leaves
from sushisweep.engine.search.options.tag_rollouts import clear_trees
from sushisweep.engine.search.options.tree_picks import write_laid_since
from sushisweep.engine.search.policies.mast import start_mast
from sushisweep.engine.search.tree import Tree, clear, locate
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.vectors import Mask, each, int32s, where
from sushisweep.heuristics.purposes import Purpose


@inline
def reset_statistics(search: Search) -> None:
    seen = search.tree.reward_range
    clear(search.tree)
    search.tree.has_extras = search.player.plan.statistics & IN_EXTRAS
    search.tree.has_own_totals = search.player.plan.statistics & OWN_TOTALS
    clear_trees(search.tag_rollout)
    seen.lowest = 0.0
    seen.highest = 0.0
    if search.player.selection.trees == Trees.DECOUPLED:
        clear_joint_tree(search.joint)
    if search.player.rollout.policy == RolloutPolicy.MAST:
        start_mast(search.mast, search.player.mast, search.decision, search.rules.players)


@inline
def leaves_need(plan: Plan) -> int:
    """The statistics that a new leaf still lacks once it has been added."""
    return 0 if plan.labels_at_once else plan.statistics & LABELS


@inline
def _label_new_leaves(search: Search) -> None:
    playout, needed = search.playout, leaves_need(search.player.plan)
    grown = playout.leaf_card != NO_CARD
    if needed & CARDS_OF_CHILDREN:
        label_leaves(search.tree, grown, playout.leaf_card)
    if needed & PRIORS:
        store_priors(search.bias, search.tree, search.caller, search.player, playout, grown)


@inline
def learn_from_rollout(search: Search) -> None:
    """What is kept apart from the path. It is done after each of a leaf's rollouts."""
    tree, plan = search.tree, search.player.plan
    if leaves_need(plan) and search.playout.rollout_number == 0:
        _label_new_leaves(search)
    if plan.statistics & ANY_AMAF:
        frame, asked = search.caller.frame, search.decision.asked != 0
        back_up_amaf(search.rave, frame, tree, plan.statistics, search.rules.players, asked)


@inline
def back_up(search: Search, running: Mask) -> None:
    player, tree, answer, plan = search.player, search.tree, search.answer, search.player.plan
    _add_rewards(tree, plan.statistics)
    if player.backup.heuristic:
        _back_up_by_file(search)
    answer.effort.iterations += running
    answer.effort.depth += int32s(search.playout.tree_picks)
    if player.selection.root_policy == RootPolicy.HALVING:
        record_playout(search.schedule, tree, plan.budget, answer, search.decision.seat, running)


@kernel
def _back_up_by_file(search: Search) -> None:
    """A node's call changes only its own children, so the order of the calls does not matter."""
    tree, record, frame = search.tree, search.tree_picks, search.caller.frame
    routine, players = search.player.routines[Purpose.BACKUP.value], search.rules.players
    search.caller.called_for = 0  # the AMAF values have changed
    frame.playout.my_reward = tree.own_reward
    frame.playout.tree_picks = search.playout.game.playout.tree_picks
    frame.playout.rollout_picks = search.playout.game.playout.rollout_picks
    for number in range(record.count):
        pick = record.picks[number]
        here = pick.here != 0
        frame.visit = pick.visit
        frame.visit.is_ongoing = 0
        for seat in range(players):
            is_mover = pick.visit.mover == seat
            frame.playout.reward = where(is_mover, tree.reward[seat], frame.playout.reward)
        if routine.statistics & LAID_CARDS:
            write_laid_since(frame.playout.laid, record, pick, players)
        if routine.lists_children:
            # All fields are stored again, also those of the choices that are not legal now.
            reads = routine.statistics | LISTED_FIELDS
            list_all_children(search, reads, pick.game, pick.cards, here)
            for lane in each(here & (reads & CHOSEN_PLACE != 0)):
                frame.children.chosen[lane] = frame.children.place[pick.choice[lane]][lane]
        else:
            list_chosen_child(search, routine.statistics, pick)
        call_on_nodes(search, Purpose.BACKUP.value, pick.game, here)
        store_own_fields(search, routine.lists_children != 0, here)


@inline
def _add_to_edges(tree: Tree, keeps_squares: bool, keeps_node_totals: bool) -> None:
    """Every edge that the playout took gets the reward of the seat that moved there."""
    pages, visits, totals, squares = tree.pages, tree.visits, tree.totals, tree.squares
    rewards = tree.reward[0]  # a reward's index runs over all rows
    for step in range(tree.steps):
        edge = tree.path[step].edge
        reward = rewards[tree.path[step].reward_index]
        visits[edge] += np.float32(1)
        totals[edge] += reward
        if keeps_squares:
            squares[edge] += reward * reward
        if keeps_node_totals:
            page = locate(edge)[0]
            pages[page - pages[page].number].node_total += reward


@inline
def _add_rewards(tree: Tree, statistics: int) -> None:
    # With constants, the usual loops have no branch.
    if statistics & NODE_VALUES:
        _add_to_edges(tree, (statistics & SQUARES) != 0, True)
    elif statistics & SQUARES:
        _add_to_edges(tree, True, False)
    else:
        _add_to_edges(tree, False, False)
    if statistics & OWN_TOTALS:
        for step in range(tree.steps):
            page, slot = locate(tree.path[step].edge)
            lane = tree.path[step].reward_index % LANES
            tree.extras[page].own_total[slot] += tree.own_reward[lane]
