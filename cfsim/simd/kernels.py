"""Compiling with numba, and keeping the result on disk safely."""

import hashlib
import shutil
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

import numba
from numba.core import event
from numba.core.base import BaseContext
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.typing import Signature

from cfsim.simd.disk_cache import announce, cache_folder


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
    # Variants that shared a name would share a symbol, and numba's cache would mix them up.
    name = f"{function.__name__}_{hashlib.sha256(variant.encode()).hexdigest()[:16]}"
    with _lock:
        if name not in _finished:
            copy = types.FunctionType(function.__code__, function.__globals__ | names, name)
            copy.__qualname__ = name
            copy.__module__ = function.__module__
            build = _for_c if as_c else _for_python
            # Lane code has no meaning uncompiled, so search needs this whatever the user asked.
            with _numba_setting("DISABLE_JIT", 0):
                _finished[name] = _through_cache(partial(build, copy, signature))
        return _finished[name]


def _for_c(function: Callable[..., object], signature: Signature, cached: bool) -> Kernel:
    kernel: Kernel = numba.cfunc(signature, cache=cached, error_model="numpy")(function)
    return kernel


def _for_python(function: Callable[..., object], signature: Signature, cached: bool) -> Kernel:
    options = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    dispatcher = numba.njit(**options)(function)
    if cached:
        dispatcher._cache = _QuickCache(function)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    kernel: Kernel = dispatcher
    return kernel


class _QuickCache(FunctionCache):
    """A cache that loads code without readying numba's whole compiler.

    numba's own does, which takes longer than playing half a million games.
    """

    def load_overload(self, sig: Signature, target_context: BaseContext) -> CompileResult | None:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


@contextmanager
def _numba_setting(name: str, value: object) -> Iterator[None]:
    previous = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, previous)


def _through_cache(build: Callable[[bool], Kernel]) -> Kernel:
    folder = cache_folder()
    with event.install_listener("numba:run_pass", _Announcer()):
        if folder is None:
            return build(False)
        try:
            with _numba_setting("CACHE_DIR", str(folder)):
                return build(True)
        except Exception:  # numba raises all sorts on a damaged or full cache
            shutil.rmtree(folder, ignore_errors=True)
            return build(False)


class _Announcer(event.Listener):
    def on_start(self, _event: event.Event) -> None:
        announce()

    def on_end(self, _event: event.Event) -> None:
        pass
