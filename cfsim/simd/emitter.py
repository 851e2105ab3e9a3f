"""Where instructions go while a kernel is being compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

from llvmlite import ir
from numba import config
from numba.core import cgutils, codegen

POINTER = ir.PointerType()


class NotVectorisable(BaseException):
    """This code has no exact vector form. Not an `Exception`, so users' code cannot catch it."""


def _no_branches(_condition: Any) -> bool:
    raise NotVectorisable("lanes cannot branch: use `where`")


@dataclass
class Emitter:
    builder: ir.IRBuilder
    decide: Callable[[Any], bool] = _no_branches
    """Answers `if lanes:`."""
    fail: Callable[[Any], Any] = _no_branches
    """Is told of the lanes in which Python would raise."""


_current: ContextVar[Emitter] = ContextVar("emitter")


@contextmanager
def emitting(new: Emitter) -> Iterator[None]:
    token = _current.set(new)
    try:
        yield
    finally:
        _current.reset(token)


def emitter() -> Emitter:
    return _current.get()


def builder() -> ir.IRBuilder:
    return _current.get().builder


def call(name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    """Call an LLVM intrinsic."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder().module, signature, name)
    return builder().call(function, arguments)


@cache
def cpu_has(feature: str) -> bool:
    """Whether numba compiles for an x86 feature, given its NUMBA_CPU_* and AVX settings."""
    chosen = getattr(config, "CPU_FEATURES", None)
    features = codegen.get_host_cpu_features() if chosen is None else chosen
    return f"+{feature}" in features.split(",")
