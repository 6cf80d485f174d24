"""Playing blocks of real games to the end. Each game has its own seating of the agents."""

import numpy as np

from sushisweep.agents.variants import RolloutPolicy
from sushisweep.cards import (
    CARDS,
    HAND_PLUS_PLAYERS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    NO_CARD,
    POINT_SOURCES,
    ROUNDS,
)
from sushisweep.engine.game.counters import DEAL, PICK, counter
from sushisweep.engine.game.rules import draw, end_round, reveal
from sushisweep.engine.game.scoring import (
    placing,
    points_by_source,
)
from sushisweep.engine.game.state import Game, Rules, Table, hand_of, hand_size, turns_per_round
from sushisweep.engine.game.view import Beliefs, observe
from sushisweep.engine.plan import AMAF_BY_CARD
from sushisweep.engine.player import Player
from sushisweep.engine.search.decide import decide
from sushisweep.engine.search.options.rave import reset_amaf
from sushisweep.engine.search.policies.greedy import update_greedy_beliefs
from sushisweep.engine.search.policies.learned import update_beliefs
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes, pointer
from sushisweep.engine.simd.random_stream import scramble, set_key
from sushisweep.engine.simd.vectors import any_of, each, int8s, int16s, uint32s, where

TURNS = HAND_PLUS_PLAYERS - MIN_PLAYERS  # at most, in a round
_TRACE_MULTIPLIER = 0x01000193  # FNV's prime


class Participant(Struct):
    """Who has a seat in each game, and what came of it."""

    agent = lanes(np.int16)  # among the session's players
    due = lanes(np.int8)  # 1 where it has a choice to make
    beliefs = field(Beliefs)  # of the others, as it judges them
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
    positions = lanes(np.int8, TURNS)  # in the pile, of a hand being dealt
    trace = lanes(np.uint32)  # a hash of every pick by every seat
    participants = field(Participant, MAX_PLAYERS)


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
    game = block.game
    size = turns_per_round(rules)
    left = -game.round * rules.players * size
    for card in range(CARDS):
        left += rules.deck[card]
    for seat in range(rules.players):
        for drawn in range(size):
            label = counter(DEAL, game.round, drawn, seat, 0)
            for lane in range(LANES):
                block.positions[drawn][lane] = scramble(block.seed[lane], label) % left
            left -= 1
        draw(block.pile, block.positions, size, game.hands[seat])
        block.participants[seat].dealt[game.round] = game.hands[seat]


@inline
def _is_stopped(session: Session) -> bool:
    return session.stop[0] != 0 or session.search.caller.fault.has_happened != 0


@inline
def _act(session: Session, player: int) -> None:
    session.acting = player
    session.search.player = session.players[player]


@kernel
def _decide_gathered(session: Session, asked: int) -> None:
    decision, answer = session.search.decision, session.search.answer
    decision.seats = 0
    for slot in range(LANES):
        decision.asked[slot] = slot < asked
        decision.seat[slot] = decision.seat[min(slot, asked - 1)]
        decision.seats |= 1 << decision.seat[slot]
    decide(session.search)
    for slot in range(asked):
        block = session.blocks[session.origins[slot] // LANES]
        lane = session.origins[slot] % LANES
        picks = block.game.seats[decision.seat[slot]]
        participant = block.participants[decision.seat[slot]]
        (picks.second if decision.is_second_pick else picks.first)[lane] = answer.card[slot]
        participant.due[lane] = answer.wants_second[slot]
        participant.iterations[lane] += answer.effort.iterations[slot]
        participant.depth[lane] += answer.effort.depth[slot]
        participant.nodes[lane] += answer.effort.nodes[slot]
        participant.branches[lane] += answer.effort.branches[slot]


@kernel
def ask(session: Session, player: int, is_second: int) -> None:
    """Gather a player's decisions, from all seats and blocks, into full searches."""
    _act(session, player)
    decision = session.search.decision
    rules = session.search.rules
    asked = 0
    decision.is_second_pick = is_second
    voters = session.search.player.plan.budget.voters
    decision.known.game.skips_records = not session.search.player.plan.reads_records
    for seat in range(rules.players):
        for index in range(session.block_count):
            block = session.blocks[index]
            game = block.game
            participant = block.participants[seat]
            label = counter(PICK, game.round, game.turn, seat, is_second)
            for lane in each((participant.due != 0) & (participant.agent == session.acting)):
                seed = scramble(block.seed[lane], label)
                for _ in range(voters):
                    observe(
                        decision.known,
                        asked,
                        seat,
                        game,
                        block.pile,
                        participant.beliefs,
                        lane,
                        rules,
                    )
                    decision.seat[asked] = seat
                    decision.seeds[asked] = seed
                    session.origins[asked] = index * LANES + lane
                    decision.participant[asked] = session.origins[asked] * rules.players + seat
                    asked = asked + 1
                    seed = scramble(seed, 0)
                if asked + voters > session.search_lanes:
                    if _is_stopped(session):
                        return
                    _decide_gathered(session, asked)
                    asked = 0
    if asked and not _is_stopped(session):
        _decide_gathered(session, asked)


@kernel
def watch(session: Session, block: Block, seat: int) -> None:
    """Let the acting player learn from the picks that lie face down, where it has this seat."""
    search = session.search
    participant = block.participants[seat]
    player, caller = search.player, search.caller
    seated = (block.live != 0) & (participant.agent == session.acting)
    if player.rollout.adaptation == 0 or not any_of(seated):
        return
    if player.rollout.policy == RolloutPolicy.LEARNED and hand_size(block.game, search.rules) > 1:
        update_beliefs(
            participant.beliefs, search.learned, player, block.game, search.rules, seat, seated
        )
    if player.rollout.policy == RolloutPolicy.GREEDY:
        stream = search.playout.stream
        set_key(stream, block.seed, seat)
        if player.plan.statistics & AMAF_BY_CARD:  # no search is under way
            reset_amaf(search.rave, caller.frame, AMAF_BY_CARD, search.rules.players)
        update_greedy_beliefs(
            participant.beliefs, caller, player, block.game, search.rules, stream, seat, seated
        )


@kernel
def _log_turn(block: Block, rules: Rules) -> None:
    game = block.game
    for seat in range(rules.players):
        down = game.seats[seat]
        participant = block.participants[seat]
        kinds = int16s(0)
        for card in range(CARDS):
            kinds |= where(hand_of(game, rules, seat)[card] > 0, int16s(1 << card), 0)
        participant.offered[game.round][game.turn] = kinds
        participant.picks[game.round][game.turn][0] = down.first
        participant.picks[game.round][game.turn][1] = down.second
        block.trace = (block.trace ^ uint32s(down.first)) * _TRACE_MULTIPLIER
        block.trace = (block.trace ^ uint32s(down.second)) * _TRACE_MULTIPLIER


@kernel
def finish_turn(block: Block, rules: Rules) -> None:
    game = block.game
    for seat in range(rules.players):
        down = game.seats[seat]
        taken = game.records[seat].taken
        for card in range(CARDS):
            taken[card] += int8s(down.first == card) + (down.second == card)
    reveal(game, rules, block.live != 0)


@kernel
def finish_round(block: Block, rules: Rules) -> None:
    game = block.game
    for seat in range(rules.players):
        block.participants[seat].tables[game.round] = game.seats[seat].table
        points_by_source(block.participants[seat].points[game.round], game, rules, seat)
    end_round(game, rules, block.live != 0)
    for seat in range(rules.players):
        block.participants[seat].ahead, block.participants[seat].level = placing(game, rules, seat)


@kernel
def _begin_turn(block: Block, rules: Rules) -> None:
    if block.game.turn == 0 and block.game.round < ROUNDS:
        _deal(block, rules)
    for seat in range(rules.players):
        block.participants[seat].due = block.live
        block.game.seats[seat].first = block.game.seats[seat].second = NO_CARD


@kernel
def begin_games(session: Session) -> None:
    """Of zeroed blocks whose `live`, `number` and agents are set."""
    rules = session.search.rules
    for index in range(session.block_count):
        block = session.blocks[index]
        for lane in range(LANES):
            block.seed[lane] = scramble(session.seed, block.number[lane])
        for card in range(CARDS):
            block.pile[card] = rules.deck[card]
        _begin_turn(block, rules)


@kernel
def next_turn(session: Session) -> None:
    """Once every seat's picks lie face down."""
    rules = session.search.rules
    for player in range(session.player_count):
        if session.players[player].rollout.adaptation > 0 and not _is_stopped(session):
            _act(session, player)
            for index in range(session.block_count):
                for seat in range(rules.players):
                    watch(session, session.blocks[index], seat)
    for index in range(session.block_count):
        block = session.blocks[index]
        _log_turn(block, rules)
        finish_turn(block, rules)
        if hand_size(block.game, rules) == 0:
            finish_round(block, rules)
        _begin_turn(block, rules)


@kernel
def play_games(session: Session) -> None:
    begin_games(session)
    for _ in range(ROUNDS * turns_per_round(session.search.rules)):
        for player in range(session.player_count):
            for is_second in range(2):
                if _is_stopped(session):  # a fault is blamed on the acting player
                    return
                ask(session, player, is_second)
        if _is_stopped(session):
            return
        next_turn(session)
