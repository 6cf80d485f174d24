"""Guessing the cards that the searcher has not seen."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.dice import Dice, below, roll
from sushisweep.engine.game.rules import draw
from sushisweep.engine.game.state import (
    Game,
    Rules,
    copy_game,
    hand_of,
    hand_size,
    passes_until_each_sees,
    turns_per_round,
)
from sushisweep.engine.kernels import kernel
from sushisweep.engine.layout import Struct, field, lanes
from sushisweep.engine.occasions import DEAL, occasion
from sushisweep.engine.search.question import Question
from sushisweep.engine.vectors import Mask, Rows, any_of, int8s, where


class World(Struct):
    game = field(Game)
    dice = field(Dice)
    pile = lanes(np.int8, CARDS)
    pile_size = lanes(np.int8)
    dealt_round = field(np.int32)
    deals = lanes(np.int8, ROUNDS, MAX_PLAYERS, CARDS)


@kernel
def _draw_hand(
    world: World, hand: Rows, size: int, round_index: int, seat: int, drawing: Mask
) -> None:
    for drawn in range(size):
        rolled = roll(world.dice, occasion(DEAL, round_index, drawn, seat, 0))
        draw(world.pile, below(rolled, world.pile_size), hand, drawing)
        world.pile_size -= drawing


@kernel
def guess_world(world: World, question: Question, rules: Rules, dice: Dice) -> None:
    """Fill the unseen hands from the unseen cards, as the dice decide."""
    game, world.dice, world.pile = world.game, dice, question.known.unseen
    copy_game(game, question.known.game, rules)
    world.pile_size, world.dealt_round = 0, game.round
    for card in range(CARDS):
        world.pile_size += world.pile[card]
    for seat in range(rules.players):
        unseen = passes_until_each_sees(rules, question.seat, seat) > game.turn
        if any_of(unseen):
            _draw_hand(
                world, hand_of(game, rules, seat), hand_size(game, rules), game.round, seat, unseen
            )


@kernel
def deal_next_round(world: World, game: Game, rules: Rules, playing: Mask) -> None:
    """A world's later rounds are drawn when a playout first reaches them, and then kept."""
    deal = world.deals[game.round]
    for seat in range(rules.players):
        if world.dealt_round < game.round:
            for card in range(CARDS):
                deal[seat][card] = 0
            _draw_hand(world, deal[seat], turns_per_round(rules), game.round, seat, int8s(0) == 0)
        for card in range(CARDS):
            game.hands[seat][card] = where(playing, deal[seat][card], game.hands[seat][card])
    world.dealt_round = max(world.dealt_round, game.round)
