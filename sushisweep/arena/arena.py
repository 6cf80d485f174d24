"""Feeds batches of games to cores, and adds up what comes back."""

import os
import queue
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.arena.batch import MOST_BLOCKS, split
from sushisweep.arena.matchup import Matchup
from sushisweep.arena.tally import Tally
from sushisweep.engine.simd.layout import LANES
from sushisweep.heuristics.symbolic.inputs import GameSetup
from sushisweep.io import limits
from sushisweep.io.values import whole_number

QUEUED_PER_CORE = 4  # full batches, to play while the caller thinks; it also bounds the memory


class Batch(Protocol):
    @property
    def agents(self) -> Sequence[Agent]: ...

    @property
    def size(self) -> int: ...

    def play(self, stop: NDArray[np.int8] | None = None) -> Tally: ...


class Backend(Protocol):
    """Somewhere to play batches."""

    @property
    def cores(self) -> int: ...

    def prepare(self) -> None:
        """Compile, or check the workers, so that neither is timed as play."""

    def compile_agents(self, matchup: Matchup) -> None:
        """The same for their heuristic files."""

    def start(self, batch: Batch) -> None: ...

    def wait(self) -> tuple[Batch, Tally]:
        """Any one finished batch."""

    def close(self) -> None: ...


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def checked_threads(threads: int | None) -> int:
    return whole_number(
        usable_cores() if threads is None else threads, "threads", 1, limits.THREADS
    )


def compile_here(matchup: Matchup) -> None:
    """Its agents' heuristic files, for all threads of this process."""
    from sushisweep.engine.routines import linked

    setup = GameSetup(matchup.lineup.players, matchup.rules)
    for agent in (matchup.agent, *matchup.lineup.opponents):
        for purpose in agent.description.routines:
            linked(agent.description, purpose, setup)


class Threads:
    """This machine's cores. Kernels free the GIL."""

    def __init__(self, threads: int | None = None) -> None:
        self.cores = checked_threads(threads)
        self._pool = ThreadPoolExecutor(self.cores, "sushisweep")
        self._finished: queue.SimpleQueue[tuple[Batch, Future[Tally]]] = queue.SimpleQueue()
        self._stop = np.zeros(1, np.int8)

    def prepare(self) -> None:
        from sushisweep.engine.session import run_job

        run_job.load()

    def compile_agents(self, matchup: Matchup) -> None:
        compile_here(matchup)

    def start(self, batch: Batch) -> None:
        future = self._pool.submit(batch.play, self._stop)
        future.add_done_callback(lambda done: self._finished.put((batch, done)))

    def wait(self) -> tuple[Batch, Tally]:
        while True:
            try:  # Windows delivers Ctrl-C only between waits.
                batch, future = self._finished.get(timeout=0.5)
            except queue.Empty:
                continue
            return batch, future.result()

    def close(self) -> None:
        self._stop[0] = 1
        self._pool.shutdown(cancel_futures=True)


@dataclass(eq=False)
class _Order:
    key: Any
    games: int
    batches: Iterator[Batch]
    tally: Tally = field(default_factory=Tally)


class Arena:
    """Plays matchups side by side. Results never depend on the backend or on timing."""

    def __init__(self, backend: Backend, on_games: Callable[[int], None] | None = None) -> None:
        self.backend = backend
        self.on_games = on_games
        self.pending = 0
        self._waiting: deque[_Order] = deque()
        self._running: dict[Batch, _Order] = {}
        self._empty: deque[Any] = deque()
        self._queued = 0  # games
        self._is_prepared = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.backend.close()

    def prepare(self) -> None:
        """The first matchup does this too."""
        if not self._is_prepared:
            self.backend.prepare()
            self._is_prepared = True

    def start_clock(self, matchup: Matchup) -> Callable[[], float]:
        """Compiles what the matchup needs, and returns a function for the seconds since then."""
        self.prepare()
        self.backend.compile_agents(matchup)
        began = time.perf_counter()
        return lambda: time.perf_counter() - began

    @contextmanager
    def counting(self, progress: bool, games: int | None) -> Iterator[None]:
        """Show a bar for play that lasts over a second."""
        if not progress:
            yield
            return
        from tqdm import tqdm

        with tqdm(total=games, unit=" games", delay=1, leave=False) as bar:
            self.on_games = bar.update
            yield

    def submit(self, key: Any, matchup: Matchup) -> None:
        self.prepare()
        self.submit_batches(key, matchup.games, split(matchup, max(1, self.backend.cores)))

    def submit_batches(self, key: Any, games: int, batches: Iterator[Batch]) -> None:
        self.prepare()
        self.pending += 1
        if games == 0:
            self._empty.append(key)
        self._waiting.append(_Order(key, games, batches))
        self._feed()

    def next_finished(self) -> tuple[Any, Tally]:
        if not self.pending:
            raise RuntimeError("no matchup is pending")
        self.pending -= 1
        if self._empty:
            return self._empty.popleft(), Tally()
        while True:
            batch, tally = self.backend.wait()
            order = self._running.pop(batch)
            self._queued -= max(batch.size, LANES)
            self._feed()
            order.tally += tally
            if self.on_games:
                self.on_games(tally.games)
            if order.tally.games == order.games:
                return order.key, order.tally

    def play(self, matchups: Sequence[Matchup]) -> list[Tally]:
        for index, matchup in enumerate(matchups):
            self.submit(index, matchup)
        results = dict(self.next_finished() for _ in matchups)
        return [results[index] for index in range(len(matchups))]

    def _feed(self) -> None:
        room = QUEUED_PER_CORE * max(1, self.backend.cores) * MOST_BLOCKS * LANES
        while self._waiting and self._queued < room:
            batch = next(self._waiting[0].batches, None)
            if batch is None:
                self._waiting.popleft()
            else:
                self._running[batch] = self._waiting[0]
                self._queued += max(batch.size, LANES)
                self.backend.start(batch)
