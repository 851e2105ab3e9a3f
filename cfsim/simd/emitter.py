"""Where instructions go while a kernel is being compiled."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from llvmlite import binding, ir
from numba import config
from numba.core import cgutils, codegen

POINTER = ir.PointerType()
TRIPLE: str = binding.get_process_triple()  # of the machine that code is made for


class NoExactForm(Exception):  # noqa: N818
    """Lanes cannot hold this operation's result exactly."""


_current: ContextVar[ir.IRBuilder] = ContextVar("builder")


@contextmanager
def emitting(new: ir.IRBuilder) -> Iterator[None]:
    token = _current.set(new)
    try:
        yield
    finally:
        _current.reset(token)


def builder() -> ir.IRBuilder:
    return _current.get()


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


def has_neon() -> bool:
    return TRIPLE.startswith(("aarch64", "arm64"))


def cpu_path() -> str:
    named = {"avx512bw": "AVX-512", "avx2": "AVX2", "ssse3": "SSSE3"}
    found = (name for feature, name in named.items() if cpu_has(feature))
    return "NEON" if has_neon() else next(found, "no special instructions")
