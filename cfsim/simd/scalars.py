"""Intrinsics that numba lacks, for code that works on one struct at a time."""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature, signature
from numba.extending import intrinsic, register_jitable

from cfsim.simd.memory import CACHE_LINE, KernelStruct

Lowering = tuple[
    Signature, Callable[[BaseContext, ir.IRBuilder, Signature, Sequence[ir.Value]], ir.Value]
]
"""What numba asks of an intrinsic: its signature, and a function that emits its code."""


@intrinsic
def bit_count(_context: Context, _bits: types.Type) -> Lowering:
    """How many bits are set."""

    def emit(
        _context: BaseContext,
        builder: ir.IRBuilder,
        _signature: Signature,
        given: Sequence[ir.Value],
    ) -> ir.Value:
        return builder.ctpop(given[0])

    return types.int64(types.int64), emit


@intrinsic
def lowest_place(_context: Context, _bits: types.Type) -> Lowering:
    """The place of the lowest set bit. There must be one."""

    def emit(
        _context: BaseContext,
        builder: ir.IRBuilder,
        _signature: Signature,
        given: Sequence[ir.Value],
    ) -> ir.Value:
        return builder.cttz(given[0], cgutils.true_bit)

    return types.int64(types.int64), emit


def struct_at(kind: types.Type) -> Callable[[int], KernelStruct]:
    """Make a function for kernels, from an address to the struct of that type which lies there."""

    def emit(
        context: BaseContext,
        builder: ir.IRBuilder,
        _signature: Signature,
        given: Sequence[ir.Value],
    ) -> ir.Value:
        return builder.inttoptr(given[0], context.get_value_type(kind))

    function: Callable[[int], KernelStruct] = intrinsic(
        lambda _context, _address: (signature(kind, types.int64), emit)
    )
    return function


def struct_on_stack(kind: types.Type) -> Callable[[], KernelStruct]:
    """Make a function for kernels that gives an undefined struct, until its caller returns."""

    def emit(
        context: BaseContext,
        builder: ir.IRBuilder,
        _signature: Signature,
        _given: Sequence[ir.Value],
    ) -> ir.Value:
        place = cgutils.alloca_once(builder, context.get_data_type(kind))
        place.align = CACHE_LINE
        return builder.bitcast(place, context.get_value_type(kind))

    function: Callable[[], KernelStruct] = intrinsic(lambda _context: (signature(kind), emit))
    return function


# LLVM does the inlining. After its own, numba drops stores to a struct that is not an argument.
unchecked = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
"""Lets kernels call a function that allocates nothing and never divides by zero."""
