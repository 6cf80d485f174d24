"""RAVE's statistics: for each seat and kind of card, the playouts in which that seat laid one."""

import numpy as np

from sushisweep.cards import CARDS
from sushisweep.engine.game.state import Game
from sushisweep.engine.kernels import kernel
from sushisweep.engine.search.workspace import Rave
from sushisweep.engine.vectors import Lanes, Mask, any_of, where


@kernel
def reset_rave(rave: Rave, players: int) -> None:
    for seat in range(players):
        for card in range(CARDS):
            rave.played[seat][card] = 0
            rave.count[seat][card] = 0.0
            rave.total[seat][card] = 0.0
            rave.mean[seat][card] = np.nan


@kernel
def note_picks(rave: Rave, game: Game, players: int, playing: Mask) -> None:
    for seat in range(players):
        first, second = game.seats[seat].first, game.seats[seat].second
        for card in range(CARDS):
            rave.played[seat][card] |= playing & ((first == card) | (second == card))


@kernel
def credit_picks(rave: Rave, players: int, value: Lanes) -> None:
    for seat in range(players):
        for card in range(CARDS):
            played = rave.played[seat][card] != 0
            if any_of(played):
                rave.played[seat][card] = 0
                rave.count[seat][card] += played
                rave.total[seat][card] += where(played, value, 0.0)
                rave.mean[seat][card] = rave.total[seat][card] / rave.count[seat][card]
