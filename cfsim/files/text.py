"""Text files, as people save them."""

import os
import re
import sys
from pathlib import Path

from cfsim.errors import CfsimError, described

FilePath = str | os.PathLike[str]

LARGEST_FILE = 1_000_000  # bytes
_BYTE_ORDER_MARK = "\ufeff"
_FENCED = re.compile(r"\A(\s*+)```\w*+(.*\n)```\s*+\Z", re.DOTALL)  # as pasted from Markdown
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+[mK]")  # as copied from a terminal
_LINE_END = re.compile(r"\r+\n?")
_DOS_END_OF_FILE = "\x1a"


def checked_path(path: object) -> Path:
    """Read a path as a user gave it, in which ~ is the home folder."""
    if not isinstance(path, str | os.PathLike):
        raise CfsimError(f"{described(path)} is not a path. Give the name of a file or a folder.")
    return Path(path).expanduser()


def read_bytes(path: FilePath, largest: int = LARGEST_FILE) -> bytes:
    """Read a file of limited size. The path - is standard input."""
    try:
        if path == "-":
            raw = sys.stdin.buffer.read(largest + 1)
        else:
            with Path(path).expanduser().open("rb") as file:
                raw = file.read(largest + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CfsimError(f"Cannot read {path}: {cause}. Check the path.") from None
    if len(raw) > largest:
        raise CfsimError(f"{path} is over the limit of {largest:,} bytes. Is it the right file?")
    return raw


def read_text(path: FilePath, largest: int = LARGEST_FILE) -> str:
    """Read text in any usual encoding, and end each of its lines with `\\n`."""
    from ftfy import guess_bytes  # slow to import, and a plain run reads no text

    try:
        text, _encoding = guess_bytes(read_bytes(path, largest))
    except UnicodeError:
        raise _not_text(path) from None
    if "\0" in text:
        raise _not_text(path)
    text = text.removeprefix(_BYTE_ORDER_MARK)
    text = _LINE_END.sub("\n", text)
    text = _COLOUR_CODE.sub("", text)
    text = text.rstrip(_DOS_END_OF_FILE)
    return _FENCED.sub(r"\1\2", text)


def _not_text(path: FilePath) -> CfsimError:
    return CfsimError(
        f"{path} is not a text file in an encoding that cfsim reads. Save it as plain UTF-8 text."
    )
