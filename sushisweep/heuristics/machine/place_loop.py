"""Emits the loop over the places of the child list, for `allow` and `backup`.

At each place, a narrow and a wide loop run over the lanes, and read that place's rows. The wide one
skips the lanes whose nodes have fewer children.
"""

from sushisweep.heuristics.machine.loops import Loop, Shared, loop_around
from sushisweep.heuristics.machine.memory import Location
from sushisweep.heuristics.machine.scheduling import Stage
from sushisweep.heuristics.machine.vectors import BYTE, INT, SHORT, ZEROS, Register
from sushisweep.heuristics.symbolic.graph import Node, Varies
from sushisweep.heuristics.symbolic.inputs import Place

_PLACE = "%places.counter"


class _PlaceLoop(Loop):
    def _start_of(self, location: Location, index: Node) -> str:
        if not index.varies & Varies.PLACE:
            return super()._start_of(location, index)
        return self._row_of_place(location)

    def _row_of_place(self, location: Location) -> str:
        return self.emit(
            f"getelementptr [{location.stride} x i8], ptr %{location.pointer}, i64 {_PLACE}"
        )

    def _loads_directly(self, input: Node) -> bool:
        """Narrowing the same row again at each place would cost more than using it."""
        if input.varies & Varies.PLACE or not self.stage.is_narrow:
            return True
        return self.memory.locate(input.detail).type in (BYTE, SHORT)

    def load_input(self, node: Node) -> Register:
        if node.detail == ("child", "place"):
            return Register(self.spread(_PLACE), INT)
        return super().load_input(node)

    def store_at_place(self, location: Location, node: Node) -> None:
        value = self.operand(node, location.type)
        start = self._row_of_place(location).removeprefix("%")
        self.store(location._replace(pointer=start), value)

    def add_faults(self, failed: Node) -> None:
        flags = self.memory.locate(("frame", "failed"))
        so_far = self.load(flags).name
        self.store(flags, self.binary("or", BYTE, so_far, self.operand(failed, BYTE)))

    def mark_lanes_in_use(self) -> Location:
        """Those that are active, and have a child at this place."""
        count = self.load(self.memory.locate(("frame", "children", "count"))).name
        place = self.convert(Register(self.spread(_PLACE), INT), BYTE)
        active = self.load(self.memory.locate(("frame", "active"))).name
        flags = self.memory.allocate_rows(BYTE)
        self.store(
            flags, self.select(self.binary("icmp slt", BYTE, place, count), BYTE, active, ZEROS)
        )
        return flags


def over_all_places(shared: Shared, outputs: dict[Place, Node], failed: Node) -> list[str]:
    stages = shared.schedule.stages
    narrow, wide = _PlaceLoop(Stage.PLACE_NARROW, shared), _PlaceLoop(Stage.PLACE_WIDE, shared)
    for loop in (narrow, wide):
        loop.emit_body(shared.schedule.body(loop.stage))

    def loop_for(node: Node, type: str) -> _PlaceLoop:
        return narrow if type == BYTE and stages.get(node) is not Stage.PLACE_WIDE else wide

    for place, node in outputs.items():
        location = shared.memory.locate(place)
        loop_for(node, location.type).store_at_place(location, node)
    if not failed.is_always(0):
        loop_for(failed, BYTE).add_faults(failed)
    in_use = narrow.mark_lanes_in_use() if wide.lines else None
    most = narrow.once.load_number("i64", ("frame", "children", "most"))
    return loop_around("places", 1, most, [*narrow.over_all_lanes(), *wide.over_all_lanes(in_use)])
