"""Compiling with numba, and keeping the result on disk safely."""

import hashlib
import os
import shutil
import tempfile
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from cfsim.errors import notice

_PACKAGE = Path(__file__).parent.parent
_KERNEL_SOURCES: tuple[str, ...] = (
    "game/*",
    "simd/*",
    "engine/*",
    "network/*",
    "search/worlds",
    "runs/measures",
)
_KERNEL_SOURCES += "training/experience", "search/inference"
_FOLDERS_KEPT = 8
_lock = threading.RLock()
_finished: dict[str, Any] = {}


def compiled(
    function: Callable[..., Any],
    signature: Any,
    variant: str = "",
    *,
    on_disk: bool = True,
    as_c: bool = False,
    **names: Any,
) -> Any:
    """`function` in machine code, with `names` among its globals, made once for each `variant`."""
    # Variants that shared a name would share a symbol, and numba's cache would mix them up.
    name = f"{function.__name__}_{hashlib.sha256(variant.encode()).hexdigest()[:16]}"
    with _lock:
        if name not in _finished:
            copy = types.FunctionType(function.__code__, function.__globals__ | names, name)
            copy.__qualname__, copy.__module__ = name, function.__module__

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
                _finished[name] = _through_cache(build) if on_disk else build(False)
        return _finished[name]


class _QuickCache(FunctionCache):
    """numba's own readies its whole compiler before it loads anything, which takes longer than
    playing half a million games."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def is_jit_disabled() -> bool:
    return bool(getattr(numba.config, "DISABLE_JIT", False))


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


@cache
def announce() -> None:
    again = "Later runs start at once." if cache_folder() else "No cache folder is writable."
    notice(f"Compiling for this machine, which takes some seconds. {again}")


@cache
def _digest_of(*patterns: str) -> str:
    paths = (path for pattern in patterns for path in sorted(_PACKAGE.glob(f"{pattern}.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def policies_digest() -> str:
    """Of the sources that only policies are made from."""
    return _digest_of("engine/*", "compiler/*", "strategies/**/*", "features")


@cache
def cache_folder() -> Path | None:
    """A writable folder named after the sources, since numba misses changes in other files."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("cfsim", False)
    folder = Path(root) / f"cfsim-{_digest_of(*_KERNEL_SOURCES)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
        by_age = sorted(Path(root).glob("cfsim-" + "[0-9a-f]" * 16), key=os.path.getmtime)
    except OSError:
        return None
    for old in by_age[:-_FOLDERS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return folder
