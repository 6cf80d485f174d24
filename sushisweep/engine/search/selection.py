"""Choosing among a node's children: UCB1, the paper's equation 4, or TAG's tree policies."""

import numpy as np

from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.options.rave import Rave, blend_in_rave
from sushisweep.engine.search.options.tag_policy import Rewards, tag_scores
from sushisweep.engine.search.tree import EMPTY, GROUP, SLOTS, Tree, follow, locate
from sushisweep.engine.settings import Player
from sushisweep.engine.vectors import (
    Lanes,
    Mask,
    bits_of,
    each,
    from_bits,
    int32s,
    maximum,
    minimum,
    prefetch,
    row_maxima,
    sqrt,
    where,
)

_PLAIN, _PAPER, _TAG = range(3)
_LARGEST_VARIANCE = 0.25
_SLOT_BITS = 0b11111  # costs a score four millionths of its size; TAG adds noise of that order
_NOT_ZERO = 1e-30  # a marked 0 is subnormal, and some libraries make the processor drop those


@inline
def _ucb1(tree: Tree, first: int, index: int) -> Lanes:
    """For a page of children, arranged to need one root and one division."""
    page, exploration = tree.pages[index], tree.k * tree.root_logs[tree.pages[first].node_visits]
    return (page.total + exploration * sqrt(page.visits)) / page.visits


@inline
def _equation_4(tree: Tree, player: Player, rave: Rave, first: int, index: int, lane: int) -> Lanes:
    """Each term only when it is switched on."""
    page, extras, plan = tree.pages[index], tree.extras[index], player.plan
    parent_visits = tree.pages[first].node_visits
    per_visit = 1.0 / page.visits
    value = mean = page.total * per_visit
    spread = tree.root_logs[parent_visits] * sqrt(per_visit)
    if plan.uses_squares:
        known_mean = where(page.total > EMPTY, mean, 0.0)
        variance = maximum(extras.squares * per_visit - known_mean * known_mean, 0.0)
        spread *= sqrt(minimum(variance + np.sqrt(2.0) * spread, _LARGEST_VARIANCE))
    if plan.uses_rave:
        value = blend_in_rave(
            rave, player.settings.rave_k, mean, page, parent_visits, tree.mover[lane], lane
        )
    score = value + tree.k * spread
    if plan.uses_bias:
        score += player.settings.bias_weight * extras.bias / (page.visits + 1.0)
    return score


@inline
def _marked_scores(
    tree: Tree, player: Player, rave: Rave, rewards: Rewards, page: int, lane: int, formula: int
) -> Lanes:
    """Scores whose last bits name their slots, so that the largest one names the best child."""
    first = tree.node[lane]
    if formula == _PLAIN:
        scores = _ucb1(tree, first, first + page)
    else:
        if formula == _PAPER:
            scores = _equation_4(tree, player, rave, first, first + page, lane)
        else:
            scores = tag_scores(tree, player, rewards, first, first + page, lane)
        children = tree.pages[first + page]
        is_offered = (tree.offered[lane] >> int32s(children.choice)) & 1 == 1
        scores = where(is_offered & (children.total > EMPTY), scores, EMPTY)
    return from_bits((bits_of(scores + _NOT_ZERO) | _SLOT_BITS) ^ tree.slot_tags[page])


@inline
def _score_children(
    tree: Tree, player: Player, rave: Rave, rewards: Rewards, choosing: Mask, formula: int
) -> int:
    pages, scores, count = tree.pages, tree.scores[0], 0
    for lane in each(choosing):
        node = pages[tree.node[lane]]
        top = _marked_scores(tree, player, rave, rewards, 0, lane, formula)
        page = 1
        while node.children > page * SLOTS:
            top = maximum(top, _marked_scores(tree, player, rave, rewards, page, lane, formula))
            page += 1
        node.node_visits += 1
        scores[count] = top
        count += 1
    return count


@kernel
def select(tree: Tree, player: Player, rave: Rave, rewards: Rewards, choosing: Mask) -> None:
    """Move to the best child. Three short loops: a processor overlaps few rounds of a long one."""
    if player.plan.is_plain:
        count = _score_children(tree, player, rave, rewards, choosing, _PLAIN)
    elif player.plan.is_tag:
        count = _score_children(tree, player, rave, rewards, choosing, _TAG)
    else:
        count = _score_children(tree, player, rave, rewards, choosing, _PAPER)
    for group in range((count + GROUP - 1) // GROUP):
        tree.best[group] = ~bits_of(row_maxima(tree.scores[group])) & _SLOT_BITS
    pages, best, count, step = tree.pages, tree.best[0], 0, tree.steps
    for lane in each(choosing):
        edge = tree.node[lane] * SLOTS + best[count]
        index, slot = locate(edge)
        child = pages[index].child[slot]
        prefetch(pages[child].visits)
        prefetch(pages[child].child)
        tree.node[lane] = child
        tree.choice[lane] = pages[index].choice[slot]
        follow(tree, lane, edge, step + count)
        count += 1
    tree.steps = step + count
