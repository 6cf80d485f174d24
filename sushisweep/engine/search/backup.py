"""Backup: the statistics that a search keeps, and what each playout adds to them."""

import numpy as np

from sushisweep.cards import NO_CARD
from sushisweep.engine.plan import (
    AMAF,
    CARDS_OF_CHILDREN,
    OWN_TOTALS,
    PRIORS,
    SQUARES,
    Expansion,
    FinalChoice,
    Plan,
)
from sushisweep.engine.search.options.bias import keep_games, note_leaves, store_bias
from sushisweep.engine.search.options.halving import record_playout
from sushisweep.engine.search.options.rave import credit_picks, label_leaves, note_picks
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
    clear_trees(search.tag_count)
    seen.lowest, seen.highest, search.bias.card = np.inf, -np.inf, NO_CARD


@inline
def _leaves_need(plan: Plan) -> int:
    """A child that expansion has ranked knows its prior, and one that waits for a visit its card."""
    known = PRIORS * plan.orders_by_prior + CARDS_OF_CHILDREN * (plan.expansion == Expansion.SELECT)
    return plan.statistics & (CARDS_OF_CHILDREN | PRIORS) & ~known


@inline
def note_turn(search: Search, playing: Mask, used_tree: bool) -> None:
    """Before a turn's picks are revealed, remember what the backup will need of them."""
    plan = search.player.plan
    if used_tree and _leaves_need(plan):
        _name_leaves(search, _leaves_need(plan))
    if plan.statistics & AMAF:
        note_picks(search.rave, search.playout.game, search.rules.players, playing)


@kernel
def _name_leaves(search: Search, needed: int) -> None:
    """RAVE and the bias need the cards of this turn's new leaves, which are only now known."""
    playout, game = search.playout, search.playout.game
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
    _add_to_edges(tree, plan.statistics)
    answer.effort.iterations += running
    answer.effort.depth += int32s(search.playout.tree_picks)
    if plan.final_choice == FinalChoice.HALVING:
        record_playout(search.schedule, tree, plan.budget, answer, search.decision.seat, running)
    if _leaves_need(plan) & PRIORS:
        store_bias(search.bias, tree, search.evaluator, player, search.playout.stream)
    if plan.statistics & AMAF:
        credit_picks(search.rave, search.evaluator.scene, tree, search.rules.players)


@kernel
def _add_to_edges(tree: Tree, statistics: int) -> None:
    """Every edge that the playout took gets the reward of the seat that moved there."""
    visits, totals, extras, squares = tree.visits, tree.totals, tree.extras, tree.squares
    rewards = tree.reward[0]  # a reward's index runs over all rows
    for step in range(tree.steps):
        edge, reward = tree.trail[step].edge, rewards[tree.trail[step].reward_index]
        visits[edge] += np.float32(1)
        totals[edge] += reward
        if statistics & SQUARES:
            squares[edge] += reward * reward
    if statistics & OWN_TOTALS:
        for step in range(tree.steps):
            index, slot = locate(tree.trail[step].edge)
            extras[index].own_total[slot] += tree.own_reward[tree.trail[step].reward_index % LANES]
