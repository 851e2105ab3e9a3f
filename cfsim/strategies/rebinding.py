"""Copying a function so that every helper that it reaches is converted too.

The copy reads frozen values, so the user's own functions and globals are left as they were.
"""

from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from cfsim.strategies.kinds import FunctionStrategy
from cfsim.strategies.reach import is_library, outside_values


class Rebinder:
    def __init__(
        self,
        convert: Callable[[Any], Any],
        builtins: Mapping[str, Any],
        recode: Callable[[CodeType], CodeType] = lambda code: code,
    ) -> None:
        self._convert, self._builtins, self._recode = convert, builtins, recode
        self._copies: dict[int, Any] = {}

    def rebound(self, value: Any) -> Any:
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionStrategy):
            return self._function(value._definition, id(value), value.params)
        if isinstance(value, FunctionType) and not is_library(value):
            return self._function(value, id(value), {})
        if type(value) in (tuple, list):
            return tuple(map(self.rebound, value))
        if isinstance(value, dict):
            return MappingProxyType({key: self.rebound(item) for key, item in value.items()})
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
        cells = {name: CellType() for name in code.co_freevars}
        names: dict[str, Any] = {"__name__": function.__module__}
        copy = FunctionType(code, names, function.__name__, None, tuple(cells.values()))
        defaults = function.__defaults__ or ()
        defaulted = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
        copy.__defaults__ = self.rebound(list(map(params.get, defaulted, defaults))) or None
        copy.__kwdefaults__ = {
            name: self.rebound(params.get(name, default))
            for name, default in (function.__kwdefaults__ or {}).items()
        } or None
        self._copies[identity] = self._convert(copy)
        for path, value, _ in outside_values(function):
            is_builtin = path not in function.__globals__ and path not in cells
            if is_builtin and path in self._builtins:
                names[path] = self._builtins[path]
            else:
                _place(names, path.split("."), self.rebound(value))
        for name, cell in cells.items():
            cell.cell_contents = names.get(name)
        return self._copies[identity]


def _place(names: dict[str, Any], path: list[str], value: Any) -> None:
    """Set `a.b.c`, through stand-ins for the modules `a` and `b`."""
    for name in path[:-1]:
        names = vars(names.setdefault(name, ModuleType(name)))
    names[path[-1]] = value
