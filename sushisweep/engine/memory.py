"""The large memory of searches, which each thread keeps, since fresh pages cost the system time."""

import functools
import math
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.cost_model import allowance, stored_genes
from sushisweep.agents.description import Description
from sushisweep.agents.variants import Algorithm, Trees
from sushisweep.engine.scene import set_up
from sushisweep.engine.search.rhea.evolution import Population, State
from sushisweep.engine.search.tree import CHOICES, MAX_PAGES, Extras, Page
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.layout import LANES, allocate, dtype_of
from sushisweep.io import limits

MOST_BYTES = 700_000_000
_per_thread = threading.local()


class Needs(NamedTuple):
    """Of one lane."""

    pages: int
    states: int

    @property
    def lanes(self) -> int:
        """Large budgets search fewer at a time, which bounds the memory."""
        tree_bytes = self.pages * (dtype_of(Page).itemsize + dtype_of(Extras).itemsize)
        return max(
            1, min(LANES, MOST_BYTES // (tree_bytes + self.states * dtype_of(State).itemsize))
        )


@functools.cache
def _root_logs() -> NDArray[np.float32]:
    # The C library's logarithm, not NumPy's, whose last bit depends on the processor.
    roots = [math.sqrt(math.log(visits + 1)) for visits in range(limits.ITERATIONS + 2)]
    return np.array(roots, np.float32)


class Memory:
    def __init__(self, needs: Needs) -> None:
        self.needs, self.lanes = needs, needs.lanes
        self.pages = allocate(Page, 1 + self.lanes * needs.pages)
        self._extras = allocate(Extras, len(self.pages))
        self._states = allocate(State, LANES + self.lanes * needs.states)
        self.populations = allocate(Population, LANES if needs.states else 1)

    def attach(self, search: Search) -> None:
        tree, evolution = search.tree, search.evolution
        tree.pages, tree.extras, tree.root_logs = self.pages, self._extras, _root_logs()
        tree.visits, tree.totals = self.pages.all.visits, self.pages.all.total
        tree.links, tree.squares = self.pages.all.link, self._extras.all.squares
        tree.slot_tags.flat, tree.lane_numbers = range(CHOICES), range(LANES)
        scene = search.evaluator.scene
        scene.page, scene.extras = self.pages, self._extras
        set_up(scene)
        evolution.states, evolution.populations = self._states, self.populations


def needs_of(descriptions: Iterable[Description], players: int) -> Needs:
    """A playout adds at most one node to each tree."""
    pages, states = MAX_PAGES, 0
    for description in descriptions:
        if description.algorithm == Algorithm.RHEA:
            states = max(states, stored_genes(description))
        else:
            trees = players if description.selection.trees == Trees.MULTI_TREE else 1
            nodes = allowance(description).most_iterations + 2 * description.final_choice.voters
            pages = max(pages, nodes * MAX_PAGES * trees)
    return Needs(pages, states)


def shared_memory(needs: Needs) -> Memory:
    memory: Memory | None = getattr(_per_thread, "memory", None)
    if memory is None or memory.needs != needs:
        _per_thread.memory = memory = None
        _per_thread.memory = memory = Memory(needs)
    return memory
