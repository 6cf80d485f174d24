"""Guessing the cards that the searcher has not seen."""

from sushisweep.cards import CARDS
from sushisweep.engine.dice import below, roll
from sushisweep.engine.game.rules import draw
from sushisweep.engine.game.state import (
    copy_game,
    hand_of,
    hand_size,
    passes_until_seen,
    turns_per_round,
)
from sushisweep.engine.kernels import kernel
from sushisweep.engine.search.occasions import DEAL, occasion
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.vectors import Mask, Rows, where


@kernel
def _draw_hand(search: Search, hand: Rows, size: int, round_index: int, seat: int) -> None:
    for card in range(CARDS):
        hand[card] = 0
    for drawn in range(size):
        rolled = roll(search.world_dice, occasion(DEAL, round_index, drawn, seat, 0))
        draw(search.pile, below(rolled, search.pile_size), hand)
        search.pile_size -= 1


@kernel
def guess_world(search: Search) -> None:
    """Fill the unseen hands from the unseen cards, as `world_dice` decides."""
    world, rules = search.world, search.rules
    copy_game(world, search.known.game, rules)
    search.pile = search.known.unseen
    search.pile_size = 0
    for card in range(CARDS):
        search.pile_size += search.pile[card]
    search.dealt_round = world.round
    for seat in range(rules.players):
        if passes_until_seen(rules, search.seat, seat) > world.turn:
            hand = hand_of(world, rules, seat)
            _draw_hand(search, hand, hand_size(world, rules), world.round, seat)


@kernel
def deal_next_round(search: Search, playing: Mask) -> None:
    """A world's later rounds are drawn when a playout first reaches them, and then kept."""
    game, rules = search.game, search.rules
    deal = search.deals[game.round]
    for seat in range(rules.players):
        if search.dealt_round < game.round:
            _draw_hand(search, deal[seat], turns_per_round(rules), game.round, seat)
        for card in range(CARDS):
            game.hands[seat][card] = where(playing, deal[seat][card], game.hands[seat][card])
    search.dealt_round = max(search.dealt_round, game.round)
