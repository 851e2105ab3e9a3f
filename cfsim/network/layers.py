"""The network's layers, in integers.

The moves of a position differ in few of their inputs. So the first layers keep their sums from
one move to the next, and add only what has changed. Sums of integers make that exact.
The later layers wait for several moves and take them in a row, while their weights are in the
CPU's nearest cache, which cannot hold those of all layers.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from cfsim.network.schemas import INPUT_PAIR, OVERALL_LANES, model_schema
from cfsim.network.weights import (
    LARGEST_VALUE,
    OVERALL,
    PER_NUMBER,
    POOL_BITS,
    WEIGHT_BITS,
    Shape,
)
from cfsim.simd.control import each_set_bit, loop, when
from cfsim.simd.dense import (
    SUMS,
    Product,
    add_in_place,
    pair_difference,
    products_at_once,
    registers_of,
    store_pairs,
    store_registers,
    worked_out,
    wrapping_sums,
)
from cfsim.simd.emitter import POINTER, builder
from cfsim.simd.lanes import Lanes, Number, lanes_where, larger, lift, smaller, sum_of_lanes, where
from cfsim.simd.memory import Block, Field, Schema

_MOST_WAITING = 16  # moves


def describe_value(shape: Shape, highest: int, position: Block) -> None:
    """Add the inputs of the move at `place`. After `last_place`, all the `values` are ready."""
    model = Block(model_schema(shape), builder().inttoptr(position.model.value, POINTER))
    kept = Block.on_stack(_kept_schema(shape, highest, position.lanes))
    place = position.place
    with when(place == position.first_place):
        _start_afresh(kept, model, position.lanes)
    _add_changes_overall(kept, model, position)
    _add_changes_by_number(kept, model, position)
    slot = place % _MOST_WAITING
    store_registers(kept.waiting_direct[slot], registers_of(kept.direct))
    store_pairs(kept.waiting_pooled[slot], _pooled(kept))
    with when((place == position.last_place) | (slot == _MOST_WAITING - 1)):
        first_waiting = larger(place - slot, position.first_place)
        _finish(kept, model, position, first_waiting, place + 1)


def _finish(kept: Block, model: Block, position: Block, first: Number, stop: Number) -> None:
    """Run the waiting moves through the later layers."""
    for place in loop(first, stop):
        slot = place % _MOST_WAITING
        pooled = kept.waiting_pooled[slot].__getitem__
        lower = worked_out(Product(kept.waiting_direct[slot], pooled, model.lower))
        store_pairs(kept.waiting_lower[slot], _hidden(lower))
    for place in loop(first, stop):
        inputs = kept.waiting_lower[place % _MOST_WAITING].__getitem__
        upper = worked_out(Product(model.upper_bias, inputs, model.upper))
        terms = zip(_hidden(upper), registers_of(model.last), strict=True)
        position.values[place] = sum_of_lanes(lift(sum(a * b for a, b in terms)).within(*SUMS))


def _kept_schema(shape: Shape, highest: int, lanes: int) -> Schema:
    """The inputs of the move before, their sums, how they have changed, and the waiting moves."""
    by_number = Field(INPUT_PAIR, (PER_NUMBER // 2,), lanes=lanes)
    overall = Field(INPUT_PAIR, lanes=OVERALL_LANES)
    return Schema(
        {
            "rows": by_number,
            "row_changes": by_number,
            "changed_pairs": Field((0, 2 ** (PER_NUMBER // 2) - 1), lanes=lanes),
            "overall": overall,
            "overall_changes": overall,
            "numbers": Field(SUMS, (highest + 1, shape.number), shared=True),
            "context": Field(SUMS, (shape.number,), shared=True),
            "direct": Field(SUMS, (shape.lower,), shared=True),
            "waiting_direct": Field(SUMS, (_MOST_WAITING, shape.lower), shared=True),
            "waiting_pooled": Field(INPUT_PAIR, (_MOST_WAITING, shape.number // 2), shared=True),
            "waiting_lower": Field(INPUT_PAIR, (_MOST_WAITING, shape.lower // 2), shared=True),
        }
    )


def _start_afresh(kept: Block, model: Block, lanes: int) -> None:
    """Reset the sums, as if all the inputs were zero."""
    kept.at(0, lanes).rows = [0] * (PER_NUMBER // 2)
    kept.at(0, OVERALL_LANES).overall = 0
    biases = registers_of(model.context_bias)
    store_registers(kept.context, biases)
    store_registers(kept.direct, registers_of(model.lower_bias))
    zeros = [Lanes(each.value.type(None), SUMS) for each in biases]
    for sums in kept.numbers:
        store_registers(sums, zeros)


def _add_changes_overall(kept: Block, model: Block, position: Block) -> None:
    now = position.at(0, OVERALL_LANES).overall
    before = kept.at(0, OVERALL_LANES)
    changes = pair_difference(now, before.overall)
    before.overall = now
    before.overall_changes = changes
    changed = lanes_where(changes != 0) & (2 ** (OVERALL // 2) - 1)

    def change_in(pair: Number) -> Lanes:
        change: Lanes = kept.at(pair).overall_changes
        return change

    context = Product(kept.context, change_in, model.context)
    direct = Product(kept.direct, change_in, model.direct)
    add_in_place([context, direct], changed)


def _add_changes_by_number(kept: Block, model: Block, position: Block) -> None:
    now = position.at(0, position.lanes)
    before = kept.at(0, position.lanes)
    changed: Number = 0
    for pair, inputs in enumerate(now.rows):
        changes = pair_difference(inputs, before.rows[pair])
        before.rows[pair] = inputs
        before.row_changes[pair] = changes
        changed |= where(changes != 0, 1 << pair, 0)
    before.changed_pairs = changed
    _add_changed_rows(kept, model, lanes_where(changed != 0))


def _add_changed_rows(kept: Block, model: Block, changed_numbers: Lanes) -> None:
    """Take the numbers in groups of as many as the registers hold, and then those left over."""
    count = len(kept.numbers)
    size = min(products_at_once(len(kept.context)), count)
    grouped = count - count % size
    firsts = sum(1 << first for first in range(0, grouped, size))
    starts_a_changed_group = reduce(or_, (changed_numbers >> k for k in range(size)))
    for first in each_set_bit(firsts & starts_a_changed_group):
        _add_rows(kept, model, [first + k for k in range(size)])
    if grouped < count:
        _add_rows(kept, model, range(grouped, count))


def _add_rows(kept: Block, model: Block, numbers: Sequence[Number]) -> None:
    """Add the changes in several numbers' rows in one loop, which loads each weight once."""
    changed = reduce(or_, (kept.at(n).changed_pairs for n in numbers))
    products = [
        Product(kept.numbers[n], kept.at(n).row_changes.__getitem__, model.number) for n in numbers
    ]
    add_in_place(products, changed)


def _pooled(kept: Block) -> list[Lanes]:
    """Add up the numbers' rows, each with the context, as hidden values."""
    context = registers_of(kept.context)
    pooled: list[Number] = [0] * len(context)
    for row in kept.numbers:
        sums = wrapping_sums(registers_of(row), context)
        shares = (larger(each, 0) >> POOL_BITS for each in sums)
        pooled = [(a + b).within(*SUMS) for a, b in zip(shares, pooled, strict=True)]
    return _hidden(pooled)


def _hidden(sums: list[Lanes]) -> list[Lanes]:
    """Round a layer's sums to hidden values, and clip them to lie from 0 to LARGEST_VALUE."""
    rounded = [((each >> (WEIGHT_BITS - 1)) + 1) >> 1 for each in sums]
    return [smaller(larger(each, 0), LARGEST_VALUE) for each in rounded]
