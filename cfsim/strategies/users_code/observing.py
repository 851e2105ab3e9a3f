"""Watching what users' code does during trial games: its output, input and files."""

import builtins
import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any, NoReturn

from cfsim.tracebacks import is_library_file

_ASKS_A_PERSON = {"builtins.input", "builtins.breakpoint", "pdb.Pdb"}  # Python's audit events
_current = threading.local()


class WaitsForAPerson(BaseException):
    """Observed code asked for keyboard input. Its own `except Exception` cannot catch this."""


@dataclass
class Observation:
    output: io.StringIO = field(default_factory=io.StringIO)
    files_read: set[str] = field(default_factory=set)


class _Global:
    """A module's attribute, which threads may replace and restore in any order."""

    def __init__(self, module: ModuleType, name: str) -> None:
        self._module = module
        self._name = name
        self._lock = threading.Lock()
        self._covered: list[object] = []

    @contextmanager
    def replaced(self, value: object) -> Iterator[None]:
        with self._lock:
            self._covered.append(getattr(self._module, self._name))
            setattr(self._module, self._name, value)
        try:
            yield
        finally:
            with self._lock:
                if value in self._covered:  # another thread has replaced it since
                    self._covered.remove(value)
                else:
                    setattr(self._module, self._name, self._covered.pop())


_STDIN = _Global(sys, "stdin")
_STDOUT = _Global(sys, "stdout")
_INPUT = _Global(builtins, "input")


@contextmanager
def observing(*, hides_output: bool = True) -> Iterator[Observation]:
    """Note what is printed and which files are read. Raise `WaitsForAPerson` in place of asking."""
    _start_auditing()
    seen = Observation()
    with ExitStack() as stack:
        stack.callback(setattr, _current, "observation", getattr(_current, "observation", None))
        _current.observation = seen
        stack.enter_context(_STDIN.replaced(_NobodyThere()))
        stack.enter_context(_INPUT.replaced(lambda *_: _wait()))  # a notebook has its own
        if hides_output:
            stack.enter_context(_STDOUT.replaced(seen.output))
        yield seen


def _wait(*_: object) -> NoReturn:
    raise WaitsForAPerson


class _NobodyThere(io.TextIOBase):
    read = readline = _wait
    buffer = property(_wait)


@cache
def _start_auditing() -> None:
    sys.addaudithook(_audit)  # Python offers no way to remove one


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    seen: Observation | None = getattr(_current, "observation", None)
    if seen is None:
        return
    if event in _ASKS_A_PERSON:
        raise WaitsForAPerson
    is_read = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_APPEND | os.O_TRUNC)
    if (is_read or event == "sqlite3.connect") and not isinstance(arguments[0], int):
        path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
        if os.path.isfile(path) and not is_library_file(path):  # noqa: PTH113
            seen.files_read.add(path)
