"""Structs: named fields in one piece of memory, which Python and machine code both use.

A `Schema` lists the fields. Python reads them from a `Struct`, a numba kernel from a
`KernelStruct`, and code written on `Lanes` from a `Block`.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
from llvmlite import ir
from numpy.typing import ArrayLike

from cfsim.arrays import Array
from cfsim.simd.control import each_set_bit, loop
from cfsim.simd.emitter import POINTER, builder, on_stack
from cfsim.simd.lanes import I32, REAL, Lanes, Number, Range, bits_for, lift, spread, vector_of
from cfsim.simd.shuffles import I8, load, look_up, past
from cfsim.simd.target import cpu_has

if TYPE_CHECKING:
    from numba.core.types import Type

LANES = 256  # rounds in play at once: few enough that their state stays in the first-level cache
BLOCK = 32 if cpu_has("avx512bw") else 16  # lanes to an instruction: a register of 16-bit words
EVERY_BLOCK = 2 ** (LANES // BLOCK) - 1  # a bit for each
CACHE_LINE = 64


class KernelStruct(Protocol):
    """A struct as a numba kernel sees it. Its attributes are the fields."""

    def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, value: object) -> None: ...


def rounded_up(size: int, multiple: int) -> int:
    return size + -size % multiple


@dataclass(frozen=True)
class Field:
    """A number, or an array of numbers, that each lane has or that all share."""

    range: Range | None
    """None for a float."""
    shape: tuple[int, ...] = ()
    shared: bool = False
    """One value for all lanes."""
    narrowest: int = 16
    """Mixing widths costs conversions, so bytes are used only on request."""
    wrap: Callable[[Iterable[Any]], object] | None = None
    """Makes one value of the last axis."""
    lanes: int = LANES
    is_fixed: bool = False
    """A shared number that is read once, before each loop over the blocks."""

    @property
    def dtype(self) -> np.dtype[np.generic]:
        if self.range is None:
            return np.dtype("f8")
        size = max(bits_for(*self.range), self.narrowest) // 8
        return np.dtype(f"{'i' if self.range[0] < 0 else 'u'}{size}")

    @property
    def full_shape(self) -> tuple[int, ...]:
        return self.shape if self.shared else (*self.shape, self.lanes)


class Schema:
    """The fields of a struct, and `constants` that its blocks offer beside them."""

    by_numba_type: ClassVar[dict["Type", "Schema"]] = {}
    block_width = BLOCK

    def __init__(self, fields: dict[str, Field], **constants: int) -> None:
        self.fields = fields
        self.constants = constants
        self.offsets = {}
        end = 0
        for name, field in fields.items():
            size = field.dtype.itemsize * math.prod(field.full_shape)
            alignment = CACHE_LINE if field.full_shape else field.dtype.itemsize
            self.offsets[name] = rounded_up(end, alignment)
            end = self.offsets[name] + size
        formats = [np.dtype((field.dtype, field.full_shape)) for field in fields.values()]
        self.dtype = np.dtype(
            {
                "names": list(fields),
                "formats": formats,
                "offsets": list(self.offsets.values()),
                "itemsize": (end // CACHE_LINE + 2) * CACHE_LINE,  # gathers read past a field
            },
            align=True,
        )

    @cached_property
    def numba_type(self) -> "Type":
        import numba

        kind: Type = numba.from_dtype(self.dtype)
        self.by_numba_type[kind] = self
        return kind

    def new_struct(self) -> "Struct":
        return Struct(self.dtype)

    def cells(self, name: str, block: "Block") -> "Cells":
        field = self.fields[name]
        start = _advanced(block.base, self.offsets[name], 1)
        if field.shared:
            return Cells(field, start, field.shape, 1)
        start = _advanced(start, block.first, field.dtype.itemsize)
        return Cells(field, start, field.shape, block.width, block.picker)


class Struct:
    """A struct's memory, as Python sees it.

    Kernels take its address, since numba needs ten microseconds to take in a structured array.
    """

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        # numpy aligns to 16 bytes only, and vectors that straddle cache lines are slower.
        raw = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
        self.bytes = raw[-raw.ctypes.data % CACHE_LINE :][: dtype.itemsize]
        self.address: int = self.bytes.ctypes.data
        self._whole = self.bytes.view(dtype)
        self._arrays: dict[str, Array] = {}
        self._numbers: dict[str, memoryview] = {}
        self.beside: dict[int, Struct] = {}
        """Other structs, whose addresses are in its fields."""

    def __getitem__(self, name: str) -> Any:
        if name in self._numbers:
            return self._numbers[name][0]
        if name in self._arrays:
            return self._arrays[name]
        field = self._whole[name]
        if field.ndim > 1:
            self._arrays[name] = field[0]
        else:
            self._numbers[name] = field.data
        return self[name]

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        if name in self._arrays:
            self._arrays[name][...] = value
        else:
            self._whole[name] = value


class Block:
    """`width` lanes of a struct, from lane `first`. Its attributes are the struct's fields."""

    def __init__(self, schema: Schema, struct: ir.Value, first: Number = 0, width: int = 1) -> None:
        # Plain assignment would store to a field.
        vars(self).update(schema.constants, schema=schema, base=struct, first=first, width=width)
        vars(self).update(picker=None)

    @classmethod
    def on_stack(cls, schema: Schema) -> "Block":
        """A block of a new struct that starts undefined, and lasts until its function returns."""
        memory = on_stack(I8, schema.dtype.itemsize)
        memory.align = CACHE_LINE
        return cls(schema, memory)

    def at(self, first: Number, width: int = 1) -> "Block":
        return Block(self.schema, self.base, first, width)

    def beside(self, schema: Schema, address: Lanes) -> "Block":
        """The same lanes of another struct."""
        return Block(schema, builder().inttoptr(address.value, POINTER), self.first, self.width)

    def picked(self, picker: "Block", name: str) -> "Block":
        """The lanes that another block names in one of its fields, for reading only."""
        block = self.at(0, picker.width)
        vars(block).update(picker=(picker, name))
        return block

    def blocks(self, width: int = BLOCK) -> Iterator["Block"]:
        """A run-time loop over all the lanes."""
        return self._blocks_from(loop(0, LANES, width), width)

    def blocks_among(self, bits: Lanes) -> Iterator["Block"]:
        """A run-time loop over the blocks whose bits are set."""
        width = self.schema.block_width
        return self._blocks_from((place * width for place in each_set_bit(bits)), width)

    def _blocks_from(self, firsts: Iterator[Lanes], width: int) -> Iterator["Block"]:
        fixed = {name: getattr(self, name) for name, f in self.schema.fields.items() if f.is_fixed}
        for first in firsts:
            block = self.at(first, width)
            vars(block).update(fixed)
            yield block

    def __getattr__(self, name: str) -> Any:
        return self._cells(name).value()

    def __setattr__(self, name: str, value: Any) -> None:
        self._cells(name).store(value)

    def _cells(self, name: str) -> "Cells":
        schema: Schema = self.schema
        return schema.cells(name, self)


@dataclass(frozen=True)
class Cells:
    """A field, or part of one, that has the axes `shape` left to index."""

    field: Field
    address: ir.Value
    shape: tuple[int, ...]
    width: int
    picker: tuple[Block, str] | None = None

    def __getitem__(self, index: Number) -> Any:
        """Index the first axis. On a shared field's last axis, each lane has its own index."""
        if not isinstance(index, Lanes) or index.width == 1:
            return self.at(index).value()
        assert self.field.range and self.field.shared and len(self.shape) == 1
        return look_up(self.address, index, self.field.dtype.itemsize).within(*self.field.range)

    def __setitem__(self, index: Number, value: Any) -> None:
        self.at(index).store(value)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def value(self) -> Any:
        if self.field.wrap and len(self.shape) == 1:
            return self.field.wrap(self)
        if self.shape:
            return self
        found = self._picked(*self.picker) if self.picker else load(self.address, self._kind)
        return Lanes(found, self.field.range)

    def _picked(self, picker: Block, name: str) -> ir.Value:
        size = self.field.dtype.itemsize
        if size == 2 and cpu_has("avx512bw"):
            return look_up(self.address, getattr(picker, name), size).value
        found = self._kind(None)
        for k in range(self.width):
            address = _advanced(self.address, getattr(picker.at(picker.first + k), name), size)
            found = builder().insert_element(found, load(address, self._kind.element), I32(k))
        return found

    def store(self, value: Any) -> None:
        if self.shape:
            for index, part in zip(range(len(self)), value, strict=True):
                self[index] = part
            return
        number = lift(value)
        bits = 8 * self.field.dtype.itemsize
        raw = number.sized(bits) if self.field.range else number.real()
        builder().store(spread(raw, self.width), self.address, align=1)

    @property
    def _kind(self) -> ir.Type:
        element = ir.IntType(8 * self.field.dtype.itemsize) if self.field.range else REAL
        return vector_of(element, self.width)

    def at(self, index: Number) -> "Cells":
        row = self.field.dtype.itemsize * (1 if self.field.shared else self.field.lanes)
        address = _advanced(self.address, index, row * math.prod(self.shape[1:]))
        return Cells(self.field, address, self.shape[1:], self.width, self.picker)


def _advanced(address: ir.Value, count: Number, size: int) -> ir.Value:
    steps = lift(count).sized(64)
    return past(address, builder().mul(steps, steps.type(size)))
