"""Teaches Numba two types: a reference into a struct, and a vector of numbers.

A reference to a row of numbers acts like a NumPy view: indexing gives one number, and arithmetic
reads the whole row as a vector. Vectors are plain LLVM vectors, which LLVM fits to any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils, imputils
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from sushisweep.engine.simd.layout import LANES, Array, Layout, Pointer, S, Struct, dtype_of

PROCESSOR_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")

BYTE = ir.IntType(8)
BYTE_POINTER = BYTE.as_pointer()
_FEW_ROWS = 4096  # bytes


class VectorType(types.Type):
    def __init__(self, item: Any, width: int) -> None:
        self.item = item
        self.width = width
        super().__init__(f"{item}x{width}")

    def unify(self, _: Any, other: Any) -> Any:
        return self if vector_of(other) == self else None


class ReferenceType(types.Type):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"ref_{_describe(layout)}")

    def unify(self, _: Any, other: Any) -> Any:
        return other if vector_of(self) == other else None


def _describe(layout: Layout) -> str:
    if isinstance(layout, Array):
        return f"{_describe(layout.item)}_{layout.length}"
    return f"{_describe(layout.item)}_many" if isinstance(layout, Pointer) else layout.__name__


def _keeps_masks_in_bytes(width: int) -> bool:
    """Without AVX-512's mask registers, LLVM would move 64 flags between blocks one by one."""
    return width == LANES and "+avx512bw" not in PROCESSOR_FEATURES


def to_mask(builder: Any, flags: Any) -> Any:
    """A comparison's result, in the form that masks are kept in."""
    width = flags.type.count
    if not _keeps_masks_in_bytes(width):
        return flags
    as_bytes = ir.VectorType(BYTE, width)
    as_floats = ir.VectorType(ir.FloatType(), width // 4)
    # The fence costs nothing, and stops LLVM from narrowing the bytes to flags again.
    name = f"llvm.arithmetic.fence.v{width // 4}f32"
    shape = ir.FunctionType(as_floats, [as_floats])
    fence = cgutils.get_or_insert_function(builder.module, shape, name)
    fenced = builder.call(fence, [builder.bitcast(builder.sext(flags, as_bytes), as_floats)])
    return builder.bitcast(fenced, as_bytes)


def to_flags(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, mask.type(None)) if mask.type.element == BYTE else mask


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        item = manager.lookup(vector.item).get_value_type()
        if vector.item == types.boolean and _keeps_masks_in_bytes(vector.width):
            item = BYTE
        super().__init__(manager, vector, ir.VectorType(item, vector.width))


@register_model(ReferenceType)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: ReferenceType) -> None:
        super().__init__(manager, reference, BYTE_POINTER)


def _is_number(layout: Layout) -> bool:
    return isinstance(layout, type) and issubclass(layout, np.generic)


def vector_of(kind: Any) -> VectorType | None:
    """The vector that a value of this type reads as, if any."""
    if isinstance(kind, VectorType):
        return kind
    layout = getattr(kind, "layout", None)
    if isinstance(layout, Array) and _is_number(layout.item):
        return VectorType(from_dtype(dtype_of(layout.item)), layout.length)
    return None


def splat(builder: Any, value: Any, width: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, width), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), width), None)
    return builder.shuffle_vector(first, empty, everywhere)


def as_vector(context: Any, builder: Any, value: Any, kind: Any, vector: VectorType) -> Any:
    """Read a row, spread a number over all lanes, or count a mask as 0 and 1."""
    source = vector_of(kind)
    target = context.get_value_type(vector)
    if source is None:
        number = context.cast(builder, value, kind, vector.item)
        if number.type != target.element:
            number = builder.sext(number, target.element)
        return splat(builder, number, vector.width)
    if isinstance(kind, ReferenceType):
        stored = context.get_value_type(source)
        value = builder.load(builder.bitcast(value, stored.as_pointer()), align=1)
    if source == vector:
        return value
    if source.item != types.boolean or source.width != vector.width:
        raise TypeError(f"convert {source} to {vector} explicitly")
    if value.type == target:
        return builder.neg(value)
    widen = builder.uitofp if isinstance(vector.item, types.Float) else builder.zext
    return widen(to_flags(builder, value), target)


@lower_cast(ReferenceType, VectorType)
def _read_row(context: Any, builder: Any, kind: Any, vector: VectorType, value: Any) -> Any:
    return as_vector(context, builder, value, kind, vector)


@lower_cast(VectorType, ReferenceType)
@lower_cast(types.Number, ReferenceType)
@lower_cast(types.IntegerLiteral, ReferenceType)
def _as_row(context: Any, builder: Any, kind: Any, row: ReferenceType, value: Any) -> Any:
    """Numba casts a value to a field's type before assigning it. LLVM removes the temporary."""
    size = dtype_of(row.layout).itemsize
    place = builder.bitcast(cgutils.alloca_once(builder, ir.ArrayType(BYTE, size)), BYTE_POINTER)
    _store(context, builder, place, row.layout, value, kind)
    return place


def _type_at(layout: Layout) -> Any:
    """Whole numbers are read as int64, which spares kernels Numba's mixed-sign rules."""
    if not _is_number(layout):
        return ReferenceType(layout)
    return from_dtype(dtype_of(layout)) if dtype_of(layout).kind == "f" else types.int64


def _load(context: Any, builder: Any, place: Any, layout: Layout) -> Any:
    if isinstance(layout, Pointer):
        return builder.load(builder.bitcast(place, BYTE_POINTER.as_pointer()))
    if not _is_number(layout):
        return place
    stored = from_dtype(dtype_of(layout))
    value = builder.load(builder.bitcast(place, context.get_value_type(stored).as_pointer()))
    return context.cast(builder, value, stored, _type_at(layout))


def _store(context: Any, builder: Any, place: Any, layout: Layout, value: Any, kind: Any) -> None:
    vector = vector_of(ReferenceType(layout))
    if vector is not None:
        value = as_vector(context, builder, value, kind, vector)
    elif _is_number(layout):
        value = context.cast(builder, value, kind, from_dtype(dtype_of(layout)))
    elif kind == ReferenceType(layout):
        _copy(builder, place, value, dtype_of(layout).itemsize)
        return
    else:
        raise TypeError(f"cannot store {kind} in {_describe(layout)}")
    builder.store(value, builder.bitcast(place, value.type.as_pointer()), align=1)


def _copy(builder: Any, target: Any, source: Any, size: int) -> None:
    """A few rows take vector moves, since a call to memcpy would cost more."""
    if size > _FEW_ROWS:
        cgutils.raw_memcpy(builder, target, source, ir.IntType(64)(size), 1)
        return
    for start in range(0, size, 64):
        chunk = ir.VectorType(BYTE, min(64, size - start)).as_pointer()
        to, origin = (builder.bitcast(_offset(builder, p, start), chunk) for p in (target, source))
        builder.store(builder.load(origin, align=1), to, align=1)


def _offset(builder: Any, place: Any, distance: Any) -> Any:
    distance = ir.IntType(64)(distance) if isinstance(distance, int) else distance
    return builder.gep(place, [distance], inbounds=True)


def _member(builder: Any, place: Any, struct: type[Struct], name: str) -> tuple[Any, Layout]:
    fields = dtype_of(struct).fields
    assert fields is not None
    return _offset(builder, place, fields[name][1]), struct.fields()[name]


def _item(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Layout]:
    item = signature.args[0].layout.item
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    return _offset(builder, args[0], builder.mul(index, index.type(dtype_of(item).itemsize))), item


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = ReferenceType

    def generic_resolve(self, reference: ReferenceType, name: str) -> Any:
        layout = reference.layout
        if isinstance(layout, type) and issubclass(layout, Struct) and name in layout.fields():
            return _type_at(layout.fields()[name])
        return None


@imputils.lower_getattr_generic(ReferenceType)
def _get_field(context: Any, builder: Any, reference: Any, place: Any, name: str) -> Any:
    return _load(context, builder, *_member(builder, place, reference.layout, name))


@imputils.lower_setattr_generic(ReferenceType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    place, layout = _member(builder, args[0], signature.args[0].layout, name)
    _store(context, builder, place, layout, args[1], signature.args[1])


def declare(function: Any, result_type: Callable[..., Any]) -> None:
    """Tell Numba what `function` returns for some argument types; None declines them."""

    class Template(templates.AbstractTemplate):
        key = function

        def generic(self, args: Any, _: Any) -> Any:
            args = [types.unliteral(arg) for arg in args]
            result = result_type(*args)
            return None if result is None else result(*args)

    templates.infer_global(function, types.Function(Template))


def _is_indexed(kind: Any, index: Any) -> bool:
    is_array = isinstance(kind, ReferenceType) and isinstance(kind.layout, Array | Pointer)
    return is_array and isinstance(index, types.Integer)


declare(operator.getitem, lambda a, i: _type_at(a.layout.item) if _is_indexed(a, i) else None)
declare(operator.setitem, lambda a, i, _: types.none if _is_indexed(a, i) else None)


@lower_builtin(operator.getitem, ReferenceType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _load(context, builder, *_item(context, builder, signature, args))


@lower_builtin(operator.setitem, ReferenceType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    _store(context, builder, *_item(context, builder, signature, args), args[2], signature.args[2])
    return context.get_dummy_value()


def reference_to(struct: type[S]) -> Callable[[int], S]:
    """A kernel function that turns an address from Python into a reference."""

    def define(_: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], BYTE_POINTER)

        return ReferenceType(struct)(types.int64), emit

    return intrinsic(define)
