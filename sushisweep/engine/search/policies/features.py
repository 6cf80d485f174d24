"""What the learned pick model sees of each card in a seat's hand, as levels from 0 to 15."""

import numpy as np

from sushisweep.cards import (
    CARDS,
    CHOPSTICKS,
    DUMPLING,
    EGG,
    MAKI1,
    MAKI2,
    MAKI3,
    MAX_PLAYERS,
    MIN_PLAYERS,
    PUDDING,
    ROUNDS,
    SALMON,
    SASHIMI,
    SASHIMI_SET,
    SQUID,
    TEMPURA,
    TEMPURA_SET,
    WASABI,
)
from sushisweep.engine.game.state import Game, Rules, hand_of
from sushisweep.engine.search.policies.tables import FEATURES, LEVELS
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, lanes
from sushisweep.engine.simd.vectors import Lanes, Rows, int8s, maximum, minimum, where

_GRADES = 4  # two grades make one feature


class Features(Struct):
    # The same for every seat, once a turn.
    progress = lanes(np.int8, MAX_PLAYERS, CARDS)  # a grade for how far the seat has got with it
    partners = lanes(np.int8, MAX_PLAYERS, CARDS)  # the cards in its hand that go with that one
    all_partners = lanes(np.int8, CARDS)
    maki_lead = lanes(np.int8, MAX_PLAYERS, 2)  # over the best rival, and over the next
    pudding_lead = lanes(np.int8, MAX_PLAYERS, 2)  # over the most, and over the fewest
    # Of one seat.
    levels = lanes(np.int8, CARDS, FEATURES)


@inline
def _within(value: Lanes, low: int, high: int) -> Lanes:
    """Counted from `low`."""
    return minimum(maximum(value, low), high) - low


@inline
def _both(first: Lanes, second: Lanes) -> Lanes:
    """One level for two counts, each capped at the highest grade."""
    return minimum(first, _GRADES - 1) * _GRADES + minimum(second, _GRADES - 1)


@inline
def _compute_leads(features: Features, game: Game, rules: Rules, seat: int) -> None:
    best = int8s(0)
    following = int8s(0)
    most = int8s(0)
    fewest = int8s(LEVELS)
    for other in range(rules.players):
        if other != seat:
            rival = game.seats[other].table
            following = maximum(following, minimum(best, rival.maki))
            best = maximum(best, rival.maki)
            most = maximum(most, rival.puddings)
            fewest = minimum(fewest, rival.puddings)
    own = game.seats[seat].table
    maki = features.maki_lead[seat]
    puddings = features.pudding_lead[seat]
    maki[0], maki[1] = own.maki - best, own.maki - following
    puddings[0], puddings[1] = own.puddings - most, own.puddings - fewest


@inline
def _count_partners(partners: Rows, hand: Rows) -> None:
    for card in (TEMPURA, SASHIMI, DUMPLING, PUDDING):
        partners[card] = hand[card]
    for card in (MAKI1, MAKI2, MAKI3):
        partners[card] = hand[MAKI2] + hand[MAKI3]
    partners[EGG] = partners[WASABI] = hand[SALMON] + hand[SQUID] * 2
    partners[SALMON] = hand[SQUID]
    partners[SQUID] = hand[WASABI]
    has_one_pair = (hand[TEMPURA] > 1) ^ (hand[SASHIMI] > 1)
    partners[CHOPSTICKS] = hand[SQUID] + has_one_pair


@kernel
def compute_shared_features(features: Features, game: Game, rules: Rules) -> None:
    for seat in range(rules.players):
        _compute_leads(features, game, rules, seat)
        table = game.seats[seat].table
        progress = features.progress[seat]
        progress[TEMPURA] = table.tempura % TEMPURA_SET
        progress[SASHIMI] = table.sashimi % SASHIMI_SET
        progress[DUMPLING] = table.dumplings
        progress[CHOPSTICKS] = table.chopsticks
        lead = features.maki_lead[seat][0]
        for card in (MAKI1, MAKI2, MAKI3):
            progress[card] = int8s(lead > -4) + (lead > 0) + (lead > 3)
        for card in (EGG, SALMON, SQUID, WASABI):
            progress[card] = table.wasabi
        progress[PUDDING] = _within(features.pudding_lead[seat][0], -2, 1)
        _count_partners(features.partners[seat], hand_of(game, rules, seat))
        for card in range(CARDS):
            earlier = int8s(features.all_partners[card]) if seat else int8s(0)
            features.all_partners[card] = earlier + features.partners[seat][card]


@kernel
def describe_cards(features: Features, game: Game, rules: Rules, seat: int) -> None:
    """After `compute_shared_features`."""
    players = rules.players
    hand = hand_of(game, rules, seat)
    table = game.seats[seat].table
    giver = (seat + 1) % players
    taker = (seat + players - 1) % players
    maki = features.maki_lead[seat]
    puddings = features.pudding_lead[seat]
    for card in range(CARDS):
        levels = features.levels[card]
        own = features.progress[seat][card]
        copies = hand[card]
        elsewhere = features.all_partners[card] - features.partners[seat][card]
        levels[0] = _both(own, copies)
        levels[1] = _both(own, features.partners[seat][card])
        levels[2] = _both(own, features.partners[giver][card])  # what comes next
        levels[3] = _both(own, (elsewhere + 1) // 2)
        levels[4] = _both(features.progress[taker][card], copies)  # what it would pass on
        levels[5] = _both(features.progress[giver][card], features.partners[giver][card])
        levels[6] = (players - MIN_PLAYERS) * ROUNDS + game.round
        levels[7] = _both(own, minimum(table.wasabi, 1) + minimum(table.chopsticks, 1) * 2)
        levels[8] = where(own > 0, LEVELS // 2, 0) + minimum(elsewhere, LEVELS // 2 - 1)
    for card in (MAKI1, MAKI2, MAKI3):
        features.levels[card][7] = _within(maki[0], -8, 7)
        features.levels[card][8] = _within(maki[1], -8, 7)
    race = _both(_within(puddings[0], -2, 1), _within(puddings[1], -1, 2))
    features.levels[PUDDING][7] = race
    features.levels[PUDDING][8] = race if game.round == ROUNDS - 1 else int8s(LEVELS - _GRADES)
    features.levels[DUMPLING][7] = minimum(table.dumplings, LEVELS - 1)
