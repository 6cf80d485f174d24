"""Reading the opponents: which taste explains each one's picks, and rollouts that follow it.

Every playout draws one taste for each opponent from the searcher's beliefs.
"""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.dice import ROLL_RANGE, Dice, roll
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size
from sushisweep.engine.game.view import Habits
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import Struct, field, lanes
from sushisweep.engine.occasions import IMPULSE, TIE, further_roll, occasion
from sushisweep.engine.search.options.halving import Schedule
from sushisweep.engine.search.picks import Draft
from sushisweep.engine.search.question import Question
from sushisweep.engine.settings import Player
from sushisweep.engine.tastes import LEVELS, OWN, STAGE_OF_SIZE, STEPS_A_NAT, TASTES, TRAITS
from sushisweep.engine.values.traits import Traits, describe_cards, survey_table
from sushisweep.engine.values.win_chance import steady_exp
from sushisweep.engine.vectors import (
    Lanes,
    Mask,
    Rows,
    any_of,
    each,
    floats,
    int8s,
    int32s,
    look_up,
    maximum,
    where,
)

_NEVER = -128
_LEVELS_A_ROLL = 4
_PRIOR = 1 / TASTES


class Reading(Struct):
    traits = field(Traits)
    taste = lanes(np.int8, MAX_PLAYERS)  # in this playout
    tastes = field(np.int32, MAX_PLAYERS)  # the set of those, one bit each
    scores = lanes(np.int8, CARDS)
    own_scores = lanes(np.int8, CARDS)  # of the searcher's latest draft
    noisy = lanes(np.int8, MAX_PLAYERS, CARDS)
    chances = lanes(np.float32, TASTES)


@kernel
def draw_tastes(reading: Reading, question: Question, dice: Dice, players: int) -> None:
    for seat in range(players):
        left = floats(int32s(roll(dice, occasion(TIE, 0, 1, seat, 0)))) / ROLL_RANGE
        taste = int8s(0)
        for kind in range(TASTES - 1):
            left -= question.known.habits.belief[seat][kind] + _PRIOR
            taste += left >= 0.0
        reading.taste[seat] = taste = where(question.seat == seat, OWN, taste)
        reading.tastes[seat] = 0
        for kind in range(TASTES):
            reading.tastes[seat] |= any_of((taste == kind) & (question.asked != 0)) << kind


@kernel
def _score_cards(reading: Reading, player: Player, kind: int, stage: int, lanes: Mask) -> None:
    tables = player.tastes[kind].scores[stage]
    for card in range(CARDS):
        score = int8s(0)
        for trait in range(TRAITS):
            score += look_up(tables[card][trait], reading.traits.levels[card][trait])
        reading.scores[card] = where(lanes, score, reading.scores[card])


@inline
def _best(scores: Rows, hand: Rows, taken: Lanes) -> tuple[Lanes, Lanes]:
    best, top = int8s(NO_CARD), int8s(_NEVER)
    for card in range(CARDS):
        score = where(hand[card] - (taken == card) > 0, scores[card], _NEVER)
        best, top = where(score > top, card, best), maximum(score, top)
    return best, top


@kernel
def draft_by_taste(
    draft: Draft, reading: Reading, player: Player, dice: Dice, game: Game, rules: Rules, seat: int,
    is_own: Mask,
) -> None:  # fmt: skip
    """After `survey_table`."""
    stage, bar, noisy = STAGE_OF_SIZE[hand_size(game, rules)], int8s(0), reading.noisy[seat]
    describe_cards(reading.traits, game, rules, seat)
    for kind in each(reading.tastes[seat]):
        has_it = reading.taste[seat] == kind
        _score_cards(reading, player, kind, stage, has_it)
        bar = where(has_it, player.tastes[kind].pair_bar[stage], bar)
    for group in range(CARDS // _LEVELS_A_ROLL):
        rolled = roll(dice, further_roll(occasion(IMPULSE, game.round, game.turn, seat, 0), group))
        for card in range(group * _LEVELS_A_ROLL, (group + 1) * _LEVELS_A_ROLL):
            level, rolled = int8s(rolled % LEVELS), rolled // LEVELS
            own, theirs = look_up(player.own_noise, level), look_up(player.rival_noise, level)
            reading.own_scores[card] = where(is_own, reading.scores[card], reading.own_scores[card])
            noisy[card] = reading.scores[card] + where(is_own, own, theirs)
    hand = hand_of(game, rules, seat)
    draft.picks[0].card = card = _best(noisy, hand, int8s(NO_CARD))[0]
    if any_of(draft.may_pair != 0):
        bar += where(is_own, int8s(np.int32(player.settings.own_pair_bar * STEPS_A_NAT)), 0)
        draft.wants_second = (draft.may_pair != 0) & (_best(noisy, hand, card)[1] > bar)


@kernel
def draft_second_by_taste(
    draft: Draft, reading: Reading, game: Game, rules: Rules, seat: int
) -> None:
    card, _ = _best(reading.noisy[seat], hand_of(game, rules, seat), int8s(game.seats[seat].first))
    draft.picks[1].card = where(draft.second_from_tree == 0, card, draft.picks[1].card)


@kernel
def favour_at_root(reading: Reading, schedule: Schedule, question: Question, weight: float) -> None:
    """Give each choice a head start by its score, which fades as its playouts add up."""
    for lane in each(question.asked != 0):
        for choice in range(2 * CARDS):
            score = reading.own_scores[choice % CARDS][lane]
            schedule.roots[lane].total[choice] = weight * score / STEPS_A_NAT


@inline
def _chance_of(scores: Rows, hand: Rows, picked: Lanes) -> Lanes:
    _, top = _best(scores, hand, int8s(NO_CARD))
    total, own = floats(0.0), floats(0.0)
    for card in range(CARDS):
        odds = steady_exp((floats(scores[card]) - floats(top)) / STEPS_A_NAT)
        total += where(hand[card] > 0, odds, 0.0)
        own = where(picked == card, odds, own)
    return own / total


@kernel
def read_picks(
    habits: Habits, reading: Reading, player: Player, game: Game, rules: Rules, viewer: int,
    watched: Mask,
) -> None:  # fmt: skip
    """Bayes' rule on the picks being revealed.

    The viewer can work out every earlier hand of a round once it has held them all. Until then,
    what the picks show is kept from its searches.
    """
    stage, trust = STAGE_OF_SIZE[hand_size(game, rules)], min(player.settings.adaptation, 1.0)
    survey_table(reading.traits, game, rules)
    for seat in range(rules.players):
        if seat == viewer:
            continue
        hand, pending, expected = hand_of(game, rules, seat), habits.pending[seat], floats(0.0)
        describe_cards(reading.traits, game, rules, seat)
        for kind in range(TASTES):
            _score_cards(reading, player, kind, stage, watched)
            reading.chances[kind] = _chance_of(reading.scores, hand, int8s(game.seats[seat].first))
            expected += reading.chances[kind] * (pending[kind] + _PRIOR)
        is_telling = watched & (game.seats[seat].second == NO_CARD) & (expected > 0.0)
        for kind in range(TASTES):
            change = (pending[kind] + _PRIOR) * (reading.chances[kind] / expected - 1.0) * trust
            pending[kind] += where(is_telling, change, 0.0)
            if game.turn + 1 >= rules.players - 1:
                habits.belief[seat][kind] = pending[kind]
