"""Pickling users' code by value, for a process that cannot import it."""

import copyreg
import io
import linecache
import marshal
import pickle
import sys
from functools import cache, lru_cache
from types import CodeType
from typing import Any, Self

import cloudpickle

_CACHED: Any = type(cache(len))


class PackedByValue:
    """A decorated function's name stands for its strategy, so pickle could not find it by that."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        return pickle.loads, (packed(self),)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


def packed(value: Any) -> bytes:
    """For `pickle.loads`. Code goes with its file's text, which errors and the compiler need."""
    _Packer(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return _code_from, (marshal.dumps(value), linecache.getlines(value.co_filename))
        if type(value) is _CACHED and value.__module__ not in sys.modules.keys() - {"__main__"}:
            return _cached_again, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, PackedByValue):
            return copyreg.__newobj__, (type(value),), vars(value)  # type: ignore[attr-defined]
        return super().reducer_override(value)


def _code_from(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = 0, None, lines, code.co_filename
    return code


def _cached_again(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
