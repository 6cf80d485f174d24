"""The door between Python and the kernels."""

import threading
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.engine.game.rules import end_round, reveal
from sushisweep.engine.game.scoring import placing
from sushisweep.engine.game.state import write_rules
from sushisweep.engine.jit import Entry
from sushisweep.engine.layout import LANES, address, allocate
from sushisweep.engine.numba_types import reference_to
from sushisweep.engine.play import Block, Session, play_games
from sushisweep.engine.search.decide import decide
from sushisweep.engine.search.evaluation import evaluate
from sushisweep.engine.search.policy import watch_picks
from sushisweep.engine.search.settings import write_player
from sushisweep.engine.search.workspace import TreeMemory

_session_at = reference_to(Session)
_per_thread = threading.local()


class Job(IntEnum):
    PLAY = 0
    DECIDE = 1  # the search's own question
    EVALUATE = 2  # the search's game, into its scratch row
    WATCH = 3  # the rest act on the first block
    REVEAL = 4
    END_ROUND = 5
    PLACE = 6


@Entry
def run_job(job: int, session_address: int) -> None:
    """One entry for all jobs: each entry would compile its own copy of the search."""
    session = _session_at(session_address)
    search, block = session.search, session.blocks[0]
    if job == Job.PLAY:
        play_games(session)
    elif job == Job.DECIDE:
        decide(search)
    elif job == Job.EVALUATE:
        search.scratch = evaluate(search)
    elif job == Job.WATCH:
        watch_picks(search, block.game, search.known.habits)
    elif job == Job.REVEAL:
        reveal(block.game, search.rules, block.live != 0)
    elif job == Job.END_ROUND:
        end_round(block.game, search.rules, block.live != 0)
    elif job == Job.PLACE:
        block.ahead, block.level = placing(block.game, search.rules, session.measured_seat)


def _tree_memory(iterations: int) -> TreeMemory:
    """Each thread keeps its last trees' memory, since fresh pages cost the system time."""
    memory: TreeMemory | None = getattr(_per_thread, "memory", None)
    if memory is None or memory.iterations != iterations:
        _per_thread.memory = memory = None
        _per_thread.memory = memory = TreeMemory(iterations)
    return memory


class Engine:
    """The memory for some games under one seating. Use it on the thread that made it."""

    def __init__(
        self,
        rules: str,
        players: int,
        seating: Sequence[Mapping[str, Any]] = (),
        games: int = 1,
        stop: NDArray[np.int8] | None = None,
    ) -> None:
        self._memory = allocate(Session)
        self._stop = np.zeros(1, np.int8) if stop is None else stop
        self.trees = _tree_memory(max((agent["iterations"] for agent in seating), default=1))
        self.blocks = allocate(Block, -(-games // LANES))
        self.blocks["live"].flat[:games] = 1
        self.session = self._memory[0]
        self.search = self.session["search"]
        self.session["blocks"], self.session["block_count"] = address(self.blocks), len(self.blocks)
        self.session["search_lanes"], self.session["stop"] = self.trees.lanes, address(self._stop)
        self.trees.attach(self.search["tree"])
        write_rules(self.search["rules"], rules, players)
        self._tables = [
            write_player(self.session["players"][seat], agent) for seat, agent in enumerate(seating)
        ]

    def run(self, job: Job) -> None:
        run_job(int(job), address(self._memory))
