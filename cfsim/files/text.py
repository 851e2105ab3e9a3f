"""Text files, as people save them."""

import os
import re
import sys
from contextlib import nullcontext
from pathlib import Path

from cfsim.errors import CfsimError

FilePath = str | os.PathLike[str]

LARGEST_FILE = 1_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ANY_MESS = 1000.0  # settings and tiles are mostly symbols, which the library would take for noise
_FENCED = re.compile(r"\A(\s*+)```\w*+(.*\n)```\s*+\Z", re.DOTALL)  # as pasted from Markdown
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+[mK]")  # as copied from a terminal


def read_bytes(path: FilePath, largest: int = LARGEST_FILE) -> bytes:
    """The path - is standard input."""
    try:
        with (
            nullcontext(sys.stdin.buffer)
            if path == "-"
            else Path(path).expanduser().open("rb") as file
        ):
            raw = file.read(largest + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CfsimError(f"Cannot read {path}: {cause}. Check the path.") from None
    if len(raw) > largest:
        raise CfsimError(f"{path} is over the limit of {largest:,} bytes. Is it the right file?")
    return raw


def read_text(path: FilePath, largest: int = LARGEST_FILE) -> str:
    """With `\\n` ending its lines."""
    from charset_normalizer import from_bytes

    found = from_bytes(
        read_bytes(path, largest), cp_isolation=_ENCODINGS, threshold=_ANY_MESS
    ).best()
    if found is None or "\0" in (text := str(found)):
        raise CfsimError(f"{path} is not a text file. Save it as plain UTF-8 text.")
    text = _COLOUR_CODE.sub("", re.sub(r"\r+\n?", "\n", text))
    return _FENCED.sub(r"\1\2", text.rstrip("\x1a"))
