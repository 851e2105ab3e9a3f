"""Keeping numba's code on disk, in one checked file for each kernel.

numba's own cache runs damaged code unchecked. It also writes an index apart from the code, so two
kinds of CPU that share a folder can be given each other's.
"""

import pickle
from collections.abc import Callable

import numba
import numpy as np
from numba.core import serialize
from numba.core.base import BaseContext
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.typing import Signature

from cfsim.simd.disk_cache import code_path, read_code, write_code


class KernelCache(NullCache):
    """Takes the place of numba's cache, for a function that has one signature and its own name."""

    def __init__(self, function: Callable[..., object]) -> None:
        key = function.__module__, function.__qualname__, numba.__version__, np.__version__
        self._path = code_path(repr(key), ".kernel")

    def load_overload(self, sig: Signature, target_context: BaseContext) -> CompileResult | None:
        stored = read_code(self._path)
        if stored is None:
            return None
        # numba's cache readies its whole compiler here, which takes as long as 500,000 games.
        rtsys.initialize(target_context)
        result: CompileResult = _Serialiser().rebuild(target_context, pickle.loads(stored))
        return result

    def save_overload(self, sig: Signature, cres: CompileResult) -> None:
        if not cres.library.has_dynamic_globals:  # those are addresses in this process
            write_code(self._path, serialize.dumps(_Serialiser().reduce(cres)))


class _Serialiser(CompileResultCacheImpl):
    """numba's conversion of code to plain data and back, without its search for a folder."""

    def __init__(self) -> None:
        pass
