"""Several rollouts from each leaf (leaf parallelisation; Cazenave and Jouandeau 2007).

Lanes reach their leaves in different turns, so there is no one state to go back to. The first
playout's picks are recorded instead. Each further rollout retraces them as far as the leaf, on the
same determinisation, and then draws new ones. The mean of all their rewards is backed up.
"""

import numpy as np

from sushisweep.cards import HAND_PLUS_PLAYERS, MAX_PLAYERS, MIN_PLAYERS, ROUNDS
from sushisweep.engine.search.policies.uniform import Proposal, overrule
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.search.tree import Tree
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Mask, each, int8s


class Turn(Struct):
    proposals = field(Proposal, MAX_PLAYERS)


class Round(Struct):
    turns = field(Turn, HAND_PLUS_PLAYERS - MIN_PLAYERS)


class LeafRollouts(Struct):
    rounds = field(Round, ROUNDS)  # of the first playout
    totals = lanes(np.float32, MAX_PLAYERS)  # of each seat's rewards
    own_total = lanes(np.float32)


@kernel
def record_turn(rollouts: LeafRollouts, playout: Playout, turn: int, players: int) -> None:
    """Once its second cards have been chosen."""
    recorded = rollouts.rounds[playout.game.round].turns[turn]
    for seat in range(players):
        recorded.proposals[seat] = playout.proposals[seat]


@kernel
def retrace_pick(rollouts: LeafRollouts, playout: Playout, is_second: int, here: Mask) -> Mask:
    """The movers repeat the first playout's pick. Returns the lanes where it reaches the leaf."""
    turn = rollouts.rounds[playout.game.round].turns[playout.game.turn]
    for seat in each(playout.movers):
        moving = here & (playout.mover == seat)
        proposal, recorded = playout.proposals[seat], turn.proposals[seat]
        pick = recorded.picks[is_second]
        position, card, pairs = int8s(pick.position), int8s(pick.card), int8s(recorded.wants_second)
        overrule(proposal, is_second, moving, position, card, pairs)
    return here & (playout.picks + 1 == playout.picks_to_leaf)


@kernel
def clear_totals(rollouts: LeafRollouts, players: int) -> None:
    rollouts.own_total = 0.0
    for seat in range(players):
        rollouts.totals[seat] = 0.0


@kernel
def add_to_totals(rollouts: LeafRollouts, tree: Tree, players: int) -> None:
    rollouts.own_total += tree.own_reward
    for seat in range(players):
        rollouts.totals[seat] += tree.reward[seat]


@kernel
def set_mean_rewards(rollouts: LeafRollouts, tree: Tree, count: int, players: int) -> None:
    tree.own_reward = rollouts.own_total / np.float32(count)
    for seat in range(players):
        tree.reward[seat] = rollouts.totals[seat] / np.float32(count)
