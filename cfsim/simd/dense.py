"""A layer of a neural network, on 16-bit ints. Sums wrap at 32 bits, so every CPU agrees."""

from collections.abc import Callable, Iterator

from llvmlite import ir

from cfsim.simd.bytewise import split
from cfsim.simd.control import Variable, each_set_bit, loop
from cfsim.simd.emitter import builder, call, on_stack
from cfsim.simd.lanes import I32, Lanes, Number, spread
from cfsim.simd.memory import Cells
from cfsim.simd.shuffles import I16, I64, load, past
from cfsim.simd.target import cpu_has, has_neon

SUMS = -(2**31), 2**31 - 1
OUTPUTS = 16 if cpu_has("avx512bw") else 8 if cpu_has("avx2") else 4  # to a register
_REGISTERS = 20 if cpu_has("avx512bw") else 12  # of sums at once, with room for the operands

Pairs = Callable[[Number], Lanes]
"""Gives inputs 2k and 2k + 1 in one 32-bit word."""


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


def store_registers(cells: Cells, registers: list[Lanes]) -> None:
    for place, register in enumerate(registers):
        builder().store(register.value, past(cells.address, I64(4 * OUTPUTS * place)), align=1)


def plus_products(start: list[Lanes], inputs: Pairs, weights: Cells) -> list[Lanes]:
    """`start + inputs @ weights`, for `weights[pair of inputs, output, which of the pair]`."""
    return _plus_products_of(lambda: loop(0, len(weights)), start, inputs, weights)


def plus_some_products(
    start: list[Lanes], inputs: Pairs, weights: Cells, pairs: Lanes
) -> list[Lanes]:
    """`plus_products`, where the inputs are zero but for the `pairs` whose bits are set."""
    return _plus_products_of(lambda: each_set_bit(pairs), start, inputs, weights)


def _plus_products_of(
    pairs: Callable[[], Iterator[Lanes]], start: list[Lanes], inputs: Pairs, weights: Cells
) -> list[Lanes]:
    narrow = ir.VectorType(I16, 2 * OUTPUTS)
    found = []
    for first in range(0, len(start), _REGISTERS):
        totals = [Variable.holding(each, OUTPUTS) for each in start[first : first + _REGISTERS]]
        for pair in pairs():
            both = builder().bitcast(spread(inputs(pair).sized(32), OUTPUTS), narrow)
            for place, total in enumerate(totals, first):
                address = past(weights[pair].address, I64(4 * OUTPUTS * place))
                total.set(_wrapping_sum(total.get(), _products(both, load(address, narrow))))
        found += [total.get() for total in totals]
    return found


def wrapping_sums(a: list[Lanes], b: list[Lanes]) -> list[Lanes]:
    return [_wrapping_sum(x, y.value) for x, y in zip(a, b, strict=True)]


def pair_difference(now: Lanes, before: Lanes) -> Lanes:
    """Subtract words that hold two inputs each, half by half. The differences must fit 16 bits."""
    halves = ir.VectorType(I16, 2 * now.width)
    a, b = (builder().bitcast(each.sized(32), halves) for each in (now, before))
    return Lanes(builder().bitcast(builder().sub(a, b), now.value.type), now.range)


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
