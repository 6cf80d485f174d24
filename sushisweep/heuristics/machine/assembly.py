"""Writing a graph as LLVM code, which works on a few lanes at a time and has no branch inside.

What is the same in all lanes comes first. Then a loop takes the small whole numbers, many lanes to
a vector, and a second loop the doubles. Nothing is fused or approximated.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sushisweep.heuristics.machine.facts import Place
from sushisweep.heuristics.machine.graph import SHORT_TABLE, TRUTHS, Node, Op, Varies
from sushisweep.heuristics.machine.operations import reachable

TRUTH, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE = "i1", "i8", "i16", "i32", "i64", "float", "double"
_BITS = {TRUTH: 1, BYTE: 8, SHORT: 16, INT: 32, LONG: 64, FLOAT: 32, DOUBLE: 64}
_ARITHMETIC = {Op.ADD: "add", Op.SUBTRACT: "sub", Op.MULTIPLY: "mul", Op.DIVIDE: "div"}
_COMPARISONS = {Op.LESS: ("olt", "slt"), Op.AT_MOST: ("ole", "sle"), Op.EQUAL: ("oeq", "eq")}
_NARROW = (
    *TRUTHS, Op.INPUT, Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.QUOTIENT, Op.MINIMUM, Op.MAXIMUM,
    Op.WHERE, Op.ABSOLUTE, Op.LOOK_UP, Op.WITHIN,
)  # fmt: skip
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_NO_FRACTION = 2.0**_MANTISSA_BITS  # added to a small number, it leaves that in the last bits
_FEW = 4  # entries of a table that are quicker compared than looked up


class Row(NamedTuple):
    """A number in memory, or one for each lane."""

    pointer: str  # an argument of the routine
    offset: int
    kind: str


@dataclass(frozen=True)
class Processor:
    features: frozenset[str]
    is_arm: bool = False

    @property
    def doubles(self) -> int:
        """In one turn of the loop."""
        return 8 if "avx512f" in self.features else 4

    @property
    def bytes(self) -> int:
        return 32 if "avx2" in self.features else 16


@dataclass
class Code:
    """The parts of one routine."""

    lanes: int
    processor: Processor
    locate: Callable[[Place], Row]
    scratch: int  # bytes of `%data` in use; the rest hands rows from one loop to the next
    declarations: dict[str, None] = field(default_factory=dict)
    tables: dict[tuple[float, ...], str] = field(default_factory=dict)
    names: int = 0


class Value(NamedTuple):
    name: str
    kind: str


def _narrow_kind(node: Node) -> str | None:
    if not node.is_whole or node.may_be_nan or node.low < -(2**15) or node.high >= 2**15:
        return None
    return BYTE if node.low >= -(2**7) and node.high < 2**7 else SHORT


class Phase:
    """Straight code on vectors of one width."""

    def __init__(self, code: Code, width: int, is_narrow: bool, earlier: list["Phase"]) -> None:
        self.code, self.width, self.is_narrow, self._earlier = code, width, is_narrow, earlier
        self.lines: list[str] = []
        self.values: dict[Node, Value] = {}
        self._converted: dict[tuple[Node, str], str] = {}
        self.lane = f"%lane{len(earlier)}" if earlier else "0"

    def vector(self, kind: str) -> str:
        return f"<{self.width} x {kind}>"

    def emit(self, instruction: str) -> str:
        self.code.names += 1
        self.lines.append(f"%v{self.code.names} = {instruction}")
        return f"%v{self.code.names}"

    def literal(self, value: float, kind: str) -> str:
        text = f"0x{struct.pack('>d', value).hex()}" if kind == DOUBLE else str(int(value))
        return f"<{', '.join([f'{kind} {text}'] * self.width)}>"

    def binary(self, instruction: str, kind: str, a: str, b: str) -> str:
        return self.emit(f"{instruction} {self.vector(kind)} {a}, {b}")

    def select(self, test: str, kind: str, yes: str, no: str) -> str:
        own = self.vector(kind)
        return self.emit(f"select {self.vector(TRUTH)} {test}, {own} {yes}, {own} {no}")

    def cast(self, instruction: str, name: str, source: str, target: str) -> str:
        return self.emit(f"{instruction} {self.vector(source)} {name} to {self.vector(target)}")

    def intrinsic(self, name: str, kind: str, *arguments: str) -> str:
        own = self.vector(kind)
        self.code.declarations[f"declare {own} @{name}({', '.join([own] * len(arguments))})"] = None
        return self.emit(f"call {own} @{name}({', '.join(f'{own} {one}' for one in arguments)})")

    def _of_doubles(self, name: str, x: str) -> str:
        return self.intrinsic(f"llvm.{name}.v{self.width}f64", DOUBLE, x)

    def _address(self, row: Row) -> str:
        start = self.emit(f"getelementptr i8, ptr %{row.pointer}, i64 {row.offset}")
        return self.emit(f"getelementptr {row.kind}, ptr {start}, i64 {self.lane}")

    def load(self, row: Row) -> Value:
        return Value(
            self.emit(f"load {self.vector(row.kind)}, ptr {self._address(row)}, align 1"), row.kind
        )

    def store(self, row: Row, name: str) -> None:
        self.lines.append(
            f"store {self.vector(row.kind)} {name}, ptr {self._address(row)}, align 1"
        )

    def convert(self, value: Value, target: str) -> str:
        name, source = value
        if source == target:
            return name
        if target == TRUTH:
            return self.binary(
                "fcmp one" if source == DOUBLE else "icmp ne", source, name, "zeroinitializer"
            )
        if source == TRUTH and target == DOUBLE:
            return self.select(name, DOUBLE, self.literal(1, DOUBLE), "zeroinitializer")
        if target == FLOAT:
            return self.cast("fptrunc", self.convert(value, DOUBLE), DOUBLE, FLOAT)
        if target == DOUBLE:
            return self.cast("fpext" if source == FLOAT else "sitofp", name, source, DOUBLE)
        if source == DOUBLE:  # a lane that is not in use may hold anything
            whole = self.emit(f"freeze {self.vector(INT)} {self.cast('fptosi', name, DOUBLE, INT)}")
            return self.convert(Value(whole, INT), target)
        widen = "zext" if source == TRUTH else "sext"
        return self.cast("trunc" if _BITS[source] > _BITS[target] else widen, name, source, target)

    def get(self, node: Node, kind: str) -> str:
        if node.is_constant:
            return (
                self.literal(node.low, kind)
                if kind != FLOAT
                else self.convert(Value(self.get(node, DOUBLE), DOUBLE), FLOAT)
            )
        if (node, kind) not in self._converted:
            is_own = node in self.values
            self._converted[node, kind] = (
                self.convert(self.values[node], kind) if is_own else self._fetch(node, kind)
            )
        return self._converted[node, kind]

    def _fetch(self, node: Node, kind: str) -> str:
        """From an earlier phase."""
        once = self._earlier[0]
        if node in once.values:
            # A mask is kept as wide as the lanes that it will choose between.
            held = kind if kind != TRUTH else BYTE if self.is_narrow else LONG
            one = (
                once.get(node, kind)
                if kind != TRUTH
                else once.cast("sext", once.get(node, TRUTH), TRUTH, held)
            )
            spread = once.emit(
                f"shufflevector <1 x {held}> {one}, <1 x {held}> poison, {self.vector(INT)} zeroinitializer"
            )
            return (
                spread
                if kind != TRUTH
                else self.binary("icmp slt", held, spread, "zeroinitializer")
            )
        narrow, code = self._earlier[1], self.code
        held = LONG if kind == TRUTH and 0 else INT
        row, code.scratch = (
            Row("data", code.scratch, held),
            code.scratch + code.lanes * _BITS[held] // 8,
        )
        if kind == TRUTH:
            narrow.store(row, narrow.cast("sext", narrow.get(node, TRUTH), TRUTH, held))
            return self.binary(
                "icmp slt", LONG, self.convert(self.load(row), LONG), "zeroinitializer"
            )
        narrow.store(row, narrow.get(node, held))
        return self.convert(self.load(row), kind)

    def compute(self, node: Node) -> None:
        self.values[node] = self._computed(node)

    def _computed(self, node: Node) -> Value:
        op, operands = node.op, node.operands
        if op is Op.INPUT:
            return self.load(self.code.locate(node.detail))
        if op in (Op.AND, Op.OR, Op.NOT):
            sides = [*(self.get(one, TRUTH) for one in operands), self.literal(1, TRUTH)][:2]
            return Value(self.binary("xor" if op is Op.NOT else op.value, TRUTH, *sides), TRUTH)
        numbers = operands[1:] if op is Op.WHERE else operands
        kinds = {_narrow_kind(one) for one in (*numbers, node)}
        kind = DOUBLE if not self.is_narrow else SHORT if SHORT in kinds else BYTE
        kind = TRUTH if op is Op.WHERE and node.is_truth else kind
        if op is Op.LOOK_UP:
            return self._look_up(node, operands[0], node.detail)
        a, b = self.get(numbers[0], kind), self.get(numbers[-1], kind)
        if op in _COMPARISONS:
            return Value(self._compare(op, kind, a, b), TRUTH)
        if op is Op.WHERE:
            return Value(self.select(self.get(operands[0], TRUTH), kind, a, b), kind)
        if op in (Op.MINIMUM, Op.MAXIMUM):
            is_second = self._compare(Op.LESS, kind, *((b, a) if op is Op.MINIMUM else (a, b)))
            return Value(self.select(is_second, kind, b, a), kind)
        if op is Op.WITHIN:
            return Value(a, kind)
        return Value(
            self._on_wholes(op, kind, a, b) if self.is_narrow else self._on_doubles(op, a, b), kind
        )

    def _compare(self, op: Op, kind: str, a: str, b: str) -> str:
        real, whole = _COMPARISONS[op]
        return self.binary(f"fcmp {real}" if kind == DOUBLE else f"icmp {whole}", kind, a, b)

    def _on_wholes(self, op: Op, kind: str, a: str, b: str) -> str:
        if op is Op.ABSOLUTE:
            opposite = self.binary("sub", kind, "zeroinitializer", a)
            return self.select(self._compare(Op.LESS, kind, a, opposite), kind, opposite, a)
        return self.binary(_ARITHMETIC.get(op, "udiv"), kind, a, b)

    def _on_doubles(self, op: Op, a: str, b: str) -> str:
        def on_bits(instruction: str, x: str, number: int) -> str:
            bits = self.binary(
                instruction, LONG, self.cast("bitcast", x, DOUBLE, LONG), self.literal(number, LONG)
            )
            return self.cast("bitcast", bits, LONG, DOUBLE)

        def plus(x: str, number: float) -> str:
            return self.binary("fadd", DOUBLE, x, self.literal(number, DOUBLE))

        match op:
            case Op.QUOTIENT | Op.FLOOR:
                return self._floor(a if op is Op.FLOOR else self.binary("fdiv", DOUBLE, a, b))
            case Op.ABSOLUTE | Op.SQRT:
                return self._of_doubles("sqrt" if op is Op.SQRT else "fabs", a)
            case Op.POWER_OF_TWO:
                return on_bits("shl", plus(a, _NO_FRACTION + _EXPONENT_BIAS), _MANTISSA_BITS)
            case Op.EXPONENT:
                biased = on_bits(
                    "or",
                    on_bits("lshr", a, _MANTISSA_BITS),
                    _EXPONENT_BIAS + _MANTISSA_BITS << _MANTISSA_BITS,
                )
                return plus(biased, -_NO_FRACTION - _EXPONENT_BIAS)
            case Op.MANTISSA:
                return on_bits(
                    "or", on_bits("and", a, 2**_MANTISSA_BITS - 1), _EXPONENT_BIAS << _MANTISSA_BITS
                )
        return self.binary(f"f{_ARITHMETIC[op]}", DOUBLE, a, b)

    def _floor(self, x: str) -> str:
        if self.code.processor.is_arm or "sse4.1" in self.code.processor.features:
            return self._of_doubles("floor", x)
        # For an older processor LLVM would call the C library.
        limit = self.literal(_NO_FRACTION, DOUBLE)
        shift = self.intrinsic(f"llvm.copysign.v{self.width}f64", DOUBLE, limit, x)
        nearest = self.binary("fsub", DOUBLE, self.binary("fadd", DOUBLE, x, shift), shift)
        excess = self.convert(Value(self._compare(Op.LESS, DOUBLE, x, nearest), TRUTH), DOUBLE)
        has_fraction = self._compare(Op.LESS, DOUBLE, self._of_doubles("fabs", x), limit)
        return self.select(has_fraction, DOUBLE, self.binary("fsub", DOUBLE, nearest, excess), x)

    def shuffle(self, index: Node, first: float, table: tuple[float, ...]) -> Value:
        """A byte from a short table, for an index that starts at `first`."""
        entries = ", ".join(
            f"i8 {int(one)}" for one in (*table, *[0] * SHORT_TABLE)[:SHORT_TABLE] * 2
        )
        places = self.binary("sub", BYTE, self.get(index, BYTE), self.literal(first, BYTE))
        return Value(self.intrinsic("llvm.x86.avx2.pshuf.b", BYTE, f"<{entries}>", places), BYTE)

    def _look_up(self, node: Node, index: Node, table: tuple[float, ...]) -> Value:
        """Whatever the index, nothing outside the table is read."""
        kind = _narrow_kind(node) or DOUBLE if self.is_narrow else DOUBLE
        if kind == BYTE and len(table) <= SHORT_TABLE and "avx2" in self.code.processor.features:
            return self.shuffle(index, 0, table)
        if len(table) <= (SHORT_TABLE if self.is_narrow else _FEW):
            held, found = (
                _narrow_kind(index) or DOUBLE if self.is_narrow else DOUBLE,
                self.literal(table[0], kind),
            )
            for place, entry in [*enumerate(table)][1:]:
                is_here = self._compare(
                    Op.EQUAL, held, self.get(index, held), self.literal(place, held)
                )
                found = self.select(is_here, kind, self.literal(entry, kind), found)
            return Value(found, kind)
        name = self.code.tables.setdefault(table, f"@table{len(self.code.tables)}")
        last = self.literal(len(table) - 1, INT)
        places = self.intrinsic(f"llvm.umin.v{self.width}i32", INT, self.get(index, INT), last)
        found = "poison"
        for lane in range(self.width):
            place = self.emit(f"extractelement {self.vector(INT)} {places}, i32 {lane}")
            entry = self.emit(
                f"load double, ptr {self.emit(f'getelementptr double, ptr {name}, i32 {place}')}"
            )
            found = self.emit(
                f"insertelement {self.vector(DOUBLE)} {found}, double {entry}, i32 {lane}"
            )
        return Value(found, DOUBLE)

    def loop(self, name: str, before: str, after: str, watched: Row | None = None) -> list[str]:
        """With `watched`, it passes over lanes of which none is in use."""
        head = [f"{name}:", f"{self.lane} = phi i64 [0, %{before}], [%{name}.next, %{name}.end]"]
        body, self.lines = self.lines, []
        if watched:
            bits = self.emit(
                f"bitcast {self.vector(BYTE)} {self.load(watched).name} to i{8 * self.width}"
            )
            is_used = self.emit(f"icmp ne i{8 * self.width} {bits}, 0")
            head += [
                *self.lines,
                f"br i1 {is_used}, label %{name}.body, label %{name}.end",
                f"{name}.body:",
            ]
        return [
            *head, *body, f"br label %{name}.end", f"{name}.end:",
            f"%{name}.next = add i64 {self.lane}, {self.width}",
            f"%{name}.more = icmp ult i64 %{name}.next, {self.code.lanes}",
            f"br i1 %{name}.more, label %{name}, label %{after}",
        ]  # fmt: skip


def assemble(outputs: list[tuple[Place, Node]], code: Code) -> str:
    """A module with `void routine(game, scene, data)`."""
    once = Phase(code, 1, False, [])
    narrow = Phase(code, code.processor.bytes, True, [once])
    wide = Phase(code, code.processor.doubles, False, [once, narrow])
    for node in reachable([node for _, node in outputs]):
        if node.varies == Varies.BY_CALL:
            once.compute(node)
        elif node.varies == Varies.BY_LANE:
            is_short = node.op is not Op.LOOK_UP or len(node.detail) <= SHORT_TABLE
            fits = all(
                _narrow_kind(one) and one not in wide.values for one in (node, *node.operands)
            )
            (narrow if fits and is_short and node.op in _NARROW else wide).compute(node)
    for place, node in outputs:
        row = code.locate(place)
        phase = narrow if row.kind == BYTE and node not in wide.values else wide
        phase.store(row, phase.get(node, row.kind))
    lines = [
        "entry:", *once.lines, "br label %narrow", *narrow.loop("narrow", "entry", "wide"),
        *wide.loop("wide", "narrow.end", "done", code.locate(("scene", "watched"))), "done:", "ret void",
    ]  # fmt: skip
    tables = (
        f"{name} = private constant [{len(table)} x double] "
        f"[{', '.join(once.literal(one, DOUBLE)[1:-1] for one in table)}]"
        for table, name in code.tables.items()
    )
    start = "define void @routine(ptr noalias %game, ptr noalias %scene, ptr noalias %data) #0 {"
    return "\n".join([*code.declarations, *tables, start, *lines, "}"])
