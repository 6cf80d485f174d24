"""Calling a routine, which is a function of a heuristic file as machine code.

A kernel writes the arguments into the `CallFrame`, calls the routine on all 64 lanes, and reads the
results from the frame. A routine cannot raise. It flags the lane, and the first such call is kept.
"""

import numpy as np

from sushisweep.cards import HAND_PLUS_PLAYERS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.call_frame import TIES, CallFrame, first_child_of, lane_of
from sushisweep.engine.game.scoring import outcome
from sushisweep.engine.game.state import Game, Rules
from sushisweep.engine.player import Player
from sushisweep.engine.search.tree import (
    CHOICES,
    MAX_PAGES,
    SLOTS,
    Counts,
    Extras,
    Page,
    locate,
)
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field
from sushisweep.engine.simd.random_stream import RandomStream, key_for_file
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, call, floats, int32s, lowest, where
from sushisweep.heuristics.purposes import Purpose
from sushisweep.io import limits

# A call's random numbers have a label. Purposes take theirs in groups, so that a new purpose leaves
# the numbers of the others as they are.
_PURPOSES_IN_GROUP = 8
_OCCASIONS = (ROUNDS + 1) * HAND_PLUS_PLAYERS * 2 * MAX_PLAYERS


class Fault(Struct):
    """A copy of the first call that failed, from which `faults.py` finds the line and the cause."""

    has_happened = field(np.int32)
    purpose = field(np.int32)
    lane = field(np.int32)
    game = field(Game)
    frame = field(CallFrame)
    pages = field(Page, MAX_PAGES)  # of the lane's node
    extras = field(Extras, MAX_PAGES)
    counts = field(Counts, MAX_PAGES)
    own_fields = field(np.float64, limits.HEURISTIC_FIELDS, CHOICES)


class Caller(Struct):
    """What one search needs to call routines."""

    frame = field(CallFrame)
    fault = field(Fault)
    called_for = field(np.int32, len(Purpose))  # the set of seats, in this playout
    running = field(np.int32)  # a bit for the routine's purpose, which `bench` samples


@inline
def set_root(caller: Caller, real: Game, viewer: Lanes | int) -> None:
    """Say who searches from where, before any call."""
    caller.frame.viewer = viewer
    caller.frame.root_round = real.round
    caller.frame.root_turn = real.turn


@kernel
def note_fault(caller: Caller, player: Player, purpose: int, game: Game, lane: int) -> None:
    fault, frame = caller.fault, caller.frame
    if fault.has_happened:
        return
    fault.has_happened = 1
    fault.purpose = purpose
    fault.lane = lane
    fault.game = game
    fault.frame = frame
    if purpose == Purpose.WIDEN or purpose == Purpose.ALLOW or purpose == Purpose.BACKUP:
        # For the message, since the frame has it only for a routine that reads it.
        fault.frame.node.visits[lane] = frame.page[frame.visit.page[lane]].node_visits
    if purpose != Purpose.SELECT and purpose != Purpose.FINAL:
        return
    for index in range(frame.quads.count):
        quad = frame.quads.entries[index]
        if lane_of(quad) == lane:
            page = locate(quad % TIES)[0]
            first_child = first_child_of(quad)
            fault.pages[first_child // SLOTS] = frame.page[page]
            fault.extras[first_child // SLOTS] = frame.extras[page]
            fault.counts[first_child // SLOTS] = frame.counts[page]
    for number in range(player.plan.own_fields):
        first = number * frame.own_fields.stride + frame.visit.page[lane] * SLOTS
        for choice in range(CHOICES):
            fault.own_fields[number][choice] = frame.own_fields.values[first + choice]


@kernel
def call_routine(
    caller: Caller,
    player: Player,
    purpose: int,
    game: Game,
    stream: RandomStream,
    active: Mask,
) -> None:
    """Call it for the seat `frame.me`.

    The file's random numbers follow from the stream, the turn, the seat and the purpose.
    """
    frame = caller.frame
    routine = player.routines[purpose]
    frame.active = active
    if routine.draws:
        turn = int32s(game.lane_round) * HAND_PLUS_PLAYERS + int32s(game.lane_turn)
        occasion = turn * 2 * MAX_PLAYERS + int32s(frame.me)
        occasion += purpose // _PURPOSES_IN_GROUP * _OCCASIONS
        label = occasion * _PURPOSES_IN_GROUP + purpose % _PURPOSES_IN_GROUP
        frame.random_key = key_for_file(stream, label)
    caller.running = 1 << purpose
    call(routine.code, (game, frame, routine.data))
    caller.running = 0
    if any_of(active & (frame.failed != 0)):
        note_fault(caller, player, purpose, game, lowest(active & (frame.failed != 0)))


@inline
def is_first_call(caller: Caller, purpose: int, seat: int) -> bool:
    """Of `call_for_seat`, in this playout."""
    return (caller.called_for[purpose] & (1 << seat)) == 0


@inline
def call_for_seat(
    caller: Caller,
    player: Player,
    purpose: int,
    game: Game,
    stream: RandomStream,
    seat: int,
    active: Mask,
) -> None:
    """Call it for the same seat in all lanes, which must also be at the same turn.

    The routine keeps what it has worked out for that seat, until the next playout.
    """
    frame = caller.frame
    frame.me = seat
    frame.mover = seat
    frame.is_stale = is_first_call(caller, purpose, seat)
    caller.called_for[purpose] |= 1 << seat
    call_routine(caller, player, purpose, game, stream, active)


@kernel
def evaluate(
    caller: Caller,
    player: Player,
    game: Game,
    rules: Rules,
    stream: RandomStream,
    seats: Lanes,
    active: Mask,
) -> Lanes:
    """What the game is worth to a seat in each lane."""
    frame = caller.frame
    frame.me = seats
    if any_of(game.lane_round == ROUNDS):
        for seat in range(rules.players):
            frame.won[seat], frame.lost[seat] = outcome(game, rules, seat)
    call_routine(caller, player, Purpose.VALUE.value, game, stream, active)
    return where(active, floats(frame.value), 0.0)
