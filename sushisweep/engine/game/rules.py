"""How a game moves on. Matches, searches and replays all go through these functions."""

from sushisweep.cards import (
    CARDS,
    CHOPSTICKS,
    DUMPLING,
    EGG,
    MAKI1,
    MAKI3,
    NO_CARD,
    POINT_SOURCES,
    PUDDING,
    ROUNDS,
    SASHIMI,
    SQUID,
    TEMPURA,
    WASABI,
    WASABI_FACTOR,
)
from sushisweep.engine.game.scoring import maki_points, points_by_source, pudding_points, score_of
from sushisweep.engine.game.state import Game, Rules, Seat, Table, hand_of, hand_size
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Lanes, Mask, Rows, any_of, int8s, int16s, where

BEYOND = 127  # the end of any hand or pile
_SOURCES = len(POINT_SOURCES)


@inline
def card_at(cards: Rows, position: Lanes) -> Lanes:
    """The card at a position of a hand or pile that is sorted by kind."""
    card = int8s(CARDS - 1)
    passed = int8s(0)
    for kind in range(CARDS - 1):
        passed += cards[kind]
        card -= position < passed  # AVX2 has no `<=` for bytes
    return card


@inline
def card_after(cards: Rows, taken: Lanes, position: Lanes) -> Lanes:
    """`card_at`, with one card taken out first."""
    card = int8s(CARDS - 1)
    passed = int8s(0)
    for kind in range(CARDS - 1):
        passed += cards[kind] - (taken == kind)
        card -= position < passed
    return card


@inline
def copy_without(target: Rows, cards: Rows, card: Lanes) -> None:
    for kind in range(CARDS):
        target[kind] = cards[kind] - (card == kind)


@kernel
def draw(pile: Rows, positions: Rows, count: int, hand: Rows) -> None:
    """Each position is in what is left of the sorted pile. One beyond its end draws nothing."""
    taken_before = int8s(0)
    up_to = int8s(0)
    for kind in range(CARDS):
        up_to += pile[kind]
        left = up_to  # of this kind and the earlier ones
        for drawn in range(count):
            left -= positions[drawn] < left
        taken = up_to - left
        pile[kind] -= taken - taken_before
        hand[kind] += taken - taken_before
        taken_before = taken


@inline
def may_use_chopsticks(game: Game, rules: Rules, seat: int) -> Mask:
    return (game.seats[seat].table.chopsticks > 0) & (hand_size(game, rules) > 1)


@inline
def lay(table: Table, card: Lanes) -> None:
    """NO_CARD changes nothing."""
    is_nigiri = (card >= EGG) & (card <= SQUID)
    on_wasabi = is_nigiri & (table.wasabi > 0)
    face_value = where(is_nigiri, card - (EGG - 1), 0)
    table.nigiri += where(on_wasabi, face_value * WASABI_FACTOR, face_value)
    table.wasabi = table.wasabi + (card == WASABI) - on_wasabi
    table.maki += where((card >= MAKI1) & (card <= MAKI3), card - (MAKI1 - 1), 0)
    table.tempura += card == TEMPURA
    table.sashimi += card == SASHIMI
    table.dumplings += card == DUMPLING
    table.chopsticks += card == CHOPSTICKS
    table.puddings += card == PUDDING


@inline
def move_to_table(hand: Rows, table: Table, card: Lanes) -> None:
    copy_without(hand, hand, card)
    lay(table, card)


@kernel
def _record_picks(game: Game, rules: Rules, playing: Mask) -> None:
    for index in range(rules.players):
        seat = game.seats[index]
        table = game.records[index].table
        for kind in range(CARDS):
            laid = where(playing, int8s(seat.first == kind) + (seat.second == kind), 0)
            if kind == CHOPSTICKS:
                laid -= playing & (seat.second != NO_CARD)
            table[kind] += laid
            game.shown[kind] += laid


@kernel
def _record_round(game: Game, rules: Rules, playing: Mask) -> None:
    for index in range(rules.players):
        record = game.records[index]
        points_by_source(record.latest, game, rules, index)
        for source in range(_SOURCES):
            record.points[source] += int16s(where(playing, record.latest[source], 0))
        for kind in range(CARDS):
            record.table[kind] = where(playing, 0, record.table[kind])


@inline
def _return_chopsticks(table: Table, hand: Rows, second: Lanes) -> None:
    """Those that were used for a second card go back into the hand."""
    hand[CHOPSTICKS] += second != NO_CARD
    table.chopsticks -= second != NO_CARD


@inline
def end_turn(game: Game, rules: Rules, playing: Mask) -> None:
    """Once every seat's picks are laid, the hands pass on."""
    if not game.skips_records:
        _record_picks(game, rules, playing)
    game.turn += 1
    game.lane_turn += playing


@inline
def reveal(game: Game, rules: Rules, playing: Mask) -> None:
    """Lay every seat's picks, and end the turn."""
    for index in range(rules.players):
        seat = game.seats[index]
        hand = hand_of(game, rules, index)
        move_to_table(hand, seat.table, where(playing, seat.first, NO_CARD))
        second = where(playing, seat.second, NO_CARD)
        if any_of(second != NO_CARD):
            move_to_table(hand, seat.table, second)
            _return_chopsticks(seat.table, hand, second)
    end_turn(game, rules, playing)


@inline
def pick_and_lay(seat: Seat, hand: Rows, first_at: Lanes, second_at: Lanes) -> None:
    """In one pass over the sorted hand. A position beyond its end picks nothing."""
    first = int8s(NO_CARD)
    second = int8s(NO_CARD)
    first_left, second_left = int8s(first_at), int8s(second_at)
    taken = int8s(0)
    for kind in range(CARDS):
        first_left -= hand[kind]
        second_left -= hand[kind]
        has_first = first_left < 0
        has_second = second_left < 0
        first = first - has_first
        second = second - has_second
        before = taken
        taken = int8s(0) - has_first - has_second
        hand[kind] += taken - before
    seat.first = first
    seat.second = second
    lay(seat.table, first)
    lay(seat.table, second)
    _return_chopsticks(seat.table, hand, second)


@kernel
def end_round(game: Game, rules: Rules, playing: Mask) -> None:
    """Bank the round's points and clear the tables. The last round scores the puddings too."""
    if not game.skips_records:
        _record_round(game, rules, playing)
    for index in range(rules.players):
        seat = game.seats[index]
        majorities = maki_points(game, rules, index)
        if game.round == ROUNDS - 1:
            majorities += pudding_points(game, rules, index)
        seat.banked = where(playing, score_of(seat, rules) + int16s(majorities), seat.banked)
    for index in range(rules.players):
        table = game.seats[index].table
        table.tempura = where(playing, 0, table.tempura)
        table.sashimi = where(playing, 0, table.sashimi)
        table.dumplings = where(playing, 0, table.dumplings)
        table.maki = where(playing, 0, table.maki)
        table.nigiri = where(playing, 0, table.nigiri)
        table.wasabi = where(playing, 0, table.wasabi)
        table.chopsticks = where(playing, 0, table.chopsticks)
    game.round += 1
    game.turn = 0
    game.lane_round += playing
    game.lane_turn = where(playing, 0, game.lane_turn)
