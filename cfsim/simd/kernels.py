"""Compiling with numba, and keeping the result on disk safely."""

import hashlib
import shutil
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from cfsim.simd.disk_cache import announce, cache_folder

_lock = threading.RLock()
_finished: dict[str, Any] = {}


def compiled(
    function: Callable[..., Any],
    signature: Any,
    variant: str = "",
    *,
    as_c: bool = False,
    **names: Any,
) -> Any:
    """`function` in machine code, with `names` among its globals, made once for each `variant`."""
    # Variants that shared a name would share a symbol, and numba's cache would mix them up.
    name = f"{function.__name__}_{hashlib.sha256(variant.encode()).hexdigest()[:16]}"
    with _lock:
        if name not in _finished:
            copy = types.FunctionType(function.__code__, function.__globals__ | names, name)
            copy.__qualname__ = name
            copy.__module__ = function.__module__

            def build(cached: bool) -> Any:
                if as_c:
                    return numba.cfunc(signature, cache=cached, error_model="numpy")(copy)
                options = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
                kernel = numba.njit(**options)(copy)
                if cached:
                    kernel._cache = _QuickCache(copy)
                kernel.compile(signature)
                kernel.disable_compile()
                return kernel

            # Lane code has no meaning uncompiled, so search needs this whatever the user asked.
            with _numba_setting("DISABLE_JIT", 0):
                _finished[name] = _through_cache(build)
        return _finished[name]


class _QuickCache(FunctionCache):
    """numba's own readies its whole compiler before it loads anything, which takes longer than
    playing half a million games."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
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


def _through_cache(build: Callable[[bool], Any]) -> Any:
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
    def on_start(self, _event: Any) -> None:
        announce()

    def on_end(self, _event: Any) -> None:
        pass
