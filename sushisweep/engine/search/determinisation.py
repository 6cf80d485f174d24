"""Determinisation: deal the cards that the searcher has not seen, at random.

With one deal for a whole decision, the search treats the game as one of perfect information. With a
new deal for each playout, it is information set MCTS (Cowling, Powley and Whitehouse 2012).
"""

import numpy as np

from sushisweep.cards import CARDS, HAND_PLUS_PLAYERS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.game.counters import DEAL, counter
from sushisweep.engine.game.rules import BEYOND, draw
from sushisweep.engine.game.state import (
    Game,
    Rules,
    copy_game,
    hand_of,
    hand_size,
    passes_until_each_sees,
    turns_per_round,
)
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.random_stream import RandomStream, below, random_bits
from sushisweep.engine.simd.vectors import Mask, Rows, any_of, int8s, where


class Determinisation(Struct):
    game = field(Game)
    stream = field(RandomStream)
    pile = lanes(np.int8, CARDS)
    pile_size = lanes(np.int8)
    positions = lanes(np.int8, HAND_PLUS_PLAYERS)
    dealt_round = field(np.int32)
    deals = lanes(np.int8, ROUNDS, MAX_PLAYERS, CARDS)


@kernel
def _draw_hand(
    determinisation: Determinisation,
    hand: Rows,
    size: int,
    round_index: int,
    seat: int,
    drawing: Mask,
) -> None:
    for drawn in range(size):
        bits = random_bits(determinisation.stream, counter(DEAL, round_index, drawn, seat, 0))
        determinisation.positions[drawn] = where(
            drawing, below(bits, determinisation.pile_size), BEYOND
        )
        determinisation.pile_size -= drawing
    draw(determinisation.pile, determinisation.positions, size, hand)


@kernel
def determinise(
    determinisation: Determinisation, decision: Decision, rules: Rules, stream: RandomStream
) -> None:
    """Fill the unseen hands from the unseen cards."""
    game = determinisation.game
    determinisation.stream = stream
    determinisation.pile = decision.known.unseen
    copy_game(game, decision.known.game, rules)
    determinisation.pile_size = 0
    determinisation.dealt_round = game.round
    for card in range(CARDS):
        determinisation.pile_size += determinisation.pile[card]
    for seat in range(rules.players):
        unseen = passes_until_each_sees(rules, decision.seat, seat) > game.turn
        if any_of(unseen):
            _draw_hand(
                determinisation,
                hand_of(game, rules, seat),
                hand_size(game, rules),
                game.round,
                seat,
                unseen,
            )


@kernel
def deal_next_round(
    determinisation: Determinisation, game: Game, rules: Rules, playing: Mask
) -> None:
    """Later rounds are drawn when a playout first reaches them, and then kept."""
    deal = determinisation.deals[game.round]
    for seat in range(rules.players):
        if determinisation.dealt_round < game.round:
            for card in range(CARDS):
                deal[seat][card] = 0
            _draw_hand(
                determinisation, deal[seat], turns_per_round(rules), game.round, seat, int8s(0) == 0
            )
        for card in range(CARDS):
            game.hands[seat][card] = where(playing, deal[seat][card], game.hands[seat][card])
    determinisation.dealt_round = max(determinisation.dealt_round, game.round)
