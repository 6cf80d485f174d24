"""A seat's proposed picks for one turn, and the uniform policy, which makes them first."""

import numpy as np

from sushisweep.cards import NO_CARD
from sushisweep.engine.game.counters import PICK, counter
from sushisweep.engine.game.rules import card_after, card_at, may_use_chopsticks
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.random_stream import RandomStream, below, random_bits
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, int8s, where


class Pick(Struct):
    bits = lanes(np.uint16)
    position = lanes(np.int8)  # in the sorted hand; a second pick's counts without the first card
    card = lanes(np.int8)  # unless it is NO_CARD, it stands in place of the position


class Proposal(Struct):
    """One seat's."""

    picks = field(Pick, 2)
    may_pair = lanes(np.int8)
    wants_second = lanes(np.int8)
    first_from_tree = lanes(np.int8)
    second_from_tree = lanes(np.int8)


@inline
def propose_at_random(
    proposal: Proposal, stream: RandomStream, game: Game, rules: Rules, seat: int
) -> None:
    """As in TAG, each position is one choice, and another with chopsticks."""
    size = hand_size(game, rules)
    may_pair = may_use_chopsticks(game, rules, seat)
    first = proposal.picks[0]
    second = proposal.picks[1]
    first.bits = bits = random_bits(stream, counter(PICK, game.round, game.turn, seat, 0))
    choice = below(bits, where(may_pair, 2 * size, size))
    wants_second = choice > size - 1  # AVX2 has no `>=` for bytes
    first.position = where(wants_second, choice - size, choice)
    first.card = NO_CARD
    proposal.may_pair = may_pair
    proposal.first_from_tree = 0
    proposal.wants_second = wants_second
    if any_of(may_pair):
        second.bits = bits = random_bits(stream, counter(PICK, game.round, game.turn, seat, 1))
        second.position = below(bits, int8s(size - 1))
        second.card = NO_CARD
        proposal.second_from_tree = 0


@inline
def overrule(
    proposal: Proposal, is_second: int, moving: Mask, position: Lanes, card: Lanes, pairs: Lanes
) -> None:
    """With the tree's pick, in those lanes. `pairs` says whether a second card follows a first."""
    pick = proposal.picks[is_second]
    pick.position = where(moving, position, pick.position)
    pick.card = where(moving, card, pick.card)
    if is_second:
        proposal.second_from_tree |= moving
    else:
        proposal.first_from_tree |= moving
        proposal.wants_second = where(moving, pairs, proposal.wants_second)


@inline
def put_first_down(proposal: Proposal, game: Game, rules: Rules, seat: int, picking: Mask) -> None:
    pick, down = proposal.picks[0], game.seats[seat]
    down.first = pick.card
    down.second = NO_CARD
    by_position = picking & (pick.card == NO_CARD)
    if any_of(by_position):
        card = card_at(hand_of(game, rules, seat), pick.position)
        down.first = where(by_position, card, pick.card)


@inline
def put_second_down(proposal: Proposal, game: Game, rules: Rules, seat: int, picking: Mask) -> None:
    pick, down = proposal.picks[1], game.seats[seat]
    down.second = where(picking, pick.card, NO_CARD)
    by_position = picking & (pick.card == NO_CARD)
    if any_of(by_position):
        card = card_after(hand_of(game, rules, seat), down.first, pick.position)
        down.second = where(by_position, card, down.second)
