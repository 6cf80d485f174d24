"""The memory for trees and populations. Each thread reuses its own, as mapping pages is slow."""

import functools
import math
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.allowance import check_budget, most_iterations, stored_genes
from sushisweep.agents.description import Description
from sushisweep.agents.variants import Algorithm, Trees
from sushisweep.engine.call_frame import set_up_frame
from sushisweep.engine.search.options.joint_nodes import FIRST_FREE, JointNode
from sushisweep.engine.search.options.tree_picks import MOST_TREE_PICKS, TreePick
from sushisweep.engine.search.rhea.evolution import Population, State
from sushisweep.engine.search.tree import (
    CHOICES,
    LINK_RANGE,
    MAX_PAGES,
    SLOTS,
    Counts,
    Extras,
    Page,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.layout import LANES, allocate, dtype_of
from sushisweep.io import limits

MOST_BYTES = 700_000_000
_per_thread = threading.local()


class Needs(NamedTuple):
    """Of one lane."""

    pages: int
    joint_nodes: int
    states: int
    own_fields: int
    has_backup: bool

    @property
    def lanes(self) -> int:
        """Large budgets search fewer at a time, which bounds the memory."""
        tree_bytes = self.pages * sum(dtype_of(part).itemsize for part in (Page, Extras, Counts))
        tree_bytes += self.pages * SLOTS * self.own_fields * np.dtype(np.float64).itemsize
        tree_bytes += self.joint_nodes * dtype_of(JointNode).itemsize
        return max(
            1, min(LANES, MOST_BYTES // (tree_bytes + self.states * dtype_of(State).itemsize))
        )


@functools.cache
def _sqrt_logs() -> NDArray[np.float32]:
    # The C library's logarithm, not NumPy's, whose last bit depends on the processor.
    roots = [math.sqrt(math.log(visits + 1)) for visits in range(limits.ITERATIONS + 2)]
    return np.array(roots, np.float32)


class Memory:
    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.lanes = needs.lanes
        self.pages = allocate(Page, 1 + self.lanes * needs.pages)
        self._extras = allocate(Extras, len(self.pages))
        self._counts = allocate(Counts, len(self.pages))
        # A routine reads the fields of empty slots too, whose choice is the last that a link holds.
        self.own_fields = np.zeros((needs.own_fields, len(self.pages) * SLOTS + LINK_RANGE))
        self._tree_picks = allocate(TreePick, MOST_TREE_PICKS if needs.has_backup else 1)
        self.joint_nodes = allocate(JointNode, FIRST_FREE + self.lanes * needs.joint_nodes)
        self.states = allocate(State, LANES + self.lanes * needs.states)
        self.populations = allocate(Population, LANES if needs.states else 1)

    def attach(self, search: Search) -> None:
        tree, evolution = search.tree, search.evolution
        tree.pages = self.pages
        tree.extras = self._extras
        tree.counts = self._counts
        tree.sqrt_logs = _sqrt_logs()
        tree.visits = self.pages.all.visits
        tree.totals = self.pages.all.total
        tree.links = self.pages.all.link
        tree.squares = self._extras.all.squares
        tree.slot_tags.flat = range(CHOICES)
        tree.lane_numbers = range(LANES)
        search.joint.nodes = self.joint_nodes
        search.tree_picks.picks = self._tree_picks
        frame = search.caller.frame
        frame.page = self.pages
        frame.extras = self._extras
        frame.counts = self._counts
        frame.own_fields.values = self.own_fields
        frame.own_fields.stride = self.own_fields.shape[1]
        set_up_frame(frame)
        evolution.states = self.states
        evolution.populations = self.populations


def needs_of(descriptions: Iterable[Description], players: int) -> Needs:
    pages = MAX_PAGES
    joint_nodes = 0
    states = 0
    own_fields = 0
    has_backup = False
    for description in descriptions:
        check_budget(description, players)
        own_fields = max(own_fields, len(description.own_fields))
        has_backup |= bool(description.backup.heuristic)
        if description.algorithm == Algorithm.RHEA:
            states = max(states, stored_genes(description, players))
        else:
            trees = description.selection.trees
            playouts = most_iterations(description, players) + 2 * description.final_choice.voters
            pages = max(pages, playouts * _nodes_per_playout(trees, players) * MAX_PAGES)
            if trees == Trees.DECOUPLED:
                joint_nodes = max(joint_nodes, playouts)
    return Needs(pages, joint_nodes, states, own_fields, has_backup)


def _nodes_per_playout(trees: Trees, players: int) -> int:
    """The most that one playout opens."""
    if trees == Trees.DECOUPLED:
        return 2 * players  # for the two cards that each seat may pick in the last turn
    return players if trees == Trees.MULTI_TREE else 1


def shared_memory(needs: Needs) -> Memory:
    memory: Memory | None = getattr(_per_thread, "memory", None)
    if memory is None or memory.needs != needs:
        _per_thread.memory = memory = None  # so that the old is freed first
        _per_thread.memory = memory = Memory(needs)
    return memory
