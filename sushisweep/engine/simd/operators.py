"""Python's operators on vectors. A plain number takes the vector's type, as in NumPy."""

import itertools
import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import lower_builtin

from sushisweep.engine.simd.numba_types import (
    ReferenceType,
    VectorType,
    as_vector,
    declare,
    to_mask,
    vector_of,
)

# The LLVM instruction for signed, unsigned and floating-point lanes. None is fused or
# approximated, so every processor gets the same bits.
_ARITHMETIC = {
    "add": ("add", "add", "fadd"),
    "sub": ("sub", "sub", "fsub"),
    "mul": ("mul", "mul", "fmul"),
    "truediv": (None, None, "fdiv"),
    "floordiv": ("udiv", "udiv", None),  # counts only: never negative
    "mod": ("urem", "urem", None),
    "and": ("and_", "and_", None),
    "or": ("or_", "or_", None),
    "xor": ("xor", "xor", None),
    "lshift": ("shl", "shl", None),
    "rshift": ("ashr", "lshr", None),
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_VECTORS = (VectorType, ReferenceType)
_OPERANDS = [
    pair
    for pair in itertools.product((*_VECTORS, types.Number, types.Boolean), repeat=2)
    if set(pair) & set(_VECTORS)
]


def common_vector(*kinds: Any) -> VectorType | None:
    """The vector type in which these operands meet. A mask gives way to numbers."""
    vectors = [vector for vector in map(vector_of, kinds) if vector]
    numeric = [vector for vector in vectors if vector.item != types.boolean]
    result = next(iter(numeric or vectors), None)
    has_fraction = any(isinstance(kind, types.Float) for kind in kinds)
    if result and has_fraction and not isinstance(result.item, types.Float):
        return None
    return result


def compare(builder: Any, item: Any, symbol: str, left: Any, right: Any) -> Any:
    if isinstance(item, types.Float):
        return builder.fcmp_ordered(symbol, left, right)
    signed = getattr(item, "signed", False)
    return (builder.icmp_signed if signed else builder.icmp_unsigned)(symbol, left, right)


def _define(function: Any, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    def result_type(*kinds: Any) -> VectorType | None:
        vector = common_vector(*kinds)
        return VectorType(types.boolean, vector.width) if vector and gives_mask else vector

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = common_vector(*signature.args)
        assert vector is not None
        pairs = zip(args, signature.args, strict=True)
        operands = [as_vector(context, builder, arg, kind, vector) for arg, kind in pairs]
        return emit(builder, vector.item, *operands)

    declare(function, result_type)
    is_unary = function in (operator.invert, operator.neg)
    for operands in [(kind,) for kind in _VECTORS] if is_unary else _OPERANDS:
        lower_builtin(function, *operands)(lower)


def _arithmetic(signed: str | None, unsigned: str | None, floating: str | None) -> Any:
    def emit(builder: Any, item: Any, left: Any, right: Any) -> Any:
        whole = signed if getattr(item, "signed", False) else unsigned
        instruction = floating if isinstance(item, types.Float) else whole
        # Processors keep masks in different forms, so their sums would differ.
        is_sum_of_masks = item == types.boolean and instruction not in ("and_", "or_", "xor")
        if instruction is None or is_sum_of_masks:
            raise TypeError(f"this operator does not apply to lanes of {item}")
        return getattr(builder, instruction)(left, right)

    return emit


def _comparison(symbol: str) -> Any:
    return lambda builder, item, a, b: to_mask(builder, compare(builder, item, symbol, a, b))


def _negate(builder: Any, item: Any, value: Any) -> Any:
    return builder.fneg(value) if isinstance(item, types.Float) else builder.neg(value)


for _name, _instructions in _ARITHMETIC.items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _define(getattr(operator, _form), _arithmetic(*_instructions))
for _name, _symbol in _COMPARISONS.items():
    _define(getattr(operator, _name), _comparison(_symbol), gives_mask=True)
_define(operator.invert, lambda builder, _, value: builder.not_(value))
_define(operator.neg, _negate)
