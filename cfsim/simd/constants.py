"""Looking up, in every lane, a table that is known while compiling."""

import hashlib
import math

import numpy as np
from llvmlite import ir

from cfsim.arrays import Array
from cfsim.simd.bytewise import works_in_bytes
from cfsim.simd.emitter import builder, call
from cfsim.simd.lanes import I32, REAL, Lanes, Number, spread, vector_of
from cfsim.simd.memory import BLOCK
from cfsim.simd.shuffles import I8, I64, TABLE_PADDING, gather, look_up, past
from cfsim.simd.target import cpu_has

_MOST_SHUFFLES = 12  # beyond which a gather is quicker


def constant_at(values: Array, index: Number) -> Number:
    """`values[index]`, for 64-bit ints or floats. An index out of range gives any value."""
    bits = values.view(np.uint64)
    if not isinstance(index, Lanes):
        return values[index].item()
    if (bits == bits[0]).all():
        return values[0].item()
    index_bits = 32 if len(values) > 2**15 else 16
    places = Lanes(spread(index.sized(index_bits), BLOCK), (0, len(values) - 1))
    if values.dtype == np.float64:
        found = _unsigned_at(bits, places).sized(64)
        return Lanes(builder().bitcast(found, vector_of(REAL, BLOCK)))
    least = int(values.min())
    most = int(values.max())
    above_least = (values - values.min()).view(np.uint64)
    return (_unsigned_at(above_least, places) + least).within(least, most)


def _unsigned_at(values: Array, index: Lanes) -> Lanes:
    most = int(values.max())
    size = 1 if most < 256 and works_in_bytes() else 2
    shuffles = len(values) * size // 16 if works_in_bytes() else len(values) // 64
    can_shuffle = works_in_bytes() or cpu_has("avx512bw")
    words = max(math.ceil(most.bit_length() / 16), 1)
    part_bits = 16 if can_shuffle and shuffles * words <= _MOST_SHUFFLES else 32
    total: Number = 0
    for shift in range(0, most.bit_length(), part_bits):
        part = values >> np.uint64(shift) & np.uint64(2**part_bits - 1)
        if part_bits == 16:
            found = look_up(_in_memory(part.astype(f"u{size}")), index, size)
        else:
            found = _gathered(part, index)
        total |= found.within(0, int(part.max())) << shift
    return Lanes(total.value, (0, max(most, total.most))) if total.most < 2**64 else total


def _gathered(values: Array, index: Lanes) -> Lanes:
    size = np.min_scalar_type(int(values.max())).itemsize
    wide = index.sized(32)
    last = spread(I32(len(values) - 1), BLOCK)
    safe = Lanes(call(f"llvm.umin.v{BLOCK}i32", wide.type, wide, last), index.range)
    table = _in_memory(values.astype(f"u{size}"))
    entry: Lanes = gather(table, safe * size) & (2 ** (8 * size) - 1)
    return entry


def _in_memory(values: Array) -> ir.Value:
    content = values.tobytes() + bytes(2 * TABLE_PADDING)
    module = builder().module
    name = f"table.{hashlib.sha256(content).hexdigest()[:24]}"
    if name not in module.globals:
        kind = ir.ArrayType(I8, len(content))
        table = ir.GlobalVariable(module, kind, name)
        table.initializer = kind(bytearray(content))
        table.linkage = "private"
        table.global_constant = True
    return past(module.globals[name], I64(0))
