"""Selection: score each child, and step to the best.

Plain UCB1 (Auer, Cesa-Bianchi and Fischer 2002) has its own kernel. For a child with n visits and a
total reward of w, at a node with N visits, its score is

    w / n + K * sqrt(ln(N + 1) / n)

The 1 is TAG's. Every other formula is the `select` of a heuristic file, the user's or ours.
"""

from sushisweep.agents.variants import Choices
from sushisweep.engine.game.state import hand_size
from sushisweep.engine.plan import IN_EXTRAS
from sushisweep.engine.search.expansion import is_halving_at_root
from sushisweep.engine.search.nodes import call_on_nodes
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
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    any_of,
    bits_of,
    count_of,
    each,
    from_bits,
    lowest,
    maximum,
    prefetch,
    row_maxima,
    sqrt,
    where,
)
from sushisweep.heuristics.purposes import CHOICE_RANGE, Purpose

# The last bits of a score are replaced by its child's slot, so that one maximum finds the best
# child. That changes a score by four millionths of its size. TAG adds noise of that order.
_SLOT_BITS = 0b11111
_NOT_ZERO = 1e-30  # 0 with a slot is subnormal, which some libraries make the processor flush to 0


@inline
def _ucb1(page: Page, exploration: float) -> Lanes:
    """For a page of children, arranged to need one root and one division."""
    return (page.total + exploration * sqrt(page.visits)) / page.visits


@inline
def _with_slots(scores: Lanes, slot_tags: Lanes) -> Lanes:
    return from_bits((bits_of(scores + _NOT_ZERO) | _SLOT_BITS) ^ slot_tags)


@inline
def _page_scores(
    tree: Tree, children: Page, lane: int, page: int, exploration: float, offers_vary: bool
) -> Lanes:
    scores = _ucb1(children, exploration)
    if offers_vary:  # a child that is not on offer never wins
        scores = where((tree.offered[lane] >> choices_of(children)) & 1 == 1, scores, EMPTY)
    return _with_slots(scores, tree.slot_tags[page])


@inline
def _best_by_ucb1(tree: Tree, choosing: Mask, offers_vary: bool) -> None:
    """Two short loops are quicker than one long one, as the processor overlaps their steps."""
    pages = tree.pages
    sqrt_logs = tree.sqrt_logs
    k = tree.k
    scores = tree.scores[0]
    count = 0
    for lane in each(choosing):
        first = tree.node[lane]
        node = pages[first]
        page = 1
        visits, children = node.node_visits, node.children
        exploration = k * sqrt_logs[visits]
        top = _page_scores(tree, node, lane, 0, exploration, offers_vary)
        while children > page * SLOTS:
            top = maximum(
                top,
                _page_scores(tree, pages[first + page], lane, page, exploration, offers_vary),
            )
            page = page + 1
        scores[count] = top
        node.node_visits = visits + 1
        count += 1
    for group in range((count + GROUP - 1) // GROUP):
        child = ~bits_of(row_maxima(tree.scores[group])) & _SLOT_BITS
        tree.best[group] = child // SLOTS * PAGE_WORDS + child % SLOTS


@kernel
def _best_by_file(search: Search, choosing: Mask) -> None:
    tree, scores = search.tree, search.caller.frame.scores
    call_on_nodes(search, Purpose.SELECT.value, search.playout.game, choosing)
    for group in range((count_of(choosing) + GROUP - 1) // GROUP):
        child = bits_of(row_maxima(scores[group])) & (CHOICE_RANGE - 1)
        tree.best[group] = child // SLOTS * PAGE_WORDS + child % SLOTS
        if search.caller.fault.has_happened:  # a score may then mark no child
            tree.best[group] = 0


@kernel
def select(search: Search, is_second: int, choosing: Mask) -> None:
    """Move to the best child."""
    tree, player = search.tree, search.player
    is_forced = hand_size(search.playout.game, search.rules) - is_second == 1
    if is_halving_at_root(search) or (is_forced and player.expansion.choices == Choices.KINDS):
        _best_is_only_offer(tree, choosing)
    elif is_forced:
        for lane in each(choosing):
            tree.pages[tree.node[lane]].node_visits += 1
        for group in range(LANES // GROUP):
            tree.best[group] = 0
    elif player.selection.formula:
        _best_by_file(search, choosing)
    elif player.expansion.choices_vary or player.expansion.pruning:
        _best_by_ucb1(tree, choosing, True)  # passed as a constant, so that the loop has no branch
    else:
        _best_by_ucb1(tree, choosing, False)
    if player.plan.statistics & IN_EXTRAS:
        _step_down(tree, choosing, True)
    else:
        _step_down(tree, choosing, False)


@kernel
def _best_is_only_offer(tree: Tree, choosing: Mask) -> None:
    """Find the child of the one choice on offer, which needs no scores."""
    pages = tree.pages
    best = tree.best[0]
    count = 0
    for lane in each(choosing):
        first = tree.node[lane]
        choice = lowest(tree.offered[lane])
        page = 0
        while not any_of(_has_choice(pages[first + page], choice)):
            page += 1
        pages[first].node_visits += 1
        slot = lowest(_has_choice(pages[first + page], choice))
        best[count] = page * PAGE_WORDS + slot
        count = count + 1


@inline
def _has_choice(page: Page, choice: int) -> Mask:
    return (choices_of(page) == choice) & (page.total > EMPTY)


@inline
def _step_down(tree: Tree, choosing: Mask, reads_extras: bool) -> None:
    """Along the edges in `tree.best`."""
    pages = tree.pages
    links = tree.links
    best = tree.best[0]
    count = 0
    step = tree.steps
    extras, has_labels = tree.extras, tree.has_labels
    for lane in each(choosing):
        edge = tree.node[lane] * PAGE_WORDS + best[count]
        child = links[edge] // LINK_RANGE
        choice = links[edge] % LINK_RANGE
        prefetch(pages[child].visits)
        prefetch(pages[child].link)
        if reads_extras:
            prefetch(extras[child].squares)
            prefetch(extras[child * has_labels].card)
        tree.node[lane] = child
        tree.choice[lane] = choice
        follow(tree, lane, edge, step + count)
        count += 1
    tree.steps = step + count
