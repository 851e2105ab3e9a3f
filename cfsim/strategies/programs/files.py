"""The files that a program may depend on, which a resume compares."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cfsim.errors import notice_once
from cfsim.files.documents import checksum
from cfsim.strategies.interface.stored import StoredProgram
from cfsim.strategies.users_code.fingerprints import digest_of_file

MOST_FILES = 1000
MOST_BYTES = 100_000_000
_DIGEST_LENGTH = 16
_SKIPPED_NAMES = "__pycache__", "node_modules"
_SKIPPED_ENDINGS = ".log", ".ipynb", ".html", ".md", ".pdf", ".png", ".svg"
# A folder that has one of these is a stored result, or a Python environment.
_MARKS_OF_SKIPPED_FOLDERS = "_manifest.json", "_experiment.json", "pyvenv.cfg"


def stored_program(command: Sequence[str], file: Path) -> StoredProgram:
    """Describe the program of a TOML file, as it is now."""
    folder = file.parent
    # `os.path.isfile` accepts any text, such as a whole script.
    named = {word: _digest(folder / word) for word in command if os.path.isfile(folder / word)}  # noqa: PTH113
    beside = {key_of(path, file): _digest(path) for path in files_beside(file)}
    return StoredProgram(list(command), named, beside)


def changed_beside(before: StoredProgram, now: StoredProgram, file: Path) -> str:
    """Name a file beside the program that has changed, given that one has."""
    for path in files_beside(file):
        key = key_of(path, file)
        if key in before.beside and before.beside[key] != now.beside.get(key):
            return f"{path.relative_to(file.parent)} has changed"
    return "a file is gone"


def key_of(path: Path, file: Path) -> str:
    """Return the key under which a path beside a TOML file is stored."""
    return checksum(path.relative_to(file.parent).as_posix())


def files_beside(file: Path) -> Iterator[Path]:
    size = 0
    for count, path in enumerate(_files_in(file.parent)):
        size += path.stat().st_size
        if count >= MOST_FILES or size > MOST_BYTES:
            notice_once(
                f"The folder of {file.name} has over {MOST_FILES:,} files or {MOST_BYTES // 10**6} "
                "MB, so a resume will not compare them all. Give the program a folder of its own."
            )
            return
        if path != file:
            yield path


def _files_in(top: Path) -> Iterator[Path]:
    """Yield the files in a folder, and then those in its subfolders, the nearest first."""
    waiting = deque([top])
    while waiting:
        with suppress(OSError):  # the program could not read it either
            for path in sorted(waiting.popleft().iterdir()):
                if _is_skipped(path):
                    continue
                if path.is_file():
                    yield path
                elif path.is_dir() and not path.is_symlink():
                    waiting.append(path)


def _is_skipped(path: Path) -> bool:
    name = path.name
    if name.startswith(".") or name in _SKIPPED_NAMES or name.endswith(_SKIPPED_ENDINGS):
        return True
    return any(os.path.exists(path / mark) for mark in _MARKS_OF_SKIPPED_FOLDERS)  # noqa: PTH110


def _digest(path: Path) -> str:
    return digest_of_file(str(path))[:_DIGEST_LENGTH]
