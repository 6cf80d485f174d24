"""Declaring the engine's memory: structs of named fields, seen from Python as NumPy records."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

LANES = 64
CACHE_LINE = 64


@dataclass(frozen=True)
class Array:
    item: Layout
    length: int


@dataclass(frozen=True)
class Pointer:
    """The address of the first of any number of items."""

    item: Layout


class Struct:
    """Subclasses list their fields. Kernels get a reference, and read fields by name."""

    @classmethod
    def fields(cls) -> dict[str, Layout]:
        return {name: field for name, field in vars(cls).items() if not name.startswith("_")}


Layout = Array | Pointer | type[Struct] | type[np.generic]


def field(item: Layout, *shape: int) -> Any:
    """A number, a struct, or an array of them."""
    for length in reversed(shape):
        item = Array(item, length)
    return item


def lanes(item: type[np.generic], *shape: int) -> Any:
    """One number for each lane, or an array of such rows."""
    return field(item, *shape, LANES)


def pointer(item: Layout) -> Any:
    return Pointer(item)


_dtypes: dict[Layout, np.dtype[Any]] = {}


def dtype_of(layout: Layout) -> np.dtype[Any]:
    if layout not in _dtypes:
        _dtypes[layout] = _build_dtype(layout)
    return _dtypes[layout]


def _build_dtype(layout: Layout) -> np.dtype[Any]:
    if isinstance(layout, Pointer):
        return np.dtype(np.int64)
    if isinstance(layout, Array):
        item = dtype_of(layout.item)
        return np.dtype((item.base, (layout.length, *item.shape)))
    if not issubclass(layout, Struct):
        return np.dtype(layout)
    formats = [dtype_of(member) for member in layout.fields().values()]
    offsets, size = [], 0
    for member in formats:
        offsets.append(size + -size % _alignment(member))
        size = offsets[-1] + member.itemsize
    size += -size % max(map(_alignment, formats))
    return np.dtype(
        {"names": list(layout.fields()), "formats": formats, "offsets": offsets, "itemsize": size}
    )


def _alignment(dtype: np.dtype[Any]) -> int:
    """The largest power of two that divides the size, so that no row straddles cache lines."""
    return min(CACHE_LINE, dtype.itemsize & -dtype.itemsize)


def allocate(layout: Layout, count: int = 1) -> NDArray[Any]:
    """Zeroed items that start on a cache line. Pages that are never touched cost no memory."""
    dtype = dtype_of(layout)
    size = count * dtype.itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -address(raw) % CACHE_LINE
    return raw[start : start + size].view(dtype)


def address(array: NDArray[Any]) -> int:
    """Where an array starts. The caller keeps it alive while a kernel uses it."""
    return int(array.ctypes.data)
