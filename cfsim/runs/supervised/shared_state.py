"""The parts of a Python process through which one entrant could affect another by accident."""

import importlib
import os
import signal
import sys
import warnings
from operator import is_
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cfsim.tracebacks import PACKAGE_FOLDERS

_LIBRARIES = (
    "bisect builtins collections copy functools heapq itertools json math operator random "
    "statistics time numpy numpy.random"
)
_OURS = "cfsim.game.", "cfsim.features", "cfsim.engine.python_views"
_HAS_ALARMS = hasattr(signal, "SIGALRM")
_MISSING = object()


class Settings(NamedTuple):
    """The process's settings. Each entrant has its own, which apply while its code runs."""

    folder: str
    recursion_limit: int
    streams: tuple[Any, Any, Any]
    import_path: list[str]
    numpy_errors: Any
    warning_filters: list[Any]
    alarm_handler: Any

    @classmethod
    def now(cls) -> "Settings":
        return cls(
            os.getcwd(),  # noqa: PTH109, since this runs at every turn
            sys.getrecursionlimit(),
            (sys.stdin, sys.stdout, sys.stderr),
            list(sys.path),
            np.geterr(),
            list(warnings.filters),
            signal.getsignal(signal.SIGALRM) if _HAS_ALARMS else None,
        )

    def apply(self) -> None:
        os.chdir(self.folder)
        sys.setrecursionlimit(self.recursion_limit)
        sys.stdin, sys.stdout, sys.stderr = self.streams
        sys.path[:] = self.import_path
        np.seterr(**self.numpy_errors)
        warnings.filters = list(self.warning_filters)
        if self.alarm_handler is not None:
            signal.signal(signal.SIGALRM, self.alarm_handler)


def cancel_alarm() -> None:
    """An alarm that an entrant left set would go off in another's turn."""
    if _HAS_ALARMS:
        signal.alarm(0)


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
            if all(map(is_, map(now.get, before), before.values())):
                continue
            for name, old in before.items():
                new = now.get(name, _MISSING)
                if new is not old and not _is_harmless(old, new):
                    return f"{owner.__name__}.{name}"
                before[name] = new
        return None


def _is_watched(name: str) -> bool:
    return not name.startswith("_") and name != "input"  # `observing` replaces that one


def _is_harmless(old: object, new: object) -> bool:
    """Importing a library may reset a value, as pandas does `time.tzname`, or wrap a function."""
    if isinstance(old, tuple | int | float | str):
        return type(new) is type(old) and new == old
    file = getattr(getattr(new, "__code__", None), "co_filename", "")
    return not PACKAGE_FOLDERS.isdisjoint(Path(file).parts)
