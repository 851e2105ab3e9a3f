"""A layer of a neural network, on 16-bit ints. Sums wrap at 32 bits, so every CPU agrees."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from llvmlite import ir

from cfsim.simd.bytewise import split
from cfsim.simd.control import Variable, each_set_bit, loop
from cfsim.simd.emitter import builder, call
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


def store_pairs(cells: Cells, registers: list[Lanes]) -> None:
    """Store one layer's outputs, which must fit 16 bits, as the inputs of the next."""
    for place, register in enumerate(registers):
        builder().store(register.sized(16), past(cells.address, I64(2 * OUTPUTS * place)), align=1)


def store_registers(cells: Cells, registers: list[Lanes]) -> None:
    for place, register in enumerate(registers):
        builder().store(register.value, past(cells.address, I64(4 * OUTPUTS * place)), align=1)


class Product(NamedTuple):
    """`start + inputs @ weights`, for `weights[pair of inputs, output, which of the pair]`."""

    start: Cells
    inputs: Pairs
    weights: Cells


def worked_out(product: Product) -> list[Lanes]:
    (sums,) = _side_by_side([product], lambda: loop(0, len(product.weights)))
    return sums


def add_in_place(products: list[Product], pairs: Lanes) -> None:
    """Store each product in its `start`. Inputs are zero but for the `pairs` whose bits are set."""
    found = _side_by_side(products, lambda: each_set_bit(pairs))
    for product, sums in zip(products, found, strict=True):
        store_registers(product.start, sums)


def products_at_once(outputs: int) -> int:
    """Return how many products of so many outputs the registers hold."""
    return max(_REGISTERS * OUTPUTS // outputs, 1)


def _side_by_side(
    products: list[Product], pairs: Callable[[], Iterator[Lanes]]
) -> list[list[Lanes]]:
    """Compute products in as few loops over the pairs as the registers allow."""
    starts = [registers_of(product.start) for product in products]
    totals = [[Variable.holding(each, OUTPUTS) for each in start] for start in starts]
    columns = [
        (product, place, total)
        for product, own in zip(products, totals, strict=True)
        for place, total in enumerate(own)
    ]
    for first in range(0, len(columns), _REGISTERS):
        for pair in pairs():
            for product, place, total in columns[first : first + _REGISTERS]:
                total.set(_wrapping_sum(total.get(), _terms(product, pair, place)))
    return [[total.get() for total in own] for own in totals]


def _terms(product: Product, pair: Lanes, place: int) -> ir.Value:
    """Return what a pair of inputs adds to one register of outputs."""
    narrow = ir.VectorType(I16, 2 * OUTPUTS)
    both = builder().bitcast(spread(product.inputs(pair).sized(32), OUTPUTS), narrow)
    address = past(product.weights[pair].address, I64(4 * OUTPUTS * place))
    return _products(both, load(address, narrow))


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
