"""Pickling users' code by value, for a process that cannot import it."""

import copyreg
import io
import linecache
import marshal
import pickle
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Self, SupportsIndex, cast

import cloudpickle

from cfsim.strategies.users_code.neighbours import Neighbours, OwnBuiltins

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
        vars(twin).update(cast(dict[str, Any], self.__getstate__()))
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
        if type(value) is _CACHED_FUNCTION and not _is_importable(value):
            return _cached_again, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, PackedByValue):
            return copyreg.__newobj__, (type(value),), value.__getstate__()  # type: ignore[attr-defined]
        if isinstance(value, ModuleType) and sys.modules.get(value.__name__) is not value:
            return _module_by_value(value)
        reduced = super().reducer_override(value)
        if isinstance(value, FunctionType) and reduced is not NotImplemented:
            return _with_its_neighbours(value, reduced)
        return reduced


def _is_importable(function: Any) -> bool:
    module = sys.modules.get(function.__module__)
    return (
        function.__module__ != "__main__" and getattr(module, function.__name__, None) is function
    )


def _module_by_value(module: ModuleType) -> tuple[object, ...]:
    left_out = "__builtins__", "__loader__", "__spec__"
    names = {name: value for name, value in vars(module).items() if name not in left_out}
    return ModuleType, (module.__name__,), names


def _with_its_neighbours(function: FunctionType, reduced: Any) -> object:
    """Let a function that imports its neighbours keep them, which cloudpickle would not."""
    own = function.__globals__.get("__builtins__")
    if not (isinstance(own, OwnBuiltins) and own.neighbours.are_imported_by(function.__code__)):
        return reduced
    _, arguments, state, _, _, set_state = reduced
    # The modules come later, with the state, since they may hold this very function.
    state = set_state, state, own.neighbours
    return _function_in, (own.neighbours.folder, *arguments), state, None, None, _set_function_state


def _function_in(folder: Path, code: CodeType, names: dict[str, Any], *rest: Any) -> object:
    names["__builtins__"] = OwnBuiltins(Neighbours(folder))
    return FunctionType(code, names, *rest)


def _set_function_state(function: FunctionType, given: tuple[Any, Any, Neighbours]) -> None:
    set_state, state, neighbours = given
    set_state(function, state)
    own = cast(OwnBuiltins, function.__builtins__)
    own.serve(neighbours)
    function.__globals__["__builtins__"] = own


def _code_from(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = 0, None, lines, code.co_filename
    return code


def _cached_again(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
