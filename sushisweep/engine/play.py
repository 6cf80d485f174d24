"""Playing blocks of real games to the end. Each game has its own seating of the agents."""

import numpy as np

from sushisweep.cards import (
    CARDS,
    HAND_PLUS_PLAYERS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    NO_CARD,
    POINT_SOURCES,
    ROUNDS,
)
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
from sushisweep.engine.game.state import Game, Rules, Table, hand_of, hand_size, turns_per_round
from sushisweep.engine.game.view import Habits, observe
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES, Struct, field, lanes, pointer
from sushisweep.engine.occasions import DEAL, PICK, occasion
from sushisweep.engine.search.decide import decide
from sushisweep.engine.search.options.policy import watch_picks
from sushisweep.engine.search.options.reading import read_picks
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.settings import Player
from sushisweep.engine.values.worth import load_program
from sushisweep.engine.vectors import any_of, each, int8s, int16s, uint32s, where

TURNS = HAND_PLUS_PLAYERS - MIN_PLAYERS  # at most, in a round
_TRACE_MULTIPLIER = 0x01000193  # FNV's prime


class Sitter(Struct):
    """Who has a seat in each game, and what came of it."""

    agent = lanes(np.int16)  # among the session's players
    due = lanes(np.int8)  # 1 where it has a choice to make
    habits = field(Habits)  # of the others, as it judges them
    ahead = lanes(np.int8)
    level = lanes(np.int8)
    iterations = lanes(np.int64)
    depth = lanes(np.int64)
    nodes = lanes(np.int64)
    branches = lanes(np.int64)
    # Its game, by round.
    dealt = lanes(np.int8, ROUNDS, CARDS)
    offered = lanes(np.int16, ROUNDS, TURNS)  # the kinds in its hand, one bit each
    picks = lanes(np.int8, ROUNDS, TURNS, 2)
    points = lanes(np.int8, ROUNDS, len(POINT_SOURCES))
    tables = field(Table, ROUNDS)


class Block(Struct):
    game = field(Game)
    pile = lanes(np.int8, CARDS)
    live = lanes(np.int8)  # 1 in the lanes that hold a game
    number = lanes(np.int64)  # of the game in its match
    seed = lanes(np.int64)
    position = lanes(np.int8)
    trace = lanes(np.uint32)  # a hash of every pick by every seat
    sitters = field(Sitter, MAX_PLAYERS)


class Session(Struct):
    blocks = pointer(Block)
    block_count = field(np.int32)
    players = pointer(Player)
    player_count = field(np.int32)
    acting = field(np.int32)  # the player that the search holds
    search_lanes = field(np.int32)
    seed = field(np.int64)
    stop = pointer(np.int8)  # another thread sets it to end the games early
    origins = lanes(np.int32)  # block * LANES + lane, for each lane of the search
    search = field(Search)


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
            draw(block.pile, block.position, game.hands[seat], int8s(0) == 0)
            left -= 1
        block.sitters[seat].dealt[game.round] = game.hands[seat]


@inline
def _is_stopped(session: Session) -> bool:
    return session.stop[0] != 0 or session.search.evaluator.fault.number != 0


@kernel
def _answer(session: Session, asked: int) -> None:
    question, answer = session.search.question, session.search.answer
    question.seats = 0
    for slot in range(LANES):
        question.asked[slot] = slot < asked
        question.seat[slot] = question.seat[min(slot, asked - 1)]
        question.seats |= 1 << question.seat[slot]
    decide(session.search)
    for slot in range(asked):
        block, lane = session.blocks[session.origins[slot] // LANES], session.origins[slot] % LANES
        picks, sitter = block.game.seats[question.seat[slot]], block.sitters[question.seat[slot]]
        (picks.second if question.is_second_pick else picks.first)[lane] = answer.card[slot]
        sitter.due[lane] = answer.wants_second[slot]
        sitter.iterations[lane] += answer.effort.iterations[slot]
        sitter.depth[lane] += answer.effort.depth[slot]
        sitter.nodes[lane] += answer.effort.nodes[slot]
        sitter.branches[lane] += answer.effort.branches[slot]


@kernel
def _ask(session: Session, is_second: int) -> None:
    """Gather the acting player's decisions, from all seats and blocks, into full searches."""
    question, rules, asked = session.search.question, session.search.rules, 0
    question.is_second_pick, voters = is_second, session.search.player.plan.voters
    for seat in range(rules.players):
        for index in range(session.block_count):
            block = session.blocks[index]
            game, sitter = block.game, block.sitters[seat]
            label = occasion(PICK, game.round, game.turn, seat, is_second)
            for lane in each((sitter.due != 0) & (sitter.agent == session.acting)):
                seed = scramble(block.seed[lane], label)
                for _ in range(voters):
                    observe(
                        question.known, asked, seat, game, block.pile, sitter.habits, lane, rules
                    )
                    question.seat[asked], question.seeds[asked] = seat, seed
                    session.origins[asked] = index * LANES + lane
                    question.sitter[asked] = session.origins[asked] * rules.players + seat
                    asked, seed = asked + 1, scramble(seed, 0)
                if asked + voters > session.search_lanes:
                    if _is_stopped(session):
                        return
                    _answer(session, asked)
                    asked = 0
    if asked and not _is_stopped(session):
        _answer(session, asked)


@kernel
def watch(session: Session, block: Block, seat: int) -> None:
    """Let the acting player learn from the picks that lie face down, where it has this seat."""
    search, sitter = session.search, block.sitters[seat]
    player, evaluator = search.player, search.evaluator
    evaluator.watched = seated = (block.live != 0) & (sitter.agent == session.acting)
    if player.settings.adaptation == 0 or not any_of(seated):
        return
    if player.plan.uses_tastes and hand_size(block.game, search.rules) > 1:
        read_picks(sitter.habits, search.reading, player, block.game, search.rules, seat, seated)
    if player.plan.uses_policy:
        load_program(evaluator, player, block.game, search.rules)
        watch_picks(sitter.habits, search.policy, evaluator, player, block.game, search.rules, seat)


@inline
def _act(session: Session, player: int) -> None:
    session.acting, session.search.player = player, session.players[player]


@kernel
def _note_turn(block: Block, rules: Rules) -> None:
    game = block.game
    for seat in range(rules.players):
        down, sitter, kinds = game.seats[seat], block.sitters[seat], int16s(0)
        for card in range(CARDS):
            kinds |= where(hand_of(game, rules, seat)[card] > 0, int16s(1 << card), 0)
        sitter.offered[game.round][game.turn] = kinds
        sitter.picks[game.round][game.turn][0] = down.first
        sitter.picks[game.round][game.turn][1] = down.second
        block.trace = (block.trace ^ uint32s(down.first)) * _TRACE_MULTIPLIER
        block.trace = (block.trace ^ uint32s(down.second)) * _TRACE_MULTIPLIER


@kernel
def finish_round(block: Block, rules: Rules) -> None:
    game = block.game
    for seat in range(rules.players):
        table, points = game.seats[seat].table, block.sitters[seat].points[game.round]
        block.sitters[seat].tables[game.round] = table
        points[0], points[1] = tempura_points(table.tempura), sashimi_points(table.sashimi)
        points[2], points[3] = dumpling_points(table.dumplings, rules), table.nigiri
        points[4] = maki_points(game, rules, seat)
        if game.round == ROUNDS - 1:
            points[5] = pudding_points(game, rules, seat)
    end_round(game, rules, block.live != 0)
    for seat in range(rules.players):
        block.sitters[seat].ahead, block.sitters[seat].level = placing(game, rules, seat)


@inline
def _make_picks(session: Session) -> None:
    players = session.search.rules.players
    for index in range(session.block_count):
        block = session.blocks[index]
        for seat in range(players):
            block.sitters[seat].due = block.live
            block.game.seats[seat].first = block.game.seats[seat].second = NO_CARD
    for player in range(session.player_count):
        if _is_stopped(session):  # a fault is blamed on the acting player
            return
        _act(session, player)
        for is_second in range(2):
            _ask(session, is_second)
    for player in range(session.player_count):
        if session.players[player].settings.adaptation > 0 and not _is_stopped(session):
            _act(session, player)
            for index in range(session.block_count):
                for seat in range(players):
                    watch(session, session.blocks[index], seat)


@kernel
def play_games(session: Session) -> None:
    """Play zeroed blocks whose `live`, `number` and agents are set."""
    rules = session.search.rules
    for index in range(session.block_count):
        block = session.blocks[index]
        for lane in range(LANES):
            block.seed[lane] = scramble(session.seed, block.number[lane])
        for card in range(CARDS):
            block.pile[card] = rules.deck[card]
    for _ in range(ROUNDS):
        for index in range(session.block_count):
            _deal(session.blocks[index], rules)
        for _ in range(turns_per_round(rules)):
            _make_picks(session)
            if _is_stopped(session):
                return
            for index in range(session.block_count):
                block = session.blocks[index]
                _note_turn(block, rules)
                reveal(block.game, rules, block.live != 0)
                if hand_size(block.game, rules) == 0:
                    finish_round(block, rules)
