"""How a seat picks outside the tree, when it does not pick at random."""

import numpy as np

from sushisweep.cards import CARDS, NO_CARD
from sushisweep.engine.dice import ROLL_RANGE, roll
from sushisweep.engine.game.rules import may_use_chopsticks
from sushisweep.engine.game.state import Game, hand_of, hand_size
from sushisweep.engine.game.view import Habits
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.card_values import count_supply, guided_values, time_left
from sushisweep.engine.search.evaluation import own_worth, worth_after
from sushisweep.engine.search.heuristic import size_up
from sushisweep.engine.search.occasions import IMPULSE, occasion
from sushisweep.engine.search.settings import GUIDED_POLICY
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.vectors import (
    Lanes,
    Mask,
    Rows,
    any_of,
    floats,
    int8s,
    int32s,
    maximum,
    minimum,
    where,
)

_WORTHLESS = -1e9


@kernel
def _value_cards(search: Search, game: Game, seat: int, hand: Rows) -> None:
    if search.player.settings.rollout_policy == GUIDED_POLICY:
        guided_values(search, game, seat)
        return
    size_up(search.prospect, game, search.rules, seat)
    before = own_worth(search, search.prospect)
    for card in range(CARDS):
        if any_of(hand[card] > 0):
            search.card_values[card] = worth_after(search, search.prospect, int8s(card)) - before


@inline
def _best_card(values: Rows, hand: Rows, taken: Lanes) -> tuple[Lanes, Lanes]:
    best, best_value = int8s(0), floats(_WORTHLESS)
    for card in range(CARDS):
        is_better = (hand[card] - (taken == card) > 0) & (values[card] > best_value)
        best, best_value = where(is_better, card, best), where(is_better, values[card], best_value)
    return best, best_value


@kernel
def policy_pick(search: Search, seat: int, hand: Rows, is_second: int) -> tuple[Lanes, Mask, Mask]:
    """The greedy card, whether a second should follow, and the lanes that act on this advice."""
    game, settings, values = search.game, search.player.settings, search.card_values
    if not is_second or search.valued_at != search.depth - 1:  # a pair's cards share their values
        _value_cards(search, game, seat, hand)
        search.valued_at = search.depth
    is_guided = settings.rollout_policy == GUIDED_POLICY
    card, _ = _best_card(values, hand, int8s(NO_CARD))
    wants_second = may_use_chopsticks(game, search.rules, seat) & (is_second == 0)
    if any_of(wants_second):
        bar = settings.value_chopsticks_kept * time_left(game, search.rules) if is_guided else 0.0
        wants_second &= _best_card(values, hand, card)[1] > bar
    impulse = roll(search.dice, occasion(IMPULSE, game.round, game.turn, seat, is_second))
    return card, wants_second, floats(int32s(impulse)) >= search.randomness[seat] * ROLL_RANGE


@kernel
def estimate_randomness(search: Search) -> None:
    """Each opponent's share of random picks: the prior, moved by the picks seen in this game."""
    settings, habits = search.player.settings, search.known.habits
    for seat in range(search.rules.players):
        greedy = habits.greedy[seat] * settings.adaptation + (1 - settings.opponent_randomness)
        greedy /= habits.judged[seat] * settings.adaptation + 1.0
        search.randomness[seat] = minimum(maximum(1.0 - greedy, 0.0), 1.0)
    search.randomness[search.seat] = settings.own_randomness


@kernel
def watch_picks(search: Search, game: Game, habits: Habits) -> None:
    """Compare the picks being revealed with the policy's. Only once every hand is public."""
    rules = search.rules
    size = np.float32(hand_size(game, rules))
    if game.turn < rules.players - 1:
        return
    count_supply(search, game)
    for seat in range(rules.players):
        if seat != search.seat:
            hand, picks = hand_of(game, rules, seat), game.seats[seat]
            _value_cards(search, game, seat, hand)
            expected, _ = _best_card(search.card_values, hand, int8s(NO_CARD))
            copies = int8s(0)
            for card in range(CARDS):
                copies += where(expected == card, hand[card], 0)
            luck = floats(copies) / size
            is_single = picks.second == NO_CARD
            habits.greedy[seat] += where(is_single, floats(picks.first == expected) - luck, 0.0)
            habits.judged[seat] += where(is_single, 1.0 - luck, 0.0)
