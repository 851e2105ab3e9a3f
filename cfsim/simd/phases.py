"""Calling code written on `Lanes` from numba functions."""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic

from cfsim.simd.control import call_address
from cfsim.simd.emitter import emitting
from cfsim.simd.memory import Block, KernelStruct, Schema
from cfsim.simd.scalars import Lowering


def phase(describe: Callable[[Block], None]) -> Callable[[KernelStruct], None]:
    """Let numba code call `describe(struct)`, for a struct of any schema."""

    def typer(_context: Context, struct: types.Type) -> Lowering:
        def emit(
            context: BaseContext,
            builder: ir.IRBuilder,
            _signature: Signature,
            arguments: Sequence[ir.Value],
        ) -> ir.Value:
            with emitting(builder):
                describe(Block(Schema.by_numba_type[struct], arguments[0]))
            return context.get_dummy_value()

        return types.void(struct), emit

    typer.__name__ = describe.__name__
    typer.__doc__ = describe.__doc__
    return intrinsic(typer)  # type: ignore[no-any-return]


@intrinsic
def call_at(_context: Context, address: types.Type, struct: types.Type) -> Lowering:
    """Call the C function at `address` on the struct. Whatever it is, callers stay cacheable."""

    def emit(
        context: BaseContext,
        builder: ir.IRBuilder,
        _signature: Signature,
        arguments: Sequence[ir.Value],
    ) -> ir.Value:
        with emitting(builder):
            call_address(*arguments)
        return context.get_dummy_value()

    return types.void(address, struct), emit
