"""Valuing a position's moves: the round's expected margin after each."""

from functools import cache

import numba

from cfsim.engine.tileset import WORD
from cfsim.network.inputs import describe, take_in
from cfsim.network.schemas import (
    EVERY_MOVE,
    MINE,
    REAL_CHOICES,
    model_schema,
    position_schema,
)
from cfsim.network.weights import LARGEST_VALUE, POOL_BITS, WEIGHT_BITS, Shape
from cfsim.simd.dense import (
    SUMS,
    Row,
    as_pairs,
    plus_products,
    plus_products_of_each,
    registers_of,
    rows_at_once,
)
from cfsim.simd.emitter import POINTER, builder
from cfsim.simd.kernels import Kernel, compiled
from cfsim.simd.lanes import Lanes, Number, larger, lift, smaller, sum_of_lanes
from cfsim.simd.memory import Block, KernelStruct
from cfsim.simd.phases import phase
from cfsim.simd.scalars import lowest_place, struct_at, unchecked


def _model_at(address: int) -> KernelStruct:
    """The model at an address. `valuer` puts that of its shape in this function's place."""
    raise NotImplementedError


def _value(position: KernelStruct) -> None:
    """Turn the inputs into `value`. `valuer` puts its shape's network in this function's place."""
    raise NotImplementedError


def _hidden(sums: list[Lanes]) -> list[Lanes]:
    """Round a layer's sums to hidden values, and clip them to lie from 0 to LARGEST_VALUE."""
    rounded = [((each >> (WEIGHT_BITS - 1)) + 1) >> 1 for each in sums]
    return [smaller(larger(each, 0), LARGEST_VALUE) for each in rounded]


def _describe_value(shape: Shape, highest: int, position: Block) -> None:
    model = Block(model_schema(shape), builder().inttoptr(position.model.value, POINTER))
    overall = position.overall.__getitem__
    context = plus_products(registers_of(model.context_bias), overall, model.context)
    pooled: list[Number] = [0] * len(context)
    step = rows_at_once(context)
    for first in range(0, highest + 1, step):
        numbers = range(first, min(first + step, highest + 1))
        rows = [Row(context, position.at(n).rows.__getitem__) for n in numbers]
        for sums in plus_products_of_each(rows, model.number, len(model.number)):
            shares = (larger(each, 0) >> POOL_BITS for each in sums)
            pooled = [(a + b).within(*SUMS) for a, b in zip(shares, pooled, strict=True)]
    lower = plus_products(registers_of(model.lower_bias), overall, model.direct)
    lower = plus_products(lower, as_pairs(_hidden(pooled)), model.lower)
    upper = plus_products(registers_of(model.upper_bias), as_pairs(_hidden(lower)), model.upper)
    terms = zip(_hidden(upper), registers_of(model.last), strict=True)
    position.value = sum_of_lanes(lift(sum(a * b for a, b in terms)).within(*SUMS))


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

    `best` is the first of the highest. The inputs of the last move valued stay in place.
    """
    model = _model_at(position.model)
    count = _list_moves(position, model)
    position.move_count = count
    position.best = 0
    if count == 1 and position.wanted == REAL_CHOICES:
        return
    take_in(position, model)
    for place in range(count):
        if position.wanted > EVERY_MOVE and place != position.wanted:
            continue
        describe(position, model, position.moves[place])
        _value(position)
        position.values[place] = position.value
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
        _value=phase(lambda position: _describe_value(shape, highest, position)),
    )
