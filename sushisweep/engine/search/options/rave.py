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
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.layout import Struct, lanes
from sushisweep.engine.simd.vectors import (
    Mask,
    Rows,
    each,
    floats,
    int32s,
    maximum,
    where,
)
from sushisweep.io import limits


class Rave(Struct):
    """The frame has the counts and the means."""

    played = lanes(np.int32, MAX_PLAYERS)  # the set of kinds laid in this playout
    totals = lanes(np.float32, MAX_PLAYERS, CARDS)  # of that seat's values


@kernel
def reset_amaf(rave: Rave, frame: CallFrame, players: int) -> None:
    for seat in range(players):
        rave.played[seat] = 0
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
        first = game.seats[seat].first
        second = game.seats[seat].second
        second = where(second == NO_CARD, first, second)
        rave.played[seat] |= where(playing, 1 << int32s(first) | 1 << int32s(second), 0)


@kernel
def back_up_amaf(rave: Rave, frame: CallFrame, tree: Tree, players: int) -> None:
    for seat in range(players):
        for card in range(CARDS):
            was_laid = floats(rave.played[seat] >> card & 1)
            # Routines are compiled for counts up to this, which several rollouts a leaf can pass.
            was_laid = where(frame.amaf_visits[seat][card] < limits.ITERATIONS, was_laid, 0.0)
            frame.amaf_visits[seat][card] = visits = frame.amaf_visits[seat][card] + was_laid
            rave.totals[seat][card] = total = rave.totals[seat][card] + was_laid * tree.reward[seat]
            frame.amaf_value[seat][card] = total / maximum(visits, 1.0)
        rave.played[seat] = 0
