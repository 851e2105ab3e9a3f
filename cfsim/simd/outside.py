"""numpy arrays that lie outside a struct. A field says where, and their last axis is the lanes."""

from llvmlite import ir

from cfsim.arrays import Array
from cfsim.simd.emitter import POINTER, builder
from cfsim.simd.lanes import Number, Range, lift
from cfsim.simd.memory import Cells, Field
from cfsim.simd.shuffles import past

_MOST_AXES = 5
ARRAY_PLACE = Field((0, 2**63 - 1), (_MOST_AXES,), shared=True)
"""An array's address, and the strides of its axes but the last."""


def place_of(array: Array) -> list[int]:
    """What an `ARRAY_PLACE` field holds for this array. The caller keeps the array alive."""
    assert array.strides[-1] == array.itemsize or array.shape[-1] <= 1
    return [array.ctypes.data, *array.strides[:-1]] + [0] * (_MOST_AXES - array.ndim)


class OutsideArray:
    """An array that lane code reads and writes through its place.

    Its items are as narrow as their range allows, but have at least 16 bits.
    """

    def __init__(self, place: Cells, limits: Range, width: int) -> None:
        self._field = Field(limits)
        self._width = width
        address, *self._strides = place
        self._address: ir.Value = builder().inttoptr(address.value, POINTER)

    def __getitem__(self, index: tuple[Number, ...]) -> Number:
        """`width` items, from the one at this index."""
        return self._cells(*index).value()

    def __setitem__(self, index: tuple[Number, ...], value: Number) -> None:
        self._cells(*index).store(value)

    def _cells(self, *index: Number) -> Cells:
        strides = *self._strides[: len(index) - 1], self._field.dtype.itemsize
        offset = sum(count * stride for count, stride in zip(index, strides, strict=True))
        return Cells(self._field, past(self._address, lift(offset).sized(64)), (), self._width)
