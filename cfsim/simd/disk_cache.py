"""The folder in which machine code is kept between runs, and the checked files in it."""

import hashlib
import os
import shutil
import sys
import zlib
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path

import platformdirs
from llvmlite import binding

from cfsim.errors import CfsimError
from cfsim.files.unfinished import check_can_create
from cfsim.files.writing import write_whole
from cfsim.notebook_bar import working
from cfsim.progress import passing_notice
from cfsim.simd import target

_PACKAGE = Path(__file__).parent.parent
_FOLDERS_KEPT = 8
_CHECK_BYTES = 4  # of the CRC at the start of a file of code


@cache
def announce() -> None:
    again = "Later runs start at once." if cache_folder() else "No cache folder is writable."
    passing_notice(f"Compiling for this machine, which takes some seconds. {again}")


def compiling() -> AbstractContextManager[object]:
    """A notebook says this on its progress bar, where it leaves no trace."""
    return working("Compiling for this machine")


def has_compiled() -> bool:
    """Say whether this process has had to compile anything so far."""
    return announce.cache_info().currsize > 0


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
        check_can_create(folder)
    except OSError:
        return None
    with suppress(OSError):  # another process may be deleting the same folders
        os.utime(folder)
        by_age = sorted(Path(root).glob("cfsim-" + "[0-9a-f]" * 16), key=os.path.getmtime)
        for old in by_age[:-_FOLDERS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


def code_path(key: str, suffix: str) -> Path | None:
    """Name a file of code after all that it was made for, since machines may share the folder."""
    folder = cache_folder()
    if folder is None:
        return None
    made_for = key, target.TRIPLE, target.cpu(), binding.llvm_version_info, sys.version
    name = hashlib.sha256(repr(made_for).encode()).hexdigest()[:32]
    return folder / f"{name}{suffix}"


def read_code(path: Path | None) -> bytes | None:
    """Read a file of code, or give None if it is missing, damaged or in use."""
    if path is None:
        return None
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    code = stored[_CHECK_BYTES:]
    return code if code and stored[:_CHECK_BYTES] == _check_of(path, code) else None


def write_code(path: Path | None, code: bytes) -> None:
    """Save code if that is possible. If not, the next run compiles it again."""
    if path is not None:
        with suppress(CfsimError):
            write_whole(path, _check_of(path, code) + code)


def _check_of(path: Path, code: bytes) -> bytes:
    """The name is included, so that intact code in the wrong file is rejected too."""
    return zlib.crc32(code, zlib.crc32(path.name.encode())).to_bytes(_CHECK_BYTES)


def keep_newest(files: Iterable[Path], count: int) -> None:
    """Delete all but the newest of some files. Another process may be doing the same."""
    with suppress(OSError):
        for old in sorted(files, key=os.path.getmtime)[:-count]:
            old.unlink()
