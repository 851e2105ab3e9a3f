"""The temporary file behind an atomic write, and clearing away those of killed processes.

A writer holds its file locked, and a lock dies with its process. So an unlocked file is a leftover.
On Windows, keeping a file open serves as the lock.
"""

import os
import secrets
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

UNFINISHED = "_unfinished-"
_PREFIX = f"{UNFINISHED}cfsim-"  # which a user's own file will not have
_SUFFIX = ".tmp"
_USUAL_MODE = 0o666  # before the umask is applied
_PRIVATE_MODE = 0o600
_SECONDS_BETWEEN_TRIES = 0.01, 0.03, 0.1, 0.3, 0.6, 1.0
_SECONDS_TO_RENAME = 60  # far more than those tries take


class UnfinishedFile:
    """A new file in `folder`, which is deleted unless it is finished. Use it in a `with`.

    If the file `like` exists, the new one gets its owner and permissions.
    """

    def __init__(self, folder: Path, like: Path | None = None) -> None:
        remove_leftovers(folder)
        self._model = like.stat() if like and like.exists() else None
        mode = _PRIVATE_MODE if self._model else _USUAL_MODE
        self._path, self.file = _create_locked(folder, mode)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.file.close()
        finally:
            self._path.unlink(missing_ok=True)

    def finish_as(self, path: Path) -> None:
        self.file.flush()
        if self._model:
            _copy_permissions(self._model, self.file)
        os.fsync(self.file.fileno())
        if sys.platform == "win32":  # it cannot rename an open file
            self.file.close()
        _rename(self._path, path)


def check_can_create(folder: Path) -> None:
    """Raise `OSError` unless a file can be made in the folder.

    `tempfile` would try 2**31 names in a protected folder on Windows, with Python 3.11 or 3.12.
    """
    with UnfinishedFile(folder):
        pass


def can_lock(folder: Path) -> bool:
    """Whether the folder's file system has locks that die with their process."""
    with UnfinishedFile(folder) as probe:
        return _lock(probe.file)


def remove_leftovers(folder: Path) -> None:
    """Delete the unfinished files that no process is writing. Any in doubt are left."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            is_ours = entry.name.startswith(_PREFIX) and entry.name.endswith(_SUFFIX)
            if is_ours and entry.is_file(follow_symlinks=False):
                with suppress(OSError):
                    _remove_unless_in_use(Path(entry))


def _remove_unless_in_use(path: Path) -> None:
    if sys.platform == "win32":
        # Deleting an open file fails, but a writer closes its file just before renaming it.
        if time.time() - path.stat().st_mtime > _SECONDS_TO_RENAME:
            path.unlink()
    else:
        import fcntl

        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            path.unlink()


def _create_locked(folder: Path, mode: int) -> tuple[Path, BinaryIO]:
    while True:
        path = folder / f"{_PREFIX}{secrets.token_hex(6)}{_SUFFIX}"
        file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
        _lock(file)
        if path.exists():
            return path, file
        file.close()  # another process took it for a leftover, in the moment before the lock


def _lock(file: BinaryIO) -> bool:
    """Lock a file until it is closed, and say whether its file system can."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:
            return False
    return True


def _copy_permissions(model: os.stat_result, file: BinaryIO) -> None:
    if sys.platform != "win32":  # there, a file inherits its folder's
        with suppress(OSError):  # only a member of a group may choose it
            os.fchown(file.fileno(), -1, model.st_gid)
        with suppress(OSError):  # only root may give a file away
            os.fchown(file.fileno(), model.st_uid, -1)
        with suppress(OSError):  # some file systems have no modes
            os.fchmod(file.fileno(), stat.S_IMODE(model.st_mode))


def _rename(old: Path, new: Path) -> None:
    """Rename, with retries: on Windows, a virus scanner may hold a new file for a moment."""
    for pause in _SECONDS_BETWEEN_TRIES:
        try:
            old.replace(new)
            return
        except PermissionError:
            time.sleep(pause)
    old.replace(new)
