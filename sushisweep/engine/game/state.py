"""A block of games in memory. Hands and tables are counts of cards, with one lane per game."""

import numpy as np

from sushisweep.cards import CARDS, HAND_PLUS_PLAYERS, MAX_PLAYERS, POINT_SOURCES, RULE_SETS
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Lanes, Rows, where

DUMPLING_STEPS = 6


class Rules(Struct):
    players = field(np.int32)
    deck = field(np.int32, CARDS)
    dumpling_steps = field(np.int32, DUMPLING_STEPS)


class Table(Struct):
    """What lies in front of one seat."""

    tempura = lanes(np.int8)
    sashimi = lanes(np.int8)
    dumplings = lanes(np.int8)
    maki = lanes(np.int8)  # icons
    nigiri = lanes(np.int8)  # points, wasabi included
    wasabi = lanes(np.int8)  # still free
    chopsticks = lanes(np.int8)
    puddings = lanes(np.int8)  # of the whole game


class Seat(Struct):
    table = field(Table)
    banked = lanes(np.int16)  # points of finished rounds
    first = lanes(np.int8)  # the face-down pick, which stays in the hand until it is revealed
    second = lanes(np.int8)  # NO_CARD unless chopsticks are used


class SeatRecord(Struct):
    """What only heuristic files read of a seat."""

    table = lanes(np.int8, CARDS)
    taken = lanes(np.int8, CARDS)  # in the real game
    points = lanes(np.int16, len(POINT_SOURCES))  # of finished rounds
    latest = lanes(np.int8, len(POINT_SOURCES))  # of the last of those


class PlayoutCounts(Struct):
    """A file's `game.playout`. A turn's picks are added once it is revealed, or at the end."""

    iteration = lanes(np.int32)
    tree_picks = lanes(np.int8)
    rollout_picks = lanes(np.int8)


class Game(Struct):
    """Lanes advance in lockstep. In a playout some stop early, and keep their last state."""

    round = field(np.int32)
    turn = field(np.int32)
    lane_round = lanes(np.int8)
    lane_turn = lanes(np.int8)
    seats = field(Seat, MAX_PLAYERS)
    hands = lanes(np.int8, MAX_PLAYERS, CARDS)  # by the seat first dealt; they never move
    skips_records = field(np.int32)  # a playout keeps these only if a file reads them
    records = field(SeatRecord, MAX_PLAYERS)
    shown = lanes(np.int8, CARDS)  # on a table, or discarded
    playout = field(PlayoutCounts)  # 0 outside a tree search


CLOCK = ("round", "turn", "lane_round", "lane_turn", "playout")  # what `copy_clock` copies


def write_rules(rules: Rules, name: str, players: int) -> None:
    rules.players = players
    rules.deck = RULE_SETS[name].deck
    rules.dumpling_steps = RULE_SETS[name].dumpling_steps


@inline
def turns_per_round(rules: Rules) -> int:
    return HAND_PLUS_PLAYERS - rules.players


@inline
def hand_size(game: Game, rules: Rules) -> int:
    return turns_per_round(rules) - game.turn


@inline
def hand_of(game: Game, rules: Rules, seat: int) -> Rows:
    """After each turn, seat s receives the hand of seat s + 1."""
    return game.hands[np.uint32(seat + game.turn) % np.uint32(rules.players)]


@inline
def passes_until_seen(rules: Rules, viewer: int, holder: int) -> int:
    """From this turn of a round on, `viewer` has held the hand that `holder` holds."""
    return viewer - holder + (rules.players if viewer < holder else 0)


@inline
def passes_until_each_sees(rules: Rules, viewers: Lanes, holder: int) -> Lanes:
    return viewers - holder + where(viewers < holder, rules.players, 0)


@inline
def copy_clock(target: Game, source: Game) -> None:
    target.round = source.round
    target.turn = source.turn
    target.lane_round = source.round
    target.lane_turn = source.turn
    target.playout = source.playout


@inline
def copy_game(target: Game, source: Game, rules: Rules) -> None:
    copy_clock(target, source)
    for seat in range(rules.players):
        target.seats[seat] = source.seats[seat]
        target.hands[seat] = source.hands[seat]
    target.skips_records = source.skips_records
    if not source.skips_records:
        target.shown = source.shown
        for seat in range(rules.players):
            target.records[seat] = source.records[seat]
