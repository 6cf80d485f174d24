"""All-moves-as-first (AMAF) statistics, as used by RAVE (Gelly and Silver 2007).

A card's AMAF value is a seat's mean reward over the playouts in which it laid that card, at any
time. The values belong to a whole search, by seat and kind of card, and not to each node.

At a node with N visits, RAVE gives the AMAF value a share of sqrt(rave_k / (3 N + rave_k)) in a
child's value.

The values have two layouts, each kept only if it is read. RAVE looks up all of a node's children at
once, so the table *by lane* has a row of cards for each lane. Routines work on many lanes at once,
so the table *by card* has a row of lanes for each card.
"""

import numpy as np
from numpy.typing import NDArray

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.call_frame import CallFrame
from sushisweep.engine.game.state import Game
from sushisweep.engine.plan import AMAF_BY_CARD, AMAF_BY_LANE
from sushisweep.engine.search.tree import Tree, locate
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES, Struct, field, lanes
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    Rows,
    each,
    end_of,
    group_at,
    int32s,
    look_up,
    permute,
    put,
    where,
)
from sushisweep.io import limits

_BYTE = 8
_SET_BYTES = 2  # for a set of cards


class CardRow(Struct):
    """One seat's statistics in one lane, with an entry for each card."""

    visits = field(np.float32, GROUP)
    totals = field(np.float32, GROUP)


class Rave(Struct):
    played = lanes(np.int8, MAX_PLAYERS, _SET_BYTES)  # the set of kinds laid in this playout
    bit_of_card = field(np.int8, _SET_BYTES, 16)
    # The table by lane. The frame has the one by card.
    rows = field(CardRow, MAX_PLAYERS * LANES)  # by seat * LANES + lane
    played_words = lanes(np.int32)  # one seat's `played`, with both bytes in one number
    word_of_card = field(np.int32, GROUP)  # its bit in such a number


def amaf_shares(rave_k: float, most_visits: int) -> NDArray[np.float32]:
    """For each number of a node's visits."""
    return np.sqrt(rave_k / (3 * np.arange(most_visits + 1) + rave_k)).astype(np.float32)


@inline
def blend_with_amaf(rave: Rave, row: int, cards: Lanes, values: Lanes, share: float) -> Lanes:
    """For a page of children. A card that its seat has never laid changes nothing."""
    visits = permute(rave.rows[row].visits, cards)
    means = permute(rave.rows[row].totals, cards) / visits
    return where(visits > 0.0, values + share * (means - values), values)


@kernel
def reset_amaf(rave: Rave, frame: CallFrame, statistics: int, players: int) -> None:
    for card in range(CARDS):
        rave.bit_of_card[card // _BYTE][card] = 1 << card % _BYTE
        rave.word_of_card[card] = 1 << card
    _forget_laid_cards(rave, players)
    if statistics & AMAF_BY_CARD:
        for seat in range(players):
            for card in range(CARDS):
                frame.amaf_visits[seat][card] = 0.0
                frame.amaf_value[seat][card] = 0.0
    if statistics & AMAF_BY_LANE:
        for row in range(players * LANES):
            rave.rows[row].visits = 0.0
            rave.rows[row].totals = 0.0


@inline
def _forget_laid_cards(rave: Rave, players: int) -> None:
    for seat in range(players):
        for byte in range(_SET_BYTES):
            rave.played[seat][byte] = 0


@inline
def label_leaves(tree: Tree, grown: Mask, cards: Rows) -> None:
    """A new leaf learns its card, by which its statistics are found."""
    for lane in each(grown):
        index, slot = locate(tree.edge[lane])
        tree.pages[index].card[slot] = cards[lane]


@inline
def mark_laid_cards(rave: Rave, game: Game, players: int, playing: Mask) -> None:
    for seat in range(players):
        first = where(playing, game.seats[seat].first, NO_CARD)
        second = where(playing, game.seats[seat].second, NO_CARD)
        for byte in range(_SET_BYTES):
            bits = rave.bit_of_card[byte]
            rave.played[seat][byte] |= look_up(bits, first) | look_up(bits, second)


@inline
def back_up_amaf(
    rave: Rave, frame: CallFrame, tree: Tree, statistics: int, players: int, in_use: Mask
) -> None:
    if statistics & AMAF_BY_CARD:
        _back_up_by_card(rave, frame, tree, players, end_of(in_use))
    if statistics & AMAF_BY_LANE:
        _back_up_by_lane(rave, tree, players, end_of(in_use))
    _forget_laid_cards(rave, players)


@inline
def _back_up_by_card(rave: Rave, frame: CallFrame, tree: Tree, players: int, end: int) -> None:
    for seat in range(players):
        for start in range(0, end, GROUP):
            reward = group_at(tree.reward[seat], start)
            for byte in range(_SET_BYTES):
                played = int32s(group_at(rave.played[seat][byte], start))
                for card in range(byte * _BYTE, min(byte * _BYTE + _BYTE, CARDS)):
                    was_laid = played & 1 << card % _BYTE != 0
                    _add_reward(frame, seat, card, start, was_laid, reward)


@inline
def _add_reward(
    frame: CallFrame, seat: int, card: int, start: int, was_laid: Mask, reward: Lanes
) -> None:
    visits = group_at(frame.amaf_visits[seat][card], start)
    # Routines are compiled for counts up to this, which several rollouts a leaf can pass.
    counts = was_laid & (visits < limits.ITERATIONS)
    visits += where(counts, 1.0, 0.0)
    mean = group_at(frame.amaf_value[seat][card], start)
    put(frame.amaf_visits[seat][card], start, visits)
    put(frame.amaf_value[seat][card], start, where(counts, mean + (reward - mean) / visits, mean))


@inline
def _back_up_by_lane(rave: Rave, tree: Tree, players: int, end: int) -> None:
    word_of_card = int32s(rave.word_of_card)
    for seat in range(players):
        low, high = int32s(rave.played[seat][0]), int32s(rave.played[seat][1])
        rave.played_words = low % (1 << _BYTE) | high << _BYTE  # `%` drops the byte's sign
        for lane in range(end):
            row = rave.rows[seat * LANES + lane]
            was_laid = word_of_card & rave.played_words[lane] != 0
            row.visits += where(was_laid, 1.0, 0.0)
            row.totals += where(was_laid, tree.reward[seat][lane], 0.0)
