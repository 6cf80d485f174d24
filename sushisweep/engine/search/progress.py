"""Where a playout stands: who picks next, and what is left of its depth and its rollout."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.game.state import Game, Rules, copy_game
from sushisweep.engine.plan import LONGEST_GAME
from sushisweep.engine.player import Player
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.search.policies.uniform import Proposal
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.random_stream import RandomStream
from sushisweep.engine.simd.vectors import Lanes, Mask, each, int8s, where


class Playout(Struct):
    game = field(Game)
    stream = field(RandomStream)
    proposals = field(Proposal, MAX_PLAYERS)
    in_turn = lanes(np.int8)  # 1 in the lanes that have begun this turn
    unproposed = field(np.int32)  # the set of seats whose cards the policy has yet to name
    mover = lanes(np.int8)
    movers = field(np.int32)  # the set of those seats, one bit each
    is_at_root = field(np.int32)
    depth_left = lanes(np.int8)  # 0 once a lane has left the tree
    rollout_left = lanes(np.int8)
    picks = lanes(np.int8)  # simulated so far, by any seat
    tree_picks = lanes(np.int8)  # that the tree chose
    rollout_picks = lanes(np.int8)
    picks_to_leaf = lanes(np.int8)  # by any seat, until it left the tree; for several rollouts
    rollout_number = field(np.int32)  # among those from one leaf; the first, 0, finds the leaf
    leaf = lanes(np.int8)  # the `pick_number` of a leaf added this turn, or NO_CARD
    leaf_card = lanes(np.int8)  # once its turn has been picked, and NO_CARD before
    leaf_seat = lanes(np.int8)
    ends_of_kinds = lanes(np.int8, CARDS)  # in the mover's sorted hand, for `describe_nodes`


@inline
def pick_number(seat: Lanes, is_second: int) -> Lanes:
    """Numbers the picks of one turn: two for each seat."""
    return seat * 2 + is_second


@inline
def start_playout(
    playout: Playout, start: Game, decision: Decision, player: Player, rules: Rules, running: Mask
) -> None:
    copy_game(playout.game, start, rules)
    playout.mover = decision.seat
    playout.movers = decision.seats
    playout.is_at_root = True
    playout.depth_left = where(running, min(player.selection.max_depth, LONGEST_GAME), 0)
    playout.rollout_left = player.plan.rollout_picks
    playout.picks = 0
    playout.tree_picks = 0
    playout.rollout_picks = 0
    playout.leaf = NO_CARD
    playout.leaf_card = NO_CARD


@kernel
def note_leaf_cards(playout: Playout, players: int) -> None:
    """For the leaves added this turn, whose cards are known once all seats have picked."""
    for seat in range(players):
        down = playout.game.seats[seat]
        is_first = playout.leaf == pick_number(seat, 0)
        is_second = playout.leaf == pick_number(seat, 1)
        card = where(is_second, down.second, playout.leaf_card)
        playout.leaf_card = where(is_first, down.first, card)
        playout.leaf_seat = where(is_first | is_second, seat, playout.leaf_seat)
    playout.leaf = NO_CARD


@inline
def pass_on(playout: Playout, players: int) -> None:
    """The next seat becomes the mover, in every lane."""
    playout.mover = where(playout.mover == players - 1, 0, playout.mover + 1)
    all_seats = (1 << players) - 1
    playout.movers = (playout.movers << 1 | playout.movers >> (players - 1)) & all_seats


@inline
def wants_second(playout: Playout) -> Mask:
    """The lanes whose mover uses chopsticks in this turn."""
    pairing = int8s(0)
    for seat in each(playout.movers):
        pairing = where(playout.mover == seat, playout.proposals[seat].wants_second, pairing)
    return pairing != 0


@inline
def has_picks_left(playout: Playout, needed: int) -> Mask:
    return (playout.depth_left > 0) | (playout.rollout_left >= needed)


@inline
def show_pick_counts(playout: Playout) -> None:
    """To files, as `game.playout`. For them, every pick is the tree's or the rollout's."""
    playout.game.playout.tree_picks = playout.picks - playout.rollout_picks
    playout.game.playout.rollout_picks = playout.rollout_picks


@inline
def count_pick(playout: Playout, picking: Mask, grown: Mask) -> None:
    in_tree = picking & (playout.depth_left > 0)
    playout.rollout_left -= picking & ~in_tree
    playout.rollout_picks += picking & ~in_tree
    playout.depth_left = where(grown, 0, playout.depth_left - in_tree)
