"""Valuing a position's moves: the round's expected margin after each."""

from functools import cache

import numba

from cfsim.engine.tileset import WORD
from cfsim.network.inputs import describe, take_in
from cfsim.network.layers import describe_value
from cfsim.network.schemas import (
    EVERY_MOVE,
    MINE,
    REAL_CHOICES,
    model_schema,
    position_schema,
)
from cfsim.network.weights import Shape
from cfsim.simd.kernels import Kernel, compiled
from cfsim.simd.memory import KernelStruct
from cfsim.simd.phases import phase
from cfsim.simd.scalars import lowest_place, struct_at, unchecked


def _model_at(address: int) -> KernelStruct:
    """The model at an address. `valuer` puts that of its shape in this function's place."""
    raise NotImplementedError


def _value(position: KernelStruct) -> None:
    """Turn inputs into `values`. `valuer` puts its shape's network in this function's place."""
    raise NotImplementedError


@unchecked
def _list_moves(position: KernelStruct, model: KernelStruct) -> int:
    """Fill `moves` with the legal moves' numbers, and return how many there are."""
    count = 0
    for word in range(len(position.tiles[MINE])):
        bits = position.tiles[MINE, word]
        while bits:
            rank = WORD * word + lowest_place(bits)
            high = model.high[rank]
            low = model.low[rank]
            position.moves[count] = 2 * rank
            count += (position.playable >> high) & 1
            position.moves[count] = 2 * rank + 1
            count += (position.playable >> low) & (high != low)
            bits &= bits - 1
    return count


def _value_moves(position: KernelStruct) -> None:
    """Value the moves that are `wanted`.

    `best` is the first move with the highest value. The last move's inputs stay in place.
    """
    model = _model_at(position.model)
    count = _list_moves(position, model)
    position.move_count = count
    position.best = 0
    if count == 1 and position.wanted == REAL_CHOICES:
        return
    take_in(position, model)
    first = max(position.wanted, 0)
    stop = first + 1 if position.wanted > EVERY_MOVE else count
    position.first_place = first
    position.last_place = stop - 1
    for place in range(first, stop):
        position.place = place
        describe(position, model, position.moves[place])
        _value(position)
    for place in range(first, stop):
        if position.values[place] > position.values[position.best]:
            position.best = place


@cache
def valuer(shape: Shape, highest: int) -> Kernel:
    """Compile the C function that values a position's moves, for any rules and table."""
    return compiled(
        _value_moves,
        numba.void(position_schema(highest).numba_type),
        f"{shape}, double-{highest}",
        as_c=True,
        _model_at=struct_at(model_schema(shape).numba_type),
        _value=phase(lambda position: describe_value(shape, highest, position)),
    )
