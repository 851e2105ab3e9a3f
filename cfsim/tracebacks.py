"""Finding the user's own lines in a traceback, and showing only those."""

import linecache
import os
import sys
import sysconfig
import traceback
from functools import cache, lru_cache
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_OURS = f"{Path(__file__).parent}{os.sep}"
_MOST_FRAMES_SHOWN = 4
_LINES_ABOVE = 2


@lru_cache(maxsize=2**14)
def is_library_file(file: str) -> bool:
    """Return whether a file is Python's, cfsim's or an installed package's."""
    if file.startswith(("<frozen", "<built-in", "<cfsim ", _OURS, standard_folder() + os.sep)):
        return True
    return not PACKAGE_FOLDERS.isdisjoint(Path(file).parts)


@cache
def standard_folder() -> str:
    return sysconfig.get_path("stdlib")


def ipython_shell() -> Any:
    """Return the IPython shell that is running this code, or None."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if hasattr(ipython, "get_ipython") and ipython else None


def line_name(file: str, line: int | None) -> str:
    """Name a line by its file, or by its cell as IPython numbers them."""
    shell = ipython_shell()
    cell = shell and shell.compile.format_code_name(file)
    return f"{' '.join(cell) if cell else Path(file).name}, line {line}"


def users_part(entry: TracebackType | None) -> TracebackType | None:
    """Copy a traceback without the frames of Python, cfsim and other libraries."""
    kept = []
    while entry is not None:
        if not is_library_file(entry.tb_frame.f_code.co_filename):
            kept.append(entry)
        entry = entry.tb_next
    copy = None
    for each in reversed(kept):
        copy = TracebackType(copy, each.tb_frame, each.tb_lasti, each.tb_lineno)
    return copy


def users_lines(error: BaseException) -> list[str]:
    """Quote the last of the user's lines that led to an error and to its cause."""
    errors = filter(None, [error, error.__cause__])
    frames = [
        frame for each in errors for frame in traceback.walk_tb(users_part(each.__traceback__))
    ]
    return [text for frame in frames[-_MOST_FRAMES_SHOWN:] for text in _quoted(*frame)]


def _quoted(frame: FrameType, line: int) -> list[str]:
    code = frame.f_code
    title = line_name(code.co_filename, line)
    first = line
    if code.co_name != "<module>":
        title += f", in {code.co_name}"
        first = max(line - _LINES_ABOVE, code.co_firstlineno)
    quoted = [title]
    for number in range(first, line + 1):
        source = linecache.getline(code.co_filename, number, frame.f_globals).rstrip()
        quoted.append(f"{'-->' if number == line else '':3}{number:4} {source}")
    return quoted
