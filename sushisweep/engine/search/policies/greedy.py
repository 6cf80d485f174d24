"""The greedy policy: a seat takes its best card by some values, or now and then any."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.game.occasions import IMPULSE, occasion
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size
from sushisweep.engine.game.view import Beliefs
from sushisweep.engine.scene import Evaluator, run
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.search.policies.uniform import Proposal
from sushisweep.engine.settings import Player, Settings
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.random_stream import RANDOM_RANGE, RandomStream, random_bits
from sushisweep.engine.simd.vectors import (
    Mask,
    floats,
    int8s,
    int32s,
    maximum,
    minimum,
    where,
)
from sushisweep.heuristics.purposes import Purpose


class Favourites(Struct):
    """Of one seat's hand, at the start of this turn."""

    best = lanes(np.int8)
    copies = lanes(np.int8)  # of that card
    second = lanes(np.int8)  # the best card once one of those is gone
    is_worth_pairing = lanes(np.int8)


class Greedy(Struct):
    randomness = lanes(np.float32, MAX_PLAYERS)  # each seat's share of random picks
    favourites = field(Favourites, MAX_PLAYERS)


@kernel
def _find_favourites(
    greedy: Greedy, evaluator: Evaluator, player: Player, game: Game, rules: Rules, seat: int,
    watched: Mask,
) -> None:  # fmt: skip
    scene, favourites, hand = evaluator.scene, greedy.favourites[seat], hand_of(game, rules, seat)
    scene.mover = seat
    run(evaluator, player, Purpose.FAVOURITES.value, game, watched)
    favourites.best = best = where(watched, scene.best, NO_CARD)
    held = int8s(0)
    for card in range(CARDS):
        held += where(best == card, hand[card], 0)
    favourites.copies = held
    favourites.second = where(watched, where(held > 1, best, scene.second), NO_CARD)
    favourites.is_worth_pairing = where(held > 1, scene.is_best_worth, scene.is_second_worth)


@inline
def _is_greedy(greedy: Greedy, stream: RandomStream, game: Game, seat: int, is_second: int) -> Mask:
    impulse = random_bits(stream, occasion(IMPULSE, game.round, game.turn, seat, is_second))
    return floats(int32s(impulse)) >= greedy.randomness[seat] * RANDOM_RANGE


@kernel
def propose_greedily(
    proposal: Proposal, greedy: Greedy, evaluator: Evaluator, player: Player, stream: RandomStream,
    game: Game, rules: Rules, seat: int, playing: Mask,
) -> None:  # fmt: skip
    """The best card, and a second to follow if that is worth the chopsticks."""
    _find_favourites(greedy, evaluator, player, game, rules, seat, playing)
    favourites = greedy.favourites[seat]
    pairs = (proposal.may_pair != 0) & (favourites.is_worth_pairing != 0)
    is_greedy = _is_greedy(greedy, stream, game, seat, 0)
    proposal.picks[0].card = where(is_greedy, favourites.best, NO_CARD)
    proposal.wants_second = where(is_greedy, int8s(pairs), proposal.wants_second)


@kernel
def propose_second_greedily(
    proposal: Proposal, greedy: Greedy, stream: RandomStream, game: Game, seat: int
) -> None:
    """Once the first card is down. A pair's cards share their values."""
    favourites = greedy.favourites[seat]
    card = where(game.seats[seat].first == favourites.best, favourites.second, favourites.best)
    is_greedy = _is_greedy(greedy, stream, game, seat, 1) & (proposal.second_from_tree == 0)
    proposal.picks[1].card = where(is_greedy, card, proposal.picks[1].card)


@kernel
def estimate_randomness(
    greedy: Greedy, decision: Decision, settings: Settings, players: int
) -> None:
    """Each opponent's share of random picks: the prior, moved by the picks seen in this game."""
    beliefs = decision.known.beliefs
    for seat in range(players):
        predicted = beliefs.greedy[seat] * settings.adaptation + (1 - settings.opponent_randomness)
        predicted /= beliefs.judged[seat] * settings.adaptation + 1.0
        share = minimum(maximum(1.0 - predicted, 0.0), 1.0)
        greedy.randomness[seat] = where(decision.seat == seat, settings.own_randomness, share)


@kernel
def watch_picks(
    beliefs: Beliefs, greedy: Greedy, evaluator: Evaluator, player: Player, game: Game,
    rules: Rules, viewer: int, watched: Mask,
) -> None:  # fmt: skip
    """Compare the picks being revealed with the policy's, once every hand is public."""
    size = np.float32(hand_size(game, rules))
    if game.turn < rules.players - 1:
        return
    evaluator.scene.viewer = viewer
    for seat in range(rules.players):
        if seat != viewer:
            favourites, picks = greedy.favourites[seat], game.seats[seat]
            _find_favourites(greedy, evaluator, player, game, rules, seat, watched)
            expected, luck = favourites.best, floats(favourites.copies) / size
            is_single = (picks.second == NO_CARD) & watched
            beliefs.greedy[seat] += where(is_single, floats(picks.first == expected) - luck, 0.0)
            beliefs.judged[seat] += where(is_single, 1.0 - luck, 0.0)
