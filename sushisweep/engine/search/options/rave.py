"""RAVE: for each seat and kind of card, the playouts in which that seat laid one."""

import numpy as np

from sushisweep.cards import MAX_PLAYERS, NO_CARD
from sushisweep.engine.game.state import Game
from sushisweep.engine.search.tree import Page, Tree, locate
from sushisweep.engine.settings import Player
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, SHORT_ROW, Struct, field, lanes, pointer
from sushisweep.engine.simd.vectors import (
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
    records = field(Record, MAX_PLAYERS * LANES)  # by reward_index


@kernel
def reset_rave(rave: Rave, player: Player, players: int) -> None:
    rave_k = player.settings.rave_k
    for visits in range(player.plan.budget.most_iterations // player.plan.budget.voters + 3):
        rave.shares[visits] = np.sqrt(rave_k / (np.float32(3 * visits) + rave_k))
    for kind in range(SHORT_ROW):
        rave.kinds[kind] = 1 << kind
    for seat in range(players):
        rave.played[seat] = 0
    for reward_index in range(players * LANES):
        rave.records[reward_index].count, rave.records[reward_index].total = 0.0, 0.0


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
    played, rewards, kinds = rave.played[0], tree.reward[0], int32s(rave.kinds)
    for reward_index in range(players * LANES):  # it runs over all rows
        record = rave.records[reward_index]
        once = minimum(floats(kinds & played[reward_index]), 1.0)
        record.count += once
        record.total += once * rewards[reward_index]
    for seat in range(players):
        rave.played[seat] = 0


@inline
def blend_in_rave(
    rave: Rave, mean: Lanes, page: Page, parent_visits: int, reward_index: int
) -> Lanes:
    record, cards = rave.records[reward_index], int32s(page.card)
    count = take(record.count, cards)
    laid = take(record.total, cards) / count
    return unless_zero(count, mean + rave.shares[parent_visits] * (laid - mean), mean)
