"""The greedy policy: a seat takes its best card by some values, or now and then any."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.evaluators.built_in import own_worth, worth_after
from sushisweep.engine.evaluators.evaluate import evaluate, evaluate_after, has_card_value, has_file
from sushisweep.engine.evaluators.interpreter import Evaluator, run
from sushisweep.engine.evaluators.paper import size_up
from sushisweep.engine.game.occasions import IMPULSE, occasion
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size
from sushisweep.engine.game.view import Beliefs
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.search.policies.card_values import (
    Supply,
    count_supply,
    guided_values,
    time_left,
)
from sushisweep.engine.search.policies.uniform import Proposal
from sushisweep.engine.settings import GUIDED_POLICY, Player, Settings
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import GROUP, LANES, Struct, field, lanes
from sushisweep.engine.simd.random_stream import RANDOM_RANGE, RandomStream, random_bits
from sushisweep.engine.simd.vectors import (
    Mask,
    Rows,
    any_of,
    floats,
    in_groups,
    int8s,
    int32s,
    maximum,
    minimum,
    one_if_less,
    unless_zero,
    where,
)

_WORTHLESS = -1e9


class Favourites(Struct):
    """Of one seat's hand, at the start of this turn."""

    best = lanes(np.int8)
    copies = lanes(np.int8)  # of that card
    second = lanes(np.int8)  # the best card once one of those is gone
    best_value = lanes(np.float32)
    second_value = lanes(np.float32)


class Greedy(Struct):
    randomness = lanes(np.float32, MAX_PLAYERS)  # each seat's share of random picks
    supply = field(Supply)
    favourites = field(Favourites, MAX_PLAYERS)
    values = lanes(np.float32, CARDS)
    own_values = lanes(np.float32, CARDS)


@inline
def _is_guided(player: Player) -> bool:
    return player.settings.rollout_policy == GUIDED_POLICY and not has_card_value(player)


@inline
def start_turn(greedy: Greedy, player: Player, game: Game, rules: Rules) -> None:
    if _is_guided(player):
        count_supply(greedy.supply, game, rules)


@kernel
def _rank_cards(favourites: Favourites, values: Rows, hand: Rows, watched: Rows) -> None:
    """In floats throughout, since narrowing each comparison to a mask would cost more."""
    for group in range(LANES // GROUP):
        if not any_of(in_groups(watched)[group] != 0):
            continue
        zero = floats(in_groups(hand[0])[group] * 0)
        top = following = worthless = zero + _WORTHLESS
        best = runner_up = zero + NO_CARD
        for card in range(CARDS):
            copies, this = floats(in_groups(hand[card])[group]), zero + card
            value = unless_zero(copies, in_groups(values[card])[group], worthless)
            beats_best, beats_next = one_if_less(top, value), one_if_less(following, value)
            runner_up = unless_zero(beats_best, best, unless_zero(beats_next, this, runner_up))
            following = maximum(minimum(value, top), following)
            best, top = unless_zero(beats_best, this, best), maximum(value, top)
        in_groups(favourites.best)[group] = int8s(best)
        in_groups(favourites.second)[group] = int8s(runner_up)
        in_groups(favourites.best_value)[group] = top
        in_groups(favourites.second_value)[group] = following
    held = int8s(0)
    for card in range(CARDS):
        held += where(favourites.best == card, hand[card], 0)
    favourites.copies = held
    favourites.second = where(held > 1, favourites.best, favourites.second)
    favourites.second_value = where(held > 1, favourites.best_value, favourites.second_value)


@kernel
def _find_favourites(
    greedy: Greedy, evaluator: Evaluator, player: Player, game: Game, rules: Rules, seat: int
) -> None:
    settings, values, work = player.settings, greedy.values, evaluator.appraisal
    if _is_guided(player):
        # The searcher sees further than it takes its opponents to.
        is_own = work.viewer == seat
        sight = settings.opponent_foresight if any_of(~is_own) else np.float32(1)
        guided_values(values, greedy.supply, game, rules, settings, seat, sight)
        if any_of(is_own) and any_of(~is_own):
            guided_values(
                greedy.own_values, greedy.supply, game, rules, settings, seat, np.float32(1)
            )
            for card in range(CARDS):
                values[card] = where(is_own, greedy.own_values[card], values[card])
    elif has_card_value(player):
        run(evaluator, player.program.card_value[seat], player, game, rules)
        greedy.values = evaluator.results
    elif has_file(player):
        before = evaluate(evaluator, player, game, rules, seat)
        for card in range(CARDS):
            values[card] = (
                evaluate_after(evaluator, player, game, rules, seat, int8s(card)) - before
            )
    else:
        size_up(work.prospect, game, rules, seat)
        before = own_worth(work.prospect, rules, settings)
        for card in range(CARDS):
            if any_of(work.prospect.hand[card] > 0):
                values[card] = (
                    worth_after(work, work.prospect, rules, settings, int8s(card)) - before
                )
    _rank_cards(greedy.favourites[seat], values, hand_of(game, rules, seat), evaluator.watched)


@inline
def _is_greedy(greedy: Greedy, stream: RandomStream, game: Game, seat: int, is_second: int) -> Mask:
    impulse = random_bits(stream, occasion(IMPULSE, game.round, game.turn, seat, is_second))
    return floats(int32s(impulse)) >= greedy.randomness[seat] * RANDOM_RANGE


@kernel
def propose_greedily(
    proposal: Proposal, greedy: Greedy, evaluator: Evaluator, player: Player, stream: RandomStream,
    game: Game, rules: Rules, seat: int,
) -> None:  # fmt: skip
    """The best card, and a second to follow if that is worth the chopsticks."""
    _find_favourites(greedy, evaluator, player, game, rules, seat)
    favourites = greedy.favourites[seat]
    pairs = proposal.may_pair != 0
    if any_of(pairs):
        bar = (
            player.settings.value_chopsticks_kept * time_left(game, rules)
            if _is_guided(player)
            else 0.0
        )
        pairs &= favourites.second_value > bar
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
    rules: Rules, viewer: int,
) -> None:  # fmt: skip
    """Compare the picks being revealed with the policy's, in the lanes that the evaluator watches.

    Only once every hand is public.
    """
    size = np.float32(hand_size(game, rules))
    if game.turn < rules.players - 1:
        return
    evaluator.appraisal.viewer = viewer
    start_turn(greedy, player, game, rules)
    for seat in range(rules.players):
        if seat != viewer:
            favourites, picks = greedy.favourites[seat], game.seats[seat]
            _find_favourites(greedy, evaluator, player, game, rules, seat)
            expected, luck = favourites.best, floats(favourites.copies) / size
            is_single = (picks.second == NO_CARD) & (evaluator.watched != 0)
            beliefs.greedy[seat] += where(is_single, floats(picks.first == expected) - luck, 0.0)
            beliefs.judged[seat] += where(is_single, 1.0 - luck, 0.0)
