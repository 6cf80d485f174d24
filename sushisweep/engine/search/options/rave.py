"""RAVE: for each seat and kind of card, the playouts in which that seat laid one."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.game.state import Game
from sushisweep.engine.plan import AMAF, AMAF_BY_CARD
from sushisweep.engine.scene import Scene
from sushisweep.engine.search.tree import Tree, locate
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.layout import LANES, SHORT_ROW, Struct, field, lanes
from sushisweep.engine.simd.vectors import (
    Mask,
    Rows,
    each,
    floats,
    int32s,
    minimum,
    where,
)


class Record(Struct):
    """Of one seat in one lane, by kind of card."""

    count = field(np.float32, SHORT_ROW)
    total = field(np.float32, SHORT_ROW)  # of that seat's values


class Rave(Struct):
    kinds = field(np.int32, SHORT_ROW)  # each as a set of one
    played = lanes(np.int32, MAX_PLAYERS)  # the set of kinds laid in this playout
    records = field(Record, MAX_PLAYERS * LANES)  # by reward_index


@kernel
def reset_rave(rave: Rave, scene: Scene, players: int) -> None:
    for kind in range(SHORT_ROW):
        rave.kinds[kind] = 1 << kind
    for seat in range(players):
        rave.played[seat] = 0
        for card in range(CARDS):
            scene.amaf_visits[seat][card], scene.amaf_total[seat][card] = 0.0, 0.0
    for reward_index in range(players * LANES):
        rave.records[reward_index].count, rave.records[reward_index].total = 0.0, 0.0


@kernel
def label_leaves(tree: Tree, grown: Mask, cards: Rows) -> None:
    """A new leaf learns its card, by which its statistics are found."""
    for lane in each(grown):
        index, slot = locate(tree.edge[lane])
        tree.extras[index].card[slot] = cards[lane]


@kernel
def note_picks(rave: Rave, game: Game, players: int, playing: Mask) -> None:
    for seat in range(players):
        first, second = game.seats[seat].first, game.seats[seat].second
        second = where(second == NO_CARD, first, second)
        rave.played[seat] |= where(playing, 1 << int32s(first) | 1 << int32s(second), 0)


@kernel
def credit_picks(rave: Rave, scene: Scene, tree: Tree, players: int, statistics: int) -> None:
    """`select` reads the table by lane, and the other functions by card."""
    played, rewards, kinds = rave.played[0], tree.reward[0], int32s(rave.kinds)
    for reward_index in range(players * LANES if statistics & AMAF else 0):  # it runs over all rows
        record = rave.records[reward_index]
        once = minimum(floats(kinds & played[reward_index]), 1.0)
        record.count += once
        record.total += once * rewards[reward_index]
    for seat in range(players):
        for card in range(CARDS if statistics & AMAF_BY_CARD else 0):
            was_laid = floats(rave.played[seat] >> card & 1)
            scene.amaf_visits[seat][card] += was_laid
            scene.amaf_total[seat][card] += was_laid * tree.reward[seat]
        rave.played[seat] = 0
