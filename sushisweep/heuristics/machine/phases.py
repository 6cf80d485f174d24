"""One loop of a routine: straight code for some of the graph's nodes, on a few lanes at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sushisweep.heuristics.machine.facts import Place
from sushisweep.heuristics.machine.graph import SHORT_TABLE, Node, Op
from sushisweep.heuristics.machine.vectors import (
    BITS,
    BYTE,
    COMPARISONS,
    DOUBLE,
    INT,
    LONG,
    SHORT,
    TRUTH,
    Code,
    Value,
    Vectors,
)

_FEW = 4  # entries of a table of doubles that are quicker compared than looked up


class Row(NamedTuple):
    """A number in memory, or one for each lane. A place with ANY has several, a stride apart."""

    pointer: str
    offset: int
    kind: str
    stride: int = 0
    length: int = 1


@dataclass
class Memory:
    lanes: int
    locate: Callable[[Place], Row]
    size: int  # of `%data`: the keywords, and then rows that one phase hands to another
    phases: dict[Node, "Phase"] = field(default_factory=dict)

    def new_row(self, kind: str, count: int = 1) -> Row:
        stride = self.lanes * BITS[kind] // 8
        self.size += stride * count
        return Row("data", self.size - stride * count, kind, stride, count)


def narrow_kind(node: Node) -> str | None:
    if not node.is_whole or node.may_be_nan or node.low < -(2**15) or node.high >= 2**15:
        return None
    return BYTE if node.low >= -(2**7) and node.high < 2**7 else SHORT


class Phase(Vectors):
    """The first has one lane, and no loop. It holds what is the same in all lanes."""

    def __init__(
        self, name: str, width: int, code: Code, memory: Memory, once: "Phase | None"
    ) -> None:
        super().__init__(code, width)
        self.name, self.memory, self.once = name, memory, once or self
        self.counter, self.turns, self.is_narrow = f"%{name}.counter", 1, False
        self.lane = self.counter if once else "0"
        self.copies: tuple[Node, int] | None = None  # by what its rows are kept apart, and how many
        self._values: dict[Node, Value] = {}
        self._converted: dict[tuple[Node, str], str] = {}
        self._handed: dict[Node, Row] = {}
        self._starts: dict[object, str] = {}

    def _start(self, row: Row, index: Node) -> str:
        """Whatever the index, it is one of the row's own."""
        if (key := (index, row.pointer, row.stride)) not in self._starts:
            own = self.intrinsic(
                "llvm.umin.v1i32", INT, self.get(index, INT), self.literal(row.length - 1, INT)
            )
            distance = self.emit(
                f"extractelement <1 x i32> {self.with_number('mul', own, row.stride)}, i32 0"
            )
            self._starts[key] = self.emit(f"getelementptr i8, ptr %{row.pointer}, i32 {distance}")
        return self._starts[key]

    def address(self, row: Row, *index: Node) -> str:
        start = self.once._start(row, *index) if index else f"%{row.pointer}"
        first = self.emit(f"getelementptr i8, ptr {start}, i64 {row.offset}")
        return self.emit(f"getelementptr {row.kind}, ptr {first}, i64 {self.lane}")

    def load(self, row: Row, *index: Node) -> Value:
        address = self.address(row, *index)
        return Value(self.emit(f"load {self.vector(row.kind)}, ptr {address}, align 1"), row.kind)

    def store(self, row: Row, name: str, *index: Node) -> None:
        self.lines.append(
            f"store {self.vector(row.kind)} {name}, ptr {self.address(row, *index)}, align 1"
        )

    def read(self, node: Node) -> Value:
        return self.load(self.memory.locate(node.detail), *node.operands)

    def get(self, node: Node, kind: str) -> str:
        if node.is_constant:
            return self.literal(node.low, kind)
        if (node, kind) not in self._converted:
            source = self.memory.phases[node]
            found = (
                self.convert(self._values[node], kind)
                if source is self
                else self._fetch(source, node, kind)
            )
            self._converted[node, kind] = found
        return self._converted[node, kind]

    def _as_number(self, node: Node, kind: str) -> str:
        """A truth as all ones, which processors use as a mask."""
        return self.cast("sext", self.get(node, TRUTH), TRUTH, kind)

    def _fetch(self, source: "Phase", node: Node, kind: str) -> str:
        wide = BYTE if self.is_narrow else LONG
        if source is self.once:
            one = source._as_number(node, wide) if kind == TRUTH else source.get(node, kind)
            found = Value(
                source.emit(self.spread_of(one, wide if kind == TRUTH else kind)),
                wide if kind == TRUTH else kind,
            )
        else:
            found = self.load(*source.hand_over(node))
        if kind == TRUTH and (source is self.once or source.holds_truth(node)):
            return self.binary("icmp slt", wide, self.convert(found, wide), "zeroinitializer")
        if source is not self.once and source.holds_truth(node):
            return self.convert(Value(self.get(node, TRUTH), TRUTH), kind)
        return self.convert(found, kind)

    def holds_truth(self, node: Node) -> bool:
        return self._values[node].kind == TRUTH

    def hand_over(self, node: Node) -> tuple[Row] | tuple[Row, Node]:
        """Stores it for a later phase."""
        index, count = ((self.copies[0],), self.copies[1]) if self.copies else ((), 1)
        if node not in self._handed:
            if self.holds_truth(node):
                name = self._as_number(node, kind := BYTE if self.is_narrow else LONG)
            else:
                name = self.get(
                    node, kind := narrow_kind(node) or DOUBLE if self.is_narrow else DOUBLE
                )
            self._handed[node] = self.memory.new_row(kind, count)
            self.store(self._handed[node], name, *index)
        return (self._handed[node], *index)  # type: ignore[return-value]

    def compute(self, node: Node) -> None:
        self._values[node] = self._computed(node)

    def compute_lazily(self, choice: Node, side: int, steps: list[Node]) -> None:
        """The steps serve only that side of the choice, and are skipped where no lane takes it."""
        test, other = (
            self.get(choice.operands[0], TRUTH),
            self.get(choice.operands[3 - side], DOUBLE),
        )
        bits = self.emit(f"bitcast {self.vector(TRUTH)} {test} to i{self.width}")
        name, known = self.emit(f"icmp ne i{self.width} {bits}, {1 - side}"), dict(self._converted)
        start, taken, end = (f"{name}.{label}" for label in ("start", "taken", "end"))
        with self.unbroken():
            self.lines += [
                f"br label {start}",
                f"{start}:",
                f"br i1 {name}, label {taken}, label {end}",
                f"{taken}:",
            ]
            for step in steps:
                self.compute(step)
            chosen = self._computed(choice).name
            self.lines += [f"br label {end}", f"{end}:"]
            found = self.emit(f"phi {self.vector(DOUBLE)} [{chosen}, {taken}], [{other}, {start}]")
        self._values[choice], self._converted = Value(found, DOUBLE), known

    def tabulate(self, node: Node, basis: Node, table: tuple[float, ...]) -> None:
        """From its value for each of the basis's."""
        kind = BYTE if self.is_narrow else INT
        places = self.with_number("sub", self.get(basis, kind), int(basis.low), kind)
        self._values[node] = (
            self.shuffle(places, table) if self.is_narrow else self._gathered(places, table)
        )

    def _gathered(self, places: str, table: tuple[float, ...]) -> Value:
        name = self.code.tables.setdefault(table, f"@table{len(self.code.tables)}")
        return self.gather(name, DOUBLE, places, len(table))

    def _computed(self, node: Node) -> Value:
        op, operands = node.op, node.operands
        if op is Op.INPUT:
            return self.read(node)
        if op in (Op.AND, Op.OR, Op.NOT):
            sides = [*(self.get(one, TRUTH) for one in operands), self.literal(1, TRUTH)][:2]
            return Value(self.binary("xor" if op is Op.NOT else op.value, TRUTH, *sides), TRUTH)
        numbers = operands[1:] if op is Op.WHERE else operands
        kinds = {narrow_kind(one) for one in (*numbers, node)}
        kind = DOUBLE if not self.is_narrow else SHORT if SHORT in kinds else BYTE
        if op is Op.LOOK_UP:
            return self._look_up(operands[0], node.detail, kind)
        kind = TRUTH if op is Op.WHERE and all(one.is_truth for one in numbers) else kind
        a, b = self.get(numbers[0], kind), self.get(numbers[-1], kind)
        if op in COMPARISONS:
            return Value(self.compare(op, kind, a, b), TRUTH)
        if op is Op.WHERE:
            return Value(self.select(self.get(operands[0], TRUTH), kind, a, b), kind)
        if op in (Op.MINIMUM, Op.MAXIMUM):
            is_second = self.compare(Op.LESS, kind, *((b, a) if op is Op.MINIMUM else (a, b)))
            return Value(self.select(is_second, kind, b, a), kind)
        if op is Op.WITHIN:
            return Value(a, kind)
        return Value(
            self.on_wholes(op, kind, a, b) if self.is_narrow else self.on_doubles(op, a, b), kind
        )

    def _look_up(self, index: Node, table: tuple[float, ...], kind: str) -> Value:
        if kind == BYTE and "avx2" in self.code.processor.features:
            return self.shuffle(self.get(index, BYTE), table)
        if len(table) > (SHORT_TABLE if self.is_narrow else _FEW):
            return self._gathered(self.get(index, INT), table)
        found = self.literal(table[0], kind)
        for place, entry in [*enumerate(table)][1:]:
            is_here = self.compare(Op.EQUAL, kind, self.get(index, kind), self.literal(place, kind))
            found = self.select(is_here, kind, self.literal(entry, kind), found)
        return Value(found, kind)

    def loop(self, watched: Row | None = None) -> list[str]:
        """With `watched`, it passes over lanes of which none is in use."""
        name, body, self.lines = self.name, self.lines, []
        if watched:
            whole = f"i{BITS[BYTE] * self.width * self.turns}"
            flags = self.emit(f"load {whole}, ptr {self.address(watched)}, align 1")
            is_used = self.emit(f"icmp ne {whole} {flags}, 0")
            self.lines += [
                f"br i1 {is_used}, label %{name}.body, label %{name}.end",
                f"{name}.body:",
            ]
        return self.counted_loop(self.width, str(self.memory.lanes), self.lines, body)

    def counted_loop(self, step: int, end: str, head: list[str], body: list[str]) -> list[str]:
        """It runs at least once. Its turns are interleaved, to keep a processor busy that would
        otherwise wait for each division in a long chain."""
        name, counter = self.name, self.counter
        own = {counter, *(re.split("[ :]", line)[0] for part in body for line in part.split("\n"))}

        def in_turn(line: str, turn: int) -> str:
            line = re.sub(r"%[\w.]+", lambda found: found[0] + f".{turn}" * (found[0] in own), line)
            return re.sub(r"^%(?=\S+:$)", "", line, flags=re.MULTILINE)  # a label

        return [
            f"br label %{name}.start", f"{name}.start:", f"br label %{name}", f"{name}:",
            f"{counter} = phi i64 [0, %{name}.start], [%{name}.next, %{name}.end]",
            *head,
            *(f"{counter}.{turn} = add i64 {counter}, {turn * step}" for turn in range(self.turns)),
            *(in_turn(line, turn) for line in body for turn in range(self.turns)),
            f"br label %{name}.end", f"{name}.end:",
            f"%{name}.next = add i64 {counter}, {step * self.turns}",
            f"%{name}.more = icmp ult i64 %{name}.next, {end}",
            f"br i1 %{name}.more, label %{name}, label %{name}.done", f"{name}.done:",
        ]  # fmt: skip
