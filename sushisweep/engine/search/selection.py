"""Choosing among a node's children: UCB1, the paper's equation 4, or TAG's tree policies."""

import numpy as np

from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import GROUP
from sushisweep.engine.search.options.rave import Rave, blend_in_rave
from sushisweep.engine.search.options.tag_policy import Rewards, tag_scores
from sushisweep.engine.search.tree import (
    EMPTY,
    LINK_RANGE,
    PAGE_WORDS,
    SLOTS,
    Page,
    Tree,
    choices_of,
    follow,
)
from sushisweep.engine.settings import Player
from sushisweep.engine.vectors import (
    Lanes,
    Mask,
    any_of,
    bits_of,
    each,
    from_bits,
    lowest,
    maximum,
    minimum,
    prefetch,
    row_maxima,
    sqrt,
    where,
)

_LARGEST_VARIANCE = 0.25
_SLOT_BITS = 0b11111  # costs a score four millionths of its size; TAG adds noise of that order
_NOT_ZERO = 1e-30  # a marked 0 is subnormal, and some libraries make the processor drop those


@inline
def _ucb1(page: Page, exploration: float) -> Lanes:
    """For a page of children, arranged to need one root and one division."""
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
        value = blend_in_rave(rave, mean, page, parent_visits, tree.payee[lane])
    score = value + tree.k * spread
    if plan.uses_bias:
        score += player.settings.bias_weight * extras.bias / (page.visits + 1.0)
    return score


@inline
def _marked(scores: Lanes, slot_tags: Lanes) -> Lanes:
    """Scores whose last bits name their slots, so that the largest one names the best child."""
    return from_bits((bits_of(scores + _NOT_ZERO) | _SLOT_BITS) ^ slot_tags)


@inline
def _score_plainly(tree: Tree, choosing: Mask) -> int:
    """Put the largest score of each slot into a row of `tree.scores`, and count the rows."""
    pages, root_logs, k, scores, count = tree.pages, tree.root_logs, tree.k, tree.scores[0], 0
    for lane in each(choosing):
        first = tree.node[lane]
        node, page = pages[first], 1
        visits, children = node.node_visits, node.children
        exploration, node.node_visits = k * root_logs[visits], visits + 1
        top = _marked(_ucb1(node, exploration), tree.slot_tags[0])
        while children > page * SLOTS:
            more = _marked(_ucb1(pages[first + page], exploration), tree.slot_tags[page])
            top, page = maximum(top, more), page + 1
        scores[count] = top
        count += 1
    return count


@inline
def _offered_scores(
    tree: Tree, player: Player, rave: Rave, rewards: Rewards, page: int, lane: int, is_tag: bool
) -> Lanes:
    first = tree.node[lane]
    if is_tag:
        scores = tag_scores(tree, player, rewards, first, first + page, lane)
    else:
        scores = _equation_4(tree, player, rave, first, first + page, lane)
    children = tree.pages[first + page]
    is_offered = (tree.offered[lane] >> choices_of(children)) & 1 == 1
    scores = where(is_offered & (children.total > EMPTY), scores, EMPTY)
    return _marked(scores, tree.slot_tags[page])


@inline
def _score_offered(
    tree: Tree, player: Player, rave: Rave, rewards: Rewards, choosing: Mask, is_tag: bool
) -> int:
    """As `_score_plainly`, for the other formulas."""
    pages, scores, count = tree.pages, tree.scores[0], 0
    for lane in each(choosing):
        node, page = pages[tree.node[lane]], 1
        top = _offered_scores(tree, player, rave, rewards, 0, lane, is_tag)
        while node.children > page * SLOTS:
            more = _offered_scores(tree, player, rave, rewards, page, lane, is_tag)
            top, page = maximum(top, more), page + 1
        node.node_visits += 1
        scores[count] = top
        count += 1
    return count


@kernel
def select(tree: Tree, player: Player, rave: Rave, rewards: Rewards, choosing: Mask) -> None:
    """Move to the best child. Three short loops: a processor overlaps few rounds of a long one."""
    if player.plan.is_plain:
        count = _score_plainly(tree, choosing)
    elif player.plan.is_tag:
        count = _score_offered(tree, player, rave, rewards, choosing, True)
    else:
        count = _score_offered(tree, player, rave, rewards, choosing, False)
    for group in range((count + GROUP - 1) // GROUP):
        child = ~bits_of(row_maxima(tree.scores[group])) & _SLOT_BITS
        tree.best[group] = child // SLOTS * PAGE_WORDS + child % SLOTS
    _step_down(tree, choosing)


@kernel
def select_only_offer(tree: Tree, choosing: Mask) -> None:
    """Move to the child of the one choice on offer, which needs no scores."""
    pages, best, count = tree.pages, tree.best[0], 0
    for lane in each(choosing):
        first, choice, page = tree.node[lane], lowest(tree.offered[lane]), 0
        while not any_of(_has_choice(pages[first + page], choice)):
            page += 1
        pages[first].node_visits += 1
        slot = lowest(_has_choice(pages[first + page], choice))
        best[count], count = page * PAGE_WORDS + slot, count + 1
    _step_down(tree, choosing)


@inline
def _has_choice(page: Page, choice: int) -> Mask:
    return (choices_of(page) == choice) & (page.total > EMPTY)


@inline
def _step_down(tree: Tree, choosing: Mask) -> None:
    """Along the edges in `tree.best`."""
    pages, links, best, count, step = tree.pages, tree.links, tree.best[0], 0, tree.steps
    for lane in each(choosing):
        edge = tree.node[lane] * PAGE_WORDS + best[count]
        child, choice = links[edge] // LINK_RANGE, links[edge] % LINK_RANGE
        prefetch(pages[child].visits)
        prefetch(pages[child].link)
        tree.node[lane], tree.choice[lane] = child, choice
        follow(tree, lane, edge, step + count)
        count += 1
    tree.steps = step + count
