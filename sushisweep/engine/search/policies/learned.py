"""Rollouts by learned softmax policies, with a Bayesian model of the opponents.

tables.py holds a few policies. The searcher keeps a posterior over which of them each opponent
plays, and each playout draws one for each opponent from it.

A policy takes a card with a chance in proportion to exp(score). That is drawn by the Gumbel-max
trick: add Gumbel noise to each score, and take the highest.
"""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD
from sushisweep.engine.game.counters import POLICY_DRAW, TIE, counter, further_draw
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size
from sushisweep.engine.game.view import Beliefs
from sushisweep.engine.player import Player
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.search.options.halving import Schedule
from sushisweep.engine.search.policies.features import (
    Features,
    compute_shared_features,
    describe_cards,
)
from sushisweep.engine.search.policies.tables import (
    FEATURES,
    LEVELS,
    OWN,
    POLICIES,
    STAGE_OF_SIZE,
    STEPS_PER_NAT,
)
from sushisweep.engine.search.policies.uniform import Proposal
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.random_stream import RANDOM_RANGE, RandomStream, random_bits
from sushisweep.engine.simd.vectors import (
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
    minimum,
    where,
)

_NOT_HELD = -128
_LEVELS_PER_DRAW = 4
_SQUARINGS = 5
_PRIOR = 1 / POLICIES


class Learned(Struct):
    features = field(Features)
    policy = lanes(np.int8, MAX_PLAYERS)  # in this playout
    policies = field(np.int32, MAX_PLAYERS)  # the set of those, one bit each
    scores = lanes(np.int8, CARDS)
    own_scores = lanes(np.int8, CARDS)  # of the searcher's latest proposal
    noisy = lanes(np.int8, MAX_PLAYERS, CARDS)
    chances = lanes(np.float32, POLICIES)


@kernel
def sample_policies(
    learned: Learned, decision: Decision, stream: RandomStream, players: int
) -> None:
    for seat in range(players):
        left = floats(int32s(random_bits(stream, counter(TIE, 0, 1, seat, 0)))) / RANDOM_RANGE
        policy = int8s(0)
        for kind in range(POLICIES - 1):
            left -= decision.known.beliefs.belief[seat][kind] + _PRIOR
            policy += left >= 0.0
        learned.policy[seat] = policy = where(decision.seat == seat, OWN, policy)
        learned.policies[seat] = 0
        for kind in range(POLICIES):
            learned.policies[seat] |= any_of((policy == kind) & (decision.asked != 0)) << kind


@kernel
def _score_cards(learned: Learned, player: Player, kind: int, stage: int, lanes: Mask) -> None:
    tables = player.policies[kind].scores[stage]
    for card in range(CARDS):
        score = int8s(0)
        for feature in range(FEATURES):
            score += look_up(tables[card][feature], learned.features.levels[card][feature])
        learned.scores[card] = where(lanes, score, learned.scores[card])


@inline
def _best(scores: Rows, hand: Rows, taken: Lanes) -> tuple[Lanes, Lanes]:
    best = int8s(NO_CARD)
    top = int8s(_NOT_HELD)
    for card in range(CARDS):
        score = where(hand[card] - (taken == card) > 0, scores[card], _NOT_HELD)
        best = where(score > top, card, best)
        top = maximum(score, top)
    return best, top


@kernel
def propose_as_learned(
    proposal: Proposal,
    learned: Learned,
    player: Player,
    stream: RandomStream,
    game: Game,
    rules: Rules,
    seat: int,
    is_own: Mask,
) -> None:
    """After `compute_shared_features`."""
    stage = STAGE_OF_SIZE[hand_size(game, rules)]
    bar = int8s(0)
    noisy = learned.noisy[seat]
    describe_cards(learned.features, game, rules, seat)
    for kind in each(learned.policies[seat]):
        has_it = learned.policy[seat] == kind
        _score_cards(learned, player, kind, stage, has_it)
        bar = where(has_it, player.policies[kind].pair_bar[stage], bar)
    for group in range(CARDS // _LEVELS_PER_DRAW):
        bits = random_bits(
            stream, further_draw(counter(POLICY_DRAW, game.round, game.turn, seat, 0), group)
        )
        for card in range(group * _LEVELS_PER_DRAW, (group + 1) * _LEVELS_PER_DRAW):
            level = int8s(bits % LEVELS)
            bits = bits // LEVELS
            own = look_up(player.own_noise, level)
            theirs = look_up(player.rival_noise, level)
            learned.own_scores[card] = where(is_own, learned.scores[card], learned.own_scores[card])
            noisy[card] = learned.scores[card] + where(is_own, own, theirs)
    hand = hand_of(game, rules, seat)
    proposal.picks[0].card = card = _best(noisy, hand, int8s(NO_CARD))[0]
    if any_of(proposal.may_pair != 0):
        bar += where(is_own, int8s(np.int32(player.rollout.own_pair_bar * STEPS_PER_NAT)), 0)
        proposal.wants_second = (proposal.may_pair != 0) & (_best(noisy, hand, card)[1] > bar)


@kernel
def propose_second_as_learned(
    proposal: Proposal, learned: Learned, game: Game, rules: Rules, seat: int
) -> None:
    card, _ = _best(learned.noisy[seat], hand_of(game, rules, seat), int8s(game.seats[seat].first))
    proposal.picks[1].card = where(proposal.second_from_tree == 0, card, proposal.picks[1].card)


@kernel
def add_root_priors(
    learned: Learned, schedule: Schedule, decision: Decision, weight: float
) -> None:
    """Start each choice's total at its weighted log odds, which count less as playouts add up."""
    for lane in each(decision.asked != 0):
        for choice in range(2 * CARDS):
            score = learned.own_scores[choice % CARDS][lane]
            schedule.roots[lane].prior[choice] = weight * score / STEPS_PER_NAT
            schedule.roots[lane].total[choice] = schedule.roots[lane].prior[choice]


@inline
def _odds(deficit: Lanes) -> Lanes:
    """exp(-deficit), as (1 + deficit / n) ** -n. Unlike a library's, it is the same everywhere."""
    power = 1.0 + minimum(deficit, 40.0) / (1 << _SQUARINGS)
    for _ in range(_SQUARINGS):
        power *= power
    return 1.0 / power


@inline
def _chance_of(scores: Rows, hand: Rows, picked: Lanes) -> Lanes:
    _, top = _best(scores, hand, int8s(NO_CARD))
    total = floats(0.0)
    own = floats(0.0)
    for card in range(CARDS):
        odds = _odds((floats(top) - floats(scores[card])) / STEPS_PER_NAT)
        total += where(hand[card] > 0, odds, 0.0)
        own = where(picked == card, odds, own)
    return own / total


@kernel
def update_beliefs(
    beliefs: Beliefs,
    learned: Learned,
    player: Player,
    game: Game,
    rules: Rules,
    viewer: int,
    active: Mask,
) -> None:
    """Bayes' rule on the picks being revealed.

    The viewer can work out every earlier hand of a round once it has held them all. Until then,
    what the picks show is kept from its searches.
    """
    stage = STAGE_OF_SIZE[hand_size(game, rules)]
    trust = min(player.rollout.adaptation, 1.0)
    compute_shared_features(learned.features, game, rules)
    for seat in range(rules.players):
        if seat == viewer:
            continue
        hand = hand_of(game, rules, seat)
        pending = beliefs.pending[seat]
        expected = floats(0.0)
        describe_cards(learned.features, game, rules, seat)
        for kind in range(POLICIES):
            _score_cards(learned, player, kind, stage, active)
            learned.chances[kind] = _chance_of(learned.scores, hand, int8s(game.seats[seat].first))
            expected += learned.chances[kind] * (pending[kind] + _PRIOR)
        is_telling = active & (game.seats[seat].second == NO_CARD) & (expected > 0.0)
        for kind in range(POLICIES):
            change = (pending[kind] + _PRIOR) * (learned.chances[kind] / expected - 1.0) * trust
            pending[kind] += where(is_telling, change, 0.0)
            if game.turn + 1 >= rules.players - 1:
                beliefs.belief[seat][kind] = pending[kind]
