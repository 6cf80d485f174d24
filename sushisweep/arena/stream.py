"""Playing batches in parallel and returning them in order, with only a few in memory at a time."""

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
    """A batch in which each game has its own seating, as in a tournament."""

    agents: tuple[Agent, ...]
    seating: Counts  # (games, seats): the index of the agent in each seat
    rules: str
    seed: int
    first: int  # the number of its first game

    @property
    def size(self) -> int:
        return len(self.seating)

    def play(self, stop: NDArray[np.int8] | None = None) -> Tally:
        # The engine gets only the agents that play here, and equal agents only once.
        indices, places = np.unique(self.seating, return_inverse=True)
        seated = [self.agents[index] for index in indices]
        distinct = list(dict.fromkeys(seated))
        new_indices = np.array([distinct.index(agent) for agent in seated])
        seating = new_indices[places.reshape(self.seating.shape)]
        numbers = self.first + np.arange(self.size)
        played = play_games(
            distinct, seating, numbers, self.rules, self.seed, watched=True, stop=stop
        )
        return Tally(games=self.size, seconds=played.seconds, played=(played,))


def in_order(arena: Arena, batches: Iterable[tuple[int, Batch]]) -> Iterator[Tally]:
    """Play the batches, given as (number of games, batch), and yield their tallies in order."""
    unsubmitted = enumerate(batches)
    finished: dict[int, Tally] = {}  # these wait for an earlier batch
    for next_index in itertools.count():
        capacity = 2 * QUEUED_PER_CORE * max(1, arena.backend.cores)
        room = max(0, capacity - arena.pending - len(finished))
        for index, (games, batch) in itertools.islice(unsubmitted, room):
            arena.submit_batches(index, games, iter([batch]))
        while next_index not in finished:
            if not arena.pending:
                return
            index, tally = arena.next_finished()
            finished[index] = tally
        yield finished.pop(next_index)
