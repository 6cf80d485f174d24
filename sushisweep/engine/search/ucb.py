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
from typing import NamedTuple

from sushisweep.engine.search.options.rave import blend_with_amaf
from sushisweep.engine.search.tree import EMPTY, PAGE_WORDS, SLOTS, Page, choices_of
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import GROUP
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    Rows,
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


class _Constants(NamedTuple):
    """Read before the loop over lanes. Its stores would make LLVM read each of them again."""

    pages: Rows
    extras: Rows
    sqrt_logs: Rows
    amaf_shares: Rows
    k: float
    bias_weight: float
    is_tuned: bool
    has_rave: bool
    has_bias: bool


@inline
def _constants_of(search: Search) -> _Constants:
    tree, selection = search.tree, search.player.selection
    return _Constants(
        pages=tree.pages,
        extras=tree.extras,
        sqrt_logs=tree.sqrt_logs,
        amaf_shares=search.player.amaf_shares,
        k=tree.k,
        bias_weight=selection.bias_weight,
        is_tuned=selection.is_tuned != 0,
        has_rave=selection.rave_k > 0,
        has_bias=selection.bias_weight > 0,
    )


@inline
def _plain_scores(page: Page, exploration: float) -> Lanes:
    """Arranged to need one root and one division."""
    return (page.total + exploration * sqrt(page.visits)) / page.visits


@inline
def _scores_with_options(
    search: Search, given: _Constants, lane: int, index: int, node_visits: int
) -> Lanes:
    page, extras = given.pages[index], given.extras[index]
    per_visit = 1.0 / page.visits
    value = page.total * per_visit
    sqrt_log = given.sqrt_logs[node_visits]
    bonus = sqrt_log * sqrt(page.visits) * per_visit
    if given.is_tuned and node_visits <= _VISITS_AT_CAP:
        bonus *= _VARIANCE_CAP**0.5
    elif given.is_tuned:
        variance = maximum(extras.squares * per_visit - value * value, 0.0)
        bound = variance + bonus * 2.0**0.5  # `bonus` is still sqrt(ln(N + 1) / n)
        bonus *= sqrt(minimum(bound, _VARIANCE_CAP))
    if given.has_rave:
        share = given.amaf_shares[node_visits]
        row = search.tree.reward_index[lane]
        value = blend_with_amaf(search.rave, row, int32s(page.card), value, share)
    if given.has_bias:
        value += given.bias_weight * extras.prior / (page.visits + 1.0)
    return where(page.total > EMPTY, value + given.k * bonus, EMPTY)


@inline
def _marked_scores(
    search: Search,
    given: _Constants,
    lane: int,
    number: int,
    node_visits: int,
    has_options: bool,
    offers_vary: bool,
) -> Lanes:
    """`number` says which page of the lane's node. Each score ends in its child's slot."""
    tree = search.tree
    index = tree.node[lane] + number
    if has_options:
        scores = _scores_with_options(search, given, lane, index, node_visits)
    else:
        scores = _plain_scores(given.pages[index], given.k * given.sqrt_logs[node_visits])
    if offers_vary:  # a child that is not on offer never wins
        is_offered = (tree.offered[lane] >> choices_of(given.pages[index])) & 1 == 1
        scores = where(is_offered, scores, EMPTY)
    return from_bits((bits_of(scores + _NOT_ZERO) | _SLOT_BITS) ^ tree.slot_tags[number])


@inline
def _find_best(search: Search, choosing: Mask, has_options: bool, offers_vary: bool) -> None:
    """Two short loops are quicker than one long one, as the processor overlaps their steps."""
    tree, given = search.tree, _constants_of(search)
    scores = tree.scores[0]
    count = 0
    for lane in each(choosing):
        node = given.pages[tree.node[lane]]
        visits, children = node.node_visits, node.children
        top = _marked_scores(search, given, lane, 0, visits, has_options, offers_vary)
        number = 1
        while children > number * SLOTS:
            top = maximum(
                top, _marked_scores(search, given, lane, number, visits, has_options, offers_vary)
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
    has_options = selection.is_tuned != 0 or selection.rave_k > 0 or selection.bias_weight > 0
    if has_options and offers_vary:
        _find_best(search, choosing, True, True)
    elif has_options:
        _find_best(search, choosing, True, False)
    elif offers_vary:
        _find_best(search, choosing, False, True)
    else:
        _find_best(search, choosing, False, False)
