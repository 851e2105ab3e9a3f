"""Claiming a folder for a result, so that nothing in it is overwritten."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from cfsim.errors import CfsimError
from cfsim.files.writing import UNFINISHED, explaining

LOCK = "_lock"


def require_empty(folder: Path) -> None:
    if any(_is_content(path) for path in folder.iterdir()):
        raise CfsimError(
            f"{folder} is not empty, and nothing is overwritten. Choose another --out, or use "
            "--resume to go on with a result that is there."
        )


def _is_content(path: Path) -> bool:
    return path.name != LOCK and not path.name.startswith(UNFINISHED)


@contextmanager
def claimed(folder: Path, marker: str) -> Iterator[None]:
    """Hold a result's folder against other runs. The lock dies with its process."""
    if folder.is_file():
        raise CfsimError(f"{folder} is a file, and a result is a folder. Choose another --out.")
    lock = filelock.FileLock(folder / LOCK)
    with explaining(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / marker).exists():
            require_empty(folder)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise CfsimError(
                f"Another run is writing {folder}. Wait, or use another --out."
            ) from None
    try:
        for leftover in folder.glob(f"{UNFINISHED}*"):
            leftover.unlink()
        yield
    finally:
        lock.release()
