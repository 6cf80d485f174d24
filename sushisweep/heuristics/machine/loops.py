"""Emits one stage of a routine: a loop over the lanes, a vector of them in each iteration.

A value that a later stage needs is spilled to a scratch row, and loaded again there. A value of
the first stage, which has no loop, is broadcast to a vector before the loops start.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sushisweep.cards import MAX_PLAYERS
from sushisweep.heuristics.machine.branches import SkippableSide
from sushisweep.heuristics.machine.lookup_tables import Lookup, Table
from sushisweep.heuristics.machine.memory import Location, Memory
from sushisweep.heuristics.machine.scheduling import Body, Schedule, Stage
from sushisweep.heuristics.machine.vectors import (
    BITS,
    BOOL,
    BYTE,
    COMPARISONS,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SHORT,
    ZEROS,
    Module,
    Register,
    VectorEmitter,
    narrow_type,
)
from sushisweep.heuristics.symbolic.graph import SHORT_TABLE, Node
from sushisweep.heuristics.symbolic.inputs import Place
from sushisweep.heuristics.symbolic.opcodes import SINGLE, Op, to_single

_LONGEST_SELECT_CHAIN = 4  # up to here, selects are quicker than a table of doubles
# With more other instructions than this for each division or square root, the processor has
# enough to do while it waits, and interleaving gains nothing.

_INSTRUCTIONS_PER_SLOW_ONE = 60
_INTERLEAVING = 2
_LINES_PER_REGISTER = 30  # two copies of a longer loop lose more by spilling than they gain


@dataclass
class Shared:
    """What the loops of one routine share."""

    module: Module
    memory: Memory
    schedule: Schedule
    loops: dict[Stage, "Loop"] = field(default_factory=dict)  # the first of each stage
    tables: dict[Table, Location] = field(default_factory=dict)


class Loop(VectorEmitter):
    takes_whole_rows = True  # its vectors run over neighbouring lanes

    def __init__(self, stage: Stage, shared: Shared, name: str = "", width: int = 0) -> None:
        processor = shared.module.processor
        full_width = processor.bytes_per_vector if stage.is_narrow else processor.doubles_per_vector
        super().__init__(shared.module, width or full_width)
        shared.loops.setdefault(stage, self)
        self.stage = stage
        self.name = name or stage.value
        self.memory = shared.memory
        self.once = shared.loops[Stage.ONCE]
        self.counter = f"%{self.name}.counter"
        self.lane = "0" if stage is Stage.ONCE else self.counter  # the vector's first
        self.interleaving = 1  # see `counted_loop`
        self.seat: Node | None = None  # if set, each seat has scratch rows of its own
        self._shared = shared
        self._schedule = shared.schedule
        self._is_narrow = stage.is_narrow
        self._mask_type = BYTE if self._is_narrow else LONG  # as wide as its numbers
        self._results: dict[Node, Register] = {}
        self._last_lines: dict[Node, int] = {}
        self._operands: dict[tuple[Node, str], str] = {}  # by the type that they were asked in
        self._spills: dict[object, Location] = {}
        self._row_starts: dict[object, str] = {}

    # Memory

    def address(self, location: Location, index: Node | None = None, lane: str = "") -> str:
        """Of that lane, or the current one. `index` chooses among the location's rows."""
        start = f"%{location.pointer}" if index is None else self._start_of(location, index)
        row = self.emit(f"getelementptr i8, ptr {start}, i64 {location.offset}")
        lane = lane or self.lane
        if location.type == BOOL:  # a row of bits
            lane = self.emit(f"lshr i64 {lane}, 3")
        return self.emit(f"getelementptr {location.type}, ptr {row}, i64 {lane}")

    def _start_of(self, location: Location, index: Node) -> str:
        return self.once._row_start(location, index)

    def _row_start(self, location: Location, index: Node) -> str:
        key = index, location.pointer, location.stride
        if key not in self._row_starts:
            row = self.clamp_index(self.operand(index, INT), location.rows)
            offsets = self.with_constant("mul", INT, row, location.stride)
            offset = self.emit(f"extractelement <1 x i32> {offsets}, i32 0")
            start = self.emit(f"getelementptr i8, ptr %{location.pointer}, i32 {offset}")
            self._row_starts[key] = start
        return self._row_starts[key]

    def load(self, location: Location, index: Node | None = None) -> Register:
        address = self.address(location, index)
        name = self.emit(f"load {self.vector(location.type)}, ptr {address}, align 1")
        return Register(name, location.type)

    def store(self, location: Location, value: str, index: Node | None = None) -> None:
        address = self.address(location, index)
        self.lines.append(f"store {self.vector(location.type)} {value}, ptr {address}, align 1")

    def load_number(self, type: str, place: Place) -> str:
        """A single one, and not a vector."""
        return self.emit(f"load {type}, ptr {self.address(self.memory.locate(place))}")

    def load_input(self, node: Node) -> Register:
        return self.load(self.memory.locate(node.detail), *node.operands)

    def store_output(self, location: Location, node: Node, index: Node | None = None) -> None:
        self._after(node, lambda: self.store(location, self.operand(node, location.type), index))

    def _after(self, node: Node, emit: Callable[[], None]) -> None:
        """Emits right after the node, so that its value need not wait in a register."""
        if node not in self._last_lines:
            emit()
            return
        lines, operands = self.lines, self._operands
        self.lines, self._operands = [], {}
        emit()
        lines[self._last_lines[node]] += "".join(f"\n{line}" for line in self.lines)
        self.lines, self._operands = lines, operands

    # Operands

    def operand(self, node: Node, type: str) -> str:
        """The node's value in this loop, whichever stage computes it."""
        if node.is_constant:
            return self.splat(node.low, type)
        if (node, type) not in self._operands:
            source = self._shared.loops.get(self._schedule.stages[node], self)
            if node in self._results:
                value = self.convert(self._results[node], type)
            elif source is self.once and source is not self:
                value = self._broadcast(node, type)
            elif node.op is Op.INPUT and self._loads_directly(node):
                value = self.convert(self.load_input(node), type)
            else:
                value = self._reload(source, node, type)
            self._operands[node, type] = value
        return self._operands[node, type]

    def _loads_directly(self, input: Node) -> bool:
        """Or else from a scratch row, into which an earlier loop converts it."""
        return True

    def _broadcast(self, node: Node, type: str) -> str:
        once = self.once
        if type != BOOL:
            return once.emit(self.broadcast_instruction(once.operand(node, type), type))
        mask = once._as_mask(node, self._mask_type)
        masks = once.emit(self.broadcast_instruction(mask, self._mask_type))
        return self._from_mask(Register(masks, self._mask_type))

    def _reload(self, source: "Loop", node: Node, type: str) -> str:
        is_narrow = self._is_narrow or source._is_narrow
        if node.op is Op.INPUT or source._results[node].type != BOOL:
            stored = (narrow_type(node) or DOUBLE) if is_narrow else DOUBLE
            row = source._spill(node, stored, lambda: source.operand(node, stored))
            return self.convert(self.load(row, source.seat), type)
        if type != BOOL:
            return self.convert(Register(self.operand(node, BOOL), BOOL), type)
        if self.module.processor.has_mask_registers and self.takes_whole_rows:
            row = source._spill(node, BOOL, lambda: source.operand(node, BOOL))
            return self.load(row, source.seat).name
        stored = BYTE if is_narrow else LONG
        row = source._spill(node, stored, lambda: source._as_mask(node, stored))
        return self._from_mask(self.load(row, source.seat))

    def _spill(self, node: Node, type: str, value: Callable[[], str], use: object = "") -> Location:
        """A scratch row with some form of the node's value."""
        if (node, type, use) not in self._spills:
            row = self.memory.allocate_rows(type, 1 if self.seat is None else MAX_PLAYERS)
            self._after(node, lambda: self.store(row, value(), self.seat))
            self._spills[node, type, use] = row
        return self._spills[node, type, use]

    def _as_mask(self, predicate: Node, type: str) -> str:
        """True as all ones, which is the form that processors compute and select by."""
        return self.cast("sext", self.operand(predicate, BOOL), BOOL, type)

    def _from_mask(self, mask: Register) -> str:
        return self.binary("icmp slt", self._mask_type, self.convert(mask, self._mask_type), ZEROS)

    # Nodes

    def emit_body(self, body: Body) -> None:
        for node in body.order:
            self._emit(node, body.skippable)
            if self.lines:
                self._last_lines[node] = len(self.lines) - 1
        computed = [node for node in body.order if node not in self._schedule.lookups]
        slow_instructions = sum(node.op in (Op.DIVIDE, Op.SQRT) for node in computed)
        has_room = self.module.processor.vector_registers * _LINES_PER_REGISTER > len(self.lines)
        if has_room and slow_instructions * _INSTRUCTIONS_PER_SLOW_ONE > len(self.lines):
            self.interleaving = _INTERLEAVING

    def _emit(self, node: Node, sides: dict[Node, SkippableSide]) -> None:
        if node in sides:
            self._emit_with_branch(node, sides)
        elif node in self._schedule.lookups:
            self._results[node] = self._read_table(self._schedule.lookups[node])
        elif node in self._schedule.shuffled and node.tabulation:
            key, values = node.tabulation
            indices = self.with_constant("sub", BYTE, self.operand(key, BYTE), key.low)
            self._results[node] = self.shuffle(indices, [value or 0 for value in values])
        else:
            self.emit_node(node)

    def emit_node(self, node: Node) -> None:
        self._results[node] = self._compute(node)

    def _read_table(self, lookup: Lookup) -> Register:
        """A narrow key's indices come from memory, which is quicker than from a vector."""
        source = self._shared.loops[self._schedule.stages[lookup.key]]
        start = self.once.address(self._shared.tables[lookup.table])
        if not source._is_narrow:
            return self.gather(start, self.elements(self._table_indices(lookup, INT)))
        row = source._spill(
            lookup.key, SHORT, lambda: source._table_indices(lookup, SHORT), lookup.table
        )
        first, indices = self.address(row), []
        for element in range(self.width):
            address = self.emit(f"getelementptr {SHORT}, ptr {first}, i64 {element}")
            index = self.emit(f"load {SHORT}, ptr {address}")
            indices.append(self.emit(f"zext {SHORT} {index} to i64"))
        return self.gather(start, indices)

    def _table_indices(self, lookup: Lookup, type: str) -> str:
        table = lookup.table
        indices = self.with_constant("sub", type, self.operand(lookup.key, type), table.low)
        return self.clamp_index(indices, table.high - table.low + 1, type)

    def _emit_with_branch(self, select: Node, sides: dict[Node, SkippableSide]) -> None:
        side = sides[select]
        test = self.operand(select.operands[0], BOOL)
        other_side = self.operand(select.operands[2 if side.operand == 1 else 1], DOUBLE)
        bits = self.emit(f"bitcast {self.vector(BOOL)} {test} to i{self.width}")
        bits_if_unused = 0 if side.operand == 1 else -1
        is_used = self.emit(f"icmp ne i{self.width} {bits}, {bits_if_unused}")
        self._keep_here(is_used)
        labels = "start", "taken", "done", "end"
        start, taken, done, end = (f"{is_used}.{label}" for label in labels)
        operands_before = dict(self._operands)
        with self.indivisible():
            self.lines += [f"br label {start}", f"{start}:"]
            self.lines += [f"br i1 {is_used}, label {taken}, label {end}", f"{taken}:"]
            for node in side.nodes:
                self._emit(node, sides)
            selected = self._compute(select).name
            self.lines += [f"br label {done}", f"{done}:", f"br label {end}", f"{end}:"]
            incoming = f"[{selected}, {done}], [{other_side}, {start}]"
            self._results[select] = Register(
                self.emit(f"phi {self.vector(DOUBLE)} {incoming}"), DOUBLE
            )
        self._operands = operands_before  # what the branch converted does not exist after it

    def _keep_here(self, flag: str) -> None:
        """LLVM would sink a test below the other copy's branch, and so undo the interleaving."""
        address = self.once.address(self.memory.allocate_rows(BYTE))
        byte = self.emit(f"zext i1 {flag} to i8")
        self.lines.append(f"store volatile i8 {byte}, ptr {address}")

    def _compute(self, node: Node) -> Register:
        op = node.op
        if op in (Op.AND, Op.OR, Op.NOT):
            return Register(self._logic(node), BOOL)
        if op is Op.ASSUME_RANGE and node.is_bool and node.operands[0].is_bool:
            return Register(self.operand(node.operands[0], BOOL), BOOL)
        numbers = node.operands[1:] if op is Op.SELECT else node.operands
        type = FLOAT if self._is_single(node) else DOUBLE
        if self._is_narrow:
            type = SHORT if any(narrow_type(x) == SHORT for x in (*numbers, node)) else BYTE
        if op is Op.LOOK_UP:
            return self._look_up(numbers[0], node.detail, type)
        if op is Op.SELECT and all(number.is_bool for number in numbers):
            type = BOOL
        a, b = self.operand(numbers[0], type), self.operand(numbers[-1], type)
        if op in COMPARISONS:
            return Register(self.compare(op, type, a, b), BOOL)
        match op:
            case Op.SELECT:
                result = self.select(self.operand(node.operands[0], BOOL), type, a, b)
            case Op.MINIMUM:
                result = self.select(self.compare(Op.LESS, type, b, a), type, b, a)
            case Op.MAXIMUM:
                result = self.select(self.compare(Op.LESS, type, a, b), type, b, a)
            case Op.ASSUME_RANGE:
                result = a
            case Op.RANDOM:
                return self.random(a, b, node.detail)
            case _ if self._is_narrow:
                result = self.integer_operation(op, type, a, b)
            case _:
                result = self.float_operation(op, type, a, b)
        return Register(result, type)

    def _is_single(self, node: Node) -> bool:
        """A choice between numbers in single precision needs no doubles either."""
        if node.op is not Op.SELECT or node.detail:
            return bool(node.detail == SINGLE)
        sides = node.operands[1:]
        exact = [x for x in sides if x.is_constant and to_single(x.low) == x.low]
        singles = [x for x in sides if x.detail == SINGLE]
        return bool(singles) and len(exact + singles) == len(sides)

    def _logic(self, node: Node) -> str:
        operands = [self.operand(operand, BOOL) for operand in node.operands]
        if node.op is Op.NOT:
            return self.with_constant("xor", BOOL, operands[0], 1)
        return self.binary("and" if node.op is Op.AND else "or", BOOL, *operands)

    def _look_up(self, index: Node, table: tuple[float, ...], type: str) -> Register:
        if type == BYTE and self.module.processor.has_byte_shuffle:
            return self.shuffle(self.operand(index, BYTE), table)
        if len(table) > (SHORT_TABLE if self._is_narrow else _LONGEST_SELECT_CHAIN):
            return self.look_up(self.operand(index, INT), table)
        result = self.splat(table[0], type)
        for position, entry in enumerate(table[1:], start=1):
            indices = self.operand(index, type)
            is_here = self.compare(Op.EQUAL, type, indices, self.splat(position, type))
            result = self.select(is_here, type, self.splat(entry, type), result)
        return Register(result, type)

    # The loop itself

    def over_all_lanes(self, in_use: Location | None = None) -> list[str]:
        """With `in_use`, a row of flags, it skips an iteration whose lanes are all idle."""
        if not self.lines:
            return []
        name, body = self.name, self.lines
        self.lines = []
        if in_use:
            all_flags = f"i{BITS[BYTE] * self.width * self.interleaving}"
            flags = self.emit(f"load {all_flags}, ptr {self.address(in_use)}, align 1")
            is_any = self.emit(f"icmp ne {all_flags} {flags}, 0")
            self.lines += [
                f"br i1 {is_any}, label %{name}.body, label %{name}.end",
                f"{name}.body:",
            ]
        return self.counted_loop(self.width, str(self.memory.lanes), self.lines, body)

    def counted_loop(self, step: int, end: str, head: list[str], body: list[str]) -> list[str]:
        """It is unrolled `interleaving` times, and the copies are interleaved line by line.

        The processor can then work on one copy while another waits for a division or a square root.
        """
        counter, copies = self.counter, range(self.interleaving)
        defined = {re.split("[ :]", line)[0] for part in body for line in part.split("\n")}
        defined.add(counter)
        lines = [
            *head,
            *(f"{counter}.{copy} = add i64 {counter}, {copy * step}" for copy in copies),
            *(_renamed(line, defined, copy) for line in body for copy in copies),
        ]
        return loop_around(self.name, step * self.interleaving, end, lines)


def loop_around(name: str, step: int, end: str, body: list[str]) -> list[str]:
    """A loop that runs at least once. Its body has `%name.counter`, and may jump to `%name.end`."""
    return [
        f"br label %{name}.start",
        f"{name}.start:",
        f"br label %{name}",
        f"{name}:",
        f"%{name}.counter = phi i64 [0, %{name}.start], [%{name}.next, %{name}.end]",
        *body,
        f"br label %{name}.end",
        f"{name}.end:",
        f"%{name}.next = add i64 %{name}.counter, {step}",
        f"%{name}.more = icmp ult i64 %{name}.next, {end}",
        f"br i1 %{name}.more, label %{name}, label %{name}.done",
        f"{name}.done:",
    ]


def _renamed(code: str, defined: set[str], copy: int) -> str:
    """Gives the registers and labels that a loop's body defines the number of one of its copies.

    The body writes a label's definition with a `%` too, so that it is renamed like its uses.
    """

    def with_suffix(name: re.Match[str]) -> str:
        return f"{name[0]}.{copy}" if name[0] in defined else name[0]

    code = re.sub(r"%[\w.]+", with_suffix, code)
    return re.sub(r"^%(?=\S+:$)", "", code, flags=re.MULTILINE)
