"""LLVM's instructions on vectors of one width. Nothing is fused or approximated."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sushisweep.heuristics.machine.graph import HASH_STEPS, HASH_STRIDE, SHORT_TABLE, Op

TRUTH, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE = "i1", "i8", "i16", "i32", "i64", "float", "double"
BITS = {TRUTH: 1, BYTE: 8, SHORT: 16, INT: 32, LONG: 64, FLOAT: 32, DOUBLE: 64}
_ARITHMETIC = {Op.ADD: "add", Op.SUBTRACT: "sub", Op.MULTIPLY: "mul", Op.DIVIDE: "div"}
COMPARISONS = {Op.LESS: ("olt", "slt"), Op.AT_MOST: ("ole", "sle"), Op.EQUAL: ("oeq", "eq")}
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_NO_FRACTION = 2.0**_MANTISSA_BITS  # added to a small number, it leaves that in the last bits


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
    """What the parts of one routine share."""

    processor: Processor
    declarations: dict[str, None] = field(default_factory=dict)
    tables: dict[tuple[float, ...], str] = field(default_factory=dict)
    names: int = 0


class Value(NamedTuple):
    name: str
    kind: str


class Vectors:
    def __init__(self, code: Code, width: int) -> None:
        self.code, self.width = code, width
        self.lines: list[str] = []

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

    def convert(self, value: Value, target: str) -> str:
        name, source = value
        if source == target:
            return name
        if source == FLOAT:
            return self.convert(Value(self.cast("fpext", name, FLOAT, DOUBLE), DOUBLE), target)
        if target == TRUTH:
            return self.binary(
                "fcmp one" if source == DOUBLE else "icmp ne", source, name, "zeroinitializer"
            )
        if source == TRUTH and target == DOUBLE:
            return self.select(name, DOUBLE, self.literal(1, DOUBLE), "zeroinitializer")
        if target == DOUBLE:
            return self.cast("sitofp", name, source, DOUBLE)
        if source == DOUBLE:  # a lane that is not in use may hold anything
            whole = self.emit(f"freeze {self.vector(INT)} {self.cast('fptosi', name, DOUBLE, INT)}")
            return self.convert(Value(whole, INT), target)
        widen = "zext" if source == TRUTH else "sext"
        return self.cast("trunc" if BITS[source] > BITS[target] else widen, name, source, target)

    def compare(self, op: Op, kind: str, a: str, b: str) -> str:
        real, whole = COMPARISONS[op]
        return self.binary(f"fcmp {real}" if kind == DOUBLE else f"icmp {whole}", kind, a, b)

    def on_wholes(self, op: Op, kind: str, a: str, b: str) -> str:
        if op is Op.ABSOLUTE:
            opposite = self.binary("sub", kind, "zeroinitializer", a)
            return self.select(self.compare(Op.LESS, kind, a, opposite), kind, opposite, a)
        return self.binary(_ARITHMETIC.get(op, "udiv"), kind, a, b)

    def on_doubles(self, op: Op, a: str, b: str) -> str:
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
            case Op.RANDOM:
                key, number = (self.convert(Value(one, DOUBLE), INT) for one in (a, b))
                top = self.with_number("lshr", self._hashed(key, number), 1)
                return self.binary(
                    "fmul",
                    DOUBLE,
                    self.convert(Value(top, INT), DOUBLE),
                    self.literal(2.0**-31, DOUBLE),
                )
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
        excess = self.convert(Value(self.compare(Op.LESS, DOUBLE, x, nearest), TRUTH), DOUBLE)
        has_fraction = self.compare(Op.LESS, DOUBLE, self._of_doubles("fabs", x), limit)
        return self.select(has_fraction, DOUBLE, self.binary("fsub", DOUBLE, nearest, excess), x)

    @contextmanager
    def unbroken(self) -> Iterator[None]:
        """No other turn of the loop comes between the lines that are written meanwhile."""
        start = len(self.lines)
        yield
        self.lines[start:] = ["\n".join(self.lines[start:])]

    def with_number(self, instruction: str, x: str, number: int, kind: str = INT) -> str:
        return self.binary(instruction, kind, x, self.literal(number, kind))

    def spread_of(self, one: str, kind: str) -> str:
        """The instruction that fills a vector from a vector of one."""
        own = f"<1 x {kind}>"
        return f"shufflevector {own} {one}, {own} poison, {self.vector(INT)} zeroinitializer"

    def _hashed(self, key: str, number: str) -> str:
        x = self.binary("add", INT, key, self.with_number("mul", number, HASH_STRIDE))
        for shift, factor in HASH_STEPS:
            x = self.with_number(
                "mul", self.binary("xor", INT, x, self.with_number("lshr", x, shift)), factor
            )
        return x

    def shuffle(self, places: str, table: tuple[float, ...]) -> Value:
        """A byte from a short table, on AVX2."""
        entries = ", ".join(
            f"i8 {int(one)}" for one in (*table, *[0] * SHORT_TABLE)[:SHORT_TABLE] * 2
        )
        return Value(self.intrinsic("llvm.x86.avx2.pshuf.b", BYTE, f"<{entries}>", places), BYTE)

    def gather(self, start: str, kind: str, places: str, length: int) -> Value:
        """Whatever the places, nothing outside the table is read."""
        last, found = self.literal(length - 1, INT), "poison"
        places = self.intrinsic(f"llvm.umin.v{self.width}i32", INT, places, last)
        for lane in range(self.width):
            place = self.emit(f"extractelement {self.vector(INT)} {places}, i32 {lane}")
            address = self.emit(f"getelementptr {kind}, ptr {start}, i32 {place}")
            entry = self.emit(f"load {kind}, ptr {address}")
            found = self.emit(
                f"insertelement {self.vector(kind)} {found}, {kind} {entry}, i32 {lane}"
            )
        return Value(found, kind)
