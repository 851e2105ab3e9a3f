"""Calling code written on `Lanes` from numba functions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cfsim.simd.control import call_address
from cfsim.simd.emitter import emitting
from cfsim.simd.memory import Block, Schema, State


def phase(describe: Callable[[Block], None]) -> Callable[[State], None]:
    """Let numba code call `describe(record)`, for a record of any schema."""

    def typer(_context: Any, record: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
            with emitting(builder):
                describe(Block(Schema.by_numba_type[record], arguments[0]))
            return context.get_dummy_value()

        return types.void(record), emit

    typer.__name__ = describe.__name__
    typer.__doc__ = describe.__doc__
    return intrinsic(typer)  # type: ignore[no-any-return]


@intrinsic
def call_at(_context: Any, address: Any, record: Any) -> Any:
    """Call the C function at `address` on the record. Whatever it is, callers stay cacheable."""

    def emit(context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        with emitting(builder):
            call_address(*arguments)
        return context.get_dummy_value()

    return types.void(address, record), emit
