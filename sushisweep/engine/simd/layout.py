"""Declaring the engine's memory: structs of named fields, seen from Python as NumPy records."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

LANES = 64
GROUP = 16  # lanes of floats in one AVX-512 register, or two of AVX2
STRIP = 8  # the same for doubles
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
    """Subclasses list their fields. Kernels and Python alike reach them as attributes."""

    _fields: ClassVar[dict[str, Layout]]

    def __init_subclass__(cls) -> None:
        cls._fields = {name: field for name, field in vars(cls).items() if not name.startswith("_")}
        for name, layout in cls._fields.items():
            setattr(cls, name, _Member(name, layout))

    def __init__(self, record: Any) -> None:
        self._record = record

    @classmethod
    def fields(cls) -> dict[str, Layout]:
        return cls._fields


Layout = Array | Pointer | type[Struct] | type[np.generic]
S = TypeVar("S", bound=Struct)


class Many(Generic[S]):
    """Structs in a row."""

    def __init__(self, struct: type[S], records: NDArray[Any]) -> None:
        self._struct = struct
        self.records = records

    @property
    def all(self) -> S:
        """One struct whose fields have a leading axis, for all of these."""
        return self._struct(self.records)

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: int) -> S:
        return self._struct(self.records[index])

    def __setitem__(self, index: int, item: S) -> None:
        _copy_structs(self.records, index, item._record)


@dataclass(frozen=True)
class _Member:
    """A field as Python sees it: a number, a NumPy view, a struct or Many. Nothing is copied."""

    name: str
    layout: Layout

    def __get__(self, owner: Struct, _: object) -> Any:
        value = owner._record[self.name]
        item = self.layout.item if isinstance(self.layout, Array) else self.layout
        if isinstance(item, type) and issubclass(item, Struct):
            return item(value) if item is self.layout else Many(item, value)
        return value

    def __set__(self, owner: Struct, value: Any) -> None:
        if isinstance(self.layout, Pointer):
            target = value.records if isinstance(value, Many) else value
            owner._record[self.name] = address(target)
            _allocation_of(owner._record).keep_alive(target)
        elif isinstance(value, Struct):
            _copy_structs(owner._record, self.name, value._record)
        elif isinstance(value, Many):
            _copy_structs(owner._record, self.name, value.records)
        else:
            owner._record[self.name] = value


class _Allocation:
    """Zeroed bytes, which own everything that a pointer field in them has pointed to.

    Nothing is released earlier, because a kernel may have copied the pointer to another field.
    """

    def __init__(self, size: int) -> None:
        self._bytes = np.zeros(size, np.uint8)
        self.__array_interface__ = self._bytes.__array_interface__
        self.targets: dict[int, object] = {}

    def keep_alive(self, *targets: object) -> None:
        self.targets.update({id(target): target for target in targets})


def _allocation_of(records: Any) -> _Allocation:
    """NumPy's views lead back to the object that owns their memory."""
    while not isinstance(records, _Allocation):
        records = records.base
    return records


def _copy_structs(destination: Any, key: int | str, source: Any) -> None:
    """The copy holds the same pointers, so it needs the same targets."""
    destination[key] = source
    _allocation_of(destination).keep_alive(*_allocation_of(source).targets.values())


@overload
def field(item: type[S], /) -> S: ...
@overload
def field(item: type[S], length: int, /) -> Many[S]: ...
@overload
def field(item: type[np.generic], /, *shape: int) -> Any: ...
def field(item: Layout, /, *shape: int) -> Any:
    """A number, a struct, or an array of them."""
    for length in reversed(shape):
        item = Array(item, length)
    return item


def lanes(item: type[np.generic], *shape: int) -> Any:
    """One number for each lane, or an array of such rows."""
    return field(item, *shape, LANES)


@overload
def pointer(item: type[S]) -> Many[S]: ...
@overload
def pointer(item: type[np.generic]) -> Any: ...
def pointer(item: Layout) -> Any:
    """Set it to an array, to structs or to machine code. It keeps its target alive."""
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
    offsets = []
    size = 0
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


def allocate(struct: type[S], count: int = 1) -> Many[S]:
    """Zeroed structs that start on a cache line. Pages that are never touched cost no memory."""
    dtype = dtype_of(struct)
    size = count * dtype.itemsize
    raw = np.asarray(_Allocation(size + CACHE_LINE))
    start = -address(raw) % CACHE_LINE
    return Many(struct, raw[start : start + size].view(dtype))


class MachineCode(Protocol):
    """Its address is valid for as long as the object lives."""

    @property
    def address(self) -> int: ...


def address(target: NDArray[Any] | MachineCode) -> int:
    return int(target.ctypes.data) if isinstance(target, np.ndarray) else target.address
