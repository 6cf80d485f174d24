"""Expansion under a heuristic file's control.

With progressive widening (Coulom 2007; Chaslot and others 2008), a node may have at most
ceil(widen(node)) children. Untried choices are added at random, or in order of their priors, or all
at once for the file's `select` to score.
"""

import numpy as np

from sushisweep.agents.variants import ExpansionOrder
from sushisweep.engine.calls import call_for_seat
from sushisweep.engine.plan import CARDS_OF_CHOICES, LABELS
from sushisweep.engine.search.nodes import call_on_nodes, name_cards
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
from sushisweep.engine.simd.vectors import Mask, any_of, count_of, counts_of, each, int8s, lowest
from sushisweep.heuristics.purposes import Purpose

_PRIORS = Purpose.PRIORS.value


@kernel
def first_visits(tree: Tree, here: Mask) -> Mask:
    """The lanes whose selection has just taken an untried child."""
    for lane in each(here):
        tree.room[lane] = tree.visits[tree.edge[lane]] == 0
    return here & (tree.room != 0)


@inline
def expand_by_file(search: Search, may_widen: bool, growing: Mask) -> Mask:
    """With widening, by falling prior, or for `select` to score. Returns the lanes with a leaf."""
    tree, player, playout = search.tree, search.player, search.playout
    plan, frame = player.plan, search.caller.frame
    tree.room = CHOICES
    if may_widen and any_of(growing):
        call_on_nodes(search, Purpose.WIDEN.value, playout.game, growing)
        tree.room = frame.best - int8s(counts_of(tree.offered & ~tree.untried))
        growing &= (tree.room > 0) | (tree.untried == tree.offered)
    if plan.labels_at_once:
        if not plan.statistics & CARDS_OF_CHOICES and any_of(growing):  # or else they have names
            name_cards(search, frame.visit.is_second)
        for seat in each(playout.movers):
            moving = growing & (playout.mover == seat)
            if any_of(moving):
                _add_labelled(search, seat, moving)
    else:
        add_leaves(tree, growing)
    return growing & (player.expansion.order != ExpansionOrder.SELECT)


@inline
def _card_of(search: Search, lane: int, choice: int) -> int:
    return search.caller.frame.node.cards[choice][lane]


@inline
def _has_uniform_priors(search: Search) -> bool:
    """As with a table of cards' values. Then only the first lane's are worked out."""
    return search.player.routines[_PRIORS].is_uniform != 0


@inline
def _prior_of(search: Search, lane: int, choice: int) -> float:
    card = _card_of(search, lane, choice)
    source = 0 if _has_uniform_priors(search) else lane
    return search.caller.frame.values[card][source] if search.player.expansion.priors else 0.0


@inline
def _best_of(search: Search, lane: int, choices: int) -> int:
    """Those with the highest prior."""
    leaders = 0
    top = -np.inf
    for choice in each(choices):
        prior = _prior_of(search, lane, choice)
        # As products, because branches on the priors would be hard to predict.
        leaders = leaders * (prior <= top) | (prior >= top) << choice
        top = prior if prior > top else top
    return leaders or choices


@inline
def _label(search: Search, lane: int, edge: int, choice: int) -> None:
    index, slot = locate(edge)
    search.tree.extras[index].prior[slot] = _prior_of(search, lane, choice)
    search.tree.pages[index].card[slot] = _card_of(search, lane, choice)


@inline
def _add_labelled(search: Search, seat: int, moving: Mask) -> None:
    """One leaf; or for `select`, as many children as there is room for."""
    tree, player, playout, game = search.tree, search.player, search.playout, search.playout.game
    if player.expansion.priors:
        asked = tree.lane_numbers == 0 if _has_uniform_priors(search) else moving
        call_for_seat(search.caller, player, _PRIORS, game, playout.stream, seat, asked)
    if player.expansion.order == ExpansionOrder.SELECT:
        for lane in each(moving):
            untried = tree.untried[lane]
            room = max(tree.room[lane], 1)
            while untried and room:
                leaders = (
                    _best_of(search, lane, untried)
                    if room < count_of(untried)
                    else 1 << lowest(untried)
                )
                choice = random_member(leaders, tree.bits[lane])
                _label(search, lane, add_child(tree, lane, choice), choice)
                untried = untried & ~(1 << choice)
                room = room - 1
        return
    has_several = tree.untried & (tree.untried - 1) != 0
    for lane in each(moving & has_several & (player.expansion.order == ExpansionOrder.BEST_FIRST)):
        tree.untried[lane] = _best_of(search, lane, tree.untried[lane])
    add_leaves(tree, moving)
    for lane in each(moving & (player.plan.statistics & LABELS != 0)):
        _label(search, lane, tree.edge[lane], tree.choice[lane])
