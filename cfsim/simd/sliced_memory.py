"""Structs for byte-sliced code, which keep each byte of a field's numbers in a field of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

from cfsim.arrays import Array
from cfsim.simd.lanes import Number
from cfsim.simd.memory import Block, Cells, Field, Schema, Struct
from cfsim.simd.sliced import BYTE, FULL_BYTE, Sliced, byte_count, bytes_of

BYTE_BLOCK = 32  # lanes to an instruction


class SlicedSchema(Schema):
    """Its blocks read a lane's number, or an entry of a table, as `Sliced` if it passes a byte."""

    block_width = BYTE_BLOCK

    def __init__(self, fields: dict[str, Field], tables: Sequence[str], **constants: int) -> None:
        self._whole = fields
        self._slices: dict[str, list[str]] = {}
        stored = {}
        for name, field in fields.items():
            assert field.range
            count = byte_count(field.range[1])
            if field.shared and name not in tables:
                stored[name] = field
            elif count == 1:
                stored[name] = replace(field, narrowest=BYTE)
            else:
                self._slices[name] = [f"{name}_byte_{k}" for k in range(count)]
                for k, part in enumerate(self._slices[name]):
                    most = min(field.range[1] >> BYTE * k, FULL_BYTE)
                    stored[part] = replace(field, range=(0, most), narrowest=BYTE, wrap=None)
        super().__init__(stored, **constants)

    def cells(self, name: str, block: Block) -> Any:
        if name not in self._slices:
            return super().cells(name, block)
        parts = [Schema.cells(self, part, block) for part in self._slices[name]]
        return _SlicedCells(self._whole[name], parts)

    def fill(self, struct: Struct, name: str, values: Array) -> None:
        """Set a field, or the start of its last axis."""
        if not values.ndim:
            struct[name] = values
        elif name not in self._slices:
            struct[name][..., : values.shape[-1]] = values
        for k, part in enumerate(self._slices.get(name, ())):
            self.fill(struct, part, values >> BYTE * k & FULL_BYTE)


@dataclass(frozen=True)
class _SlicedCells:
    """`Cells`, for the bytes of one field."""

    field: Field
    parts: list[Cells]

    def __getitem__(self, index: Number) -> Any:
        found = [part[index] for part in self.parts]
        return replace(self, parts=found).value() if self._axes > 1 else Sliced(found)

    def __setitem__(self, index: Number, value: Any) -> None:
        replace(self, parts=[part.at(index) for part in self.parts]).store(value)

    def __len__(self) -> int:
        return len(self.parts[0])

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    @property
    def _axes(self) -> int:
        return len(self.parts[0].shape)

    def value(self) -> Any:
        if self.field.wrap and self._axes == 1:
            return self.field.wrap(self)
        return self if self._axes else Sliced(part.value() for part in self.parts)

    def store(self, value: Any) -> None:
        if self._axes:
            for index, each in zip(range(len(self)), value, strict=True):
                self[index] = each
            return
        given = chain(bytes_of(value), repeat(0))
        for part, byte in zip(self.parts, given, strict=False):
            part.store(byte)
