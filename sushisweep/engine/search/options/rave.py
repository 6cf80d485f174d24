"""RAVE: for each seat and kind of card, the playouts in which that seat laid one."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS
from sushisweep.engine.game.state import Game
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import Struct, lanes
from sushisweep.engine.search.tree import Page, Tree, locate
from sushisweep.engine.vectors import Lanes, Mask, Rows, any_of, each, floats, gather, where


class Rave(Struct):
    played = lanes(np.int8, MAX_PLAYERS, CARDS)  # in this playout
    count = lanes(np.float32, MAX_PLAYERS, CARDS)
    total = lanes(np.float32, MAX_PLAYERS, CARDS)  # of that seat's values
    mean = lanes(np.float32, MAX_PLAYERS, CARDS)  # NaN while the count is 0


@kernel
def reset_rave(rave: Rave, players: int) -> None:
    for seat in range(players):
        for card in range(CARDS):
            rave.played[seat][card] = 0
            rave.count[seat][card] = 0.0
            rave.total[seat][card] = 0.0
            rave.mean[seat][card] = np.nan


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
        for card in range(CARDS):
            rave.played[seat][card] |= playing & ((first == card) | (second == card))


@kernel
def credit_picks(rave: Rave, tree: Tree, players: int) -> None:
    for seat in range(players):
        for card in range(CARDS):
            if any_of(rave.played[seat][card] != 0):
                once, rave.played[seat][card] = floats(rave.played[seat][card]), 0
                rave.count[seat][card] += once
                rave.total[seat][card] += once * tree.payout[seat]
                rave.mean[seat][card] = rave.total[seat][card] / rave.count[seat][card]


@inline
def blend_in_rave(
    rave: Rave, rave_k: float, mean: Lanes, page: Page, parent_visits: int, seat: int, lane: int
) -> Lanes:
    share = np.sqrt(rave_k / (np.float32(3 * parent_visits) + rave_k))
    laid = gather(rave.mean[seat], page.card, lane)
    return where(laid == laid, mean + share * (laid - mean), mean)  # NaN: never laid yet
