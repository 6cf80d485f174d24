"""TAG's other trees (SelfOnly and MultiTree), and its other ways to count and end a rollout."""

import numpy as np

from sushisweep.agents.description import Rollout
from sushisweep.agents.variants import RolloutTermination, RolloutUnit, Trees
from sushisweep.cards import MAX_PLAYERS
from sushisweep.engine.game.state import Rules, turns_per_round
from sushisweep.engine.plan import LONGEST_GAME
from sushisweep.engine.player import Player
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.search.progress import Playout, wants_second
from sushisweep.engine.search.tree import Tree
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Mask, each, maximum, minimum, where


class Cursor(Struct):
    """Where a playout stands in one seat's own tree."""

    root = lanes(np.int32)
    node = lanes(np.int32)
    edge = lanes(np.int32)
    depth_left = lanes(np.int8)


class TagRollout(Struct):
    cursors = field(Cursor, MAX_PLAYERS)  # of MultiTree
    last_mover = lanes(np.int8)
    has_rolled_out = lanes(np.int8)  # 1 once a pick has counted towards the rollout


@inline
def clear_trees(state: TagRollout) -> None:
    for seat in range(MAX_PLAYERS):
        state.cursors[seat].root = 0


@kernel
def start_counting(state: TagRollout, playout: Playout, players: int) -> None:
    state.last_mover = playout.mover
    state.has_rolled_out = 0
    for seat in range(players):
        cursor = state.cursors[seat]
        cursor.node = cursor.root
        cursor.edge = 0
        cursor.depth_left = minimum(playout.depth_left, LONGEST_GAME - 1) + 1


@kernel
def take_tree(state: TagRollout, playout: Playout, tree: Tree, seat: int, moving: Mask) -> None:
    cursor = state.cursors[seat]
    tree.root = where(moving, cursor.root, tree.root)
    tree.node = where(moving, cursor.node, tree.node)
    tree.edge = where(moving, cursor.edge, tree.edge)
    playout.depth_left = where(moving, cursor.depth_left, playout.depth_left)


@kernel
def begin_pick(
    state: TagRollout,
    playout: Playout,
    tree: Tree,
    decision: Decision,
    player: Player,
    is_second: int,
) -> Mask:
    """The lanes whose playout goes on with this pick."""
    is_own = playout.mover == decision.seat
    was_own = state.last_mover == decision.seat
    has_rolled_out = state.has_rolled_out != 0
    ends = player.rollout.termination
    may_end = playout.rollout_left <= 0
    if ends == RolloutTermination.END_TURN:
        may_end &= has_rolled_out & (is_second == 0)
    elif ends == RolloutTermination.END_ROUND:
        opens_round = (playout.game.turn == 0) & (playout.mover == 0) & (is_second == 0)
        may_end &= has_rolled_out & opens_round
    elif ends == RolloutTermination.END_ACTION:
        may_end &= was_own & ~is_own
    elif ends == RolloutTermination.START_ACTION:
        may_end &= ~was_own & is_own
    if player.selection.trees == Trees.MULTI_TREE:
        for seat in each(playout.movers):
            take_tree(state, playout, tree, seat, playout.mover == seat)
        return ~may_end | (playout.is_at_root != 0)
    if player.selection.trees == Trees.SELF_ONLY:
        # A choice in the tree lasts until the searcher's next.
        may_end &= has_rolled_out | is_own
    return (playout.depth_left > 0) | ~may_end


@kernel
def end_pick(
    state: TagRollout,
    playout: Playout,
    tree: Tree,
    decision: Decision,
    player: Player,
    picking: Mask,
    here: Mask,
    grown: Mask,
    is_second: int,
) -> Mask:
    """Returns the lanes in which the pick was part of the rollout."""
    counted = picking & (playout.depth_left == 0)
    if player.selection.trees == Trees.SELF_ONLY:
        counted &= (state.has_rolled_out != 0) | (playout.mover == decision.seat)
    unit = player.rollout.unit
    if unit != RolloutUnit.ROUND:
        ends_unit = counted
        if unit == RolloutUnit.TURN and not is_second:  # a seat's turn ends with its last pick
            ends_unit = counted & ~wants_second(playout)
        playout.rollout_left = maximum(playout.rollout_left - ends_unit, -LONGEST_GAME)
    playout.depth_left = where(grown, 0, playout.depth_left - here)
    playout.rollout_picks += counted
    state.has_rolled_out |= counted
    state.last_mover = where(picking, playout.mover, state.last_mover)
    if player.selection.trees == Trees.MULTI_TREE:
        for seat in each(playout.movers):
            cursor = state.cursors[seat]
            moved = here & (playout.mover == seat)
            cursor.root = where(moved, tree.root, cursor.root)
            cursor.node = where(moved, tree.node, cursor.node)
            cursor.edge = where(moved, tree.edge, cursor.edge)
            cursor.depth_left = where(moved, playout.depth_left, cursor.depth_left)
    return counted


@kernel
def count_round(state: TagRollout, playout: Playout, rollout: Rollout, rules: Rules) -> None:
    counted = state.has_rolled_out != 0
    if rollout.unit == RolloutUnit.ROUND:
        playout.rollout_left -= counted
    elif rollout.unit == RolloutUnit.TURN:  # TAG's count of turns starts again with each round
        turns = rules.players * turns_per_round(rules)
        again = minimum(playout.rollout_left, LONGEST_GAME - turns) + turns
        playout.rollout_left = where(counted, again, playout.rollout_left)
