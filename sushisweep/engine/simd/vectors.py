"""What kernels can do with vectors, beyond operators. The names follow NumPy's."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils, imputils
from numba.extending import intrinsic, lower_builtin, models, register_model

from sushisweep.engine.simd.layout import GROUP, LANES, STRIP, dtype_of
from sushisweep.engine.simd.numba_types import (
    PROCESSOR_FEATURES,
    ReferenceType,
    VectorType,
    as_vector,
    splat,
    to_flags,
    vector_of,
)
from sushisweep.engine.simd.operators import common_vector, compare

Lanes: TypeAlias = Any  # a number for each lane
Mask: TypeAlias = Any  # true or false for each lane
Rows: TypeAlias = Any  # an array of Lanes in memory

INT32 = ir.IntType(32)
INT64 = ir.IntType(64)

# Some processors without AVX-512 have `deposit`'s instruction too, but a very slow one.
HAS_QUICK_DEPOSIT = "+bmi2" in PROCESSOR_FEATURES and "+avx512f" in PROCESSOR_FEATURES
# LLVM turns `row = where(mask, new, row)` into a masked store. Before Zen 4, AMD's is very slow.
_HAS_SLOW_MASKED_STORE = "+avx2" in PROCESSOR_FEATURES and "+avx512f" not in PROCESSOR_FEATURES
# The most lanes for which the registers hold a float for every card.
FLOATS_AT_ONCE = 2 * GROUP if "+avx512f" in PROCESSOR_FEATURES else STRIP


def _primitive(result_type: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make a kernel function of `emit(call, *arguments)`, which writes its LLVM code."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def define(*kinds: Any) -> Any:
            def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
                call = _Call(context, builder, signature.return_type)
                return emit(call, *zip(args, signature.args, strict=True))

            return result_type(*kinds)(*kinds), lower

        definitions = {
            1: lambda _, a: define(a),
            2: lambda _, a, b: define(a, b),
            3: lambda _, a, b, c: define(a, b, c),
        }
        return intrinsic(definitions[emit.__code__.co_argcount - 1])

    return decorate


class _Call:
    def __init__(self, context: Any, builder: Any, result: Any) -> None:
        self.context = context
        self.builder = builder
        self.result = result

    def vector(self, argument: Any, vector: VectorType | None = None) -> Any:
        value, kind = argument
        return as_vector(self.context, self.builder, value, kind, vector or _vector(kind))

    def bits(self, argument: Any) -> Any:
        """A mask as a whole number with one bit for each lane."""
        value, kind = argument
        if isinstance(kind, VectorType):
            value = self.builder.bitcast(to_flags(self.builder, value), ir.IntType(kind.width))
            return value if kind.width == INT64.width else self.builder.zext(value, INT64)
        return self.context.cast(self.builder, value, kind, types.int64)

    def llvm(self, name: str, *values: Any) -> Any:
        shape = ir.FunctionType(values[0].type, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, shape, name)
        return self.builder.call(function, values)

    def opaque(self, value: Any) -> Any:
        """The same vector, at no cost, but LLVM cannot combine how it is made with its use."""
        words = self.result.width * self.result.item.bitwidth // INT32.width
        as_floats = self.builder.bitcast(value, ir.VectorType(ir.FloatType(), words))
        fenced = self.llvm(f"llvm.arithmetic.fence.v{words}f32", as_floats)
        return self.builder.bitcast(fenced, value.type)

    def part(self, first: Any, second: Any, lanes: Sequence[int]) -> Any:
        """These lanes of two vectors laid end to end."""
        return self.builder.shuffle_vector(
            first, second, ir.VectorType(INT32, len(lanes))([*lanes])
        )

    def one_by_one(self, row: Any, places: Any) -> Any:
        builder = self.builder
        found = self.context.get_value_type(self.result)(None)
        for lane in map(INT32, range(self.result.width)):
            entry = builder.extract_element(row, builder.extract_element(places, lane))
            found = builder.insert_element(found, entry, lane)
        return found


def _vector(kind: Any) -> VectorType:
    vector = vector_of(kind)
    if vector is None:
        raise TypeError(f"{kind} is not a vector")
    return vector


def _where_type(mask: Any, yes: Any, no: Any) -> VectorType:
    is_float = isinstance(yes, types.Float) or isinstance(no, types.Float)
    plain = VectorType(types.float32 if is_float else types.int8, mask.width)
    return common_vector(yes, no) or plain


@_primitive(_where_type)
def where(call: _Call, mask: Any, yes: Any, no: Any) -> Any:
    """Two plain numbers give lanes of int8 or float32."""
    options = (call.vector(option, call.result) for option in (yes, no))
    chosen = call.builder.select(to_flags(call.builder, mask[0]), *options)
    may_be_old_value = vector_of(yes[1]) or vector_of(no[1])
    if (
        _HAS_SLOW_MASKED_STORE
        and may_be_old_value
        and getattr(call.result.item, "bitwidth", 1) >= INT32.width
    ):
        return call.opaque(chosen)
    return chosen


def _extreme(symbol: str) -> Any:
    def emit(call: _Call, left: Any, right: Any) -> Any:
        a = call.vector(left, call.result)
        b = call.vector(right, call.result)
        return call.builder.select(compare(call.builder, call.result.item, symbol, a, b), a, b)

    return _primitive(common_vector)(emit)


minimum = _extreme("<")
maximum = _extreme(">")


@_primitive(_vector)
def sqrt(call: _Call, value: Any) -> Any:
    return call.llvm(f"llvm.sqrt.v{call.result.width}f32", call.vector(value))


@_primitive(lambda bits, _: _vector(bits))
def high_product(call: _Call, left: Any, right: Any) -> Any:
    """The upper half of the product of unsigned 16-bit lanes, which processors have as one step."""
    builder = call.builder
    wide = ir.VectorType(INT32, call.result.width)
    a, b = (builder.zext(call.vector(side, call.result), wide) for side in (left, right))
    upper = builder.lshr(builder.mul(a, b), splat(builder, INT32(16), call.result.width))
    return builder.trunc(upper, call.context.get_value_type(call.result))


def _conversion(item: Any) -> Any:
    def emit(call: _Call, argument: Any) -> Any:
        source = vector_of(argument[1])
        if source is None or source.item in (item, types.boolean):
            return call.vector(argument, call.result)
        value = call.vector(argument)
        builder = call.builder
        target = call.context.get_value_type(call.result)
        if source.item == types.float64 and item == types.float32:
            return builder.fptrunc(value, target)
        if isinstance(source.item, types.Float):  # towards zero
            return builder.fptosi(value, target)
        if isinstance(item, types.Float):
            return (builder.sitofp if source.item.signed else builder.uitofp)(value, target)
        if item.bitwidth == source.item.bitwidth:
            return value
        if item.bitwidth < source.item.bitwidth:
            return builder.trunc(value, target)
        return (builder.sext if source.item.signed else builder.zext)(value, target)

    def result_type(kind: Any) -> VectorType:
        return VectorType(item, _vector(kind).width if vector_of(kind) else LANES)

    return _primitive(result_type)(emit)


# Each converts a vector, copies a row out of memory, or spreads a number over all lanes.
int8s, int16s, int32s = (_conversion(item) for item in (types.int8, types.int16, types.int32))
uint16s, uint32s, floats = (_conversion(t) for t in (types.uint16, types.uint32, types.float32))
int64s, doubles = _conversion(types.int64), _conversion(types.float64)


@_primitive(lambda _: types.boolean)
def any_of(call: _Call, mask: Any) -> Any:
    return call.builder.icmp_unsigned("!=", call.bits(mask), INT64(0))


@_primitive(lambda _: types.int64)
def lowest(call: _Call, members: Any) -> Any:
    """The first true lane of a mask, or the lowest set bit of a number; 64 if there is none."""
    return call.builder.cttz(call.bits(members), cgutils.false_bit)


@_primitive(lambda _: types.int64)
def end_of(call: _Call, members: Any) -> Any:
    """The lane after the last true one of a mask; 0 if there is none."""
    return call.builder.sub(INT64(LANES), call.builder.ctlz(call.bits(members), cgutils.false_bit))


@_primitive(lambda _: types.int64)
def count_of(call: _Call, members: Any) -> Any:
    return call.builder.ctpop(call.bits(members))


@_primitive(lambda *_: types.int64)
def deposit(call: _Call, bits: Any, members: Any) -> Any:
    """Moves bit n to the place of the set's nth member. Use it only if `HAS_QUICK_DEPOSIT`."""
    return call.llvm("llvm.x86.bmi.pdep.64", call.bits(bits), call.bits(members))


@_primitive(_vector)
def counts_of(call: _Call, sets: Any) -> Any:
    """The number of set bits in each lane, of 32-bit numbers."""
    return call.llvm(f"llvm.ctpop.v{call.result.width}i32", call.vector(sets))


@_primitive(lambda values: VectorType(types.int32, _vector(values).width))
def bits_of(call: _Call, values: Any) -> Any:
    """The bits of floats, unchanged; of doubles, the last 32."""
    builder = call.builder
    vector = _vector(values[1])
    bits = builder.bitcast(
        call.vector(values), ir.VectorType(ir.IntType(vector.item.bitwidth), vector.width)
    )
    return builder.trunc(bits, call.context.get_value_type(call.result))


@_primitive(lambda *_: types.none)
def put(call: _Call, row: Any, start: Any, values: Any) -> Any:
    """Store a vector anywhere in a longer row."""
    builder = call.builder
    vector = call.vector(values)
    first = builder.gep(builder.bitcast(row[0], vector.type.element.as_pointer()), [start[0]])
    builder.store(vector, builder.bitcast(first, vector.type.as_pointer()), align=1)
    return call.context.get_dummy_value()


def part_of_row(width: int) -> Any:
    """A kernel function of a row and a start, which reads so many numbers from memory."""

    def emit(call: _Call, row: Any, start: Any) -> Any:
        builder, shape = call.builder, call.context.get_value_type(call.result)
        first = builder.gep(builder.bitcast(row[0], shape.element.as_pointer()), [start[0]])
        return builder.load(builder.bitcast(first, shape.as_pointer()), align=1)

    return _primitive(lambda row, _: VectorType(from_dtype(dtype_of(row.layout.item)), width))(emit)


# Long work on whole rows of floats or doubles would not fit the registers, so it goes by parts.
group_at, strip_at, part_at = (part_of_row(width) for width in (GROUP, STRIP, FLOATS_AT_ONCE))


@_primitive(lambda _: VectorType(types.boolean, LANES // STRIP))
def by_strip(call: _Call, mask: Any) -> Any:
    """For each strip of lanes, whether any is true."""
    builder = call.builder
    as_bytes = builder.zext(to_flags(builder, mask[0]), ir.VectorType(ir.IntType(8), LANES))
    strips = builder.bitcast(as_bytes, ir.VectorType(ir.IntType(8 * STRIP), LANES // STRIP))
    return builder.icmp_unsigned("!=", strips, strips.type(None))


@_primitive(lambda _: types.none)
def transpose(call: _Call, tile: Any) -> Any:
    """Of a square array in memory. Each step swaps the blocks beside the diagonal, of one size."""
    builder, size = call.builder, tile[1].layout.length
    shape = call.context.get_value_type(_vector(ReferenceType(tile[1].layout.item)))
    places = [
        builder.gep(builder.bitcast(tile[0], shape.as_pointer()), [INT32(row)])
        for row in range(size)
    ]
    rows = [builder.load(place, align=1) for place in places]
    for block in (1 << bit for bit in range(size.bit_length() - 1)):
        upper = [size + column - block if column & block else column for column in range(size)]
        lower = [column + block for column in upper]
        for row in (row for row in range(size) if not row & block):
            pair = rows[row], rows[row + block]
            rows[row], rows[row + block] = call.part(*pair, upper), call.part(*pair, lower)
    for row, place in zip(rows, places, strict=True):
        builder.store(row, place, align=1)
    return call.context.get_dummy_value()


@_primitive(lambda bits: VectorType(types.float32, _vector(bits).width))
def from_bits(call: _Call, bits: Any) -> Any:
    return call.builder.bitcast(call.vector(bits), call.context.get_value_type(call.result))


@_primitive(
    lambda rows: VectorType(_vector(ReferenceType(rows.layout.item)).item, rows.layout.length)
)
def row_maxima(call: _Call, rows: Any) -> Any:
    """The largest number of each row. Halving all rows together takes few shuffles for each."""
    builder = call.builder
    size = call.result.width * rows[1].layout.item.length
    whole = ir.VectorType(call.context.get_value_type(call.result.item), size)
    values = builder.load(builder.bitcast(rows[0], whole.as_pointer()), align=4)
    while size > call.result.width:
        size //= 2
        evens, odds = (call.part(values, values, range(start, 2 * size, 2)) for start in (0, 1))
        values = builder.select(builder.fcmp_ordered(">", evens, odds), evens, odds)
    return values


@_primitive(lambda _: types.none)
def prefetch(call: _Call, reference: Any) -> Any:
    """Start loading a cache line that will be read soon."""
    shape = ir.FunctionType(ir.VoidType(), [reference[0].type, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(call.builder.module, shape, "llvm.prefetch.p0")
    for_reading = INT32(0)
    keep_close = INT32(3)
    as_data = INT32(1)
    call.builder.call(function, [reference[0], for_reading, keep_close, as_data])
    return call.context.get_dummy_value()


@_primitive(lambda *_: types.none)
def call(call: _Call, code: Any, references: Any) -> Any:
    """Run the machine code at an address, with a tuple of references as its arguments."""
    arguments = cgutils.unpack_tuple(call.builder, references[0])
    shape = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    call.builder.call(call.builder.bitcast(code[0], shape.as_pointer()), arguments)
    return call.context.get_dummy_value()


@_primitive(lambda _, places: _vector(places))
def look_up(call: _Call, table: Any, places: Any) -> Any:
    """table[place] for each lane, from a row of 16 bytes. Processors have a shuffle for that."""
    row = call.vector(table)
    at = call.vector(places)
    if "+avx2" not in PROCESSOR_FEATURES:
        return call.one_by_one(row, at)
    size = 2 * row.type.count
    twice = call.part(row, row, range(size))
    low, high = (
        call.llvm("llvm.x86.avx2.pshuf.b", twice, call.part(at, at, range(start, start + size)))
        for start in (0, size)
    )
    return call.part(low, high, range(LANES))


@_primitive(lambda _, places: VectorType(types.float32, _vector(places).width))
def permute(call: _Call, table: Any, places: Any) -> Any:
    """table[place] from a row of 16 floats, for eight places that are all below 12."""
    row, at, size = call.vector(table), call.vector(places), call.result.width
    if "+avx2" not in PROCESSOR_FEATURES:
        return call.one_by_one(row, at)
    low, high = (call.part(row, row, range(start, start + size)) for start in (0, size))
    if "+avx512vl" in PROCESSOR_FEATURES:
        return call.llvm("llvm.x86.avx512.vpermi2var.ps.256", low, at, high)
    low = call.llvm("llvm.x86.avx2.permps", low, at)
    # Permuting within each half of a vector is quicker, and is enough for the other four.
    high = call.part(row, row, [*range(size, size + 4)] * 2)
    high = call.llvm("llvm.x86.avx.vpermilvar.ps.256", high, at)
    as_sign = call.builder.shl(at, splat(call.builder, INT32(32 - size.bit_length()), size))
    is_high = call.builder.icmp_signed("<", as_sign, at.type(None))  # a blend reads the sign bit
    return call.builder.select(is_high, high, low)


class _Members(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("members", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Members) -> None:
        super().__init__(manager, kind, INT64.as_pointer())


@_primitive(lambda _: _Members())
def each(call: _Call, members: Any) -> Any:
    """Loop over the true lanes of a mask, or the set bits of a number, lowest first."""
    return cgutils.alloca_once_value(call.builder, call.bits(members))


@lower_builtin("iternext", _Members)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(builder.icmp_unsigned("!=", left, INT64(0)))
    result.yield_(builder.cttz(left, cgutils.true_bit))
    builder.store(builder.and_(left, builder.sub(left, INT64(1))), args[0])
