"""Emits LLVM instructions on vectors of one width, as text.

No instruction has a fast-math flag, so nothing is fused or approximated, and every processor
computes the same bits.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sushisweep.heuristics.symbolic.graph import SHORT_TABLE, Node
from sushisweep.heuristics.symbolic.opcodes import (
    HASH_ROUNDS,
    HASH_STRIDE,
    RANDOM_BITS,
    Op,
    to_single,
)

# LLVM's scalar types.
BOOL = "i1"
BYTE = "i8"
SHORT = "i16"
INT = "i32"
LONG = "i64"
FLOAT = "float"
DOUBLE = "double"
BITS = {BOOL: 1, BYTE: 8, SHORT: 16, INT: 32, LONG: 64, FLOAT: 32, DOUBLE: 64}
ZEROS = "zeroinitializer"

# The instruction for floating-point numbers, and the one for integers.
_ARITHMETIC = {
    Op.ADD: ("fadd", "add"),
    Op.SUBTRACT: ("fsub", "sub"),
    Op.MULTIPLY: ("fmul", "mul"),
}
COMPARISONS = {
    Op.LESS: ("fcmp olt", "icmp slt"),
    Op.LESS_EQUAL: ("fcmp ole", "icmp sle"),
    Op.EQUAL: ("fcmp oeq", "icmp eq"),
}
_WIDEST = 8  # the doubles in a vector of AVX-512


class _Format(NamedTuple):
    """Of floating-point numbers, in IEEE 754."""

    mantissa_bits: int
    exponent_bias: int
    bits_type: str

    @property
    def no_fraction(self) -> float:
        """Larger numbers have none. Adding it to a small integer leaves that in the low bits."""
        return 2.0**self.mantissa_bits


_FORMATS = {FLOAT: _Format(23, 127, INT), DOUBLE: _Format(52, 1023, LONG)}


@dataclass(frozen=True)
class Processor:
    features: frozenset[str]
    is_arm: bool = False

    @property
    def doubles_per_vector(self) -> int:
        return _WIDEST if "avx512f" in self.features else 4

    @property
    def vector_registers(self) -> int:
        return 32 if self.is_arm or "avx512f" in self.features else 16

    @property
    def bytes_per_vector(self) -> int:
        return 64 if self.has_mask_registers else 32 if self.has_byte_shuffle else 16

    @property
    def has_mask_registers(self) -> bool:
        return {"avx512f", "avx512bw", "avx512dq"} <= self.features

    @property
    def has_byte_shuffle(self) -> bool:
        return "avx2" in self.features

    @property
    def has_floor(self) -> bool:
        return self.is_arm or not self.features.isdisjoint({"sse4.1", "avx2"})


@dataclass
class Module:
    """What all the parts of one routine's code share."""

    processor: Processor
    declarations: dict[str, None] = field(default_factory=dict)  # an ordered set, of intrinsics
    tables: dict[tuple[tuple[float, ...], str], str] = field(default_factory=dict)
    register_count: int = 0

    def table(self, entries: Sequence[float], type: str) -> str:
        """The global name of a constant table with entries of that type."""
        return self.tables.setdefault((tuple(entries), type), f"@table{len(self.tables)}")


class Register(NamedTuple):
    name: str
    type: str  # of one element


class VectorEmitter:
    """An operand is a register's name or a literal. Most methods return the result's name."""

    def __init__(self, module: Module, width: int) -> None:
        self.module = module
        self.width = width
        self.lines: list[str] = []

    def emit(self, instruction: str) -> str:
        self.module.register_count += 1
        name = f"%v{self.module.register_count}"
        self.lines.append(f"{name} = {instruction}")
        return name

    @contextmanager
    def indivisible(self) -> Iterator[None]:
        """What is emitted inside counts as one line, so interleaving a loop does not split it."""
        start = len(self.lines)
        yield
        self.lines[start:] = ["\n".join(self.lines[start:])]

    def only_if(self, comparison: str, lines: list[str]) -> list[str]:
        """Those lines behind a branch. The comparison is made where they start."""
        if not lines:
            return []
        self.module.register_count += 1
        name = f"if{self.module.register_count}"
        branch = f"br i1 %{name}, label %{name}.then, label %{name}.end"
        head = [f"%{name} = {comparison}", branch, f"{name}.then:"]
        return [*head, *lines, f"br label %{name}.end", f"{name}.end:"]

    def vector(self, type: str) -> str:
        return f"<{self.width} x {type}>"

    def splat(self, value: float, type: str) -> str:
        """A literal with this value in every element."""
        return f"<{', '.join([scalar_literal(value, type)] * self.width)}>"

    def broadcast_instruction(self, single: str, type: str) -> str:
        """It fills a vector of this width from a vector of one element."""
        return (
            f"shufflevector <1 x {type}> {single}, <1 x {type}> poison, {self.vector(INT)} {ZEROS}"
        )

    def spread(self, counter: str) -> str:
        """A loop's counter, in every element of a vector of INT."""
        narrow = self.emit(f"trunc i64 {counter} to {INT}")
        single = self.emit(f"bitcast {INT} {narrow} to <1 x {INT}>")
        return self.emit(self.broadcast_instruction(single, INT))

    def binary(self, instruction: str, type: str, a: str, b: str) -> str:
        return self.emit(f"{instruction} {self.vector(type)} {a}, {b}")

    def with_constant(self, instruction: str, type: str, a: str, constant: float) -> str:
        return self.binary(instruction, type, a, self.splat(constant, type))

    def compare(self, op: Op, type: str, a: str, b: str) -> str:
        for_floats, for_integers = COMPARISONS[op]
        return self.binary(for_floats if type in _FORMATS else for_integers, type, a, b)

    def select(self, test: str, type: str, then: str, otherwise: str) -> str:
        vector = self.vector(type)
        return self.emit(
            f"select {self.vector(BOOL)} {test}, {vector} {then}, {vector} {otherwise}"
        )

    def intrinsic(self, name: str, type: str, *operands: str) -> str:
        vector = self.vector(type)
        parameters = ", ".join([vector] * len(operands))
        self.module.declarations[f"declare {vector} @{name}({parameters})"] = None
        arguments = ", ".join(f"{vector} {operand}" for operand in operands)
        return self.emit(f"call {vector} @{name}({arguments})")

    def clamp_index(self, indices: str, length: int, type: str = INT) -> str:
        """The comparison is unsigned, so a negative index becomes the last one too."""
        last = self.splat(length - 1, type)
        return self.intrinsic(f"llvm.umin.v{self.width}{type}", type, indices, last)

    # Conversions

    def cast(self, instruction: str, operand: str, source: str, target: str) -> str:
        return self.emit(f"{instruction} {self.vector(source)} {operand} to {self.vector(target)}")

    def convert(self, register: Register, target: str) -> str:
        """To the same number in another type."""
        name, source = register
        if source == target:
            return name
        if source == FLOAT and target in (DOUBLE, BOOL):
            return self.convert(Register(self.cast("fpext", name, FLOAT, DOUBLE), DOUBLE), target)
        if target == BOOL:
            return self.binary("fcmp one" if source == DOUBLE else "icmp ne", source, name, ZEROS)
        if target in _FORMATS and source == BOOL:
            return self.select(name, target, self.splat(1, target), ZEROS)
        if target in _FORMATS:
            return self.cast("fptrunc" if source == DOUBLE else "sitofp", name, source, target)
        if source in _FORMATS:
            # An idle lane may hold anything. Without `freeze`, its result would be LLVM's poison.
            integers = self.cast("fptosi", name, source, INT)
            frozen = self.emit(f"freeze {self.vector(INT)} {integers}")
            return self.convert(Register(frozen, INT), target)
        if BITS[source] > BITS[target]:
            return self.cast("trunc", name, source, target)
        return self.cast("zext" if source == BOOL else "sext", name, source, target)

    # Arithmetic. A unary operation ignores `b`.

    def integer_operation(self, op: Op, type: str, a: str, b: str) -> str:
        if op is Op.ABSOLUTE:
            negated = self.binary("sub", type, ZEROS, a)
            return self.select(self.compare(Op.LESS, type, a, negated), type, negated, a)
        return self.binary("udiv" if op is Op.QUOTIENT else _ARITHMETIC[op][1], type, a, b)

    def float_operation(self, op: Op, type: str, a: str, b: str) -> str:
        """On doubles, or on floats for an operation that may be single."""
        mantissa_bits, bias, _ = _FORMATS[type]
        match op:
            case Op.DIVIDE:
                return self.binary("fdiv", type, a, b)
            case Op.QUOTIENT:
                return self._floor(self.binary("fdiv", DOUBLE, a, b))
            case Op.FLOOR:
                return self._floor(a)
            case Op.ABSOLUTE:
                return self._float_intrinsic("fabs", type, a)
            case Op.SQRT:
                return self._float_intrinsic("sqrt", type, a)
            case Op.SCALE:
                return self._scaled(a, b)
            case Op.EXPONENT:  # shift the biased exponent from its field into the low bits
                biased = self._on_bits("lshr", type, a, mantissa_bits)
                biased = self._on_bits("or", type, biased, (bias + mantissa_bits) << mantissa_bits)
                return self.with_constant("fadd", type, biased, -_FORMATS[type].no_fraction - bias)
            case Op.MANTISSA:  # replace the exponent by that of 1.0
                fraction = self._on_bits("and", type, a, 2**mantissa_bits - 1)
                return self._on_bits("or", type, fraction, bias << mantissa_bits)
        return self.binary(_ARITHMETIC[op][0], type, a, b)

    def _float_intrinsic(self, name: str, type: str, *operands: str) -> str:
        return self.intrinsic(f"llvm.{name}.v{self.width}f{BITS[type]}", type, *operands)

    def _on_bits(self, instruction: str, type: str, numbers: str, constant: int) -> str:
        bits_type = _FORMATS[type].bits_type
        bits = self.cast("bitcast", numbers, type, bits_type)
        changed = self.with_constant(instruction, bits_type, bits, constant)
        return self.cast("bitcast", changed, bits_type, type)

    def _scaled(self, x: str, exponent: str) -> str:
        if self.width == self.module.processor.doubles_per_vector == _WIDEST:
            vector, name = self.vector(DOUBLE), "@llvm.x86.avx512.mask.scalef.pd.512"
            declaration = f"declare {vector} {name}({vector}, {vector}, {vector}, i8, i32)"
            self.module.declarations[declaration] = None
            options = f"{vector} {ZEROS}, i8 -1, i32 4"  # in all elements, with the usual rounding
            return self.emit(f"call {vector} {name}({vector} {x}, {vector} {exponent}, {options})")
        # 2**exponent may be no normal double, so it is applied in two halves.
        double = _FORMATS[DOUBLE]
        offset = double.no_fraction + 2 * double.exponent_bias
        biased = self.with_constant("fadd", DOUBLE, exponent, offset)
        both = self.cast("bitcast", biased, DOUBLE, LONG)
        first = self.with_constant("lshr", LONG, both, 1)
        for half in (first, self.binary("sub", LONG, both, first)):
            power = self.with_constant("shl", LONG, half, double.mantissa_bits)
            x = self.binary("fmul", DOUBLE, x, self.cast("bitcast", power, LONG, DOUBLE))
        return x

    def _floor(self, x: str) -> str:
        if self.module.processor.has_floor:
            return self._float_intrinsic("floor", DOUBLE, x)
        # LLVM would call the C library. Adding and subtracting 2**52 rounds to an integer too.
        limit = self.splat(_FORMATS[DOUBLE].no_fraction, DOUBLE)
        shift = self._float_intrinsic("copysign", DOUBLE, limit, x)
        nearest = self.binary("fsub", DOUBLE, self.binary("fadd", DOUBLE, x, shift), shift)
        went_up = self.convert(Register(self.compare(Op.LESS, DOUBLE, x, nearest), BOOL), DOUBLE)
        magnitude = self._float_intrinsic("fabs", DOUBLE, x)
        has_fraction = self.compare(Op.LESS, DOUBLE, magnitude, limit)
        return self.select(has_fraction, DOUBLE, self.binary("fsub", DOUBLE, nearest, went_up), x)

    def random(self, seed: str, counter: str, offset: int) -> Register:
        """The hash that opcodes.py defines."""
        seed = self.convert(Register(seed, DOUBLE), INT)
        counter = self.convert(Register(counter, DOUBLE), INT)
        bits = self.binary("add", INT, seed, self.with_constant("mul", INT, counter, HASH_STRIDE))
        bits = self.with_constant("add", INT, bits, offset * HASH_STRIDE % 2**32)
        for shift, factor in HASH_ROUNDS:
            mixed = self.binary("xor", INT, bits, self.with_constant("lshr", INT, bits, shift))
            bits = self.with_constant("mul", INT, mixed, factor)
        return Register(self.with_constant("lshr", INT, bits, BITS[INT] - RANDOM_BITS), INT)

    # Tables

    def shuffle(self, indices: str, table: Sequence[float]) -> Register:
        """Looks bytes up in a short table with one instruction. Every 16 bytes need a copy."""
        padded = [*table, *[0] * SHORT_TABLE][:SHORT_TABLE]
        entries = ", ".join(scalar_literal(x, BYTE) for x in padded * (self.width // SHORT_TABLE))
        name = "avx512.pshuf.b.512" if self.module.processor.has_mask_registers else "avx2.pshuf.b"
        return Register(self.intrinsic(f"llvm.x86.{name}", BYTE, f"<{entries}>", indices), BYTE)

    def look_up(self, indices: str, table: tuple[float, ...]) -> Register:
        """In a constant table of doubles."""
        start = self.module.table(table, DOUBLE)
        return self.gather(start, self.elements(self.clamp_index(indices, len(table))))

    def elements(self, integers: str) -> list[str]:
        vector = f"{self.vector(INT)} {integers}"
        singles = (self.emit(f"extractelement {vector}, i32 {at}") for at in range(self.width))
        return [self.emit(f"zext {INT} {single} to i64") for single in singles]

    def gather(self, start: str, indices: list[str]) -> Register:
        """Loads doubles one at a time, which is quicker than most processors' own gather."""
        result = "poison"
        for element, index in enumerate(indices):
            address = self.emit(f"getelementptr double, ptr {start}, i64 {index}")
            result = self.insert(result, DOUBLE, self.emit(f"load double, ptr {address}"), element)
        return Register(result, DOUBLE)

    def rearrange(self, type: str, length: int, a: str, b: str, elements: Sequence[int]) -> str:
        """Those elements of two vectors of that length, laid end to end."""
        source, indices = f"<{length} x {type}>", ", ".join(f"{INT} {at}" for at in elements)
        mask = f"<{len(elements)} x {INT}> <{indices}>"
        return self.emit(f"shufflevector {source} {a}, {source} {b}, {mask}")

    def insert(self, vector: str, type: str, scalar: str, element: int) -> str:
        return self.emit(
            f"insertelement {self.vector(type)} {vector}, {type} {scalar}, i32 {element}"
        )


def scalar_literal(value: float, type: str) -> str:
    """A floating-point number is written as the bits of a double, which is exact."""
    value = to_single(value) if type == FLOAT else value
    text = f"0x{struct.pack('>d', value).hex()}" if type in _FORMATS else str(int(value))
    return f"{type} {text}"


def narrow_type(node: Node) -> str | None:
    """BYTE or SHORT, if the node's interval fits."""
    if not node.is_integer or node.interval.may_be_nan:
        return None
    if node.low >= -(2**7) and node.high < 2**7:
        return BYTE
    return SHORT if node.low >= -(2**15) and node.high < 2**15 else None
