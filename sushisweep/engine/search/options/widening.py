"""Expansion as a heuristic file steers it: by `widen`, by falling prior, or by `select`."""

import numpy as np

from sushisweep.cards import NO_CARD
from sushisweep.engine.game.rules import card_after, card_at
from sushisweep.engine.game.state import hand_of
from sushisweep.engine.plan import Choices, Expansion
from sushisweep.engine.scene import run_for_seat
from sushisweep.engine.search.nodes import ask_about_nodes
from sushisweep.engine.search.tree import (
    CHOICES,
    Tree,
    add_child,
    add_leaves,
    locate,
    random_member,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Mask, any_of, count_of, each, int8s, lowest, where
from sushisweep.heuristics.purposes import Purpose


@kernel
def first_visits(tree: Tree, here: Mask) -> Mask:
    """The lanes whose selection has just taken an untried child."""
    for lane in each(here):
        tree.room[lane] = tree.visits[tree.edge[lane]] == 0
    return here & (tree.room != 0)


@kernel
def expand_as_file_says(search: Search, is_second: int, may_widen: bool, growing: Mask) -> Mask:
    """With widening, by falling prior, or for `select` to score. Returns the lanes with a leaf."""
    tree, plan, scene, playout = (
        search.tree,
        search.player.plan,
        search.evaluator.scene,
        search.playout,
    )
    tree.room = CHOICES
    if may_widen and any_of(growing):
        ask_about_nodes(search, Purpose.WIDEN.value, is_second, growing)
        for lane in each(growing):
            tree.room[lane] = scene.best[lane] - count_of(tree.offered[lane] & ~tree.untried[lane])
        growing &= (tree.room > 0) | (tree.untried == tree.offered)
    for seat in each(playout.movers if plan.expansion != Expansion.RANDOM else 0):
        moving = growing & (playout.mover == seat)
        if any_of(moving):
            _rank_untried(search, seat, is_second, moving)
    if plan.expansion == Expansion.SELECT:
        return growing & ~growing
    add_leaves(tree, growing)
    if plan.orders_by_prior:
        for lane in each(growing):
            index, slot = locate(tree.edge[lane])
            tree.extras[index].prior[slot] = tree.top_prior[lane]
    return growing


@inline
def _best_of(search: Search, lane: int, choices: int) -> tuple[int, float]:
    """Those with the highest prior, and that."""
    leaders, top = 0, -np.inf
    for choice in each(choices):
        card = search.tree.cards[
            choice if choice < search.tree.singles else choice - search.tree.singles
        ][lane]
        prior = (
            search.evaluator.scene.values[card][lane] if search.player.plan.orders_by_prior else 0.0
        )
        leaders = (leaders if prior <= top else 0) | (prior >= top) << choice
        top = max(top, prior)
    return leaders or choices, top


@kernel
def _rank_untried(search: Search, seat: int, is_second: int, moving: Mask) -> None:
    """Narrow `tree.untried` to the best; or for `select`, add as many as there is room for."""
    tree, plan, playout, game = search.tree, search.player.plan, search.playout, search.playout.game
    hand, pick = hand_of(game, search.rules, seat), playout.proposals[seat].picks[0]
    first = (
        where(pick.card == NO_CARD, card_at(hand, pick.position), pick.card)
        if is_second
        else int8s(NO_CARD)
    )
    for single in range(tree.singles):
        tree.cards[single] = (
            int8s(single)
            if plan.choices == Choices.KINDS
            else card_after(hand, first, int8s(single))
        )
    if plan.orders_by_prior:
        run_for_seat(
            search.evaluator,
            search.player,
            Purpose.PRIORS.value,
            game,
            playout.stream,
            seat,
            moving,
        )
    for lane in each(moving):
        if plan.expansion == Expansion.BEST_FIRST:
            tree.untried[lane], tree.top_prior[lane] = _best_of(search, lane, tree.untried[lane])
            continue
        untried, room = tree.untried[lane], max(tree.room[lane], 1)
        while untried and room:
            leaders, prior = _best_of(
                search, lane, untried if room < count_of(untried) else 1 << lowest(untried)
            )
            choice = random_member(leaders, tree.bits[lane])
            index, slot = locate(add_child(tree, lane, choice))
            tree.extras[index].prior[slot] = prior
            tree.extras[index].card[slot] = tree.cards[choice % tree.singles][lane]
            untried, room = untried & ~(1 << choice), room - 1
