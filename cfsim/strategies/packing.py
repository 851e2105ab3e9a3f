"""Pickling users' code by value, for a process that cannot import it."""

import copyreg
import io
import linecache
import marshal
import pickle
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from types import CodeType
from typing import Any, Self, SupportsIndex

import cloudpickle

_CACHED_FUNCTION: Any = type(cache(len))


class PackedByValue:
    """An object that is pickled together with its code.

    A decorated function's name stands for its strategy, so pickle could not find it by that.
    """

    def __reduce_ex__(
        self, protocol: SupportsIndex
    ) -> tuple[Callable[[bytes], object], tuple[bytes]]:
        return pickle.loads, (packed(self),)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


def packed(value: object) -> bytes:
    """Pickle a value with its code and the code's text, which errors and the compiler need."""
    buffer = io.BytesIO()
    _Packer(buffer).dump(value)
    return buffer.getvalue()


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> object:
        if isinstance(value, CodeType):
            return _code_from, (marshal.dumps(value), linecache.getlines(value.co_filename))
        if type(value) is _CACHED_FUNCTION and not _can_be_imported(value.__module__):
            return _cached_again, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, PackedByValue):
            return copyreg.__newobj__, (type(value),), vars(value)  # type: ignore[attr-defined]
        return super().reducer_override(value)


def _can_be_imported(module: str) -> bool:
    return module in sys.modules and module != "__main__"


def _code_from(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = 0, None, lines, code.co_filename
    return code


def _cached_again(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
