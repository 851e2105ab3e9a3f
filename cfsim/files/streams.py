"""Destinations that are written to and never replaced: standard output, pipes and devices."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from cfsim.errors import CfsimError
from cfsim.files.text import FilePath

STANDARD_OUTPUT = Path("-")
_reserved: list[TextIO] = []  # the real standard output, while printing is diverted from it


def standard_output() -> TextIO:
    return _reserved[0] if _reserved else sys.stdout


@contextmanager
def reserving_standard_output() -> Iterator[None]:
    """Keep standard output for one file, and print everything else to standard error."""
    _reserved.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _reserved.pop()


def is_standard_output(path: FilePath) -> bool:
    """Whether this is -, or another name for where it goes, such as /dev/stdout."""
    if os.fspath(path) == os.fspath(STANDARD_OUTPUT):
        return True
    try:
        named = Path(path).expanduser().stat()
        current = os.fstat(standard_output().fileno())
    except (OSError, ValueError, AttributeError):  # no such file, or no real standard output
        return False
    can_be_shared = stat.S_ISCHR(named.st_mode)  # a terminal, or the null device
    has_identity = named.st_ino != 0  # a pipe on Windows has none
    return has_identity and not can_be_shared and os.path.samestat(named, current)


def is_stream(path: FilePath) -> bool:
    """Whether this is standard output, a pipe or a device."""
    if is_standard_output(path):
        return True
    try:
        status = Path(path).expanduser().stat()
    except (OSError, ValueError):
        return False
    if stat.S_ISREG(status.st_mode):
        # /dev/fd/N may lead to an open file that has no name to replace.
        return status.st_nlink == 0 and Path(path).is_symlink()
    return not stat.S_ISDIR(status.st_mode)


@contextmanager
def opened_stream(path: Path) -> Iterator[BinaryIO]:
    if not is_standard_output(path):
        with path.open("wb") as file:
            yield file
        return
    text_stream = standard_output()
    if not hasattr(text_stream, "buffer"):  # it is closed, or is a notebook's
        raise CfsimError("Standard output cannot take a file here. Give a file's name.")
    with suppress(BrokenPipeError):  # a reader such as `head` has all that it wants
        text_stream.flush()
        yield text_stream.buffer
        text_stream.buffer.flush()
