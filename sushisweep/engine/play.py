"""Playing blocks of real games to the end. Every lane of every block has the same seating."""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS, NO_CARD, POINT_SOURCES, ROUNDS
from sushisweep.engine.dice import scramble
from sushisweep.engine.game.rules import draw, end_round, reveal
from sushisweep.engine.game.scoring import (
    dumpling_points,
    maki_points,
    placing,
    pudding_points,
    sashimi_points,
    tempura_points,
)
from sushisweep.engine.game.state import Game, Rules, hand_size, turns_per_round
from sushisweep.engine.game.view import Habits, observe
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES, Struct, field, lanes, pointer
from sushisweep.engine.search.decide import decide
from sushisweep.engine.search.occasions import DEAL, PICK, occasion
from sushisweep.engine.search.policy import watch_picks
from sushisweep.engine.search.settings import RANDOM_POLICY, Player
from sushisweep.engine.search.workspace import Effort, Search
from sushisweep.engine.vectors import each, int16s, uint32s

_TRACE_MULTIPLIER = 0x01000193  # FNV's prime


class Block(Struct):
    game = field(Game)
    pile = lanes(np.int8, CARDS)
    live = lanes(np.int8)  # 1 in the lanes that hold a game
    number = lanes(np.int64)  # of the game in its match
    seed = lanes(np.int64)
    due = lanes(np.int8)  # 1 where the mover has a choice to make
    position = lanes(np.int8)
    habits = field(Habits, MAX_PLAYERS)  # by observer
    # The measured seat's results.
    points = lanes(np.int16, len(POINT_SOURCES))
    ahead = lanes(np.int8)
    level = lanes(np.int8)
    trace = lanes(np.uint32)  # a hash of every pick by every seat


class Session(Struct):
    search = field(Search)
    blocks = pointer(Block)
    block_count = field(np.int32)
    search_lanes = field(np.int32)
    seed = field(np.int64)
    measured_seat = field(np.int32)
    stop = pointer(np.int8)  # another thread sets it to end the games early
    players = field(Player, MAX_PLAYERS)
    efforts = field(Effort, MAX_PLAYERS)
    origins = lanes(np.int32)  # block * LANES + lane, for each lane of the search


@kernel
def _deal(block: Block, rules: Rules) -> None:
    game, size = block.game, turns_per_round(rules)
    left = -game.round * rules.players * size
    for card in range(CARDS):
        left += rules.deck[card]
    for seat in range(rules.players):
        for drawn in range(size):
            label = occasion(DEAL, game.round, drawn, seat, 0)
            for lane in range(LANES):
                block.position[lane] = scramble(block.seed[lane], label) % left
            draw(block.pile, block.position, game.hands[seat])
            left -= 1


@kernel
def _answer(session: Session, asked: int) -> None:
    search = session.search
    for slot in range(LANES):
        search.asked[slot] = slot < asked
    decide(search)
    for slot in range(asked):
        block, lane = session.blocks[session.origins[slot] // LANES], session.origins[slot] % LANES
        picks = block.game.seats[search.seat]
        (picks.second if search.is_second_pick else picks.first)[lane] = search.card[slot]
        block.due[lane] = search.wants_second[slot]


@kernel
def _ask(session: Session, seat: int, is_second: int) -> None:
    """Gather the due lanes of all blocks into full searches; few need a second card."""
    search, asked = session.search, 0
    search.is_second_pick = is_second
    for index in range(session.block_count):
        block = session.blocks[index]
        game = block.game
        label = occasion(PICK, game.round, game.turn, seat, is_second)
        for lane in each(block.due != 0):
            observe(
                search.known, asked, seat, game, block.pile, block.habits[seat], lane, search.rules
            )
            search.seeds[asked] = scramble(block.seed[lane], label)
            session.origins[asked] = index * LANES + lane
            asked += 1
            if asked == session.search_lanes:
                if session.stop[0]:
                    return
                _answer(session, asked)
                asked = 0
    if asked:
        _answer(session, asked)


@inline
def _take_seat(session: Session, seat: int) -> None:
    session.search.seat, session.search.player = seat, session.players[seat]


@kernel
def _pick(session: Session, seat: int) -> None:
    _take_seat(session, seat)
    session.search.effort = session.efforts[seat]
    for index in range(session.block_count):
        block = session.blocks[index]
        block.due = block.live
        block.game.seats[seat].first = block.game.seats[seat].second = NO_CARD
    for is_second in range(2):
        _ask(session, seat, is_second)
    session.efforts[seat] = session.search.effort


@kernel
def _count_points(block: Block, rules: Rules, seat: int) -> None:
    game, points = block.game, block.points
    table = game.seats[seat].table
    points[0] += int16s(tempura_points(table.tempura))
    points[1] += int16s(sashimi_points(table.sashimi))
    points[2] += int16s(dumpling_points(table.dumplings, rules))
    points[3] += int16s(table.nigiri)
    points[4] += int16s(maki_points(game, rules, seat))
    points[5] = int16s(pudding_points(game, rules, seat))  # the last round's value stands


@kernel
def _finish_turn(session: Session, block: Block) -> None:
    game, rules = block.game, session.search.rules
    for seat in range(rules.players):
        settings, picks = session.players[seat].settings, game.seats[seat]
        if settings.adaptation > 0 and settings.rollout_policy != RANDOM_POLICY:
            _take_seat(session, seat)
            watch_picks(session.search, game, block.habits[seat])
        block.trace = (block.trace ^ uint32s(picks.first)) * _TRACE_MULTIPLIER
        block.trace = (block.trace ^ uint32s(picks.second)) * _TRACE_MULTIPLIER
    reveal(game, rules, block.live != 0)
    if hand_size(game, rules) == 0:
        _count_points(block, rules, session.measured_seat)
        end_round(game, rules, block.live != 0)
        if game.round < ROUNDS:
            _deal(block, rules)
        else:
            block.ahead, block.level = placing(game, rules, session.measured_seat)


@kernel
def play_games(session: Session) -> None:
    """Play zeroed blocks whose `live` and `number` are set."""
    rules = session.search.rules
    for index in range(session.block_count):
        block = session.blocks[index]
        for lane in range(LANES):
            block.seed[lane] = scramble(session.seed, block.number[lane])
        for card in range(CARDS):
            block.pile[card] = rules.deck[card]
        _deal(block, rules)
    for _ in range(ROUNDS * turns_per_round(rules)):
        for seat in range(rules.players):
            _pick(session, seat)
            if session.stop[0]:
                return
        for index in range(session.block_count):
            _finish_turn(session, session.blocks[index])
