"""Where instructions go while code is being compiled."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from llvmlite import ir

POINTER = ir.PointerType()


class NoExactForm(Exception):  # noqa: N818
    """Lanes cannot hold this operation's result exactly."""


_current: ContextVar[ir.IRBuilder] = ContextVar("builder")
_narrowest: ContextVar[int] = ContextVar("narrowest", default=16)


@contextmanager
def emitting(new: ir.IRBuilder) -> Iterator[None]:
    token = _current.set(new)
    try:
        yield
    finally:
        _current.reset(token)


def builder() -> ir.IRBuilder:
    return _current.get()


@contextmanager
def in_bytes() -> Iterator[None]:
    """Let arithmetic be as narrow as a byte. Elsewhere, mixing widths would cost conversions."""
    token = _narrowest.set(8)
    try:
        yield
    finally:
        _narrowest.reset(token)


def narrowest_bits() -> int:
    return _narrowest.get()


def is_in_bytes() -> bool:
    return narrowest_bits() == 8


def declared(name: str, result: ir.Type, arguments: list[ir.Type]) -> ir.Function:
    module = builder().module
    signature = ir.FunctionType(result, arguments)
    return module.globals.get(name) or ir.Function(module, signature, name)


def call(name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    """Call an LLVM intrinsic."""
    return builder().call(declared(name, result, [each.type for each in arguments]), arguments)


def on_stack(kind: ir.Type, count: int | None = None) -> ir.Value:
    """Memory that starts undefined, and lasts until the function returns."""
    with builder().goto_entry_block():
        return builder().alloca(kind, count)


@lru_cache(maxsize=1024)
def constant_ints(bits: int, numbers: tuple[int, ...]) -> ir.Value:
    """A vector of known ints. It is cached, since building and formatting one is slow."""
    return ir.VectorType(ir.IntType(bits), len(numbers))(list(numbers))
