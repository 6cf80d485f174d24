"""What one seat has seen. A search is given a View and never the real game."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD, POINT_SOURCES
from sushisweep.engine.game.state import Game, Rules, Table, hand_of, passes_until_seen
from sushisweep.engine.search.policies.tables import POLICIES
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Rows

_SOURCES = len(POINT_SOURCES)


class Beliefs(Struct):
    """How each seat has picked so far, as one observer judges it."""

    greedy = lanes(np.float32, MAX_PLAYERS)  # picks that the policy predicted, less chance
    judged = lanes(np.float32, MAX_PLAYERS)  # picks seen, less those matched by chance
    belief = lanes(np.float32, MAX_PLAYERS, POLICIES)  # that it has each policy, less the prior
    pending = lanes(np.float32, MAX_PLAYERS, POLICIES)  # the same, with hands that are still unseen


class View(Struct):
    game = field(Game)  # unseen hands are empty, and no other seat has picked
    unseen = lanes(np.int8, CARDS)  # the pile and the unseen hands together
    beliefs = field(Beliefs)


@inline
def _copy_table(target: Table, slot: int, source: Table, lane: int) -> None:
    target.tempura[slot] = source.tempura[lane]
    target.sashimi[slot] = source.sashimi[lane]
    target.dumplings[slot] = source.dumplings[lane]
    target.maki[slot] = source.maki[lane]
    target.nigiri[slot] = source.nigiri[lane]
    target.wasabi[slot] = source.wasabi[lane]
    target.chopsticks[slot] = source.chopsticks[lane]
    target.puddings[slot] = source.puddings[lane]


@kernel
def _copy_records(target: Game, slot: int, source: Game, lane: int, players: int) -> None:
    for card in range(CARDS):
        target.shown[card][slot] = source.shown[card][lane]
    for seat in range(players):
        copy = target.records[seat]
        record = source.records[seat]
        for card in range(CARDS):
            copy.table[card][slot] = record.table[card][lane]
            copy.taken[card][slot] = record.taken[card][lane]
        for place in range(_SOURCES):
            copy.points[place][slot] = record.points[place][lane]


@kernel
def observe(
    view: View,
    slot: int,
    viewer: int,
    game: Game,
    pile: Rows,
    beliefs: Beliefs,
    lane: int,
    rules: Rules,
) -> None:
    """Put what `viewer` knows of the game in `lane` into lane `slot` of a view."""
    seen = view.game
    seen.round = game.round
    seen.turn = game.turn
    if not seen.skips_records:
        _copy_records(seen, slot, game, lane, rules.players)
    for card in range(CARDS):
        view.unseen[card][slot] = pile[card][lane]
    for holder in range(rules.players):
        target = seen.seats[holder]
        source = game.seats[holder]
        _copy_table(target.table, slot, source.table, lane)
        target.banked[slot] = source.banked[lane]
        target.first[slot] = source.first[lane] if holder == viewer else NO_CARD
        view.beliefs.greedy[holder][slot] = beliefs.greedy[holder][lane]
        view.beliefs.judged[holder][slot] = beliefs.judged[holder][lane]
        for policy in range(POLICIES):
            view.beliefs.belief[holder][policy][slot] = beliefs.belief[holder][policy][lane]
        is_known = passes_until_seen(rules, viewer, holder) <= game.turn
        seen_hand = hand_of(seen, rules, holder)
        hand = hand_of(game, rules, holder)
        for card in range(CARDS):
            seen_hand[card][slot] = hand[card][lane] if is_known else 0
            view.unseen[card][slot] += 0 if is_known else hand[card][lane]
