"""Versioned JSON files in the data folder, which several tabs and servers may change."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import filelock
import msgspec

from cfsim.errors import CfsimError
from cfsim.files.documents import LARGEST_DOCUMENT
from cfsim.files.formats import Format
from cfsim.files.text import read_text
from cfsim.files.writing import explaining, write_whole
from cfsim.web.refusals import BusyError

T = TypeVar("T", bound=msgspec.Struct)

_SECONDS_TO_WAIT = 30


class Lock:
    """Keeps out other threads and other processes. Threads wait without polling."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._threads = threading.Lock()
        self._processes = filelock.FileLock(path)

    @contextmanager
    def held(self) -> Iterator[None]:
        if not self._threads.acquire(timeout=_SECONDS_TO_WAIT):
            raise BusyError
        with ExitStack() as release:
            release.callback(self._threads.release)
            with explaining(self._path):
                release.enter_context(self._processes.acquire(_SECONDS_TO_WAIT))
            yield


class Document(Generic[T]):
    """A missing file reads as the schema's defaults. A damaged one is never overwritten."""

    def __init__(self, path: Path, format_: Format, schema: type[T]) -> None:
        self._path = path
        self._format = format_
        self._schema = schema
        self._lock = Lock(path.with_name(f".{path.stem}.lock"))

    def read(self) -> T:
        if not self._path.exists():
            return self._schema()
        try:
            stored = msgspec.json.decode(read_text(self._path, LARGEST_DOCUMENT), type=dict)
            if stored.get("format") != self._format.name:
                raise msgspec.DecodeError(f"its format is not {self._format.name}")
            return msgspec.convert(self._format.contents(stored, self._path), self._schema)
        except (msgspec.DecodeError, RecursionError) as error:
            raise CfsimError(
                f"{self._path} is damaged ({error}). Restore it from a copy, or move it away to "
                "start afresh."
            ) from None

    @contextmanager
    def editing(self) -> Iterator[T]:
        """Yield the contents, and save them afterwards unless there was an error."""
        with self._lock.held():
            contents = self.read()
            yield contents
            self._write(contents)

    def replace(self, contents: T) -> None:
        with self._lock.held():
            self.read()
            self._write(contents)

    def _write(self, contents: T) -> None:
        stored = self._format.header | msgspec.to_builtins(contents)
        write_whole(self._path, msgspec.json.encode(stored) + b"\n")
