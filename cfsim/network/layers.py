"""The network's layers, in integers.

The moves of a position differ in few of their inputs. So the first layers keep their sums from
one move to the next, and add only what has changed. Sums of integers make that exact.
"""

from cfsim.network.schemas import INPUT_PAIR, OVERALL_LANES, model_schema
from cfsim.network.weights import (
    LARGEST_VALUE,
    OVERALL,
    PER_NUMBER,
    POOL_BITS,
    WEIGHT_BITS,
    Shape,
)
from cfsim.simd.control import each_set_bit, when
from cfsim.simd.dense import (
    SUMS,
    as_pairs,
    pair_difference,
    plus_products,
    plus_some_products,
    registers_of,
    store_registers,
    wrapping_sums,
)
from cfsim.simd.emitter import POINTER, builder
from cfsim.simd.lanes import Lanes, Number, lanes_where, larger, lift, smaller, sum_of_lanes, where
from cfsim.simd.memory import Block, Field, Schema


def describe_value(shape: Shape, highest: int, position: Block) -> None:
    """Turn the position's inputs into its `value`."""
    model = Block(model_schema(shape), builder().inttoptr(position.model.value, POINTER))
    kept = Block.on_stack(_kept_schema(shape, highest, position.lanes))
    with when(position.is_first_move):
        _start_afresh(kept, model, position.lanes)
    _add_changes_overall(kept, model, position)
    _add_changes_by_number(kept, model, position, highest)
    lower = plus_products(registers_of(kept.direct), as_pairs(_pooled(kept)), model.lower)
    upper = plus_products(registers_of(model.upper_bias), as_pairs(_hidden(lower)), model.upper)
    terms = zip(_hidden(upper), registers_of(model.last), strict=True)
    position.value = sum_of_lanes(lift(sum(a * b for a, b in terms)).within(*SUMS))


def _kept_schema(shape: Shape, highest: int, lanes: int) -> Schema:
    """The inputs of the move before, their sums, and how the inputs have changed."""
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
        }
    )


def _start_afresh(kept: Block, model: Block, lanes: int) -> None:
    """Make the sums those of inputs that are all zero."""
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

    for sums, weights in (kept.context, model.context), (kept.direct, model.direct):
        store_registers(sums, plus_some_products(registers_of(sums), change_in, weights, changed))


def _add_changes_by_number(kept: Block, model: Block, position: Block, highest: int) -> None:
    now = position.at(0, position.lanes)
    before = kept.at(0, position.lanes)
    changed: Number = 0
    for pair, inputs in enumerate(now.rows):
        changes = pair_difference(inputs, before.rows[pair])
        before.rows[pair] = inputs
        before.row_changes[pair] = changes
        changed |= where(changes != 0, 1 << pair, 0)
    before.changed_pairs = changed
    for number in each_set_bit(lanes_where(changed != 0) & (2 ** (highest + 1) - 1)):
        row = kept.at(number)
        sums = kept.numbers[number]
        start = registers_of(sums)
        inputs = row.row_changes.__getitem__
        store_registers(sums, plus_some_products(start, inputs, model.number, row.changed_pairs))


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
