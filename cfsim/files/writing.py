"""Writing files so that nothing is lost: not half-written, and not overwritten unasked."""

import errno
import os
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from cfsim.errors import CfsimError
from cfsim.files.text import FilePath

UNFINISHED = "_unfinished-"
_SECONDS_BETWEEN_TRIES = 0.01, 0.03, 0.1, 0.3, 0.6, 1.0


def writable(path: FilePath, *, overwrite: bool = False) -> Path:
    """Find out now, before any long work, that a file can be written."""
    path = Path(path).expanduser()
    with explaining(path):
        if path.is_dir():
            raise CfsimError(f"{path} is a folder. Give a file's name.")
        if path.exists() and path.stat().st_size and not overwrite:
            raise CfsimError(f"{path} exists already. Choose another name, or use --overwrite.")
        if not path.parent.is_dir():
            raise CfsimError(
                f"Cannot write {path}: there is no folder {path.parent}. Make it first."
            )
        tempfile.TemporaryFile(dir=path.parent).close()
    return path


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names its cause and the way out."""
    try:
        yield
    except OSError as error:
        way_out = _way_out(error)
        raise CfsimError(
            f"Cannot write {path}: {error.strerror or error}. {way_out}, or choose another place."
        ) from error


def _way_out(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Free some space"
    if error.errno in (errno.EACCES, errno.EPERM):
        return "Close any program that has it open, check its permissions"
    return "Check the path and its disk"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the name `path` only once it is whole."""
    unfinished = path.with_name(f"{UNFINISHED}{secrets.token_hex(6)}")
    with explaining(path):
        try:
            with unfinished.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _rename(unfinished, path)
        finally:
            unfinished.unlink(missing_ok=True)


def _rename(old: Path, new: Path) -> None:
    """Rename patiently: on Windows, a virus scanner may hold a new file for a moment."""
    for pause in _SECONDS_BETWEEN_TRIES:
        try:
            old.replace(new)
            return
        except PermissionError:
            time.sleep(pause)
    old.replace(new)


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
