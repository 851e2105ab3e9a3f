"""The folder in which machine code is kept between runs."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from cfsim.errors import notice

_PACKAGE = Path(__file__).parent.parent
_FOLDERS_KEPT = 8


@cache
def announce() -> None:
    again = "Later runs start at once." if cache_folder() else "No cache folder is writable."
    notice(f"Compiling for this machine, which takes some seconds. {again}")


def digest_of(package: Path) -> str:
    """Hash the names and contents of a package's files, leaving out bytecode and hidden files."""
    digest = hashlib.sha256()
    # Paths stay plain text here, since pathlib would double the time that every start spends.
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = sorted(filter(_is_source, subfolders))
        for name in sorted(filter(_is_source, names)):
            path = f"{folder}{os.sep}{name}"
            digest.update(os.fsencode(path.removeprefix(str(package))))
            with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
                digest.update(file.read())
    return digest.hexdigest()[:16]


def _is_source(name: str) -> bool:
    return name != "__pycache__" and not name.startswith(".")


@cache
def cache_folder() -> Path | None:
    """Find a writable folder for the code, or None.

    It is named after the whole package, since numba misses changes in other files.
    """
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("cfsim", False)
    folder = Path(root) / f"cfsim-{digest_of(_PACKAGE)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
        by_age = sorted(Path(root).glob("cfsim-" + "[0-9a-f]" * 16), key=os.path.getmtime)
    except OSError:
        return None
    for old in by_age[:-_FOLDERS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return folder


def keep_newest(files: Iterable[Path], count: int) -> None:
    """Delete all but the newest of some files. Another process may be doing the same."""
    with suppress(OSError):
        for old in sorted(files, key=os.path.getmtime)[:-count]:
            old.unlink()
