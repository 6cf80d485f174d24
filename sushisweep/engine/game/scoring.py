"""What cards are worth, and who wins."""

from sushisweep.cards import (
    MAKI_FIRST,
    MAKI_SECOND,
    PUDDING_STAKE,
    ROUNDS,
    SASHIMI_POINTS,
    SASHIMI_SET,
    TEMPURA_POINTS,
    TEMPURA_SET,
)
from sushisweep.engine.game.state import DUMPLING_STEPS, Game, Rules, Seat, Table
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Lanes, Mask, Rows, int8s, int16s, maximum, minimum, where

_MORE_THAN_ALL_PUDDINGS = 16


@inline
def tempura_points(count: Lanes) -> Lanes:
    return count // TEMPURA_SET * TEMPURA_POINTS


@inline
def sashimi_points(count: Lanes) -> Lanes:
    return count // SASHIMI_SET * SASHIMI_POINTS


@inline
def dumpling_points(count: Lanes, rules: Rules) -> Lanes:
    last = DUMPLING_STEPS - 1
    points = maximum(count - last, 0) * rules.dumpling_steps[last]
    for earlier in range(last):
        points += where(count > earlier, rules.dumpling_steps[earlier], 0)
    return points


@inline
def table_points(table: Table, rules: Rules) -> Lanes:
    """Points that count as soon as the cards are laid: all but maki and puddings."""
    sets = tempura_points(table.tempura) + sashimi_points(table.sashimi)
    return sets + dumpling_points(table.dumplings, rules) + table.nigiri


@kernel
def score_of(seat: Seat, rules: Rules) -> Lanes:
    return seat.banked + int16s(table_points(seat.table, rules))


@inline
def _share(points: int, sharers: Lanes) -> Lanes:
    share = where(sharers == 1, points, points // 2)
    for count in range(3, 6):
        share = where(sharers == count, points // count, share)
    return share


@kernel
def maki_points(game: Game, rules: Rules, seat: int) -> Lanes:
    own = game.seats[seat].table.maki
    ahead = int8s(0)
    level = int8s(0)
    for other in range(rules.players):
        ahead += game.seats[other].table.maki > own
        level += game.seats[other].table.maki == own
    # A shared first place leaves no second: then at least two seats are ahead.
    points = where(ahead == 0, _share(MAKI_FIRST, level), _share(MAKI_SECOND, level))
    return where((own > 0) & (ahead < 2), points, 0)


@kernel
def pudding_points(game: Game, rules: Rules, seat: int) -> Lanes:
    own = game.seats[seat].table.puddings
    most = int8s(own)
    fewest = int8s(own)
    level = int8s(0)
    for other in range(rules.players):
        puddings = game.seats[other].table.puddings
        most = maximum(most, puddings)
        fewest = minimum(fewest, puddings)
        level += puddings == own
    share = where(most > fewest, _share(PUDDING_STAKE, level), 0)
    loses = (own == fewest) & (rules.players > 2)
    return where(own == most, share, where(loses, -share, 0))


@kernel
def points_by_source(points: Rows, game: Game, rules: Rules, seat: int) -> None:
    """Of the round that has just been played, in the order of POINT_SOURCES."""
    table = game.seats[seat].table
    points[0] = tempura_points(table.tempura)
    points[1] = sashimi_points(table.sashimi)
    points[2] = dumpling_points(table.dumplings, rules)
    points[3] = table.nigiri
    points[4] = maki_points(game, rules, seat)
    points[5] = 0
    if game.round == ROUNDS - 1:
        points[5] = pudding_points(game, rules, seat)


@inline
def _standing(seat: Seat) -> Lanes:
    return seat.banked * _MORE_THAN_ALL_PUDDINGS + int16s(seat.table.puddings)


@kernel
def placing(game: Game, rules: Rules, seat: int) -> tuple[Lanes, Lanes]:
    """How many opponents finish ahead of a seat, and how many level. Puddings break ties."""
    own = _standing(game.seats[seat])
    ahead = int8s(0)
    level = int8s(-1)
    for other in range(rules.players):
        theirs = _standing(game.seats[other])
        ahead += theirs > own
        level += theirs == own
    return ahead, level


@inline
def outcome(game: Game, rules: Rules, seat: int) -> tuple[Mask, Mask]:
    """Where a seat has won alone, and where it has lost."""
    ahead, level = placing(game, rules, seat)
    return (ahead == 0) & (level == 0), ahead > 0
