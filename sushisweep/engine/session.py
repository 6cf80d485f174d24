"""Python's entry to the engine: the memory for some games, and the jobs that run on it."""

import functools
import math
import threading
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.cards import ROUNDS, dealt_size
from sushisweep.engine.calls import evaluate, set_root
from sushisweep.engine.faults import fault_of
from sushisweep.engine.game.state import Game, write_rules
from sushisweep.engine.memory import Memory, needs_of, shared_memory
from sushisweep.engine.play import (
    Block,
    Participant,
    Session,
    ask,
    begin_games,
    finish_round,
    finish_turn,
    next_turn,
    play_games,
    watch,
)
from sushisweep.engine.player import Player
from sushisweep.engine.precision import check_precision
from sushisweep.engine.search.decide import decide
from sushisweep.engine.search.policies.features import compute_shared_features, describe_cards
from sushisweep.engine.search.policies.mast import KeptTable
from sushisweep.engine.search.rhea.evolution import Remembered
from sushisweep.engine.simd.jit import Entry
from sushisweep.engine.simd.layout import LANES, Many, address, allocate
from sushisweep.engine.simd.numba_types import reference_to
from sushisweep.engine.simd.random_stream import set_key
from sushisweep.engine.simd.vectors import int8s
from sushisweep.engine.writing import write_player
from sushisweep.errors import Fault
from sushisweep.heuristics.symbolic.inputs import GameSetup

_session_at = reference_to(Session)


class Job(IntEnum):
    PLAY = 0
    DECIDE = 1  # the search's own decision
    EVALUATE = 2  # the playout's game for a seat, in the lanes asked, into the frame's `value`
    WATCH = 3  # the rest act on the first block
    REVEAL = 4
    END_ROUND = 5
    DESCRIBE = 6  # a seat's cards, as the learned pick model sees them
    BEGIN = 7  # these four are PLAY, in steps
    FIRST_PICKS = 8  # of one player, wherever it is seated
    SECOND_PICKS = 9
    NEXT_TURN = 10


@Entry
def run_job(job: int, session_address: int, seat: int) -> None:
    """One entry for all jobs: each entry would compile its own copy of the search.

    For the picks, `seat` is the number of a player.
    """
    session = _session_at(session_address)
    search = session.search
    block = session.blocks[0]
    if job == Job.PLAY:
        play_games(session)
    elif job == Job.BEGIN:
        begin_games(session)
    elif job == Job.FIRST_PICKS or job == Job.SECOND_PICKS:
        ask(session, seat, int(job == Job.SECOND_PICKS))
    elif job == Job.NEXT_TURN:
        next_turn(session)
    elif job == Job.DECIDE:
        decide(search)
    elif job == Job.EVALUATE:
        caller = search.caller
        game = search.playout.game
        asked = search.decision.asked != 0
        set_root(caller, game, seat)
        stream = search.playout.stream
        set_key(stream, search.decision.seeds, 0)
        evaluate(caller, search.player, game, search.rules, stream, int8s(seat), asked)
    elif job == Job.WATCH:
        watch(session, block, seat)
    elif job == Job.REVEAL:
        finish_turn(block, search.rules)
    elif job == Job.END_ROUND:
        finish_round(block, search.rules)
    elif job == Job.DESCRIBE:
        compute_shared_features(search.learned.features, block.game, search.rules)
        describe_cards(search.learned.features, block.game, search.rules, seat)


class Engine:
    """The memory for some games between some agents. One thread may use it at a time.

    The first agent is ready to act, and has every seat until `seat_agents` says otherwise.
    `game_state` lists all that lasts from one decision to the next. It holds no addresses.
    """

    def __init__(
        self,
        rules: str,
        players: int,
        agents: Sequence[Agent] = (),
        games: int = 1,
        stop: NDArray[np.int8] | None = None,
    ) -> None:
        self.players = players
        self.games = games
        self.table = GameSetup(players, rules)
        self._agents = agents
        self._sessions = allocate(Session)
        self._players = allocate(Player, max(1, len(agents)))
        self._needs = needs_of((agent.description for agent in agents), players)
        self.blocks = allocate(Block, math.ceil(games / LANES))
        self.game_state = [self.blocks.records]
        self.session = session = self._sessions[0]
        self.search = session.search
        session.blocks = self.blocks
        session.block_count = len(self.blocks)
        session.players = self._players
        session.player_count = len(agents)
        session.search_lanes = self._needs.lanes
        session.stop = np.zeros(1, np.int8) if stop is None else stop
        self._use_memory(shared_memory(self._needs), threading.get_ident())
        write_rules(self.search.rules, rules, players)
        self._all_blocks = self.blocks.all
        self._all_blocks.live.flat[:games] = 1
        for index, agent in enumerate(agents):
            write_player(self._players[index], agent.description, self.table)
        for index, agent in enumerate(agents):
            if agent.description.searches and agent.has("evaluate"):
                self._check_precision(index)
        self._act(0)
        if any(agent.description.rhea.shift_left for agent in agents):
            self.search.evolution.remembered = remembered = allocate(Remembered, games * players)
            self.game_state.append(remembered.records)
        if any(agent.description.mast.decay for agent in agents):
            self.search.mast.kept = kept = allocate(KeptTable, games * players)
            self.game_state.append(kept.records)

    def _use_memory(self, memory: Memory, thread: int | None) -> None:
        """A search leaves nothing there that the next one needs, so a thread's engines share it."""
        self.memory = memory
        self._sharing_thread = thread
        memory.attach(self.search)

    @property
    def acting_agent(self) -> Agent:
        return self._agents[self.session.acting]

    def _act(self, index: int) -> None:
        self.session.acting = index
        self.search.player = self._players[index]

    def _check_precision(self, index: int) -> None:
        self._act(index)
        try:
            check_precision(self._agents[index], self.table.players, self.sample_values(every=3))
        except Fault:  # it is raised again if the agent's own games come to such a position
            self.search.caller.fault.has_happened = False
        self.search.decision.asked = 0

    def sample_values(self, every: int = 1) -> NDArray[np.float64]:
        """The acting agent's evaluation for seat 0 in random games, with a row for each turn."""
        positions = _random_positions(self.table.rules, self.players)
        self.search.decision.asked = 1
        values = []
        for turn in range(0, len(positions), every):
            self.search.playout.game = positions[turn]
            self.run(Job.EVALUATE)
            values.append(self.search.caller.frame.value.copy())
        return np.array(values)

    def seat_agents(
        self, seed: int, numbers: NDArray[np.int64], seating: NDArray[np.int64]
    ) -> None:
        """`seating` has a row for each game: which of the agents has each seat."""
        self.session.seed = seed
        self._all_blocks.number.flat[: self.games] = numbers
        for seat in range(self.players):
            Participant(self._all_blocks.participants.records[:, seat]).agent.flat[: self.games] = (
                seating[:, seat]
            )

    def run(self, job: Job, seat: int = 0) -> None:
        if self._sharing_thread not in (None, threading.get_ident()):
            self._use_memory(Memory(self._needs), None)  # its own, wherever it moves next
        run_job(int(job), address(self._sessions.records), seat)
        if (fault := self.search.caller.fault).has_happened:
            raise fault_of(self.acting_agent, fault, self.table)

    def by_game(self, read: Callable[[Block], Any]) -> NDArray[Any]:
        """A field of the blocks, with a row for each game."""
        rows = np.moveaxis(read(self._all_blocks), -1, 1)
        return rows.reshape(-1, *rows.shape[2:])[: self.games]

    def by_seat(self, read: Callable[[Participant], Any]) -> NDArray[Any]:
        """A field of the participants, by game and then by seat."""
        return self.by_game(
            lambda blocks: read(Participant(blocks.participants.records[:, : self.players]))
        )


@functools.cache
def _random_positions(rules: str, players: int) -> Many[Game]:
    """A block of games between random players, at the start of each turn."""
    engine = Engine(rules, players, [Agent({"search": "none"})], LANES)
    engine.seat_agents(0, np.arange(LANES), np.zeros((LANES, players), np.int64))
    positions = allocate(Game, ROUNDS * dealt_size(players))
    engine.run(Job.BEGIN)
    for turn in range(len(positions)):
        positions[turn] = engine.blocks[0].game
        for job in (Job.FIRST_PICKS, Job.SECOND_PICKS, Job.NEXT_TURN):
            engine.run(job)
    return positions
