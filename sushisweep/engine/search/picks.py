"""One turn's picks. The dice draft every seat's; a policy or the tree may overrule."""

import numpy as np

from sushisweep.cards import NO_CARD
from sushisweep.engine.dice import Dice, below, roll
from sushisweep.engine.game.rules import card_after, card_at, may_use_chopsticks
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import Struct, field, lanes
from sushisweep.engine.occasions import PICK, occasion
from sushisweep.engine.vectors import any_of, int8s, where


class Pick(Struct):
    rolled = lanes(np.uint16)
    position = lanes(np.int8)  # in the sorted hand; a second pick's counts without the first card
    card = lanes(np.int8)  # unless it is NO_CARD, it stands in place of the position


class Draft(Struct):
    """One seat's."""

    picks = field(Pick, 2)
    may_pair = lanes(np.int8)
    wants_second = lanes(np.int8)
    second_from_tree = lanes(np.int8)


@kernel
def draft_at_random(draft: Draft, dice: Dice, game: Game, rules: Rules, seat: int) -> None:
    """As in TAG, each position is one choice, and another with chopsticks."""
    size, may_pair = hand_size(game, rules), may_use_chopsticks(game, rules, seat)
    first, second = draft.picks[0], draft.picks[1]
    first.rolled = rolled = roll(dice, occasion(PICK, game.round, game.turn, seat, 0))
    choice = below(rolled, where(may_pair, 2 * size, size))
    first.position, first.card = where(choice >= size, choice - size, choice), NO_CARD
    draft.may_pair, draft.wants_second = may_pair, choice >= size
    if any_of(may_pair):
        second.rolled = rolled = roll(dice, occasion(PICK, game.round, game.turn, seat, 1))
        second.position, second.card = below(rolled, int8s(size - 1)), NO_CARD
        draft.second_from_tree = 0


@inline
def put_first_down(draft: Draft, game: Game, rules: Rules, seat: int) -> None:
    pick, hand = draft.picks[0], hand_of(game, rules, seat)
    game.seats[seat].first = where(pick.card == NO_CARD, card_at(hand, pick.position), pick.card)
    game.seats[seat].second = NO_CARD


@inline
def put_second_down(draft: Draft, game: Game, rules: Rules, seat: int) -> None:
    pick, down = draft.picks[1], game.seats[seat]
    card = card_after(hand_of(game, rules, seat), down.first, pick.position)
    down.second = where(
        draft.wants_second != 0, where(pick.card == NO_CARD, card, pick.card), NO_CARD
    )
