"""Sequential halving at the root.

Every surviving choice is played on one world, with the same dice, before any moves on to the
next. At even shares of the budget the worse half is dropped.
"""

import numpy as np

from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.workspace import Halving, Search
from sushisweep.engine.vectors import Lanes, count_of, each, lowest


@inline
def _plan_phase(halving: Halving, playouts_left: int) -> None:
    alive = count_of(halving.alive)
    phases = 1
    while 1 << phases < alive:
        phases += 1
    is_last = phases == 1
    worlds = playouts_left if is_last else max(1, (playouts_left // phases + alive // 2) // alive)
    halving.cut_after = halving.world + worlds - 1


@inline
def _worst(halving: Halving, choices: int) -> int:
    worst, worst_mean = 0, np.float32(np.inf)
    for choice in each(choices):
        visits = halving.visits[choice]
        mean = halving.total[choice] / visits if visits > 0 else np.float32(-np.inf)
        if mean <= worst_mean:
            worst, worst_mean = choice, mean
    return worst


@kernel
def keep_best(halving: Halving, keep: int) -> None:
    while count_of(halving.alive) > keep:
        halving.alive &= ~(1 << _worst(halving, halving.alive))


@kernel
def start_halving(search: Search) -> None:
    """Enter the choices in `tree.offered`."""
    for lane in each(search.asked != 0):
        halving = search.halving[lane]
        halving.alive = halving.due = search.tree.offered[lane]
        halving.world, halving.total, halving.visits = 0, 0.0, 0.0
        _plan_phase(halving, search.player.settings.iterations)


@kernel
def schedule_playout(search: Search) -> None:
    for lane in each(search.asked != 0):
        search.root_choice[lane] = lowest(search.halving[lane].due)
        search.worlds[lane] = search.halving[lane].world


@kernel
def record_playout(search: Search, value: Lanes, playouts_left: int) -> None:
    search.scratch = value
    for lane in each(search.asked != 0):
        halving, choice = search.halving[lane], search.root_choice[lane]
        halving.total[choice] += search.scratch[lane]
        halving.visits[choice] += np.float32(1)
        halving.due &= ~(1 << choice)
        if halving.due == 0:
            is_cut = halving.world == halving.cut_after
            halving.world += 1
            if is_cut:
                keep_best(halving, (count_of(halving.alive) + 1) // 2)
                _plan_phase(halving, playouts_left)
            halving.due = halving.alive
