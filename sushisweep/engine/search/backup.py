"""Backup: the statistics that a search keeps, and what each playout adds to them."""

import numpy as np

from sushisweep.agents.variants import RootPolicy
from sushisweep.cards import NO_CARD
from sushisweep.engine.plan import AMAF, CARDS_OF_CHILDREN, OWN_TOTALS, PRIORS, SQUARES, Plan
from sushisweep.engine.search.options.bias import keep_games, note_leaves, store_bias
from sushisweep.engine.search.options.halving import record_playout
from sushisweep.engine.search.options.rave import credit_picks, label_leaves
from sushisweep.engine.search.options.tag_rollouts import clear_trees
from sushisweep.engine.search.tree import Tree, clear, locate
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.vectors import Mask, any_of, int32s, where


@inline
def reset_statistics(search: Search) -> None:
    seen = search.tree.reward_range
    clear(search.tree)
    search.tree.has_extras = search.player.plan.statistics & (SQUARES | OWN_TOTALS)
    search.tree.has_labels = search.player.plan.statistics & (PRIORS | CARDS_OF_CHILDREN) != 0
    clear_trees(search.tag_count)
    seen.lowest, seen.highest, search.bias.card = 0.0, 0.0, NO_CARD


@inline
def leaves_need(plan: Plan) -> int:
    return 0 if plan.labels_at_once else plan.statistics & (CARDS_OF_CHILDREN | PRIORS)


@kernel
def name_leaves(search: Search) -> None:
    """RAVE and the bias need the cards of this turn's new leaves, which are only now known."""
    playout, game, needed = search.playout, search.playout.game, leaves_need(search.player.plan)
    for seat in range(search.rules.players):
        card = where(playout.leaf == 2 * seat + 1, game.seats[seat].second, NO_CARD)
        playout.leaf_card = card = where(playout.leaf == 2 * seat, game.seats[seat].first, card)
        if any_of(card != NO_CARD):
            if needed & CARDS_OF_CHILDREN:
                label_leaves(search.tree, card != NO_CARD, playout.leaf_card)
            if needed & PRIORS:
                note_leaves(search.bias, seat, card)
    if needed & PRIORS and any_of(playout.leaf != NO_CARD):
        keep_games(search.bias, game, search.rules, playout.leaf != NO_CARD)
    playout.leaf = NO_CARD


@inline
def back_up(search: Search, running: Mask) -> None:
    player, tree, answer, plan = search.player, search.tree, search.answer, search.player.plan
    _add_rewards(tree, plan.statistics)
    answer.effort.iterations += running
    answer.effort.depth += int32s(search.playout.tree_picks)
    if player.selection.root_policy == RootPolicy.HALVING:
        record_playout(search.schedule, tree, plan.budget, answer, search.decision.seat, running)
    if leaves_need(plan) & PRIORS:
        store_bias(search.bias, tree, search.evaluator, player, search.playout.stream)
    if plan.statistics & AMAF:
        credit_picks(search.rave, search.evaluator.scene, tree, search.rules.players)


@inline
def _add_to_edges(tree: Tree, keeps_squares: bool) -> None:
    """Every edge that the playout took gets the reward of the seat that moved there."""
    visits, totals, squares = tree.visits, tree.totals, tree.squares
    rewards = tree.reward[0]  # a reward's index runs over all rows
    for step in range(tree.steps):
        edge, reward = tree.trail[step].edge, rewards[tree.trail[step].reward_index]
        visits[edge] += np.float32(1)
        totals[edge] += reward
        if keeps_squares:
            squares[edge] += reward * reward


@kernel
def _add_rewards(tree: Tree, statistics: int) -> None:
    if statistics & SQUARES:  # a constant, so that each loop has only its own steps
        _add_to_edges(tree, True)
    else:
        _add_to_edges(tree, False)
    for step in range(tree.steps if statistics & OWN_TOTALS else 0):
        index, slot = locate(tree.trail[step].edge)
        tree.extras[index].own_total[slot] += tree.own_reward[tree.trail[step].reward_index % LANES]
