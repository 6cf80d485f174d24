"""Pruning a node's choices by the action graph. docs/action-graph.md describes the method.

An edge u -> v says that move v need not be searched while u is legal. Only the sources, the moves
that no edge points to, are offered. Widening admits the others in topological order (Kahn 1962).
Vertices are whole moves. A single card and a pair never share an edge, so they are sorted apart.
"""

import numpy as np

from sushisweep.agents.edges import FACT_BITS
from sushisweep.cards import (
    CARDS,
    NO_CARD,
    ROUNDS,
    SASHIMI,
    SASHIMI_SET,
    TEMPURA,
    TEMPURA_SET,
    WASABI,
)
from sushisweep.engine.game.rules import may_use_chopsticks
from sushisweep.engine.game.state import Game, Rules, hand_of, hand_size, passes_until_seen
from sushisweep.engine.plan import LEGAL_COUNTS
from sushisweep.engine.player import Player
from sushisweep.engine.search.options.graph_tables import Context, Situation
from sushisweep.engine.search.tree import Tree
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Lanes, Mask, each, int8s, int16s, minimum, where

FREE_WASABI = FACT_BITS["free_wasabi"]
SPARE_WASABI = FACT_BITS["spare_wasabi"]
HAND_RETURNS = FACT_BITS["hand_returns"]
WASABI_MAY_COME = FACT_BITS["wasabi_may_come"]
TEMPURA_DEAD = FACT_BITS["tempura_dead"]
SASHIMI_DEAD = FACT_BITS["sashimi_dead"]
LAST_PICKS = FACT_BITS["last_picks"]
LAST_ROUND = FACT_BITS["last_round"]


class Offer(Struct):
    """What the action graph reads of the mover's position."""

    kinds = lanes(np.int16)  # in the hand, one bit each
    doubles = lanes(np.int16)
    facts = lanes(np.int16)
    first = lanes(np.int8)  # the card already picked, or NO_CARD
    pairs_allowed = lanes(np.int8)
    waiting = field(np.int32, CARDS)  # for each first card, the second cards not yet sorted
    blocked = field(np.int32, CARDS)


@inline
def _flag(holds: Mask, bit: int) -> Lanes:
    return where(holds, int16s(bit), 0)


@inline
def _may_be_in_hands(game: Game, rules: Rules, seat: int, card: int) -> Lanes:
    """The most copies that can be in circulation, for all that the seat knows."""
    copies = int8s(0)
    for holder in range(rules.players):
        is_known = passes_until_seen(rules, seat, holder) <= game.turn
        copies += hand_of(game, rules, holder)[card] if is_known else int8s(hand_size(game, rules))
    return copies


@kernel
def describe_position(offer: Offer, game: Game, rules: Rules, seat: int, first: Lanes) -> None:
    hand = hand_of(game, rules, seat)
    table = game.seats[seat].table
    size = hand_size(game, rules)
    kinds = int16s(0)
    doubles = int16s(0)
    for card in range(CARDS):
        kinds |= _flag(hand[card] > 0, 1 << card)
        doubles |= _flag(hand[card] > 1, 1 << card)
    offer.kinds = kinds
    offer.doubles = doubles
    offer.first = first
    offer.pairs_allowed = may_use_chopsticks(game, rules, seat)

    picks_left = table.chopsticks + size
    tempura = minimum(_may_be_in_hands(game, rules, seat, TEMPURA), picks_left)
    sashimi = minimum(_may_be_in_hands(game, rules, seat, SASHIMI), picks_left)
    offer.facts = (
        _flag(table.wasabi > 0, FREE_WASABI)
        | _flag(table.wasabi > 1, SPARE_WASABI)
        | _flag(_may_be_in_hands(game, rules, seat, WASABI) > 0, WASABI_MAY_COME)
        | _flag(table.tempura % TEMPURA_SET + tempura < TEMPURA_SET, TEMPURA_DEAD)
        | _flag(table.sashimi % SASHIMI_SET + sashimi < SASHIMI_SET, SASHIMI_DEAD)
        | (HAND_RETURNS if size > rules.players else 0)
        | (LAST_PICKS if size <= 2 else 0)
        | (LAST_ROUND if game.round == ROUNDS - 1 else 0)
    )


@inline
def _take_source_pairs(offer: Offer, context: Context, situation: Situation, first: int) -> int:
    """Remove the waiting pairs that no waiting pair points to. Returns the choices they use."""
    waiting, blocked = offer.waiting, offer.blocked
    blocked_firsts = 0
    for card in range(CARDS):
        blocked[card] = 0
        blocked_firsts |= (waiting[card] != 0) << card
    for a in each(blocked_firsts):
        for b in each(waiting[a]):
            blocked[a] |= situation.beats[b]
        for worse in each(situation.beats[a]):
            blocked[worse] |= waiting[a]
        for b in each(waiting[a] & context.comes_before[a]):
            blocked[b] |= 1 << a
    choices = 0
    for a in each(blocked_firsts):
        sources = waiting[a] & ~blocked[a]
        waiting[a] &= blocked[a]
        if first == NO_CARD:
            choices |= (sources != 0) << (CARDS + a)
        elif first == a:
            choices = sources
    return choices


@inline
def _seconds_to(offer: Offer, first: int, lane: int) -> int:
    """The set of cards that can follow this one in a pair."""
    used_up = (1 << first) & ~offer.doubles[lane]
    return offer.kinds[lane] & ~used_up


@inline
def _legal_choices(offer: Offer, lane: int) -> int:
    kinds = offer.kinds[lane]
    if offer.first[lane] != NO_CARD:
        return _seconds_to(offer, offer.first[lane], lane)
    return kinds | kinds << CARDS if offer.pairs_allowed[lane] else kinds


@inline
def _offered_choices(offer: Offer, player: Player, lane: int, admitted: int) -> int:
    """The choices that start a source move, and `admitted` more in topological order."""
    kinds = offer.kinds[lane]
    first = offer.first[lane]
    context = player.contexts[offer.facts[lane]]
    situation = player.situations[context.situations + kinds]
    has_pairs = offer.pairs_allowed[lane] != 0
    if not has_pairs and admitted == 0:
        return situation.sources

    if admitted == 0 and first == NO_CARD and situation.sources == kinds:  # only order prunes
        offered = kinds
        for card in each(kinds):
            seconds = _seconds_to(offer, card, lane) & ~context.comes_after[card]
            offered |= (seconds != 0) << (CARDS + card)
        return offered

    singles = kinds if first == NO_CARD else 0
    legal = _legal_choices(offer, lane)
    if has_pairs:
        for card in range(CARDS):
            offer.waiting[card] = _seconds_to(offer, card, lane) if kinds >> card & 1 else 0
    offered = 0
    while offered == 0 or (admitted > 0 and offered != legal):
        beaten = 0
        for card in each(singles):
            beaten |= situation.beats[card]
        layer = singles & ~beaten
        singles &= beaten
        if has_pairs:
            layer |= _take_source_pairs(offer, context, situation, first)
        if offered == 0:
            offered = layer
            continue
        for choice in each(layer & ~offered):
            offered |= (admitted > 0) << choice
            admitted -= 1
    return offered


@kernel
def offer_kinds(tree: Tree, offer: Offer, player: Player, is_at_root: int, here: Mask) -> None:
    """Set `tree.offered`. A node keeps its answer for as long as that cannot change."""
    widening = player.expansion.graph_widening
    offers_vary = player.expansion.choices_vary != 0 and not is_at_root
    for lane in each(here):
        index = tree.node[lane]
        node = tree.pages[index]
        visits = node.node_visits if index else 0
        is_due = widening > 0 and visits % widening == 0
        if index == 0 or is_due or offers_vary:
            node.offered = _offered_choices(
                offer, player, lane, visits // widening if widening else 0
            )
        tree.offered[lane] = node.offered
    if player.plan.statistics & LEGAL_COUNTS:
        for lane in each(here):
            tree.legal[lane] = _legal_choices(offer, lane)
