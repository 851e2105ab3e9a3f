"""The parts of a Python process through which one entrant could affect another by accident."""

import importlib
import os
import sys
import warnings
from operator import is_
from typing import Any, NamedTuple

import numpy as np

_LIBRARIES = (
    "bisect builtins collections copy functools heapq itertools json math operator random "
    "statistics time numpy numpy.random"
)
_OURS = "cfsim.game.", "cfsim.features", "cfsim.engine.python_views"
_MISSING = object()


class Settings(NamedTuple):
    """The process's settings. Each entrant has its own, which apply while its code runs."""

    folder: str
    recursion_limit: int
    streams: tuple[Any, Any, Any]
    import_path: list[str]
    numpy_errors: Any
    warning_filters: list[Any]

    @classmethod
    def now(cls) -> "Settings":
        return cls(
            os.getcwd(),  # noqa: PTH109, since this runs at every turn
            sys.getrecursionlimit(),
            (sys.stdin, sys.stdout, sys.stderr),
            list(sys.path),
            np.geterr(),
            list(warnings.filters),
        )

    def apply(self) -> None:
        os.chdir(self.folder)
        sys.setrecursionlimit(self.recursion_limit)
        sys.stdin, sys.stdout, sys.stderr = self.streams
        sys.path[:] = self.import_path
        np.seterr(**self.numpy_errors)
        warnings.filters = list(self.warning_filters)


class SharedNames:
    """Remembers what the names in common modules, and in the game's classes, refer to."""

    def __init__(self) -> None:
        import cfsim

        ours = [module for name, module in list(sys.modules.items()) if name.startswith(_OURS)]
        modules = [cfsim, *ours, *map(importlib.import_module, _LIBRARIES.split())]
        classes = {
            value
            for module in ours
            for value in vars(module).values()
            if isinstance(value, type) and value.__module__.startswith(_OURS)
        }
        self._namespaces: list[tuple[Any, dict[str, object]]] = [
            (owner, {name: value for name, value in vars(owner).items() if _is_watched(name)})
            for owner in [*modules, *classes]
        ]

    def changed(self) -> str | None:
        """Name something that has been replaced or deleted."""
        for owner, before in self._namespaces:
            now = vars(owner)
            if not all(map(is_, map(now.get, before), before.values())):
                name = next(key for key in before if now.get(key, _MISSING) is not before[key])
                return f"{owner.__name__}.{name}"
        return None


def _is_watched(name: str) -> bool:
    return not name.startswith("__") and name != "input"  # `observing` replaces that one
