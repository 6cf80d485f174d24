"""RAVE: for each seat and kind of card, the playouts in which that seat laid one."""

import numpy as np

from sushisweep.cards import MAX_PLAYERS, NO_CARD
from sushisweep.engine.game.state import Game
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES, SHORT_ROW, Struct, field, lanes, pointer
from sushisweep.engine.search.tree import Page, Tree, locate
from sushisweep.engine.settings import Player
from sushisweep.engine.vectors import (
    Lanes,
    Mask,
    Rows,
    each,
    floats,
    int32s,
    minimum,
    take,
    unless_zero,
    where,
)


class Record(Struct):
    """Of one seat in one lane, by kind of card."""

    count = field(np.float32, SHORT_ROW)
    total = field(np.float32, SHORT_ROW)  # of that seat's values


class Rave(Struct):
    shares = pointer(np.float32)  # RAVE's share of a child's value, by its parent's visits
    kinds = field(np.int32, SHORT_ROW)  # each as a set of one
    played = lanes(np.int32, MAX_PLAYERS)  # the set of kinds laid in this playout
    records = field(Record, MAX_PLAYERS * LANES)  # by payee


@kernel
def reset_rave(rave: Rave, player: Player, players: int) -> None:
    rave_k = player.settings.rave_k
    for visits in range(player.plan.most_iterations // player.plan.voters + 3):
        rave.shares[visits] = np.sqrt(rave_k / (np.float32(3 * visits) + rave_k))
    for kind in range(SHORT_ROW):
        rave.kinds[kind] = 1 << kind
    for seat in range(players):
        rave.played[seat] = 0
    for payee in range(players * LANES):
        rave.records[payee].count, rave.records[payee].total = 0.0, 0.0


@kernel
def label_leaves(tree: Tree, grown: Mask, cards: Rows) -> None:
    """A new leaf learns its card, by which its statistics are found."""
    for lane in each(grown):
        index, slot = locate(tree.edge[lane])
        tree.pages[index].card[slot] = cards[lane]


@kernel
def note_picks(rave: Rave, game: Game, players: int, playing: Mask) -> None:
    for seat in range(players):
        first, second = game.seats[seat].first, game.seats[seat].second
        second = where(second == NO_CARD, first, second)
        rave.played[seat] |= where(playing, 1 << int32s(first) | 1 << int32s(second), 0)


@kernel
def credit_picks(rave: Rave, tree: Tree, players: int) -> None:
    played, payouts, kinds = rave.played[0], tree.payout[0], int32s(rave.kinds)
    for payee in range(players * LANES):  # which indexes all rows
        record, once = rave.records[payee], minimum(floats(kinds & played[payee]), 1.0)
        record.count += once
        record.total += once * payouts[payee]
    for seat in range(players):
        rave.played[seat] = 0


@inline
def blend_in_rave(rave: Rave, mean: Lanes, page: Page, parent_visits: int, payee: int) -> Lanes:
    record, cards = rave.records[payee], int32s(page.card)
    count = take(record.count, cards)
    laid = take(record.total, cards) / count
    return unless_zero(count, mean + rave.shares[parent_visits] * (laid - mean), mean)
