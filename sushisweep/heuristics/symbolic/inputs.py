"""The inputs of a routine: the numbers that it reads from the engine's memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sushisweep.heuristics.symbolic.graph import PER_LANE, Node, Varies, in_dependency_order
from sushisweep.heuristics.symbolic.intervals import Interval
from sushisweep.heuristics.symbolic.opcodes import RANDOM_BITS, Op
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import Path

# A path through the engine's structs, such as ("game", "seats", 2, "banked").
Place = tuple[str | int, ...]
ANY = -1  # in a place, an index that is computed in the game, for all lanes or for a child
Outputs = list[tuple[Place, Node]]  # a routine's results, and where they go
Reader = Callable[[Place], float]  # gives the values of one game

LARGEST_RESULT = 1e12  # of an evaluation. Sums of them must stay far from the search's sentinels.
_STREAMS = 32  # more than there are cards, or choices at a node


@dataclass(frozen=True)
class GameSetup:
    """What a routine is specialised for."""

    players: int
    rules: str


class Inputs:
    """Every input is declared with its bounds, which the interval analysis starts from."""

    def __init__(self, state: State, reader: Reader | None = None) -> None:
        """With a reader, every input is a constant."""
        self._state = state
        self._graph = state.graph
        self._reader = reader
        self.are_constant = reader is not None
        self.are_shown = False  # the message of a fault may show any of them
        self._places: dict[Place, None] = {}  # an ordered set
        self._stream = self._draws = self._graph.zero
        self.call_path: Path = ()  # the path condition under which the file's function is called

    def integer(self, place: Place, low: float, high: float, varies: Varies = Varies.LANE) -> Node:
        return self.read(place, Interval(float(low), float(high), is_integer=True), varies)

    def floating(self, place: Place, low: float, high: float, varies: Varies = Varies.LANE) -> Node:
        return self.read(place, Interval(float(low), float(high)), varies)

    def read(self, place: Place, bounds: Interval, varies: Varies, *index: Node) -> Node:
        if self._reader:
            return self._graph.node(self._reader(place))
        self._places[place] = None
        return self._graph.input(place, bounds, varies, *index)

    def needed_for(self, outputs: Iterable[Node]) -> list[Place]:
        """The engine keeps only these, so they include what a fault's message may need."""
        shown = self._places if self.are_shown else ()
        of_engine = (place for place in shown if place[0] not in ("keywords", "base"))
        return list(dict.fromkeys([*places_read_by(outputs), *of_engine]))

    def indexed(
        self, place: Place, index: Node, bounds: Interval, varies: Varies = Varies.LANE
    ) -> Node:
        """Reads with `index` in the place of ANY.

        If the index differs between lanes, every candidate is read, and each lane selects its own.
        """
        is_by_lane = index.level == PER_LANE or (index.varies & Varies.PLACE and index.operands)
        if not is_by_lane and not index.is_constant:
            return self.read(place, bounds, varies, index)

        def read_at(value: int) -> Node:
            return self.read(
                tuple(value if step == ANY else step for step in place), bounds, varies
            )

        return switch(index, read_at)

    def start_stream(self, stream: Node) -> None:
        """Each card or child has its own stream of random numbers, whatever the others draw."""
        self._stream = stream
        self._draws = self._graph.zero

    def draw(self) -> Node:
        """From 0 to 1."""
        return self.draw_integer() * 2.0**-RANDOM_BITS

    def draw_integer(self) -> Node:
        """Below 2**RANDOM_BITS. A lane's counter advances only if its game is on this path."""
        counter, offset = self._draws * _STREAMS + self._stream, 0
        if self._draws.is_constant:  # so that the draws share the first steps of their hash
            counter, offset = self._stream, int(self._draws.low) * _STREAMS
        seed = self.integer(("frame", "random_key"), -(2**31), 2**31)
        self._draws += self._state.conjunction(self._state.path, known=self.call_path)
        return self._graph.make(Op.RANDOM, seed, counter, detail=offset)


def switch(index: Node, case: Callable[[int], Node]) -> Node:
    """`case(index)`, as a chain of selects over every value that the index can have."""
    *earlier, last = range(int(index.low), int(index.high) + 1)
    result = case(last)
    for value in reversed(earlier):
        result = index.equals(value).select(case(value), result)
    return result


def places_read_by(roots: Iterable[Node]) -> list[Place]:
    inputs = (node for node in in_dependency_order(roots) if node.op is Op.INPUT)
    return list(dict.fromkeys(node.detail for node in inputs))
