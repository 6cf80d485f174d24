"""All-moves-as-first (AMAF) statistics, as used by RAVE (Gelly and Silver 2007).

A card's AMAF value is a seat's mean reward over the playouts in which it laid that card, at any
time. There is one table for each search, by seat and kind of card, and not one in each node. RAVE's
blend is in heuristics/shipped/ucb.py.
"""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.call_frame import CallFrame
from sushisweep.engine.game.state import Game
from sushisweep.engine.search.tree import Tree, locate
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES, Struct, field, lanes
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    Rows,
    each,
    group_at,
    int32s,
    look_up,
    maximum,
    put,
    where,
)
from sushisweep.io import limits

_BYTE = 8
_SET_BYTES = 2  # for a set of cards


class Rave(Struct):
    """The frame has the counts and the means."""

    played = lanes(np.int8, MAX_PLAYERS, _SET_BYTES)  # the set of kinds laid in this playout
    totals = lanes(np.float32, MAX_PLAYERS, CARDS)  # of that seat's values
    bit_of_card = field(np.int8, _SET_BYTES, 16)


@kernel
def reset_amaf(rave: Rave, frame: CallFrame, players: int) -> None:
    for card in range(CARDS):
        rave.bit_of_card[card // _BYTE][card] = 1 << card % _BYTE
    for seat in range(players):
        for byte in range(_SET_BYTES):
            rave.played[seat][byte] = 0
        for card in range(CARDS):
            frame.amaf_visits[seat][card] = 0.0
            frame.amaf_value[seat][card] = 0.0
            rave.totals[seat][card] = 0.0


@kernel
def label_leaves(tree: Tree, grown: Mask, cards: Rows) -> None:
    """A new leaf learns its card, by which its statistics are found."""
    for lane in each(grown):
        index, slot = locate(tree.edge[lane])
        tree.extras[index].card[slot] = cards[lane]


@kernel
def mark_laid_cards(rave: Rave, game: Game, players: int, playing: Mask) -> None:
    for seat in range(players):
        first = where(playing, game.seats[seat].first, NO_CARD)
        second = where(playing, game.seats[seat].second, NO_CARD)
        for byte in range(_SET_BYTES):
            bits = rave.bit_of_card[byte]
            rave.played[seat][byte] |= look_up(bits, first) | look_up(bits, second)


@kernel
def back_up_amaf(rave: Rave, frame: CallFrame, tree: Tree, players: int) -> None:
    for seat in range(players):
        for start in range(0, LANES, GROUP):
            reward = group_at(tree.reward[seat], start)
            for byte in range(_SET_BYTES):
                played = int32s(group_at(rave.played[seat][byte], start))
                for card in range(byte * _BYTE, min(byte * _BYTE + _BYTE, CARDS)):
                    was_laid = played & 1 << card % _BYTE != 0
                    _add_reward(rave, frame, seat, card, start, was_laid, reward)
        for byte in range(_SET_BYTES):
            rave.played[seat][byte] = 0


@inline
def _add_reward(
    rave: Rave, frame: CallFrame, seat: int, card: int, start: int, was_laid: Mask, reward: Lanes
) -> None:
    visits = group_at(frame.amaf_visits[seat][card], start)
    # Routines are compiled for counts up to this, which several rollouts a leaf can pass.
    counts = was_laid & (visits < limits.ITERATIONS)
    visits += where(counts, 1.0, 0.0)
    total = group_at(rave.totals[seat][card], start) + where(counts, reward, 0.0)
    put(frame.amaf_visits[seat][card], start, visits)
    put(rave.totals[seat][card], start, total)
    put(frame.amaf_value[seat][card], start, total / maximum(visits, 1.0))
