"""Writing files so that nothing is lost: not half-written, and not overwritten unasked."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from cfsim.errors import Argument, CfsimError
from cfsim.files.streams import STANDARD_OUTPUT, is_standard_output, is_stream, opened_stream
from cfsim.files.text import FilePath, checked_path
from cfsim.files.unfinished import UnfinishedFile, check_can_create


def writable(path: FilePath, *, overwrite: bool = False) -> Path:
    """Find out now, before any long work, that a file can be written. - is standard output."""
    checked = checked_path(path)
    if is_standard_output(path):
        return checked
    path = checked
    if path == STANDARD_OUTPUT:  # it was given as ./-, which pathlib shortens
        path = path.absolute()
    with explaining(path):
        if path.is_dir():
            raise CfsimError(f"{path} is a folder. Give a file's name.")
        if _holds_data(path) and not overwrite:
            raise CfsimError(
                f"{path} exists already. Choose another name, or use ",
                Argument("overwrite", True),
                ".",
            )
        if is_stream(path):
            # Opening a pipe to test it would end its reader's input.
            if not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            return path
        folder = _link_target(path).parent
        if not folder.is_dir():
            raise CfsimError(f"Cannot write {path}: there is no folder {folder}. Make it first.")
        check_can_create(folder)
    return path


def _holds_data(path: Path) -> bool:
    return path.is_block_device() or (path.is_file() and path.stat().st_size > 0)


def _link_target(path: Path) -> Path:
    """Give the file that a symbolic link leads to, which need not exist yet."""
    if not path.is_symlink():
        return path
    target = Path(os.path.realpath(path))
    if target.is_symlink():
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
    return target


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
    """Open a file that takes the place of `path` only once it is whole.

    A symbolic link stays, and its target is replaced. A pipe or a device is written to directly.
    """
    with explaining(path):
        if is_stream(path):
            with opened_stream(path) as stream:
                yield stream
            return
        target = _link_target(path)
        with UnfinishedFile(target.parent, like=target) as unfinished:
            yield unfinished.file
            unfinished.finish_as(target)


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
