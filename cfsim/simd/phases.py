"""Calling code written on `Lanes` from numba functions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cfsim.simd.emitter import POINTER, emitting
from cfsim.simd.memory import Block, Schema, State


def phase(describe: Callable[[Block], None]) -> Callable[[State], None]:
    """Let numba code call `describe(record)`, for a record of any schema."""

    def typer(_context: Any, record: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
            with emitting(builder):
                describe(Block(Schema.by_numba_type[record], arguments[0]))
            return context.get_dummy_value()

        return types.void(record), emit

    typer.__name__, typer.__doc__ = describe.__name__, describe.__doc__
    made = intrinsic(typer)
    made.describe = describe
    return made  # type: ignore[no-any-return]


class _Callee(ir.Value):
    """An opaque pointer, with the signature that llvmlite needs to call it."""

    type, function_type = POINTER, ir.FunctionType(ir.VoidType(), [POINTER])

    def __init__(self, pointer: ir.Value) -> None:
        self.get_reference = pointer.get_reference


@intrinsic
def call_at(_context: Any, address: Any, record: Any) -> Any:
    """Call the C function at `address` on the record. Whatever it is, callers stay cacheable."""

    def emit(context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        builder.call(_Callee(builder.inttoptr(arguments[0], POINTER)), [arguments[1]])
        return context.get_dummy_value()

    return types.void(address, record), emit
