"""Claiming a folder for a result, so that nothing in it is overwritten."""

import errno
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cfsim.errors import Argument, CfsimError
from cfsim.files.streams import is_stream
from cfsim.files.unfinished import UNFINISHED, can_lock, remove_leftovers
from cfsim.files.writing import explaining

LOCK = "_lock"
_NO_LOCKS = (None, errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL)


def require_empty(folder: Path) -> None:
    if any(_is_content(path) for path in folder.iterdir()):
        raise CfsimError(
            f"{folder} is not empty, and cfsim will not overwrite it. Choose another ",
            Argument("out"),
            ", or use ",
            Argument("resume", True),
            " to continue a result that is there.",
        )


def _is_content(path: Path) -> bool:
    return path.name != LOCK and not path.name.startswith(UNFINISHED)


@contextmanager
def claimed(folder: Path, marker: str) -> Iterator[None]:
    """Lock a result's folder against other runs. The lock is released if the process dies."""
    if folder.is_file() or is_stream(folder):
        raise CfsimError(
            f"{folder} is a file, but a result is stored as a folder. Choose another ",
            Argument("out"),
            ".",
        )
    import filelock  # a plain run does not need it

    lock = filelock.FileLock(folder / LOCK)
    with explaining(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / marker).exists():
            require_empty(folder)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "flock not supported")  # see `_in_use`
                lock.acquire(blocking=False)
        except filelock.Timeout:
            raise _in_use(folder) from None
        except (OSError, NotImplementedError) as error:
            if getattr(error, "errno", None) not in _NO_LOCKS:
                raise
            raise CfsimError(
                f"The file system of {folder} cannot lock files, so a second run could not be "
                "kept out. Choose an ",
                Argument("out"),
                " on another disk, and copy the result there afterwards.",
            ) from error
    try:
        remove_leftovers(folder)
        yield
    finally:
        lock.release()


def _in_use(folder: Path) -> CfsimError:
    if can_lock(folder):
        return CfsimError(
            f"Another run is writing {folder}. Wait, or use another ", Argument("out"), "."
        )
    # filelock then treats the lock file's existence as the lock, which a killed run leaves behind.
    return CfsimError(
        f"Another run is writing {folder}, or one was killed. Its file system has no locks to show "
        f"which. If no run is in progress, delete {folder / LOCK} and try again."
    )
