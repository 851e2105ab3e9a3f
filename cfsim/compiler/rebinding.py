"""Copying a function so that every helper that it reaches is converted too.

The copy reads frozen values, so the user's own functions and globals are left as they were.
"""

from collections.abc import Callable, Mapping
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    ModuleType,
)
from typing import Any

import numpy as np

from cfsim.compiler.bytecode import outside_values
from cfsim.compiler.dependencies import Parameterised
from cfsim.compiler.origins import is_library


class Rebinder:
    """`stand_ins` replace built-in functions, and `recode` may rewrite each function's code."""

    def __init__(
        self,
        convert: Callable[[Any], Any],
        stand_ins: Mapping[Any, Any],
        recode: Callable[[CodeType], CodeType] = lambda code: code,
    ) -> None:
        self._convert, self._stand_ins, self._recode = convert, stand_ins, recode
        self._copies: dict[int, Any] = {}

    def rebound(self, value: Any) -> Any:
        value = getattr(value, "py_func", value)
        if isinstance(value, BuiltinFunctionType | type):
            return self._stand_ins.get(value, value)
        if isinstance(value, Parameterised) and callable(value):
            return self._function(value.definition, id(value), value.params)
        if isinstance(value, FunctionType) and not is_library(value):
            return self._function(value, id(value), {})
        if type(value) is list and {*map(type, value)} == {int, float}:
            return tuple(map(float, value))  # numba indexes only what has one type
        if type(value) in (tuple, list):
            return tuple(map(self.rebound, value))
        if isinstance(value, dict):
            return MappingProxyType({key: self.rebound(item) for key, item in value.items()})
        if isinstance(value, set | frozenset) and {*map(type, value)} == {int}:
            return tuple(value)  # numba has `in` for tuples, but no constant sets
        if isinstance(value, set):
            return frozenset(value)
        if isinstance(value, np.ndarray):
            value = value.copy()
            value.flags.writeable = False
        return value

    def _function(self, function: FunctionType, identity: int, params: Mapping[str, Any]) -> Any:
        if identity in self._copies:
            return self._copies[identity]
        code = self._recode(function.__code__)
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        if code.co_kwonlyargcount:  # numba knows none, so they become ordinary parameters
            count = code.co_argcount + code.co_kwonlyargcount
            code = code.replace(co_argcount=count, co_kwonlyargcount=0)
        cells = {name: CellType() for name in code.co_freevars}
        names: dict[str, Any] = {"__name__": function.__module__}
        copy = FunctionType(code, names, function.__name__, None, tuple(cells.values()))
        defaulted = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
        copy.__defaults__ = self.rebound(tuple(map(params.get, defaulted, defaults))) or None
        self._copies[identity] = self._convert(copy)
        for path, value, _ in outside_values(function):
            _place(names, path.split("."), self.rebound(value))
        for name, cell in cells.items():
            cell.cell_contents = names.get(name)
        return self._copies[identity]


def _place(names: dict[str, Any], path: list[str], value: Any) -> None:
    """Set `a.b.c`, through stand-ins for the modules `a` and `b`."""
    for name in path[:-1]:
        names = vars(names.setdefault(name, ModuleType(name)))
    names[path[-1]] = value
