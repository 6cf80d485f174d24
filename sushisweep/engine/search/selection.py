"""Selection: a score for each child, by Basic MCTS's formulas or TAG's, and a step to the best."""

from typing import Any

import numpy as np

from sushisweep.engine.plan import AMAF, PRIORS, Formula
from sushisweep.engine.search.expansion import is_halving_at_root
from sushisweep.engine.search.options.rave import blend_in_rave
from sushisweep.engine.search.tree import (
    EMPTY,
    LEAST_RANGE,
    LINK_RANGE,
    PAGE_WORDS,
    SLOTS,
    Page,
    Tree,
    choices_of,
    follow,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP
from sushisweep.engine.simd.vectors import (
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
def _tuned(spread: Lanes, variance: Lanes, largest: Any) -> Lanes:
    """UCB1-Tuned's factor on the spread."""
    return sqrt(minimum(variance + np.sqrt(2.0) * spread, largest))


@inline
def _basic_formulas(search: Search, index: int, lane: int) -> Lanes:
    """The paper's equation 4: UCB1 or UCB1-Tuned, with RAVE and the progressive bias."""
    tree, player = search.tree, search.player
    page, extras, plan = tree.pages[index], tree.extras[index], player.plan
    parent_visits = tree.pages[tree.node[lane]].node_visits
    per_visit = 1.0 / page.visits
    value = mean = page.total * per_visit
    spread = tree.root_logs[parent_visits] * sqrt(per_visit)
    if plan.formula == Formula.UCB1_TUNED:
        known_mean = where(page.total > EMPTY, mean, 0.0)
        variance = maximum(extras.squares * per_visit - known_mean * known_mean, 0.0)
        spread *= _tuned(spread, variance, _LARGEST_VARIANCE)
    if plan.statistics & AMAF:
        value = blend_in_rave(search.rave, mean, page, parent_visits, tree.reward_index[lane])
    score = value + tree.k * spread
    if plan.statistics & PRIORS:
        score += player.settings.bias_weight * extras.bias / (page.visits + 1.0)
    return score


@inline
def _tags_formulas(search: Search, index: int, lane: int) -> Lanes:
    tree, settings, formula = search.tree, search.player.settings, search.player.plan.formula
    node, page, rewards = tree.pages[tree.node[lane]], tree.pages[index], tree.reward_range
    is_pair = choices_of(page) >= tree.singles
    visits = node.node_visits - (tree.edge[lane] != 0)  # TAG leaves out its visit as a leaf
    pair_visits = max(visits - node.visits_without_pairs, 1)
    per_visit = 1.0 / page.visits
    value = mean = where(page.total > EMPTY, page.total, 0.0) * per_visit
    scale, largest = rewards.scale[lane], np.float32(_LARGEST_VARIANCE)
    if settings.normalise_rewards:
        value = (mean - rewards.lowest[lane]) * scale
    else:
        span = max(rewards.highest[lane] - rewards.lowest[lane], LEAST_RANGE)
        scale, largest = np.float32(1), np.float32(np.sqrt(span / 2))
    if formula == Formula.TAG_ALPHA_GO:
        legal = where(is_pair, np.float32(pair_visits), np.float32(visits))
        return value + settings.k * sqrt(legal) * per_visit
    root_log = where(is_pair, tree.root_logs[pair_visits - 1], tree.root_logs[visits - 1])
    spread = root_log * sqrt(per_visit)
    if formula == Formula.TAG_UCB:
        return value + spread  # it ignores K
    variance = maximum(tree.extras[index].squares * per_visit - mean * mean, 0.0) * (scale * scale)
    return value + settings.k * spread * _tuned(spread, variance, largest)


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
def _child_scores(search: Search, page: int, lane: int, is_tags: bool) -> Lanes:
    """Of one page of the lane's node. A child that is not on offer never wins."""
    tree, index = search.tree, search.tree.node[lane] + page
    scores = (
        _tags_formulas(search, index, lane) if is_tags else _basic_formulas(search, index, lane)
    )
    children = tree.pages[index]
    is_offered = (tree.offered[lane] >> choices_of(children)) & 1 == 1
    scores = where(is_offered & (children.total > EMPTY), scores, EMPTY)
    return _marked(scores, tree.slot_tags[page])


@inline
def _score_offered(search: Search, choosing: Mask, is_tags: bool) -> int:
    """As `_score_plainly`, for the other formulas."""
    tree = search.tree
    pages, scores, count = tree.pages, tree.scores[0], 0
    for lane in each(choosing):
        node, page = pages[tree.node[lane]], 1
        top = _child_scores(search, 0, lane, is_tags)
        while node.children > page * SLOTS:
            top, page = maximum(top, _child_scores(search, page, lane, is_tags)), page + 1
        node.node_visits += 1
        scores[count] = top
        count += 1
    return count


@kernel
def select(search: Search, choosing: Mask) -> None:
    """Move to the best child. Three short loops: a processor overlaps few rounds of a long one."""
    tree, formula = search.tree, search.player.plan.formula
    if is_halving_at_root(search):
        _select_only_offer(tree, choosing)
        return
    if formula == Formula.PLAIN_UCB1:
        count = _score_plainly(tree, choosing)
    elif formula >= Formula.TAG_UCB:  # a constant, so that each loop has only its own formulas
        count = _score_offered(search, choosing, True)
    else:
        count = _score_offered(search, choosing, False)
    for group in range((count + GROUP - 1) // GROUP):
        child = ~bits_of(row_maxima(tree.scores[group])) & _SLOT_BITS
        tree.best[group] = child // SLOTS * PAGE_WORDS + child % SLOTS
    _step_down(tree, choosing)


@kernel
def _select_only_offer(tree: Tree, choosing: Mask) -> None:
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
