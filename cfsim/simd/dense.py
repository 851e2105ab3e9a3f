"""A layer of a neural network, on 16-bit ints. Sums wrap at 32 bits, so every CPU agrees."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from llvmlite import ir

from cfsim.simd.bytewise import split
from cfsim.simd.control import Variable, loop
from cfsim.simd.emitter import builder, call, on_stack
from cfsim.simd.lanes import I32, Lanes, Number, lift, spread
from cfsim.simd.memory import Cells
from cfsim.simd.shuffles import I16, I64, load, past
from cfsim.simd.target import cpu_has, has_neon

SUMS = -(2**31), 2**31 - 1
OUTPUTS = 16 if cpu_has("avx512bw") else 8 if cpu_has("avx2") else 4  # to a register
_REGISTERS = 20 if cpu_has("avx512bw") else 12  # of sums at once, with room for the operands

Pairs = Callable[[Number], Lanes]
"""Gives inputs 2k and 2k + 1 in one 32-bit word."""


class Row(NamedTuple):
    """One row of a layer's inputs, with the sums that its products are added to."""

    start: list[Lanes]
    inputs: Pairs
    first_pair: int = 0


def registers_of(cells: Cells) -> list[Lanes]:
    """Load a shared field of 32-bit ints."""
    kind = ir.VectorType(I32, OUTPUTS)
    starts = range(0, len(cells), OUTPUTS)
    return [Lanes(load(past(cells.address, I64(4 * k)), kind), SUMS) for k in starts]


def as_pairs(registers: list[Lanes]) -> Pairs:
    """Make one layer's outputs, which must fit 16 bits, the inputs of the next."""
    memory = on_stack(I16, len(registers) * OUTPUTS)
    for place, register in enumerate(registers):
        builder().store(register.sized(16), past(memory, I64(2 * OUTPUTS * place)), align=1)
    return lambda pair: Lanes(load(past(memory, (pair * 4).sized(64)), I32), SUMS)


def plus_products(start: list[Lanes], inputs: Pairs, weights: Cells) -> list[Lanes]:
    """`start + inputs @ weights`, for `weights[pair of inputs, output, which of the pair]`."""
    # A narrow layer sums its two halves apart, so that no sum waits for the one before.
    if 2 * len(start) > _REGISTERS or len(weights) % 2:
        return plus_products_of_each([Row(start, inputs)], weights, len(weights))[0]
    half = len(weights) // 2
    zeros = [lift(0).within(*SUMS)] * len(start)
    halves = plus_products_of_each([Row(start, inputs), Row(zeros, inputs, half)], weights, half)
    return [_wrapping_sum(a, b.value) for a, b in zip(*halves, strict=True)]


def rows_at_once(start: list[Lanes]) -> int:
    return max(_REGISTERS // len(start), 1)


def plus_products_of_each(rows: Sequence[Row], weights: Cells, pairs: int) -> list[list[Lanes]]:
    """`plus_products` of so many pairs, for several rows that share their loads of the weights."""
    narrow = ir.VectorType(I16, 2 * OUTPUTS)
    found = [list[Lanes]() for _ in rows]
    for first in range(0, len(rows[0].start), _REGISTERS):
        chunks = (row.start[first : first + _REGISTERS] for row in rows)
        totals = [[Variable.holding(each, OUTPUTS) for each in chunk] for chunk in chunks]
        for pair in loop(0, pairs):
            for own, row in zip(totals, rows, strict=True):
                word = row.inputs(pair + row.first_pair).sized(32)
                both = builder().bitcast(spread(word, OUTPUTS), narrow)
                for place, total in enumerate(own, first):
                    address = past(weights[pair + row.first_pair].address, I64(4 * OUTPUTS * place))
                    total.set(_wrapping_sum(total.get(), _products(both, load(address, narrow))))
        for done, own in zip(found, totals, strict=True):
            done += [total.get() for total in own]
    return found


def _wrapping_sum(a: Lanes, b: ir.Value) -> Lanes:
    return Lanes(builder().add(a.value, b), SUMS)


def _products(a: ir.Value, b: ir.Value) -> ir.Value:
    """Multiply 16-bit lanes, and add each two neighbouring products."""
    wide = ir.VectorType(I32, OUTPUTS)
    if cpu_has("ssse3"):
        name = {16: "avx512.pmaddw.d.512", 8: "avx2.pmadd.wd", 4: "sse2.pmadd.wd"}[OUTPUTS]
        return call(f"llvm.x86.{name}", wide, a, b)
    both = ir.VectorType(I32, 2 * OUTPUTS)
    products = builder().mul(builder().sext(a, both), builder().sext(b, both))
    if has_neon():
        return call("llvm.aarch64.neon.addp.v4i32", wide, *split(products, OUTPUTS))
    even, odd = (wide(list(range(first, both.count, 2))) for first in (0, 1))
    return builder().add(*(builder().shuffle_vector(products, products, m) for m in (even, odd)))
