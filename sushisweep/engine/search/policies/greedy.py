"""The epsilon-greedy rollout policy: a seat takes its best card, or with chance epsilon any.

The searcher's epsilon is `own_randomness`. An opponent's starts at `opponent_randomness`, and with
an `adaptation` of a it follows the picks seen in this game:

    1 - epsilon = (1 - opponent_randomness + a * predicted) / (1 + a * seen)

`seen` counts that opponent's picks, and `predicted` those that were its most valuable card. From
both, the matches that random picks would have given are subtracted.
"""

import numpy as np

from sushisweep.agents.description import Rollout
from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.call_frame import CallFrame
from sushisweep.engine.calls import Caller, call_for_seat, set_root
from sushisweep.engine.game.counters import POLICY_DRAW, counter
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size
from sushisweep.engine.game.view import Beliefs
from sushisweep.engine.player import Player
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.search.policies.uniform import Proposal
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.random_stream import RANDOM_RANGE, RandomStream, random_bits
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    Rows,
    each,
    floats,
    int8s,
    int32s,
    maximum,
    minimum,
    where,
)
from sushisweep.heuristics.purposes import Purpose


class BestCards(Struct):
    """Of one seat's hand, at the start of this turn."""

    best = lanes(np.int8)
    gone = lanes(np.int8)  # the best card if it is the only copy, or else NO_CARD
    second = lanes(np.int8)  # the best card once one of those is gone


class Greedy(Struct):
    randomness = lanes(np.float32, MAX_PLAYERS)  # each seat's share of random picks
    best_cards = field(BestCards, MAX_PLAYERS)


@inline
def _best_card(
    caller: Caller, player: Player, game: Game, stream: RandomStream, seat: int, active: Mask
) -> Lanes:
    call_for_seat(caller, player, Purpose.FAVOURITES.value, game, stream, seat, active)
    return where(active, caller.frame.best, NO_CARD)


@kernel
def _find_second_best(best_cards: BestCards, frame: CallFrame, hand: Rows, pairing: Mask) -> Mask:
    """Returns the lanes in which the next best card is worth the chopsticks."""
    copies = int8s(0)
    for card in range(CARDS):
        copies = where(best_cards.best == card, hand[card], copies)
    best_cards.gone = where(copies > 1, NO_CARD, best_cards.best)
    best_cards.second = NO_CARD
    for lane in each(pairing):  # few lanes have chopsticks
        frame.values[best_cards.gone[lane]][lane] = -np.inf
        top, second = -np.inf, 0
        for card in range(CARDS):
            value = frame.values[card][lane]
            second = card if value > top else second
            top = value if value > top else top
        best_cards.second[lane] = second
        frame.best[lane] = top > frame.value[lane]
    return pairing & (frame.best != 0)


@inline
def _is_greedy(greedy: Greedy, stream: RandomStream, game: Game, seat: int, is_second: int) -> Mask:
    bits = random_bits(stream, counter(POLICY_DRAW, game.round, game.turn, seat, is_second))
    return floats(int32s(bits)) >= greedy.randomness[seat] * RANDOM_RANGE


@kernel
def propose_greedily(
    proposal: Proposal,
    greedy: Greedy,
    caller: Caller,
    player: Player,
    stream: RandomStream,
    game: Game,
    rules: Rules,
    seat: int,
    playing: Mask,
) -> None:
    """The best card, and a second to follow if that is worth the chopsticks."""
    best_cards = greedy.best_cards[seat]
    hand = hand_of(game, rules, seat)
    best_cards.best = _best_card(caller, player, game, stream, seat, playing)
    pairs = _find_second_best(best_cards, caller.frame, hand, playing & (proposal.may_pair != 0))
    is_greedy = _is_greedy(greedy, stream, game, seat, 0)
    proposal.picks[0].card = where(is_greedy, best_cards.best, NO_CARD)
    proposal.wants_second = where(is_greedy, int8s(pairs), proposal.wants_second)


@kernel
def propose_second_greedily(
    proposal: Proposal, greedy: Greedy, stream: RandomStream, game: Game, seat: int
) -> None:
    """Once the first card is down. A pair's cards share their values."""
    best_cards = greedy.best_cards[seat]
    card = where(game.seats[seat].first == best_cards.best, best_cards.second, best_cards.best)
    is_greedy = _is_greedy(greedy, stream, game, seat, 1) & (proposal.second_from_tree == 0)
    proposal.picks[1].card = where(is_greedy, card, proposal.picks[1].card)


@kernel
def estimate_randomness(greedy: Greedy, decision: Decision, rollout: Rollout, players: int) -> None:
    """Each opponent's share of random picks: the prior, moved by the picks seen in this game."""
    beliefs = decision.known.beliefs
    for seat in range(players):
        predicted = beliefs.greedy[seat] * rollout.adaptation + (1 - rollout.opponent_randomness)
        predicted /= beliefs.judged[seat] * rollout.adaptation + 1.0
        share = minimum(maximum(1.0 - predicted, 0.0), 1.0)
        greedy.randomness[seat] = where(decision.seat == seat, rollout.own_randomness, share)


@kernel
def update_greedy_beliefs(
    beliefs: Beliefs,
    caller: Caller,
    player: Player,
    game: Game,
    rules: Rules,
    stream: RandomStream,
    viewer: int,
    active: Mask,
) -> None:
    """Compare the picks being revealed with the policy's, once every hand is public."""
    size = np.float32(hand_size(game, rules))
    if game.turn < rules.players - 1:
        return
    set_root(caller, game, viewer)
    caller.called_for = 0
    for seat in range(rules.players):
        if seat != viewer:
            picks = game.seats[seat]
            hand = hand_of(game, rules, seat)
            copies = int8s(0)
            expected = _best_card(caller, player, game, stream, seat, active)
            for card in range(CARDS):
                copies += where(expected == card, hand[card], 0)
            by_chance = floats(copies) / size
            is_single = (picks.second == NO_CARD) & active
            beliefs.greedy[seat] += where(
                is_single, floats(picks.first == expected) - by_chance, 0.0
            )
            beliefs.judged[seat] += where(is_single, 1.0 - by_chance, 0.0)
