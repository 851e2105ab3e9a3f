"""What numba lacks for code that works on one record at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import signature
from numba.extending import intrinsic, register_jitable


@intrinsic
def bit_count(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, given: builder.ctpop(given[0])


@intrinsic
def lowest_place(_context: Any, _bits: Any) -> Any:
    """Of a set bit."""

    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, given: Any) -> Any:
        return builder.cttz(given[0], cgutils.true_bit)

    return types.int64(types.int64), emit


def record_at(kind: Any) -> Any:
    """Gives a function from an address to the record of that numba type which lies there."""

    def emit(context: Any, builder: ir.IRBuilder, _signature: Any, given: Any) -> Any:
        return builder.inttoptr(given[0], context.get_value_type(kind))

    return intrinsic(lambda _context, _address: (kind(types.int64), emit))


def record_on_stack(kind: Any) -> Any:
    """Gives a function for a record that lasts until its caller returns. It starts undefined."""

    def emit(context: Any, builder: ir.IRBuilder, _signature: Any, _given: Any) -> Any:
        place = cgutils.alloca_once(builder, context.get_data_type(kind))
        place.align = 64
        return builder.bitcast(place, context.get_value_type(kind))

    return intrinsic(lambda _context: (signature(kind), emit))


# LLVM does the inlining. After its own, numba drops stores to a record that is not an argument.
unchecked = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
"""Lets kernels call a function that allocates nothing and never divides by zero."""
