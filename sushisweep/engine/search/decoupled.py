"""Decoupled UCT for simultaneous moves (Tak, Lanctot and Winands 2014).

The tree has a node for each turn. There every seat has statistics for its own choices alone, and
expands or selects by them as if it were the only one to move. So no seat's pick depends on what
another picks in that turn. Together the picks lead to the next node, and the first joint move that
has no node yet gets one and ends the descent.

A second card, with chopsticks, is chosen at a node of that seat's own, below its first.
"""

from sushisweep.engine.search.descent import descend
from sushisweep.engine.search.options.joint_nodes import (
    add_to_move,
    follow_move,
    keep_seat_nodes,
    take_seat_nodes,
)
from sushisweep.engine.search.progress import pass_on, wants_second
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Mask, any_of, maximum, where


@inline
def _pick(search: Search, is_second: int, here: Mask) -> None:
    playout, tree = search.playout, search.tree
    grown = descend(search, is_second, here)
    tree.node = where(grown, 0, tree.node)  # a new leaf has no pages yet
    add_to_move(search.joint, tree, here)
    playout.depth_left = maximum(playout.depth_left - here, 0)
    playout.picks += here
    playout.is_at_root = False


@kernel
def descend_together(search: Search, here: Mask) -> None:
    """The tree makes all the picks of this turn, even if they pass its depth."""
    playout, tree, joint = search.playout, search.tree, search.joint
    players = search.rules.players
    joint.move = 0
    for place in range(players):
        if place:
            pass_on(playout, players)
        take_seat_nodes(joint, tree, playout.mover, here)
        if not (playout.is_at_root and search.decision.is_second_pick):
            _pick(search, 0, here)
        pairing = here & wants_second(playout)
        if any_of(pairing):
            _pick(search, 1, pairing)
        keep_seat_nodes(joint, tree, playout.mover, here)
    playout.depth_left = where(follow_move(joint, here), 0, playout.depth_left)
    playout.picks_to_leaf = where(here, playout.picks, playout.picks_to_leaf)
