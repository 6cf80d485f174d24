"""Games that come back one batch at a time and in order, so that any number fits in memory."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.arena.arena import QUEUED_PER_CORE, Arena, Batch
from sushisweep.arena.played import Counts, play_games
from sushisweep.arena.tally import Tally


@dataclass(frozen=True, eq=False)
class SeatedBatch:
    """Games that each have a seating of their own."""

    agents: tuple[Agent, ...]
    seating: Counts  # by game and seat, which of the agents
    rules: str
    seed: int
    first: int

    @property
    def size(self) -> int:
        return len(self.seating)

    def play(self, stop: NDArray[np.int8] | None = None) -> Tally:
        seated, seating = np.unique(self.seating, return_inverse=True)
        agents = list(dict.fromkeys(self.agents[index] for index in seated))
        among_distinct = np.array([agents.index(self.agents[index]) for index in seated])
        numbers = self.first + np.arange(len(self.seating))
        seating = among_distinct[seating.reshape(self.seating.shape)]
        played = play_games(agents, seating, numbers, self.rules, self.seed, True, stop)
        return Tally(games=len(numbers), seconds=played.seconds, played=(played,))


def in_order(arena: Arena, batches: Iterable[tuple[int, Batch]]) -> Iterator[Tally]:
    """The tally of each batch, which comes with its number of games."""
    waiting = enumerate(batches)
    early: dict[int, Tally] = {}
    for due in itertools.count():
        room = 2 * QUEUED_PER_CORE * max(1, arena.backend.cores) - arena.pending - len(early)
        for index, (games, batch) in itertools.islice(waiting, max(0, room)):
            arena.submit_batches(index, games, iter([batch]))
        while due not in early:
            if not arena.pending:
                return
            index, tally = arena.next_finished()
            early[index] = tally
        yield early.pop(due)
