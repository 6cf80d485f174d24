"""The tree policy: one step down the tree, by expansion or selection."""

from sushisweep.agents.variants import Choices, ExpansionOrder
from sushisweep.cards import NO_CARD
from sushisweep.engine.search.expansion import expand
from sushisweep.engine.search.options.tree_picks import record_pick
from sushisweep.engine.search.options.widening import first_visits
from sushisweep.engine.search.policies.uniform import overrule
from sushisweep.engine.search.progress import pick_number
from sushisweep.engine.search.selection import select
from sushisweep.engine.search.tree import Tree
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, each, int8s, where
from sushisweep.heuristics.purposes import Purpose


@inline
def split_choice(tree: Tree, singles: int) -> tuple[Lanes, Mask]:
    """The chosen position or card, and whether a second card will follow."""
    is_pair = tree.choice >= singles
    return where(is_pair, tree.choice - singles, tree.choice), is_pair


@inline
def descend(search: Search, is_second: int, here: Mask) -> Mask:
    """The tree makes the mover's pick in these lanes. Returns those that added a leaf."""
    playout, tree = search.playout, search.tree
    grown = expand(search, is_second, here)
    if any_of(here & ~grown):
        select(search, is_second, here & ~grown)
    if search.player.expansion.order == ExpansionOrder.SELECT:
        grown = first_visits(tree, here)
    if search.player.backup.heuristic:
        frame = search.caller.frame
        reads = search.player.routines[Purpose.BACKUP.value].statistics
        record_pick(search.tree_picks, tree, frame, playout.game, search.rules, reads, here)
    chosen, wants_second = split_choice(tree, tree.singles)
    card = chosen if search.player.expansion.choices == Choices.KINDS else int8s(NO_CARD)
    for seat in each(playout.movers):
        moving = here & (playout.mover == seat)
        overrule(playout.proposals[seat], is_second, moving, chosen, card, int8s(wants_second))
    playout.leaf = where(grown, pick_number(playout.mover, is_second), playout.leaf)
    playout.tree_picks += here
    return grown
