"""The folder in which machine code is kept between runs."""

import hashlib
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

from cfsim.errors import notice

_PACKAGE = Path(__file__).parent.parent
_KERNEL_SOURCES = (
    "game/*",
    "simd/*",
    "engine/*",
    "network/*",
    "search/worlds",
    "search/inference",
    "runs/measures",
    "training/experience",
)
_FOLDERS_KEPT = 8


@cache
def announce() -> None:
    again = "Later runs start at once." if cache_folder() else "No cache folder is writable."
    notice(f"Compiling for this machine, which takes some seconds. {again}")


@cache
def _digest_of(*patterns: str) -> str:
    paths = (path for pattern in patterns for path in sorted(_PACKAGE.glob(f"{pattern}.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def policies_digest() -> str:
    """Of the sources that only policies are made from."""
    return _digest_of("compiler/*", "strategies/**/*", "features")


@cache
def cache_folder() -> Path | None:
    """A writable folder named after the sources, since numba misses changes in other files."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("cfsim", False)
    folder = Path(root) / f"cfsim-{_digest_of(*_KERNEL_SOURCES)}"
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
