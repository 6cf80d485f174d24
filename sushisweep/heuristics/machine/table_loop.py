"""Emits the loop that fills a lookup table. Its vectors run over the table's keys."""

from sushisweep.heuristics.machine.lookup_tables import Table
from sushisweep.heuristics.machine.loops import Loop, Shared
from sushisweep.heuristics.machine.scheduling import Stage
from sushisweep.heuristics.machine.vectors import INT, Register


class TableLoop(Loop):
    def __init__(self, name: str, table: Table, shared: Shared) -> None:
        super().__init__(Stage.WIDE, shared, name)
        self._length = table.high - table.low + 1
        shared.tables[table] = entries = shared.memory.allocate_table(self._length)
        lowest = ", ".join(f"{INT} {table.low + offset}" for offset in range(self.width))
        keys = self.binary("add", INT, self.spread(self.counter), f"<{lowest}>")
        self._results[table.key] = Register(keys, INT)
        for step in table.steps:
            self.emit_node(step)
        self.store(entries, self.operand(table.steps[-1], entries.type))

    def over_all_keys(self) -> list[str]:
        return self.counted_loop(self.width, str(self._length), [], self.lines)
