"""Compiling with numba."""

import hashlib
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numba
from numba.core import event
from numba.core.ccallback import CFunc
from numba.core.typing import Signature

from cfsim.simd.disk_cache import announce, compiling
from cfsim.simd.kernel_cache import KernelCache


class Kernel(Protocol):
    """A function that numba has compiled for one signature."""

    def __call__(self, *arguments: Any) -> Any: ...

    @property
    def address(self) -> int:
        """Where its code lies, if it was compiled as a C function."""


_lock = threading.RLock()
_finished: dict[str, Kernel] = {}


def compiled(
    function: Callable[..., object],
    signature: Signature,
    variant: str = "",
    *,
    as_c: bool = False,
    **names: object,
) -> Kernel:
    """Compile `function` with `names` among its globals, once for each `variant`."""
    # Kernels that shared a name would share a symbol, and a file in the cache.
    digest = hashlib.sha256(f"{function.__module__}, {variant}".encode()).hexdigest()
    name = f"{function.__name__}_{digest[:16]}"
    with _lock:
        if name not in _finished:
            copy = types.FunctionType(function.__code__, function.__globals__ | names, name)
            copy.__qualname__ = name
            copy.__module__ = function.__module__
            build = _for_c if as_c else _for_python
            # Lane code has no meaning uncompiled, so search needs this whatever the user asked.
            with (
                _numba_setting("DISABLE_JIT", 0),
                compiling(),
                event.install_listener("numba:run_pass", _Announcer()),
            ):
                _finished[name] = build(copy, signature)
        return _finished[name]


def _for_c(function: Callable[..., object], signature: Signature) -> Kernel:
    declared = signature.args, signature.return_type
    callback: Any = CFunc(function, declared, locals={}, options={"error_model": "numpy"})
    callback._cache = KernelCache(function)
    callback.compile()
    kernel: Kernel = callback
    return kernel


def _for_python(function: Callable[..., object], signature: Signature) -> Kernel:
    options = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = KernelCache(function)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    kernel: Kernel = dispatcher
    return kernel


@contextmanager
def _numba_setting(name: str, value: object) -> Iterator[None]:
    previous = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, previous)


class _Announcer(event.Listener):
    def on_start(self, _event: event.Event) -> None:
        announce()

    def on_end(self, _event: event.Event) -> None:
        pass
