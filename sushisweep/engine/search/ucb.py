"""Basic MCTS's selection formula, for a page of children at a time, in single precision.

For a child with n visits and a total reward of w, at a node with N visits, UCB1 (Auer, Cesa-Bianchi
and Fischer 2002) is

    w / n + K * sqrt(ln(N + 1) / n)

The 1 is TAG's. Three options change it:

- UCB1-Tuned multiplies K by sqrt(min(1/4, V + sqrt(2 ln(N + 1) / n))), for a variance of V.
- RAVE moves the mean w / n towards the AMAF value of the child's card. See options/rave.py.
- The progressive bias adds bias_weight * h / (n + 1), for a prior of h. See options/bias.py.

heuristics/shipped/ucb.py has the same formula as a file, for users to copy and change.
"""

import math

from sushisweep.engine.search.options.rave import blend_with_amaf
from sushisweep.engine.search.tree import EMPTY, PAGE_WORDS, SLOTS, Page, choices_of
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import GROUP
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    bits_of,
    each,
    from_bits,
    int32s,
    maximum,
    minimum,
    row_maxima,
    sqrt,
    where,
)

# The last bits of a score are replaced by its child's slot, so that one maximum finds the best
# child. That changes a score by four millionths of its size. TAG adds noise of that order.
_SLOT_BITS = 0b11111
_NOT_ZERO = 1e-30  # 0 with a slot is subnormal, which some libraries make the processor flush to 0
_VARIANCE_CAP = 1 / 4
# Up to this N, which is 163, every child reaches the cap whatever its variance. That spares a root.
_VISITS_AT_CAP = max(n for n in range(1, 1000) if 2 * math.log(n + 1) / n >= _VARIANCE_CAP**2)


@inline
def _plain_scores(page: Page, exploration: float) -> Lanes:
    """Arranged to need one root and one division."""
    return (page.total + exploration * sqrt(page.visits)) / page.visits


@inline
def _scores_with_options(search: Search, lane: int, index: int, node_visits: int) -> Lanes:
    tree, selection = search.tree, search.player.selection
    page, extras = tree.pages[index], tree.extras[index]
    per_visit = 1.0 / page.visits
    value = page.total * per_visit
    sqrt_log = tree.sqrt_logs[node_visits]
    bonus = sqrt_log * sqrt(page.visits) * per_visit
    if selection.is_tuned and node_visits <= _VISITS_AT_CAP:
        bonus *= _VARIANCE_CAP**0.5
    elif selection.is_tuned:
        variance = maximum(extras.squares * per_visit - value * value, 0.0)
        bound = variance + bonus * 2.0**0.5  # `bonus` is still sqrt(ln(N + 1) / n)
        bonus *= sqrt(minimum(bound, _VARIANCE_CAP))
    if selection.rave_k > 0:
        share = search.player.amaf_shares[node_visits]
        row = tree.reward_index[lane]
        value = blend_with_amaf(search.rave, row, int32s(page.card), value, share)
    if selection.bias_weight > 0:
        value += selection.bias_weight * extras.prior / (page.visits + 1.0)
    return where(page.total > EMPTY, value + tree.k * bonus, EMPTY)


@inline
def _marked_scores(
    search: Search, lane: int, number: int, node_visits: int, has_options: bool, offers_vary: bool
) -> Lanes:
    """`number` says which page of the lane's node. Each score ends in its child's slot."""
    tree = search.tree
    index = tree.node[lane] + number
    if has_options:
        scores = _scores_with_options(search, lane, index, node_visits)
    else:
        scores = _plain_scores(tree.pages[index], tree.k * tree.sqrt_logs[node_visits])
    if offers_vary:  # a child that is not on offer never wins
        is_offered = (tree.offered[lane] >> choices_of(tree.pages[index])) & 1 == 1
        scores = where(is_offered, scores, EMPTY)
    return from_bits((bits_of(scores + _NOT_ZERO) | _SLOT_BITS) ^ tree.slot_tags[number])


@inline
def _find_best(search: Search, choosing: Mask, has_options: bool, offers_vary: bool) -> None:
    """Two short loops are quicker than one long one, as the processor overlaps their steps."""
    tree = search.tree
    scores = tree.scores[0]
    count = 0
    for lane in each(choosing):
        node = tree.pages[tree.node[lane]]
        visits, children = node.node_visits, node.children
        top = _marked_scores(search, lane, 0, visits, has_options, offers_vary)
        number = 1
        while children > number * SLOTS:
            top = maximum(
                top, _marked_scores(search, lane, number, visits, has_options, offers_vary)
            )
            number = number + 1
        scores[count] = top
        node.node_visits = visits + 1
        count += 1
    for group in range((count + GROUP - 1) // GROUP):
        child = ~bits_of(row_maxima(tree.scores[group])) & _SLOT_BITS
        tree.best[group] = child // SLOTS * PAGE_WORDS + child % SLOTS


@inline
def best_by_ucb(search: Search, choosing: Mask) -> None:
    """Set `tree.best`. The switches are passed as constants, so that plain UCB1 has no branch."""
    selection, expansion = search.player.selection, search.player.expansion
    offers_vary = bool(expansion.choices_vary) or bool(expansion.pruning)
    if selection.is_tuned or selection.rave_k > 0 or selection.bias_weight > 0:
        _find_best(search, choosing, True, offers_vary)
    elif offers_vary:
        _find_best(search, choosing, False, True)
    else:
        _find_best(search, choosing, False, False)
