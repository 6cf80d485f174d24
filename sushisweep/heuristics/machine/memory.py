"""Where a routine finds its inputs, and where it keeps values between its loops."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sushisweep.heuristics.machine.vectors import BITS, DOUBLE
from sushisweep.heuristics.symbolic.inputs import Place


class Location(NamedTuple):
    """A number in memory, or a row with one for each lane.

    A place with the index ANY has several such rows, `stride` bytes apart.
    """

    pointer: str  # the struct that it is in, such as "game"
    offset: int
    type: str  # LLVM's, such as "i8"
    stride: int = 0
    rows: int = 1


@dataclass
class Memory:
    lanes: int
    locate: Callable[[Place], Location]  # the engine knows the layout of its structs
    size: int  # of the routine's own data: its keywords, and then scratch rows

    def allocate_rows(self, type: str, count: int = 1) -> Location:
        stride = self.lanes * max(BITS[type] // 8, 1)
        rows = Location("data", self.size, type, stride, count)
        self.size += stride * count
        return rows

    def allocate_table(self, length: int, type: str = DOUBLE) -> Location:
        """It takes whole rows, so a vector may pass its last entry."""
        return self.allocate_rows(type, math.ceil(length / self.lanes))
