"""The nodes of decoupled UCT: one for each turn, with a child for each joint move of all seats.

A joint node holds no statistics. It points to an ordinary node for each seat; see decoupled.py.
Joint moves are too many for a table, so a node keeps its children in a digital search tree, whose
branches follow the bits of a hash of the move (Knuth, volume 3, section 6.3).
"""

import numpy as np

from sushisweep.cards import MAX_PLAYERS
from sushisweep.engine.search.tree import LINK_RANGE, Tree
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes, pointer
from sushisweep.engine.simd.random_stream import scramble
from sushisweep.engine.simd.vectors import Mask, Rows, each

FIRST_FREE = 1 + LANES  # 0 stands for "no node", and each lane's root follows
_CHILDREN = 2  # the link to a node's own children; 0 and 1 lead to its siblings


class JointNode(Struct):
    move = field(np.int64)  # that leads to it: the choices of a turn, as digits
    links = field(np.int32, 3)
    seat_nodes = field(np.int32, MAX_PLAYERS)  # 0 until that seat has picked here


class JointTree(Struct):
    nodes = pointer(JointNode)
    used = field(np.int32)
    node = lanes(np.int32)  # where each lane's playout stands
    depth = field(np.int32)  # in turns
    move = lanes(np.int64)  # of this turn, so far
    is_new = lanes(np.int8)


@inline
def _clear_node(node: JointNode, move: int) -> None:
    node.move = move
    node.links = 0
    node.seat_nodes = 0


@kernel
def clear_joint_tree(joint: JointTree) -> None:
    joint.used = FIRST_FREE
    for root in range(1, FIRST_FREE):
        _clear_node(joint.nodes[root], 0)


@kernel
def go_to_roots(joint: JointTree) -> None:
    joint.depth = 0
    for lane in range(LANES):
        joint.node[lane] = 1 + lane


@kernel
def take_seat_nodes(joint: JointTree, tree: Tree, seats: Rows, here: Mask) -> None:
    """The phases then treat that seat's node as the root of a tree."""
    for lane in each(here):
        tree.root[lane] = joint.nodes[joint.node[lane]].seat_nodes[seats[lane]]
    tree.node = tree.root
    tree.edge = 0


@kernel
def keep_seat_nodes(joint: JointTree, tree: Tree, seats: Rows, here: Mask) -> None:
    """Expansion may just have opened them."""
    for lane in each(here):
        joint.nodes[joint.node[lane]].seat_nodes[seats[lane]] = tree.root[lane]


@kernel
def add_to_move(joint: JointTree, tree: Tree, here: Mask) -> None:
    for lane in each(here):
        joint.move[lane] = joint.move[lane] * LINK_RANGE + tree.choice[lane] + 1


@kernel
def follow_move(joint: JointTree, here: Mask) -> Mask:
    """Step to the child for this turn's joint move. Returns the lanes in which it is new."""
    nodes = joint.nodes
    for lane in each(here):
        move = joint.move[lane]
        bits = scramble(0, move)
        holder = joint.node[lane]
        side = _CHILDREN
        child = nodes[holder].links[side]
        while child and nodes[child].move != move:
            holder = child
            side = bits & 1
            bits >>= 1
            child = nodes[holder].links[side]
        joint.is_new[lane] = child == 0
        if child == 0:
            child = joint.used
            joint.used += 1
            _clear_node(nodes[child], move)
            nodes[holder].links[side] = child
        joint.node[lane] = child
    joint.depth += 1
    return here & (joint.is_new != 0)
