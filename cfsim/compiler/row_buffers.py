"""Rows of memory on the stack, each of which holds a value for every lane."""

from cfsim.compiler.flow import SIMPLIFY, RefusalError, flow
from cfsim.compiler.shapes import (
    Leaf,
    NoShapeError,
    Shape,
    flattened,
    leaves_of,
    unflattened,
    widened,
)
from cfsim.compiler.values import Value
from cfsim.simd.emitter import builder
from cfsim.simd.lanes import Lanes, Number, bits_for
from cfsim.simd.memory import BLOCK, Block, Cells, Field, Schema

_WIDEST_BLOCK = 32  # so that the limit is the same on every CPU
_MOST_BYTES = 3 * 2**20


class RowBuffer:
    """Row 0 can always be read. Any other must have been written."""

    def __init__(self, shape: Shape, rows: int) -> None:
        self.shape = shape
        self._rooms = list(map(_room_for, leaves_of(shape)))
        fields = [Field(room, (rows,), lanes=BLOCK) for room in self._rooms]
        _use_stack(sum(field.dtype.itemsize for field in fields) * rows * _WIDEST_BLOCK)
        blocks = [Block.on_stack(Schema({"rows": field})) for field in fields]
        with builder().goto_entry_block():
            self._cells: list[Cells] = [block.at(0, BLOCK).rows for block in blocks]
            for cells, leaf in zip(self._cells, leaves_of(shape), strict=True):
                cells[0] = 0.0 if leaf is None else leaf[0]

    def make_room(self, value: Value) -> None:
        """Widen the shape for a value, before any row is read. The memory must stay as it is."""
        shape = widened(self.shape, value)
        if list(map(_room_for, leaves_of(shape))) != self._rooms:
            raise NoShapeError
        self.shape = shape

    def put(self, row: Number, value: Value) -> None:
        """Write a row. Running lanes fault if an int is out of the shape's range."""
        flow().size += 2 * len(self._cells)
        for cells, leaf in zip(self._cells, flattened(self.shape, value), strict=True):
            cells[row] = leaf

    def get(self, row: Number) -> Value:
        flow().size += 2 * len(self._cells)
        pairs = zip(self._cells, leaves_of(self.shape), strict=True)
        return unflattened(self.shape, (_within(cells[row], leaf) for cells, leaf in pairs))


def _room_for(leaf: Leaf) -> Leaf:
    """Return the whole range of the narrowest signed int that holds a leaf."""
    if leaf is None:
        return None
    bits = bits_for(min(leaf[0], -(2**15)), leaf[1])
    if not bits:
        raise NoShapeError
    return -(2 ** (bits - 1)), 2 ** (bits - 1) - 1


def _within(lanes: Lanes, leaf: Leaf) -> Lanes:
    return lanes if leaf is None else lanes.within(*leaf)


def _use_stack(size: int) -> None:
    used = flow().memo["stack",] = flow().memo.get(("stack",), 0) + size
    if used > _MOST_BYTES:
        raise RefusalError("lists that are too large", SIMPLIFY)
