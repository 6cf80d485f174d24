"""Selection: score each child, and step to the best.

The scores come from Basic MCTS's formula in ucb.py, or from the `select` of a heuristic file. That
is the user's, or ours for TAG's full MCTS.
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
from sushisweep.engine.search.ucb import best_by_ucb
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES
from sushisweep.engine.simd.vectors import (
    Mask,
    any_of,
    bits_of,
    count_of,
    each,
    lowest,
    prefetch,
    row_maxima,
)
from sushisweep.heuristics.purposes import CHOICE_RANGE, Purpose


@inline
def _best_by_file(search: Search, choosing: Mask) -> None:
    tree, scores = search.tree, search.caller.frame.scores
    call_on_nodes(search, Purpose.SELECT.value, search.playout.game, choosing)
    for group in range((count_of(choosing) + GROUP - 1) // GROUP):
        child = bits_of(row_maxima(scores[group])) & (CHOICE_RANGE - 1)
        tree.best[group] = child // SLOTS * PAGE_WORDS + child % SLOTS
        if search.caller.fault.has_happened:  # a score may then mark no child
            tree.best[group] = 0


@inline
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
    else:
        best_by_ucb(search, choosing)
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
    extras, has_own_totals = tree.extras, tree.has_own_totals
    for lane in each(choosing):
        edge = tree.node[lane] * PAGE_WORDS + best[count]
        child = links[edge] // LINK_RANGE
        choice = links[edge] % LINK_RANGE
        prefetch(pages[child].visits)
        prefetch(pages[child].link)
        if reads_extras:
            prefetch(extras[child].squares)
            if has_own_totals:
                prefetch(extras[child].own_total)
        tree.node[lane] = child
        tree.choice[lane] = choice
        follow(tree, lane, edge, step + count)
        count += 1
    tree.steps = step + count
